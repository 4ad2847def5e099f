/* Rects that a draw surely covers. They are never too large, and may be empty. */
#pragma once

#include "codec/paint/model/record.h"

/* True for a shape that leaves one opaque colour wherever it lies. */
bool pwr_draw_is_opaque_fill(const struct pwr_draw *draw);

/* True for a rect that is cleared, or is such a fill. */
static inline bool pwr_draw_is_covering_rect(const struct pwr_draw *draw)
{
    return draw->kind == PWR_DRAW_SHAPE && draw->shape.kind == PWR_SHAPE_RECT &&
           (pwr_draw_is_opaque_fill(draw) ||
            (draw->paint->blend_mode == PWR_BLEND_CLEAR && draw->paint->style == PWR_STYLE_FILL));
}

/* Inside the shape, once it has been mapped by `inner` and then by `outer`. */
struct pwr_rect pwr_shape_inner_rect(const struct pwr_shape *shape, const struct pwr_matrix *outer,
                                     const struct pwr_matrix *inner);

/* What the clips surely leave of `rect`. `matrix` maps their list's units to the rect's. */
struct pwr_rect pwr_clip_inner_rect(struct pwr_rect rect, const struct pwr_clip *clip,
                                    const struct pwr_matrix *matrix);
