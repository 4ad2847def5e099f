#include "raster/cache/lru.h"

#include <glib.h>
#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct key {
    size_t size;
    const void *bytes;
};

struct entry {
    struct key key;
    GList link;
    const void *object;
    size_t bytes;
    uint8_t key_bytes[];
};

struct pwr_lru {
    pthread_mutex_t mutex;
    GHashTable *entries; /* a set, found by their keys */
    GQueue by_use;       /* most recent first */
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

struct pwr_lru *pwr_lru_create(const char *name, size_t limit, struct pwr_budget *parent)
{
    struct pwr_lru *lru = g_new0(struct pwr_lru, 1);
    pthread_mutex_init(&lru->mutex, NULL);
    lru->entries = g_hash_table_new(hash_key, keys_equal);
    lru->budget = pwr_budget_create(name, limit, parent);
    return lru;
}

static void remove_entry(struct pwr_lru *lru, struct entry *entry)
{
    g_hash_table_remove(lru->entries, entry);
    g_queue_unlink(&lru->by_use, &entry->link);
    pwr_budget_refund(lru->budget, entry->bytes);
    pwr_release(entry->object);
    g_free(entry);
}

void pwr_lru_clear(struct pwr_lru *lru)
{
    pthread_mutex_lock(&lru->mutex);
    while (lru->by_use.tail)
        remove_entry(lru, lru->by_use.tail->data);
    pthread_mutex_unlock(&lru->mutex);
}

void pwr_lru_destroy(struct pwr_lru *lru)
{
    pwr_lru_clear(lru);
    g_hash_table_unref(lru->entries);
    pwr_release(lru->budget);
    pthread_mutex_destroy(&lru->mutex);
    g_free(lru);
}

static struct entry *touch(struct pwr_lru *lru, const void *key, size_t key_size)
{
    struct entry *entry = g_hash_table_lookup(lru->entries, &(struct key){key_size, key});
    if (entry) {
        g_queue_unlink(&lru->by_use, &entry->link);
        g_queue_push_head_link(&lru->by_use, &entry->link);
    }
    return entry;
}

void *pwr_lru_find(struct pwr_lru *lru, const void *key, size_t key_size)
{
    pthread_mutex_lock(&lru->mutex);
    struct entry *entry = touch(lru, key, key_size);
    lru->counters.hits += entry != NULL;
    lru->counters.misses += entry == NULL;
    void *object = entry ? pwr_retain(entry->object) : NULL;
    pthread_mutex_unlock(&lru->mutex);
    return object;
}

/* `entry` is the most recent, so it is the last to be purged. */
static void pay(struct pwr_lru *lru, struct entry *entry, size_t bytes)
{
    struct pwr_error refusal = {0};
    while (!pwr_budget_charge(lru->budget, bytes, &refusal)) {
        bool hopeless = bytes > lru->budget->limit;
        struct entry *victim = hopeless ? entry : lru->by_use.tail->data;
        bool last = victim == entry;
        remove_entry(lru, victim);
        lru->counters.purges++;
        if (last)
            return;
    }
    entry->bytes += bytes;
}

static struct entry *insert(struct pwr_lru *lru, const void *key, size_t key_size,
                            const void *object)
{
    struct entry *entry = g_malloc(sizeof *entry + key_size);
    *entry = (struct entry){{key_size, entry->key_bytes}, {.data = entry}, pwr_retain(object), 0};
    memcpy(entry->key_bytes, key, key_size);
    g_hash_table_add(lru->entries, entry);
    g_queue_push_head_link(&lru->by_use, &entry->link);
    return entry;
}

void pwr_lru_add(struct pwr_lru *lru, const void *key, size_t key_size, const void *object,
                 size_t bytes)
{
    pthread_mutex_lock(&lru->mutex);
    if (!touch(lru, key, key_size))
        pay(lru, insert(lru, key, key_size, object), bytes + sizeof(struct entry) + key_size);
    pthread_mutex_unlock(&lru->mutex);
}

void pwr_lru_grow(struct pwr_lru *lru, const void *key, size_t key_size, const void *object,
                  size_t bytes)
{
    pthread_mutex_lock(&lru->mutex);
    struct entry *entry = touch(lru, key, key_size);
    if (entry && entry->object == object)
        pay(lru, entry, bytes);
    pthread_mutex_unlock(&lru->mutex);
}

struct pwr_cache_counters pwr_lru_counters(struct pwr_lru *lru)
{
    pthread_mutex_lock(&lru->mutex);
    struct pwr_cache_counters counters = lru->counters;
    pthread_mutex_unlock(&lru->mutex);
    counters.bytes = lru->budget->used;
    return counters;
}
