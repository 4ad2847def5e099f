#include "codec/paint/wire/input.h"

/* The last paint that had effects. Ops that repeat its bytes share its objects. */
struct cached_paint {
    const uint8_t *bytes;
    size_t size;
    struct pwr_paint paint;
    const struct pwr_image_filter *filter;
    struct pwr_shadow shadow;
    GPtrArray *held;
};

struct pwr_reader {
    struct pwr_input input;
    uint64_t offset;       /* of the op in hand, in its record */
    uint64_t memory_items; /* checked in raw memory so far, which the ops' size does not bound */
    struct cached_paint cached;

    /* What the op in hand points to. */
    struct pwr_rrect rrects[2];
    char *texts[2]; /* the last that were read; no op has more */
};

struct pwr_reader *pwr_reader_create(const struct pwr_reader_params *params)
{
    struct pwr_reader *reader = g_new0(struct pwr_reader, 1);
    reader->input.params = *params;
    reader->input.held = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    reader->cached.held = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    return reader;
}

void pwr_reader_destroy(struct pwr_reader *reader)
{
    if (!reader)
        return;
    g_ptr_array_unref(reader->input.held);
    g_ptr_array_unref(reader->cached.held);
    g_free(reader->texts[0]);
    g_free(reader->texts[1]);
    g_free(reader);
}

static void take_paint(struct pwr_reader *reader, struct pwr_op *op)
{
    struct pwr_input *input = &reader->input;
    struct cached_paint *cached = &reader->cached;
    const uint8_t *start = input->next;
    if (cached->size && cached->size <= (size_t)(input->end - start) &&
        memcmp(cached->bytes, start, cached->size) == 0) {
        op->paint = cached->paint;
        op->filter = cached->filter;
        op->shadow = cached->shadow;
        input->next += cached->size;
        return;
    }
    pwr_take_paint(input, op);

    /* The paint is an op's first field, so all that is held so far is the paint's. */
    if (input->held->len) {
        GPtrArray *spare = cached->held;
        g_ptr_array_set_size(spare, 0);
        *cached = (struct cached_paint){start,      input->next - start, op->paint,
                                        op->filter, op->shadow,          input->held};
        input->held = spare;
    }
}

static struct pwr_rrect take_rrect(struct pwr_input *input)
{
    struct pwr_rect rect;
    struct pwr_point radii[4];
    PWR_TAKE(input, rect);
    if (pwr_take_choice(input, PWR_RRECT_FOUR_CORNERS, "rounded rect form") ==
        PWR_RRECT_FOUR_CORNERS) {
        PWR_TAKE(input, radii);
    } else {
        PWR_TAKE(input, radii[0]);
        radii[1] = radii[2] = radii[3] = radii[0];
    }
    return pwr_rrect_make(rect, radii);
}

static const char *take_text(struct pwr_reader *reader)
{
    struct pwr_input *input = &reader->input;
    uint32_t length = pwr_take_word(input);
    pwr_input_within(input, length, input->params.limits->note_bytes, "bytes in an annotation");
    const char *text = pwr_take(input, length);
    if (!pwr_input_require(input, text && g_utf8_validate_len(text, length, NULL),
                           "its text is not UTF-8, or holds a NUL"))
        return NULL;
    g_free(reader->texts[1]);
    reader->texts[1] = reader->texts[0];
    reader->texts[0] = g_strndup(text, length);
    return reader->texts[0];
}

/* Where the arrays of DrawVertices or DrawInstances are. */
struct arrays {
    uint32_t flags;
    const struct pwr_memory *memory;
};

static struct arrays take_array_flags(struct pwr_reader *reader, uint64_t item_count, int bits)
{
    struct pwr_input *input = &reader->input;
    struct arrays arrays = {.flags = pwr_take_flags(input, bits)};
    if (arrays.flags & PWR_ARRAYS_IN_MEMORY) {
        arrays.memory = pwr_take_entry(input, PWR_ENTRY_MEMORY);
        reader->memory_items += item_count;
        pwr_input_within(input, reader->memory_items, input->params.limits->record_work,
                         "units of work in one record");
    }
    return arrays;
}

/* NULL if it is empty. */
static const void *take_array(struct pwr_input *input, struct arrays arrays, uint64_t size)
{
    if (!size)
        return NULL;
    if (!(arrays.flags & PWR_ARRAYS_IN_MEMORY))
        return pwr_take(input, size);
    uint32_t offset = pwr_take_word(input);
    if (!arrays.memory ||
        !pwr_input_require(input, offset % 4 == 0 && offset + size <= arrays.memory->size,
                           "an array is outside its raw memory, or not aligned in it"))
        return NULL;
    return arrays.memory->bytes + offset;
}

static const void *take_float_array(struct pwr_input *input, struct arrays arrays, uint64_t count)
{
    const void *floats = take_array(input, arrays, count * sizeof(float));
    pwr_input_check_floats(input, floats, count);
    return floats;
}

static void take_vertices(struct pwr_reader *reader, struct pwr_op *op)
{
    struct pwr_input *input = &reader->input;
    struct pwr_vertices *mesh = &op->vertices.mesh;
    op->vertices.mode = pwr_take_choice(input, PWR_VERTICES_FAN, "vertex mode");
    mesh->blend_mode = pwr_take_choice(input, PWR_BLEND_MODE_COUNT - 1, "blend mode");
    mesh->vertex_count = pwr_take_word(input);
    mesh->index_count = pwr_take_word(input);
    uint64_t count = mesh->vertex_count;
    struct arrays arrays = take_array_flags(reader, count + mesh->index_count, PWR_ARRAYS_BITS);
    op->vertices.memory = arrays.memory;
    mesh->positions = take_float_array(input, arrays, 2 * count);
    if (arrays.flags & PWR_ARRAYS_HAVE_COLORS)
        mesh->colors = take_array(input, arrays, count * sizeof *mesh->colors);
    if (arrays.flags & PWR_ARRAYS_HAVE_TEXTURE)
        mesh->texture = take_float_array(input, arrays, 2 * count);
    mesh->indices = take_array(input, arrays, mesh->index_count * sizeof *mesh->indices);

    bool in_range = true;
    for (uint32_t i = 0; mesh->indices && i < mesh->index_count; i++)
        in_range &= mesh->indices[i] < count;
    pwr_input_require(input, in_range, "an index is past the last vertex");
}

static void take_shape(struct pwr_reader *reader, struct pwr_shape *shape)
{
    struct pwr_input *input = &reader->input;
    shape->kind = pwr_take_choice(input, PWR_SHAPE_PATH, "shape kind");
    pwr_input_require(input, shape->kind != PWR_SHAPE_EVERYTHING, "instances need a shape");
    if (shape->kind == PWR_SHAPE_PATH) {
        shape->path = pwr_take_path(input);
    } else if (shape->kind == PWR_SHAPE_LINE) {
        PWR_TAKE(input, shape->line);
    } else if (shape->kind == PWR_SHAPE_RRECT || shape->kind == PWR_SHAPE_RING) {
        shape->rrect = reader->rrects;
        reader->rrects[0] = take_rrect(input);
        if (shape->kind == PWR_SHAPE_RING)
            reader->rrects[1] = take_rrect(input);
    } else {
        PWR_TAKE(input, shape->rect);
    }
}

static void take_tooltips(struct pwr_input *input, struct arrays arrays, struct pwr_instances *set)
{
    const uint32_t *starts = take_array(input, arrays, (uint64_t)set->count * sizeof *starts);
    uint32_t size = pwr_take_word(input);
    const char *text = pwr_take(input, size);
    if (!pwr_input_require(input, text && size > 0 && text[size - 1] == '\0',
                           "its tooltips do not end with a NUL") ||
        !text)
        return;
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strlen(text + at);
        if (!pwr_input_within(input, length, input->params.limits->note_bytes,
                              "bytes in a tooltip") ||
            !pwr_input_require(input, g_utf8_validate_len(text + at, length, NULL),
                               "a tooltip is not UTF-8"))
            return;
    }
    bool are_starts = true;
    for (uint32_t i = 0; i < set->count; i++)
        are_starts &= starts[i] == 0 || (starts[i] < size && text[starts[i] - 1] == '\0');
    pwr_input_require(input, are_starts, "an instance's offset is not the start of a tooltip");
    set->tooltips = (struct pwr_tooltips){starts, text, size};
}

static void take_instances(struct pwr_reader *reader, struct pwr_op *op)
{
    struct pwr_input *input = &reader->input;
    struct pwr_instances *set = &op->instances.set;
    take_shape(reader, &set->shape);
    set->count = pwr_take_word(input);
    uint64_t count = set->count;
    struct arrays arrays = take_array_flags(reader, count, PWR_INSTANCES_BITS);
    set->screen_units = arrays.flags & PWR_INSTANCES_IN_SCREEN_UNITS;
    op->instances.memory = arrays.memory;
    set->positions = take_float_array(input, arrays, 2 * count);
    if (arrays.flags & PWR_ARRAYS_HAVE_COLORS)
        set->colors = take_array(input, arrays, count * sizeof *set->colors);
    if (arrays.flags & PWR_ARRAYS_HAVE_SIZES)
        set->sizes = take_float_array(input, arrays, count);
    if (arrays.flags & PWR_INSTANCES_HAVE_IDS)
        set->ids = take_array(input, arrays, count * sizeof *set->ids);
    if (arrays.flags & PWR_INSTANCES_HAVE_TOOLTIPS)
        take_tooltips(input, arrays, set);

    bool negative = false;
    for (uint32_t i = 0; set->sizes && i < count; i++)
        negative |= set->sizes[i] < 0;
    pwr_input_require(input, !negative, "an instance's size is negative");
}

static void take_field(struct pwr_reader *reader, struct pwr_op *op, struct pwr_field field)
{
    struct pwr_input *input = &reader->input;
    void *value = (uint8_t *)op + field.offset;
    switch ((enum pwr_field_kind)field.kind) {
    case PWR_FIELD_END:
    case PWR_FIELD_PADDING:
        input->next = input->end;
        break;
    case PWR_FIELD_WORD:
        *(uint32_t *)value = pwr_take_word(input);
        break;
    case PWR_FIELD_BOOL:
        *(bool *)value = pwr_take_bool(input);
        break;
    case PWR_FIELD_FLOAT:
        pwr_take_value(input, value, sizeof(float));
        break;
    case PWR_FIELD_FRACTION:
        *(float *)value = pwr_take_fraction(input);
        break;
    case PWR_FIELD_DOUBLE:
        pwr_take_doubles(input, value, 1);
        break;
    case PWR_FIELD_POINT:
        pwr_take_value(input, value, sizeof(struct pwr_point));
        break;
    case PWR_FIELD_RECT:
        pwr_take_value(input, value, sizeof(struct pwr_rect));
        break;
    case PWR_FIELD_RRECT:
        *(struct pwr_rrect *)value = take_rrect(input);
        break;
    case PWR_FIELD_MATRIX:
        pwr_take_matrix(input, value);
        break;
    case PWR_FIELD_SAMPLING:
        op->image.sampling = pwr_take_sampling(input);
        break;
    case PWR_FIELD_PATH:
        *(const struct pwr_path **)value = pwr_take_path(input);
        break;
    case PWR_FIELD_BLOB:
        op->text.blob = pwr_take_blob(input);
        break;
    case PWR_FIELD_IMAGE:
        op->image.image = pwr_take_entry(input, PWR_ENTRY_IMAGE);
        break;
    case PWR_FIELD_ANIMATION:
        op->skottie.animation = pwr_take_entry(input, PWR_ENTRY_ANIMATION);
        break;
    case PWR_FIELD_RECORD:
        op->record = pwr_take_record(input);
        break;
    case PWR_FIELD_FILTER:
        op->layer.backdrop = pwr_take_filter(input);
        break;
    case PWR_FIELD_TEXT:
        *(const char **)value = take_text(reader);
        break;
    case PWR_FIELD_PAINT:
        take_paint(reader, op);
        break;
    case PWR_FIELD_CLIP_FLAGS: {
        uint32_t flags = pwr_take_flags(input, PWR_CLIP_BITS);
        op->clip.difference = flags & PWR_CLIP_DIFFERENCE;
        op->clip.antialias = flags & PWR_CLIP_ANTIALIAS;
        break;
    }
    case PWR_FIELD_LAYER_BOUNDS:
        op->layer.bounded = pwr_take_bool(input);
        if (op->layer.bounded)
            PWR_TAKE(input, op->layer.bounds);
        break;
    case PWR_FIELD_ANNOTATION:
        op->note.kind = pwr_take_choice(input, PWR_NOTE_WHEEL, "annotation kind");
        op->note.text = take_text(reader);
        break;
    case PWR_FIELD_VERTICES:
        take_vertices(reader, op);
        break;
    case PWR_FIELD_INSTANCES:
        take_instances(reader, op);
        break;
    case PWR_FIELD_DENSITY:
        pwr_take_density(input, &op->density);
        break;
    case PWR_FIELD_SERIES:
        pwr_take_series(input, &op->series);
        break;
    }
}

/* Narrows the input to the fields of the op at its start. */
static enum pwr_op_type take_header(struct pwr_input *input)
{
    const uint8_t *start = input->next;
    uint32_t header = pwr_take_word(input);
    uint32_t skip = header >> PWR_SKIP_SHIFT ? header >> PWR_SKIP_SHIFT : pwr_take_word(input);
    enum pwr_op_type type = pwr_input_choice(input, header & 255, PWR_OP_TYPE_COUNT - 1, "op type");
    pwr_input_require(input, skip % 4 == 0 && skip >= input->next - start,
                      "an op's skip is too small, or not a multiple of 4");
    if (pwr_input_require(input, skip <= input->end - start,
                          "an op runs past the end of its buffer"))
        input->end = start + skip;
    return type;
}

static void read_op(struct pwr_reader *reader, pwr_op_visitor *visit, void *user)
{
    struct pwr_input *input = &reader->input;
    struct pwr_op op = {.type = take_header(input)};
    if (pwr_input_failed(input))
        return;
    for (const struct pwr_field *field = pwr_op_layouts[op.type].fields; field->kind; field++)
        take_field(reader, &op, *field);
    if (pwr_input_require(input, input->next == input->end, "it has bytes after its last field") &&
        !visit(user, &op, &input->error))
        pwr_fail(&input->error, PWR_ERROR_PROTOCOL, "it was refused");
    if (pwr_input_failed(input))
        pwr_error_prefix(&input->error, "%s", pwr_op_name(op.type));
    if (input->held->len)
        g_ptr_array_set_size(input->held, 0);
}

bool pwr_reader_visit(struct pwr_reader *reader, const uint8_t *bytes, size_t size,
                      pwr_op_visitor *visit, void *user, struct pwr_error *error)
{
    struct pwr_input *input = &reader->input;
    g_autofree void *copy = NULL;
    const uint8_t *start = pwr_input_align(bytes, size, &copy);
    const uint8_t *end = start + size;
    while (start < end && !pwr_input_failed(input)) {
        input->next = start;
        input->end = end;
        read_op(reader, visit, user);
        if (!pwr_input_failed(input))
            reader->offset += input->end - start;
        start = input->end;
    }

    /* The known paint lies in this buffer, and its ids may be deleted before the next. */
    reader->cached.size = 0;
    g_ptr_array_set_size(reader->cached.held, 0);
    if (pwr_input_failed(input) && error->code == PWR_OK) {
        *error = input->error;
        error->record_id = input->params.record_id;
        error->byte_offset = reader->offset;
    }
    return !pwr_input_failed(input);
}

static bool add_to_builder(void *builder, const struct pwr_op *op, struct pwr_error *error)
{
    return pwr_record_builder_add(builder, op, error);
}

bool pwr_reader_read(struct pwr_reader *reader, const uint8_t *bytes, size_t size,
                     struct pwr_record_builder *builder, struct pwr_error *error)
{
    return pwr_reader_visit(reader, bytes, size, add_to_builder, builder, error);
}
