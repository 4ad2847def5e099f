#include "client/producer/player.h"

#include "client/producer/channel.h"

/* The recording's own requests come back too, so ours takes a number that they do not reach. */
#define LAST_REQUEST UINT64_MAX

#define MAX_SLEEP (20 * 1000) /* microseconds without a look at the replies */

struct player {
    const struct pwr_play_params *params;
    struct pwr_channel channel;
    int64_t start;
    bool found_no_scene; /* the server, at the last finish */

    /* Most plays meet no miss, so lists are read only once the server asks for something. */
    GHashTable *origins; /* by entry id: the index of the first envelope of its list */
    size_t indexed;      /* envelopes that `origins` covers */
};

static const Pwr__Payload *payload_of(const struct pwr_unpacked *unpacked)
{
    return ((const Pwr__ClientEnvelope *)unpacked->message)->commands;
}

/* Reads the list that starts at envelope `*index`, and advances that. NULL at the end. */
static struct pwr_unpacked *read_list(struct player *player, size_t *index)
{
    struct pwr_error *error = &player->channel.error;
    struct pwr_payload_reader reader = {.descriptor = &pwr__command_list__descriptor,
                                        .max_bytes = pwr_default_limits.payload_bytes};
    struct pwr_unpacked *list = NULL;
    while (!list && !error->code && *index < pwr_recording_length(player->params->recording)) {
        uint64_t time;
        g_autoptr(GBytes) bytes =
            pwr_recording_envelope(player->params->recording, (*index)++, &time);
        struct pwr_unpacked *envelope = pwr_recording_unpack(bytes, error);
        if (envelope)
            pwr_payload_reader_add(&reader, payload_of(envelope), &list, error);
        pwr_release(envelope);
    }
    pwr_payload_reader_finish(&reader);
    return list;
}

static Pwr__Entry *created_entry(const Pwr__Command *command)
{
    bool creates = command->action_case == PWR__COMMAND__ACTION_CREATE_ENTRY;
    return creates ? command->create_entry : NULL;
}

static bool index_next_list(struct player *player)
{
    size_t origin = player->indexed;
    struct pwr_unpacked *unpacked = read_list(player, &player->indexed);
    if (!unpacked)
        return false;
    const Pwr__CommandList *list = unpacked->message;
    for (size_t i = 0; i < list->n_commands; i++) {
        const Pwr__Entry *entry = created_entry(list->commands[i]);
        if (entry)
            g_hash_table_insert(player->origins, GUINT_TO_POINTER(entry->id),
                                GSIZE_TO_POINTER(origin));
    }
    pwr_release(unpacked);
    return true;
}

static void resend(struct player *player, uint32_t id)
{
    void *origin;
    while (!g_hash_table_lookup_extended(player->origins, GUINT_TO_POINTER(id), NULL, &origin)) {
        if (!index_next_list(player)) {
            pwr_fail(&player->channel.error, PWR_ERROR_UNKNOWN_ID,
                     "the server asked for entry %u, which the recording lacks", id);
            return;
        }
    }
    size_t index = GPOINTER_TO_SIZE(origin);
    struct pwr_unpacked *unpacked = read_list(player, &index);
    const Pwr__CommandList *list = unpacked ? unpacked->message : NULL;
    for (size_t i = 0; list && i < list->n_commands; i++) {
        Pwr__Entry *entry = created_entry(list->commands[i]);
        if (entry && entry->id == id)
            pwr_channel_add(&player->channel, &PWR_COMMAND(RESEND_ENTRY, resend_entry, entry));
    }
    pwr_release(unpacked);
    pwr_channel_send(&player->channel);
}

static void handle_reply(void *user, const Pwr__Reply *reply)
{
    struct player *player = user;
    if (reply->content_case == PWR__REPLY__CONTENT_NO_SCENE)
        player->found_no_scene = player->channel.acknowledged == LAST_REQUEST - 1;
    if (reply->content_case == PWR__REPLY__CONTENT_MISSING)
        for (size_t i = 0; i < reply->missing->n_ids; i++)
            resend(player, reply->missing->ids[i]);
}

static void keep_pace(struct player *player, uint64_t time)
{
    int64_t due = player->params->paced ? player->start + (int64_t)MIN(time, INT64_MAX / 2) : 0;
    for (int64_t rest; (rest = due - g_get_monotonic_time()) > 0;) {
        g_usleep(MIN(rest, MAX_SLEEP));
        if (!pwr_channel_flush(&player->channel))
            return;
    }
}

static void send_envelopes(struct player *player)
{
    const struct pwr_play_params *params = player->params;
    struct pwr_error *error = &player->channel.error;
    size_t length = pwr_recording_length(params->recording);
    bool inside_list = false; /* where a resend must not come between the parts */
    for (size_t index = 0; index < length && !error->code; index++) {
        uint64_t time;
        g_autoptr(GBytes) bytes = pwr_recording_envelope(params->recording, index, &time);
        if (!inside_list)
            keep_pace(player, time);
        struct pwr_unpacked *envelope = pwr_recording_unpack(bytes, error);
        if (!envelope)
            return;
        inside_list = payload_of(envelope)->more;
        pwr_release(envelope);
        if (params->link->send(params->link, bytes, error) && !inside_list)
            pwr_channel_flush(&player->channel);
        if (params->progress)
            params->progress(params->context, (double)(index + 1) / length);
    }
    if (inside_list)
        pwr_fail(error, PWR_ERROR_MALFORMED, "the recording ends inside a payload");
}

static void send_edited_lists(struct player *player)
{
    const struct pwr_play_params *params = player->params;
    size_t length = pwr_recording_length(params->recording);
    bool wanted = true;
    for (size_t index = 0; index < length && wanted && !player->channel.error.code;) {
        uint64_t time;
        g_bytes_unref(pwr_recording_envelope(params->recording, index, &time));
        struct pwr_unpacked *unpacked = read_list(player, &index);
        const Pwr__CommandList *list = unpacked ? unpacked->message : NULL;
        keep_pace(player, time);
        for (size_t i = 0; list && i < list->n_commands && wanted; i++) {
            wanted = params->edit(params->context, list->commands[i], time);
            if (wanted)
                pwr_channel_add(&player->channel, list->commands[i]);
        }
        pwr_release(unpacked);
        pwr_channel_flush(&player->channel);
        if (params->progress)
            params->progress(params->context, (double)index / length);
    }
}

static void finish(struct player *player)
{
    /* The answers to the recording's own finishes come first, and do not count. */
    pwr_channel_add_empty(&player->channel, PWR__COMMAND__ACTION_WAIT, LAST_REQUEST - 1);
    Pwr__Empty empty = PWR__EMPTY__INIT;
    Pwr__Command command = PWR_COMMAND(FINISH, finish, &empty);
    if (player->params->edit)
        player->params->edit(player->params->context, &command, 0);
    command.acknowledge = LAST_REQUEST;
    pwr_channel_add(&player->channel, &command);
    if (pwr_channel_await(&player->channel, LAST_REQUEST) && player->found_no_scene &&
        !player->params->never_store)
        pwr_fail(&player->channel.error, PWR_ERROR_NOT_FOUND, "the recording commits no scene");
}

bool pwr_play(const struct pwr_play_params *params, struct pwr_error *error)
{
    struct player player = {
        .params = params,
        .channel = {.link = params->link,
                    .compression = PWR_COMPRESS_ALWAYS,
                    .never_store = params->never_store,
                    .identity = params->identity,
                    .reply = handle_reply,
                    .user = &player},
        .origins = g_hash_table_new(NULL, NULL),
    };
    if (pwr_channel_open(&player.channel, params->token)) {
        player.start = params->start ? params->start : g_get_monotonic_time();
        if (params->edit)
            send_edited_lists(&player);
        else
            send_envelopes(&player);
        finish(&player);
    }
    g_hash_table_unref(player.origins);
    pwr_channel_finish(&player.channel);
    return pwr_channel_check(&player.channel, error);
}
