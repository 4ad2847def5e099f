/* What a draw puts where it has coverage: the commands that follow its cover command. */
#pragma once

#include "codec/paint/model/paint.h"
#include "raster/prepare/canvas/canvas.h"

/* Commands that leave a colour for each pixel in the source register. */
struct pwr_shading {
    struct pwr_command stages[4];
    int stage_count;        /* 0 for a flat colour */
    struct pwr_color color; /* that colour, premultiplied */
    bool opaque;
};

struct pwr_brush {
    uint32_t color;
    int stage_count; /* 0 to blend `color` source-over */
    bool replaces;   /* under full coverage, what was there does not matter */
    bool flat;       /* and the result is `color` */
    struct pwr_command stages[12];
};

static inline void pwr_matrix_write(union pwr_word *words, const struct pwr_matrix *matrix)
{
    const double values[MATRIX_WORDS] = {matrix->a, matrix->b, matrix->c,
                                         matrix->d, matrix->e, matrix->f};
    /* Limited so that no pixel maps to infinity, nor a square of it. */
    for (int i = 0; i < MATRIX_WORDS; i++)
        words[i].real = (float)pwr_clamp(values[i], -1e12, 1e12);
}

static inline struct pwr_shading pwr_shading_flat(struct pwr_color premultiplied)
{
    return (struct pwr_shading){.color = premultiplied, .opaque = premultiplied.alpha == 1};
}

static inline struct pwr_shading pwr_shading_single(struct pwr_command command)
{
    return (struct pwr_shading){{command}, .stage_count = 1};
}

/* Adds a stage that works on what the source gives. */
void pwr_shading_append(struct pwr_shading *source, struct pwr_command stage);

/* Blends `source`, if there is one, onto colours that vary as the VERTICES_ `planes` say. */
struct pwr_shading pwr_shading_planes(struct pwr_canvas *canvas, const float planes[VERTICES_WORDS],
                                      const struct pwr_shading *source, enum pwr_blend_mode mode);

/* Source-over of one pixel value. */
static inline void pwr_brush_init_flat(struct pwr_brush *brush, uint32_t color)
{
    brush->color = color;
    brush->stage_count = 0;
    brush->replaces = brush->flat = color >> 24 == 255;
}

/* The whole brush of a paint for which pwr_paint_is_flat holds. */
static inline void pwr_brush_init_color(struct pwr_brush *brush, struct pwr_color straight)
{
    pwr_brush_init_flat(brush, pwr_color_to_bytes(pwr_color_premultiply(straight)));
}

/* Takes `source` through the alpha, colour filter and blend mode of `paint`. */
void pwr_brush_init(struct pwr_brush *brush, struct pwr_canvas *canvas,
                    const struct pwr_shading *source, const struct pwr_paint *paint);

/* Has the brush multiply its coverage by the alpha of `mask`. At most twice. */
void pwr_brush_mask(struct pwr_brush *brush, const struct pwr_shading *mask);
