#include "raster/prepare/canvas/memo.h"

#include "raster/prepare/canvas/rasterizer.h"

struct memo {
    struct pwr_object object;
    struct pwr_bitmap surface;
};

static void finish_memo(void *object)
{
    pwr_release(((struct memo *)object)->surface.buffer);
}

bool pwr_memo_find(struct pwr_rasterizer *rasterizer, const struct pwr_memo_key *key,
                   struct pwr_bitmap *surface)
{
    struct memo *memo = pwr_lru_find(rasterizer->memos, key, sizeof *key);
    if (!memo)
        return false;
    *surface = memo->surface;
    pwr_retain(surface->buffer);
    pwr_release(memo);
    return true;
}

void pwr_memo_add(struct pwr_rasterizer *rasterizer, const struct pwr_memo_key *key,
                  const struct pwr_bitmap *surface)
{
    struct memo *memo = pwr_object_create(sizeof *memo, finish_memo);
    memo->surface = *surface;
    pwr_retain(surface->buffer);
    pwr_lru_add(rasterizer->memos, key, sizeof *key, memo,
                surface->buffer ? surface->buffer->size : 0);
    pwr_release(memo);
}
