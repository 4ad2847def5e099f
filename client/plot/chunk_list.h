/* What point clouds and series share: a list of counted chunks that only grows. */
#pragma once

#include "client/canvas/canvas.h"

struct pwr_chunk_type {
    uint32_t (*count)(const void *chunk);
    void *(*merge)(const void *first, const void *second);
};

GPtrArray *pwr_chunk_list_create(void);

/* Takes `added`. It may merge the last chunks, to keep them few. */
void pwr_chunk_list_append(GPtrArray *chunks, GPtrArray *added, const struct pwr_chunk_type *type);

/* Checks the coordinates of an append. */
bool pwr_chunk_list_check(const paintwire_array *x, const paintwire_array *y,
                          struct pwr_error *error);

/* Counted: what one op points to. */
struct pwr_plot_draw {
    struct pwr_object object;
    GPtrArray *chunks; /* as they were at the draw */
    uint32_t colors[];
};

/* Returns NULL if the canvas's server takes no draw with so many chunks. */
struct pwr_plot_draw *pwr_plot_draw_create(const paintwire_canvas *canvas, const GPtrArray *chunks,
                                           size_t color_count, struct pwr_error *error);
