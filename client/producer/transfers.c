#include "client/producer/transfers.h"

#include "codec/paint/wire/writer.h"

struct entry {
    uint32_t id;
    enum pwr_entry_kind kind;
    const struct pwr_object *object;
    bool locked;
    bool retired;
    uint64_t needed_until; /* once retired: an acknowledgement, or 0 until one is asked for */
};

static void destroy_entry(void *data)
{
    struct entry *entry = data;
    pwr_release(entry->object);
    g_free(entry);
}

void pwr_transfers_init(struct pwr_transfers *transfers, struct pwr_channel *channel)
{
    *transfers = (struct pwr_transfers){
        .channel = channel,
        .by_id = g_hash_table_new_full(NULL, NULL, NULL, destroy_entry),
        .by_object = g_hash_table_new(NULL, NULL),
        .locked = g_array_new(false, false, sizeof(uint32_t)),
    };
}

void pwr_transfers_finish(struct pwr_transfers *transfers)
{
    g_queue_clear(&transfers->retired);
    g_array_unref(transfers->locked);
    g_hash_table_unref(transfers->by_object);
    g_hash_table_unref(transfers->by_id);
}

static struct entry *find(const struct pwr_transfers *transfers, uint32_t id)
{
    return g_hash_table_lookup(transfers->by_id, GUINT_TO_POINTER(id));
}

static void add_command(struct pwr_transfers *transfers, Pwr__Entry *wire, bool again)
{
    Pwr__Command command = again ? PWR_COMMAND(RESEND_ENTRY, resend_entry, wire)
                                 : PWR_COMMAND(CREATE_ENTRY, create_entry, wire);
    pwr_channel_add(transfers->channel, &command);
}

static Pwr__Image describe_image(const struct pwr_image *image, struct pwr_error *error)
{
    Pwr__Image wire =
        PWR_MESSAGE(image, .format = (Pwr__Image__Format)image->format, .width = image->width,
                    .height = image->height, .tolerate_damage = image->tolerates_damage);
    if (image->data)
        wire.data.data = (uint8_t *)g_bytes_get_data(image->data, &wire.data.len);
    else if (image->levels[0]) /* the server drew it, and is writing it out */
        wire.data = (ProtobufCBinaryData){(size_t)image->width * image->height * sizeof(uint32_t),
                                          (uint8_t *)image->levels[0]->words};
    else
        pwr_fail(error, PWR_ERROR_UNKNOWN_ID, "a rendered image belongs to another producer");
    return wire;
}

static Pwr__Animation describe_animation(const struct pwr_animation *animation)
{
    Pwr__Animation wire = PWR_MESSAGE(
        animation, .width = animation->size.x, .height = animation->size.y,
        .n_frames = animation->frame_count, .frames = g_new(uint32_t, animation->frame_count));
    for (size_t i = 0; i < wire.n_frames; i++)
        wire.frames[i] = animation->frames[i].id;
    return wire;
}

static void send_entry(struct pwr_transfers *transfers, const struct entry *entry, bool again)
{
    const void *object = entry->object;
    Pwr__Entry wire = PWR__ENTRY__INIT;
    Pwr__Image image;
    Pwr__Animation animation = PWR__ANIMATION__INIT;
    g_autoptr(GByteArray) shader = g_byte_array_new();
    wire.id = entry->id;
    if (entry->kind == PWR_ENTRY_IMAGE) {
        image = describe_image(object, &transfers->channel->error);
        wire.content_case = PWR__ENTRY__CONTENT_IMAGE;
        wire.image = &image;
    } else if (entry->kind == PWR_ENTRY_SHADER) {
        pwr_write_shader(shader, object);
        wire.content_case = PWR__ENTRY__CONTENT_SHADER;
        wire.shader = (ProtobufCBinaryData){shader->len, shader->data};
    } else if (entry->kind == PWR_ENTRY_ANIMATION) {
        animation = describe_animation(object);
        wire.content_case = PWR__ENTRY__CONTENT_ANIMATION;
        wire.animation = &animation;
    } else if (entry->kind == PWR_ENTRY_POINTS) {
        const struct pwr_points_header *header = &((const struct pwr_points *)object)->header;
        wire.content_case = PWR__ENTRY__CONTENT_POINTS;
        wire.points =
            (ProtobufCBinaryData){pwr_points_size(header->count, header->flags), (uint8_t *)header};
    } else if (entry->kind == PWR_ENTRY_SAMPLES) {
        const struct pwr_series_chunk *chunk = object;
        wire.content_case = PWR__ENTRY__CONTENT_SAMPLES;
        wire.samples =
            (ProtobufCBinaryData){chunk->count * sizeof *chunk->items, (uint8_t *)chunk->items};
    } else {
        const struct pwr_memory *memory = object;
        wire.content_case = PWR__ENTRY__CONTENT_MEMORY;
        wire.memory = (ProtobufCBinaryData){memory->size, (uint8_t *)memory->bytes};
    }
    add_command(transfers, &wire, again);
    g_free(animation.frames);
}

static struct entry *add_entry(struct pwr_transfers *transfers, enum pwr_entry_kind kind,
                               const void *object)
{
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){
        .id = ++transfers->last_id, .kind = kind, .object = pwr_retain(object), .locked = true};
    g_hash_table_insert(transfers->by_id, GUINT_TO_POINTER(entry->id), entry);
    g_hash_table_insert(transfers->by_object, (void *)object, entry);
    g_array_append_val(transfers->locked, entry->id);
    return entry;
}

uint32_t pwr_transfers_use(struct pwr_transfers *transfers, enum pwr_entry_kind kind,
                           const void *object)
{
    struct entry *entry = g_hash_table_lookup(transfers->by_object, object);
    if (!entry) {
        entry = add_entry(transfers, kind, object);
        send_entry(transfers, entry, false);
        /* One op can name gigabytes of chunks, which must not all wait in one payload. */
        if (transfers->channel->commands->len >= PWR_CHANNEL_FLUSH_BYTES)
            pwr_channel_send(transfers->channel);
    } else if (!entry->locked) {
        entry->locked = true;
        g_array_append_val(transfers->locked, entry->id);
        pwr_channel_add_id(transfers->channel, PWR__COMMAND__ACTION_LOCK_ENTRIES, entry->id);
    }
    return entry->id;
}

struct pwr_image *pwr_transfers_add_remote(struct pwr_transfers *transfers, Pwr__Entry *recipe,
                                           int32_t width, int32_t height)
{
    struct pwr_image *image = pwr_object_create(sizeof *image, NULL);
    image->format = PWR_IMAGE_RGBA_PREMULTIPLIED;
    image->width = width;
    image->height = height;
    recipe->id = add_entry(transfers, PWR_ENTRY_IMAGE, image)->id;
    add_command(transfers, recipe, false);
    return image;
}

void pwr_transfers_unlock_all(struct pwr_transfers *transfers)
{
    for (guint i = 0; i < transfers->locked->len; i++)
        find(transfers, g_array_index(transfers->locked, uint32_t, i))->locked = false;
    pwr_channel_add_ids(transfers->channel, PWR__COMMAND__ACTION_UNLOCK_ENTRIES, transfers->locked);
}

static void retire(struct pwr_transfers *transfers, struct entry *entry)
{
    entry->retired = true;
    g_hash_table_remove(transfers->by_object, entry->object);
    g_queue_push_tail(&transfers->retired, entry);
    pwr_channel_add_id(transfers->channel, PWR__COMMAND__ACTION_DELETE_ENTRIES, entry->id);
}

static void forget_retired(struct pwr_transfers *transfers, uint64_t acknowledge)
{
    for (GList *link = transfers->retired.tail; link; link = link->prev) {
        struct entry *entry = link->data;
        if (entry->needed_until)
            break;
        entry->needed_until = acknowledge;
    }
    bool answered = transfers->channel->link->receive != NULL;
    for (struct entry *entry; (entry = g_queue_peek_head(&transfers->retired));) {
        if (answered && entry->needed_until > transfers->channel->acknowledged)
            break;
        g_queue_pop_head(&transfers->retired);
        g_hash_table_remove(transfers->by_id, GUINT_TO_POINTER(entry->id));
    }
}

void pwr_transfers_collect(struct pwr_transfers *transfers, uint64_t acknowledge)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, transfers->by_id);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct entry *entry = value;
        if (!entry->locked && !entry->retired && !pwr_object_is_shared(entry->object))
            retire(transfers, entry);
    }
    forget_retired(transfers, acknowledge);
}

void pwr_transfers_purged(struct pwr_transfers *transfers, const Pwr__Ids *ids)
{
    for (size_t i = 0; i < ids->n_ids; i++) {
        /* If it is locked, that lock crossed the purge, and the server will ask for it. */
        struct entry *entry = find(transfers, ids->ids[i]);
        if (entry && !entry->locked && !entry->retired)
            retire(transfers, entry);
    }
}

void pwr_transfers_resend(struct pwr_transfers *transfers, const Pwr__Ids *ids)
{
    for (size_t i = 0; i < ids->n_ids; i++) {
        const struct entry *entry = find(transfers, ids->ids[i]);
        if (entry)
            send_entry(transfers, entry, true);
        else
            pwr_fail(&transfers->channel->error, PWR_ERROR_PROTOCOL,
                     "the server asked for entry %u, which it never had", ids->ids[i]);
        pwr_channel_send(transfers->channel);
    }
}
