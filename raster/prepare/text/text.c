#include "raster/prepare/text/text.h"

#include "raster/prepare/shapes/shape.h"
#include "raster/prepare/text/glyph_extraction.h"
#include "raster/prepare/text/strike.h"

/* Larger text is drawn as paths, as in Skia. In pixels to the em. */
#define MAX_STRIKE_SIZE 256

/* Between this many glyphs, a heavy run may be sliced. */
#define GLYPH_BATCH 512

/* One run on one canvas. */
struct run_state {
    struct pwr_draw_context *context;
    const struct pwr_glyph_run *run;
    const struct pwr_matrix *matrix; /* from the blob's units to the canvas */
    struct pwr_matrix font;
    struct pwr_shape_style style;
    struct pwr_rect origins; /* a glyph placed outside this cannot be seen */
    bool has_images;         /* found while placing masks */
};

/* How positions are rounded along one axis: to whole pixels, or to the nearest phase. */
struct snapping {
    double bias;
    uint32_t phase_mask;
};

struct placement {
    struct pwr_matrix to_phases;
    struct snapping across, down;
};

struct placed_glyph {
    const struct pwr_glyph_mask *mask;
    int32_t x, y;   /* phases */
    uint32_t index; /* in its run */
};

static struct pwr_shape_style glyph_style(const struct pwr_draw_context *context,
                                          const struct pwr_font *font)
{
    struct pwr_shape_style style = pwr_shape_style_of(context->paint, context->canvas);
    style.antialias = !font->aliased || context->canvas->params.reduction > 1;
    if (style.style == PWR_STYLE_FILL)
        style.stroke = (struct pwr_stroke){.miter_limit = style.stroke.miter_limit};
    /* As a width in the blob's units it can go in a strike. Dashes never do. */
    if (style.stroke.screen_units && !style.stroke.dash) {
        double scale = pwr_matrix_largest_scale(&context->canvas->screen.to_canvas) /
                       pwr_matrix_largest_scale(&context->matrix);
        style.stroke.width = (float)fmin(style.stroke.width * scale, PWR_FAR);
        style.stroke.screen_units = false;
    }
    if (font->embolden && !style.stroke.screen_units) {
        style.style = style.style == PWR_STYLE_FILL ? PWR_STYLE_STROKE_AND_FILL : style.style;
        style.stroke.width += pwr_font_embolden_width(font);
    }
    return style;
}

static inline bool may_show(const struct run_state *state, uint32_t index)
{
    struct pwr_point at = state->run->positions[index];
    return at.x >= state->origins.left && at.x <= state->origins.right &&
           at.y >= state->origins.top && at.y <= state->origins.bottom;
}

/* The command for the block whose corner is at `x` and `y` in the mask. */
static inline struct pwr_command mask_command(const struct pwr_glyph_mask *mask, uint32_t place,
                                              int32_t x, int32_t y, struct pwr_irect shown)
{
    return (struct pwr_command){OP_COVER_MASK,
                                MAX(shown.top - y, 0),
                                MIN(shown.bottom - y, BLOCK_SIZE),
                                0,
                                0,
                                (uint32_t)((int32_t)mask->offset + y * mask->width + x),
                                place | (uint32_t)MAX(shown.left - x, 0) << MASK_LEFT_SHIFT |
                                    (uint32_t)MIN(shown.right - x, BLOCK_SIZE) << MASK_RIGHT_SHIFT};
}

static inline void blit_mask(struct pwr_blitter *blitter, const struct pwr_glyph_mask *mask,
                             int32_t left, int32_t top)
{
    struct pwr_irect pixels = {left, top, left + mask->width, top + mask->height};
    struct pwr_irect area = pwr_irect_intersect(pixels, blitter->scissor);
    struct pwr_irect blocks = pwr_blitter_set_bounds(blitter, area);
    if (pwr_irect_is_empty(blocks))
        return;
    struct pwr_canvas *canvas = blitter->canvas;
    uint32_t place = mask->width | pwr_canvas_use_buffer(canvas, mask->page) << MASK_BUFFER_SHIFT;
    struct pwr_irect shown = {area.left - left, area.top - top, area.right - left,
                              area.bottom - top};
    int32_t x = blocks.left * BLOCK_SIZE - left;
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        int32_t y = row * BLOCK_SIZE - top;
        if (blitter->plain && mask->width <= BLOCK_SIZE) {
            /* Whether a small glyph reaches a second block cannot be foreseen. */
            bool reaches = blocks.right - blocks.left > 1;
            struct pwr_block *block = pwr_canvas_block(canvas, blocks.left, row);
            uint32_t color = blitter->brush->color;
            pwr_canvas_append(canvas, block,
                              pwr_command_direct(mask_command(mask, place, x, y, shown), color));
            pwr_canvas_append(
                canvas, block + reaches,
                pwr_command_direct(mask_command(mask, place, x + BLOCK_SIZE, y, shown), color));
            block->commands.count -= !reaches;
            canvas->command_count -= !reaches;
            continue;
        }
        for (int32_t column = blocks.left; column < blocks.right; column++)
            pwr_blit_block(blitter, column, row,
                           mask_command(mask, place, column * BLOCK_SIZE - left, y, shown));
    }
}

/* An axis with no `advance` is across the baseline, and snaps to pixels to keep glyphs crisp. */
static struct snapping snapping_of(const struct pwr_font *font, double advance)
{
    if (font->subpixel && fabs(advance) > 1e-9)
        return (struct snapping){0.5, PWR_GLYPH_PHASES - 1};
    return (struct snapping){PWR_GLYPH_PHASES / 2.0, 0};
}

static float advance_of(const struct pwr_glyph_run *run, uint32_t index, double to_phases)
{
    const struct pwr_point *at = &run->positions[index];
    return index + 1 < run->count ? (float)((at[1].x - at[0].x) * to_phases) : 0;
}

/* Finds the masks of the glyphs that may show, and returns how many are not blank. */
static uint32_t find_masks(struct run_state *state, struct pwr_strike *strike,
                           const struct placement *placement, uint32_t first, uint32_t end,
                           struct placed_glyph *placed)
{
    const struct pwr_glyph_run *run = state->run;
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++) {
        if (!may_show(state, i))
            continue;
        pwr_ivector at = pwr_vector_floor(
            pwr_vector_map(&placement->to_phases, pwr_vector_of(run->positions[i])) +
            (pwr_vector){placement->across.bias, placement->down.bias});
        const struct pwr_glyph_mask *mask =
            pwr_strike_mask(strike, state->context->canvas->rasterizer, run->font.typeface,
                            pwr_mask_key(run->glyphs[i], at[X] & placement->across.phase_mask,
                                         at[Y] & placement->down.phase_mask));
        placed[count] = (struct placed_glyph){mask, at[X], at[Y], i};
        count += mask->page != NULL;
        state->has_images |= mask->is_image;
    }
    return count;
}

/* All the masks are found first: painting has branches that would wait on each search in turn. */
static void place_masks(struct run_state *state, struct pwr_strike *strike, uint32_t first,
                        uint32_t end)
{
    const struct pwr_glyph_run *run = state->run;
    struct placement placement = {
        .to_phases = pwr_matrix_scaled(*state->matrix, PWR_GLYPH_PHASES, PWR_GLYPH_PHASES)};
    placement.across = snapping_of(&run->font, placement.to_phases.a);
    placement.down = snapping_of(&run->font, placement.to_phases.b);
    struct placed_glyph placed[GLYPH_BATCH];
    uint32_t count = find_masks(state, strike, &placement, first, end, placed);

    struct pwr_blitter blitter = state->context->blitter;
    struct pwr_glyph_extraction *extraction = pwr_glyph_extraction_begin_run(&blitter, strike);
    for (const struct placed_glyph *glyph = placed; glyph < placed + count; glyph++) {
        size_t before = blitter.canvas->command_count;
        int32_t y = glyph->y >> PWR_GLYPH_PHASE_BITS;
        blit_mask(&blitter, glyph->mask, (glyph->x >> PWR_GLYPH_PHASE_BITS) + glyph->mask->left,
                  y + glyph->mask->top);
        if (extraction && blitter.canvas->command_count > before)
            pwr_glyph_extraction_add(
                extraction, &blitter,
                (struct pwr_extracted_glyph){
                    glyph->mask,
                    glyph->x & ~(PWR_GLYPH_PHASES - 1 - (int32_t)placement.across.phase_mask), y,
                    advance_of(run, glyph->index, placement.to_phases.a),
                    .color = blitter.brush->color},
                blitter.canvas->command_count - before);
    }
}

static void draw_from_strike(struct run_state *state)
{
    const struct pwr_font *font = &state->run->font;
    const struct pwr_matrix *matrix = state->matrix;
    const struct pwr_stroke *stroke = &state->style.stroke;
    struct pwr_strike_key key = {
        font->typeface->object.serial,
        {(float)matrix->a, (float)matrix->b, (float)matrix->c, (float)matrix->d},
        font->size,
        font->scale_x,
        font->skew_x,
        stroke->width,
        stroke->miter_limit,
        state->style.style,
        stroke->cap,
        stroke->join,
        state->style.antialias};
    struct pwr_strike *strike = pwr_strike_acquire(state->context->canvas->rasterizer, &key);
    uint32_t count = state->run->count;
    for (uint32_t i = 0; i < count && pwr_draw_context_prepare(state->context); i += GLYPH_BATCH)
        place_masks(state, strike, i, MIN(i + GLYPH_BATCH, count));
    pwr_release(strike);
}

static double snap_to_phase(double position, struct snapping snapping)
{
    double phases = floor(position * PWR_GLYPH_PHASES + snapping.bias + 1e-6);
    return snapping.phase_mask ? phases / PWR_GLYPH_PHASES : floor(phases / PWR_GLYPH_PHASES);
}

static bool is_small(const struct run_state *state, const struct pwr_matrix *matrix)
{
    struct pwr_matrix from_ems = pwr_matrix_multiply(matrix, &state->font);
    pwr_vector em = pwr_matrix_axis_scales(&from_ems);
    return MAX(em[X], em[Y]) <= MAX_STRIKE_SIZE;
}

/* From the blob's units, with the glyph at their origin. Small ones sit where a mask would. */
static struct pwr_matrix glyph_matrix(const struct run_state *state, uint32_t index)
{
    const struct pwr_glyph_run *run = state->run;
    struct pwr_point at = run->positions[index];
    struct pwr_point turn = run->rotations ? run->rotations[index] : (struct pwr_point){1, 0};
    struct pwr_matrix matrix = pwr_matrix_multiply(
        state->matrix, &(struct pwr_matrix){turn.x, turn.y, -turn.y, turn.x, at.x, at.y});
    if (is_small(state, &matrix)) {
        matrix.e = snap_to_phase(matrix.e, snapping_of(&run->font, matrix.a));
        matrix.f = snap_to_phase(matrix.f, snapping_of(&run->font, matrix.b));
    }
    return matrix;
}

static void draw_bitmap(const struct run_state *state, const struct pwr_glyph *glyph,
                        struct pwr_matrix matrix)
{
    struct pwr_image_draw image = {
        glyph->image,
        {0, 0, (float)glyph->image->width, (float)glyph->image->height},
        glyph->bounds,
        .sampling = {.filter = PWR_TEXEL_LINEAR, .mipmap = PWR_MIPMAP_NEAREST}};
    struct pwr_paint paint = *state->context->paint;
    paint.antialias = true;
    struct pwr_draw_context context;
    pwr_draw_context_init(&context, state->context->canvas, &paint,
                          pwr_matrix_multiply(&matrix, &state->font), state->context->bounds);
    context.shader_matrix = state->context->shader_matrix;
    pwr_draw_image(&context, &image);
}

static void draw_one_by_one(struct run_state *state, bool paths)
{
    const struct pwr_glyph_run *run = state->run;
    state->style.placement = &state->font;
    state->style.repeated = true;
    for (uint32_t i = 0; i < run->count; i++) {
        const struct pwr_glyph *glyph = pwr_typeface_glyph(run->font.typeface, run->glyphs[i]);
        if (!run->rotations && !may_show(state, i))
            continue;
        struct pwr_matrix matrix = glyph_matrix(state, i);
        if (glyph->image)
            draw_bitmap(state, glyph, matrix);
        else if (paths && glyph->path && pwr_draw_context_prepare(state->context))
            pwr_cover_shape(&state->context->blitter,
                            &(struct pwr_shape){PWR_SHAPE_PATH, .path = glyph->path}, &matrix,
                            &state->style);
    }
}

static bool suits_strike(const struct run_state *state, struct pwr_rect glyph_bounds)
{
    const struct pwr_matrix *matrix = state->matrix;
    struct pwr_matrix linear = {matrix->a, matrix->b, matrix->c, matrix->d, 0, 0};
    struct pwr_box pixels =
        pwr_box_include(pwr_box_map(&linear, pwr_box_of(glyph_bounds)), (pwr_vector){0, 0});
    return !state->run->rotations && !state->style.stroke.dash && is_small(state, matrix) &&
           MAX(pixels.right - pixels.left, pixels.bottom - pixels.top) <= PWR_MAX_GLYPH_EXTENT;
}

static void draw_run(struct pwr_draw_context *context, const struct pwr_glyph_run *run,
                     const struct pwr_matrix *matrix, struct pwr_rect visible)
{
    const struct pwr_font *font = &run->font;
    struct run_state state = {context, run, matrix,
                              pwr_font_matrix(font->size, font->scale_x, font->skew_x),
                              .style = glyph_style(context, font)};
    float reach = state.style.style == PWR_STYLE_FILL ? 0 : pwr_stroke_reach(&state.style.stroke);
    if (!run->rotations && !pwr_rect_touches(pwr_rect_outset(run->bounds, reach, reach), visible))
        return;
    struct pwr_rect glyph = pwr_rect_outset(run->glyph_bounds, reach, reach);
    state.origins = (struct pwr_rect){visible.left - glyph.right, visible.top - glyph.bottom,
                                      visible.right - glyph.left, visible.bottom - glyph.top};
    bool masks = suits_strike(&state, glyph);
    if (masks)
        draw_from_strike(&state);
    if (!masks || state.has_images)
        draw_one_by_one(&state, !masks);
}

void pwr_draw_text(struct pwr_draw_context *context, const struct pwr_text_blob *blob,
                   struct pwr_point origin)
{
    struct pwr_matrix matrix =
        pwr_matrix_multiply(&context->matrix, &(struct pwr_matrix){1, 0, 0, 1, origin.x, origin.y});
    struct pwr_rect visible =
        pwr_visible_rect(context->canvas, &matrix, pwr_paint_outset(context->paint));
    for (uint32_t i = 0; i < blob->run_count; i++)
        draw_run(context, &blob->runs[i], &matrix, visible);
}
