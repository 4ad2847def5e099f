#include "server/viewer/plan.h"

/* Lengths are device pixels. The first five are Chromium's. */
enum {
    SKEWPORT_SECONDS = 1,
    MAX_SKEW = 2000,
    BORDER_PERCENT = 15,
    MAX_BORDER = 312,
    INTEREST_DISTANCE = 3000,

    FLING_SPEED = 2000, /* a second; faster than this, low resolution goes ahead */
    LOW_RESOLUTION_DIVISOR = 4,
    MAX_PREPAINT = 256,
    MAX_CANDIDATES = 4096, /* for prepaint, before they are ranked */
    MAX_OCCLUDERS = 32,
};

/* One resolution. A cell falls in the bin of the first zone that it touches. */
struct pass {
    struct pwr_view view;
    struct pwr_irect zones[PWR_BIN_COUNT];
    bool low_resolution;
};

/* What the opaque layers above hide. Layers that pan together share one of these. */
struct occlusion {
    size_t count;
    struct pwr_irect rects[MAX_OCCLUDERS];
};

struct planner {
    const struct pwr_tree *tree;
    GArray *planned;
    size_t visible, candidates;
};

static struct pwr_irect bounds_of(const struct pwr_view *view)
{
    return (struct pwr_irect){0, 0, view->width, view->height};
}

static struct pwr_irect outset(struct pwr_irect rect, int32_t x, int32_t y)
{
    return (struct pwr_irect){rect.left - x, rect.top - y, rect.right + x, rect.bottom + y};
}

/* The viewport, its border, and where its velocity takes it. `ratio` scales pixel lengths. */
static struct pwr_irect soon_zone(const struct pwr_view *view, struct pwr_point velocity,
                                  double ratio)
{
    int32_t border = MIN(MAX(view->width, view->height) * BORDER_PERCENT / 100, MAX_BORDER);
    int32_t x = (int32_t)(ratio * pwr_clampf(velocity.x * SKEWPORT_SECONDS, -MAX_SKEW, MAX_SKEW));
    int32_t y = (int32_t)(ratio * pwr_clampf(velocity.y * SKEWPORT_SECONDS, -MAX_SKEW, MAX_SKEW));
    return (struct pwr_irect){MIN(x, -border), MIN(y, -border), view->width + MAX(x, border),
                              view->height + MAX(y, border)};
}

/* The nearest power of two at which `far_edge`, in pixels at `scale`, is still drawn. */
static double stand_in_scale(double scale, int64_t far_edge)
{
    double nearest = exp2(round(log2(scale)));
    return (double)far_edge * nearest / scale > PWR_VIEW_MAX_OFFSET ? nearest / 2 : nearest;
}

/*
 * The same part of the scene, for stand-in tilings. Their scales are powers of two, so that viewers
 * share them. The `divisor` lowers the pixel ratio and not the zoom, so that coarse tiles have the
 * same detail as sharp ones, and labels of the same size. A direction that does not zoom is kept.
 */
static struct pwr_view stand_in(const struct pwr_view *view, enum pwr_axes_zoom zoom,
                                double divisor)
{
    struct pwr_scale scale = pwr_view_scale(view);
    struct pwr_view rescaled = *view;
    double x = zoom == PWR_ZOOM_Y ? scale.x : stand_in_scale(scale.x, view->left + view->width);
    double y = zoom == PWR_ZOOM_X ? scale.y : stand_in_scale(scale.y, view->top + view->height);
    rescaled.scale = x / divisor;
    rescaled.scale_y = y / divisor;
    rescaled.pixel_ratio = scale.pixel_ratio / divisor;
    double across = rescaled.scale / scale.x;
    double down = rescaled.scale_y / scale.y;
    rescaled.left = (int64_t)floor((double)view->left * across);
    rescaled.top = (int64_t)floor((double)view->top * down);
    rescaled.width = (int32_t)ceil(view->width * across) + 1;
    rescaled.height = (int32_t)ceil(view->height * down) + 1;
    rescaled.window.left += rescaled.left - view->left;
    rescaled.window.top += rescaled.top - view->top;
    return rescaled;
}

static struct pass high_pass(const struct pwr_plan_params *params, enum pwr_axes_zoom zoom)
{
    struct pass pass = {.view = params->view};
    if (params->gesture)
        pass.view = stand_in(&params->view, zoom, 1);
    struct pwr_irect visible = bounds_of(&pass.view);
    pass.zones[PWR_BIN_NOW] = visible;
    if (!params->gesture && params->max_cells > 0) {
        pass.zones[PWR_BIN_SOON] = soon_zone(&pass.view, params->velocity, 1);
        pass.zones[PWR_BIN_EVENTUALLY] = outset(visible, INTEREST_DISTANCE, INTEREST_DISTANCE);
    }
    return pass;
}

static struct pass low_pass(const struct pwr_plan_params *params, enum pwr_axes_zoom zoom)
{
    struct pass pass = {.view = stand_in(&params->view, zoom, LOW_RESOLUTION_DIVISOR),
                        .low_resolution = true};
    struct pwr_irect visible = bounds_of(&pass.view);
    struct pwr_irect around = outset(visible, pass.view.width / 2, pass.view.height / 2);
    if (params->gesture) {
        pass.zones[PWR_BIN_NOW] = visible;
        pass.zones[PWR_BIN_SOON] = around;
    } else if (hypotf(params->velocity.x, params->velocity.y) > FLING_SPEED) {
        pass.zones[PWR_BIN_SOON] =
            soon_zone(&pass.view, params->velocity, pass.view.scale / params->view.scale);
    } else {
        pass.zones[PWR_BIN_EVENTUALLY] = around;
    }
    return pass;
}

static size_t list_passes(const struct pwr_plan_params *params, const struct pwr_scene *scene,
                          struct pass passes[2])
{
    if (params->view.width == 0 || params->view.height == 0)
        return 0;
    passes[0] = high_pass(params, scene->axes.zoom);
    passes[1] = low_pass(params, scene->axes.zoom);
    return params->max_cells > 0 ? 2 : 1;
}

/* The cells of one layer in each zone. */
static void find_cells(const struct pass *pass, const struct pwr_scene *scene,
                       const struct pwr_layer *layer, const struct pwr_placement *placement,
                       struct pwr_irect cells[PWR_BIN_COUNT])
{
    bool pans = !pwr_view_holds_still(&pass->view, scene, layer);
    /* A viewer that has all of a layer in view can shrink that, and needs no coarser copy. */
    bool skip = layer->record_count == 0 ||
                (pass->low_resolution &&
                 (!pans || pwr_irect_contains(bounds_of(&pass->view), placement->clip)));
    /* Nor does a still document, whose full-resolution prepaint reaches much further. */
    bool document = pass->low_resolution && placement->clip.left >= 0 &&
                    placement->clip.right <= pass->view.width;
    /* A viewer's window may have a margin outside its viewport. A snapshot's spans many bands. */
    bool is_in_window = layer->options.anchor && pass->view.interactive;
    for (int bin = 0; bin < PWR_BIN_COUNT; bin++) {
        bool none =
            skip || (bin != PWR_BIN_NOW && !pans) || (bin == PWR_BIN_EVENTUALLY && document);
        struct pwr_irect zone = is_in_window ? placement->clip : pass->zones[bin];
        cells[bin] = none ? (struct pwr_irect){0} : pwr_placement_cells(placement, zone);
    }
}

static bool is_hidden(const struct occlusion *occlusion, struct pwr_irect rect)
{
    for (size_t i = 0; i < occlusion->count && !pwr_irect_is_empty(rect); i++) {
        struct pwr_irect cover = occlusion->rects[i];
        if (cover.left <= rect.left && cover.right >= rect.right) {
            rect.top = cover.top <= rect.top ? MAX(rect.top, cover.bottom) : rect.top;
            rect.bottom = cover.bottom >= rect.bottom ? MIN(rect.bottom, cover.top) : rect.bottom;
        } else if (cover.top <= rect.top && cover.bottom >= rect.bottom) {
            rect.left = cover.left <= rect.left ? MAX(rect.left, cover.right) : rect.left;
            rect.right = cover.right >= rect.right ? MIN(rect.right, cover.left) : rect.right;
        }
    }
    return pwr_irect_is_empty(rect);
}

/* Visible cells go from the middle outward, and the others by their gap from the viewport. */
static int64_t distance_of(const struct pass *pass, struct pwr_irect cell, enum pwr_bin bin)
{
    const struct pwr_view *view = &pass->view;
    if (bin == PWR_BIN_NOW)
        return abs(cell.left + cell.right - view->width) +
               abs(cell.top + cell.bottom - view->height);
    return MAX(0, MAX(cell.left - view->width, -cell.right)) +
           MAX(0, MAX(cell.top - view->height, -cell.bottom));
}

static bool is_in_earlier_bin(const struct pwr_irect *cells, const struct pwr_planned_cell *want)
{
    struct pwr_irect cell = {want->column, want->row, want->column + 1, want->row + 1};
    for (enum pwr_bin bin = PWR_BIN_NOW; bin < want->bin; bin++) {
        if (pwr_irect_contains(cells[bin], cell))
            return true;
    }
    return false;
}

/* The caller fills in all of `want` but its column, row and distance. */
static void add_cells(struct planner *planner, const struct pass *pass,
                      const struct pwr_placement *placement, const struct occlusion *occlusion,
                      const struct pwr_irect *cells, struct pwr_planned_cell want)
{
    bool visible = want.bin == PWR_BIN_NOW;
    size_t *count = visible ? &planner->visible : &planner->candidates;
    size_t most = visible ? PWR_PLAN_MAX_VISIBLE : MAX_CANDIDATES;
    struct pwr_irect range = cells[want.bin];
    for (want.row = range.top; want.row < range.bottom && *count <= most; want.row++) {
        for (want.column = range.left; want.column < range.right; want.column++) {
            struct pwr_irect bounds = pwr_placement_cell_bounds(placement, want.column, want.row);
            if (is_in_earlier_bin(cells, &want) ||
                is_hidden(occlusion, pwr_irect_intersect(bounds, placement->clip)))
                continue;
            want.distance = distance_of(pass, bounds, want.bin);
            g_array_append_val(planner->planned, want);
            ++*count;
        }
    }
}

static void plan_bin(struct planner *planner, const struct pass *pass, enum pwr_bin bin)
{
    const struct pwr_scene *scene = planner->tree->scene;
    struct occlusion occlusions[3] = {{0}};
    for (size_t i = scene->layer_count; !pwr_irect_is_empty(pass->zones[bin]) && i-- > 0;) {
        const struct pwr_layer *layer = &scene->layers[i];
        struct occlusion *occlusion = &occlusions[layer->fixed && pass->view.interactive];
        if (layer->options.anchor) { /* it moves against all others when the window is resized */
            occlusion = &occlusions[2];
            occlusion->count = 0;
        }
        struct pwr_placement placement = pwr_view_place(&pass->view, scene, layer);
        struct pwr_irect cells[PWR_BIN_COUNT];
        find_cells(pass, scene, layer, &placement, cells);
        add_cells(planner, pass, &placement, occlusion, cells,
                  (struct pwr_planned_cell){.scale = placement.scale,
                                            .layer = (uint32_t)i,
                                            .bin = bin,
                                            .low_resolution = pass->low_resolution});

        struct pwr_irect opaque = pwr_placement_inside(&placement, planner->tree->layers[i].opaque);
        if (placement.alpha == 255 && occlusion->count < MAX_OCCLUDERS &&
            !pwr_irect_is_empty(opaque) && !pwr_irect_is_empty(cells[bin]))
            occlusion->rects[occlusion->count++] = opaque;
    }
}

static int compare_cells(const void *first, const void *second)
{
    const struct pwr_planned_cell *a = first;
    const struct pwr_planned_cell *b = second;
    if (a->bin != b->bin)
        return a->bin < b->bin ? -1 : 1;
    if (a->low_resolution != b->low_resolution)
        return a->low_resolution ? -1 : 1;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

bool pwr_plan(const struct pwr_plan_params *params, const struct pwr_tree *tree, GArray *planned)
{
    struct planner planner = {.tree = tree, .planned = planned};
    struct pass passes[2];
    size_t pass_count = list_passes(params, tree->scene, passes);
    for (enum pwr_bin bin = PWR_BIN_NOW; bin < PWR_BIN_COUNT; bin++) {
        for (size_t i = 0; i < pass_count; i++)
            plan_bin(&planner, &passes[i], bin);
    }
    g_array_sort(planned, compare_cells);
    size_t most = CLAMP(params->max_cells, planner.visible, planner.visible + MAX_PREPAINT);
    g_array_set_size(planned, MIN(planned->len, most));
    return planner.visible <= PWR_PLAN_MAX_VISIBLE;
}

uint64_t pwr_plan_signature(const struct pwr_plan_params *params, const struct pwr_tree *tree)
{
    struct pass passes[2];
    size_t pass_count = list_passes(params, tree->scene, passes);
    uint64_t head[] = {tree->layout, params->max_cells, params->gesture};
    uint64_t signature = XXH3_64bits(head, sizeof head);
    for (const struct pass *pass = passes; pass < passes + pass_count; pass++) {
        struct pwr_scale scale = pwr_view_scale(&pass->view);
        signature = XXH3_64bits_withSeed(&scale, sizeof scale, signature);
        for (size_t i = 0; i < tree->scene->layer_count; i++) {
            const struct pwr_layer *layer = &tree->scene->layers[i];
            struct pwr_placement placement = pwr_view_place(&pass->view, tree->scene, layer);
            struct pwr_irect cells[PWR_BIN_COUNT];
            find_cells(pass, tree->scene, layer, &placement, cells);
            signature = XXH3_64bits_withSeed(cells, sizeof cells, signature);
        }
    }
    return signature;
}
