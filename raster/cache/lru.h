/* Counted objects under small keys, within a budget; the least recently used go first. Any thread.
 */
#pragma once

#include "codec/base/object.h"

struct pwr_lru;

struct pwr_cache_counters {
    uint64_t hits, misses, purges;
    size_t bytes;
};

/* `name` is static. The cache's own limit and its `parent` budget, if any, both apply. */
struct pwr_lru *pwr_lru_create(const char *name, size_t limit, struct pwr_budget *parent);
void pwr_lru_destroy(struct pwr_lru *lru);
void pwr_lru_clear(struct pwr_lru *lru);

/* Returns a new reference, or NULL. Keys are compared as bytes, so they must have no padding. */
void *pwr_lru_find(struct pwr_lru *lru, const void *key, size_t key_size);

/*
 * Keeps `object` under `key`, at a cost of `bytes`. If that cannot be paid, or another
 * object has the key, it simply is not kept: the caller's own reference stays good.
 */
void pwr_lru_add(struct pwr_lru *lru, const void *key, size_t key_size, const void *object,
                 size_t bytes);

/* Adds to the cost of an object that has grown. One that was purged stays out. */
void pwr_lru_grow(struct pwr_lru *lru, const void *key, size_t key_size, const void *object,
                  size_t bytes);

struct pwr_cache_counters pwr_lru_counters(struct pwr_lru *lru);
