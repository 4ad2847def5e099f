#include "server/session/resource_table.h"

#include "server/session/source.h"

enum {
    TABLE_SLOT_COST = 48
}; /* about what an id takes in a table, in bytes */

struct open_record {
    struct pwr_object object;
    struct pwr_inventory *inventory;
    struct pwr_reader *reader;
    struct pwr_record_builder *builder;
    struct pwr_source *source;
};

static void clear_new_image(void *element)
{
    pwr_release(((struct pwr_new_image *)element)->image);
}

void pwr_inventory_init(struct pwr_inventory *inventory, const struct pwr_limits *limits,
                        struct pwr_budget *budget)
{
    *inventory = (struct pwr_inventory){
        .limits = limits,
        .budget = budget,
        .undecoded = g_array_new(false, false, sizeof(struct pwr_new_image)),
    };
    g_array_set_clear_func(inventory->undecoded, clear_new_image);
    pwr_id_table_init(&inventory->records, "record");
    pwr_id_table_init(&inventory->open_records, "open record");
    pwr_id_table_init(&inventory->paths, "cached path");
    pwr_id_table_init(&inventory->blobs, "cached text blob");
    pwr_id_table_init(&inventory->typefaces, "typeface");
    pwr_transfer_cache_init(&inventory->transfers, limits->transfer_cache_bytes, budget);
}

void pwr_inventory_finish(struct pwr_inventory *inventory)
{
    pwr_id_table_finish(&inventory->open_records);
    pwr_id_table_finish(&inventory->records);
    pwr_id_table_finish(&inventory->paths);
    pwr_id_table_finish(&inventory->blobs);
    pwr_id_table_finish(&inventory->typefaces);
    pwr_transfer_cache_finish(&inventory->transfers);
    g_array_unref(inventory->undecoded);
}

/* NULL for the kinds in the transfer cache. */
static struct pwr_id_table *table_of(struct pwr_inventory *inventory, enum pwr_entry_kind kind)
{
    switch (kind) {
    case PWR_ENTRY_PATH:
        return &inventory->paths;
    case PWR_ENTRY_BLOB:
        return &inventory->blobs;
    case PWR_ENTRY_TYPEFACE:
        return &inventory->typefaces;
    case PWR_ENTRY_RECORD:
        return &inventory->records;
    default:
        return NULL;
    }
}

static const void *find_for_op(void *user, enum pwr_entry_kind kind, uint32_t id,
                               struct pwr_error *error)
{
    struct open_record *open = user;
    open->inventory->paint_counters.hits += kind == PWR_ENTRY_PATH || kind == PWR_ENTRY_BLOB;
    const struct pwr_id_table *table = table_of(open->inventory, kind);
    const void *object =
        table ? pwr_id_table_find(table, id, error)
              : pwr_transfer_cache_find(&open->inventory->transfers, kind, id, error);
    return object && pwr_source_bind(open->source, kind, id, object, error) ? object : NULL;
}

static bool store_for_op(void *user, enum pwr_entry_kind kind, uint32_t id, const void *object,
                         struct pwr_error *error)
{
    struct pwr_inventory *inventory = ((struct open_record *)user)->inventory;
    if (pwr_id_table_peek(&inventory->paths, id) || pwr_id_table_peek(&inventory->blobs, id))
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "the paint cache has an entry %u already", id);
    inventory->paint_counters.misses++;
    pwr_id_table_insert(table_of(inventory, kind), id, pwr_retain(object));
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

static bool begin_record(struct pwr_inventory *inventory, uint32_t id, struct pwr_error *error)
{
    static const struct pwr_reader_callbacks callbacks = {find_for_op, store_for_op};
    if (g_hash_table_size(inventory->open_records.objects) >= inventory->limits->open_records)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "more records are open than the limit of %" G_GUINT64_FORMAT,
                        inventory->limits->open_records);
    if (!pwr_id_table_claim(&inventory->records, id, error))
        return false;

    struct open_record *open = pwr_object_create(sizeof *open, finish_open_record);
    open->inventory = inventory;
    open->reader = pwr_reader_create(
        &(struct pwr_reader_params){&callbacks, open, inventory->limits, inventory->budget, id});
    open->builder = pwr_record_builder_create(inventory->limits, inventory->budget);
    open->source = pwr_source_create(inventory->budget, error);
    pwr_id_table_insert(&inventory->open_records, id, open);
    return open->source != NULL;
}

static bool end_record(struct pwr_inventory *inventory, uint32_t id, struct open_record *open,
                       struct pwr_error *error)
{
    struct pwr_record *record = NULL;
    if (pwr_source_depth(open->source) > inventory->limits->nesting_depth)
        pwr_fail(error, PWR_ERROR_LIMIT, "records nest deeper than the limit of %" G_GUINT64_FORMAT,
                 inventory->limits->nesting_depth);
    else
        record = pwr_record_builder_finish(g_steal_pointer(&open->builder), error);
    if (!record) {
        error->record_id = id;
        return pwr_error_prefix(error, "record %u", id);
    }
    pwr_source_end(open->source, (struct pwr_record_place){id, inventory->ended_records++});
    record->source = g_steal_pointer(&open->source);
    pwr_id_table_insert(&inventory->records, id, record);
    return pwr_id_table_delete(&inventory->open_records, id, error);
}

bool pwr_inventory_add_record(struct pwr_inventory *inventory, const Pwr__Record *stretch,
                              struct pwr_error *error)
{
    if (stretch->begin && !begin_record(inventory, stretch->id, error))
        return false;
    struct open_record *open = pwr_id_table_find(&inventory->open_records, stretch->id, error);
    if (!open)
        return false;
    const ProtobufCBinaryData *ops = &stretch->ops;
    if (ops->len > 0 && !(pwr_source_add_ops(open->source, ops->data, ops->len, error) &&
                          pwr_reader_read(open->reader, ops->data, ops->len, open->builder, error)))
        return false;
    return !stretch->end || end_record(inventory, stretch->id, open, error);
}

bool pwr_inventory_add_glyphs(struct pwr_inventory *inventory, const Pwr__Glyphs *glyphs,
                              struct pwr_error *error)
{
    uint32_t id = glyphs->typeface;
    struct pwr_typeface *typeface = pwr_id_table_peek(&inventory->typefaces, id);
    if (!typeface) {
        if (!pwr_id_table_claim(&inventory->typefaces, id, error))
            return false;
        typeface = pwr_typeface_create();
        pwr_id_table_insert(&inventory->typefaces, id, typeface);
        if (!pwr_object_charge(typeface, inventory->budget, sizeof *typeface + TABLE_SLOT_COST,
                               error))
            return false;
    }
    return glyphs->glyphs.len == 0 ||
           pwr_read_glyphs(typeface, glyphs->glyphs.data, glyphs->glyphs.len, inventory->limits,
                           inventory->budget, error) ||
           pwr_error_prefix(error, "typeface %u", id);
}

static struct pwr_image *make_image(struct pwr_inventory *inventory, uint32_t id,
                                    const Pwr__Image *wire, struct pwr_error *error)
{
    if ((unsigned)wire->format > PWR_IMAGE_ALPHA) {
        pwr_fail(error, PWR_ERROR_UNSUPPORTED, "image format %d is unknown", wire->format);
        return NULL;
    }
    g_autoptr(GBytes) data = g_bytes_new(wire->data.data, wire->data.len);
    struct pwr_image_params params = {.format = (enum pwr_image_format)wire->format,
                                      .width = (int32_t)MIN(wire->width, INT32_MAX),
                                      .height = (int32_t)MIN(wire->height, INT32_MAX),
                                      .data = data,
                                      .max_pixels = inventory->limits->image_pixels};
    struct pwr_image *image = wire->tolerate_damage
                                  ? pwr_image_create_tolerant(&params, inventory->budget, error)
                                  : pwr_image_create(&params, inventory->budget, error);
    if (image)
        g_array_append_vals(inventory->undecoded, &(struct pwr_new_image){id, pwr_retain(image)},
                            1);
    return image;
}

/* Returns `object`, or releases it and returns NULL. */
static void *charge(struct pwr_inventory *inventory, void *object, size_t bytes,
                    struct pwr_error *error)
{
    if (pwr_object_charge(object, inventory->budget, bytes, error))
        return object;
    pwr_release(object);
    return NULL;
}

static struct pwr_animation *make_animation(struct pwr_inventory *inventory,
                                            const Pwr__Animation *wire, struct pwr_error *error)
{
    if (!(wire->width > 0 && wire->height > 0 && isfinite(wire->width) && isfinite(wire->height)) ||
        wire->n_frames == 0) {
        pwr_fail(error, PWR_ERROR_MALFORMED, "an animation needs a positive size and a frame");
        return NULL;
    }
    if (wire->n_frames > inventory->limits->commit_records) {
        pwr_fail(error, PWR_ERROR_LIMIT,
                 "an animation has more frames than the limit of %" G_GUINT64_FORMAT,
                 inventory->limits->commit_records);
        return NULL;
    }
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct pwr_record_link));
    for (size_t i = 0; i < wire->n_frames; i++) {
        struct pwr_record_link frame = {
            wire->frames[i], pwr_id_table_find(&inventory->records, wire->frames[i], error)};
        if (!frame.record)
            return NULL;
        g_array_append_val(frames, frame);
    }
    struct pwr_animation *animation = pwr_animation_create(
        (struct pwr_point){wire->width, wire->height}, (void *)frames->data, frames->len);
    return charge(inventory, animation, sizeof *animation + frames->len * sizeof *animation->frames,
                  error);
}

static void *make_content(struct pwr_inventory *inventory, const Pwr__Entry *entry,
                          enum pwr_entry_kind *kind, struct pwr_error *error)
{
    switch (entry->content_case) {
    case PWR__ENTRY__CONTENT_IMAGE:
        *kind = PWR_ENTRY_IMAGE;
        return make_image(inventory, entry->id, entry->image, error);
    case PWR__ENTRY__CONTENT_SHADER:
        *kind = PWR_ENTRY_SHADER;
        return pwr_read_shader(entry->shader.data, entry->shader.len, inventory->limits,
                               inventory->budget, error);
    case PWR__ENTRY__CONTENT_MEMORY:
        *kind = PWR_ENTRY_MEMORY;
        return charge(inventory, pwr_memory_create(entry->memory.data, entry->memory.len),
                      sizeof(struct pwr_memory) + entry->memory.len, error);
    case PWR__ENTRY__CONTENT_ANIMATION:
        *kind = PWR_ENTRY_ANIMATION;
        return make_animation(inventory, entry->animation, error);
    default:
        pwr_fail(error, PWR_ERROR_UNSUPPORTED, "its content is of an unknown kind");
        return NULL;
    }
}

/* Idle entries give way to one that is wanted. */
static void *make_with_room(struct pwr_inventory *inventory, const Pwr__Entry *entry,
                            enum pwr_entry_kind *kind, struct pwr_error *error)
{
    void *content = make_content(inventory, entry, kind, error);
    if (error->code == PWR_ERROR_BUDGET) {
        *error = (struct pwr_error){0};
        pwr_transfer_cache_trim(&inventory->transfers, true);
        content = make_content(inventory, entry, kind, error);
    }
    if (!content)
        pwr_error_prefix(error, "transfer cache entry %u", entry->id);
    return content;
}

bool pwr_inventory_create_entry(struct pwr_inventory *inventory, const Pwr__Entry *entry,
                                struct pwr_error *error)
{
    enum pwr_entry_kind kind;
    const void *content = make_with_room(inventory, entry, &kind, error);

    /* An animation could not be sent again, since the ids of its frames may be gone. */
    return content && pwr_transfer_cache_create(&inventory->transfers, entry->id, kind, content,
                                                kind != PWR_ENTRY_ANIMATION, error);
}

bool pwr_inventory_restore_entry(struct pwr_inventory *inventory, const Pwr__Entry *entry,
                                 struct pwr_error *error)
{
    if (!pwr_transfer_cache_is_missing(&inventory->transfers, entry->id))
        return true;
    enum pwr_entry_kind kind;
    const void *content = make_with_room(inventory, entry, &kind, error);
    return content &&
           pwr_transfer_cache_restore(&inventory->transfers, entry->id, kind, content, error);
}

bool pwr_inventory_purge_paint(struct pwr_inventory *inventory, uint32_t id,
                               struct pwr_error *error)
{
    inventory->paint_counters.purges++;
    bool is_blob = pwr_id_table_peek(&inventory->blobs, id) != NULL;
    return pwr_id_table_delete(is_blob ? &inventory->blobs : &inventory->paths, id, error);
}

void pwr_inventory_clear_paint(struct pwr_inventory *inventory)
{
    inventory->paint_counters.purges +=
        g_hash_table_size(inventory->paths.objects) + g_hash_table_size(inventory->blobs.objects);
    g_hash_table_remove_all(inventory->paths.objects);
    g_hash_table_remove_all(inventory->blobs.objects);
}
