/* What prepare hands to a back end: passes of commands, each of which draws into one buffer. */
#pragma once

#include "codec/base/buffer.h"
#include "raster/kernel/commands.h"
#include "raster/pass/tile_result.h"

/*
 * The most loop iterations, by prepare's estimate, that a block takes in one dispatch. It keeps a
 * dispatch short, and is well under the 65,535 after which lavapipe silently stops a loop.
 */
#define PWR_MAX_DISPATCH_COST 16384

/* Blocks that can run side by side. A heavy block goes on in the dispatches that follow. */
struct pwr_dispatch {
    uint32_t blocks; /* the index in `code` of the first one's BLOCK_ words; the rest follow */
    uint32_t block_count;
};

struct pwr_pass {
    const uint32_t *code;
    size_t code_size; /* words */
    const struct pwr_dispatch *dispatches;
    size_t dispatch_count;

    /*
     * The first is the target. Each of the others is read only, and is either immutable as far as
     * the pass reads it, or was the target of an earlier pass. Later passes may draw on the target.
     */
    struct pwr_buffer *const *buffers;
    size_t buffer_count;
    int32_t stride;    /* of the target, in pixels */
    bool loads_target; /* some of the target is read or left alone, so its contents matter */

    size_t
        slot_count; /* scratch of BLOCK_PIXELS words each, which lasts through all the dispatches */
    bool needs_full_kernel;
};

/* Runs the passes of one tile after another, for one rasterizer, on that rasterizer's thread. */
struct pwr_stream {
    /* Borrows `pass` for the call. Retains the buffers that it needs for longer. */
    void (*add)(struct pwr_stream *stream, const struct pwr_pass *pass);

    /*
     * Ends the tile. Calls `done` with `result`, now or later on any thread, once `pixels` holds
     * what the passes drew into it. Other targets may be forgotten. With NULL `pixels`, so may all.
     */
    void (*finish)(struct pwr_stream *stream, struct pwr_buffer *pixels,
                   struct pwr_tile_result result,
                   void (*done)(void *user, const struct pwr_tile_result *result), void *user);

    void (*destroy)(struct pwr_stream *stream);

    bool bounds_dispatches; /* otherwise each pass is one dispatch, however heavy */
};

/* The first member of each back end's own struct. */
struct pwr_backend {
    char name[160];
    struct pwr_stream *(*create_stream)(struct pwr_backend *backend);
    void (*destroy)(struct pwr_backend *backend);
    int tiles_in_flight;
    const struct pwr_instruction_set *instruction_set; /* for prepare; NULL for the best */
};
