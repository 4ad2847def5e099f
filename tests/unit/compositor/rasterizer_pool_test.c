/* Huge tiles take turns. The stacks of this many threads would exceed a cap on memory. */
#include "server/tiles/rasterizer_pool.h"

#include "codec/base/scratch.h"
#include "tests/support/test.h"

#define MEBIBYTE ((size_t)1 << 20)
#define WORKERS 8

/* Counts the tiles that are at work, and not asleep, with more than a light tile's memory. */
static atomic_int large_tiles, max_large_tiles, tiles_done;

static void end_large_tile(void *user, const struct pwr_tile_result *result)
{
    (void)user;
    pwr_scratch_borrow(20 * MEBIBYTE);
    int count = ++large_tiles;
    g_usleep(2000);
    if (count > max_large_tiles)
        max_large_tiles = count;
    large_tiles--;
    tiles_done += result->status == PWR_TILE_SOLID;
}

static void raster_large_tile(struct pwr_task *task)
{
    struct pwr_tile_params params = {.scale = pwr_scale_uniform(1),
                                     .area = {0, 0, 1, 1},
                                     .pixels = pwr_buffer_create(PWR_TILE_BYTES),
                                     .done = end_large_tile};
    if (!pwr_rasterizer_pool_raster(task->user, task, NULL, &params))
        tiles_done--;
    pwr_release(params.pixels);
}

static void tiles_too_large_for_the_pool_all_finish_one_at_a_time(void **state)
{
    (void)state;
    struct pwr_backend *backend = pwr_backend_create(
        &(struct pwr_backend_params){.kind = PWR_BACKEND_CPU}, &(struct pwr_error){0});
    struct pwr_rasterizer_pool *rasterizers = pwr_rasterizer_pool_create(backend, 64 * MEBIBYTE);
    struct pwr_task_graph *graph =
        pwr_task_graph_create(&(struct pwr_task_graph_params){.threads = WORKERS});
    /* More sessions than there can be threads. */
    struct pwr_task tasks[100];
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        struct pwr_task_namespace *space = pwr_task_namespace_create(graph, NULL);
        tasks[i] = (struct pwr_task){.run = raster_large_tile, .user = rasterizers};
        pwr_task_submit(space, &tasks[i]);
        pwr_release(space);
    }
    while (pwr_task_graph_wait(graph))
        continue;
    assert_int_equal(tiles_done, G_N_ELEMENTS(tasks));
    assert_int_equal(max_large_tiles, 1);
    pwr_task_graph_destroy(graph);
    pwr_rasterizer_pool_destroy(rasterizers);
    pwr_backend_destroy(backend);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_too_large_for_the_pool_all_finish_one_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
