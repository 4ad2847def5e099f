/* Records in, tiles of pixels out. */
#pragma once

#include "codec/base/buffer.h"
#include "codec/paint/record.h"
#include "raster/backend.h"

#define PWR_TILE_SIZE 256
#define PWR_TILE_BYTES ((size_t)PWR_TILE_SIZE * PWR_TILE_SIZE * 4)

/* Antialiasing, hairlines and glyph snapping reach this many pixels past a draw's bounds. */
#define PWR_DRAW_REACH 2

/*
 * What the raster keeps for one session: its strikes and its flattened geometry. A counted object
 * that any number of workers share. It purges itself, and a picture never depends on its budgets.
 */
struct pwr_raster_cache;

struct pwr_raster_cache_params {
    size_t strike_bytes;
    size_t geometry_bytes;
    struct pwr_budget *budget; /* the session's, which both draw on; may be NULL */
};

struct pwr_cache_counters {
    uint64_t hits, misses, purges;
    size_t bytes;
};

struct pwr_raster_cache *pwr_raster_cache_create(const struct pwr_raster_cache_params *params);
void pwr_raster_cache_drop_geometry(struct pwr_raster_cache *cache);
struct pwr_cache_counters pwr_raster_cache_strike_counters(struct pwr_raster_cache *cache);
struct pwr_cache_counters pwr_raster_cache_geometry_counters(struct pwr_raster_cache *cache);

/* Scratch memory for one tile at a time, on one thread at a time. It never shrinks. */
struct pwr_rasterizer;

struct pwr_rasterizer *pwr_rasterizer_create(struct pwr_backend *backend);
void pwr_rasterizer_destroy(struct pwr_rasterizer *rasterizer);

struct pwr_tile_params {
    const struct pwr_record *const *records; /* back to front; undecoded images are skipped */
    size_t record_count;
    struct pwr_raster_cache *cache;
    double scale;        /* device pixels per record unit */
    int32_t column, row; /* of the tile, counted from the layer's origin */

    /*
     * The pixels wanted (at least one), from the tile's top left. They are rounded out to blocks of
     * 16, and the rest of `pixels` stays as it is. Their values do not depend on this rect.
     */
    struct pwr_irect area;
    struct pwr_buffer *pixels; /* PWR_TILE_BYTES, in rows of PWR_TILE_SIZE */

    /* Draw over what `pixels` holds. Not for records with backdrop filters, which look further. */
    bool append;

    /* If set, text that a viewer can blend is left out of `pixels`. See lift.h. */
    struct pwr_lift *lift;

    /* Called between the slices of a heavy tile; returning false cancels it. May be NULL. */
    bool (*keep_going)(void *user);

    /* Called once: before pwr_raster_tile returns, or later on the back end's thread. */
    void (*done)(void *user, const struct pwr_tile_result *result);
    void *user;
};

/* Prepares the tile on this thread, and has the back end shade it. Borrows `params` until then. */
void pwr_raster_tile(struct pwr_rasterizer *rasterizer, const struct pwr_tile_params *params);
