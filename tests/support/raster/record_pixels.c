#include "tests/support/raster/record_pixels.h"

#include "codec/base/scratch.h"
#include "tests/support/test.h"

static void keep_result(void *user, const struct pwr_tile_result *result)
{
    *(struct pwr_tile_result *)user = *result;
}

static int32_t tile_of(int32_t pixel)
{
    return (int32_t)floor((double)pixel / PWR_TILE_SIZE);
}

static void draw_tile(struct pwr_rasterizer *rasterizer, struct pwr_tile_params tile,
                      struct pwr_irect rect, uint32_t *pixels)
{
    int32_t left = rect.left - tile.column * PWR_TILE_SIZE;
    int32_t top = rect.top - tile.row * PWR_TILE_SIZE;
    int32_t width = rect.right - rect.left;
    struct pwr_tile_result result = {.status = PWR_TILE_CANCELLED};
    tile.area = pwr_irect_intersect(
        (struct pwr_irect){left, top, left + width, top + rect.bottom - rect.top},
        (struct pwr_irect){0, 0, PWR_TILE_SIZE, PWR_TILE_SIZE});
    tile.done = keep_result;
    tile.user = &result;
    pwr_raster_tile(rasterizer, &tile);
    assert_int_equal(result.status == PWR_TILE_CANCELLED, pwr_scratch_exhausted);
    for (int32_t y = tile.area.top; y < tile.area.bottom; y++)
        for (int32_t x = tile.area.left; x < tile.area.right; x++)
            pixels[(y - top) * width + x - left] = result.status == PWR_TILE_SOLID
                                                       ? result.color
                                                       : tile.pixels->words[y * PWR_TILE_SIZE + x];
}

uint32_t *record_pixels(const struct record_pixels_params *params)
{
    struct pwr_backend *backend =
        pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_CPU,
                                                        .instruction_set = params->instruction_set},
                           &(struct pwr_error){0});
    assert_non_null(backend);
    struct pwr_rasterizer *rasterizer = pwr_rasterizer_create(backend);
    struct pwr_raster_cache_params budgets = {params->cache_bytes, params->cache_bytes, NULL};
    struct pwr_tile_params tile = {.records = &params->record,
                                   .record_count = 1,
                                   .cache = pwr_raster_cache_create(&budgets),
                                   .scale = params->scale,
                                   .pixels = pwr_buffer_create(PWR_TILE_BYTES)};

    struct pwr_irect rect = params->rect;
    uint32_t *pixels = g_new(uint32_t, (size_t)(rect.right - rect.left) * (rect.bottom - rect.top));
    for (tile.row = tile_of(rect.top); tile.row <= tile_of(rect.bottom - 1); tile.row++)
        for (tile.column = tile_of(rect.left); tile.column <= tile_of(rect.right - 1);
             tile.column++)
            draw_tile(rasterizer, tile, rect, pixels);

    pwr_rasterizer_destroy(rasterizer);
    pwr_release(tile.pixels);
    pwr_release(tile.cache);
    pwr_backend_destroy(backend);
    return pixels;
}
