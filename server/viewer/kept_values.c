#include "server/viewer/kept_values.h"

/* One direction of a view. */
struct side {
    double scale;
    int64_t offset;
    int32_t size;
};

/* `is_upward` if the axis starts at the far edge of the scene, as y does. */
static struct side move_side(struct side side, struct pwr_axis_basis basis,
                             const struct pwr_axis *axis, double length, bool is_upward)
{
    bool is_same = basis.start == axis->start && basis.end == axis->end && basis.length == length;
    if (basis.length == 0 || !axis->present || is_same)
        return side;
    double start = pwr_axis_fraction_of(axis, basis.start);
    double end = pwr_axis_fraction_of(axis, basis.end);
    double pixels = side.scale * basis.length / (end - start);
    double scale = pixels / length;
    if (!(pixels >= side.size && pixels <= PWR_VIEW_MAX_OFFSET && scale >= PWR_VIEW_MIN_SCALE &&
          scale <= PWR_VIEW_MAX_SCALE))
        return side;
    double offset = (double)side.offset + (is_upward ? 1 - end : start) * pixels;
    return (struct side){scale, pwr_snap(fmax(fmin(offset, pixels - side.size), 0)), side.size};
}

struct pwr_view pwr_view_keep_values(const struct pwr_view *view, struct pwr_axis_basis x,
                                     struct pwr_axis_basis y, const struct pwr_scene *scene)
{
    struct pwr_scale scale = pwr_view_scale(view);
    struct side across = move_side((struct side){scale.x, view->left, view->width}, x,
                                   &scene->axes.x, scene->width, false);
    struct side down = move_side((struct side){scale.y, view->top, view->height}, y, &scene->axes.y,
                                 scene->height, true);
    struct pwr_view moved = *view;
    moved.scale = across.scale;
    moved.scale_y = down.scale;
    moved.left = across.offset;
    moved.top = down.offset;
    moved.window.left += moved.left - view->left;
    moved.window.top += moved.top - view->top;
    return moved;
}
