#include "server/text/extraction/extract.h"

#include "server/text/extraction/bidi.h"
#include "server/text/extraction/cover.h"
#include "server/text/extraction/lines.h"
#include "server/text/extraction/zoom_sweep.h"

/* Longer text on one glyph is no ligature but a picture of words, which can be hidden in part. */
#define MAX_LIGATURE_BYTES 24
/* In ems: the height that stands for the ink of invisible text. */
#define INVISIBLE_INK_HEIGHT 0.7
/* In ems: a character further from the last starts a new batch, which keeps batches compact. */
#define MAX_BATCH_GAP 2
/* In the text's units. */
#define MIN_EM 1e-12
#define MAX_LENGTH 1e12

struct extraction {
    const struct pwr_neighbourhood *around;
    struct pwr_text_work *work;
    struct pwr_line_builder lines;

    /* The characters that wait to be tested, and the place of the last. */
    struct pwr_samples samples;
    struct pwr_cluster clusters[PWR_MAX_SAMPLES];
    struct pwr_draw_place place;
};

/* What the draws of a list inherit. */
struct scope {
    struct pwr_draw_place place;
    struct pwr_text_space space;
    const struct pwr_label *labels; /* those of the list's record; NULL within a pinned group */
    double blur;                    /* the sigma of the filters over it */
    float opacity;
};

/* What the clusters of one glyph share. */
struct glyph {
    const struct pwr_draw_place *place;
    struct pwr_matrix matrix; /* from its own origin, in the blob's units, to the text's */
    struct pwr_cluster cluster;
    double stretch; /* of lengths along the baseline */
    const struct pwr_color *color;
};

static void flush(struct extraction *state)
{
    struct pwr_zooms shown[PWR_MAX_SAMPLES];
    if (state->samples.count == 0)
        return;
    pwr_text_sweep_zooms(&state->samples, &state->place, state->around, &state->clusters[0].space,
                         shown);
    for (uint32_t i = 0; i < state->samples.count && !state->work->error.code; i++) {
        state->clusters[i].space.zooms = shown[i];
        if (!pwr_zooms_are_empty(shown[i]))
            pwr_line_builder_add(&state->lines, &state->clusters[i]);
    }
    state->samples.count = 0;
}

static bool is_space(const char *text, uint32_t size)
{
    if ((uint8_t)*text < 0x80)
        return size == 1 && *text <= ' ';
    return g_utf8_next_char(text) == text + size && g_unichar_isspace(g_utf8_get_char(text));
}

/* `left` and `right` bound its cell, and like `ink` are in the units of the glyph's matrix. */
static void add_cluster(struct extraction *state, const struct glyph *glyph, const char *text,
                        uint32_t size, double left, double right, struct pwr_box ink)
{
    const struct pwr_matrix *matrix = &glyph->matrix;
    struct pwr_samples *samples = &state->samples;
    struct pwr_sample sample = {
        .corner = pwr_vector_map(matrix, pwr_box_low(ink)),
        .across = (pwr_vector){matrix->a, matrix->b} * (ink.right - ink.left),
        .down = (pwr_vector){matrix->c, matrix->d} * (ink.bottom - ink.top),
        .bounds = pwr_box_map(matrix, ink),
        .color = glyph->color,
    };
    struct pwr_cluster cluster = glyph->cluster;
    cluster.text = text;
    cluster.size = size;
    cluster.is_space = is_space(text, size);
    cluster.origin = pwr_vector_map(matrix, (pwr_vector){MIN(left, right), 0});
    cluster.advance = fabs(right - left) * glyph->stretch;
    const struct pwr_box world = {-MAX_LENGTH, -MAX_LENGTH, MAX_LENGTH, MAX_LENGTH};
    if (!(cluster.advance < MAX_LENGTH) ||
        !pwr_box_contains(world, pwr_box_include(sample.bounds, cluster.origin)))
        return;

    double gap = MAX_BATCH_GAP * cluster.em;
    if (samples->count == PWR_MAX_SAMPLES ||
        (samples->count > 0 && !pwr_box_touches(pwr_box_outset(sample.bounds, gap, gap),
                                                samples->items[samples->count - 1].bounds)))
        flush(state);
    if (samples->count == 0) {
        samples->bounds = sample.bounds;
        samples->em = cluster.em;
    }
    samples->bounds = pwr_box_include(pwr_box_include(samples->bounds, pwr_box_low(sample.bounds)),
                                      pwr_box_high(sample.bounds));
    samples->em = MIN(samples->em, cluster.em);
    state->place = *glyph->place;
    state->clusters[samples->count] = cluster;
    samples->items[samples->count++] = sample;
}

static bool starts_right_to_left(const char *text, const char *end)
{
    while (text < end && !g_unichar_isalpha(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return text < end && pwr_is_right_to_left(g_utf8_get_char(text));
}

/* Gives each character an equal share of the advance. */
static void add_spread(struct extraction *state, const struct glyph *glyph, const char *text,
                       uint32_t size, double advance, struct pwr_box ink)
{
    const char *end = text + size;
    double step = advance / (double)g_utf8_strlen(text, size);
    bool backward = starts_right_to_left(text, end);
    double edge = backward ? advance : 0;
    for (; text < end && pwr_text_work_spend(state->work, 20); text = g_utf8_next_char(text)) {
        double next = edge + (backward ? -step : step);
        ink.left = MIN(edge, next);
        ink.right = MAX(edge, next);
        add_cluster(state, glyph, text, g_utf8_next_char(text) - text, edge, next, ink);
        edge = next;
    }
}

/* Returns false if the glyph is too small or too large to place. */
static bool place_glyph(struct glyph *glyph, const struct pwr_matrix *blob_matrix,
                        const struct pwr_glyph_run *run, uint32_t index)
{
    struct pwr_matrix placement = pwr_glyph_placement(run, index);
    struct pwr_matrix matrix = pwr_matrix_multiply(blob_matrix, &placement);
    pwr_vector baseline = {matrix.a, matrix.b};
    double area = pwr_vector_cross(baseline, (pwr_vector){matrix.c, matrix.d});
    glyph->matrix = matrix;
    glyph->stretch = sqrt(pwr_vector_dot(baseline, baseline));
    glyph->cluster.direction = baseline / glyph->stretch;
    glyph->cluster.em = run->font.size * fabs(area) / glyph->stretch;
    glyph->cluster.mirrored = area < 0;
    return glyph->cluster.em > MIN_EM && glyph->cluster.em < MAX_LENGTH;
}

/* `blur` is the sigma of the filters over the run. */
static void add_run(struct extraction *state, struct glyph glyph, const struct pwr_glyph_run *run,
                    const struct pwr_matrix *matrix, double blur)
{
    const struct pwr_font *font = &run->font;
    const struct pwr_color *color = glyph.color;
    double size = font->size;
    struct pwr_matrix from_ems = {size * font->scale_x, 0, size * font->skew_x, size, 0, 0};
    const char *text = run->text.utf8;
    for (uint32_t i = 0; i < run->count && pwr_text_work_spend(state->work, 20);
         text += run->text.lengths[i++]) {
        uint32_t length = run->text.lengths[i];
        if (length == 0 || !place_glyph(&glyph, matrix, run, i) ||
            blur > PWR_MAX_READABLE_BLUR * glyph.cluster.em)
            continue;
        double advance = run->text.advances[i];
        for (uint32_t next = i + 1; next < run->count && run->text.lengths[next] == 0; next++)
            advance += run->text.advances[next];
        const struct pwr_glyph *shape = pwr_typeface_glyph(font->typeface, run->glyphs[i]);
        bool is_blank = !shape->path && !shape->image;
        struct pwr_box ink = is_blank ? (struct pwr_box){0, -INVISIBLE_INK_HEIGHT * size, 0, 0}
                                      : pwr_box_map(&from_ems, pwr_box_of(shape->bounds));
        glyph.color = shape->path ? color : NULL;
        if (!shape->path || length > MAX_LIGATURE_BYTES)
            add_spread(state, &glyph, text, length, advance, ink);
        else
            add_cluster(state, &glyph, text, length, 0, advance, ink);
    }
}

static void add_text(struct extraction *state, const struct scope *scope,
                     const struct pwr_draw *draw)
{
    const struct pwr_draw_place *place = &scope->place;
    struct pwr_text_space space = scope->space;
    space.zooms = pwr_zooms_intersect(space.zooms, pwr_zooms_of(pwr_draw_zooms(draw)));
    const struct pwr_text_blob *blob = draw->text.blob;
    const struct pwr_paint *paint = draw->paint;
    if (!blob->has_text || paint->mask_blur.sigma > 0 ||
        scope->opacity * paint->color.alpha < PWR_MIN_TEXT_OPACITY ||
        pwr_zooms_are_empty(space.zooms))
        return;
    if (state->samples.count > 0 && (state->place.list->draws[state->place.at].clip != draw->clip ||
                                     !pwr_zooms_equal(state->clusters[0].space.zooms, space.zooms)))
        flush(state);
    struct pwr_matrix matrix = pwr_matrix_multiply(&place->matrix, draw->matrix);
    pwr_vector origin = pwr_vector_map(&matrix, pwr_vector_of(draw->text.origin));
    matrix.e = origin[X];
    matrix.f = origin[Y];
    struct glyph glyph = {.place = place,
                          .cluster.space = space,
                          .color = pwr_paint_is_flat(paint) ? &paint->color : NULL};
    for (const struct pwr_glyph_run *run = blob->runs; run < blob->runs + blob->run_count; run++) {
        if (run->text.utf8)
            add_run(state, glyph, run, &matrix, scope->blur);
    }
}

static void walk(struct extraction *state, struct scope scope, uint32_t end);

/* Makes the scope that of a pinned group, whose matrix it has in the units of the outer list. */
static void pin(const struct extraction *state, struct scope *scope, const struct pwr_label *label)
{
    struct pwr_matrix *matrix = &scope->place.matrix;
    scope->labels = NULL;
    if (scope->place.is_pinned)
        return;
    scope->place.is_pinned = scope->space.is_pinned = true;
    scope->space.pin = (pwr_vector){matrix->e, matrix->f};
    *matrix = PWR_MATRIX_IDENTITY;
    if (label) {
        scope->space.is_label = true;
        double layer_scale = state->around->records[state->around->own]->layer->scale;
        scope->space.zooms.min =
            MAX(scope->space.zooms.min, (float)(label->min_zoom / layer_scale));
    }
}

static void enter(struct extraction *state, const struct scope *outer, const struct pwr_draw *draw)
{
    const struct pwr_draw_place *place = &outer->place;
    struct scope inner = *outer;
    inner.place =
        (struct pwr_draw_place){place, pwr_draw_inner_list(draw), 0,
                                pwr_inner_list_matrix(draw, &place->matrix, 1), place->is_pinned};
    inner.space.zooms = pwr_zooms_intersect(outer->space.zooms, pwr_zooms_of(pwr_draw_zooms(draw)));
    if (draw->kind == PWR_DRAW_LAYER) {
        struct pwr_matrix matrix = pwr_matrix_multiply(&place->matrix, draw->matrix);
        inner.blur +=
            pwr_filter_least_blur(draw->layer->filter) * pwr_matrix_largest_scale(&matrix);
        inner.opacity *= draw->paint->color.alpha;
    } else {
        inner.labels =
            outer->labels && draw->label != PWR_NO_LABEL ? outer->labels + draw->label : NULL;
        if (draw->kind == PWR_DRAW_PINNED)
            pin(state, &inner, inner.labels);
    }
    if (inner.opacity >= PWR_MIN_TEXT_OPACITY && !pwr_zooms_are_empty(inner.space.zooms))
        walk(state, inner, inner.place.list->count);
}

static void walk(struct extraction *state, struct scope scope, uint32_t end)
{
    for (; scope.place.at < end && pwr_text_work_spend(state->work, 4); scope.place.at++) {
        const struct pwr_draw *draw = &scope.place.list->draws[scope.place.at];
        if (draw->kind == PWR_DRAW_TEXT) {
            add_text(state, &scope, draw);
            continue;
        }
        flush(state);
        const struct pwr_draw_list *inner = pwr_draw_inner_list(draw);
        if (inner && inner->has_text)
            enter(state, &scope, draw);
    }
    flush(state);
}

struct pwr_text_chunk *pwr_text_extract(const struct pwr_neighbourhood *around,
                                        struct pwr_text_work *work)
{
    const struct pwr_placed_record *own = around->records[around->own];
    struct pwr_text_chunk *chunk = pwr_text_chunk_create();
    g_autofree struct extraction *state = g_new0(struct extraction, 1);
    state->around = around;
    state->work = state->samples.work = work;
    state->lines = (struct pwr_line_builder){.chunk = chunk, .work = work};
    state->samples.cover_ends = around->cover_ends;
    struct scope scope = {
        .place = {.list = &own->record->list, .at = around->first, .matrix = own->matrix},
        .space.zooms = PWR_ALL_ZOOMS,
        .labels = own->labels,
        .opacity = 1};
    if (pwr_object_charge(chunk, work->budget, sizeof *chunk, &work->error))
        walk(state, scope, around->end);
    pwr_line_builder_finish(&state->lines);
    pwr_samples_finish(&state->samples);
    pwr_text_chunk_seal(chunk);
    if (!work->error.code)
        return chunk;
    pwr_release(chunk);
    return NULL;
}
