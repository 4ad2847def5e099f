#include "raster/prepare/canvas/bitmap_cache.h"

#include "raster/prepare/canvas/rasterizer.h"

struct cached_bitmap {
    struct pwr_object object;
    struct pwr_bitmap bitmap;
};

static void finish_cached_bitmap(void *object)
{
    pwr_release(((struct cached_bitmap *)object)->bitmap.buffer);
}

bool pwr_bitmap_cache_find(struct pwr_rasterizer *rasterizer, const struct pwr_bitmap_key *key,
                           struct pwr_bitmap *bitmap)
{
    struct cached_bitmap *cached =
        pwr_object_cache_find(rasterizer->bitmap_cache, key, sizeof *key);
    if (!cached)
        return false;
    *bitmap = cached->bitmap;
    pwr_retain(bitmap->buffer);
    pwr_release(cached);
    return true;
}

void pwr_bitmap_cache_add(struct pwr_rasterizer *rasterizer, const struct pwr_bitmap_key *key,
                          const struct pwr_bitmap *bitmap)
{
    struct cached_bitmap *cached = pwr_object_create(sizeof *cached, finish_cached_bitmap);
    cached->bitmap = *bitmap;
    pwr_retain(bitmap->buffer);
    pwr_object_cache_add(rasterizer->bitmap_cache, key, sizeof *key, cached,
                         bitmap->buffer ? bitmap->buffer->size : 0);
    pwr_release(cached);
}
