#include "codec/scene/view.h"

#include "codec/tile/size.h"

/* Far beyond any view, and small enough that widths cannot overflow. */
#define FAR_PIXELS 1000000000

static int64_t saturate(double pixels)
{
    return (int64_t)fmin(fmax(pixels, -PWR_VIEW_MAX_OFFSET), PWR_VIEW_MAX_OFFSET);
}

int64_t pwr_snap(double pixels)
{
    return saturate(floor(pixels + 0.5));
}

static struct pwr_irect narrow(int64_t left, int64_t top, int64_t right, int64_t bottom)
{
    return (struct pwr_irect){(int32_t)CLAMP(left, -FAR_PIXELS, FAR_PIXELS),
                              (int32_t)CLAMP(top, -FAR_PIXELS, FAR_PIXELS),
                              (int32_t)CLAMP(right, -FAR_PIXELS, FAR_PIXELS),
                              (int32_t)CLAMP(bottom, -FAR_PIXELS, FAR_PIXELS)};
}

struct pwr_scale pwr_view_scale(const struct pwr_view *view)
{
    return pwr_scale_of(view->scale, view->scale_y != 0 ? view->scale_y : view->scale,
                        view->pixel_ratio != 0 ? view->pixel_ratio : 1);
}

double pwr_view_zoom(const struct pwr_view *view, const struct pwr_scene *scene)
{
    struct pwr_scale scale = pwr_view_scale(view);
    if (scene->axes.zoom == PWR_ZOOM_XY)
        return scale.zoom;
    /* The other direction's zoom says only how large the window is. */
    return (float)((scene->axes.zoom == PWR_ZOOM_X ? scale.x : scale.y) / scale.pixel_ratio);
}

static bool check_range(const char *name, double value, double min, double max,
                        struct pwr_error *error)
{
    return (value >= min && value <= max) ||
           pwr_fail(error, PWR_ERROR_LIMIT, "the %s is %g, but must be from %g to %g", name, value,
                    min, max);
}

bool pwr_view_check(struct pwr_scale scale, double left, double top, struct pwr_error *error)
{
    if (!check_range("scale", scale.x, PWR_VIEW_MIN_SCALE, PWR_VIEW_MAX_SCALE, error) ||
        !check_range("scale in y", scale.y, PWR_VIEW_MIN_SCALE, PWR_VIEW_MAX_SCALE, error) ||
        !check_range("pixel ratio", scale.pixel_ratio, PWR_VIEW_MIN_PIXEL_RATIO,
                     PWR_VIEW_MAX_PIXEL_RATIO, error))
        return false;
    if (!(fabs(left) <= PWR_VIEW_MAX_OFFSET && fabs(top) <= PWR_VIEW_MAX_OFFSET))
        return pwr_fail(error, PWR_ERROR_LIMIT, "the view starts over %.0f pixels from the origin",
                        PWR_VIEW_MAX_OFFSET);
    return true;
}

bool pwr_view_of_rect(struct pwr_view *view, struct pwr_scene_rect rect, struct pwr_scale scale,
                      struct pwr_error *error)
{
    if (!pwr_view_check(scale, rect.x * scale.x, rect.y * scale.y, error))
        return false;
    if (!(rect.width > 0 && rect.height > 0))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "there is nothing to draw in %g by %g units",
                        rect.width, rect.height);
    int64_t width = MAX(pwr_snap(rect.width * scale.x), 1);
    int64_t height = MAX(pwr_snap(rect.height * scale.y), 1);
    if (width > PWR_VIEW_MAX_EXTENT || height > PWR_VIEW_MAX_EXTENT)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "the picture would be %.0f by %.0f pixels, over the limit of %d on a side",
                        rect.width * scale.x, rect.height * scale.y, PWR_VIEW_MAX_EXTENT);
    *view = (struct pwr_view){.scale = scale.x,
                              .scale_y = scale.y,
                              .pixel_ratio = scale.pixel_ratio,
                              .left = pwr_snap(rect.x * scale.x),
                              .top = pwr_snap(rect.y * scale.y),
                              .width = (int32_t)width,
                              .height = (int32_t)height};
    pwr_view_fill_window(view);
    return true;
}

void pwr_view_fill_window(struct pwr_view *view)
{
    view->window = (struct pwr_window){view->left, view->top, view->width, view->height};
}

struct pwr_irect pwr_view_window_bounds(const struct pwr_view *view)
{
    int64_t left = view->window.left - view->left;
    int64_t top = view->window.top - view->top;
    return narrow(left, top, left + view->window.width, top + view->window.height);
}

struct pwr_irect pwr_view_scene_bounds(const struct pwr_view *view, const struct pwr_scene *scene)
{
    struct pwr_scale scale = pwr_view_scale(view);
    return narrow(-view->left, -view->top, pwr_snap(scale.x * scene->width) - view->left,
                  pwr_snap(scale.y * scene->height) - view->top);
}

/* Leaves out what the layer does not depend on, so that more views share its tiles. */
static struct pwr_scale layer_scale(const struct pwr_view *view, const struct pwr_scene *scene,
                                    const struct pwr_layer *layer)
{
    struct pwr_scale scale = pwr_view_scale(view);
    scale.zoom = pwr_view_zoom(view, scene);
    if (layer->options.anchor)
        scale.x = scale.y = scale.pixel_ratio;
    scale.x *= layer->scale;
    scale.y *= layer->scale;
    if (!layer->follows_zoom)
        scale.pixel_ratio = scale.zoom = 1;
    return scale;
}

/* How far a pan can move a layer, in pixels. */
struct travel {
    int64_t x, y;
};

/*
 * A fixed layer pans until its far edge is in the window, so that all of it can be reached. One
 * that is taller than the window, such as a sidebar, would hide a column of the scene for good, so
 * it pans sideways without limit, as under a browser's pinch zoom. One as large as the scene is an
 * overlay, whose size says nothing of its drawing, and it never moves.
 */
static struct travel travel_of(const struct pwr_view *view, const struct pwr_scene *scene,
                               const struct pwr_layer *layer)
{
    if (!layer->fixed || !view->interactive)
        return (struct travel){INT64_MAX, INT64_MAX};
    if (layer->scale * (layer->clip.right - layer->clip.left) >= scene->width &&
        layer->scale * (layer->clip.bottom - layer->clip.top) >= scene->height)
        return (struct travel){0, 0};
    struct pwr_scale scale = layer_scale(view, scene, layer);
    int64_t right =
        pwr_snap(view->scale * layer->translation_x) + pwr_snap(scale.x * layer->clip.right);
    int64_t bottom = pwr_snap(pwr_view_scale(view).y * layer->translation_y) +
                     pwr_snap(scale.y * layer->clip.bottom);
    bool is_tall =
        pwr_snap(scale.y * layer->clip.bottom) - pwr_snap(scale.y * layer->clip.top) > view->height;
    return (struct travel){is_tall ? INT64_MAX : MAX(right - view->width, 0),
                           MAX(bottom - view->height, 0)};
}

bool pwr_view_holds_still(const struct pwr_view *view, const struct pwr_scene *scene,
                          const struct pwr_layer *layer)
{
    struct travel travel = travel_of(view, scene, layer);
    return layer->options.anchor || (travel.x == 0 && travel.y == 0);
}

/*
 * Where a layer's origin lies along one side of the window, given the ends of its clip. `place` is
 * 0 for the start, 1 for the middle and 2 for the end.
 */
static int64_t align(int place, int64_t length, int64_t start, int64_t end, int64_t margin)
{
    int64_t room = length - (end - start);
    return (place == 2 ? room - margin : pwr_snap(0.5 * place * (double)room) + margin) - start;
}

static struct pwr_placement place_in_window(const struct pwr_view *view,
                                            const struct pwr_scene *scene,
                                            const struct pwr_layer *layer)
{
    const struct pwr_window *window = &view->window;
    struct pwr_irect bounds = pwr_view_window_bounds(view);
    int place = (int)layer->options.anchor - PWR_ANCHOR_TOP_LEFT;
    double ratio = pwr_view_scale(view).pixel_ratio;
    double scale = ratio * layer->scale;
    int64_t x = align(place % 3, window->width, pwr_snap(scale * layer->clip.left),
                      pwr_snap(scale * layer->clip.right), pwr_snap(ratio * layer->translation_x));
    int64_t y = align(place / 3, window->height, pwr_snap(scale * layer->clip.top),
                      pwr_snap(scale * layer->clip.bottom), pwr_snap(ratio * layer->translation_y));
    return (struct pwr_placement){.scale = layer_scale(view, scene, layer),
                                  .origin_x = bounds.left + x,
                                  .origin_y = bounds.top + y,
                                  .clip = bounds};
}

static struct pwr_placement place_in_scene(const struct pwr_view *view,
                                           const struct pwr_scene *scene,
                                           const struct pwr_layer *layer)
{
    struct travel travel = travel_of(view, scene, layer);
    return (struct pwr_placement){
        .scale = layer_scale(view, scene, layer),
        .origin_x = pwr_snap(view->scale * layer->translation_x) - MIN(view->left, travel.x),
        .origin_y =
            pwr_snap(pwr_view_scale(view).y * layer->translation_y) - MIN(view->top, travel.y),
        .clip = pwr_view_scene_bounds(view, scene)};
}

struct pwr_placement pwr_view_place(const struct pwr_view *view, const struct pwr_scene *scene,
                                    const struct pwr_layer *layer)
{
    struct pwr_placement placement = layer->options.anchor ? place_in_window(view, scene, layer)
                                                           : place_in_scene(view, scene, layer);
    struct pwr_scale scale = placement.scale;
    int64_t x = placement.origin_x;
    int64_t y = placement.origin_y;
    if (pwr_layer_is_shown(layer, view->choices))
        placement.alpha = pwr_opacity_to_alpha(layer->opacity);
    struct pwr_irect clip = {0};
    if (placement.alpha > 0 && !pwr_rect_is_empty(layer->clip) && isfinite(scale.x + scale.y))
        clip = narrow(
            x + pwr_snap(scale.x * layer->clip.left), y + pwr_snap(scale.y * layer->clip.top),
            x + pwr_snap(scale.x * layer->clip.right), y + pwr_snap(scale.y * layer->clip.bottom));
    placement.clip = pwr_irect_intersect(clip, placement.clip);
    return placement;
}

struct pwr_irect pwr_placement_inside(const struct pwr_placement *placement, struct pwr_rect rect)
{
    if (pwr_rect_is_empty(rect))
        return (struct pwr_irect){0};
    struct pwr_scale scale = placement->scale;
    struct pwr_irect inside = narrow(placement->origin_x + saturate(ceil(scale.x * rect.left)),
                                     placement->origin_y + saturate(ceil(scale.y * rect.top)),
                                     placement->origin_x + saturate(floor(scale.x * rect.right)),
                                     placement->origin_y + saturate(floor(scale.y * rect.bottom)));
    return pwr_irect_intersect(inside, placement->clip);
}

struct pwr_irect pwr_placement_cells(const struct pwr_placement *placement, struct pwr_irect area)
{
    area = pwr_irect_intersect(area, placement->clip);
    if (pwr_irect_is_empty(area))
        return (struct pwr_irect){0};
    /* The clip lies right of and below the origin, so these divisions round down. */
    return (struct pwr_irect){
        (int32_t)((area.left - placement->origin_x) / PWR_TILE_SIZE),
        (int32_t)((area.top - placement->origin_y) / PWR_TILE_SIZE),
        (int32_t)((area.right - 1 - placement->origin_x) / PWR_TILE_SIZE + 1),
        (int32_t)((area.bottom - 1 - placement->origin_y) / PWR_TILE_SIZE + 1)};
}

struct pwr_irect pwr_placement_cell_bounds(const struct pwr_placement *placement, int32_t column,
                                           int32_t row)
{
    int64_t left = placement->origin_x + (int64_t)column * PWR_TILE_SIZE;
    int64_t top = placement->origin_y + (int64_t)row * PWR_TILE_SIZE;
    return narrow(left, top, left + PWR_TILE_SIZE, top + PWR_TILE_SIZE);
}

uint32_t pwr_opacity_to_alpha(float opacity)
{
    return (uint32_t)(pwr_clampf(opacity, 0, 1) * 255 + 0.5F);
}

uint32_t pwr_scene_background(const struct pwr_scene *scene)
{
    struct pwr_color color = scene->background;
    return pwr_opacity_to_alpha(color.red * color.alpha) |
           pwr_opacity_to_alpha(color.green * color.alpha) << 8 |
           pwr_opacity_to_alpha(color.blue * color.alpha) << 16 |
           pwr_opacity_to_alpha(color.alpha) << 24;
}
