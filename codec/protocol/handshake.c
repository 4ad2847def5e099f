#include "codec/protocol/handshake.h"

static const struct {
    const char *name;
    size_t offset;
} limit_fields[] = {
#define FIELD(name, value) {#name, offsetof(struct pwr_limits, name)},
    PWR_LIMITS(FIELD)
#undef FIELD
};

#define LIMIT_COUNT G_N_ELEMENTS(limit_fields)

static void read_limits(const Pwr__Welcome *welcome, struct pwr_limits *limits)
{
    for (size_t i = 0; i < welcome->n_limits; i++)
        for (size_t field = 0; field < LIMIT_COUNT; field++)
            if (g_str_equal(welcome->limits[i]->key, limit_fields[field].name))
                G_STRUCT_MEMBER(uint64_t, limits, limit_fields[field].offset) =
                    welcome->limits[i]->value;
}

bool pwr_handshake(struct pwr_link *link, Pwr__Hello hello, struct pwr_limits *limits,
                   struct pwr_error *error)
{
    hello.version = PWR_PROTOCOL_VERSION;
    Pwr__ClientEnvelope request = PWR_MESSAGE(
        client_envelope, .body_case = PWR__CLIENT_ENVELOPE__BODY_HELLO, .hello = &hello);
    if (!pwr_link_send(link, &request, error))
        return false;

    struct pwr_unpacked *unpacked = pwr_link_receive(link, true, error);
    if (!unpacked)
        return false;
    const Pwr__ServerEnvelope *answer = unpacked->message;
    bool welcomed = answer->body_case == PWR__SERVER_ENVELOPE__BODY_WELCOME;
    if (welcomed)
        read_limits(answer->welcome, limits);
    pwr_release(unpacked);
    return welcomed || pwr_fail(error, PWR_ERROR_PROTOCOL, "the server sent no welcome");
}

GBytes *pwr_welcome_envelope(Pwr__Welcome welcome, const struct pwr_limits *limits)
{
    Pwr__Welcome__LimitsEntry entries[LIMIT_COUNT];
    Pwr__Welcome__LimitsEntry *pointers[LIMIT_COUNT];
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        pwr__welcome__limits_entry__init(&entries[i]);
        entries[i].key = (char *)limit_fields[i].name;
        entries[i].value = G_STRUCT_MEMBER(uint64_t, limits, limit_fields[i].offset);
        pointers[i] = &entries[i];
    }
    welcome.version = PWR_PROTOCOL_VERSION;
    welcome.n_limits = LIMIT_COUNT;
    welcome.limits = pointers;
    welcome.answers_status = true;

    Pwr__ServerEnvelope envelope = PWR_MESSAGE(
        server_envelope, .body_case = PWR__SERVER_ENVELOPE__BODY_WELCOME, .welcome = &welcome);
    return pwr_message_pack(&envelope.base);
}
