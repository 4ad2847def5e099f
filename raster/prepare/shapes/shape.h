/* Finds the cheapest exact way to cover a shape: by formula, as hairlines, or as a polygon. */
#pragma once

#include "codec/paint/model/path.h"
#include "raster/prepare/canvas/blitter.h"

struct pwr_shape_style {
    enum pwr_style style;
    struct pwr_stroke stroke;
    bool antialias;
    bool repeated;   /* the same path is likely to come again at this scale */
    bool true_width; /* a thin stroke is no hairline, as in the masks of Skia's glyphs */

    /* NULL, or a matrix that a path goes through before it is stroked, as a glyph's does. */
    const struct pwr_matrix *placement;
};

static inline struct pwr_shape_style pwr_shape_style_of(const struct pwr_paint *paint,
                                                        const struct pwr_canvas *canvas)
{
    /* On a reduced canvas, snapping to its pixels would move an edge by many of the device's. */
    return (struct pwr_shape_style){paint->style, paint->stroke,
                                    .antialias = paint->antialias || canvas->params.reduction > 1};
}

void pwr_cover_shape(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                     const struct pwr_matrix *matrix, const struct pwr_shape_style *style);
