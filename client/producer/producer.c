#include "client/producer/producer.h"

#include "client/producer/paint_cache.h"
#include "client/producer/sent_contents.h"
#include "client/producer/transfers.h"
#include "client/producer/typefaces.h"
#include "codec/axes/wire.h"
#include "codec/paint/wire/writer.h"

enum {
    /* A smaller gradient costs less in each op than its entry's locks would. */
    MIN_TRANSFERRED_STOPS = 4,
};

struct pwr_producer {
    struct pwr_producer_params params;
    struct pwr_channel channel;
    struct pwr_paint_cache paint_cache;
    struct pwr_transfers transfers;
    struct pwr_typefaces typefaces;

    GHashTable *writers; /* of the open records, by id */
    uint32_t last_record;

    /*
     * Only one record has ops that are not yet in the channel. Otherwise a record could name a
     * path whose data still waits in another.
     */
    struct pwr_writer *writer; /* may be NULL */
    Pwr__Record chunk;         /* its id, and whether it begins or ends here */
    GArray *references;        /* in its ops; empty unless they are relocatable */

    GHashTable *layers; /* by id: the records (a GArray) of each layer in the last commit */
    struct pwr_sent_contents contents;
    bool has_committed;
    uint64_t last_request;
    GBytes *answer; /* to a request for pixels or for the mailbox */
};

static enum pwr_inline_state cache_inline(void *user, enum pwr_entry_kind kind, const void *object,
                                          size_t size, uint32_t *id)
{
    struct pwr_producer *producer = user;
    (void)kind;
    if (producer->params.relocatable ||
        (producer->params.caches_shared_only && !pwr_object_is_shared(object)))
        return PWR_INLINE_UNCACHED;
    return pwr_paint_cache_use(&producer->paint_cache, object, size, id);
}

static uint32_t transfer(void *user, enum pwr_entry_kind kind, const void *object,
                         struct pwr_error *error)
{
    struct pwr_producer *producer = user;
    if (kind == PWR_ENTRY_SHADER) {
        const struct pwr_shader *shader = object;
        if (producer->params.relocatable || !pwr_shader_is_gradient(shader) ||
            shader->gradient.stop_count < MIN_TRANSFERRED_STOPS)
            return 0;
    }
    uint32_t id = pwr_transfers_use(&producer->transfers, kind, object);
    pwr_channel_check(&producer->channel, error);
    return id;
}

static uint32_t send_glyphs(void *user, const struct pwr_glyph_run *run, struct pwr_error *error)
{
    struct pwr_producer *producer = user;
    uint32_t id = pwr_typefaces_use(&producer->typefaces, run);
    pwr_channel_check(&producer->channel, error);
    return id;
}

static bool add_chunk(void *user, const uint8_t *ops, size_t size, struct pwr_error *error)
{
    struct pwr_producer *producer = user;
    producer->chunk.ops = (ProtobufCBinaryData){size, (uint8_t *)ops};
    producer->chunk.n_references = producer->references->len;
    producer->chunk.references = (void *)producer->references->data;
    pwr_channel_add(&producer->channel, &PWR_COMMAND(RECORD, record, &producer->chunk));
    g_array_set_size(producer->references, 0);
    producer->chunk.begin = producer->chunk.end = false;
    pwr_paint_cache_send_purges(&producer->paint_cache);
    return pwr_channel_check(&producer->channel, error);
}

/* Puts every op so far in the channel. */
static void flush_ops(struct pwr_producer *producer)
{
    if (producer->writer)
        pwr_writer_flush(producer->writer, &producer->channel.error);
    if (producer->chunk.begin || producer->chunk.end)
        add_chunk(producer, NULL, 0, &producer->channel.error);
}

static bool flush_if_full(struct pwr_producer *producer)
{
    if (producer->channel.commands->len >= PWR_CHANNEL_FLUSH_BYTES)
        pwr_channel_flush(&producer->channel);
    return !producer->channel.error.code;
}

/* A finish that would store none of the drawing is a mistake, unless nothing is to be stored. */
static void refuse_empty_finish(struct pwr_producer *producer)
{
    if (producer->last_record && !producer->params.never_store)
        pwr_fail(&producer->channel.error, PWR_ERROR_PROTOCOL,
                 "the drawing was never committed, so there is no scene to store");
}

static void handle_reply(void *user, const Pwr__Reply *reply)
{
    struct pwr_producer *producer = user;
    if (reply->content_case == PWR__REPLY__CONTENT_PURGED) {
        pwr_transfers_purged(&producer->transfers, reply->purged);
    } else if (reply->content_case == PWR__REPLY__CONTENT_MISSING) {
        pwr_transfers_resend(&producer->transfers, reply->missing);
    } else if (reply->content_case == PWR__REPLY__CONTENT_NO_SCENE) {
        refuse_empty_finish(producer); /* the server refused every commit */
    } else if (producer->answer) {
        return;
    } else if (reply->content_case == PWR__REPLY__CONTENT_PIXELS && reply->pixels->image) {
        const ProtobufCBinaryData *pixels = &reply->pixels->image->data;
        producer->answer = g_bytes_new(pixels->data, pixels->len);
    } else if (reply->content_case == PWR__REPLY__CONTENT_MAILBOX) {
        producer->answer = g_bytes_new(reply->mailbox, strlen(reply->mailbox) + 1);
    }
}

static void handle_input(void *user, const Pwr__InputEvent *event)
{
    struct pwr_producer *producer = user;
    if (producer->params.input)
        producer->params.input(producer->params.user, event);
}

static void init_caches(struct pwr_producer *producer)
{
    pwr_paint_cache_init(&producer->paint_cache, &producer->channel);
    pwr_transfers_init(&producer->transfers, &producer->channel);
    pwr_typefaces_init(&producer->typefaces, &producer->channel);
}

static void finish_caches(struct pwr_producer *producer)
{
    pwr_typefaces_finish(&producer->typefaces);
    pwr_transfers_finish(&producer->transfers);
    pwr_paint_cache_finish(&producer->paint_cache);
}

static enum pwr_compression compression_of(const struct pwr_producer_params *params)
{
    if (!params->compress)
        return PWR_COMPRESS_NEVER;
    return params->skips_noise ? PWR_COMPRESS_IF_IT_PAYS : PWR_COMPRESS_ALWAYS;
}

struct pwr_producer *pwr_producer_create(const struct pwr_producer_params *params,
                                         struct pwr_error *error)
{
    struct pwr_producer *producer = g_new(struct pwr_producer, 1);
    *producer = (struct pwr_producer){
        .params = *params,
        .channel = {.link = params->link,
                    .compression = compression_of(params),
                    .never_store = params->never_store,
                    .removes = params->removes,
                    .identity = params->identity,
                    .restarts = true,
                    .reply = handle_reply,
                    .input = handle_input,
                    .hears_views = params->hears_views,
                    .user = producer},
        .writers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pwr_writer_destroy),
        .chunk = PWR__RECORD__INIT,
        .references = g_array_new(false, false, sizeof(uint32_t)),
        .layers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    init_caches(producer);
    pwr_channel_open(&producer->channel, params->token);
    if (params->limits)
        producer->channel.limits = *params->limits;
    if (pwr_producer_check(producer, error))
        return producer;
    pwr_producer_destroy(producer);
    return NULL;
}

void pwr_producer_destroy(struct pwr_producer *producer)
{
    if (!producer)
        return;
    g_hash_table_unref(producer->writers);
    g_hash_table_unref(producer->layers);
    g_array_unref(producer->references);
    g_bytes_unref(producer->answer);
    finish_caches(producer);
    pwr_channel_finish(&producer->channel);
    g_free(producer);
}

/* The server has dropped the last commit, so the next can keep nothing of it. */
static void forget_scene(struct pwr_producer *producer)
{
    g_hash_table_remove_all(producer->layers);
    producer->contents = (struct pwr_sent_contents){0};
}

bool pwr_producer_restart(struct pwr_producer *producer, struct pwr_error *error)
{
    if (pwr_channel_restart(&producer->channel)) {
        producer->writer = NULL;
        producer->chunk = (Pwr__Record)PWR__RECORD__INIT;
        g_hash_table_remove_all(producer->writers);
        forget_scene(producer);
        g_clear_pointer(&producer->answer, g_bytes_unref);
        finish_caches(producer);
        init_caches(producer);
    }
    return pwr_producer_check(producer, error);
}

bool pwr_producer_check(const struct pwr_producer *producer, struct pwr_error *error)
{
    return pwr_channel_check(&producer->channel, error);
}

const struct pwr_limits *pwr_producer_limits(const struct pwr_producer *producer)
{
    return &producer->channel.limits;
}

uint64_t pwr_producer_last_request(const struct pwr_producer *producer)
{
    return producer->last_request;
}

uint64_t pwr_producer_acknowledged(const struct pwr_producer *producer)
{
    return producer->channel.acknowledged;
}

static bool select_record(struct pwr_producer *producer, uint32_t record)
{
    if (!producer->writer || producer->chunk.id != record) {
        flush_ops(producer);
        producer->writer = g_hash_table_lookup(producer->writers, GUINT_TO_POINTER(record));
        producer->chunk.id = record;
        if (!producer->writer)
            pwr_fail(&producer->channel.error, PWR_ERROR_UNKNOWN_ID, "record %u is not open",
                     record);
    }
    return !producer->channel.error.code;
}

void pwr_producer_begin_record_as(struct pwr_producer *producer, uint32_t record)
{
    static const struct pwr_writer_callbacks callbacks = {cache_inline, transfer, send_glyphs,
                                                          add_chunk};
    producer->last_record = record;
    g_hash_table_insert(producer->writers, GUINT_TO_POINTER(record),
                        pwr_writer_create(&(struct pwr_writer_params){
                            &callbacks, producer, PWR_CHANNEL_FLUSH_BYTES,
                            producer->params.relocatable ? producer->references : NULL}));
    producer->chunk.begin = select_record(producer, record);
}

uint32_t pwr_producer_begin_record(struct pwr_producer *producer)
{
    pwr_producer_begin_record_as(producer, producer->last_record + 1);
    return producer->last_record;
}

bool pwr_producer_write(struct pwr_producer *producer, uint32_t record, const struct pwr_op *op)
{
    return select_record(producer, record) &&
           pwr_writer_write(producer->writer, op, &producer->channel.error) &&
           flush_if_full(producer);
}

bool pwr_producer_write_encoded(struct pwr_producer *producer, uint32_t record, GBytes *ops)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(ops, &size);
    return select_record(producer, record) &&
           pwr_writer_flush(producer->writer, &producer->channel.error) &&
           add_chunk(producer, data, size, &producer->channel.error) && flush_if_full(producer);
}

bool pwr_producer_append(struct pwr_producer *producer, uint32_t record, const void *ops,
                         size_t size)
{
    return select_record(producer, record) &&
           pwr_writer_append(producer->writer, ops, size, &producer->channel.error) &&
           flush_if_full(producer);
}

void pwr_producer_end_record(struct pwr_producer *producer, uint32_t record)
{
    if (!select_record(producer, record))
        return;
    producer->chunk.end = true;
    flush_ops(producer);
    producer->writer = NULL;
    g_hash_table_remove(producer->writers, GUINT_TO_POINTER(record));
    pwr_transfers_unlock_all(&producer->transfers);
    flush_if_full(producer);
}

void pwr_producer_delete_record(struct pwr_producer *producer, uint32_t record)
{
    flush_ops(producer);
    pwr_channel_add_id(&producer->channel, PWR__COMMAND__ACTION_DELETE_RECORDS, record);
}

/* A layer on the wire, with what it points to. */
struct wire_layer {
    Pwr__Layer layer;
    Pwr__Rect clip;
};

static void describe_layer(const struct pwr_commit_layer *layer, const GArray *records_before,
                           struct wire_layer *wire)
{
    size_t kept = 0;
    while (records_before && kept < MIN(records_before->len, layer->record_count) &&
           g_array_index(records_before, uint32_t, kept) == layer->records[kept])
        kept++;

    size_t added = layer->record_count - kept;
    bool is_clipped =
        !pwr_rect_contains(layer->clip, (struct pwr_rect){0, 0, layer->width, layer->height});
    wire->clip = (Pwr__Rect)PWR_MESSAGE(rect, .left = layer->clip.left, .top = layer->clip.top,
                                        .right = layer->clip.right, .bottom = layer->clip.bottom);
    wire->layer = (Pwr__Layer)PWR_MESSAGE(
        layer, .id = layer->id, .width = layer->width, .height = layer->height,
        .translation_x = layer->translation_x, .translation_y = layer->translation_y,
        .scale = layer->scale, .opacity = layer->opacity, .fixed = layer->fixed,
        .anchor = (Pwr__Anchor)layer->options.anchor, .name = (char *)layer->options.name,
        .hidden = layer->options.hidden, .clip = is_clipped ? &wire->clip : NULL,
        .kept_records = kept, .n_records = added,
        .records = added ? (uint32_t *)layer->records + kept : NULL);
}

static void remember_layers(struct pwr_producer *producer, const struct pwr_commit *commit)
{
    g_hash_table_remove_all(producer->layers);
    for (size_t i = 0; i < commit->layer_count; i++) {
        const struct pwr_commit_layer *layer = &commit->layers[i];
        GArray *records = g_array_new(false, false, sizeof(uint32_t));
        g_array_append_vals(records, layer->records, layer->record_count);
        g_hash_table_insert(producer->layers, GUINT_TO_POINTER(layer->id), records);
    }
}

/* Deletes what the caller has let go of, and returns the number for the next acknowledgement. */
static uint64_t collect(struct pwr_producer *producer)
{
    flush_ops(producer);
    pwr_transfers_unlock_all(&producer->transfers);
    pwr_transfers_collect(&producer->transfers, ++producer->last_request);
    pwr_typefaces_collect(&producer->typefaces);
    return producer->last_request;
}

bool pwr_producer_commit(struct pwr_producer *producer, const struct pwr_commit *commit,
                         struct pwr_error *error)
{
    struct wire_layer *layers = g_new(struct wire_layer, commit->layer_count);
    Pwr__Layer **pointers = g_new(Pwr__Layer *, commit->layer_count);
    for (size_t i = 0; i < commit->layer_count; i++) {
        const void *id = GUINT_TO_POINTER(commit->layers[i].id);
        describe_layer(&commit->layers[i], g_hash_table_lookup(producer->layers, id), &layers[i]);
        pointers[i] = &layers[i].layer;
    }
    Pwr__Size size = PWR_MESSAGE(size, .width = commit->width, .height = commit->height);
    Pwr__Color background =
        PWR_MESSAGE(color, .red = commit->background.red, .green = commit->background.green,
                    .blue = commit->background.blue, .alpha = commit->background.alpha);

    Pwr__Commit wire = PWR_MESSAGE(commit, .n_layers = commit->layer_count, .layers = pointers,
                                   .size = size.width != 0 || size.height != 0 ? &size : NULL,
                                   .background = &background, .sync_point = commit->sync_point,
                                   .tag = commit->tag);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    struct pwr_axes_message axes;
    wire.axes = commit->axes ? pwr_axes_describe(commit->axes, &axes) : NULL;
    wire.contents = pwr_sent_contents_replace(&producer->contents, commit->contents, memory);
    Pwr__Command command = PWR_COMMAND(COMMIT, commit, &wire);
    command.acknowledge = collect(producer);
    pwr_channel_add(&producer->channel, &command);
    g_free(pointers);
    g_free(layers);
    remember_layers(producer, commit);
    producer->has_committed = true;
    return pwr_producer_poll(producer, error);
}

bool pwr_producer_poll(struct pwr_producer *producer, struct pwr_error *error)
{
    flush_ops(producer);
    pwr_channel_flush(&producer->channel);
    return pwr_producer_check(producer, error);
}

static bool request(struct pwr_producer *producer, Pwr__Command__ActionCase action,
                    struct pwr_error *error)
{
    uint64_t number = collect(producer);
    pwr_channel_add_empty(&producer->channel, action, number);
    pwr_channel_await(&producer->channel, number);
    return pwr_producer_check(producer, error);
}

bool pwr_producer_wait(struct pwr_producer *producer, struct pwr_error *error)
{
    return request(producer, PWR__COMMAND__ACTION_WAIT, error);
}

bool pwr_producer_finish(struct pwr_producer *producer, struct pwr_error *error)
{
    if (!producer->has_committed)
        refuse_empty_finish(producer);
    return request(producer, PWR__COMMAND__ACTION_FINISH, error);
}

bool pwr_producer_remove(struct pwr_producer *producer, struct pwr_error *error)
{
    forget_scene(producer);
    return request(producer, PWR__COMMAND__ACTION_REMOVE, error);
}

void pwr_producer_clear_paint_cache(struct pwr_producer *producer)
{
    flush_ops(producer);
    pwr_paint_cache_clear(&producer->paint_cache);
    pwr_channel_flush(&producer->channel);
}

struct pwr_image *pwr_producer_render_image(struct pwr_producer *producer, const uint32_t *records,
                                            size_t count, struct pwr_image_window window)
{
    Pwr__RenderedImage rendered =
        PWR_MESSAGE(rendered_image, .n_records = count, .records = (uint32_t *)records,
                    .width = window.width, .height = window.height, .scale = window.scale);
    Pwr__Entry entry =
        PWR_MESSAGE(entry, .content_case = PWR__ENTRY__CONTENT_RENDERED, .rendered = &rendered);
    return pwr_transfers_add_remote(&producer->transfers, &entry, window.width, window.height);
}

struct pwr_image *pwr_producer_import_image(struct pwr_producer *producer, const char *mailbox,
                                            uint64_t sync_point, struct pwr_image_window window)
{
    Pwr__ImportedImage imported =
        PWR_MESSAGE(imported_image, .mailbox = (char *)mailbox, .sync_point = sync_point,
                    .width = window.width, .height = window.height, .scale = window.scale);
    Pwr__Entry entry =
        PWR_MESSAGE(entry, .content_case = PWR__ENTRY__CONTENT_IMPORTED, .imported = &imported);
    return pwr_transfers_add_remote(&producer->transfers, &entry, window.width, window.height);
}

/* Waits for the answer to the command that was added last. */
static GBytes *take_answer(struct pwr_producer *producer, struct pwr_error *error)
{
    if (pwr_producer_wait(producer, error) && !producer->answer)
        pwr_fail(error, PWR_ERROR_UNSUPPORTED, "only a server can answer that, not a recording");
    return g_steal_pointer(&producer->answer);
}

GBytes *pwr_producer_read_image(struct pwr_producer *producer, const struct pwr_image *image,
                                struct pwr_error *error)
{
    Pwr__ReadImage read = PWR_MESSAGE(
        read_image, .id = pwr_transfers_use(&producer->transfers, PWR_ENTRY_IMAGE, image));
    pwr_channel_add(&producer->channel, &PWR_COMMAND(READ_IMAGE, read_image, &read));
    return take_answer(producer, error);
}

char *pwr_producer_export_mailbox(struct pwr_producer *producer, struct pwr_error *error)
{
    pwr_channel_add_empty(&producer->channel, PWR__COMMAND__ACTION_EXPORT_MAILBOX, 0);
    g_autoptr(GBytes) name = take_answer(producer, error);
    return name ? g_strndup(g_bytes_get_data(name, NULL), g_bytes_get_size(name)) : NULL;
}
