#include "client/producer/paint_cache.h"

#define ENTRY_OVERHEAD 128 /* about what the server spends on an entry besides its data */

struct entry {
    GList link;
    uint64_t serial;
    size_t size;
    uint32_t id;
};

void pwr_paint_cache_init(struct pwr_paint_cache *cache, struct pwr_channel *channel)
{
    *cache = (struct pwr_paint_cache){
        .channel = channel,
        .evicted = g_array_new(false, false, sizeof(uint32_t)),
    };
    pwr_lru_init(&cache->entries, g_int64_hash, g_int64_equal, g_free);
}

void pwr_paint_cache_finish(struct pwr_paint_cache *cache)
{
    pwr_lru_finish(&cache->entries);
    g_array_unref(cache->evicted);
}

static void evict_oldest(struct pwr_paint_cache *cache)
{
    struct entry *entry = pwr_lru_oldest(&cache->entries);
    cache->bytes -= entry->size;
    g_array_append_val(cache->evicted, entry->id);
    pwr_lru_remove(&cache->entries, entry);
}

enum pwr_inline_state pwr_paint_cache_use(struct pwr_paint_cache *cache,
                                          const struct pwr_object *object, size_t size,
                                          uint32_t *id)
{
    struct entry *entry = pwr_lru_use(&cache->entries, &object->serial);
    if (entry) {
        *id = entry->id;
        return PWR_INLINE_CACHED;
    }

    size_t budget = cache->channel->limits.paint_cache_bytes;
    size += ENTRY_OVERHEAD;
    if (size > budget || !object->serial || cache->last_id == UINT32_MAX)
        return PWR_INLINE_UNCACHED;
    while (cache->bytes + size > budget)
        evict_oldest(cache);

    entry = g_new(struct entry, 1);
    *entry = (struct entry){.serial = object->serial, size, ++cache->last_id};
    pwr_lru_add(&cache->entries, &entry->serial, entry);
    cache->bytes += size;
    *id = entry->id;
    return PWR_INLINE_STORED;
}

void pwr_paint_cache_send_purges(struct pwr_paint_cache *cache)
{
    pwr_channel_add_ids(cache->channel, PWR__COMMAND__ACTION_PURGE_PAINT_CACHE, cache->evicted);
}

void pwr_paint_cache_clear(struct pwr_paint_cache *cache)
{
    pwr_lru_clear(&cache->entries);
    g_array_set_size(cache->evicted, 0);
    cache->bytes = 0;
    pwr_channel_add_empty(cache->channel, PWR__COMMAND__ACTION_CLEAR_PAINT_CACHE, 0);
}
