/* Tile-sized pixel buffers, kept for reuse. The last one in is the first out, still in cache. */
#pragma once

#include "codec/base/buffer.h"
#include "codec/tile/size.h"

/* Any thread. */
struct pwr_pool;

struct pwr_pool *pwr_pool_create(size_t max_idle);
void pwr_pool_destroy(struct pwr_pool *pool);

/* PWR_TILE_BYTES of undefined pixels. */
struct pwr_buffer *pwr_pool_take(struct pwr_pool *pool);

/* Takes over the caller's reference. Accepts NULL. */
void pwr_pool_give(struct pwr_pool *pool, struct pwr_buffer *buffer);
