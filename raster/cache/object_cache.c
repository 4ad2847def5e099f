#include "raster/cache/object_cache.h"

#include <glib.h>
#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "codec/base/lru.h"

struct key {
    size_t size;
    const void *bytes;
};

struct entry {
    GList link;
    struct key key;
    const void *object;
    size_t bytes;
    uint8_t key_bytes[];
};

struct pwr_object_cache {
    pthread_mutex_t mutex;
    struct pwr_lru lru;
    struct pwr_budget *budget;
    struct pwr_cache_counters counters;
};

static guint hash_key(const void *pointer)
{
    const struct key *key = pointer;
    return (guint)XXH3_64bits(key->bytes, key->size);
}

static gboolean keys_equal(const void *first, const void *second)
{
    const struct key *a = first;
    const struct key *b = second;
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static void free_entry(void *entry)
{
    pwr_release(((struct entry *)entry)->object);
    g_free(entry);
}

struct pwr_object_cache *pwr_object_cache_create(const char *name, size_t limit,
                                                 struct pwr_budget *parent)
{
    struct pwr_object_cache *cache = g_new0(struct pwr_object_cache, 1);
    pthread_mutex_init(&cache->mutex, NULL);
    pwr_lru_init(&cache->lru, hash_key, keys_equal, free_entry);
    cache->budget = pwr_budget_create(name, limit, parent);
    return cache;
}

void pwr_object_cache_clear(struct pwr_object_cache *cache)
{
    pthread_mutex_lock(&cache->mutex);
    pwr_lru_clear(&cache->lru);
    pwr_budget_refund(cache->budget, cache->budget->used);
    pthread_mutex_unlock(&cache->mutex);
}

void pwr_object_cache_destroy(struct pwr_object_cache *cache)
{
    pwr_object_cache_clear(cache);
    pwr_lru_finish(&cache->lru);
    pwr_release(cache->budget);
    pthread_mutex_destroy(&cache->mutex);
    g_free(cache);
}

void *pwr_object_cache_find(struct pwr_object_cache *cache, const void *key, size_t key_size)
{
    pthread_mutex_lock(&cache->mutex);
    struct entry *entry = pwr_lru_use(&cache->lru, &(struct key){key_size, key});
    cache->counters.hits += entry != NULL;
    cache->counters.misses += entry == NULL;
    void *object = entry ? pwr_retain(entry->object) : NULL;
    pthread_mutex_unlock(&cache->mutex);
    return object;
}

/* `entry` is the most recent, so it is the last to be purged. */
static void charge(struct pwr_object_cache *cache, struct entry *entry, size_t bytes)
{
    struct pwr_error refusal = {0};
    while (!pwr_budget_charge(cache->budget, bytes, &refusal)) {
        bool too_large = bytes > cache->budget->limit;
        struct entry *victim = too_large ? entry : pwr_lru_oldest(&cache->lru);
        bool last = victim == entry;
        pwr_budget_refund(cache->budget, victim->bytes);
        pwr_lru_remove(&cache->lru, victim);
        cache->counters.purges++;
        if (last)
            return;
    }
    entry->bytes += bytes;
}

void pwr_object_cache_add(struct pwr_object_cache *cache, const void *key, size_t key_size,
                          const void *object, size_t bytes)
{
    pthread_mutex_lock(&cache->mutex);
    if (!pwr_lru_use(&cache->lru, &(struct key){key_size, key})) {
        struct entry *entry = g_malloc(sizeof *entry + key_size);
        *entry = (struct entry){.key = {key_size, entry->key_bytes}, pwr_retain(object)};
        memcpy(entry->key_bytes, key, key_size);
        pwr_lru_add(&cache->lru, &entry->key, entry);
        charge(cache, entry, bytes + sizeof *entry + key_size);
    }
    pthread_mutex_unlock(&cache->mutex);
}

void pwr_object_cache_grow(struct pwr_object_cache *cache, const void *key, size_t key_size,
                           const void *object, size_t bytes)
{
    pthread_mutex_lock(&cache->mutex);
    struct entry *entry = pwr_lru_use(&cache->lru, &(struct key){key_size, key});
    if (entry && entry->object == object)
        charge(cache, entry, bytes);
    pthread_mutex_unlock(&cache->mutex);
}

struct pwr_cache_counters pwr_object_cache_counters(struct pwr_object_cache *cache)
{
    pthread_mutex_lock(&cache->mutex);
    struct pwr_cache_counters counters = cache->counters;
    pthread_mutex_unlock(&cache->mutex);
    counters.bytes = cache->budget->used;
    return counters;
}
