/* A hash table that also keeps its entries in order of use. One thread at a time. */
#pragma once

#include <glib.h>

/* An entry is the caller's own struct, which starts with a GList for the table to use. */
struct pwr_lru {
    GHashTable *entries;
    GQueue by_use; /* the least recently used first; each link's data is its key */
};

/* `free_entry`, which may be NULL, is called for each entry that is removed. */
void pwr_lru_init(struct pwr_lru *lru, GHashFunc hash, GEqualFunc equal, GDestroyNotify free_entry);
void pwr_lru_finish(struct pwr_lru *lru);
void pwr_lru_clear(struct pwr_lru *lru);

/* Returns the entry, which becomes the most recently used, or NULL. */
void *pwr_lru_use(struct pwr_lru *lru, const void *key);

/* `key` is not in the table yet, and lasts as long as the entry. */
void pwr_lru_add(struct pwr_lru *lru, const void *key, void *entry);
void pwr_lru_remove(struct pwr_lru *lru, void *entry);

/* NULL if there is none. */
static inline void *pwr_lru_oldest(const struct pwr_lru *lru)
{
    return lru->by_use.head;
}
