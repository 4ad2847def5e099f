/* Shapes that the kernel covers by formula. All lengths are in the canvas's pixels. */
#pragma once

#include "codec/paint/model/path.h"
#include "raster/prepare/canvas/blitter.h"

/* An upright box with circular corners, none over half a side. */
struct pwr_round_box {
    struct pwr_box box;
    double radii[4]; /* clockwise from the top left */
};

/* Larger circles are round boxes, whose insides are whole blocks. */
#define PWR_MAX_CIRCLE_RADIUS 16

/* Returns false if the rect, oval or rounded rect does not map to a round box of moderate size. */
bool pwr_round_box_of(const struct pwr_shape *shape, const struct pwr_matrix *matrix,
                      struct pwr_round_box *round);

/* Writes RRECT_WORDS. */
void pwr_round_box_write(union pwr_word *words, const struct pwr_round_box *round);

/* True if the box lies wholly within the shape. */
bool pwr_round_box_contains(const struct pwr_round_box *round, struct pwr_box box);

void pwr_cover_box(struct pwr_blitter *blitter, struct pwr_box box);

/* The radius is at most PWR_MAX_CIRCLE_RADIUS. */
void pwr_cover_circle(struct pwr_blitter *blitter, pwr_vector center, double radius);

/* `hole` is NULL, or lies within `round`. */
void pwr_cover_round_box(struct pwr_blitter *blitter, const struct pwr_round_box *round,
                         const struct pwr_round_box *hole);

static inline struct pwr_box pwr_block_box(int32_t column, int32_t row)
{
    return pwr_box_of_pixels(pwr_pixels_of((struct pwr_irect){column, row, column + 1, row + 1}));
}

static inline struct pwr_irect pwr_box_to_subpixels(struct pwr_box box)
{
    return pwr_box_round(
        pwr_box_between(pwr_box_low(box) * SUBPIXELS, pwr_box_high(box) * SUBPIXELS));
}

struct pwr_flat_box {
    struct pwr_irect subpixels;
    uint32_t color; /* premultiplied */
};

/* Paints them source-over, under the canvas's clips. */
void pwr_cover_flat_boxes(struct pwr_canvas *canvas, const struct pwr_flat_box *boxes,
                          size_t count);
