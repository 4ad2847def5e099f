/* What a series of imports into one producer shares: counted objects, by the hash of their bytes.
 */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <xxhash.h>

struct pwr_skp_cache {
    GHashTable *entries;
    uint64_t scope_count;
};

void pwr_skp_cache_init(struct pwr_skp_cache *cache);
void pwr_skp_cache_finish(struct pwr_skp_cache *cache);

/* Retains `object` until `lifetime` imports in a row have not asked for it. */
void pwr_skp_cache_add(struct pwr_skp_cache *cache, XXH128_hash_t content, const void *object,
                       unsigned lifetime);
void *pwr_skp_cache_find(struct pwr_skp_cache *cache, XXH128_hash_t content);

/* Call after each import. */
void pwr_skp_cache_expire(struct pwr_skp_cache *cache);

/* A table whose keys are XXH128_hash_t, which it frees. */
GHashTable *pwr_skp_content_table_create(GDestroyNotify destroy_value);
