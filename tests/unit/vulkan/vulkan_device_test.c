/* Choosing a device, keeping its pipelines, and losing it. */
#include <dlfcn.h>
#include <glib/gstdio.h>
#include <vulkan/vulkan.h>

#include "raster/cpu/cpu.h"
#include "raster/self_check.h"
#include "raster/vulkan/device/devices.h"
#include "tests/support/raster/vulkan.h"
#include "tests/support/server/harness.h"

/* These stand in front of the loader's functions, for this program alone. */
#define INTERPOSED __attribute__((visibility("hidden")))
#define LOADER(name) ((PFN_##name)dlsym(RTLD_NEXT, #name))

static _Atomic enum fault {
    NO_FAULT,
    SUBMIT_FAILS,
    SUBMIT_LACKS_MEMORY,
    SUBMIT_DOES_NOTHING,
    WAIT_TIMES_OUT,
    OUT_OF_MEMORY,
    NO_DEVICE,
    NO_BARRIERS,
    DRAWS_WRONGLY,
} fault, next_fault; /* the second is that of the next device */

INTERPOSED VkResult vkQueueSubmit(VkQueue queue, uint32_t submitCount, const VkSubmitInfo *pSubmits,
                                  VkFence fence)
{
    if (fault == SUBMIT_FAILS || fault == NO_DEVICE)
        return VK_ERROR_DEVICE_LOST;
    if (fault == SUBMIT_LACKS_MEMORY)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return LOADER(vkQueueSubmit)(queue, fault == SUBMIT_DOES_NOTHING ? 0 : submitCount, pSubmits,
                                 fence);
}

INTERPOSED VkResult vkWaitForFences(VkDevice device, uint32_t fenceCount, const VkFence *pFences,
                                    VkBool32 waitAll, uint64_t timeout)
{
    if (fault == WAIT_TIMES_OUT)
        return VK_TIMEOUT;
    return LOADER(vkWaitForFences)(device, fenceCount, pFences, waitAll, timeout);
}

INTERPOSED VkResult vkCreateDevice(VkPhysicalDevice physicalDevice,
                                   const VkDeviceCreateInfo *pCreateInfo,
                                   const VkAllocationCallbacks *pAllocator, VkDevice *pDevice)
{
    if (fault == NO_DEVICE)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (fault < OUT_OF_MEMORY)
        fault = next_fault; /* those before it end with their device */
    return LOADER(vkCreateDevice)(physicalDevice, pCreateInfo, pAllocator, pDevice);
}

INTERPOSED VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *pAllocateInfo,
                                     const VkAllocationCallbacks *pAllocator,
                                     VkDeviceMemory *pMemory)
{
    static int granted;
    if (fault == OUT_OF_MEMORY && ++granted > 4)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return LOADER(vkAllocateMemory)(device, pAllocateInfo, pAllocator, pMemory);
}

INTERPOSED void vkCmdPipelineBarrier(
    VkCommandBuffer commandBuffer, VkPipelineStageFlags srcStageMask,
    VkPipelineStageFlags dstStageMask, VkDependencyFlags dependencyFlags,
    uint32_t memoryBarrierCount, const VkMemoryBarrier *pMemoryBarriers,
    uint32_t bufferMemoryBarrierCount, const VkBufferMemoryBarrier *pBufferMemoryBarriers,
    uint32_t imageMemoryBarrierCount, const VkImageMemoryBarrier *pImageMemoryBarriers)
{
    PFN_vkCmdPipelineBarrier record = LOADER(vkCmdPipelineBarrier);
    record(commandBuffer, srcStageMask, dstStageMask, dependencyFlags,
           fault == NO_BARRIERS ? 0 : memoryBarrierCount, pMemoryBarriers, bufferMemoryBarrierCount,
           pBufferMemoryBarriers, imageMemoryBarrierCount, pImageMemoryBarriers);
}

INTERPOSED void vkCmdDispatch(VkCommandBuffer commandBuffer, uint32_t groupCountX,
                              uint32_t groupCountY, uint32_t groupCountZ)
{
    bool skips_a_row = fault == DRAWS_WRONGLY && groupCountX == 256;
    LOADER(vkCmdDispatch)(commandBuffer, groupCountX - 16 * skips_a_row, groupCountY, groupCountZ);
}

static int tear_down(void **state)
{
    fault = next_fault = NO_FAULT;
    return expect_no_warnings(state);
}

static const struct pwr_device_list workstation = {
    {{.name = "llvmpipe (LLVM 15)", .memory = 64},
     {.name = "Intel UHD 770", .hardware = true, .rank = 3, .memory = 32},
     {.name = "NVIDIA RTX 3060", .hardware = true, .rank = 4, .memory = 12},
     {.name = "NVIDIA RTX 4090", .hardware = true, .rank = 4, .memory = 24},
     {.name = "AMD HD 7970", .hardware = true, .rank = 4, .memory = 48, .problem = "too old"}},
    5};

static void the_best_usable_device_that_matches_is_chosen(void **state)
{
    (void)state;
    struct pwr_error error = {0};
    assert_int_equal(pwr_device_list_choose(&workstation, NULL, true, &error), 3);
    assert_int_equal(pwr_device_list_choose(&workstation, "0", false, &error), 0);
    assert_int_equal(pwr_device_list_choose(&workstation, "intel", false, &error), 1);
    assert_int_equal(pwr_device_list_choose(&workstation, "3060", false, &error), 2);
    assert_int_equal(error.code, PWR_OK);
}

static void a_device_that_cannot_be_chosen_is_explained(void **state)
{
    (void)state;
    struct pwr_error errors[3] = {0};
    struct pwr_device_list server = workstation;
    server.count = 1;
    assert_int_equal(pwr_device_list_choose(&server, NULL, true, &errors[0]), -1);
    assert_error(&errors[0], PWR_ERROR_NOT_FOUND, "no hardware Vulkan device");
    assert_int_equal(pwr_device_list_choose(&workstation, "5", false, &errors[1]), -1);
    assert_error(&errors[1], PWR_ERROR_NOT_FOUND, "no Vulkan device matches \"5\"");
    assert_int_equal(pwr_device_list_choose(&workstation, "amd", false, &errors[2]), -1);
    assert_error(&errors[2], PWR_ERROR_UNSUPPORTED, "AMD HD 7970 cannot be used: too old");
}

static void auto_takes_vulkan_only_on_hardware_that_wins_the_race(void **state)
{
    (void)state;
    struct pwr_error error = {0};
    struct pwr_device_list list;
    assert_true(pwr_device_list_read(&list, &error));
    assert_true(list.count > 0);
    bool hardware = pwr_device_list_choose(&list, NULL, true, &error) >= 0;

    struct pwr_backend *backend = pwr_backend_create(&(struct pwr_backend_params){0}, &error);
    g_autofree char *logged = take_warnings();
    assert_int_equal(strstr(logged, "draws a test view in") != NULL, hardware);
    /* A GPU that other programs keep busy rightly loses the race. */
    bool won = hardware && !strstr(logged, "drawing on the CPU");
    assert_true(g_str_has_prefix(pwr_backend_name(backend), won ? "vulkan (" : "cpu ("));
    assert_int_equal(pwr_backend_tiles_in_flight(backend) > 0, won);
    pwr_backend_destroy(backend);

    backend = pwr_backend_create(&(struct pwr_backend_params){.is_brief = true}, &error);
    assert_true(g_str_has_prefix(pwr_backend_name(backend), "cpu ("));
    pwr_backend_destroy(backend);
}

static bool starts_from_cache(const char *directory)
{
    struct pwr_backend *backend =
        vulkan_create((struct pwr_vulkan_params){.cache_directory = directory});
    bool cached = vulkan_status(backend).pipelines_cached;
    pwr_backend_destroy(backend);
    return cached;
}

static void the_pipeline_cache_is_kept_and_a_damaged_one_replaced(void **state)
{
    (void)state;
    g_autofree char *parent = g_dir_make_tmp(NULL, NULL);
    g_autofree char *directory = g_build_filename(parent, "not there yet", NULL);
    assert_false(starts_from_cache(directory));

    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    g_autofree char *path = g_build_filename(directory, g_dir_read_name(listing), NULL);
    assert_null(g_dir_read_name(listing));
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    bytes[size - 1] ^= 1;
    assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
    assert_false(starts_from_cache(directory));
    assert_true(g_file_set_contents(path, "hello", -1, NULL));
    assert_false(starts_from_cache(directory));
    assert_true(starts_from_cache(directory));

    g_remove(path);
    g_remove(directory);
    g_remove(parent);
}

/* Appends to the tile, by way of a scratch buffer that every tile uses. */
static void add_tile(struct pwr_stream *stream, struct pwr_buffer *tile, struct pwr_buffer *scratch,
                     struct pwr_buffer *image, int32_t offset)
{
    add_copy_pass(stream, scratch, image, offset, false);
    add_copy_pass(stream, tile, scratch, 0, true);
}

enum {
    TILES = 4
};

/* Draws a few tiles at once, and fails unless they equal the native kernel's. */
static void assert_draws(struct pwr_stream *vulkan, struct pwr_buffer *image)
{
    struct pwr_buffer *scratch = pwr_buffer_create(PWR_TILE_BYTES);
    struct pwr_buffer *tiles[TILES];
    struct tile_count count = {0};
    for (int i = 0; i < TILES; i++) {
        tiles[i] = noise_create(PWR_TILE_BYTES, i, false);
        add_tile(vulkan, tiles[i], scratch, image, i);
        vulkan->finish(vulkan, tiles[i], (struct pwr_tile_result){0}, tile_done, &count);
    }
    await_tiles(&count, TILES);

    struct pwr_stream *native = pwr_cpu_stream_create();
    for (int i = 0; i < TILES; i++) {
        struct pwr_buffer *expected = noise_create(PWR_TILE_BYTES, i, false);
        add_tile(native, expected, scratch, image, i);
        assert_int_equal(count_differing(tiles[i], expected, 0), 0);
        pwr_release(expected);
        pwr_release(tiles[i]);
    }
    native->destroy(native);
    pwr_release(scratch);
}

/* A back end whose device holds the image already, so that a new device has to fetch it again. */
struct victim {
    struct pwr_backend *backend;
    struct pwr_stream *stream;
    struct pwr_buffer *image;
};

static struct victim victim_create(bool (*check)(struct pwr_backend *, struct pwr_error *))
{
    struct victim victim = {vulkan_create((struct pwr_vulkan_params){.check = check,
                                                                     .resident_bytes = 4 << 20,
                                                                     .batch_bytes = 4 << 20,
                                                                     .pause_microseconds = 1000}),
                            NULL, noise_create(2 * PWR_TILE_BYTES, 99, true)};
    victim.stream = victim.backend->create_stream(victim.backend);
    assert_draws(victim.stream, victim.image);
    return victim;
}

static void victim_destroy(const struct victim *victim)
{
    victim->stream->destroy(victim->stream);
    pwr_backend_destroy(victim->backend);
    pwr_release(victim->image);
}

static struct pwr_vulkan_status await_recovery(struct pwr_backend *backend)
{
    struct pwr_vulkan_status status;
    while ((status = vulkan_status(backend)).lost && !status.given_up)
        g_usleep(1000);
    return vulkan_status(backend);
}

/* Draws during the fault, and again once the back end has rebuilt the device or given up. */
static void assert_survives(const struct victim *victim, enum fault injected, const char *cause,
                            bool is_rebuilt)
{
    struct pwr_vulkan_status before = vulkan_status(victim->backend);
    fault = injected;
    assert_draws(victim->stream, victim->image);
    struct pwr_vulkan_status after = await_recovery(victim->backend);
    assert_true(after.counters.native_passes > before.counters.native_passes);
    assert_int_equal(after.counters.rebuilds, before.counters.rebuilds + is_rebuilt);

    assert_draws(victim->stream, victim->image);
    assert_int_equal(vulkan_status(victim->backend).counters.tiles - after.counters.tiles,
                     is_rebuilt ? TILES : 0);
    g_autofree char *logged = take_warnings();
    assert_non_null(strstr(logged, cause));
    assert_non_null(strstr(logged, is_rebuilt ? "is drawing again" : "on the CPU from now on"));
    assert_null(strstr(logged, "VUID"));
}

static void a_failed_device_is_rebuilt_until_it_has_failed_four_times(void **state)
{
    (void)state;
    struct victim victim = victim_create(NULL);
    assert_survives(&victim, SUBMIT_FAILS, "the device was lost", true);
    assert_survives(&victim, WAIT_TIMES_OUT, "timed out", true);
    assert_survives(&victim, SUBMIT_LACKS_MEMORY, "out of device memory", true);
    assert_survives(&victim, SUBMIT_DOES_NOTHING, "did not finish", false);
    victim_destroy(&victim);
}

static void a_device_that_cannot_be_rebuilt_leaves_the_native_kernel_drawing(void **state)
{
    (void)state;
    struct victim victim = victim_create(NULL);
    assert_survives(&victim, NO_DEVICE, "vkCreateDevice failed: out of device memory", false);
    victim_destroy(&victim);
}

/* Edits and scrolls, so that some tiles are drawn over older ones and some are new. */
static void edit_and_compare(struct harness *harness, struct test_viewer *viewer, uint32_t color)
{
    struct pwr_scene *scene = harness_edit(harness);
    test_append(scene->layers, RECORD(test_rect((struct pwr_rect){99, 99, 1900, 300}, color)));
    harness_commit(harness, scene);
    viewer_show_rect(viewer, viewer->view.left + 100, 0, 500, 400);
    viewer_await(viewer);
    viewer_assert_picture(viewer);
}

static void viewers_get_the_right_pixels_through_each_fault(void **state)
{
    (void)state;
    static const enum fault faults[] = {SUBMIT_FAILS, SUBMIT_LACKS_MEMORY, WAIT_TIMES_OUT,
                                        SUBMIT_DOES_NOTHING};
    struct pwr_backend *backend = vulkan_create((struct pwr_vulkan_params){
        .resident_bytes = 4 << 20, .batch_bytes = 4 << 20, .pause_microseconds = 1000});
    struct harness *harness =
        harness_create(&(struct harness_params){.threads = 2, .backend = backend});
    struct pwr_record *stripes = RECORD(test_rect((struct pwr_rect){0, 10, 2000, 390}, GREEN));
    harness_commit(harness, SCENE(test_layer(1, 2000, 400, stripes)));
    struct test_viewer *viewer =
        harness_add_viewer(harness, &(Pwr__ViewerSettings){.tile_limit = 1});
    edit_and_compare(harness, viewer, BLUE);

    for (uint32_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        struct pwr_vulkan_status before = vulkan_status(backend);
        fault = faults[i];
        edit_and_compare(harness, viewer, 0x400000FFU + (i << 14));
        struct pwr_vulkan_status after = await_recovery(backend);
        assert_true(after.counters.native_passes > before.counters.native_passes);
        assert_int_equal(after.given_up, i + 1 == PWR_VULKAN_MAX_FAILURES);

        edit_and_compare(harness, viewer, 0x40FF0000U + (i << 14));
        assert_int_equal(vulkan_status(backend).counters.tiles > after.counters.tiles,
                         !after.given_up);
    }
    harness_destroy(harness);
    g_autofree char *logged = take_warnings();
    assert_null(strstr(logged, "VUID"));
}

static void a_device_that_draws_wrongly_is_refused(void **state)
{
    (void)state;
    fault = DRAWS_WRONGLY;
    struct pwr_error error = {0};
    assert_null(
        pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_VULKAN}, &error));
    assert_error(&error, PWR_ERROR_SYSTEM, "it drew a test scene wrongly");
}

static void a_device_that_draws_wrongly_after_a_rebuild_gets_no_more_tiles(void **state)
{
    (void)state;
    struct victim victim = victim_create(pwr_self_check);
    next_fault = DRAWS_WRONGLY;
    assert_survives(&victim, SUBMIT_FAILS, "it drew a test scene wrongly", false);
    victim_destroy(&victim);
}

static void a_device_without_the_memory_is_refused_by_name(void **state)
{
    (void)state;
    fault = OUT_OF_MEMORY;
    struct pwr_error error = {0};
    assert_null(pwr_vulkan_backend_create(&(struct pwr_vulkan_params){.validate = true}, &error));
    assert_error(&error, PWR_ERROR_SYSTEM, "vkAllocateMemory failed: out of device memory");
}

static void validation_notices_a_missing_barrier(void **state)
{
    (void)state;
    fault = NO_BARRIERS;
    struct pwr_error error = {0};
    pwr_backend_destroy(pwr_vulkan_backend_create(
        &(struct pwr_vulkan_params){.validate = true, .check = pwr_self_check}, &error));
    g_autofree char *logged = take_warnings();
    assert_non_null(strstr(logged, "SYNC-HAZARD"));
}

#define TEST(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_best_usable_device_that_matches_is_chosen),
        TEST(a_device_that_cannot_be_chosen_is_explained),
        TEST(auto_takes_vulkan_only_on_hardware_that_wins_the_race),
        TEST(the_pipeline_cache_is_kept_and_a_damaged_one_replaced),
        TEST(a_failed_device_is_rebuilt_until_it_has_failed_four_times),
        TEST(a_device_that_cannot_be_rebuilt_leaves_the_native_kernel_drawing),
        TEST(viewers_get_the_right_pixels_through_each_fault),
        TEST(a_device_that_draws_wrongly_is_refused),
        TEST(a_device_that_draws_wrongly_after_a_rebuild_gets_no_more_tiles),
        TEST(a_device_without_the_memory_is_refused_by_name),
        TEST(validation_notices_a_missing_barrier),
    };
    keep_warnings();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
