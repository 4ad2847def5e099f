/* What the nodes of a filter graph share while it is evaluated. */
#pragma once

#include "raster/prepare/filters/filter.h"
#include "raster/prepare/paint/sampler.h"

/* A grid of pixels, and how the filter lies on it. Boxes in a view are whole pixels. */
struct pwr_filter_view {
    struct pwr_rasterizer *rasterizer;
    const struct pwr_filter_source *source;
    struct pwr_matrix from_filter; /* upright, with positive scales */
    struct pwr_matrix from_base;   /* what the source's `draw` is given */
    pwr_vector origin;             /* as a canvas's */
    double reduction;
    pwr_vector later_variance; /* of the blurs that the result has yet to pass, in filter units */
};

/* Wider regions are worked out on coarser pixels, which bounds the memory of nested filters. */
#define PWR_MAX_FILTER_REGION 1024

/* The view whose pixel (0, 0) is this one's (x, y). */
struct pwr_filter_view pwr_filter_view_moved(const struct pwr_filter_view *view, double x,
                                             double y);

/*
 * The view whose pixels are `factors` times as large, anchored so that all tiles agree. Sets
 * `*to_coarse`, which maps this view's pixels to that one's.
 */
struct pwr_filter_view pwr_filter_view_coarsened(const struct pwr_filter_view *view,
                                                 pwr_vector factors, struct pwr_matrix *to_coarse);

/* The least power of two that brings `length` down to `limit`. */
double pwr_reduction_for(double length, double limit);

struct pwr_canvas *pwr_filter_view_canvas(const struct pwr_filter_view *view, struct pwr_box box);

/* What `node` gives over `box`. */
struct pwr_bitmap pwr_filter_render(const struct pwr_filter_view *view,
                                    const struct pwr_image_filter *node, struct pwr_box box);

/* As pwr_filter_render, from a view coarsened by `factors`, enlarged smoothly. */
struct pwr_bitmap pwr_filter_render_coarsely(const struct pwr_filter_view *view,
                                             const struct pwr_image_filter *node,
                                             struct pwr_box box, pwr_vector factors);

/* Paints `source` over `pixels` of the canvas. A NULL paint replaces what is there. */
void pwr_canvas_paint(struct pwr_canvas *canvas, const struct pwr_shading *source,
                      struct pwr_irect pixels, const struct pwr_paint *paint);

/* The bitmap, through `sampler`, over `box` of a view. Takes the bitmap's reference. */
struct pwr_bitmap pwr_filter_resample(const struct pwr_filter_view *view, struct pwr_box box,
                                      struct pwr_bitmap bitmap, struct pwr_sampler sampler);

static inline struct pwr_box pwr_box_whole_pixels(struct pwr_box box, double margin)
{
    const double slack = 1e-3;
    return (struct pwr_box){floor(box.left + slack) - margin, floor(box.top + slack) - margin,
                            ceil(box.right - slack) + margin, ceil(box.bottom - slack) + margin};
}

static inline struct pwr_box pwr_box_at_origin(struct pwr_box box)
{
    return (struct pwr_box){0, 0, box.right - box.left, box.bottom - box.top};
}
