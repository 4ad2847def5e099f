#include "raster/cache/cache_private.h"

static void finish_cache(void *object)
{
    struct pwr_raster_cache *cache = object;
    pwr_lru_destroy(cache->strikes);
    pwr_lru_destroy(cache->geometry);
}

struct pwr_raster_cache *pwr_raster_cache_create(const struct pwr_raster_cache_params *params)
{
    struct pwr_raster_cache *cache = pwr_object_create(sizeof *cache, finish_cache);
    cache->strikes = pwr_lru_create("strike", params->strike_bytes, params->budget);
    cache->geometry = pwr_lru_create("geometry", params->geometry_bytes, params->budget);
    return cache;
}

void pwr_raster_cache_drop_geometry(struct pwr_raster_cache *cache)
{
    pwr_lru_clear(cache->geometry);
}

struct pwr_cache_counters pwr_raster_cache_strike_counters(struct pwr_raster_cache *cache)
{
    return pwr_lru_counters(cache->strikes);
}

struct pwr_cache_counters pwr_raster_cache_geometry_counters(struct pwr_raster_cache *cache)
{
    return pwr_lru_counters(cache->geometry);
}
