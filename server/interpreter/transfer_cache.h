/*
 * The server's side of one producer's transfer cache. It purges unlocked entries, least recently
 * used first, and remembers their ids until they are deleted. One thread at a time.
 */
#pragma once

#include "server/interpreter/id_table.h"

struct pwr_transfer_cache {
    struct pwr_id_table entries;
    struct pwr_budget *budget; /* the session's; borrowed */
    size_t max_bytes;
    size_t bytes;
    GQueue unlocked; /* those that may be purged, oldest first */

    /* Ids for the owner to report to the producer, and then to empty. */
    GArray *purged, *missing;
};

void pwr_transfer_cache_init(struct pwr_transfer_cache *cache, size_t max_bytes,
                             struct pwr_budget *budget);
void pwr_transfer_cache_finish(struct pwr_transfer_cache *cache);

/*
 * Takes over `object`, even on failure, and locks it once. Only what the producer can send again
 * is `purgeable`.
 */
bool pwr_transfer_cache_create(struct pwr_transfer_cache *cache, uint32_t id,
                               enum pwr_entry_kind kind, const void *object, bool purgeable,
                               struct pwr_error *error);

/* Borrowed. The entry must be locked, or else an op's fate would depend on the budget. */
const void *pwr_transfer_cache_find(const struct pwr_transfer_cache *cache,
                                    enum pwr_entry_kind kind, uint32_t id, struct pwr_error *error);

/* Prepares for a lock. Returns false if the entry is purged, and then lists it once as missing. */
bool pwr_transfer_cache_expect(struct pwr_transfer_cache *cache, uint32_t id);
bool pwr_transfer_cache_is_missing(const struct pwr_transfer_cache *cache, uint32_t id);

/* Takes over `object` for a missing entry, which then stays until the expected lock. */
bool pwr_transfer_cache_restore(struct pwr_transfer_cache *cache, uint32_t id,
                                enum pwr_entry_kind kind, const void *object,
                                struct pwr_error *error);

/* Only after pwr_transfer_cache_expect has returned true. */
bool pwr_transfer_cache_lock(struct pwr_transfer_cache *cache, uint32_t id,
                             struct pwr_error *error);
bool pwr_transfer_cache_unlock(struct pwr_transfer_cache *cache, uint32_t id,
                               struct pwr_error *error);
bool pwr_transfer_cache_delete(struct pwr_transfer_cache *cache, uint32_t id,
                               struct pwr_error *error);

/*
 * Purges while the cache is over its size, or the session or the server is short of memory; with
 * `everything`, regardless. It spares what a live record uses, since that would free nothing.
 */
void pwr_transfer_cache_trim(struct pwr_transfer_cache *cache, bool everything);
