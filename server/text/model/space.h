/* The units in which some text is measured, and the zooms at which it shows. */
#pragma once

#include "codec/paint/model/record.h"
#include "raster/geometry/vector.h"

/* min <= zoom < max, in CSS pixels per scene unit. Unlike a draw's range, it can be empty. */
struct pwr_zooms {
    float min, max;
};

#define PWR_ALL_ZOOMS ((struct pwr_zooms){0, INFINITY})

static inline struct pwr_zooms pwr_zooms_of(struct pwr_zoom_range range)
{
    return (struct pwr_zooms){range.min, range.max == 0 ? INFINITY : range.max};
}

static inline struct pwr_zooms pwr_zooms_intersect(struct pwr_zooms a, struct pwr_zooms b)
{
    return (struct pwr_zooms){MAX(a.min, b.min), MIN(a.max, b.max)};
}

static inline bool pwr_zooms_are_empty(struct pwr_zooms zooms)
{
    return !(zooms.min < zooms.max);
}

static inline bool pwr_zooms_equal(struct pwr_zooms a, struct pwr_zooms b)
{
    return a.min == b.min && a.max == b.max;
}

static inline bool pwr_zooms_contain(struct pwr_zooms zooms, double zoom)
{
    return (float)zoom >= zooms.min && (float)zoom < zooms.max;
}

struct pwr_text_space {
    bool is_pinned; /* lengths are CSS pixels about `pin`, and not scene units */
    bool is_label;  /* it is decluttered */
    struct pwr_zooms zooms;
    pwr_vector pin; /* in the scene; zero unless it is pinned */
};

static inline bool pwr_text_space_follows_zoom(const struct pwr_text_space *space)
{
    return space->is_pinned || !pwr_zooms_equal(space->zooms, PWR_ALL_ZOOMS);
}

/* True if text in the two can be read together. */
static inline bool pwr_text_spaces_meet(const struct pwr_text_space *a,
                                        const struct pwr_text_space *b)
{
    return a->is_pinned == b->is_pinned && a->pin[X] == b->pin[X] && a->pin[Y] == b->pin[Y] &&
           !pwr_zooms_are_empty(pwr_zooms_intersect(a->zooms, b->zooms));
}

/* `zoom` is the view's along x and y. */
static inline struct pwr_matrix pwr_text_space_to_scene(const struct pwr_text_space *space,
                                                        pwr_vector zoom)
{
    if (!space->is_pinned)
        return PWR_MATRIX_IDENTITY;
    return (struct pwr_matrix){1 / zoom[X], 0, 0, 1 / zoom[Y], space->pin[X], space->pin[Y]};
}
