/* The producer's side of the paint cache: which paths and blobs the server holds, by recency. */
#pragma once

#include "client/producer/channel.h"
#include "codec/base/lru.h"
#include "codec/paint/model/op.h"

struct pwr_paint_cache {
    struct pwr_channel *channel;
    struct pwr_lru entries; /* by the object's serial */
    size_t bytes;
    uint32_t last_id;
    GArray *evicted; /* ids that the server has yet to be told about */
};

void pwr_paint_cache_init(struct pwr_paint_cache *cache, struct pwr_channel *channel);
void pwr_paint_cache_finish(struct pwr_paint_cache *cache);

/* Says how a path or a blob of `size` bytes travels. It evicts others to stay within budget. */
enum pwr_inline_state pwr_paint_cache_use(struct pwr_paint_cache *cache,
                                          const struct pwr_object *object, size_t size,
                                          uint32_t *id);

/* Call these only when every op so far is in the channel, since ops may name what goes. */
void pwr_paint_cache_send_purges(struct pwr_paint_cache *cache);
void pwr_paint_cache_clear(struct pwr_paint_cache *cache);
