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
};

struct grid_tile {
    GAsyncQueue *finished; /* of the thread that started it */
    struct pwr_buffer *pixels;
    struct pwr_tile_body body;
    struct pwr_tile_result result;
    struct pwr_encoding *encoding;
};

void grid_init(struct grid *grid, struct pwr_backend *backend, int32_t side, int thread_count)
{
    struct pwr_raster_cache_params budgets = {CACHE_BYTES, CACHE_BYTES, NULL};
    *grid = (struct grid){side,
                          thread_count,
                          g_new(struct pwr_rasterizer *, thread_count),
                          pwr_raster_cache_create(&budgets),
                          .tiles = g_new0(struct grid_tile, side * side),
                          .encoders = g_new(struct pwr_tile_encoder *, thread_count)};
    for (int i = 0; i < thread_count; i++) {
        grid->rasterizers[i] = pwr_rasterizer_create(backend);
        grid->encoders[i] = pwr_tile_encoder_create();
    }
    for (int32_t i = 0; i < side * side; i++)
        grid->tiles[i].pixels = pwr_buffer_create(PWR_TILE_BYTES);
}

void grid_finish(struct grid *grid)
{
    for (int i = 0; i < grid->thread_count; i++) {
        pwr_rasterizer_destroy(grid->rasterizers[i]);
        pwr_tile_encoder_destroy(grid->encoders[i]);
    }
    for (int32_t i = 0; i < grid->side * grid->side; i++) {
        pwr_release(grid->tiles[i].pixels);
        pwr_release(grid->tiles[i].encoding);
    }
    pwr_release(grid->cache);
    g_free(grid->rasterizers);
    g_free(grid->encoders);
    g_free(grid->tiles);
}

static struct pwr_irect area_of(const struct grid *grid)
{
    return pwr_irect_is_empty(grid->area) ? (struct pwr_irect){0, 0, PWR_TILE_SIZE, PWR_TILE_SIZE}
                                          : grid->area;
}

static struct pwr_tile_view view_of(const struct grid *grid, const struct grid_tile *tile)
{
    return (struct pwr_tile_view){tile->pixels->words, area_of(grid).right, area_of(grid).bottom,
                                  PWR_TILE_SIZE};
}

static void keep_result(void *user, const struct pwr_tile_result *result)
{
    struct grid_tile *tile = user;
    tile->result = *result;
    g_async_queue_push(tile->finished, tile);
}

static void start_tile(const struct frame *frame, struct pwr_rasterizer *rasterizer, int index)
{
    struct grid *grid = frame->grid;
    struct grid_tile *tile = &grid->tiles[index];
    struct pwr_irect area = area_of(grid);
    tile->body = (struct pwr_tile_body){area.right, area.bottom, .thorough = grid->thorough};
    pwr_raster_tile(rasterizer,
                    &(struct pwr_tile_params){.records = &frame->record,
                                              .record_count = 1,
                                              .cache = grid->cache,
                                              .scale = pwr_scale_uniform(frame->scale),
                                              .column = index % grid->side,
                                              .row = index / grid->side,
                                              .area = area,
                                              .pixels = tile->pixels,
                                              .body = grid->encodes ? &tile->body : NULL,
                                              .done = keep_result,
                                              .user = tile});
}

static void end_tile(const struct grid *grid, struct pwr_tile_encoder *encoder,
                     struct grid_tile *tile)
{
    pwr_release(g_steal_pointer(&tile->encoding));
    struct pwr_tile_source source = {view_of(grid, tile), .thorough = grid->thorough,
                                     .body = tile->body.bytes ? &tile->body : NULL};
    if (grid->encodes && tile->result.status != PWR_TILE_SOLID)
        tile->encoding = pwr_tile_encode(encoder, &source, 0);
    pwr_tile_body_finish(&tile->body);
}

static void *draw_tiles(void *user)
{
    struct frame *frame = user;
    struct grid *grid = frame->grid;
    int thread = frame->next_thread++;
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    int unfinished = 0;
    for (int i = frame->next_tile++; i < grid->side * grid->side; i = frame->next_tile++) {
        grid->tiles[i].finished = finished;
        start_tile(frame, grid->rasterizers[thread], i);
        unfinished++;
        for (struct grid_tile *tile; (tile = g_async_queue_try_pop(finished)); unfinished--)
            end_tile(grid, grid->encoders[thread], tile);
    }
    for (; unfinished > 0; unfinished--)
        end_tile(grid, grid->encoders[thread], g_async_queue_pop(finished));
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
}

const struct pwr_encoding *grid_encoding(const struct grid *grid, int32_t index)
{
    return grid->tiles[index].encoding;
}

void grid_decode(struct grid *grid)
{
    for (int32_t i = 0; i < grid->side * grid->side; i++) {
        struct pwr_tile_view view = view_of(grid, &grid->tiles[i]);
        if (!grid->tiles[i].encoding)
            continue;
        memset(view.pixels, 0, PWR_TILE_BYTES);
        pwr_tile_decode_own(grid->encoders[0], grid->tiles[i].encoding, &view);
    }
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
