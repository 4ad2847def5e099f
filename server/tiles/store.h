/*
 * The tiles of one session, shared by its viewers. Service thread only.
 *
 * A tiling set is a layer through all of its commits. It has a tiling for each scale in use, a
 * tiling has cells, and a cell has a tile for each span of commits in which it looked the same.
 * Commits are counted by `serial`. The pixels of a tile exist only in encoded form, as a resource.
 */
#pragma once

#include "codec/scene/scale.h"
#include "server/tiles/atlas.h"
#include "server/tiles/damage.h"
#include "server/tiles/engine.h"
#include "server/tiles/priority.h"

#define PWR_SERIAL_OPEN UINT64_MAX

/* Encoded pixels, shared by every tile that looks the same. */
struct pwr_resource {
    XXH128_hash_t hash;
    uint32_t id;
    uint32_t tiles, holders;             /* it keeps its id for as long as a viewer holds it */
    const struct pwr_encoding *encoding; /* NULL when no tile has it */
};

/* A tile gets a delta from this many of the versions before it, for viewers that lag. */
#define PWR_MAX_DELTAS 3

struct pwr_delta {
    uint32_t base; /* the id of a resource */
    const struct pwr_encoding *encoding;
};

/* Each holds a reference, or is NULL. A solid tile has none. */
struct pwr_tile_forms {
    const struct pwr_encoding *exact, *preview;
    struct pwr_delta deltas[PWR_MAX_DELTAS];
};

/* A counted object. */
struct pwr_tiling_set {
    struct pwr_object object;
    uint32_t layer_id;
    uint64_t version; /* the serial of its last change; PWR_SERIAL_OPEN once it is removed */
    GPtrArray *tilings;
};

struct pwr_tiling {
    struct pwr_tile_store *store;
    struct pwr_tiling_set *tiling_set;
    struct pwr_scale scale;
    GHashTable *cells;
};

struct pwr_cell {
    int32_t column, row;
    struct pwr_tiling *tiling;
    uint32_t users; /* the viewers' slots in it */
    struct pwr_tile *tiles;
    int64_t damaged_at; /* monotonic microseconds, or 0 */
};

/* The outcome of drawing a tile. */
struct pwr_tile_content {
    int32_t width, height;
    uint32_t color; /* of every pixel, if there is no resource */
    uint64_t serial;
    size_t record_count; /* that the layer had at `serial` */
    bool redraw; /* redraw it whole, which is cheap and keeps its glyphs and lossy regions */
};

/* A tile that has no preview of a photo can be given a rounded one, for slow links. */
enum pwr_rounding {
    PWR_ROUNDING_UNTRIED,
    PWR_ROUNDING_STARTED,
    PWR_ROUNDING_DONE, /* its preview, if it has one, is rounded */
};

struct pwr_tile {
    struct pwr_cell *cell;
    struct pwr_tile *next;   /* in the cell */
    uint64_t first, last;    /* the serials at which it is right */
    struct pwr_irect damage; /* the pixels that have changed since `last` */
    bool checker_imaged;     /* drawn without the images that are not decoded yet */

    uint32_t users;                /* slots that want or show it, and its job */
    uint32_t wants[PWR_BIN_COUNT]; /* viewers that want it, by bin */
    uint32_t awaited;              /* of those that see it, how many still lack it */

    bool ready;
    struct pwr_tile_content content;
    struct pwr_resource *resource;
    struct pwr_resource *preview; /* a smaller, lossy form; may be NULL */
    enum pwr_rounding rounding;
    struct pwr_delta deltas[PWR_MAX_DELTAS];
    enum pwr_eviction_priority eviction_priority;
    GList links[2]; /* in the session's memory and in the server's, while it is ready */

    /* The manager's. */
    struct pwr_tile_job *job;
    bool too_large; /* its job ran out of memory; it is tried again when it comes into view */
    uint64_t round;
    guint demand;
};

struct pwr_tile_counters {
    uint64_t plans;      /* times that a viewer's priorities were worked out */
    uint64_t rasterized; /* tiles, whole or in part */
    uint64_t partial;    /* of those, only where they were damaged */
    uint64_t appended;   /* of those, only the draws that were added */
    uint64_t encoded;
    uint64_t encode_nanoseconds; /* of processor time, on tiles and masks */
    uint64_t cancelled;
    uint64_t evicted;
    uint64_t hits, misses; /* a viewer wanted a tile that was there or coming, or else a new one */
    uint64_t tiles_sent, bytes_sent, frames_sent;
    size_t tiles, bytes; /* held now */
    size_t viewers;
};

struct pwr_tile_store {
    struct pwr_tile_memory memory;
    struct pwr_tile_memory *server_memory;
    GHashTable *resources_by_hash, *resources_by_id;
    struct pwr_atlas *atlas;
    GHashTable *mask_batches[2]; /* that are being compressed, quickly and thoroughly, by GBytes */
    uint32_t epoch, last_id;
    uint64_t seed;
    struct pwr_tile_counters counters; /* but for the last three, which the compositor fills in */
};

void pwr_tile_store_init(struct pwr_tile_store *store, const struct pwr_tile_limits *limits,
                         struct pwr_tile_memory *server_memory);

/* Once nothing refers to its tiles or holds its resources. */
void pwr_tile_store_finish(struct pwr_tile_store *store);

/* Evicts tiles that rank below `eviction_priority`. Returns true once one more tile fits. */
bool pwr_tile_store_make_room(struct pwr_tile_store *store,
                              enum pwr_eviction_priority eviction_priority);

/* After viewers have taken more: evicts tiles of any session until the server is within its limit.
 */
void pwr_tile_store_yield_to_viewers(struct pwr_tile_store *store);

struct pwr_resource *pwr_tile_store_find_resource(const struct pwr_tile_store *store, uint32_t id);

/* Undoes one increment of `holders`, and frees a resource that nothing uses. */
void pwr_resource_release(struct pwr_tile_store *store, struct pwr_resource *resource);

/* The tile's pixels: `forms`, which this takes over, or else the content's colour. */
void pwr_tile_set_ready(struct pwr_tile *tile, const struct pwr_tile_content *content,
                        const struct pwr_tile_forms *forms);

/* Takes over `preview`, which may be NULL. It is dropped if memory is short. */
void pwr_tile_set_rounded(struct pwr_tile *tile, const struct pwr_encoding *preview);

/* Forgets the tile's pixels, if it has any. */
void pwr_tile_clear(struct pwr_tile *tile);

/* Call after changing `wants` or `awaited`. */
void pwr_tile_update_eviction_priority(struct pwr_tile *tile);
