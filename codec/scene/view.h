/* Places a scene's layers in a window of device pixels, as docs/reference/viewing.md says. */
#pragma once

#include "codec/scene/layer_choices.h"
#include "codec/scene/scale.h"

#define PWR_VIEW_MIN_SCALE 1e-9
#define PWR_VIEW_MAX_SCALE 1e12
#define PWR_LAYER_MAX_SCALE 1e6
#define PWR_VIEW_MIN_PIXEL_RATIO 0.125
#define PWR_VIEW_MAX_PIXEL_RATIO 64.0
#define PWR_VIEW_MAX_EXTENT (1 << 18) /* pixels on a side */
#define PWR_VIEW_MAX_OFFSET 0x1p38    /* pixels from an origin; nothing further is drawn */

/* What anchored layers are placed in: a viewer's window, or a whole picture. Zeroed shows none. */
struct pwr_window {
    int64_t left, top; /* as those of the view */
    int32_t width, height;
};

/* A window onto the scene drawn at `scale`. */
struct pwr_view {
    double scale;       /* device pixels per scene unit */
    double scale_y;     /* the same in y, or 0 if it is no different */
    double pixel_ratio; /* device pixels per CSS pixel, or 0 for 1 */
    int64_t left, top;
    int32_t width, height;
    bool interactive; /* `fixed` layers follow `left` and `top` only as far as they must */
    struct pwr_window window;
    const struct pwr_layer_choices *choices; /* borrowed; may be NULL */
};

/* Scene units. */
struct pwr_scene_rect {
    double x, y, width, height;
};

/* The nearest whole pixel, with halves rounded up, kept within PWR_VIEW_MAX_OFFSET. */
int64_t pwr_snap(double pixels);

/* The scale of the scene in `view`, with the defaults filled in and the zoom worked out. */
struct pwr_scale pwr_view_scale(const struct pwr_view *view);

/* The zoom that the scene's zoom ranges are compared with. */
double pwr_view_zoom(const struct pwr_view *view, const struct pwr_scene *scene);

/* Fails if a view with this scale and corner would be past the limits above. */
bool pwr_view_check(struct pwr_scale scale, double left, double top, struct pwr_error *error);

/* The view that a picture of `rect` has. Fails if it is empty or past the limits above. */
bool pwr_view_of_rect(struct pwr_view *view, struct pwr_scene_rect rect, struct pwr_scale scale,
                      struct pwr_error *error);

/* The part of the view's plane that the scene covers, in pixels from the view's top left. */
struct pwr_irect pwr_view_scene_bounds(const struct pwr_view *view, const struct pwr_scene *scene);

/* Makes the view its own window. */
void pwr_view_fill_window(struct pwr_view *view);

/* The window, in pixels from the view's top left. */
struct pwr_irect pwr_view_window_bounds(const struct pwr_view *view);

/* One layer in one view. Lengths are pixels from the view's top left. */
struct pwr_placement {
    /* Names the tiling. Its pixel ratio and zoom are 1 unless the layer follows the zoom. */
    struct pwr_scale scale;
    int64_t origin_x, origin_y;
    struct pwr_irect clip; /* within the scene or the window, but not cut to the view */
    uint32_t alpha;        /* 0 to 255 */
};

/* Whether the layer is anchored or `fixed`, and no pan of this view moves it. */
bool pwr_view_holds_still(const struct pwr_view *view, const struct pwr_scene *scene,
                          const struct pwr_layer *layer);

struct pwr_placement pwr_view_place(const struct pwr_view *view, const struct pwr_scene *scene,
                                    const struct pwr_layer *layer);

/* The pixels of the view that lie wholly in `rect` (layer units) and in the clip. */
struct pwr_irect pwr_placement_inside(const struct pwr_placement *placement, struct pwr_rect rect);

/* The columns and rows of the tiles that show in `area`. */
struct pwr_irect pwr_placement_cells(const struct pwr_placement *placement, struct pwr_irect area);

/* Where one of those tiles lies. */
struct pwr_irect pwr_placement_cell_bounds(const struct pwr_placement *placement, int32_t column,
                                           int32_t row);

/* From 0..1 to 0..255. */
uint32_t pwr_opacity_to_alpha(float opacity);

/* As a pixel. */
uint32_t pwr_scene_background(const struct pwr_scene *scene);
