#include "codec/paint/wire/output.h"

/* With sizes and colours, this many take half of the largest skip. */
#define INSTANCES_PER_OP (1U << 19)

struct pwr_writer {
    struct pwr_output output;
    size_t flush_size;
};

struct pwr_writer *pwr_writer_create(const struct pwr_writer_params *params)
{
    struct pwr_writer *writer = g_new(struct pwr_writer, 1);
    *writer = (struct pwr_writer){.output = {.array = g_byte_array_new(),
                                             .callbacks = params->callbacks,
                                             .user = params->user,
                                             .references = params->references},
                                  .flush_size = params->flush_size ? params->flush_size : SIZE_MAX};
    return writer;
}

void pwr_writer_destroy(struct pwr_writer *writer)
{
    if (!writer)
        return;
    g_byte_array_unref(writer->output.array);
    g_free(writer);
}

static void put_rrect(struct pwr_output *output, const struct pwr_rrect *rrect)
{
    bool alike = true;
    for (int i = 1; i < 4; i++)
        alike &= rrect->radii[i].x == rrect->radii[0].x && rrect->radii[i].y == rrect->radii[0].y;
    PWR_PUT(output, rrect->rect);
    pwr_put_word(output, alike ? PWR_RRECT_ONE_CORNER : PWR_RRECT_FOUR_CORNERS);
    pwr_put(output, rrect->radii, alike ? sizeof *rrect->radii : sizeof rrect->radii);
}

/* Returns true if the object's data has to follow. */
static bool put_inline_state(struct pwr_output *output, enum pwr_entry_kind kind,
                             const void *object, size_t size)
{
    uint32_t id = 0;
    enum pwr_inline_state state = PWR_INLINE_UNCACHED;
    if (output->callbacks->cache)
        state = output->callbacks->cache(output->user, kind, object, size, &id);
    pwr_put_word(output, state);
    if (state == PWR_INLINE_CACHED || state == PWR_INLINE_STORED)
        pwr_put_word(output, id);
    return state == PWR_INLINE_STORED || state == PWR_INLINE_UNCACHED;
}

static void put_outline(struct pwr_output *output, const struct pwr_outline *outline)
{
    const uint32_t head[] = {outline->fill_rule, outline->verb_count, outline->point_count,
                             outline->weight_count};
    PWR_PUT(output, head);
    pwr_put(output, outline->verbs, outline->verb_count);
    pwr_put(output, outline->points, outline->point_count * sizeof *outline->points);
    pwr_put(output, outline->weights, outline->weight_count * sizeof *outline->weights);
}

static void put_path(struct pwr_output *output, const struct pwr_path *path)
{
    if (pwr_path_is_empty(path))
        pwr_put_word(output, PWR_INLINE_EMPTY);
    else if (put_inline_state(output, PWR_ENTRY_PATH, path, pwr_path_size(&path->outline)))
        put_outline(output, &path->outline);
}

void pwr_write_glyph(GByteArray *bytes, uint16_t id, const struct pwr_glyph *glyph)
{
    struct pwr_output output = {.array = bytes, .length = bytes->len};
    const struct pwr_image *image = glyph->image;
    pwr_put_word(&output, id);
    pwr_put_word(&output, image         ? PWR_GLYPH_IMAGE
                          : glyph->path ? PWR_GLYPH_OUTLINE
                                        : PWR_GLYPH_BLANK);
    if (image) {
        size_t size;
        const void *data = g_bytes_get_data(image->data, &size);
        const uint32_t head[] = {image->format, image->width, image->height, size};
        PWR_PUT(&output, glyph->bounds);
        PWR_PUT(&output, head);
        pwr_put(&output, data, size);
    } else if (glyph->path) {
        put_outline(&output, &glyph->path->outline);
    }
    g_byte_array_set_size(bytes, output.length);
}

static bool has_one_baseline(const struct pwr_glyph_run *run)
{
    for (uint32_t i = 1; i < run->count; i++)
        if (run->positions[i].y != run->positions[0].y)
            return false;
    return run->count > 0;
}

static void put_run(struct pwr_output *output, const struct pwr_glyph_run *run)
{
    const struct pwr_font *font = &run->font;
    uint32_t flags =
        (font->embolden ? PWR_RUN_EMBOLDEN : 0) | (font->subpixel ? PWR_RUN_SUBPIXEL : 0) |
        (font->aliased ? PWR_RUN_ALIASED : 0) | (run->rotations ? PWR_RUN_HAS_ROTATIONS : 0) |
        (has_one_baseline(run) ? PWR_RUN_ONE_BASELINE : 0) |
        (run->text.utf8 ? PWR_RUN_HAS_TEXT : 0);
    if (!output->callbacks->typeface)
        pwr_fail(&output->error, PWR_ERROR_UNKNOWN_ID, "the typeface has no id");
    else if (output->error.code == PWR_OK)
        pwr_put_id(output, PWR_REFERENCE_TYPEFACE,
                   output->callbacks->typeface(output->user, run, &output->error));
    PWR_PUT(output, font->size);
    PWR_PUT(output, font->scale_x);
    PWR_PUT(output, font->skew_x);
    pwr_put_word(output, flags);
    pwr_put_word(output, run->count);
    pwr_put(output, run->glyphs, run->count * sizeof *run->glyphs);
    if (flags & PWR_RUN_ONE_BASELINE) {
        PWR_PUT(output, run->positions[0].y);
        for (uint32_t i = 0; i < run->count; i++)
            PWR_PUT(output, run->positions[i].x);
    } else {
        pwr_put(output, run->positions, run->count * sizeof *run->positions);
    }
    if (run->rotations)
        pwr_put(output, run->rotations, run->count * sizeof *run->rotations);
    if (run->text.utf8) {
        pwr_put(output, run->text.advances, run->count * sizeof *run->text.advances);
        pwr_put(output, run->text.lengths, run->count * sizeof *run->text.lengths);
        pwr_put_word(output, run->text.size);
        pwr_put(output, run->text.utf8, run->text.size);
    }
}

static void put_blob(struct pwr_output *output, const struct pwr_text_blob *blob)
{
    if (!blob || !blob->glyph_count) {
        pwr_put_word(output, PWR_INLINE_EMPTY);
        return;
    }
    if (!put_inline_state(output, PWR_ENTRY_BLOB, blob,
                          pwr_text_blob_size(blob->runs, blob->run_count)))
        return;
    pwr_put_word(output, blob->run_count);
    for (uint32_t i = 0; i < blob->run_count; i++)
        put_run(output, &blob->runs[i]);
}

static void put_array_flags(struct pwr_output *output, const struct pwr_memory *memory,
                            uint32_t flags)
{
    pwr_put_word(output, flags | (memory ? PWR_ARRAYS_IN_MEMORY : 0));
    if (memory)
        pwr_put_entry(output, PWR_ENTRY_MEMORY, memory);
}

/* An array that is absent or empty takes no bytes. */
static void put_array(struct pwr_output *output, const struct pwr_memory *memory, const void *items,
                      size_t size)
{
    if (!items || !size)
        return;
    if (memory)
        pwr_put_word(output, (const uint8_t *)items - memory->bytes);
    else
        pwr_put(output, items, size);
}

static void put_vertices(struct pwr_output *output, const struct pwr_op *op)
{
    const struct pwr_vertices *mesh = &op->vertices.mesh;
    const struct pwr_memory *memory = op->vertices.memory;
    size_t count = mesh->vertex_count;
    const uint32_t head[] = {op->vertices.mode, mesh->blend_mode, mesh->vertex_count,
                             mesh->indices ? mesh->index_count : 0};
    PWR_PUT(output, head);
    put_array_flags(output, memory,
                    (mesh->colors ? PWR_ARRAYS_HAVE_COLORS : 0) |
                        (mesh->texture ? PWR_ARRAYS_HAVE_TEXTURE : 0));
    put_array(output, memory, mesh->positions, count * sizeof *mesh->positions);
    put_array(output, memory, mesh->colors, count * sizeof *mesh->colors);
    put_array(output, memory, mesh->texture, count * sizeof *mesh->texture);
    put_array(output, memory, mesh->indices, mesh->index_count * sizeof *mesh->indices);
}

static void put_shape(struct pwr_output *output, const struct pwr_shape *shape)
{
    pwr_put_word(output, shape->kind);
    if (shape->kind == PWR_SHAPE_PATH) {
        put_path(output, shape->path);
    } else if (shape->kind == PWR_SHAPE_LINE) {
        PWR_PUT(output, shape->line);
    } else if (shape->kind == PWR_SHAPE_RRECT || shape->kind == PWR_SHAPE_RING) {
        put_rrect(output, shape->rrect);
        if (shape->kind == PWR_SHAPE_RING)
            put_rrect(output, shape->rrect + 1);
    } else {
        PWR_PUT(output, shape->rect);
    }
}

static void put_instances(struct pwr_output *output, const struct pwr_op *op)
{
    const struct pwr_instances *set = &op->instances.set;
    const struct pwr_memory *memory = op->instances.memory;
    size_t count = set->count;
    put_shape(output, &set->shape);
    pwr_put_word(output, set->count);
    put_array_flags(output, memory,
                    (set->colors ? PWR_ARRAYS_HAVE_COLORS : 0) |
                        (set->sizes ? PWR_ARRAYS_HAVE_SIZES : 0) |
                        (set->screen_units ? PWR_INSTANCES_IN_SCREEN_UNITS : 0) |
                        (set->ids ? PWR_INSTANCES_HAVE_IDS : 0) |
                        (set->tooltips.starts ? PWR_INSTANCES_HAVE_TOOLTIPS : 0));
    put_array(output, memory, set->positions, count * sizeof *set->positions);
    put_array(output, memory, set->colors, count * sizeof *set->colors);
    put_array(output, memory, set->sizes, count * sizeof *set->sizes);
    put_array(output, memory, set->ids, count * sizeof *set->ids);
    if (set->tooltips.starts) {
        put_array(output, memory, set->tooltips.starts, count * sizeof *set->tooltips.starts);
        pwr_put_word(output, set->tooltips.size);
        pwr_put(output, set->tooltips.text, set->tooltips.size);
    }
}

static void put_density(struct pwr_output *output, const struct pwr_density *density)
{
    pwr_put_word(output, density->aggregate);
    pwr_put_word(output, density->scale);
    PWR_PUT(output, density->low);
    PWR_PUT(output, density->high);
    PWR_PUT(output, density->point_size);
    pwr_put_word(output, density->color_count);
    pwr_put(output, density->colors, density->color_count * sizeof *density->colors);
    pwr_put_word(output, density->chunk_count);
    for (uint32_t i = 0; i < density->chunk_count; i++)
        pwr_put_entry(output, PWR_ENTRY_POINTS, density->chunks[i]);
}

static void put_series(struct pwr_output *output, const struct pwr_series *series)
{
    pwr_put_word(output, series->chunk_count);
    for (uint32_t i = 0; i < series->chunk_count; i++)
        pwr_put_entry(output, PWR_ENTRY_SAMPLES, series->chunks[i]);
}

static void put_text(struct pwr_output *output, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    pwr_put_word(output, length);
    pwr_put(output, text, length);
}

static void put_field(struct pwr_output *output, const struct pwr_op *op, struct pwr_field field)
{
    const void *value = (const uint8_t *)op + field.offset;
    switch ((enum pwr_field_kind)field.kind) {
    case PWR_FIELD_END:
    case PWR_FIELD_PADDING:
        break;
    case PWR_FIELD_WORD:
    case PWR_FIELD_FLOAT:
    case PWR_FIELD_FRACTION:
        pwr_put(output, value, sizeof(uint32_t));
        break;
    case PWR_FIELD_RECORD: /* a link starts with its id */
        pwr_put_id(output, PWR_REFERENCE_RECORD, *(const uint32_t *)value);
        break;
    case PWR_FIELD_BOOL:
        pwr_put_word(output, *(const bool *)value);
        break;
    case PWR_FIELD_DOUBLE:
    case PWR_FIELD_POINT:
        pwr_put(output, value, sizeof(double));
        break;
    case PWR_FIELD_RECT:
        pwr_put(output, value, sizeof(struct pwr_rect));
        break;
    case PWR_FIELD_RRECT:
        put_rrect(output, value);
        break;
    case PWR_FIELD_MATRIX:
        pwr_put_matrix(output, value);
        break;
    case PWR_FIELD_SAMPLING:
        pwr_put_sampling(output, value);
        break;
    case PWR_FIELD_PATH:
        put_path(output, *(const struct pwr_path *const *)value);
        break;
    case PWR_FIELD_BLOB:
        put_blob(output, op->text.blob);
        break;
    case PWR_FIELD_IMAGE:
        pwr_put_entry(output, PWR_ENTRY_IMAGE, op->image.image);
        break;
    case PWR_FIELD_ANIMATION:
        pwr_put_entry(output, PWR_ENTRY_ANIMATION, op->skottie.animation);
        break;
    case PWR_FIELD_FILTER:
        pwr_put_filter(output, op->layer.backdrop);
        break;
    case PWR_FIELD_TEXT:
        put_text(output, *(const char *const *)value);
        break;
    case PWR_FIELD_PAINT:
        pwr_put_paint(output, op);
        break;
    case PWR_FIELD_CLIP_FLAGS:
        pwr_put_word(output, (op->clip.difference ? PWR_CLIP_DIFFERENCE : 0) |
                                 (op->clip.antialias ? PWR_CLIP_ANTIALIAS : 0));
        break;
    case PWR_FIELD_LAYER_BOUNDS:
        pwr_put_word(output, op->layer.bounded);
        if (op->layer.bounded)
            PWR_PUT(output, op->layer.bounds);
        break;
    case PWR_FIELD_ANNOTATION:
        pwr_put_word(output, op->note.kind);
        put_text(output, op->note.text);
        break;
    case PWR_FIELD_VERTICES:
        put_vertices(output, op);
        break;
    case PWR_FIELD_INSTANCES:
        put_instances(output, op);
        break;
    case PWR_FIELD_DENSITY:
        put_density(output, &op->density);
        break;
    case PWR_FIELD_SERIES:
        put_series(output, &op->series);
        break;
    }
}

static void flush(struct pwr_output *output)
{
    if (output->length && output->error.code == PWR_OK &&
        !output->callbacks->flush(output->user, output->array->data, output->length,
                                  &output->error))
        pwr_fail(&output->error, PWR_ERROR_SYSTEM, "the ops could not be sent");
    output->length = 0;
}

static void shift_references(GArray *references, size_t from, uint32_t by)
{
    for (guint i = 0; references && i < references->len; i++)
        if (g_array_index(references, uint32_t, i) >= from)
            g_array_index(references, uint32_t, i) += by;
}

static void put_op(struct pwr_writer *writer, const struct pwr_op *op)
{
    struct pwr_output *output = &writer->output;
    if (output->error.code != PWR_OK)
        return;
    size_t start = output->length;
    pwr_put_word(output, 0);
    for (const struct pwr_field *field = pwr_op_layouts[op->type].fields; field->kind; field++)
        put_field(output, op, *field);

    uint32_t skip = output->length - start;
    if (skip <= PWR_MAX_SKIP) {
        uint32_t header = op->type | skip << PWR_SKIP_SHIFT;
        memcpy(output->array->data + start, &header, sizeof header);
    } else {
        const uint32_t header[] = {op->type, skip + sizeof skip};
        pwr_put_word(output, 0);
        memmove(output->array->data + start + sizeof skip, output->array->data + start, skip);
        memcpy(output->array->data + start, header, sizeof header);
        shift_references(output->references, start, sizeof skip);
    }
    if (output->length >= writer->flush_size)
        flush(output);
}

/* A filter, a shadow and the tooltips' text belong to the whole set, so with one it stays whole. */
static bool should_split(const struct pwr_op *op)
{
    return op->type == PWR_OP_DRAW_INSTANCES && op->instances.set.count > INSTANCES_PER_OP &&
           !op->instances.memory && !op->filter && op->shadow.color.alpha == 0 &&
           !op->instances.set.tooltips.starts;
}

static void put_instances_in_parts(struct pwr_writer *writer, const struct pwr_op *op)
{
    const struct pwr_instances *all = &op->instances.set;
    struct pwr_op part = *op;
    struct pwr_instances *set = &part.instances.set;
    for (uint32_t first = 0; first < all->count; first += set->count) {
        set->count = MIN(all->count - first, INSTANCES_PER_OP);
        set->positions = all->positions + first;
        set->sizes = all->sizes ? all->sizes + first : NULL;
        set->colors = all->colors ? all->colors + first : NULL;
        set->ids = all->ids ? all->ids + first : NULL;
        put_op(writer, &part);
    }
}

static bool report(const struct pwr_output *output, struct pwr_error *error)
{
    if (output->error.code != PWR_OK && error->code == PWR_OK)
        *error = output->error;
    return output->error.code == PWR_OK;
}

bool pwr_writer_write(struct pwr_writer *writer, const struct pwr_op *op, struct pwr_error *error)
{
    if (should_split(op))
        put_instances_in_parts(writer, op);
    else
        put_op(writer, op);
    return report(&writer->output, error);
}

bool pwr_writer_append(struct pwr_writer *writer, const void *ops, size_t size,
                       struct pwr_error *error)
{
    pwr_put(&writer->output, ops, size);
    if (writer->output.length >= writer->flush_size)
        flush(&writer->output);
    return report(&writer->output, error);
}

bool pwr_writer_flush(struct pwr_writer *writer, struct pwr_error *error)
{
    flush(&writer->output);
    return report(&writer->output, error);
}
