/*
 * A chunk of a point cloud: a counted, immutable entry of the transfer cache. Any thread.
 *
 * A producer fills one in any order. The server makes its own from that, without the points that
 * are not finite, sorted by place and under a tree of bounds.
 */
#pragma once

#include "codec/base/geometry.h"
#include "codec/base/object.h"
#include "codec/paint/data/chunk_tree.h"

/* These bits travel on the wire. */
enum {
    PWR_POINTS_HAVE_VALUES = 1 << 0,
    PWR_POINTS_HAVE_CATEGORIES = 1 << 1,
    PWR_POINTS_BITS = 2,
};

/* The start of the entry's bytes. The columns follow it. */
struct pwr_points_header {
    uint32_t count; /* at most PWR_MAX_CHUNK_ITEMS */
    uint32_t flags;
    double origin_x, origin_y; /* added to each position, so that floats suffice far from zero */
};

struct pwr_point_columns {
    float *x, *y;
    float *values;       /* may be NULL */
    uint8_t *categories; /* may be NULL */
};

struct pwr_points {
    struct pwr_object object;
    struct pwr_point_columns columns;

    /* Only in the server's. */
    struct pwr_chunk_tree tree;
    struct pwr_rect *bounds; /* of each node, from the origin */
    float min_value, max_value;

    struct pwr_points_header header;
};

/* Of the entry, from its header on. */
size_t pwr_points_size(uint32_t count, uint32_t flags);

/* Where the columns lie in an entry's bytes. */
struct pwr_point_columns pwr_points_columns(void *entry, uint32_t count, uint32_t flags);

/* The caller fills in the columns, and the origin if it wants one. */
struct pwr_points *pwr_points_create(uint32_t count, uint32_t flags);

/*
 * The server's chunk for a producer's. Indexing it again changes nothing, so a stored scene comes
 * back the same. Returns NULL, and sets `error`, if `budget` cannot pay for it.
 */
struct pwr_points *pwr_points_index(const struct pwr_points_header *header,
                                    struct pwr_point_columns columns, struct pwr_budget *budget,
                                    struct pwr_error *error);

/* Of all points in a server's chunk that has some, from its origin. */
static inline struct pwr_rect pwr_points_root_bounds(const struct pwr_points *points)
{
    return points->bounds[pwr_chunk_tree_node_count(&points->tree) - 1];
}
