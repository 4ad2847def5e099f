/* What prepare hands to a back end: passes of commands, each of which draws into one buffer. */
#pragma once

#include "codec/base/buffer.h"
#include "codec/base/geometry.h"
#include "codec/tile/body/body.h"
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

enum pwr_kernel {
    PWR_KERNEL_PLAIN,
    PWR_KERNEL_FULL,     /* with the commands that few passes use, which slow a GPU's kernel down */
    PWR_KERNEL_FLAT_RUN, /* each dispatch has RUN_ words in place of blocks: see run_layout.h */
};

struct pwr_pass {
    enum pwr_kernel kernel;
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
    bool loads_target; /* so its contents matter */

    /* The blocks that are drawn, or empty for all. Only a target of a tile's width has others. */
    struct pwr_irect area;

    /* Scratch of BLOCK_PIXELS words each, which lasts through all the dispatches. */
    size_t slot_count;
    uint64_t work; /* about how many loop iterations all blocks take, if dispatches are bounded */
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

    /*
     * NULL, or has the next `finish` try to fill in `body` and not the pixels. The result then
     * says whether it did, or found the tile to be solid.
     */
    void (*encode)(struct pwr_stream *stream, struct pwr_tile_body *body);

    void (*destroy)(struct pwr_stream *stream);

    bool bounds_dispatches; /* otherwise each pass is one dispatch, however heavy */

    /* For flat runs, what PWR_MAX_DISPATCH_COST is for commands. 0 if it wants none for now. */
    uint32_t max_run_cost;

    const void *owner; /* of the current tile; owners get equal shares of a device */
};

/* The first member of each back end's own struct. */
struct pwr_backend {
    char name[160];
    struct pwr_stream *(*create_stream)(struct pwr_backend *backend);
    void (*destroy)(struct pwr_backend *backend);
    int tiles_in_flight;
    size_t host_bytes; /* of the machine's own memory, for as long as it lasts */
    const struct pwr_instruction_set *instruction_set; /* for prepare; NULL for the best */
};
