#include "server/tiles/store.h"

#include <stdlib.h>

#include "server/tiles/tiling.h"

/* About what a tile's bookkeeping costs, with its cell and its resource. */
#define TILE_OVERHEAD_BYTES 512

static const struct pwr_tile_limits default_limits = {
    .soft_bytes = 64 << 20, .hard_bytes = 128 << 20, .count = 1 << 14};

static guint hash_resource(const void *hash)
{
    return (guint)((const XXH128_hash_t *)hash)->low64;
}

static gboolean same_resource(const void *a, const void *b)
{
    return XXH128_isEqual(*(const XXH128_hash_t *)a, *(const XXH128_hash_t *)b);
}

static uint32_t new_epoch(void)
{
    return g_random_int() | 1;
}

void pwr_tile_store_init(struct pwr_tile_store *store, const struct pwr_tile_limits *limits,
                         struct pwr_tile_memory *server_memory)
{
    *store = (struct pwr_tile_store){
        .server_memory = server_memory,
        .resources_by_hash = g_hash_table_new(hash_resource, same_resource),
        .resources_by_id = g_hash_table_new(NULL, NULL),
        .atlas = pwr_atlas_create(),
        .mask_batches = {g_hash_table_new(g_bytes_hash, g_bytes_equal),
                         g_hash_table_new(g_bytes_hash, g_bytes_equal)},
        .epoch = new_epoch(),
    };
    arc4random_buf(&store->seed, sizeof store->seed);
    pwr_tile_memory_init(&store->memory, limits, &default_limits);
}

void pwr_tile_store_finish(struct pwr_tile_store *store)
{
    for (struct pwr_tile *tile;
         (tile = pwr_tile_memory_victim(&store->memory, PWR_EVICTION_AWAITED));)
        pwr_tile_evict(tile);
    g_hash_table_unref(store->resources_by_hash);
    g_hash_table_unref(store->resources_by_id);
    pwr_atlas_destroy(store->atlas);
    for (size_t i = 0; i < G_N_ELEMENTS(store->mask_batches); i++)
        g_hash_table_unref(store->mask_batches[i]);
}

static bool make_room_in(struct pwr_tile_memory *memory,
                         enum pwr_eviction_priority eviction_priority)
{
    while (pwr_tile_memory_is_full(memory, eviction_priority <= PWR_EVICTION_NOW)) {
        struct pwr_tile *victim = pwr_tile_memory_victim(memory, eviction_priority);
        if (!victim)
            return false;
        victim->cell->tiling->store->counters.evicted++;
        pwr_tile_evict(victim);
    }
    return true;
}

bool pwr_tile_store_make_room(struct pwr_tile_store *store,
                              enum pwr_eviction_priority eviction_priority)
{
    if (!make_room_in(&store->memory, eviction_priority))
        return false;
    /* However full the others keep the server, a session may have one visible tile on its way. */
    return make_room_in(store->server_memory, eviction_priority) ||
           (eviction_priority == PWR_EVICTION_AWAITED && store->memory.jobs == 0 &&
            store->memory.tiles[PWR_EVICTION_AWAITED].length == 0);
}

void pwr_tile_store_yield_to_viewers(struct pwr_tile_store *store)
{
    struct pwr_tile_memory *memory = store->server_memory;
    for (struct pwr_tile *victim;
         memory->bytes > pwr_tile_memory_hard_limit(memory) &&
         (victim = pwr_tile_memory_victim(memory, PWR_EVICTION_AWAITED));) {
        victim->cell->tiling->store->counters.evicted++;
        pwr_tile_evict(victim);
    }
}

struct pwr_resource *pwr_tile_store_find_resource(const struct pwr_tile_store *store, uint32_t id)
{
    return g_hash_table_lookup(store->resources_by_id, GUINT_TO_POINTER(id));
}

static uint32_t new_id(struct pwr_tile_store *store)
{
    do {
        /* Once ids come round again, those that a viewer kept over a reconnect mean nothing. */
        if (++store->last_id == 0)
            store->epoch = new_epoch();
    } while (store->last_id == 0 || pwr_tile_store_find_resource(store, store->last_id));
    return store->last_id;
}

static void add_bytes(struct pwr_tile_store *store, ptrdiff_t bytes)
{
    PWR_ASSERT_SERVICE_THREAD();
    store->memory.bytes += bytes;
    store->server_memory->bytes += bytes;
}

static struct pwr_resource *share_resource(struct pwr_tile_store *store,
                                           const struct pwr_encoding *encoding)
{
    if (!encoding)
        return NULL;
    XXH128_hash_t hash = encoding->hash;
    struct pwr_resource *resource = g_hash_table_lookup(store->resources_by_hash, &hash);
    if (!resource) {
        resource = g_new(struct pwr_resource, 1);
        *resource = (struct pwr_resource){.hash = hash, .id = new_id(store)};
        g_hash_table_insert(store->resources_by_hash, &resource->hash, resource);
        g_hash_table_insert(store->resources_by_id, GUINT_TO_POINTER(resource->id), resource);
    }
    if (resource->tiles++ == 0) {
        resource->encoding = pwr_retain(encoding);
        add_bytes(store, (ptrdiff_t)encoding->bytes);
    }
    pwr_release(encoding);
    return resource;
}

static void drop_encoding(struct pwr_tile_store *store, const struct pwr_encoding **encoding)
{
    if (*encoding)
        add_bytes(store, -(ptrdiff_t)(*encoding)->bytes);
    pwr_release(g_steal_pointer(encoding));
}

static void trim_resource(struct pwr_tile_store *store, struct pwr_resource *resource)
{
    if (resource->tiles == 0)
        drop_encoding(store, &resource->encoding);
    if (resource->tiles == 0 && resource->holders == 0) {
        g_hash_table_remove(store->resources_by_hash, &resource->hash);
        g_hash_table_remove(store->resources_by_id, GUINT_TO_POINTER(resource->id));
        g_free(resource);
    }
}

void pwr_resource_release(struct pwr_tile_store *store, struct pwr_resource *resource)
{
    resource->holders--;
    trim_resource(store, resource);
}

static enum pwr_eviction_priority eviction_priority_of(const struct pwr_tile *tile)
{
    if (tile->awaited > 0)
        return PWR_EVICTION_AWAITED;
    enum pwr_bin bin = PWR_BIN_NOW;
    while (bin < PWR_BIN_COUNT && tile->wants[bin] == 0)
        bin++;
    return (enum pwr_eviction_priority)(PWR_EVICTION_NOW + (int)bin);
}

static void enter_memory(struct pwr_tile *tile)
{
    struct pwr_tile_store *store = tile->cell->tiling->store;
    struct pwr_tile_memory *memories[] = {&store->memory, store->server_memory};
    tile->eviction_priority = eviction_priority_of(tile);
    for (size_t i = 0; i < G_N_ELEMENTS(memories); i++) {
        tile->links[i].data = tile;
        g_queue_push_tail_link(&memories[i]->tiles[tile->eviction_priority], &tile->links[i]);
        memories[i]->count++;
    }
    add_bytes(store, TILE_OVERHEAD_BYTES);
}

static void leave_memory(struct pwr_tile *tile)
{
    struct pwr_tile_store *store = tile->cell->tiling->store;
    struct pwr_tile_memory *memories[] = {&store->memory, store->server_memory};
    for (size_t i = 0; i < G_N_ELEMENTS(memories); i++) {
        g_queue_unlink(&memories[i]->tiles[tile->eviction_priority], &tile->links[i]);
        memories[i]->count--;
    }
    add_bytes(store, -TILE_OVERHEAD_BYTES);
}

void pwr_tile_set_ready(struct pwr_tile *tile, const struct pwr_tile_content *content,
                        const struct pwr_tile_forms *forms)
{
    struct pwr_tile_store *store = tile->cell->tiling->store;
    tile->ready = true;
    tile->content = *content;
    tile->resource = share_resource(store, forms->exact);
    tile->preview = share_resource(store, forms->preview);
    for (int i = 0; i < PWR_MAX_DELTAS; i++) {
        tile->deltas[i] = forms->deltas[i];
        if (tile->deltas[i].encoding)
            add_bytes(store, (ptrdiff_t)tile->deltas[i].encoding->bytes);
    }
    enter_memory(tile);
}

void pwr_tile_set_rounded(struct pwr_tile *tile, const struct pwr_encoding *preview)
{
    struct pwr_tile_store *store = tile->cell->tiling->store;
    tile->rounding = PWR_ROUNDING_DONE;
    if (pwr_tile_memory_is_full(&store->memory, true) ||
        pwr_tile_memory_is_full(store->server_memory, true))
        pwr_release(preview);
    else
        tile->preview = share_resource(store, preview);
}

static void unshare_resource(struct pwr_tile_store *store, struct pwr_resource *resource)
{
    if (!resource)
        return;
    resource->tiles--;
    trim_resource(store, resource);
}

void pwr_tile_clear(struct pwr_tile *tile)
{
    struct pwr_tile_store *store = tile->cell->tiling->store;
    if (!tile->ready)
        return;
    tile->ready = false;
    tile->rounding = PWR_ROUNDING_UNTRIED;
    leave_memory(tile);
    unshare_resource(store, g_steal_pointer(&tile->resource));
    unshare_resource(store, g_steal_pointer(&tile->preview));
    for (int i = 0; i < PWR_MAX_DELTAS; i++)
        drop_encoding(store, &tile->deltas[i].encoding);
}

void pwr_tile_update_eviction_priority(struct pwr_tile *tile)
{
    if (tile->ready && tile->eviction_priority != eviction_priority_of(tile)) {
        leave_memory(tile);
        enter_memory(tile);
    }
}
