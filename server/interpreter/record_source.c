#include "server/interpreter/record_source.h"

#include "server/interpreter/id_table.h"

/* About what GLib's containers take, in bytes. */
enum {
    SOURCE_COST = 512,
    CHUNK_COST = 64,
    BINDING_COST = 48
};

static struct pwr_source_chunk *chunk_at(const struct pwr_record_source *source, guint index)
{
    return &g_array_index(source->chunks, struct pwr_source_chunk, index);
}

static void clear_chunk(void *chunk)
{
    g_bytes_unref(((struct pwr_source_chunk *)chunk)->ops);
}

static void finish_source(void *object)
{
    struct pwr_record_source *source = object;
    g_array_unref(source->chunks);
    g_clear_pointer(&source->bindings, g_hash_table_unref);
}

struct pwr_record_source *pwr_record_source_create(struct pwr_budget *budget,
                                                   struct pwr_error *error)
{
    struct pwr_record_source *source = pwr_object_create(sizeof *source, finish_source);
    source->chunks = g_array_new(false, false, sizeof(struct pwr_source_chunk));
    g_array_set_clear_func(source->chunks, clear_chunk);
    if (pwr_object_charge(source, budget, SOURCE_COST, error))
        return source;
    pwr_release(source);
    return NULL;
}

bool pwr_record_source_add_ops(struct pwr_record_source *source, const uint8_t *ops, size_t size,
                               struct pwr_error *error)
{
    if (!pwr_object_charge(source, source->object.budget, size + CHUNK_COST, error))
        return false;
    struct pwr_source_chunk chunk = {.ops = g_bytes_new(ops, size)};
    g_array_append_val(source->chunks, chunk);
    return true;
}

void pwr_record_source_note_id(struct pwr_record_source *source, enum pwr_entry_kind kind)
{
    chunk_at(source, source->chunks->len - 1)->uses_resource_ids |= kind != PWR_ENTRY_RECORD;
}

static void *key_of(enum pwr_entry_kind kind, uint32_t id)
{
    _Static_assert(sizeof(void *) == sizeof(uint64_t), "a pointer holds a kind and an id");
    return GSIZE_TO_POINTER((uint64_t)kind << 32 | id);
}

static const void *find_binding(void *user, enum pwr_entry_kind kind, uint32_t id,
                                struct pwr_error *error)
{
    const struct pwr_record_source *source = user;
    (void)error;
    return source->bindings ? g_hash_table_lookup(source->bindings, key_of(kind, id)) : NULL;
}

/* Appends the records that its ops and their animations name, but for those in the set `seen`. */
static void list_records(const struct pwr_record_source *source, GHashTable *seen,
                         GPtrArray *records)
{
    if (!source->bindings)
        return;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, source->bindings);
    for (void *key, *object; g_hash_table_iter_next(&iterator, &key, &object);) {
        enum pwr_entry_kind kind = GPOINTER_TO_SIZE(key) >> 32;
        if (kind == PWR_ENTRY_RECORD && g_hash_table_add(seen, object))
            g_ptr_array_add(records, object);
        if (kind != PWR_ENTRY_ANIMATION || !g_hash_table_add(seen, object))
            continue;
        const struct pwr_animation *animation = object;
        for (uint32_t i = 0; i < animation->frame_count; i++)
            if (g_hash_table_add(seen, (void *)animation->frames[i].record))
                g_ptr_array_add(records, (void *)animation->frames[i].record);
    }
}

GPtrArray *pwr_scene_list_records(const struct pwr_scene *scene)
{
    GPtrArray *records = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const struct pwr_layer *layer = scene->layers; layer < scene->layers + scene->layer_count;
         layer++)
        for (size_t i = 0; i < layer->record_count; i++)
            if (g_hash_table_add(seen, (void *)layer->records[i]))
                g_ptr_array_add(records, (void *)layer->records[i]);
    for (guint i = 0; i < records->len; i++)
        list_records(((struct pwr_record *)records->pdata[i])->source, seen, records);
    return records;
}

size_t pwr_record_source_bytes(const struct pwr_record_source *source, GHashTable *counted)
{
    size_t bytes = source->object.charge;
    if (!source->bindings)
        return bytes;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, source->bindings);
    for (void *object; g_hash_table_iter_next(&iterator, NULL, &object);)
        if (g_hash_table_add(counted, object))
            bytes += ((const struct pwr_object *)object)->charge;
    return bytes;
}

static void deepen(struct pwr_record_source *source, const struct pwr_record *nested)
{
    source->depth =
        MAX(source->depth, ((const struct pwr_record_source *)nested->source)->depth + 1);
}

static void need_room(struct pwr_record_source *source, size_t bytes)
{
    source->working_bytes = MAX(source->working_bytes, bytes);
}

/* A chunk's message is held while its ops are built. */
void pwr_record_source_measure(struct pwr_record_source *source, const struct pwr_record *record)
{
    for (guint i = 0; i < source->chunks->len; i++)
        need_room(source,
                  g_bytes_get_size(chunk_at(source, i)->ops) + pwr_record_working_bytes(record));
}

bool pwr_record_source_bind(struct pwr_record_source *source, enum pwr_entry_kind kind, uint32_t id,
                            const void *object, struct pwr_error *error)
{
    const void *bound = find_binding(source, kind, id, error);
    if (bound)
        return bound == object ||
               pwr_fail(error, PWR_ERROR_PROTOCOL, "%s %u was used for two things",
                        pwr_entry_kind_name(kind), id);
    if (!pwr_object_charge(source, source->object.budget, BINDING_COST, error))
        return false;
    if (!source->bindings)
        source->bindings = pwr_id_hash_table_create((GDestroyNotify)pwr_release);
    g_hash_table_insert(source->bindings, key_of(kind, id), pwr_retain(object));
    if (kind == PWR_ENTRY_IMAGE)
        need_room(source, ((const struct pwr_image *)object)->working_bytes);
    if (kind == PWR_ENTRY_MEMORY || kind == PWR_ENTRY_SAMPLES)
        need_room(source, ((const struct pwr_object *)object)->charge);
    if (kind == PWR_ENTRY_POINTS) /* its message, and a little more than that to sort it */
        need_room(source, ((const struct pwr_object *)object)->charge / 4 * 9);
    if (kind == PWR_ENTRY_RECORD)
        deepen(source, object);
    if (kind == PWR_ENTRY_ANIMATION) {
        const struct pwr_animation *animation = object;
        for (uint32_t i = 0; i < animation->frame_count; i++)
            deepen(source, animation->frames[i].record);
    }
    return true;
}

/* A path or a blob that is named again later has a binding already. */
static bool store_nothing(void *user, enum pwr_entry_kind kind, uint32_t id, const void *object,
                          struct pwr_error *error)
{
    (void)user, (void)kind, (void)id, (void)object, (void)error;
    return true;
}

bool pwr_record_source_visit(const struct pwr_record_source *source,
                             const struct pwr_source_chunk *chunk, const struct pwr_limits *limits,
                             pwr_op_visitor *visit, void *user, struct pwr_error *error)
{
    static const struct pwr_reader_callbacks callbacks = {find_binding, store_nothing};
    struct pwr_reader *reader = pwr_reader_create(&(struct pwr_reader_params){
        .callbacks = &callbacks, .user = (void *)source, .limits = limits});
    size_t size;
    const uint8_t *ops = g_bytes_get_data(chunk->ops, &size);
    bool read = pwr_reader_visit(reader, ops, size, visit, user, error);
    pwr_reader_destroy(reader);
    return read;
}
