#include "codec/paint/model/path.h"

static void *append_array(uint8_t **end, const void *items, size_t size)
{
    void *copy = *end;
    if (size)
        memcpy(copy, items, size);
    *end += size;
    return copy;
}

size_t pwr_path_size(const struct pwr_outline *outline)
{
    return sizeof(struct pwr_path) + outline->point_count * sizeof(struct pwr_point) +
           outline->weight_count * sizeof(float) + outline->verb_count;
}

struct pwr_rect pwr_points_bounds(const struct pwr_point *points, size_t count)
{
    struct pwr_rect bounds = PWR_RECT_NOTHING;
    for (const struct pwr_point *point = points; count--; point++)
        bounds = pwr_rect_join(bounds, (struct pwr_rect){point->x, point->y, point->x, point->y});
    return bounds;
}

struct pwr_path *pwr_path_create(const struct pwr_outline *outline)
{
    struct pwr_path *path = pwr_object_create(pwr_path_size(outline), NULL);
    uint8_t *end = (uint8_t *)(path + 1);
    path->outline = *outline;
    path->outline.points =
        append_array(&end, outline->points, outline->point_count * sizeof(struct pwr_point));
    path->outline.weights =
        append_array(&end, outline->weights, outline->weight_count * sizeof(float));
    path->outline.verbs = append_array(&end, outline->verbs, outline->verb_count);
    if (outline->point_count)
        path->bounds = pwr_points_bounds(outline->points, outline->point_count);
    return path;
}

static void add_verb(struct pwr_path_builder *builder, uint8_t verb, const struct pwr_point *points,
                     unsigned count)
{
    if (!builder->verbs) {
        builder->verbs = g_array_new(false, false, sizeof(uint8_t));
        builder->points = g_array_new(false, false, sizeof(struct pwr_point));
        builder->weights = g_array_new(false, false, sizeof(float));
    }
    if (!builder->open && verb != PWR_VERB_MOVE)
        pwr_path_move(builder, builder->start);
    g_array_append_val(builder->verbs, verb);
    g_array_append_vals(builder->points, points, count);
}

void pwr_path_move(struct pwr_path_builder *builder, struct pwr_point to)
{
    add_verb(builder, PWR_VERB_MOVE, &to, 1);
    builder->start = to;
    builder->open = true;
}

void pwr_path_line(struct pwr_path_builder *builder, struct pwr_point to)
{
    add_verb(builder, PWR_VERB_LINE, &to, 1);
}

void pwr_path_quad(struct pwr_path_builder *builder, struct pwr_point control, struct pwr_point to)
{
    add_verb(builder, PWR_VERB_QUAD, (struct pwr_point[]){control, to}, 2);
}

void pwr_path_conic(struct pwr_path_builder *builder, struct pwr_point control, struct pwr_point to,
                    float weight)
{
    add_verb(builder, PWR_VERB_CONIC, (struct pwr_point[]){control, to}, 2);
    g_array_append_val(builder->weights, weight);
}

void pwr_path_cubic(struct pwr_path_builder *builder, struct pwr_point first,
                    struct pwr_point second, struct pwr_point to)
{
    add_verb(builder, PWR_VERB_CUBIC, (struct pwr_point[]){first, second, to}, 3);
}

void pwr_path_close(struct pwr_path_builder *builder)
{
    if (builder->open)
        add_verb(builder, PWR_VERB_CLOSE, NULL, 0);
    builder->open = false;
}

/* The point at an angle, `distance` radii from the oval's centre. */
static struct pwr_point oval_point(struct pwr_rect oval, double degrees, double distance)
{
    double x = distance * cos(degrees * G_PI / 180);
    double y = distance * sin(degrees * G_PI / 180);
    x = (oval.left * (1 - x) + oval.right * (1 + x)) / 2;
    y = (oval.top * (1 - y) + oval.bottom * (1 + y)) / 2;
    return (struct pwr_point){(float)CLAMP(x, -FLT_MAX, FLT_MAX),
                              (float)CLAMP(y, -FLT_MAX, FLT_MAX)};
}

void pwr_path_arc(struct pwr_path_builder *builder, struct pwr_rect oval, float start, float sweep)
{
    double from = fmodf(start, 360);
    struct pwr_point first = oval_point(oval, from, 1);
    if (builder->open)
        pwr_path_line(builder, first);
    else
        pwr_path_move(builder, first);

    int pieces = (int)ceilf(fabsf(sweep) / 90);
    for (int piece = 0; piece < pieces; piece++) {
        double step = (double)sweep / pieces;
        double weight = cos(step / 2 * G_PI / 180);
        pwr_path_conic(builder, oval_point(oval, from + (piece + 0.5) * step, 1 / weight),
                       oval_point(oval, from + (piece + 1) * step, 1), (float)weight);
    }
}

void pwr_path_add(struct pwr_path_builder *builder, const struct pwr_outline *outline)
{
    static const uint8_t point_counts[] = {
        [PWR_VERB_LINE] = 1, [PWR_VERB_QUAD] = 2, [PWR_VERB_CONIC] = 2, [PWR_VERB_CUBIC] = 3};
    const struct pwr_point *points = outline->points;
    for (uint32_t i = 0; i < outline->verb_count; i++) {
        uint8_t verb = outline->verbs[i];
        if (verb == PWR_VERB_MOVE) {
            pwr_path_move(builder, *points++);
        } else if (verb == PWR_VERB_CLOSE) {
            pwr_path_close(builder);
        } else {
            add_verb(builder, verb, points, point_counts[verb]);
            points += point_counts[verb];
        }
    }
    if (outline->weight_count)
        g_array_append_vals(builder->weights, outline->weights, outline->weight_count);
}

struct pwr_outline pwr_path_builder_outline(const struct pwr_path_builder *builder,
                                            enum pwr_fill_rule rule)
{
    if (!builder->verbs)
        return (struct pwr_outline){.fill_rule = rule};
    return (struct pwr_outline){(void *)builder->verbs->data,
                                (void *)builder->points->data,
                                (void *)builder->weights->data,
                                builder->verbs->len,
                                builder->points->len,
                                builder->weights->len,
                                rule};
}

void pwr_path_builder_clear(struct pwr_path_builder *builder)
{
    if (!builder->verbs)
        return;
    g_array_set_size(builder->verbs, 0);
    g_array_set_size(builder->points, 0);
    g_array_set_size(builder->weights, 0);
    builder->start = (struct pwr_point){0};
    builder->open = false;
}

struct pwr_path *pwr_path_builder_finish(struct pwr_path_builder *builder, enum pwr_fill_rule rule)
{
    struct pwr_outline outline = pwr_path_builder_outline(builder, rule);
    struct pwr_path *path = pwr_path_create(&outline);
    g_clear_pointer(&builder->verbs, g_array_unref);
    g_clear_pointer(&builder->points, g_array_unref);
    g_clear_pointer(&builder->weights, g_array_unref);
    *builder = (struct pwr_path_builder){0};
    return path;
}

struct pwr_rect pwr_rect_sorted(struct pwr_rect rect)
{
    return (struct pwr_rect){pwr_minf(rect.left, rect.right), pwr_minf(rect.top, rect.bottom),
                             pwr_maxf(rect.left, rect.right), pwr_maxf(rect.top, rect.bottom)};
}

/* Lowers `scale` so that two radii share a side. */
static double fit_side(double scale, double side, double first, double second)
{
    return first + second > side ? MIN(scale, side / (first + second)) : scale;
}

/* Rounds toward zero, so that radii which fit in double still fit in float. */
static float scale_radius(float radius, double scale)
{
    float scaled = (float)(radius * scale);
    return scaled > radius * scale ? nextafterf(scaled, 0) : scaled;
}

static struct pwr_point corner_or_square(float x, float y)
{
    return x > 0 && y > 0 ? (struct pwr_point){x, y} : (struct pwr_point){0, 0};
}

struct pwr_rrect pwr_rrect_make(struct pwr_rect rect, const struct pwr_point radii[4])
{
    struct pwr_rrect rrect = {.rect = pwr_rect_sorted(rect)};
    struct pwr_point *corners = rrect.radii;
    for (int i = 0; i < 4; i++)
        corners[i] = corner_or_square(radii[i].x, radii[i].y);

    double width = (double)rrect.rect.right - rrect.rect.left;
    double height = (double)rrect.rect.bottom - rrect.rect.top;
    double scale = fit_side(1, width, corners[0].x, corners[1].x);
    scale = fit_side(scale, height, corners[1].y, corners[2].y);
    scale = fit_side(scale, width, corners[2].x, corners[3].x);
    scale = fit_side(scale, height, corners[3].y, corners[0].y);
    for (int i = 0; i < 4 && scale < 1; i++)
        corners[i] =
            corner_or_square(scale_radius(corners[i].x, scale), scale_radius(corners[i].y, scale));
    return rrect;
}

bool pwr_shape_is_unbounded(const struct pwr_shape *shape)
{
    return shape->kind == PWR_SHAPE_EVERYTHING ||
           (shape->kind == PWR_SHAPE_PATH &&
            shape->path->outline.fill_rule >= PWR_FILL_INVERSE_NONZERO);
}

struct pwr_rect pwr_shape_bounds(const struct pwr_shape *shape)
{
    switch (shape->kind) {
    case PWR_SHAPE_RECT:
    case PWR_SHAPE_OVAL:
        return shape->rect;
    case PWR_SHAPE_RRECT:
        return shape->rrect->rect;
    case PWR_SHAPE_RING:
        return pwr_rect_join(shape->rrect[0].rect, shape->rrect[1].rect);
    case PWR_SHAPE_LINE:
        return pwr_points_bounds(shape->line, 2);
    case PWR_SHAPE_PATH:
        return shape->path->bounds;
    default:
        return PWR_RECT_EVERYTHING;
    }
}
