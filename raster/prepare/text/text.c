#include "raster/prepare/text/text.h"

#include "raster/prepare/shapes/shape.h"
#include "raster/prepare/text/glyph_extraction.h"
#include "raster/prepare/text/strike.h"

/* Larger text is drawn as paths, as in Skia. In pixels to the em. */
#define LARGEST_STRIKE 256

/* Between this many glyphs, a heavy run may be sliced. */
#define GLYPH_BATCH 512

/* One run on one canvas. */
struct setting {
    struct pwr_ink *ink;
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

struct placing {
    struct pwr_matrix to_phases;
    struct snapping across, down;
};

struct placed_glyph {
    const struct pwr_glyph_mask *mask;
    int32_t x, y;   /* phases */
    uint32_t index; /* in its run */
};

static struct pwr_shape_style glyph_style(const struct pwr_ink *ink, const struct pwr_font *font)
{
    struct pwr_shape_style style = pwr_shape_style_of(ink->paint, ink->canvas);
    style.antialias = !font->aliased || ink->canvas->params.reduction > 1;
    if (style.style == PWR_STYLE_FILL)
        style.stroke = (struct pwr_stroke){.miter_limit = style.stroke.miter_limit};
    if (font->embolden) {
        style.style = style.style == PWR_STYLE_FILL ? PWR_STYLE_STROKE_AND_FILL : style.style;
        style.stroke.width += pwr_font_embolden_width(font);
    }
    return style;
}

static inline bool may_show(const struct setting *setting, uint32_t index)
{
    struct pwr_point at = setting->run->positions[index];
    return at.x >= setting->origins.left && at.x <= setting->origins.right &&
           at.y >= setting->origins.top && at.y <= setting->origins.bottom;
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

static inline void paint_mask(struct pwr_painter *painter, const struct pwr_glyph_mask *mask,
                              int32_t left, int32_t top)
{
    struct pwr_irect pixels = {left, top, left + mask->width, top + mask->height};
    struct pwr_irect area = pwr_irect_intersect(pixels, painter->scissor);
    struct pwr_irect blocks = pwr_painter_focus(painter, area);
    if (pwr_irect_is_empty(blocks))
        return;
    struct pwr_canvas *canvas = painter->canvas;
    uint32_t place = mask->width | pwr_canvas_use_buffer(canvas, mask->page) << MASK_BUFFER_SHIFT;
    struct pwr_irect shown = {area.left - left, area.top - top, area.right - left,
                              area.bottom - top};
    int32_t x = blocks.left * BLOCK_SIZE - left;
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        int32_t y = row * BLOCK_SIZE - top;
        if (painter->plain && mask->width <= BLOCK_SIZE) {
            /* Whether a small glyph reaches a second block cannot be foreseen. */
            bool reaches = blocks.right - blocks.left > 1;
            struct pwr_block *block = pwr_canvas_block(canvas, blocks.left, row);
            uint32_t color = painter->brush->color;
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
            pwr_paint_block(painter, column, row,
                            mask_command(mask, place, column * BLOCK_SIZE - left, y, shown));
    }
}

/* Across a level or plumb baseline, which has no `advance` on that axis, glyphs stay crisp. */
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

/* Finds the masks of the glyphs that may show, and returns how many have ink. */
static uint32_t find_masks(struct setting *setting, struct pwr_strike *strike,
                           const struct placing *placing, uint32_t first, uint32_t end,
                           struct placed_glyph *placed)
{
    const struct pwr_glyph_run *run = setting->run;
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++) {
        if (!may_show(setting, i))
            continue;
        pwr_whole_vector at =
            pwr_vector_floor(pwr_vector_map(&placing->to_phases, pwr_vector_of(run->positions[i])) +
                             (pwr_vector){placing->across.bias, placing->down.bias});
        const struct pwr_glyph_mask *mask =
            pwr_strike_mask(strike, setting->ink->canvas->rasterizer, run->font.typeface,
                            pwr_mask_key(run->glyphs[i], at[X] & placing->across.phase_mask,
                                         at[Y] & placing->down.phase_mask));
        placed[count] = (struct placed_glyph){mask, at[X], at[Y], i};
        count += mask->page != NULL;
        setting->has_images |= mask->is_image;
    }
    return count;
}

/* All the masks are found first: painting has branches that would wait on each search in turn. */
static void place_masks(struct setting *setting, struct pwr_strike *strike, uint32_t first,
                        uint32_t end)
{
    const struct pwr_glyph_run *run = setting->run;
    struct placing placing = {
        .to_phases = pwr_matrix_scaled(*setting->matrix, PWR_GLYPH_PHASES, PWR_GLYPH_PHASES)};
    placing.across = snapping_of(&run->font, placing.to_phases.a);
    placing.down = snapping_of(&run->font, placing.to_phases.b);
    struct placed_glyph placed[GLYPH_BATCH];
    uint32_t count = find_masks(setting, strike, &placing, first, end, placed);

    struct pwr_painter painter = setting->ink->painter;
    struct pwr_glyph_extraction *extraction = pwr_glyph_extraction_begin_run(&painter, strike);
    for (const struct placed_glyph *glyph = placed; glyph < placed + count; glyph++) {
        size_t before = painter.canvas->command_count;
        int32_t y = glyph->y >> PWR_GLYPH_PHASE_BITS;
        paint_mask(&painter, glyph->mask, (glyph->x >> PWR_GLYPH_PHASE_BITS) + glyph->mask->left,
                   y + glyph->mask->top);
        if (extraction && painter.canvas->command_count > before)
            pwr_glyph_extraction_add(
                extraction, &painter,
                (struct pwr_extracted_glyph){
                    glyph->mask,
                    glyph->x & ~(PWR_GLYPH_PHASES - 1 - (int32_t)placing.across.phase_mask), y,
                    advance_of(run, glyph->index, placing.to_phases.a),
                    .color = painter.brush->color},
                painter.canvas->command_count - before);
    }
}

static void draw_from_strike(struct setting *setting)
{
    const struct pwr_font *font = &setting->run->font;
    const struct pwr_matrix *matrix = setting->matrix;
    const struct pwr_stroke *stroke = &setting->style.stroke;
    struct pwr_strike_key key = {
        font->typeface->object.serial,
        {(float)matrix->a, (float)matrix->b, (float)matrix->c, (float)matrix->d},
        font->size,
        font->scale_x,
        font->skew_x,
        stroke->width,
        stroke->miter_limit,
        setting->style.style,
        stroke->cap,
        stroke->join,
        setting->style.antialias};
    struct pwr_strike *strike = pwr_strike_acquire(setting->ink->canvas->rasterizer, &key);
    uint32_t count = setting->run->count;
    for (uint32_t i = 0; i < count && pwr_ink_ready(setting->ink); i += GLYPH_BATCH)
        place_masks(setting, strike, i, MIN(i + GLYPH_BATCH, count));
    pwr_release(strike);
}

static double snap_to_phase(double position, struct snapping snapping)
{
    double phases = floor(position * PWR_GLYPH_PHASES + snapping.bias + 1e-6);
    return snapping.phase_mask ? phases / PWR_GLYPH_PHASES : floor(phases / PWR_GLYPH_PHASES);
}

static bool is_small(const struct setting *setting, const struct pwr_matrix *matrix)
{
    struct pwr_matrix from_ems = pwr_matrix_multiply(matrix, &setting->font);
    pwr_vector em = pwr_matrix_axis_scales(&from_ems);
    return MAX(em[X], em[Y]) <= LARGEST_STRIKE;
}

/* From the blob's units, with the glyph at their origin. Small ones sit where a mask would. */
static struct pwr_matrix glyph_matrix(const struct setting *setting, uint32_t index)
{
    const struct pwr_glyph_run *run = setting->run;
    struct pwr_point at = run->positions[index];
    struct pwr_point turn = run->rotations ? run->rotations[index] : (struct pwr_point){1, 0};
    struct pwr_matrix matrix = pwr_matrix_multiply(
        setting->matrix, &(struct pwr_matrix){turn.x, turn.y, -turn.y, turn.x, at.x, at.y});
    if (is_small(setting, &matrix)) {
        matrix.e = snap_to_phase(matrix.e, snapping_of(&run->font, matrix.a));
        matrix.f = snap_to_phase(matrix.f, snapping_of(&run->font, matrix.b));
    }
    return matrix;
}

static void draw_bitmap(const struct setting *setting, const struct pwr_glyph *glyph,
                        struct pwr_matrix matrix)
{
    struct pwr_image_draw image = {
        glyph->image,
        {0, 0, (float)glyph->image->width, (float)glyph->image->height},
        glyph->bounds,
        .sampling = {.filter = PWR_TEXEL_LINEAR, .mipmap = PWR_MIPMAP_NEAREST}};
    struct pwr_paint paint = *setting->ink->paint;
    paint.antialias = true;
    struct pwr_ink ink;
    pwr_ink_init(&ink, setting->ink->canvas, &paint, pwr_matrix_multiply(&matrix, &setting->font),
                 setting->ink->bounds);
    pwr_draw_image(&ink, &image);
}

static void draw_one_by_one(struct setting *setting, bool paths)
{
    const struct pwr_glyph_run *run = setting->run;
    setting->style.placement = &setting->font;
    setting->style.repeated = true;
    for (uint32_t i = 0; i < run->count; i++) {
        const struct pwr_glyph *glyph = pwr_typeface_glyph(run->font.typeface, run->glyphs[i]);
        if (!run->rotations && !may_show(setting, i))
            continue;
        struct pwr_matrix matrix = glyph_matrix(setting, i);
        if (glyph->image)
            draw_bitmap(setting, glyph, matrix);
        else if (paths && glyph->path && pwr_ink_ready(setting->ink))
            pwr_cover_shape(&setting->ink->painter,
                            &(struct pwr_shape){PWR_SHAPE_PATH, .path = glyph->path}, &matrix,
                            &setting->style);
    }
}

static bool suits_strike(const struct setting *setting, struct pwr_rect glyph_bounds)
{
    const struct pwr_matrix *matrix = setting->matrix;
    struct pwr_matrix linear = {matrix->a, matrix->b, matrix->c, matrix->d, 0, 0};
    struct pwr_box pixels =
        pwr_box_include(pwr_box_map(&linear, pwr_box_of(glyph_bounds)), (pwr_vector){0, 0});
    return !setting->run->rotations && !setting->style.stroke.dash && is_small(setting, matrix) &&
           MAX(pixels.right - pixels.left, pixels.bottom - pixels.top) <= PWR_LARGEST_MASK;
}

static void draw_run(struct pwr_ink *ink, const struct pwr_glyph_run *run,
                     const struct pwr_matrix *matrix, struct pwr_rect visible)
{
    const struct pwr_font *font = &run->font;
    struct setting setting = {ink, run, matrix,
                              pwr_font_matrix(font->size, font->scale_x, font->skew_x),
                              .style = glyph_style(ink, font)};
    float reach =
        setting.style.style == PWR_STYLE_FILL ? 0 : pwr_stroke_reach(&setting.style.stroke);
    if (!run->rotations && !pwr_rect_touches(pwr_rect_outset(run->bounds, reach, reach), visible))
        return;
    struct pwr_rect glyph = pwr_rect_outset(run->glyph_bounds, reach, reach);
    setting.origins = (struct pwr_rect){visible.left - glyph.right, visible.top - glyph.bottom,
                                        visible.right - glyph.left, visible.bottom - glyph.top};
    bool masks = suits_strike(&setting, glyph);
    if (masks)
        draw_from_strike(&setting);
    if (!masks || setting.has_images)
        draw_one_by_one(&setting, !masks);
}

void pwr_draw_text(struct pwr_ink *ink, const struct pwr_text_blob *blob, struct pwr_point origin)
{
    struct pwr_matrix matrix =
        pwr_matrix_multiply(&ink->matrix, &(struct pwr_matrix){1, 0, 0, 1, origin.x, origin.y});
    struct pwr_rect visible = pwr_visible_rect(ink->canvas, &matrix);
    for (uint32_t i = 0; i < blob->run_count; i++)
        draw_run(ink, &blob->runs[i], &matrix, visible);
}
