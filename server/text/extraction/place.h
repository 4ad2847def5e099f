/* Where a draw lies in a scene: in which lists, and among which other records. */
#pragma once

#include "codec/scene/labels.h"
#include "raster/geometry/vector.h"

/* One of a layer's records. */
struct pwr_placed_record {
    const struct pwr_layer *layer;
    const struct pwr_record *record;
    struct pwr_matrix matrix;       /* to the scene */
    struct pwr_box bounds;          /* in the scene, with its outset at the least zoom */
    const struct pwr_label *labels; /* its own among the layer's; may be NULL */
    const struct pwr_layer
        *lowest_beneath; /* the last layer whose fills its text is compared with */
};

static inline struct pwr_matrix pwr_layer_to_scene(const struct pwr_layer *layer)
{
    return (struct pwr_matrix){layer->scale,        0, 0, layer->scale, layer->translation_x,
                               layer->translation_y};
}

/* Some draws of a record, and the records that can hide their text, from back to front. */
struct pwr_neighbourhood {
    const struct pwr_scene *scene;
    const struct pwr_placed_record *const *records;
    uint32_t count;
    uint32_t own;           /* the index of the one with the text */
    uint32_t first, end;    /* its draws */
    struct pwr_box bounds;  /* theirs, as for a record */
    GHashTable *cover_ends; /* see pwr_cover_end */
};

struct pwr_draw_place {
    const struct pwr_draw_place *parent; /* of the draw that holds the list */
    const struct pwr_draw_list *list;
    uint32_t at;
    struct pwr_matrix matrix; /* from the list's units to the scene's, unless it is pinned */
    bool is_pinned;           /* within a pinned group, in whose CSS pixels the matrix ends */
};

/* `matrix` maps the units of the draw's list to others, in which a CSS pixel is `pixel` long. */
static inline struct pwr_matrix pwr_inner_list_matrix(const struct pwr_draw *draw,
                                                      const struct pwr_matrix *matrix, double pixel)
{
    if (draw->kind == PWR_DRAW_LAYER)
        return *matrix;
    struct pwr_matrix own = pwr_matrix_multiply(matrix, draw->matrix);
    if (draw->kind != PWR_DRAW_PINNED)
        return own;
    pwr_vector pin = pwr_vector_map(&own, (pwr_vector){draw->pinned->pin.x, draw->pinned->pin.y});
    return (struct pwr_matrix){pixel, 0, 0, pixel, pin[X], pin[Y]};
}
