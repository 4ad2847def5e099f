/* Encoded tiles a second through the Vulkan back end, beside the native one. */
#include <stdio.h>
#include <time.h>

#include "raster/kernel/commands.h"
#include "raster/vulkan/device/devices.h"
#include "tests/support/raster/grid.h"
#include "tests/support/raster/vulkan.h"
#include "tools/bench/gpu/scenes.h"

/* The back ends may disagree on this share of pixels, along a gradient's hard stops. */
#define MAX_DIFFERING 0.0005

struct bench {
    int32_t side; /* of a frame, in tiles */
    double seconds_per_scene;
    int threads;
};

/* The device's times are from its timestamp queries. */
enum total {
    TILES,
    SECONDS,
    CPU_SECONDS,
    BATCHES,
    UPLOAD_SECONDS,
    SHADE_SECONDS,
    READBACK_SECONDS,
    READBACK_BYTES,
    TOTAL_COUNT,
};

struct totals {
    double of[TOTAL_COUNT];
};

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static struct totals read_totals(struct pwr_backend *backend)
{
    struct pwr_vulkan_status status = {0};
    pwr_vulkan_backend_status(backend, &status);
    const struct pwr_vulkan_counters *counters = &status.counters;
    return (struct totals){{[SECONDS] = seconds(CLOCK_MONOTONIC),
                            [CPU_SECONDS] = seconds(CLOCK_PROCESS_CPUTIME_ID),
                            [BATCHES] = (double)counters->batches,
                            [UPLOAD_SECONDS] = (double)counters->upload_ns * 1e-9,
                            [SHADE_SECONDS] = (double)counters->shade_ns * 1e-9,
                            [READBACK_SECONDS] = (double)counters->readback_ns * 1e-9,
                            [READBACK_BYTES] = (double)counters->readback_bytes}};
}

/* The totals of one frame, on average, each prepared afresh. The first is not timed. */
static struct totals time_frame(const struct bench *bench, struct pwr_backend *backend,
                                struct grid *grid, const struct pwr_record *record)
{
    grid->encodes = true;
    grid_draw(grid, record, 1);
    struct totals start = read_totals(backend);
    double frames = 0;
    do {
        pwr_object_cache_clear(grid->cache->geometry);
        grid_draw(grid, record, 1);
        frames++;
    } while (seconds(CLOCK_MONOTONIC) - start.of[SECONDS] < bench->seconds_per_scene);
    struct totals frame = read_totals(backend);
    for (int i = 0; i < TOTAL_COUNT; i++)
        frame.of[i] = (frame.of[i] - start.of[i]) / frames;
    grid_decode(grid);
    frame.of[TILES] = bench->side * bench->side;
    return frame;
}

static void print_head(void)
{
    puts("\n### Encoded tiles a second, on a GPU\n\n"
         "| Scene | Tiles a second | A CPU-second | A batch | Upload, µs a tile | Shade | Encode "
         "| Device busy | Read back, KB a tile |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|");
}

static void print_row(const char *name, const char *backend, const struct totals *totals)
{
    const double *of = totals->of;
    double tiles = of[TILES];
    printf("| %s%s | %.0f | %.0f |", name, backend, tiles / of[SECONDS], tiles / of[CPU_SECONDS]);
    if (of[BATCHES] == 0) {
        puts(" | | | | | |");
        return;
    }
    double busy = of[UPLOAD_SECONDS] + of[SHADE_SECONDS] + of[READBACK_SECONDS];
    printf(" %.1f | %.1f | %.1f | %.1f | %.0f%% | %.0f |\n", tiles / of[BATCHES],
           1e6 * of[UPLOAD_SECONDS] / tiles, 1e6 * of[SHADE_SECONDS] / tiles,
           1e6 * of[READBACK_SECONDS] / tiles, 100 * busy / of[SECONDS],
           of[READBACK_BYTES] / 1000 / tiles);
    fflush(stdout);
}

/* Prints a row for each back end. Returns false unless the device drew the same picture. */
static bool compare(const struct bench *bench, const struct scene *scene,
                    struct pwr_backend *native, struct pwr_backend *vulkan)
{
    struct pwr_record *record = scene_record(scene, bench->side);
    struct grid expected, actual;
    grid_init(&expected, native, bench->side, bench->threads);
    struct totals frame = time_frame(bench, native, &expected, record);
    print_row(scene->name, ", native", &frame);
    grid_init(&actual, vulkan, bench->side, bench->threads);
    frame = time_frame(bench, vulkan, &actual, record);
    print_row(scene->name, ", Vulkan", &frame);

    size_t differing = grid_count_differing(&expected, &actual, 2);
    grid_finish(&actual);
    grid_finish(&expected);
    pwr_release(record);
    bool failed =
        (double)differing > MAX_DIFFERING * frame.of[TILES] * PWR_TILE_SIZE * PWR_TILE_SIZE ||
        vulkan_status(vulkan).counters.native_passes > 0;
    if (failed)
        printf("FAILED on %s: %zu pixels differ, or the native kernel stood in\n", scene->name,
               differing);
    return !failed;
}

int main(void)
{
    struct pwr_error error = {0};
    struct pwr_backend_params params = {PWR_BACKEND_VULKAN, .device = g_getenv("PAINTWIRE_DEVICE")};
    struct pwr_device_list list;
    struct pwr_backend *vulkan = pwr_backend_create(&params, &error);
    if (!vulkan || !pwr_device_list_read(&list, &error)) {
        fprintf(stderr, "tile_bench: %s\n", error.message);
        return 1;
    }
    /* A software device only shows that this program runs. */
    bool hardware = pwr_device_list_choose(&list, params.device, true, &error) >= 0;
    struct bench bench = {.side = hardware ? 16 : 1,
                          .seconds_per_scene = hardware ? 0.2 : 0,
                          .threads = (int)g_get_num_processors()};
    params.kind = PWR_BACKEND_CPU;
    struct pwr_backend *native = pwr_backend_create(&params, &error);
    printf("%s beside %s: %d threads, %d tiles a frame\n", pwr_backend_name(vulkan),
           pwr_backend_name(native), bench.threads, bench.side * bench.side);
    if (!hardware)
        puts("This device is software, so these are not GPU figures.");

    print_head();
    bool passed = true;
    for (int i = 0; i < SCENE_COUNT; i++)
        passed &= compare(&bench, &scenes[i], native, vulkan);
    pwr_backend_destroy(vulkan);
    pwr_backend_destroy(native);
    return !passed;
}
