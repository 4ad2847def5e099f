#include "client/producer/paint_cache.h"

#define ENTRY_OVERHEAD 128 /* about what the server spends on an entry besides its data */

struct entry {
    uint64_t serial;
    GList link;
    size_t size;
    uint32_t id;
};

void pwr_paint_cache_init(struct pwr_paint_cache *cache, struct pwr_channel *channel)
{
    *cache = (struct pwr_paint_cache){
        .channel = channel,
        .entries = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .evicted = g_array_new(false, false, sizeof(uint32_t)),
    };
}

void pwr_paint_cache_finish(struct pwr_paint_cache *cache)
{
    g_hash_table_unref(cache->entries);
    g_array_unref(cache->evicted);
}

static void evict_oldest(struct pwr_paint_cache *cache)
{
    struct entry *entry = g_queue_pop_head_link(&cache->recency)->data;
    cache->bytes -= entry->size;
    g_array_append_val(cache->evicted, entry->id);
    g_hash_table_remove(cache->entries, entry);
}

enum pwr_inline_state pwr_paint_cache_use(struct pwr_paint_cache *cache,
                                          const struct pwr_object *object, size_t size,
                                          uint32_t *id)
{
    struct entry *entry = g_hash_table_lookup(cache->entries, &object->serial);
    if (entry) {
        g_queue_unlink(&cache->recency, &entry->link);
        g_queue_push_tail_link(&cache->recency, &entry->link);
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
    *entry = (struct entry){object->serial, {.data = entry}, size, ++cache->last_id};
    g_hash_table_add(cache->entries, entry);
    g_queue_push_tail_link(&cache->recency, &entry->link);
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
    g_queue_init(&cache->recency);
    g_hash_table_remove_all(cache->entries);
    g_array_set_size(cache->evicted, 0);
    cache->bytes = 0;
    pwr_channel_add_empty(cache->channel, PWR__COMMAND__ACTION_CLEAR_PAINT_CACHE, 0);
}
