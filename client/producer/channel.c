#include "client/producer/channel.h"

#include "codec/protocol/handshake.h"

bool pwr_channel_open(struct pwr_channel *channel, const char *token)
{
    channel->limits = pwr_default_limits;
    channel->commands = g_byte_array_new();
    channel->replies = (struct pwr_payload_reader){
        .descriptor = &pwr__reply_list__descriptor,
        .max_bytes = G_MAXINT32,
    };
    if (!channel->link->receive)
        return true;

    struct pwr_producer_identity only_connection = {0};
    struct pwr_producer_identity *identity =
        channel->identity ? channel->identity : &only_connection;
    if (!identity->has_connected)
        for (size_t i = 0; i < G_N_ELEMENTS(identity->key); i++)
            identity->key[i] = g_random_int();
    Pwr__Hello hello =
        PWR_MESSAGE(hello, .producer = true, .token = (char *)token,
                    .producer_key = {sizeof identity->key, (uint8_t *)identity->key},
                    .reconnect = identity->has_connected, .never_store = channel->never_store,
                    .restarts = channel->restarts, .removes = channel->removes,
                    .hears_views = channel->hears_views);
    if (!pwr_handshake(channel->link, hello, &channel->limits, &channel->error))
        return false;
    identity->has_connected = true;
    return true;
}

void pwr_channel_finish(struct pwr_channel *channel)
{
    g_clear_pointer(&channel->commands, g_byte_array_unref);
    pwr_payload_reader_finish(&channel->replies);
}

bool pwr_channel_restart(struct pwr_channel *channel)
{
    if (!channel->refused)
        return false;
    channel->refused = false;
    channel->error = (struct pwr_error){0};
    g_byte_array_set_size(channel->commands, 0);
    Pwr__Empty empty = PWR__EMPTY__INIT;
    Pwr__ClientEnvelope envelope = PWR_MESSAGE(
        client_envelope, .body_case = PWR__CLIENT_ENVELOPE__BODY_RESTART, .restart = &empty);
    return pwr_link_send(channel->link, &envelope, &channel->error);
}

void pwr_channel_add(struct pwr_channel *channel, const Pwr__Command *command)
{
    if (channel->error.code)
        return;
    size_t size = channel->commands->len + pwr__command__get_packed_size(command);
    if (size > channel->limits.payload_bytes)
        pwr_fail(&channel->error, PWR_ERROR_LIMIT,
                 "a payload of %zu bytes is over the limit of %" G_GUINT64_FORMAT, size,
                 channel->limits.payload_bytes);
    else
        pwr_list_append(channel->commands, &command->base);
}

static void add_ids(struct pwr_channel *channel, Pwr__Command__ActionCase action, uint32_t *ids,
                    size_t count)
{
    Pwr__Ids list = PWR_MESSAGE(ids, .n_ids = count, .ids = ids);
    /* All lists of ids share one place in the union. */
    Pwr__Command command = PWR_MESSAGE(command, .action_case = action, .delete_records = &list);
    pwr_channel_add(channel, &command);
}

void pwr_channel_add_ids(struct pwr_channel *channel, Pwr__Command__ActionCase action, GArray *ids)
{
    if (ids->len > 0)
        add_ids(channel, action, (uint32_t *)ids->data, ids->len);
    g_array_set_size(ids, 0);
}

void pwr_channel_add_id(struct pwr_channel *channel, Pwr__Command__ActionCase action, uint32_t id)
{
    add_ids(channel, action, &id, 1);
}

void pwr_channel_add_empty(struct pwr_channel *channel, Pwr__Command__ActionCase action,
                           uint64_t acknowledge)
{
    Pwr__Empty empty = PWR__EMPTY__INIT;
    Pwr__Command command =
        PWR_MESSAGE(command, .acknowledge = acknowledge, .action_case = action, .wait = &empty);
    pwr_channel_add(channel, &command);
}

void pwr_channel_send(struct pwr_channel *channel)
{
    for (size_t offset = 0; offset < channel->commands->len && !channel->error.code;) {
        g_autoptr(GBytes) envelope = pwr_payload_pack(PWR_PAYLOAD_COMMANDS, channel->commands,
                                                      &offset, channel->compression);
        channel->link->send(channel->link, envelope, &channel->error);
    }
    g_byte_array_set_size(channel->commands, 0);
}

static void handle_replies(struct pwr_channel *channel, const Pwr__Payload *payload)
{
    struct pwr_unpacked *unpacked;
    if (!pwr_payload_reader_add(&channel->replies, payload, &unpacked, &channel->error) ||
        !unpacked)
        return;
    const Pwr__ReplyList *list = unpacked->message;
    for (size_t i = 0; i < list->n_replies; i++) {
        if (list->replies[i]->content_case == PWR__REPLY__CONTENT_ACKNOWLEDGED)
            channel->acknowledged = list->replies[i]->acknowledged;
        else
            channel->reply(channel->user, list->replies[i]);
    }
    pwr_release(unpacked);
}

/* Returns false if no envelope came. */
static bool receive(struct pwr_channel *channel, bool wait)
{
    if (channel->error.code || !channel->link->receive)
        return false;
    struct pwr_unpacked *unpacked = pwr_link_receive(channel->link, wait, &channel->error);
    if (!unpacked)
        return false;
    const Pwr__ServerEnvelope *envelope = unpacked->message;
    channel->refused = envelope->body_case == PWR__SERVER_ENVELOPE__BODY_REFUSED;
    if (channel->refused)
        pwr_error_from_wire(envelope->refused, &channel->error);
    else if (envelope->body_case == PWR__SERVER_ENVELOPE__BODY_REPLIES)
        handle_replies(channel, envelope->replies);
    else if (envelope->body_case == PWR__SERVER_ENVELOPE__BODY_INPUT && channel->input)
        channel->input(channel->user, envelope->input);
    pwr_release(unpacked);
    return true;
}

bool pwr_channel_flush(struct pwr_channel *channel)
{
    do
        pwr_channel_send(channel);
    while (receive(channel, false));
    return !channel->error.code;
}

bool pwr_channel_await(struct pwr_channel *channel, uint64_t number)
{
    do
        pwr_channel_send(channel);
    while (channel->acknowledged != number && receive(channel, true));
    return !channel->error.code;
}

bool pwr_channel_check(const struct pwr_channel *channel, struct pwr_error *error)
{
    if (channel->error.code && !error->code)
        *error = channel->error;
    return !channel->error.code;
}
