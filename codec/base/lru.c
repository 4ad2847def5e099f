#include "codec/base/lru.h"

void pwr_lru_init(struct pwr_lru *lru, GHashFunc hash, GEqualFunc equal, GDestroyNotify free_entry)
{
    *lru = (struct pwr_lru){.entries = g_hash_table_new_full(hash, equal, NULL, free_entry)};
}

void pwr_lru_finish(struct pwr_lru *lru)
{
    g_hash_table_unref(lru->entries);
}

void pwr_lru_clear(struct pwr_lru *lru)
{
    g_queue_init(&lru->by_use);
    g_hash_table_remove_all(lru->entries);
}

void *pwr_lru_use(struct pwr_lru *lru, const void *key)
{
    GList *entry = g_hash_table_lookup(lru->entries, key);
    if (entry) {
        g_queue_unlink(&lru->by_use, entry);
        g_queue_push_tail_link(&lru->by_use, entry);
    }
    return entry;
}

void pwr_lru_add(struct pwr_lru *lru, const void *key, void *entry)
{
    *(GList *)entry = (GList){.data = (void *)key};
    g_hash_table_insert(lru->entries, (void *)key, entry);
    g_queue_push_tail_link(&lru->by_use, entry);
}

void pwr_lru_remove(struct pwr_lru *lru, void *entry)
{
    g_queue_unlink(&lru->by_use, entry);
    g_hash_table_remove(lru->entries, ((GList *)entry)->data);
}
