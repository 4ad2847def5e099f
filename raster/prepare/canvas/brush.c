#include "raster/prepare/canvas/brush.h"

#include "raster/cpu/filter_color.h"

static_assert(BLEND_PLUS == PWR_BLEND_PLUS && BLEND_MODULATE == PWR_BLEND_MODULATE &&
                  BLEND_EXCLUSION == PWR_BLEND_EXCLUSION && BLEND_COLOR == PWR_BLEND_COLOR,
              "the kernel numbers blend modes as the paint does");

static void write_step(struct pwr_canvas *canvas, const struct pwr_color_filter *filter)
{
    static const struct {
        uint32_t step, size;
    } layouts[] = {
        [PWR_COLOR_FILTER_MATRIX] = {STEP_MATRIX, STEP_MATRIX_WORDS},
        [PWR_COLOR_FILTER_BLEND] = {STEP_BLEND, STEP_BLEND_WORDS},
        [PWR_COLOR_FILTER_TABLE] = {STEP_TABLE, STEP_TABLE_WORDS},
        [PWR_COLOR_FILTER_LUMA] = {STEP_LUMA, 0},
        [PWR_COLOR_FILTER_SRGB_TO_LINEAR] = {STEP_TO_LINEAR, 0},
        [PWR_COLOR_FILTER_LINEAR_TO_SRGB] = {STEP_TO_SRGB, 0},
    };
    union pwr_word *words = pwr_array_extend(&canvas->code, 1 + layouts[filter->kind].size);
    (words++)->bits = layouts[filter->kind].step;
    if (filter->kind == PWR_COLOR_FILTER_MATRIX) {
        memcpy(words, filter->matrix, sizeof filter->matrix);
    } else if (filter->kind == PWR_COLOR_FILTER_BLEND) {
        words[0].bits = pwr_color_to_bytes(pwr_color_premultiply(filter->blend.color));
        words[1].bits = filter->blend.mode;
    } else if (filter->kind == PWR_COLOR_FILTER_TABLE) {
        const uint8_t(*table)[256] = filter->table;
        for (int i = 0; i < STEP_TABLE_WORDS; i++)
            words[i].bits =
                table[0][i] | table[1][i] << 8 | table[2][i] << 16 | (uint32_t)table[3][i] << 24;
    }
}

/* Returns how many steps there are. */
static uint32_t write_steps(struct pwr_canvas *canvas, const struct pwr_color_filter *filter)
{
    uint32_t count = filter->inner ? write_steps(canvas, filter->inner) : 0;
    write_step(canvas, filter);
    return count + 1;
}

void pwr_shading_append(struct pwr_shading *source, struct pwr_command stage)
{
    if (source->stage_count == 0)
        source->stages[source->stage_count++] =
            (struct pwr_command){OP_SOURCE_COLOR, .color = pwr_color_to_bytes(source->color)};
    source->stages[source->stage_count++] = stage;
    source->opaque = false;
}

struct pwr_shading pwr_shading_planes(struct pwr_canvas *canvas, const float planes[VERTICES_WORDS],
                                      const struct pwr_shading *source, enum pwr_blend_mode mode)
{
    struct pwr_command command = pwr_command_make(OP_SOURCE_VERTICES, 0, mode);
    memcpy(pwr_canvas_payload(canvas, VERTICES_WORDS, &command.a), planes,
           VERTICES_WORDS * sizeof *planes);
    canvas->needs_full_kernel = true;
    if (!source)
        return pwr_shading_single(command);

    struct pwr_shading blended = *source;
    command.flags = FLAG_BLENDED;
    pwr_shading_append(&blended, command);
    return blended;
}

static void add_stage(struct pwr_brush *brush, struct pwr_command stage)
{
    brush->stages[brush->stage_count++] = stage;
}

static void add_blend(struct pwr_brush *brush, struct pwr_canvas *canvas, enum pwr_blend_mode mode,
                      uint32_t alpha, bool opaque)
{
    bool over = mode == PWR_BLEND_SOURCE_OVER;
    brush->replaces = alpha == 255 && (mode == PWR_BLEND_SOURCE || (over && opaque));
    uint8_t op = brush->replaces ? OP_BLEND_REPLACE : over ? OP_BLEND_SOURCE : OP_BLEND_MODE;
    add_stage(brush, pwr_command_make(op, alpha, mode));
    canvas->needs_full_kernel |= op == OP_BLEND_MODE;
}

static void init_from_color(struct pwr_brush *brush, struct pwr_canvas *canvas,
                            struct pwr_color color, const struct pwr_paint *paint)
{
    float alpha = paint->color.alpha;
    color = (struct pwr_color){color.red * alpha, color.green * alpha, color.blue * alpha,
                               color.alpha * alpha};
    if (paint->color_filter) {
        uint32_t steps = canvas->code.count;
        uint32_t count = write_steps(canvas, paint->color_filter);
        pwr_filter_color(&canvas->code.items[steps].bits, count, &color);
        canvas->code.count = steps;
    }

    bool clears = paint->blend_mode == PWR_BLEND_CLEAR;
    enum pwr_blend_mode mode = clears ? PWR_BLEND_SOURCE : paint->blend_mode;
    pwr_brush_init_flat(brush, clears ? 0 : pwr_color_to_bytes(color));
    if (mode == PWR_BLEND_SOURCE_OVER || (mode == PWR_BLEND_SOURCE && brush->replaces))
        return;
    if (mode == PWR_BLEND_SOURCE)
        add_stage(brush, (struct pwr_command){OP_SOURCE_COLOR, .color = brush->color});
    add_blend(brush, canvas, mode, 255, false);
    brush->flat = brush->replaces;
    if (mode != PWR_BLEND_SOURCE) {
        brush->stages[0].flags = FLAG_FLAT;
        brush->stages[0].color = brush->color;
    }
}

void pwr_brush_init(struct pwr_brush *brush, struct pwr_canvas *canvas,
                    const struct pwr_shading *source, const struct pwr_paint *paint)
{
    if (source->stage_count == 0) {
        init_from_color(brush, canvas, source->color, paint);
        return;
    }
    pwr_brush_init_flat(brush, 0);
    for (int i = 0; i < source->stage_count; i++)
        add_stage(brush, source->stages[i]);

    uint32_t alpha = pwr_color_to_bytes(paint->color) >> 24;
    if (paint->color_filter) {
        struct pwr_command filter = {OP_FILTER_COLOR, .color = alpha, .a = canvas->code.count};
        filter.b = write_steps(canvas, paint->color_filter);
        add_stage(brush, filter);
        canvas->needs_full_kernel = true;
        alpha = 255;
    }
    add_blend(brush, canvas, paint->blend_mode, alpha, source->opaque && !paint->color_filter);
}

void pwr_brush_mask(struct pwr_brush *brush, const struct pwr_shading *mask)
{
    if (mask->stage_count == 0 && mask->opaque)
        return;
    struct pwr_brush inner = *brush;
    pwr_brush_init_flat(brush, 0);
    struct pwr_shading cover = *mask;
    pwr_shading_append(&cover, pwr_command_make(OP_COVER_BY_SOURCE, 0, 0));
    for (int i = 0; i < cover.stage_count; i++)
        add_stage(brush, cover.stages[i]);
    for (int i = 0; i < inner.stage_count; i++)
        add_stage(brush, inner.stages[i]);
    if (inner.stage_count == 0)
        add_stage(brush, (struct pwr_command){OP_BLEND_COLOR, .color = inner.color});
}
