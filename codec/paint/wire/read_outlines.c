/* Reads paths, text blobs and glyphs. */
#include "codec/paint/wire/input.h"

/* A run's typeface, font, flags and count. */
#define RUN_HEAD_SIZE 24

static void check_outline(struct pwr_input *input, const struct pwr_outline *outline)
{
    static const uint8_t points_of_verb[] = {1, 1, 2, 2, 3, 0};
    uint64_t point_count = 0;
    uint32_t weight_count = 0;
    bool open = false;
    for (uint32_t i = 0; i < outline->verb_count; i++) {
        uint8_t verb = outline->verbs[i];
        if (verb > PWR_VERB_CLOSE || (!open && verb != PWR_VERB_MOVE)) {
            pwr_input_choice(input, verb, PWR_VERB_CLOSE, "path verb");
            pwr_input_require(input, false, "a contour does not start with a move");
            return;
        }
        open = verb != PWR_VERB_CLOSE;
        point_count += points_of_verb[verb];
        weight_count += verb == PWR_VERB_CONIC;
    }
    pwr_input_require(input,
                      point_count == outline->point_count && weight_count == outline->weight_count,
                      "a path's verbs do not match its points and weights");
    for (uint32_t i = 0; i < outline->weight_count; i++)
        pwr_input_require(input, outline->weights[i] > 0, "a conic's weight is not positive");
}

static const void *take_path_data(struct pwr_input *input)
{
    struct pwr_outline outline;
    outline.fill_rule = pwr_take_choice(input, PWR_FILL_INVERSE_EVEN_ODD, "fill rule");
    outline.verb_count = pwr_take_word(input);
    outline.point_count = pwr_take_word(input);
    outline.weight_count = pwr_take_word(input);
    pwr_input_within(input, outline.verb_count, input->params.limits->path_verbs,
                     "verbs in a path");
    outline.verbs = pwr_take(input, outline.verb_count);
    outline.points = pwr_take_floats(input, 2 * (uint64_t)outline.point_count);
    outline.weights = pwr_take_floats(input, outline.weight_count);
    if (pwr_input_failed(input))
        return NULL;
    check_outline(input, &outline);
    size_t size = pwr_path_size(&outline);
    return pwr_input_charge(input, size) ? pwr_input_hold(input, pwr_path_create(&outline), size)
                                         : NULL;
}

static const struct pwr_point *take_baseline(struct pwr_input *input, uint32_t count,
                                             GPtrArray *scratch)
{
    const float *values = pwr_take_floats(input, 1 + (uint64_t)count);
    if (!values)
        return NULL;
    struct pwr_point *positions = g_new(struct pwr_point, count);
    for (uint32_t i = 0; i < count; i++)
        positions[i] = (struct pwr_point){values[1 + i], values[0]};
    g_ptr_array_add(scratch, positions);
    return positions;
}

static void take_run(struct pwr_input *input, struct pwr_glyph_run *run, uint64_t *glyph_count,
                     GPtrArray *scratch)
{
    struct pwr_font *font = &run->font;
    font->typeface = pwr_take_entry(input, PWR_ENTRY_TYPEFACE);
    font->size = pwr_take_length(input);
    PWR_TAKE(input, font->scale_x);
    PWR_TAKE(input, font->skew_x);
    uint32_t flags = pwr_take_flags(input, PWR_RUN_BITS);
    font->embolden = flags & PWR_RUN_EMBOLDEN;
    font->subpixel = flags & PWR_RUN_SUBPIXEL;
    font->aliased = flags & PWR_RUN_ALIASED;
    run->count = pwr_take_word(input);

    /* An empty run costs as much to walk as a glyph. */
    *glyph_count += MAX(run->count, 1);
    pwr_input_within(input, *glyph_count, input->params.limits->blob_glyphs,
                     "glyphs in a text blob");
    run->glyphs = pwr_take(input, run->count * sizeof *run->glyphs);
    run->positions = flags & PWR_RUN_ONE_BASELINE
                         ? take_baseline(input, run->count, scratch)
                         : pwr_take_floats(input, 2 * (uint64_t)run->count);
    if (flags & PWR_RUN_HAS_ROTATIONS)
        run->rotations = pwr_take_floats(input, 2 * (uint64_t)run->count);
    if (flags & PWR_RUN_HAS_TEXT) {
        run->text.advances = pwr_take_floats(input, run->count);
        run->text.lengths = pwr_take(input, run->count * sizeof *run->text.lengths);
        run->text.size = pwr_take_word(input);
        run->text.utf8 = pwr_take(input, run->text.size);
    }
}

static struct pwr_text_blob *take_runs(struct pwr_input *input, struct pwr_glyph_run *runs,
                                       uint32_t run_count)
{
    g_autoptr(GPtrArray) scratch = g_ptr_array_new_with_free_func(g_free);
    uint64_t glyph_count = 0;
    for (uint32_t i = 0; i < run_count && !pwr_input_failed(input); i++)
        take_run(input, &runs[i], &glyph_count, scratch);
    if (pwr_input_failed(input))
        return NULL;
    return pwr_text_blob_create(runs, run_count, input->params.budget, &input->error);
}

static const void *take_blob_data(struct pwr_input *input)
{
    uint32_t run_count = pwr_take_word(input);
    size_t size = run_count * sizeof(struct pwr_glyph_run);
    pwr_input_within(input, run_count, input->params.limits->blob_glyphs, "glyphs in a text blob");
    if (!pwr_input_require(input, run_count <= (size_t)(input->end - input->next) / RUN_HEAD_SIZE,
                           "it ends too soon") ||
        !pwr_budget_charge(input->params.budget, size, &input->error))
        return NULL;
    struct pwr_glyph_run *runs = g_malloc0(size);
    struct pwr_text_blob *blob = take_runs(input, runs, run_count);
    g_free(runs);
    pwr_budget_refund(input->params.budget, size);
    return blob ? pwr_input_hold(input, blob, 0) : NULL;
}

static const void *take_inline(struct pwr_input *input, enum pwr_entry_kind kind,
                               pwr_entry_decoder *take_data)
{
    uint32_t state = pwr_take_choice(input, PWR_INLINE_UNCACHED, "paint cache state");
    if (state == PWR_INLINE_EMPTY)
        return NULL;
    if (state == PWR_INLINE_CACHED)
        return pwr_take_entry(input, kind);
    if (state == PWR_INLINE_UNCACHED)
        return take_data(input);

    uint32_t id = pwr_take_word(input);
    const void *object = take_data(input);
    const struct pwr_reader_callbacks *callbacks = input->params.callbacks;
    if (object && !(callbacks && callbacks->store &&
                    callbacks->store(input->params.user, kind, id, object, &input->error)))
        pwr_fail(&input->error, PWR_ERROR_PROTOCOL, "%s %u cannot be cached",
                 pwr_entry_kind_name(kind), id);
    return object;
}

const struct pwr_path *pwr_take_path(struct pwr_input *input)
{
    return take_inline(input, PWR_ENTRY_PATH, take_path_data);
}

const struct pwr_text_blob *pwr_take_blob(struct pwr_input *input)
{
    return take_inline(input, PWR_ENTRY_BLOB, take_blob_data);
}

static void take_glyph_image(struct pwr_input *input, struct pwr_glyph *glyph)
{
    struct pwr_image_params params = {.max_pixels = input->params.limits->glyph_pixels};
    PWR_TAKE(input, glyph->bounds);
    pwr_input_require(input, !pwr_rect_is_empty(glyph->bounds), "a bitmap glyph has empty bounds");
    params.format = pwr_take_choice(input, PWR_IMAGE_ALPHA, "image format");
    params.width = (int32_t)pwr_take_word(input);
    params.height = (int32_t)pwr_take_word(input);
    uint32_t size = pwr_take_word(input);
    const void *bytes = pwr_take(input, size);
    if (pwr_input_failed(input))
        return;
    g_autoptr(GBytes) data = g_bytes_new(bytes, size);
    params.data = data;
    struct pwr_image *image = pwr_image_create(&params, input->params.budget, &input->error);
    glyph->image = image ? pwr_input_hold(input, image, 0) : NULL;
}

static const void *take_glyphs(struct pwr_input *input)
{
    struct pwr_typeface *typeface = input->params.user;
    while (input->next < input->end && !pwr_input_failed(input)) {
        struct pwr_glyph glyph = {0};
        uint32_t id = pwr_take_word(input);
        pwr_input_require(input, id <= UINT16_MAX, "a glyph's id is over 65535");
        uint32_t form = pwr_take_choice(input, PWR_GLYPH_IMAGE, "glyph form");
        if (form == PWR_GLYPH_OUTLINE) {
            glyph.path = take_path_data(input);
            pwr_input_require(
                input, !glyph.path || glyph.path->outline.fill_rule < PWR_FILL_INVERSE_NONZERO,
                "a glyph has an inverse fill");
        } else if (form == PWR_GLYPH_IMAGE) {
            take_glyph_image(input, &glyph);
        }
        if (!pwr_input_failed(input))
            pwr_typeface_add_glyph(typeface, id, &glyph, input->params.budget, &input->error);
    }
    return typeface;
}

bool pwr_read_glyphs(struct pwr_typeface *typeface, const uint8_t *bytes, size_t size,
                     const struct pwr_limits *limits, struct pwr_budget *budget,
                     struct pwr_error *error)
{
    struct pwr_reader_params params = {.user = typeface, .limits = limits, .budget = budget};
    void *same = pwr_input_read_entry(bytes, size, &params, take_glyphs, error);
    pwr_release(same);
    return same != NULL;
}
