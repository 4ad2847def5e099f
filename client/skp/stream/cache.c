#include "client/skp/stream/cache.h"

#include "codec/base/object.h"

struct entry {
    void *object;
    unsigned age, lifetime; /* in imports */
};

static guint hash_content(gconstpointer content)
{
    return (guint)((const XXH128_hash_t *)content)->low64;
}

static gboolean is_same_content(gconstpointer a, gconstpointer b)
{
    return XXH128_isEqual(*(const XXH128_hash_t *)a, *(const XXH128_hash_t *)b);
}

GHashTable *pwr_skp_content_table_create(GDestroyNotify destroy_value)
{
    return g_hash_table_new_full(hash_content, is_same_content, g_free, destroy_value);
}

static void destroy_entry(void *data)
{
    struct entry *entry = data;
    pwr_release(entry->object);
    g_free(entry);
}

void pwr_skp_cache_init(struct pwr_skp_cache *cache)
{
    *cache = (struct pwr_skp_cache){.entries = pwr_skp_content_table_create(destroy_entry)};
}

void pwr_skp_cache_finish(struct pwr_skp_cache *cache)
{
    g_hash_table_unref(cache->entries);
}

void pwr_skp_cache_add(struct pwr_skp_cache *cache, XXH128_hash_t content, const void *object,
                       unsigned lifetime)
{
    struct entry entry = {.object = pwr_retain(object), .lifetime = lifetime};
    g_hash_table_insert(cache->entries, g_memdup2(&content, sizeof content),
                        g_memdup2(&entry, sizeof entry));
}

void *pwr_skp_cache_find(struct pwr_skp_cache *cache, XXH128_hash_t content)
{
    struct entry *entry = g_hash_table_lookup(cache->entries, &content);
    if (!entry)
        return NULL;
    entry->age = 0;
    return entry->object;
}

static gboolean grow_older(void *content, void *value, void *unused)
{
    (void)content;
    (void)unused;
    struct entry *entry = value;
    return ++entry->age > entry->lifetime;
}

void pwr_skp_cache_expire(struct pwr_skp_cache *cache)
{
    g_hash_table_foreach_remove(cache->entries, grow_older, NULL);
}
