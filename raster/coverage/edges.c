#include "raster/coverage/edges.h"

/* A power of two. The best of this many points is about as many times closer to a line as one. */
#define ANCHOR_CHOICES 64

struct edge_builder {
    struct pwr_edges *edges;
    struct pwr_matrix matrix;
    struct pwr_box window;
};

/* A bit for each side of the window that the point lies beyond. */
static inline unsigned sides_beyond(const struct edge_builder *builder, pwr_vector point)
{
    return pwr_vector_below(point, (pwr_vector){0, 0}) |
           pwr_vector_below(pwr_box_high(builder->window), point) << 2;
}

static inline pwr_ivector to_fixed(pwr_vector point)
{
    return __builtin_convertvector(point + 0.5, pwr_ivector);
}

static inline void jump_to(struct pwr_edges *edges, pwr_vector point)
{
    *pwr_array_push(&edges->points) = to_fixed(point) ^ (pwr_ivector) { -1, 0 };
}

static void cross_top(const struct edge_builder *builder, double crossing, bool downward)
{
    struct pwr_edges *edges = builder->edges;
    if (edges->style.hairline)
        return;
    int32_t x = (int32_t)(pwr_clamp(crossing, 0, builder->window.right) + 0.5);
    x = edges->style.antialias ? x : PWR_SNAP_TO_COLUMN(x);
    *pwr_array_push(&edges->top_crossings) = x << 1 | downward;
}

/* Where the line from `near` to `far` reaches `x`. Exact if `near` lies there. */
static pwr_vector at_x(pwr_vector near, pwr_vector far, double x)
{
    return (pwr_vector){x, near[Y] + (x - near[X]) / (far[X] - near[X]) * (far[Y] - near[Y])};
}

static pwr_vector at_y(pwr_vector near, pwr_vector far, double y)
{
    return (pwr_vector){near[X] + (y - near[Y]) / (far[Y] - near[Y]) * (far[X] - near[X]), y};
}

static pwr_vector cut_at_sides(const struct edge_builder *builder, pwr_vector point,
                               pwr_vector other)
{
    double x = pwr_clamp(point[X], 0, builder->window.right);
    return pwr_box_nearest(builder->window, x == point[X] ? point : at_x(other, point, x));
}

/* As `to_fixed` rounds, for any coordinate under 2^51. */
static inline pwr_vector rounded(pwr_vector point)
{
    pwr_vector even = point + 0x1.8p52 - 0x1.8p52;
    return even - __builtin_convertvector(point - even == 0.5, pwr_vector);
}

static inline pwr_vector swapped_if(bool swap, pwr_vector point)
{
    return swap ? (pwr_vector){point[Y], point[X]} : point;
}

/* The number of steps after which `start` is nearest to a whole number. */
static inline int nearest_to_whole(double start, double step)
{
    /* A fraction wraps round, so as a signed number it is the rounding error. */
    uint16_t fraction = (uint16_t)(int64_t)(start * 0x1p16);
    uint16_t change = (uint16_t)(int64_t)(step * 0x1p16);
    int16_t least = INT16_MAX; /* the error, with the choice in its lowest bits */
    for (int16_t choice = 0; choice < ANCHOR_CHOICES; choice++, fraction += change) {
        int16_t error = (int16_t)fraction;
        int16_t ranked = (int16_t)(((error ^ error >> 15) & -ANCHOR_CHOICES) | choice);
        least = (int16_t)MIN(least, ranked);
    }
    return least % ANCHOR_CHOICES;
}

/*
 * Rounding a cut end would tilt all of the edge, and so could move it past one of an overlap's
 * samples far from the cut. So the edge first goes to the point near `cut`, on the way to `other`,
 * that lies best on the line that an uncut edge would follow.
 */
static void add_anchor(const struct edge_builder *builder, pwr_vector from, pwr_vector to,
                       pwr_vector cut, pwr_vector other)
{
    /* From here on, X is the edge's major axis. */
    bool steep = fabs(to[Y] - from[Y]) >= fabs(to[X] - from[X]);
    cut = swapped_if(steep, cut);
    double length = swapped_if(steep, other)[X] - cut[X];
    if (builder->edges->style.hairline || !(fabs(length) > 4 * ANCHOR_CHOICES))
        return;
    from = swapped_if(steep, rounded(from));
    pwr_vector way = swapped_if(steep, rounded(to)) - from;
    pwr_vector slope = {1, way[Y] / way[X]};
    pwr_vector start = from + slope * (rounded(cut)[X] - from[X]);
    if (!(fabs(start[Y] - cut[Y]) < 2)) /* an end so far off that doubles cannot place it */
        return;
    pwr_vector step = slope * copysign(1, length);
    int best = nearest_to_whole(start[Y], step[Y]);
    if (best > 0)
        *pwr_array_push(&builder->edges->points) = to_fixed(
            pwr_box_nearest(builder->window, swapped_if(steep, start + step * (double)best)));
}

/* Cut from the upper end, so that an edge which two contours share is cut alike. */
static void add_cut_edge(const struct edge_builder *builder, pwr_vector from, pwr_vector to)
{
    bool downward = from[Y] < to[Y] || (from[Y] == to[Y] && from[X] < to[X]);
    pwr_vector upper = downward ? from : to;
    pwr_vector lower = downward ? to : from;
    if (lower[Y] < 0 || upper[Y] > builder->window.bottom)
        return;
    if (upper[Y] < 0) {
        upper = at_y(lower, upper, 0);
        cross_top(builder, upper[X], downward);
    }
    if (lower[Y] > builder->window.bottom)
        lower = at_y(upper, lower, builder->window.bottom);
    if (MAX(upper[X], lower[X]) < 0 || MIN(upper[X], lower[X]) > builder->window.right)
        return;

    pwr_vector ends[] = {cut_at_sides(builder, upper, lower), cut_at_sides(builder, lower, upper)};
    pwr_vector entering = ends[!downward];
    pwr_vector leaving = ends[downward];
    if (sides_beyond(builder, from)) {
        jump_to(builder->edges, entering);
        add_anchor(builder, from, to, entering, leaving);
    }
    if (sides_beyond(builder, to))
        add_anchor(builder, from, to, leaving, entering);
    *pwr_array_push(&builder->edges->points) = to_fixed(leaving);
}

/* The last point that was added is `from`, if that is inside. */
static inline void add_edge(const struct edge_builder *builder, pwr_vector from, pwr_vector to)
{
    if (sides_beyond(builder, from) | sides_beyond(builder, to))
        add_cut_edge(builder, from, to);
    else
        *pwr_array_push(&builder->edges->points) = to_fixed(to);
}

/* Adds the points from `index` on, for as long as they are inside. Returns the next one. */
static inline uint32_t add_inner_points(const struct edge_builder *builder,
                                        const pwr_vector *points, pwr_vector *from, uint32_t index,
                                        uint32_t end)
{
    const struct edge_builder local = *builder;
    uint32_t capacity = MIN(end - index, 4096);
    pwr_ivector *next = pwr_array_extend(&local.edges->points, capacity);
    for (uint32_t stop = index + capacity; index < stop; index++) {
        pwr_vector point = pwr_vector_map(&local.matrix, points[index]);
        if (sides_beyond(&local, point))
            break;
        *next++ = to_fixed(*from = point);
    }
    local.edges->points.count = (uint32_t)(next - local.edges->points.items);
    return index;
}

/* Passes the points from `index` on, for as long as they lie beyond the same sides as `*from`. */
static inline uint32_t skip_outer_points(const struct edge_builder *builder,
                                         const struct pwr_polygon *polygon, pwr_vector *from,
                                         uint32_t index, uint32_t end)
{
    const struct edge_builder local = *builder;
    unsigned sides = sides_beyond(builder, *from);
    while (index < end) {
        pwr_vector point = pwr_vector_map(&local.matrix, polygon->points[index]);
        if (sides_beyond(&local, point) != sides)
            break;
        *from = point;
        index = pwr_polygon_next(polygon, index, end, &local.matrix, local.window);
    }
    return index;
}

/* From `from` through the points from `index` up to `end`. Returns where that ends. */
static pwr_vector add_run(const struct edge_builder *builder, const struct pwr_polygon *polygon,
                          pwr_vector from, uint32_t index, uint32_t end)
{
    if (!sides_beyond(builder, from))
        jump_to(builder->edges, from);
    while (index < end && !pwr_scratch_exhausted) {
        uint32_t next = sides_beyond(builder, from)
                            ? skip_outer_points(builder, polygon, &from, index, end)
                            : add_inner_points(builder, polygon->points, &from, index, end);
        if (next == end)
            break;
        pwr_vector to = pwr_vector_map(&builder->matrix, polygon->points[next]);
        add_edge(builder, from, to);
        from = to;
        index = pwr_polygon_next(polygon, next, end, &builder->matrix, builder->window);
    }
    return from;
}

/* Moves `tip` away from `other` by as much as a cap would cover. */
static pwr_vector extend(pwr_vector tip, pwr_vector other, enum pwr_cap cap, double side)
{
    if (cap == PWR_CAP_BUTT)
        return tip;
    pwr_vector away = tip - other;
    away = away[X] == 0 && away[Y] == 0 ? (pwr_vector){side, 0} : pwr_vector_normalize(away);
    return tip + away * (PWR_EDGE_ONE * (cap == PWR_CAP_SQUARE ? 0.5 : M_PI / 8));
}

static void add_line(const struct edge_builder *builder, const struct pwr_polygon *lines,
                     struct pwr_contour contour, enum pwr_cap cap)
{
    uint32_t last = contour.first + contour.count - 1;
    uint32_t inward = contour.count > 1;
    const uint32_t indices[] = {contour.first, contour.first + inward, last - inward, last};
    pwr_vector points[4];
    for (int i = 0; i < 4; i++)
        points[i] = pwr_vector_map(&builder->matrix, lines->points[indices[i]]);
    pwr_vector from =
        add_run(builder, lines, extend(points[0], points[1], cap, -1), contour.first + 1, last);
    add_edge(builder, from, extend(points[3], points[2], cap, 1));
}

/* A contour that stays a pixel away adds nothing: its crossings of the top cancel each other. */
static bool misses_window(const struct edge_builder *builder, struct pwr_box bounds)
{
    return !pwr_box_touches(pwr_box_map(&builder->matrix, bounds),
                            pwr_box_outset(builder->window, PWR_EDGE_ONE, PWR_EDGE_ONE));
}

void pwr_edges_build(struct pwr_edges *edges, const struct pwr_polygon *polygon,
                     const struct pwr_matrix *matrix, struct pwr_irect window,
                     const struct pwr_scan_style *style)
{
    struct pwr_irect pixels = pwr_pixels_of(window);
    edges->style = *style;
    edges->window = window;
    edges->width = pixels.right - pixels.left;
    edges->height = pixels.bottom - pixels.top;
    edges->points.count = edges->top_crossings.count = 0;

    struct pwr_matrix shifted = pwr_matrix_shifted(*matrix, -pixels.left, -pixels.top);
    struct edge_builder builder = {
        edges,
        pwr_matrix_scaled(shifted, PWR_EDGE_ONE, PWR_EDGE_ONE),
        {0, 0, edges->width * PWR_EDGE_ONE, edges->height * PWR_EDGE_ONE}};
    for (uint32_t i = 0; i < polygon->contour_count && !pwr_scratch_exhausted; i++) {
        struct pwr_contour contour = polygon->contours[i];
        uint32_t end = contour.first + contour.count;
        if (polygon->contour_bounds && misses_window(&builder, polygon->contour_bounds[i]))
            continue;
        if (style->hairline && contour.count > 0)
            add_line(&builder, polygon, contour, contour.closed ? PWR_CAP_BUTT : style->cap);
        else if (contour.count > 2)
            add_run(&builder, polygon, pwr_vector_map(&builder.matrix, polygon->points[end - 1]),
                    contour.first, end);
    }
    (void)pwr_array_extend(&edges->points, PWR_EDGE_PADDING);
    edges->points.count -= PWR_EDGE_PADDING;
}

void pwr_edges_finish(struct pwr_edges *edges)
{
    g_free(edges->points.items);
    g_free(edges->top_crossings.items);
}
