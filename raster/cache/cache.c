#include "raster/cache/cache.h"

static void finish_cache(void *object)
{
    struct pwr_raster_cache *cache = object;
    pwr_object_cache_destroy(cache->strikes);
    pwr_object_cache_destroy(cache->geometry);
}

struct pwr_raster_cache *pwr_raster_cache_create(const struct pwr_raster_cache_params *params)
{
    struct pwr_raster_cache *cache = pwr_object_create(sizeof *cache, finish_cache);
    cache->strikes = pwr_object_cache_create("strike", params->strike_bytes, params->budget);
    cache->geometry = pwr_object_cache_create("geometry", params->geometry_bytes, params->budget);
    return cache;
}
