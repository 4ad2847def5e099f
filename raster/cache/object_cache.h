/* An LRU cache of counted objects under small keys, within a budget. Any thread. */
#pragma once

#include "codec/base/object.h"

struct pwr_object_cache;

struct pwr_cache_counters {
    uint64_t hits, misses, purges;
    size_t bytes;
};

/* `name` is static. The cache's own limit and its `parent` budget, if any, both apply. */
struct pwr_object_cache *pwr_object_cache_create(const char *name, size_t limit,
                                                 struct pwr_budget *parent);
void pwr_object_cache_destroy(struct pwr_object_cache *cache);
void pwr_object_cache_clear(struct pwr_object_cache *cache);

/* Returns a new reference, or NULL. Keys are compared as bytes, so they must have no padding. */
void *pwr_object_cache_find(struct pwr_object_cache *cache, const void *key, size_t key_size);

/*
 * Keeps `object` under `key`, at a cost of `bytes`. If that cannot be paid, or another
 * object has the key, it simply is not kept: the caller's own reference stays good.
 */
void pwr_object_cache_add(struct pwr_object_cache *cache, const void *key, size_t key_size,
                          const void *object, size_t bytes);

/* Adds to the cost of an object that has grown. One that was purged stays out. */
void pwr_object_cache_grow(struct pwr_object_cache *cache, const void *key, size_t key_size,
                           const void *object, size_t bytes);

struct pwr_cache_counters pwr_object_cache_counters(struct pwr_object_cache *cache);
