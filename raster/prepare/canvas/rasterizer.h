/* The inside of a rasterizer: the scratch memory that all of prepare shares, on one thread. */
#pragma once

#include "raster/cache/object_cache.h"
#include "raster/cpu/instruction_set.h"
#include "raster/geometry/path_flattener.h"
#include "raster/geometry/path_index.h"
#include "raster/prepare/canvas/dispatches.h"
#include "raster/prepare/canvas/flat_run.h"
#include "raster/prepare/canvas/tile_params.h"

#define PWR_RECENT_STRIKES 6

struct pwr_blitter;

struct pwr_rasterizer {
    /* Drawing is recursive: clips hold shapes, and shaders and filters hold records. */
    void (*cover_clip)(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                       const struct pwr_matrix *matrix, bool antialias);
    void (*walk_list)(struct pwr_canvas *canvas, const struct pwr_draw_list *list,
                      const struct pwr_matrix *matrix, uint64_t identity);

    const struct pwr_instruction_set *simd;
    struct pwr_stream *stream;
    struct pwr_stream *native; /* for glyph masks, which are wanted at once and on the host */

    const struct pwr_tile_params *tile;
    bool cancelled;
    int filter_depth;
    struct pwr_object_cache *bitmap_cache;                 /* see bitmap_cache.h */
    struct pwr_strike *recent_strikes[PWR_RECENT_STRIKES]; /* the tile's own, newest first */

    GPtrArray *spare_canvases;
    GPtrArray *spare_buffers;
    pwr_item_list found; /* a stack of the index queries that are being walked */
    struct pwr_culled_path culled;
    struct pwr_path_flattener flattener;
    struct pwr_edges edges;
    struct pwr_scanner scanner;
    struct pwr_dispatch_list dispatches;
    struct pwr_flat_run flat_run;
    PWR_ARRAY(struct pwr_plan_step) steps; /* a stack of the plans that are being made */
};

static inline bool pwr_rasterizer_is_stopped(const struct pwr_rasterizer *rasterizer)
{
    return rasterizer->cancelled || pwr_scratch_exhausted;
}

/* Lets the tile's owner run something more urgent, or cancel it. */
static inline void pwr_rasterizer_yield(struct pwr_rasterizer *rasterizer)
{
    const struct pwr_tile_params *tile = rasterizer->tile;
    if (!rasterizer->cancelled && tile->keep_going)
        rasterizer->cancelled = !tile->keep_going(tile->user);
}
