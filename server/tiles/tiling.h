/*
 * Finding, sharing and invalidating the store's tiles. A tiling lives while it has cells, a cell
 * while it has tiles or users, and a tile while it has users or may be needed again.
 */
#pragma once

#include "server/tiles/store.h"

struct pwr_tiling_set *pwr_tiling_set_create(uint32_t layer_id, uint64_t serial);

/* Ends the tiles under `damage` at the commit before `serial`. NULL means all of them. */
void pwr_tiling_set_invalidate(struct pwr_tiling_set *tiling_set, const struct pwr_damage *damage,
                               uint64_t serial);

/* The layer is gone as of `serial`. */
void pwr_tiling_set_remove(struct pwr_tiling_set *tiling_set, uint64_t serial);

/* Finds or makes the cell, and returns it with a reference. */
struct pwr_cell *pwr_cell_acquire(struct pwr_tile_store *store, struct pwr_tiling_set *tiling_set,
                                  struct pwr_scale scale, int32_t column, int32_t row);
void pwr_cell_release(struct pwr_cell *cell);

/* NULL if the cell has no such tile. */
struct pwr_tile *pwr_cell_find_tile(const struct pwr_cell *cell, uint64_t serial,
                                    bool checker_imaged);

/* Finds or makes the tile for `serial`, at which the tiling set had `version`. Adds a reference. */
struct pwr_tile *pwr_cell_acquire_tile(struct pwr_cell *cell, uint64_t version, uint64_t serial,
                                       bool checker_imaged);

/* The latest final tile that is ready and ended before `serial`, to draw on. May be NULL. */
const struct pwr_tile *pwr_cell_find_base(const struct pwr_cell *cell, uint64_t serial);

static inline bool pwr_tile_is_valid_at(const struct pwr_tile *tile, uint64_t serial)
{
    return tile->first <= serial && serial <= tile->last;
}

struct pwr_tile *pwr_tile_retain(struct pwr_tile *tile);

/* Accepts NULL. */
void pwr_tile_release(struct pwr_tile *tile);

/* Forgets its pixels, and frees it unless something refers to it. */
void pwr_tile_evict(struct pwr_tile *tile);
