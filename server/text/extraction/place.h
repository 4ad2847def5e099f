/* Where a draw lies in a scene: in which lists, and among which other records. */
#pragma once

#include "codec/scene/scene.h"
#include "raster/geometry/vector.h"

/* One of a layer's records. */
struct pwr_placed_record {
    const struct pwr_layer *layer;
    const struct pwr_record *record;
    struct pwr_matrix matrix; /* to the scene */
    struct pwr_box bounds;    /* in the scene */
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
    uint32_t own;          /* the index of the one with the text */
    uint32_t first, end;   /* its draws */
    struct pwr_box bounds; /* theirs, in the scene */
};

struct pwr_draw_place {
    const struct pwr_draw_place *parent; /* of the RECORD or LAYER draw that holds the list */
    const struct pwr_draw_list *list;
    uint32_t at;
    struct pwr_matrix matrix; /* from the list's units to the scene */
};

/* The list of a RECORD or a LAYER draw, and its matrix. `outer` is that of the draw's own list. */
static inline const struct pwr_draw_list *pwr_place_inner_list(const struct pwr_draw *draw,
                                                               const struct pwr_matrix *outer,
                                                               struct pwr_matrix *inner)
{
    bool is_layer = draw->kind == PWR_DRAW_LAYER;
    *inner = is_layer ? *outer : pwr_matrix_multiply(outer, draw->matrix);
    return is_layer ? &draw->layer->list : &draw->record->list;
}
