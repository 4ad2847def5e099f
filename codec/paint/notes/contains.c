#include "codec/paint/notes/contains.h"

/* By then a part of a curve is straight, to the precision of its points. */
#define MAX_SPLITS 24

/* A control point of a rational curve, multiplied by its weight. The point in question is at 0. */
struct control {
    double x, y, weight;
};

struct winding {
    int count;
    bool is_on_edge;
    int64_t steps;
};

static void add_line(struct winding *winding, struct control from, struct control to)
{
    double side = from.x * to.y - from.y * to.x;
    winding->is_on_edge |= side == 0 && from.x * to.x + from.y * to.y <= 0;
    winding->count += from.y <= 0 && to.y > 0 && side > 0;
    winding->count -= from.y > 0 && to.y <= 0 && side < 0;
    winding->steps++;
}

static bool surround_origin(const struct control *controls, int count)
{
    bool left = false;
    bool right = false;
    bool above = false;
    bool below = false;
    for (int i = 0; i < count; i++) {
        left |= controls[i].x <= 0;
        right |= controls[i].x >= 0;
        above |= controls[i].y <= 0;
        below |= controls[i].y >= 0;
    }
    return left && right && above && below;
}

/* A curve winds about a point outside its controls' box just as its chord does. */
static void add_curve(struct winding *winding, const struct control *controls, int count,
                      int splits)
{
    if (count == 2 || splits == MAX_SPLITS || winding->is_on_edge ||
        !surround_origin(controls, count)) {
        add_line(winding, controls[0], controls[count - 1]);
        return;
    }
    /* De Casteljau's construction, which leaves the second half in place. */
    struct control first[4];
    struct control second[4];
    memcpy(second, controls, count * sizeof *controls);
    for (int level = 0; level < count; level++) {
        first[level] = second[0];
        for (struct control *at = second; at < second + count - 1 - level; at++)
            *at = (struct control){(at[0].x + at[1].x) / 2, (at[0].y + at[1].y) / 2,
                                   (at[0].weight + at[1].weight) / 2};
    }
    add_curve(winding, first, count, splits + 1);
    add_curve(winding, second, count, splits + 1);
}

static bool outline_contains(const struct pwr_outline *outline, double x, double y, int64_t *steps)
{
    static const int points_of_verb[] = {
        [PWR_VERB_MOVE] = 1,  [PWR_VERB_LINE] = 1,  [PWR_VERB_QUAD] = 2,
        [PWR_VERB_CONIC] = 2, [PWR_VERB_CUBIC] = 3, [PWR_VERB_CLOSE] = 0};
    struct winding winding = {0};
    const struct pwr_point *point = outline->points;
    const float *weight = outline->weights;
    struct control start = {0};
    struct control controls[4] = {{0}};
    bool has_segment = false;
    for (uint32_t i = 0; i < outline->verb_count && winding.steps < *steps; i++) {
        int count = points_of_verb[outline->verbs[i]];
        for (int j = 1; j <= count; j++, point++) {
            double share = outline->verbs[i] == PWR_VERB_CONIC && j == 1 ? *weight++ : 1;
            controls[j] = (struct control){share * (point->x - x), share * (point->y - y), share};
        }
        if (outline->verbs[i] == PWR_VERB_MOVE) {
            if (has_segment)
                add_line(&winding, controls[0], start);
            start = controls[1];
            has_segment = false;
            winding.steps++;
        } else if (count > 0) {
            add_curve(&winding, controls, count + 1, 0);
            has_segment = true;
        }
        controls[0] = controls[count];
    }
    if (has_segment)
        add_line(&winding, controls[0], start);
    *steps -= winding.steps;
    int count = outline->fill_rule & PWR_FILL_EVEN_ODD ? winding.count % 2 : winding.count;
    bool is_inverse = outline->fill_rule >= PWR_FILL_INVERSE_NONZERO;
    return *steps > 0 && (winding.is_on_edge || count != 0) != is_inverse;
}

static bool rrect_contains(const struct pwr_rrect *rrect, double x, double y)
{
    struct pwr_rect rect = rrect->rect;
    const double across[4] = {x - rect.left, rect.right - x, rect.right - x, x - rect.left};
    const double down[4] = {y - rect.top, y - rect.top, rect.bottom - y, rect.bottom - y};
    for (int corner = 0; corner < 4; corner++) {
        struct pwr_point radius = rrect->radii[corner];
        if (!(across[corner] >= 0 && down[corner] >= 0))
            return false;
        if (across[corner] < radius.x && down[corner] < radius.y &&
            hypot(1 - across[corner] / radius.x, 1 - down[corner] / radius.y) > 1)
            return false;
    }
    return true;
}

static bool oval_contains(struct pwr_rect rect, double x, double y)
{
    double u = (2 * x - rect.left - rect.right) / ((double)rect.right - rect.left);
    double v = (2 * y - rect.top - rect.bottom) / ((double)rect.bottom - rect.top);
    return u * u + v * v <= 1;
}

bool pwr_shape_contains(const struct pwr_shape *shape, double x, double y, int64_t *steps)
{
    --*steps;
    switch (shape->kind) {
    case PWR_SHAPE_RECT:
        return shape->rect.left <= x && x < shape->rect.right && shape->rect.top <= y &&
               y < shape->rect.bottom;
    case PWR_SHAPE_OVAL:
        return oval_contains(shape->rect, x, y);
    case PWR_SHAPE_RRECT:
        return rrect_contains(shape->rrect, x, y);
    case PWR_SHAPE_RING:
        return rrect_contains(shape->rrect, x, y) && !rrect_contains(shape->rrect + 1, x, y);
    case PWR_SHAPE_PATH:
        return outline_contains(&shape->path->outline, x, y, steps);
    default:
        return shape->kind == PWR_SHAPE_EVERYTHING;
    }
}
