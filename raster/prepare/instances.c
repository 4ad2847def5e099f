#include "raster/prepare/instances.h"

#include "codec/base/pixel.h"
#include "raster/prepare/draw.h"
#include "raster/prepare/shapes/analytic.h"
#include "raster/prepare/shapes/shape.h"
#include "raster/prepare/walk.h"

/* Between this many instances, a heavy draw may be sliced. Long paths go in fewer. */
#define BATCH 256

/* The matches lie all over the arrays, so memory is asked for them this far ahead. */
#define PREFETCH 12

struct stamp {
    struct pwr_ink *ink;
    const struct pwr_instances *instances;
    struct pwr_matches matches;
    struct pwr_shape_style style;

    /* If the shape is a filled circle: its centre and radius in pixels, at size 1 and the origin.
     */
    pwr_vector center;
    double radius;
};

static struct pwr_matrix instance_matrix(const struct stamp *stamp, uint32_t index)
{
    struct pwr_point at = stamp->instances->positions[index];
    double size = stamp->instances->sizes ? stamp->instances->sizes[index] : 1;
    return pwr_matrix_multiply(&stamp->ink->matrix,
                               &(struct pwr_matrix){size, 0, 0, size, at.x, at.y});
}

/* The general case: a draw of its own, with its own shader and blur. */
static void draw_separately(const struct stamp *stamp, uint32_t index)
{
    const struct pwr_instances *instances = stamp->instances;
    if (instances->sizes && instances->sizes[index] == 0)
        return;
    struct pwr_paint paint = *stamp->ink->paint;
    if (instances->colors)
        paint.color = pwr_color_of_bytes(instances->colors[index]);
    struct pwr_matrix matrix = instance_matrix(stamp, index);
    struct pwr_irect bounds = stamp->ink->bounds;
    if (!pwr_shape_is_unbounded(&instances->shape)) {
        double reach = pwr_stroke_reach(&paint.stroke) + 3.0 * paint.mask_blur.sigma;
        struct pwr_box box =
            pwr_box_outset(pwr_box_of(pwr_shape_bounds(&instances->shape)), reach, reach);
        bounds = pwr_irect_intersect(bounds, pwr_reached_pixels(stamp->ink->canvas, &matrix, box));
    }
    struct pwr_draw draw = {.kind = PWR_DRAW_SHAPE, .paint = &paint, .shape = instances->shape};
    pwr_draw_leaf(stamp->ink->canvas, &draw, &matrix, bounds);
}

G_ALWAYS_INLINE static inline void prefetch(const struct pwr_instances *instances, uint32_t index)
{
    __builtin_prefetch(&instances->positions[index]);
    if (instances->sizes)
        __builtin_prefetch(&instances->sizes[index]);
    if (instances->colors)
        __builtin_prefetch(&instances->colors[index]);
}

/* Flat colours, source-over: one brush serves them all. */
static void stamp_batch(const struct stamp *stamp, uint32_t first, uint32_t end)
{
    const struct pwr_instances *instances = stamp->instances;
    struct pwr_ink *ink = stamp->ink;
    for (uint32_t i = first; i < end; i++) {
        if (i + PREFETCH < stamp->matches.count)
            prefetch(instances, pwr_matches_get(&stamp->matches, i + PREFETCH));
        uint32_t index = pwr_matches_get(&stamp->matches, i);
        double size = instances->sizes ? instances->sizes[index] : 1;
        if (instances->colors)
            pwr_brush_init_flat(&ink->brush, pwr_pixel_premultiply(instances->colors[index]));
        if (stamp->radius > 0 && stamp->radius * size <= PWR_LARGEST_CIRCLE) {
            pwr_vector at =
                pwr_vector_map(&ink->matrix, pwr_vector_of(instances->positions[index]));
            pwr_cover_circle(&ink->painter, at + stamp->center * size, stamp->radius * size);
        } else if (size > 0) {
            struct pwr_matrix matrix = instance_matrix(stamp, index);
            pwr_cover_shape(&ink->painter, &instances->shape, &matrix, &stamp->style);
        }
    }
}

static void recognize_circle(struct stamp *stamp)
{
    const struct pwr_shape *shape = &stamp->instances->shape;
    struct pwr_matrix linear = stamp->ink->matrix;
    linear.e = linear.f = 0;
    pwr_vector scales = pwr_matrix_axis_scales(&linear);
    struct pwr_round_box round;
    /* Sizes would magnify a difference between the axes that is too small to see at size 1. */
    if (shape->kind != PWR_SHAPE_OVAL || stamp->style.style != PWR_STYLE_FILL ||
        !stamp->style.antialias || !pwr_round_box_of(shape, &linear, &round) ||
        fabs((shape->rect.bottom - shape->rect.top) * scales[Y] / 2 / round.radii[0] - 1) > 1e-4)
        return;
    stamp->radius = round.radii[0];
    stamp->center = (pwr_vector){round.box.left + stamp->radius, round.box.top + stamp->radius};
}

void pwr_draw_instances(struct pwr_ink *ink, const struct pwr_instances *instances)
{
    const struct pwr_paint *paint = ink->paint;
    struct stamp stamp = {ink, instances,
                          pwr_matches_find(ink->canvas->rasterizer, instances->index,
                                           instances->count,
                                           pwr_visible_rect(ink->canvas, &ink->matrix)),
                          .style = pwr_shape_style_of(paint, ink->canvas)};
    stamp.style.repeated = !instances->sizes;
    recognize_circle(&stamp);
    uint32_t count = stamp.matches.count;
    if (pwr_paint_is_flat(paint) && paint->mask_blur.sigma == 0) {
        uint32_t batch = instances->shape.kind != PWR_SHAPE_PATH
                             ? BATCH
                             : 1 + BATCH / (1 + instances->shape.path->outline.verb_count / 16);
        for (uint32_t i = 0; i < count && pwr_ink_ready(ink); i += batch)
            stamp_batch(&stamp, i, MIN(i + batch, count));
    } else {
        for (uint32_t i = 0; i < count && pwr_canvas_slice(ink->canvas); i++)
            draw_separately(&stamp, pwr_matches_get(&stamp.matches, i));
    }
    pwr_matches_finish(&stamp.matches);
}
