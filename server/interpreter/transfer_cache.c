#include "server/interpreter/transfer_cache.h"

enum {
    ENTRY_COST = 192, /* bytes, with its place in the table */
    MAX_SPARED = 64,  /* in one routine trim, which thus costs little however much is in use */
};

struct entry {
    struct pwr_object object;
    uint32_t id;
    enum pwr_entry_kind kind;
    const struct pwr_object *content; /* NULL once purged */
    size_t bytes;
    uint64_t locks;
    bool purgeable;
    bool missing;
    GList link; /* its `data` is set while it is among the unlocked */
};

static void finish_entry(void *object)
{
    struct entry *entry = object;
    pwr_release(entry->content);
}

void pwr_transfer_cache_init(struct pwr_transfer_cache *cache, size_t max_bytes,
                             struct pwr_budget *budget)
{
    *cache = (struct pwr_transfer_cache){
        .budget = budget,
        .max_bytes = max_bytes,
        .purged = g_array_new(false, false, sizeof(uint32_t)),
        .missing = g_array_new(false, false, sizeof(uint32_t)),
    };
    pwr_id_table_init(&cache->entries, "transfer cache entry");
}

void pwr_transfer_cache_finish(struct pwr_transfer_cache *cache)
{
    pwr_id_table_finish(&cache->entries);
    g_array_unref(cache->purged);
    g_array_unref(cache->missing);
}

static void fill(struct pwr_transfer_cache *cache, struct entry *entry, const void *object)
{
    entry->content = object;
    entry->bytes = entry->content->charge;
    cache->bytes += entry->bytes;
}

static void make_unpurgeable(struct pwr_transfer_cache *cache, struct entry *entry)
{
    if (entry->link.data)
        g_queue_unlink(&cache->unlocked, &entry->link);
    entry->link.data = NULL;
}

static void make_purgeable(struct pwr_transfer_cache *cache, struct entry *entry)
{
    entry->link.data = entry;
    g_queue_push_tail_link(&cache->unlocked, &entry->link);
}

static void empty(struct pwr_transfer_cache *cache, struct entry *entry)
{
    make_unpurgeable(cache, entry);
    cache->bytes -= entry->bytes;
    entry->bytes = 0;
    pwr_release(g_steal_pointer(&entry->content));
}

bool pwr_transfer_cache_create(struct pwr_transfer_cache *cache, uint32_t id,
                               enum pwr_entry_kind kind, const void *object, bool purgeable,
                               struct pwr_error *error)
{
    struct entry *entry = pwr_object_create(sizeof *entry, finish_entry);
    if (!pwr_id_table_claim(&cache->entries, id, error) ||
        !pwr_object_charge(entry, cache->budget, ENTRY_COST, error)) {
        pwr_release(object);
        pwr_release(entry);
        return false;
    }
    entry->id = id;
    entry->kind = kind;
    entry->locks = 1;
    entry->purgeable = purgeable;
    fill(cache, entry, object);
    pwr_id_table_insert(&cache->entries, id, entry);
    return true;
}

static struct entry *find_locked(const struct pwr_transfer_cache *cache, uint32_t id,
                                 struct pwr_error *error)
{
    struct entry *entry = pwr_id_table_find(&cache->entries, id, error);
    if (!entry || entry->locks > 0)
        return entry;
    return pwr_fail_null(error, PWR_ERROR_PROTOCOL, "%s %u is not locked",
                         pwr_entry_kind_name(entry->kind), id);
}

static bool check_kind(const struct entry *entry, enum pwr_entry_kind kind, struct pwr_error *error)
{
    return entry->kind == kind ||
           pwr_fail(error, PWR_ERROR_UNKNOWN_ID, "entry %u is of kind %s, not %s", entry->id,
                    pwr_entry_kind_name(entry->kind), pwr_entry_kind_name(kind));
}

const void *pwr_transfer_cache_find(const struct pwr_transfer_cache *cache,
                                    enum pwr_entry_kind kind, uint32_t id, struct pwr_error *error)
{
    const struct entry *entry = find_locked(cache, id, error);
    return entry && check_kind(entry, kind, error) ? entry->content : NULL;
}

bool pwr_transfer_cache_expect(struct pwr_transfer_cache *cache, uint32_t id)
{
    struct entry *entry = pwr_id_table_peek(&cache->entries, id);
    if (!entry)
        return true; /* it is yet to be created, or its lock will be refused */
    make_unpurgeable(cache, entry);
    if (!entry->content && !entry->missing) {
        entry->missing = true;
        g_array_append_val(cache->missing, id);
    }
    return entry->content != NULL;
}

bool pwr_transfer_cache_is_missing(const struct pwr_transfer_cache *cache, uint32_t id)
{
    const struct entry *entry = pwr_id_table_peek(&cache->entries, id);
    return entry && entry->missing;
}

bool pwr_transfer_cache_restore(struct pwr_transfer_cache *cache, uint32_t id,
                                enum pwr_entry_kind kind, const void *object,
                                struct pwr_error *error)
{
    struct entry *entry = pwr_id_table_peek(&cache->entries, id);
    entry->missing = false;
    fill(cache, entry, object);
    return check_kind(entry, kind, error);
}

bool pwr_transfer_cache_lock(struct pwr_transfer_cache *cache, uint32_t id, struct pwr_error *error)
{
    struct entry *entry = pwr_id_table_find(&cache->entries, id, error);
    if (entry)
        entry->locks++;
    return entry != NULL;
}

bool pwr_transfer_cache_unlock(struct pwr_transfer_cache *cache, uint32_t id,
                               struct pwr_error *error)
{
    struct entry *entry = find_locked(cache, id, error);
    if (entry && --entry->locks == 0 && entry->purgeable)
        make_purgeable(cache, entry);
    return entry != NULL;
}

bool pwr_transfer_cache_delete(struct pwr_transfer_cache *cache, uint32_t id,
                               struct pwr_error *error)
{
    struct entry *entry = pwr_id_table_peek(&cache->entries, id);
    if (entry)
        empty(cache, entry);
    return pwr_id_table_delete(&cache->entries, id, error);
}

static bool is_under_pressure(const struct pwr_transfer_cache *cache)
{
    for (const struct pwr_budget *budget = cache->budget; budget; budget = budget->parent)
        if (budget->used > budget->limit / 4 * 3)
            return true;
    return cache->bytes > cache->max_bytes;
}

void pwr_transfer_cache_trim(struct pwr_transfer_cache *cache, bool everything)
{
    guint spared = 0;
    while (spared < cache->unlocked.length &&
           (everything || (spared < MAX_SPARED && is_under_pressure(cache)))) {
        struct entry *entry = g_queue_peek_head(&cache->unlocked);
        if (pwr_object_is_shared(entry->content)) { /* purging it would free nothing */
            make_unpurgeable(cache, entry);
            make_purgeable(cache, entry);
            spared++;
        } else {
            empty(cache, entry);
            g_array_append_val(cache->purged, entry->id);
        }
    }
}
