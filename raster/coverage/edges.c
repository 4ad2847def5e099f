#include "raster/coverage/edges.h"

/* Those who read a vector of points at a time may go this far past the last. */
#define SPARE_POINTS 32

struct pen {
    struct pwr_edges *edges;
    struct pwr_matrix matrix;
    struct pwr_box window;
    int32_t top_snap; /* crossings of the top round to a multiple of this; 0 to ignore them */
};

static struct pen begin(struct pwr_edges *edges, const struct pwr_matrix *matrix,
                        struct pwr_irect window, int32_t top_snap)
{
    edges->width = window.right - window.left;
    edges->height = window.bottom - window.top;
    edges->points.count = edges->top_changes.count = 0;
    edges->crosses_top = false;
    (void)pwr_array_extend(&edges->top_changes, (uint32_t)edges->width + 2);
    return (struct pen){edges,
                        pwr_matrix_scaled(pwr_matrix_shifted(*matrix, -window.left, -window.top),
                                          PWR_EDGE_ONE, PWR_EDGE_ONE),
                        {0, 0, edges->width * PWR_EDGE_ONE, edges->height * PWR_EDGE_ONE},
                        top_snap};
}

static void end(struct pwr_edges *edges)
{
    (void)pwr_array_extend(&edges->points, SPARE_POINTS);
    edges->points.count -= SPARE_POINTS;
}

static inline bool is_inside(const struct pen *pen, struct pwr_vector point)
{
    return point.x >= 0 && point.y >= 0 && point.x <= pen->window.right &&
           point.y <= pen->window.bottom;
}

static inline struct pwr_edge_point to_fixed(struct pwr_vector point)
{
    return (struct pwr_edge_point){(int32_t)(point.x + 0.5), (int32_t)(point.y + 0.5)};
}

static inline void jump_to(struct pwr_edges *edges, struct pwr_vector point)
{
    struct pwr_edge_point fixed = to_fixed(point);
    *pwr_array_push(&edges->points) = (struct pwr_edge_point){~fixed.x, fixed.y};
}

/* Right of where an edge comes down through the top, there is one winding less. */
static void cross_top(const struct pen *pen, double crossing, int32_t direction)
{
    if (!pen->top_snap)
        return;
    int32_t x = (int32_t)(pwr_clamp(crossing, 0, pen->window.right) + 0.5);
    x = (x + pen->top_snap / 2) & -pen->top_snap;
    uint32_t *changes = pen->edges->top_changes.items + (x >> PWR_EDGE_BITS);
    int32_t deferred = x % PWR_EDGE_ONE;
    changes[0] -= direction * (PWR_EDGE_ONE - deferred);
    changes[1] -= direction * deferred;
    pen->edges->crosses_top = true;
}

/* Where the line from `near` to `far` reaches `x`. Exact if `near` lies there. */
static struct pwr_vector at_x(struct pwr_vector near, struct pwr_vector far, double x)
{
    return (struct pwr_vector){x, near.y + (x - near.x) / (far.x - near.x) * (far.y - near.y)};
}

static struct pwr_vector at_y(struct pwr_vector near, struct pwr_vector far, double y)
{
    return (struct pwr_vector){near.x + (y - near.y) / (far.y - near.y) * (far.x - near.x), y};
}

static struct pwr_vector cut_at_sides(const struct pen *pen, struct pwr_vector point,
                                      struct pwr_vector other)
{
    double x = pwr_clamp(point.x, 0, pen->window.right);
    return pwr_box_nearest(pen->window, x == point.x ? point : at_x(other, point, x));
}

/* Cut from the upper end, so that an edge which two contours share is cut alike. */
static void add_cut_edge(const struct pen *pen, struct pwr_vector from, struct pwr_vector to)
{
    bool downward = from.y < to.y || (from.y == to.y && from.x < to.x);
    struct pwr_vector upper = downward ? from : to;
    struct pwr_vector lower = downward ? to : from;
    if (lower.y < 0 || upper.y > pen->window.bottom)
        return;
    if (upper.y < 0) {
        upper = at_y(lower, upper, 0);
        cross_top(pen, upper.x, downward ? 1 : -1);
    }
    if (lower.y > pen->window.bottom)
        lower = at_y(upper, lower, pen->window.bottom);
    if (MAX(upper.x, lower.x) < 0 || MIN(upper.x, lower.x) > pen->window.right)
        return;

    struct pwr_vector ends[] = {cut_at_sides(pen, upper, lower), cut_at_sides(pen, lower, upper)};
    if (!is_inside(pen, from))
        jump_to(pen->edges, ends[!downward]);
    *pwr_array_push(&pen->edges->points) = to_fixed(ends[downward]);
}

/* The last point that was added is `from`, if that is inside. */
static inline void add_edge(const struct pen *pen, struct pwr_vector from, struct pwr_vector to)
{
    if (is_inside(pen, to) && is_inside(pen, from))
        *pwr_array_push(&pen->edges->points) = to_fixed(to);
    else if (pwr_box_touches(pen->window, pwr_box_include(pwr_box_at(from), to)) ||
             (from.y < 0) != (to.y < 0))
        add_cut_edge(pen, from, to);
}

/* Adds the points from `index` on, for as long as they are inside. Returns the next one. */
static inline uint32_t add_inner_points(const struct pen *pen, const struct pwr_vector *points,
                                        uint32_t index, uint32_t end)
{
    const struct pen local = *pen;
    uint32_t room = MIN(end - index, 4096);
    struct pwr_edge_point *next = pwr_array_extend(&local.edges->points, room);
    for (uint32_t stop = index + room; index < stop; index++) {
        struct pwr_vector point = pwr_vector_map(&local.matrix, points[index]);
        if (!is_inside(&local, point))
            break;
        *next++ = to_fixed(point);
    }
    local.edges->points.count = (uint32_t)(next - local.edges->points.items);
    return index;
}

/* From `from` through the points from `index` up to `end`. Returns where that ends. */
static struct pwr_vector add_run(const struct pen *pen, const struct pwr_polygon *polygon,
                                 struct pwr_vector from, uint32_t index, uint32_t end)
{
    if (is_inside(pen, from))
        jump_to(pen->edges, from);
    while (index < end && !pwr_scratch_exhausted) {
        uint32_t next =
            is_inside(pen, from) ? add_inner_points(pen, polygon->points, index, end) : index;
        bool leaves = next == index;
        struct pwr_vector to = pwr_vector_map(&pen->matrix, polygon->points[next - !leaves]);
        if (leaves) {
            add_edge(pen, from, to);
            next = pwr_polygon_next(polygon, index, end, &pen->matrix, pen->window);
        }
        from = to;
        index = next;
    }
    return from;
}

void pwr_edges_of_area(struct pwr_edges *edges, const struct pwr_polygon *polygon,
                       const struct pwr_matrix *matrix, struct pwr_irect window, bool antialias)
{
    struct pen pen = begin(edges, matrix, window, antialias ? 1 : PWR_EDGE_ONE);
    for (uint32_t i = 0; i < polygon->contour_count && !pwr_scratch_exhausted; i++) {
        struct pwr_contour contour = polygon->contours[i];
        uint32_t stop = contour.first + contour.count;
        if (contour.count > 2)
            add_run(&pen, polygon, pwr_vector_map(&pen.matrix, polygon->points[stop - 1]),
                    contour.first, stop);
    }
    end(edges);
}

/* Moves `tip` away from `other` by as much as a cap would cover. */
static struct pwr_vector extend(struct pwr_vector tip, struct pwr_vector other, enum pwr_cap cap,
                                double side)
{
    if (cap == PWR_CAP_BUTT)
        return tip;
    struct pwr_vector away = pwr_vector_subtract(tip, other);
    away = away.x == 0 && away.y == 0 ? (struct pwr_vector){side, 0} : pwr_vector_normalize(away);
    return pwr_vector_step(tip, away, PWR_EDGE_ONE * (cap == PWR_CAP_SQUARE ? 0.5 : M_PI / 8));
}

static void add_line(const struct pen *pen, const struct pwr_polygon *lines,
                     struct pwr_contour contour, enum pwr_cap cap)
{
    uint32_t last = contour.first + contour.count - 1;
    uint32_t inward = contour.count > 1;
    const uint32_t indices[] = {contour.first, contour.first + inward, last - inward, last};
    struct pwr_vector points[4];
    for (int i = 0; i < 4; i++)
        points[i] = pwr_vector_map(&pen->matrix, lines->points[indices[i]]);
    struct pwr_vector from =
        add_run(pen, lines, extend(points[0], points[1], cap, -1), contour.first + 1, last);
    add_edge(pen, from, extend(points[3], points[2], cap, 1));
}

void pwr_edges_of_lines(struct pwr_edges *edges, const struct pwr_polygon *lines,
                        const struct pwr_matrix *matrix, struct pwr_irect window, enum pwr_cap cap)
{
    struct pen pen = begin(edges, matrix, window, 0);
    for (uint32_t i = 0; i < lines->contour_count && !pwr_scratch_exhausted; i++) {
        struct pwr_contour contour = lines->contours[i];
        if (contour.count > 0)
            add_line(&pen, lines, contour, contour.closed ? PWR_CAP_BUTT : cap);
    }
    end(edges);
}
