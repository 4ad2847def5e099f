#include "codec/protocol/link.h"

void pwr_link_destroy(struct pwr_link *link)
{
    if (link)
        link->destroy(link);
}

bool pwr_link_send(struct pwr_link *link, const Pwr__ClientEnvelope *envelope,
                   struct pwr_error *error)
{
    g_autoptr(GBytes) bytes = pwr_message_pack(&envelope->base);
    return link->send(link, bytes, error);
}

struct pwr_unpacked *pwr_server_envelope_unpack(GBytes *bytes, struct pwr_error *error)
{
    struct pwr_unpacked *unpacked =
        pwr_message_unpack(&pwr__server_envelope__descriptor, g_bytes_get_data(bytes, NULL),
                           g_bytes_get_size(bytes), NULL, error);
    if (!unpacked)
        return NULL;
    const Pwr__ServerEnvelope *envelope = unpacked->message;
    if (envelope->body_case != PWR__SERVER_ENVELOPE__BODY_ERROR)
        return unpacked;
    pwr_error_from_wire(envelope->error, error);
    pwr_release(unpacked);
    return NULL;
}

struct pwr_unpacked *pwr_link_receive(struct pwr_link *link, bool wait, struct pwr_error *error)
{
    g_autoptr(GBytes) bytes = link->receive(link, wait, error);
    return bytes ? pwr_server_envelope_unpack(bytes, error) : NULL;
}
