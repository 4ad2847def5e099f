#include "server/interpreter/resource_table.h"

#include "server/interpreter/record_source.h"

#define TABLE_SLOT_COST 48 /* about what an id takes in a table, in bytes */

struct open_record {
    struct pwr_object object;
    struct pwr_resource_table *resources;
    struct pwr_reader *reader;
    struct pwr_record_builder *builder;
    struct pwr_record_source *source;
};

static void clear_new_image(void *element)
{
    pwr_release(((struct pwr_new_image *)element)->image);
}

void pwr_resource_table_init(struct pwr_resource_table *resources, const struct pwr_limits *limits,
                             struct pwr_budget *budget)
{
    *resources = (struct pwr_resource_table){
        .limits = limits,
        .budget = budget,
        .undecoded = g_array_new(false, false, sizeof(struct pwr_new_image)),
    };
    g_array_set_clear_func(resources->undecoded, clear_new_image);
    pwr_id_table_init(&resources->records, "record");
    pwr_id_table_init(&resources->open_records, "open record");
    pwr_id_table_init(&resources->paths, "cached path");
    pwr_id_table_init(&resources->blobs, "cached text blob");
    pwr_id_table_init(&resources->typefaces, "typeface");
    pwr_transfer_cache_init(&resources->transfers, limits->transfer_cache_bytes, budget);
}

void pwr_resource_table_finish(struct pwr_resource_table *resources)
{
    pwr_id_table_finish(&resources->open_records);
    pwr_id_table_finish(&resources->records);
    pwr_id_table_finish(&resources->paths);
    pwr_id_table_finish(&resources->blobs);
    pwr_id_table_finish(&resources->typefaces);
    pwr_transfer_cache_finish(&resources->transfers);
    g_array_unref(resources->undecoded);
}

/* NULL for the kinds in the transfer cache. */
static struct pwr_id_table *table_of(struct pwr_resource_table *resources, enum pwr_entry_kind kind)
{
    switch (kind) {
    case PWR_ENTRY_PATH:
        return &resources->paths;
    case PWR_ENTRY_BLOB:
        return &resources->blobs;
    case PWR_ENTRY_TYPEFACE:
        return &resources->typefaces;
    case PWR_ENTRY_RECORD:
        return &resources->records;
    default:
        return NULL;
    }
}

static const void *find_for_op(void *user, enum pwr_entry_kind kind, uint32_t id,
                               struct pwr_error *error)
{
    struct open_record *open = user;
    pwr_record_source_note_id(open->source, kind);
    open->resources->paint_counters.hits += kind == PWR_ENTRY_PATH || kind == PWR_ENTRY_BLOB;
    const struct pwr_id_table *table = table_of(open->resources, kind);
    const void *object =
        table ? pwr_id_table_find(table, id, error)
              : pwr_transfer_cache_find(&open->resources->transfers, kind, id, error);
    return object && pwr_record_source_bind(open->source, kind, id, object, error) ? object : NULL;
}

static bool store_for_op(void *user, enum pwr_entry_kind kind, uint32_t id, const void *object,
                         struct pwr_error *error)
{
    struct open_record *open = user;
    struct pwr_resource_table *resources = open->resources;
    pwr_record_source_note_id(open->source, kind);
    if (pwr_id_table_peek(&resources->paths, id) || pwr_id_table_peek(&resources->blobs, id))
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "the paint cache has an entry %u already", id);
    resources->paint_counters.misses++;
    pwr_id_table_insert(table_of(resources, kind), id, pwr_retain(object));
    return true;
}

static void finish_open_record(void *object)
{
    struct open_record *open = object;
    pwr_reader_destroy(open->reader);
    if (open->builder)
        pwr_record_builder_destroy(open->builder);
    pwr_release(open->source);
}

static bool begin_record(struct pwr_resource_table *resources, uint32_t id, struct pwr_error *error)
{
    static const struct pwr_reader_callbacks callbacks = {find_for_op, store_for_op};
    if (g_hash_table_size(resources->open_records.objects) >= resources->limits->open_records)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "more records are open than the limit of %" G_GUINT64_FORMAT,
                        resources->limits->open_records);
    if (!pwr_id_table_claim(&resources->records, id, error))
        return false;

    struct open_record *open = pwr_object_create(sizeof *open, finish_open_record);
    open->resources = resources;
    open->reader = pwr_reader_create(
        &(struct pwr_reader_params){&callbacks, open, resources->limits, resources->budget, id});
    open->builder = pwr_record_builder_create(resources->limits, resources->budget);
    open->source = pwr_record_source_create(resources->budget, error);
    pwr_id_table_insert(&resources->open_records, id, open);
    return open->source != NULL;
}

static bool end_record(struct pwr_resource_table *resources, uint32_t id, struct open_record *open,
                       struct pwr_error *error)
{
    struct pwr_record *record = NULL;
    if (open->source->depth > resources->limits->nesting_depth)
        pwr_fail(error, PWR_ERROR_LIMIT, "records nest deeper than the limit of %" G_GUINT64_FORMAT,
                 resources->limits->nesting_depth);
    else
        record = pwr_record_builder_finish(g_steal_pointer(&open->builder), error);
    if (!record) {
        error->record_id = id;
        return pwr_error_prefix(error, "record %u", id);
    }
    pwr_record_source_measure(open->source, record);
    resources->max_working_bytes = MAX(resources->max_working_bytes, open->source->working_bytes);
    open->source->id = id;
    open->source->ended = resources->ended_records++;
    record->source = g_steal_pointer(&open->source);
    pwr_id_table_insert(&resources->records, id, record);
    return pwr_id_table_delete(&resources->open_records, id, error);
}

bool pwr_resource_table_add_record(struct pwr_resource_table *resources, const Pwr__Record *chunk,
                                   struct pwr_error *error)
{
    if (chunk->begin && !begin_record(resources, chunk->id, error))
        return false;
    struct open_record *open = pwr_id_table_find(&resources->open_records, chunk->id, error);
    if (!open)
        return false;
    const ProtobufCBinaryData *ops = &chunk->ops;
    if (ops->len > 0 && !(pwr_record_source_add_ops(open->source, ops->data, ops->len, error) &&
                          pwr_reader_read(open->reader, ops->data, ops->len, open->builder, error)))
        return false;
    return !chunk->end || end_record(resources, chunk->id, open, error);
}

bool pwr_resource_table_add_glyphs(struct pwr_resource_table *resources, const Pwr__Glyphs *glyphs,
                                   struct pwr_error *error)
{
    uint32_t id = glyphs->typeface;
    struct pwr_typeface *typeface = pwr_id_table_peek(&resources->typefaces, id);
    if (!typeface) {
        if (!pwr_id_table_claim(&resources->typefaces, id, error))
            return false;
        typeface = pwr_typeface_create();
        pwr_id_table_insert(&resources->typefaces, id, typeface);
        if (!pwr_object_charge(typeface, resources->budget, sizeof *typeface + TABLE_SLOT_COST,
                               error))
            return false;
    }
    return glyphs->glyphs.len == 0 ||
           pwr_read_glyphs(typeface, glyphs->glyphs.data, glyphs->glyphs.len, resources->limits,
                           resources->budget, error) ||
           pwr_error_prefix(error, "typeface %u", id);
}

static struct pwr_image *make_image(struct pwr_resource_table *resources, uint32_t id,
                                    const Pwr__Image *wire, struct pwr_error *error)
{
    if ((unsigned)wire->format > PWR_IMAGE_ALPHA)
        return pwr_fail_null(error, PWR_ERROR_UNSUPPORTED, "image format %d is unknown",
                             wire->format);
    bool is_premultiplied = wire->format == PWR__IMAGE__FORMAT__FORMAT_RGBA_PREMULTIPLIED;
    g_autoptr(GBytes) data = is_premultiplied ? g_bytes_new_static(wire->data.data, wire->data.len)
                                              : g_bytes_new(wire->data.data, wire->data.len);
    struct pwr_image_params params = {.format = (enum pwr_image_format)wire->format,
                                      .width = (int32_t)MIN(wire->width, INT32_MAX),
                                      .height = (int32_t)MIN(wire->height, INT32_MAX),
                                      .data = data,
                                      .max_pixels = resources->limits->image_pixels};
    if (is_premultiplied)
        return pwr_image_create_premultiplied(&params, resources->budget, error);
    struct pwr_image *image = wire->tolerate_damage
                                  ? pwr_image_create_tolerant(&params, resources->budget, error)
                                  : pwr_image_create(&params, resources->budget, error);
    if (image)
        g_array_append_vals(resources->undecoded, &(struct pwr_new_image){id, pwr_retain(image)},
                            1);
    return image;
}

/* Returns `object`, or releases it and returns NULL. */
static void *charge(struct pwr_resource_table *resources, void *object, size_t bytes,
                    struct pwr_error *error)
{
    if (pwr_object_charge(object, resources->budget, bytes, error))
        return object;
    pwr_release(object);
    return NULL;
}

static struct pwr_animation *make_animation(struct pwr_resource_table *resources,
                                            const Pwr__Animation *wire, struct pwr_error *error)
{
    if (!(wire->width > 0 && wire->height > 0 && isfinite(wire->width) && isfinite(wire->height)) ||
        wire->n_frames == 0)
        return pwr_fail_null(error, PWR_ERROR_MALFORMED,
                             "an animation needs a positive size and a frame");
    if (wire->n_frames > resources->limits->commit_records)
        return pwr_fail_null(error, PWR_ERROR_LIMIT,
                             "an animation has more frames than the limit of %" G_GUINT64_FORMAT,
                             resources->limits->commit_records);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct pwr_record_link));
    for (size_t i = 0; i < wire->n_frames; i++) {
        struct pwr_record_link frame = {
            wire->frames[i], pwr_id_table_find(&resources->records, wire->frames[i], error)};
        if (!frame.record)
            return NULL;
        g_array_append_val(frames, frame);
    }
    struct pwr_animation *animation = pwr_animation_create(
        (struct pwr_point){wire->width, wire->height}, (void *)frames->data, frames->len);
    return charge(resources, animation, sizeof *animation + frames->len * sizeof *animation->frames,
                  error);
}

static void *make_content(struct pwr_resource_table *resources, const Pwr__Entry *entry,
                          enum pwr_entry_kind *kind, struct pwr_error *error)
{
    switch (entry->content_case) {
    case PWR__ENTRY__CONTENT_IMAGE:
        *kind = PWR_ENTRY_IMAGE;
        return make_image(resources, entry->id, entry->image, error);
    case PWR__ENTRY__CONTENT_SHADER:
        *kind = PWR_ENTRY_SHADER;
        return pwr_read_shader(entry->shader.data, entry->shader.len, resources->limits,
                               resources->budget, error);
    case PWR__ENTRY__CONTENT_MEMORY:
        *kind = PWR_ENTRY_MEMORY;
        return charge(resources, pwr_memory_create(entry->memory.data, entry->memory.len),
                      sizeof(struct pwr_memory) + entry->memory.len, error);
    case PWR__ENTRY__CONTENT_POINTS:
        *kind = PWR_ENTRY_POINTS;
        return pwr_read_points(entry->points.data, entry->points.len, resources->limits,
                               resources->budget, error);
    case PWR__ENTRY__CONTENT_SAMPLES:
        *kind = PWR_ENTRY_SAMPLES;
        return pwr_read_samples(entry->samples.data, entry->samples.len, resources->limits,
                                resources->budget, error);
    case PWR__ENTRY__CONTENT_ANIMATION:
        *kind = PWR_ENTRY_ANIMATION;
        return make_animation(resources, entry->animation, error);
    default:
        return pwr_fail_null(error, PWR_ERROR_UNSUPPORTED, "its content is of an unknown kind");
    }
}

/* Idle entries give way to one that is wanted. */
static void *make_with_room(struct pwr_resource_table *resources, const Pwr__Entry *entry,
                            enum pwr_entry_kind *kind, struct pwr_error *error)
{
    void *content = make_content(resources, entry, kind, error);
    if (error->code == PWR_ERROR_BUDGET) {
        *error = (struct pwr_error){0};
        pwr_transfer_cache_trim(&resources->transfers, true);
        content = make_content(resources, entry, kind, error);
    }
    if (!content)
        pwr_error_prefix(error, "transfer cache entry %u", entry->id);
    return content;
}

bool pwr_resource_table_create_entry(struct pwr_resource_table *resources, const Pwr__Entry *entry,
                                     struct pwr_error *error)
{
    enum pwr_entry_kind kind;
    const void *content = make_with_room(resources, entry, &kind, error);

    /* An animation could not be sent again, since the ids of its frames may be gone. */
    return content && pwr_transfer_cache_create(&resources->transfers, entry->id, kind, content,
                                                kind != PWR_ENTRY_ANIMATION, error);
}

bool pwr_resource_table_restore_entry(struct pwr_resource_table *resources, const Pwr__Entry *entry,
                                      struct pwr_error *error)
{
    if (!pwr_transfer_cache_is_missing(&resources->transfers, entry->id))
        return true;
    enum pwr_entry_kind kind;
    const void *content = make_with_room(resources, entry, &kind, error);
    return content &&
           pwr_transfer_cache_restore(&resources->transfers, entry->id, kind, content, error);
}

bool pwr_resource_table_purge_paint(struct pwr_resource_table *resources, uint32_t id,
                                    struct pwr_error *error)
{
    resources->paint_counters.purges++;
    bool is_blob = pwr_id_table_peek(&resources->blobs, id) != NULL;
    return pwr_id_table_delete(is_blob ? &resources->blobs : &resources->paths, id, error);
}

void pwr_resource_table_clear_paint(struct pwr_resource_table *resources)
{
    resources->paint_counters.purges +=
        g_hash_table_size(resources->paths.objects) + g_hash_table_size(resources->blobs.objects);
    g_hash_table_remove_all(resources->paths.objects);
    g_hash_table_remove_all(resources->blobs.objects);
}
