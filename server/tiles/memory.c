#include "server/tiles/memory.h"

#include "codec/tile/size.h"

void pwr_tile_memory_init(struct pwr_tile_memory *memory, const struct pwr_tile_limits *limits,
                          const struct pwr_tile_limits *defaults)
{
    size_t hard = limits->hard_bytes ? limits->hard_bytes : defaults->hard_bytes;
    size_t soft = limits->soft_bytes ? limits->soft_bytes : defaults->soft_bytes;
    *memory = (struct pwr_tile_memory){
        .limits = {MIN(soft, hard), hard, limits->count ? limits->count : defaults->count}};
}

size_t pwr_tile_memory_hard_limit(const struct pwr_tile_memory *memory)
{
    size_t hard = memory->limits.hard_bytes;
    size_t viewers = memory->viewers ? memory->viewers->used : 0;
    return hard - MIN(viewers, hard / 4 * 3);
}

bool pwr_tile_memory_is_full(const struct pwr_tile_memory *memory, bool visible)
{
    size_t hard = pwr_tile_memory_hard_limit(memory);
    size_t limit = visible ? hard : MIN(hard, memory->limits.soft_bytes);
    return memory->bytes + memory->jobs * PWR_TILE_BYTES >= limit ||
           memory->count + memory->jobs >= memory->limits.count;
}

struct pwr_tile *pwr_tile_memory_victim(const struct pwr_tile_memory *memory,
                                        enum pwr_eviction_priority eviction_priority)
{
    for (enum pwr_eviction_priority least = PWR_EVICTION_UNWANTED; least > eviction_priority;
         least--) {
        if (memory->tiles[least].head)
            return memory->tiles[least].head->data;
    }
    return NULL;
}
