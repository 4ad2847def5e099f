#include "tests/support/raster/grid.h"

#include <pthread.h>

#include "tests/support/raster/vulkan.h"

#define CACHE_BYTES (64 << 20)
#define STACK_BYTES (16 << 20) /* prepare recurses into nested layers */

struct frame {
    struct grid *grid;
    const struct pwr_record *record;
    double scale;
    atomic_int next_thread, next_tile;
    struct tile_count count;
};

struct grid_tile {
    struct frame *frame;
    struct pwr_buffer *pixels;
    struct pwr_tile_result result;
};

void grid_init(struct grid *grid, struct pwr_backend *backend, int32_t side, int thread_count)
{
    struct pwr_raster_cache_params budgets = {CACHE_BYTES, CACHE_BYTES, NULL};
    *grid = (struct grid){side, thread_count, g_new(struct pwr_rasterizer *, thread_count),
                          pwr_raster_cache_create(&budgets), g_new0(struct grid_tile, side * side)};
    for (int i = 0; i < thread_count; i++)
        grid->rasterizers[i] = pwr_rasterizer_create(backend);
    for (int32_t i = 0; i < side * side; i++)
        grid->tiles[i].pixels = pwr_buffer_create(PWR_TILE_BYTES);
}

void grid_finish(struct grid *grid)
{
    for (int i = 0; i < grid->thread_count; i++)
        pwr_rasterizer_destroy(grid->rasterizers[i]);
    for (int32_t i = 0; i < grid->side * grid->side; i++)
        pwr_release(grid->tiles[i].pixels);
    pwr_release(grid->cache);
    g_free(grid->rasterizers);
    g_free(grid->tiles);
}

static void keep_result(void *user, const struct pwr_tile_result *result)
{
    struct grid_tile *tile = user;
    tile->result = *result;
    tile_done(&tile->frame->count, result);
}

static void *draw_tiles(void *user)
{
    struct frame *frame = user;
    struct grid *grid = frame->grid;
    struct pwr_rasterizer *rasterizer = grid->rasterizers[frame->next_thread++];
    for (int i = frame->next_tile++; i < grid->side * grid->side; i = frame->next_tile++) {
        grid->tiles[i].frame = frame;
        pwr_raster_tile(rasterizer,
                        &(struct pwr_tile_params){.records = &frame->record,
                                                  .record_count = 1,
                                                  .cache = grid->cache,
                                                  .scale = frame->scale,
                                                  .column = i % grid->side,
                                                  .row = i / grid->side,
                                                  .area = {0, 0, PWR_TILE_SIZE, PWR_TILE_SIZE},
                                                  .pixels = grid->tiles[i].pixels,
                                                  .done = keep_result,
                                                  .user = &grid->tiles[i]});
    }
    return NULL;
}

void grid_draw(struct grid *grid, const struct pwr_record *record, double scale)
{
    struct frame frame = {.grid = grid, .record = record, .scale = scale};
    pthread_t *threads = g_new0(pthread_t, grid->thread_count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (int i = 0; i < grid->thread_count; i++)
        pthread_create(&threads[i], &attributes, draw_tiles, &frame);
    pthread_attr_destroy(&attributes);
    for (int i = 0; i < grid->thread_count; i++)
        pthread_join(threads[i], NULL);
    g_free(threads);
    await_tiles(&frame.count, grid->side * grid->side);
}

uint32_t grid_pixel(const struct grid *grid, int32_t x, int32_t y)
{
    const struct grid_tile *tile = &grid->tiles[y / PWR_TILE_SIZE * grid->side + x / PWR_TILE_SIZE];
    if (tile->result.status == PWR_TILE_SOLID)
        return tile->result.color;
    return tile->pixels->words[y % PWR_TILE_SIZE * PWR_TILE_SIZE + x % PWR_TILE_SIZE];
}

static const struct pwr_buffer *pixels_of(const struct grid_tile *tile)
{
    for (size_t i = 0; tile->result.status == PWR_TILE_SOLID && i < PWR_TILE_BYTES / 4; i++)
        tile->pixels->words[i] = tile->result.color;
    return tile->pixels;
}

size_t grid_count_differing(const struct grid *a, const struct grid *b, int tolerance)
{
    size_t count = 0;
    for (int32_t i = 0; i < a->side * a->side; i++)
        count += count_differing(pixels_of(&a->tiles[i]), pixels_of(&b->tiles[i]), tolerance);
    return count;
}
