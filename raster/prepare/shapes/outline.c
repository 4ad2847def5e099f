#include "raster/prepare/shapes/outline.h"

#include "codec/base/pixel.h"
#include "codec/image/pixels.h"
#include "raster/cache/cache.h"
#include "raster/geometry/dash.h"
#include "raster/geometry/shape_outline.h"
#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/shapes/analytic.h"
#include "raster/prepare/shapes/polygon.h"

/* Past these, flattening a whole path could cost far more than flattening what each tile sees. */
#define MAX_CACHED_CURVE_EXTENT 16384 /* pixels across */
#define MAX_CACHED_STROKE_WIDTH 256   /* pixels wide */
#define MAX_CACHED_DASHES 100000

/* A path with this many verbs is culled to each tile, and never flattened whole. */
#define MIN_INDEXED_VERBS 2048

/* In flattened points: about what it costs to cache a polygon and find it again. */
#define CACHING_COST 100

/* Dashes finer than this many pixels, or more than this many across a tile, blend into a tint. */
#define FINEST_DASH 0.1
#define MAX_DASHES_ACROSS 100000

struct geometry_key {
    uint64_t path, dash;
    double scale;
    double placement[4];
    float width, miter_limit;
    uint16_t style, cap, join, unused;
};

struct index_key {
    uint64_t path;
    double tolerance;
};

/* The width in pixels at which to draw a hairline, or 0 for a true stroke. */
static double hairline_gain(const struct pwr_canvas *canvas, const struct pwr_matrix *matrix,
                            const struct pwr_shape_style *style)
{
    if (style->style != PWR_STYLE_STROKE)
        return 0;
    if (style->stroke.width == 0)
        return 1 / canvas->params.reduction;
    pwr_vector widths = pwr_matrix_axis_scales(matrix) * style->stroke.width;
    bool thin = MAX(widths[X], widths[Y]) * canvas->params.reduction <= 1 + 1e-6;
    return thin && style->antialias && !style->true_width ? (widths[X] + widths[Y]) / 2 : 0;
}

static double mean_interval(const struct pwr_dash *dash)
{
    return pwr_dash_period(dash) / dash->count;
}

static bool has_curves(const struct pwr_outline *outline)
{
    return outline->weight_count > 0 ||
           memchr(outline->verbs, PWR_VERB_QUAD, outline->verb_count) ||
           memchr(outline->verbs, PWR_VERB_CUBIC, outline->verb_count);
}

/* Decided by the draw alone, never by the cache's state, because culling moves a few points. */
static bool is_worth_caching(const struct pwr_outline *outline,
                             const struct pwr_flatten_params *params, struct pwr_box pixels,
                             bool repeated)
{
    double width = pixels.right - pixels.left;
    double height = pixels.bottom - pixels.top;
    bool curved = has_curves(outline);
    double cost = outline->point_count * (curved ? 3.0 : 0.25) * (params->stroke.width > 0 ? 8 : 1);
    if (params->stroke.dash) {
        double dashes = (width + height) / params->scale / mean_interval(params->stroke.dash);
        if (dashes * outline->verb_count > MAX_CACHED_DASHES)
            return false;
        cost += 8 * dashes;
    }
    if ((curved && MAX(width, height) > MAX_CACHED_CURVE_EXTENT) ||
        params->stroke.width * params->scale > MAX_CACHED_STROKE_WIDTH)
        return false;
    double other_tiles = (1 + width / PWR_TILE_SIZE) * (1 + height / PWR_TILE_SIZE) - 1;
    return repeated || cost * other_tiles > CACHING_COST + cost / 2;
}

static const struct pwr_cached_polygon *find_or_flatten(struct pwr_rasterizer *rasterizer,
                                                        const struct pwr_path *path,
                                                        const struct pwr_flatten_params *params)
{
    const struct pwr_matrix *placement = &params->matrix;
    const struct pwr_stroke *stroke = &params->stroke;
    struct geometry_key key = {
        path->object.serial, stroke->dash ? stroke->dash->object.serial : 0,
        params->scale,       {placement->a, placement->b, placement->c, placement->d},
        stroke->width,       stroke->miter_limit,
        params->style,       stroke->cap,
        stroke->join,        0};
    struct pwr_object_cache *cache = rasterizer->tile->cache->geometry;
    struct pwr_cached_polygon *cached = pwr_object_cache_find(cache, &key, sizeof key);
    if (!cached) {
        struct pwr_polygon polygon =
            pwr_flatten_path(&rasterizer->flattener, &path->outline, params);
        cached = pwr_cached_polygon_create(&polygon);
        pwr_object_cache_add(cache, &key, sizeof key, cached, cached->size);
    }
    return cached;
}

/*
 * A stroke with its fill depends on the total area. Dashes depend on the length of all that comes
 * before them, which an index has in the path's own units, so a placement must scale evenly.
 */
static bool is_worth_culling(const struct pwr_outline *outline,
                             const struct pwr_flatten_params *params)
{
    return outline->verb_count >= MIN_INDEXED_VERBS && params->style != PWR_STYLE_STROKE_AND_FILL &&
           (!params->stroke.dash || pwr_matrix_keeps_angles(&params->matrix));
}

static void cull(struct pwr_rasterizer *rasterizer, const struct pwr_path *path,
                 struct pwr_flatten_params *params, struct pwr_outline *outline)
{
    struct pwr_object_cache *cache = rasterizer->tile->cache->geometry;
    bool measured = params->stroke.dash;
    /* The lengths of lines are the same at every scale. */
    double scale = pwr_matrix_largest_scale(&params->matrix);
    double tolerance =
        measured && has_curves(outline) ? pwr_flatten_tolerance(params) / scale : measured;
    struct index_key key = {path->object.serial, tolerance};
    struct pwr_path_index *index = pwr_object_cache_find(cache, &key, sizeof key);
    if (!index) {
        size_t size = pwr_path_index_size(outline, measured);
        pwr_scratch_borrow(size);
        if (pwr_scratch_exhausted)
            return;
        index = pwr_path_index_create(outline, tolerance);
        pwr_object_cache_add(cache, &key, sizeof key, index, size);
    }
    struct pwr_culled_path *culled = &rasterizer->culled;
    *outline = pwr_path_cull(outline, index, &params->matrix, params->visible, culled);
    for (uint32_t i = 0; i < culled->shortcuts.count; i++)
        culled->shortcuts.items[i].length *= scale;
    params->shortcuts = (struct pwr_shortcuts){culled->shortcuts.items, culled->shortcuts.count};
    pwr_release(index);
}

/* What the canvas shows, in the shape's units, with room for a stroke that comes from outside. */
static struct pwr_box visible_part(const struct pwr_canvas *canvas, const struct pwr_matrix *matrix,
                                   double reach)
{
    struct pwr_matrix inverse;
    if (!pwr_matrix_invert(matrix, &inverse))
        return (struct pwr_box){0};
    struct pwr_box pixels = pwr_box_outset(pwr_box_of_pixels(pwr_canvas_bounds(canvas)), 2, 2);
    return pwr_box_outset(pwr_box_map(&inverse, pixels), reach, reach);
}

/* The share of the line that its dashes cover. */
static double dash_tint(const struct pwr_stroke *stroke)
{
    double drawn = 0;
    for (uint32_t i = 0; i < stroke->dash->count; i += 2)
        drawn += stroke->dash->intervals[i];
    return stroke->cap == PWR_CAP_BUTT ? drawn / pwr_dash_period(stroke->dash) : 1;
}

/* Replaces a dash too fine to draw, and returns the share of the line that it would cover. */
static double blend_fine_dash(struct pwr_flatten_params *params, struct pwr_box visible)
{
    const struct pwr_dash *dash = params->stroke.dash;
    double interval = mean_interval(dash);
    double across = visible.right - visible.left + visible.bottom - visible.top;
    if (interval * params->scale >= FINEST_DASH && across <= interval * MAX_DASHES_ACROSS)
        return 1;
    double tint = dash_tint(&params->stroke);
    params->stroke.dash = NULL;
    return tint;
}

/* The dashes of a horizontal or vertical line are boxes. Close ones would share pixels, and
 * conflate. */
static bool dashes_are_boxes(const struct pwr_shape *shape, const struct pwr_matrix *matrix,
                             const struct pwr_flatten_params *params)
{
    const struct pwr_stroke *stroke = &params->stroke;
    return shape->kind == PWR_SHAPE_LINE && stroke->dash && stroke->dash->count == 2 &&
           stroke->cap == PWR_CAP_BUTT &&
           (shape->line[0].x == shape->line[1].x || shape->line[0].y == shape->line[1].y) &&
           pwr_matrix_is_upright(matrix) && pwr_matrix_is_upright(&params->matrix) &&
           stroke->dash->intervals[1] * MIN(fabs(matrix->a), fabs(matrix->d)) >= 1;
}

static void cover_boxes(struct pwr_blitter *blitter, const struct pwr_polygon *boxes,
                        const struct pwr_matrix *matrix)
{
    for (uint32_t i = 0; i < boxes->contour_count; i++) {
        const pwr_vector *corners = boxes->points + boxes->contours[i].first;
        pwr_cover_box(blitter,
                      pwr_box_map(matrix, pwr_box_include(pwr_box_at(corners[0]), corners[2])));
    }
}

/* Has the blitter use `tinted`: a copy of its brush that covers only a share of each pixel. */
static void tint_brush(struct pwr_blitter *blitter, struct pwr_brush *tinted, double share)
{
    struct pwr_shading mask = pwr_shading_flat((struct pwr_color){.alpha = (float)share});
    *tinted = *blitter->brush;
    if (tinted->stage_count == 0)
        pwr_brush_init_flat(tinted,
                            pwr_pixel_over(tinted->color, (uint32_t)(share * 255 + 0.5), 0));
    else
        pwr_brush_mask(tinted, &mask);
    blitter->brush = tinted;
}

/*
 * Skia blends each segment of a hairline by itself, so a translucent one darkens where it crosses
 * itself. A scan's marks pile up in the same way, so the alpha moves from the colour into them.
 */
static void move_alpha_to_marks(struct pwr_blitter *blitter, struct pwr_brush *opaque,
                                struct pwr_scan_style *scan)
{
    const struct pwr_brush *brush = blitter->brush;
    if (!brush || brush->stage_count > 0 || brush->flat)
        return;
    uint32_t color = brush->color;
    scan->gain = (scan->gain * (int32_t)(color >> 24) + 127) / 255;
    pwr_pixels_unpremultiply(&color, 1);
    pwr_brush_init_flat(opaque, color | 0xff000000U);
    blitter->brush = opaque;
}

void pwr_cover_outline(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                       const struct pwr_matrix *matrix, const struct pwr_shape_style *style)
{
    struct pwr_rasterizer *rasterizer = blitter->canvas->rasterizer;
    struct pwr_outline_storage storage;
    struct pwr_outline outline = pwr_shape_outline(shape, &storage);
    /* Field by field, since GCC clears a struct of this size with a slow string instruction. */
    struct pwr_flatten_params params;
    params.matrix = style->placement ? *style->placement : PWR_MATRIX_IDENTITY;
    params.style = style->style;
    params.stroke = (struct pwr_stroke){0};
    params.scale = pwr_matrix_largest_scale(matrix);
    params.exact = false;
    params.shortcuts = (struct pwr_shortcuts){0};
    double gain = hairline_gain(blitter->canvas, matrix, style);
    if (style->style != PWR_STYLE_FILL) {
        params.stroke = style->stroke;
        params.stroke.width = gain > 0 ? 0 : style->stroke.width;
        params.stroke.dash = style->style == PWR_STYLE_STROKE ? style->stroke.dash : NULL;
        outline.fill_rule &= ~PWR_FILL_EVEN_ODD;
    }
    double reach = params.stroke.width > 0 ? pwr_stroke_reach(&params.stroke) : 0;

    struct pwr_box pixels = pwr_box_map(
        matrix, pwr_box_outset(pwr_box_map(&params.matrix, pwr_box_of(pwr_shape_bounds(shape))),
                               reach, reach));
    bool is_all_visible =
        !params.stroke.dash &&
        pwr_box_contains(pwr_box_of_pixels(pwr_canvas_bounds(blitter->canvas)), pixels);
    params.visible =
        is_all_visible ? PWR_BOX_EVERYTHING : visible_part(blitter->canvas, matrix, reach);
    double tint = params.stroke.dash ? blend_fine_dash(&params, params.visible) : 1;

    const struct pwr_cached_polygon *cached = NULL;
    if (!is_all_visible && !style->repeated && is_worth_culling(&outline, &params)) {
        cull(rasterizer, shape->path, &params, &outline);
    } else if (shape->kind == PWR_SHAPE_PATH && (!is_all_visible || style->repeated) &&
               is_worth_caching(&outline, &params, pixels, style->repeated)) {
        struct pwr_flatten_params whole = params;
        whole.visible = PWR_BOX_EVERYTHING;
        whole.exact = true;
        cached = find_or_flatten(rasterizer, shape->path, &whole);
    }
    struct pwr_polygon polygon = cached && !cached->polygon.too_complex
                                     ? cached->polygon
                                     : pwr_flatten_path(&rasterizer->flattener, &outline, &params);
    if (params.stroke.dash && polygon.undashed)
        tint = dash_tint(&params.stroke);
    /* The two rules agree where no winding is over 1, and the scanner is quicker with nonzero. */
    if (polygon.convex)
        outline.fill_rule &= ~PWR_FILL_EVEN_ODD;
    struct pwr_scan_style scan = {gain > 0,
                                  style->antialias,
                                  outline.fill_rule,
                                  style->stroke.cap,
                                  (int32_t)(gain * tint * 255 + 0.5),
                                  .convex = polygon.convex};
    if (!scan.hairline && style->antialias && dashes_are_boxes(shape, matrix, &params)) {
        cover_boxes(blitter, &polygon, matrix);
    } else {
        const struct pwr_brush *brush = blitter->brush;
        struct pwr_brush tinted;
        if (!scan.hairline && tint < 1)
            tint_brush(blitter, &tinted, tint);
        else if (scan.hairline && scan.antialias)
            move_alpha_to_marks(blitter, &tinted, &scan);
        pwr_cover_polygon(blitter, &polygon, matrix, &pixels, &scan);
        blitter->brush = brush;
    }
    pwr_release(cached);
}
