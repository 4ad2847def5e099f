#include "raster/prepare/instances.h"

#include "codec/base/pixel.h"
#include "raster/prepare/draw.h"
#include "raster/prepare/shapes/analytic.h"
#include "raster/prepare/shapes/opaque_pixels.h"
#include "raster/prepare/shapes/shape.h"
#include "raster/prepare/walk.h"

/* Between this many instances, a heavy draw may be sliced. Long paths go in fewer. */
#define BATCH 256

/* The matches lie all over the arrays, so memory is asked for them this far ahead. */
#define PREFETCH 12

/* It pays to look for hidden circles if they would cover each pixel this often, by a sample. */
#define CROWDED_DEPTH 3
#define SIZE_SAMPLES 16

struct instanced_draw {
    struct pwr_draw_context *context;
    const struct pwr_instances *instances;
    struct pwr_matches matches;
    struct pwr_shape_style style;

    /* If the shape is a filled circle: its centre and radius in pixels, at size 1 and the origin.
     */
    pwr_vector center;
    double radius;
};

/* From the shape's units at size 1, but for the translation. */
static const struct pwr_matrix *shape_matrix(const struct instanced_draw *set)
{
    return set->instances->screen_units ? &set->context->canvas->screen.to_canvas
                                        : &set->context->matrix;
}

static struct pwr_matrix instance_matrix(const struct instanced_draw *set, uint32_t index)
{
    pwr_vector at =
        pwr_vector_map(&set->context->matrix, pwr_vector_of(set->instances->positions[index]));
    double size = set->instances->sizes ? set->instances->sizes[index] : 1;
    const struct pwr_matrix *m = shape_matrix(set);
    return (struct pwr_matrix){m->a * size, m->b * size, m->c * size, m->d * size, at[X], at[Y]};
}

/* The general case: a draw of its own, with its own shader and blur. */
static void draw_separately(const struct instanced_draw *set, uint32_t index)
{
    const struct pwr_instances *instances = set->instances;
    if (instances->sizes && instances->sizes[index] == 0)
        return;
    struct pwr_paint paint = *set->context->paint;
    if (instances->colors)
        paint.color = pwr_color_from_bytes(instances->colors[index]);
    struct pwr_matrix matrix = instance_matrix(set, index);
    struct pwr_irect bounds = set->context->bounds;
    if (!pwr_shape_is_unbounded(&instances->shape)) {
        double outset = pwr_paint_outset(&paint);
        double reach = pwr_stroke_reach(&paint.stroke) - outset + 3.0 * paint.mask_blur.sigma;
        struct pwr_box box =
            pwr_box_outset(pwr_box_of(pwr_shape_bounds(&instances->shape)), reach, reach);
        bounds = pwr_irect_intersect(
            bounds, pwr_reached_pixels(set->context->canvas, &matrix, box, outset));
    }
    struct pwr_draw draw = {.kind = PWR_DRAW_SHAPE, .paint = &paint, .shape = instances->shape};
    pwr_draw_leaf(set->context->canvas, &draw, &matrix, bounds);
}

G_ALWAYS_INLINE static inline void prefetch(const struct pwr_instances *instances, uint32_t index)
{
    __builtin_prefetch(&instances->positions[index]);
    if (instances->sizes)
        __builtin_prefetch(&instances->sizes[index]);
    if (instances->colors)
        __builtin_prefetch(&instances->colors[index]);
}

static inline pwr_vector circle_center(const struct instanced_draw *set, uint32_t index,
                                       double size)
{
    pwr_vector position = pwr_vector_of(set->instances->positions[index]);
    return pwr_vector_map(&set->context->matrix, position) + set->center * size;
}

/* Flat colours, source-over: one brush serves them all. */
static void draw_batch(const struct instanced_draw *set, uint32_t first, uint32_t end)
{
    const struct pwr_instances *instances = set->instances;
    struct pwr_draw_context *context = set->context;
    for (uint32_t i = first; i < end; i++) {
        if (i + PREFETCH < set->matches.count)
            prefetch(instances, pwr_matches_get(&set->matches, i + PREFETCH));
        uint32_t index = pwr_matches_get(&set->matches, i);
        double size = instances->sizes ? instances->sizes[index] : 1;
        if (instances->colors)
            pwr_brush_init_flat(&context->brush, pwr_pixel_premultiply(instances->colors[index]));
        if (set->radius > 0 && set->radius * size <= PWR_MAX_CIRCLE_RADIUS) {
            pwr_cover_circle(&context->blitter, circle_center(set, index, size),
                             set->radius * size);
        } else if (size > 0) {
            struct pwr_matrix matrix = instance_matrix(set, index);
            pwr_cover_shape(&context->blitter, &instances->shape, &matrix, &set->style);
        }
    }
}

/* Half the side of a square in which pwr_cover_circle wholly covers each pixel's centre. */
static double inner_reach(double radius)
{
    const double edge = 0.55; /* half of a pixel, and room for rounding */
    return MAX(sqrt(MAX(radius * radius - 1.0 / 12, 0)) - edge, 0) * (1 / G_SQRT2);
}

static struct pwr_irect inside_of_circle(pwr_vector center, double radius)
{
    double reach = inner_reach(radius);
    struct pwr_irect beyond =
        pwr_box_round_out(pwr_box_outset(pwr_box_at(center), reach + 0.5, reach + 0.5));
    return reach > 0 ? (struct pwr_irect){beyond.left + 1, beyond.top + 1, beyond.right - 1,
                                          beyond.bottom - 1}
                     : (struct pwr_irect){0};
}

static bool is_crowded(const struct instanced_draw *set, struct pwr_irect area)
{
    const float *sizes = set->instances->sizes;
    uint32_t count = set->matches.count;
    if (count < SIZE_SAMPLES)
        return false;
    double covered = 0;
    for (uint32_t i = count - SIZE_SAMPLES; i < count; i++) {
        double size = sizes ? sizes[pwr_matches_get(&set->matches, i)] : 1;
        double side = 2 * inner_reach(MIN(set->radius * size, PWR_MAX_CIRCLE_RADIUS));
        covered += side * side * count / SIZE_SAMPLES;
    }
    return covered >= CROWDED_DEPTH * (double)(area.right - area.left) * (area.bottom - area.top);
}

/* In a crowded scatter plot, later opaque circles hide nearly all of the others. */
static void drop_hidden_circles(struct instanced_draw *set)
{
    const struct pwr_instances *instances = set->instances;
    const struct pwr_draw_context *context = set->context;
    struct pwr_irect area = context->blitter.scissor;
    bool may_be_opaque = context->brush.color >> 24 == 255 || instances->colors;
    if (!set->matches.stack || context->blitter.masks || !may_be_opaque || !is_crowded(set, area))
        return;
    struct pwr_opaque_pixels opaque = pwr_opaque_pixels_create(area);
    uint32_t *items = set->matches.stack->items + set->matches.first;
    uint32_t first_kept = set->matches.count;
    for (uint32_t i = set->matches.count; i-- > 0;) {
        if (i >= PREFETCH)
            prefetch(instances, items[i - PREFETCH]);
        uint32_t index = items[i];
        double size = instances->sizes ? instances->sizes[index] : 1;
        double radius = set->radius * size;
        pwr_vector center = circle_center(set, index, size);
        double reach = MAX(radius, 0.5);
        bool is_plain = radius <= PWR_MAX_CIRCLE_RADIUS;
        if (is_plain && pwr_opaque_pixels_hide(&opaque, pwr_box_round_out(pwr_box_outset(
                                                            pwr_box_at(center), reach, reach))))
            continue;
        items[--first_kept] = index;
        if (is_plain && (!instances->colors || instances->colors[index] >> 24 == 255))
            pwr_opaque_pixels_add(&opaque, inside_of_circle(center, radius));
    }
    set->matches.count -= first_kept;
    memmove(items, items + first_kept, set->matches.count * sizeof *items);
    g_free(opaque.bits);
}

static void recognize_circle(struct instanced_draw *set)
{
    const struct pwr_shape *shape = &set->instances->shape;
    struct pwr_matrix linear = *shape_matrix(set);
    linear.e = linear.f = 0;
    pwr_vector scales = pwr_matrix_axis_scales(&linear);
    struct pwr_round_box round;
    /* Sizes would magnify a difference between the axes that is too small to see at size 1. */
    if (shape->kind != PWR_SHAPE_OVAL || set->style.style != PWR_STYLE_FILL ||
        !set->style.antialias || !pwr_round_box_of(shape, &linear, &round) ||
        fabs((shape->rect.bottom - shape->rect.top) * scales[Y] / 2 / round.radii[0] - 1) > 1e-4)
        return;
    set->radius = round.radii[0];
    set->center = (pwr_vector){round.box.left + set->radius, round.box.top + set->radius};
}

void pwr_draw_instances(struct pwr_draw_context *context, const struct pwr_instances *instances,
                        double outset)
{
    const struct pwr_paint *paint = context->paint;
    struct instanced_draw set = {
        context, instances,
        pwr_matches_find(context->canvas->rasterizer, instances->index, instances->count,
                         pwr_visible_rect(context->canvas, &context->matrix, outset)),
        .style = pwr_shape_style_of(paint, context->canvas)};
    set.style.repeated = !instances->sizes;
    recognize_circle(&set);
    bool is_flat = pwr_paint_is_flat(paint) && paint->mask_blur.sigma == 0;
    if (is_flat && set.radius > 0 && pwr_draw_context_prepare(context))
        drop_hidden_circles(&set);
    uint32_t count = set.matches.count;
    if (is_flat) {
        uint32_t batch = instances->shape.kind != PWR_SHAPE_PATH
                             ? BATCH
                             : 1 + BATCH / (1 + instances->shape.path->outline.verb_count / 16);
        for (uint32_t i = 0; i < count && pwr_draw_context_prepare(context); i += batch)
            draw_batch(&set, i, MIN(i + batch, count));
    } else {
        for (uint32_t i = 0; i < count && pwr_canvas_slice(context->canvas); i++)
            draw_separately(&set, pwr_matches_get(&set.matches, i));
    }
    pwr_matches_finish(&set.matches);
}
