/*
 * Compiles every pipeline with Mesa's compiler for a Radeon RX 6800, which needs no such card, and
 * prints what each takes of it. A shader that spills is as right as before, and several times
 * slower, so nothing that runs on lavapipe would notice.
 */
#include <dlfcn.h>
#include <glib.h>

#include "raster/vulkan/device/pipelines.h"
#include "tests/support/raster/vulkan.h"
#include "tests/support/test.h"

#define MAX_STATISTICS 32

#define INTERPOSED __attribute__((visibility("hidden")))
#define LOADER(name) ((PFN_##name)dlsym(RTLD_NEXT, #name))
#define EXTENSION(device, name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

/* The product's calls come to these two, which ask the driver to keep its statistics. */
INTERPOSED VkResult vkCreateDevice(VkPhysicalDevice physicalDevice,
                                   const VkDeviceCreateInfo *pCreateInfo,
                                   const VkAllocationCallbacks *pAllocator, VkDevice *pDevice)
{
    VkDeviceCreateInfo info = *pCreateInfo;
    g_autofree const char **extensions = g_new(const char *, info.enabledExtensionCount + 1);
    for (uint32_t i = 0; i < info.enabledExtensionCount; i++)
        extensions[i] = info.ppEnabledExtensionNames[i];
    extensions[info.enabledExtensionCount++] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    info.ppEnabledExtensionNames = extensions;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        (void *)info.pNext, VK_TRUE};
    info.pNext = &feature;
    return LOADER(vkCreateDevice)(physicalDevice, &info, pAllocator, pDevice);
}

INTERPOSED VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache pipelineCache,
                                             uint32_t createInfoCount,
                                             const VkComputePipelineCreateInfo *pCreateInfos,
                                             const VkAllocationCallbacks *pAllocator,
                                             VkPipeline *pPipelines)
{
    g_autofree VkComputePipelineCreateInfo *infos =
        g_memdup2(pCreateInfos, createInfoCount * sizeof *infos);
    for (uint32_t i = 0; i < createInfoCount; i++)
        infos[i].flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    return LOADER(vkCreateComputePipelines)(device, pipelineCache, createInfoCount, infos,
                                            pAllocator, pPipelines);
}

/* By RADV's names. Vulkan promises no more shared memory (LDS) than this. */
static const struct {
    const char *name;
    uint64_t limit;
} columns[] = {
    {"VGPRs", UINT64_MAX}, {"SGPRs", UINT64_MAX}, {"Code size", UINT64_MAX}, {"LDS size", 16384},
    {"Spilled VGPRs", 0},  {"Spilled SGPRs", 0},  {"Scratch size", 0},
};

static uint64_t statistic(VkDevice device, VkPipeline pipeline, const char *name)
{
    VkPipelineExecutableInfoKHR executable = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutableStatisticKHR all[MAX_STATISTICS];
    for (size_t i = 0; i < MAX_STATISTICS; i++)
        all[i] = (VkPipelineExecutableStatisticKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    uint32_t count = MAX_STATISTICS;
    assert_true(EXTENSION(device, vkGetPipelineExecutableStatisticsKHR)(device, &executable, &count,
                                                                        all) >= VK_SUCCESS);
    for (uint32_t i = 0; i < count; i++)
        if (g_str_equal(all[i].name, name))
            return all[i].value.u64;
    fail_msg("RADV has no statistic called %s", name);
    return 0;
}

/* Returns false if the pipeline is over a limit. */
static bool print_row(VkDevice device, const struct pwr_pipelines *pipelines,
                      enum pwr_pipeline which)
{
    bool fits = true;
    print_message("%-10s", pwr_pipeline_name(which));
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        uint64_t value = statistic(device, pipelines->handles[which], columns[i].name);
        print_message("%14" G_GUINT64_FORMAT "%c", value, value > columns[i].limit ? '!' : ' ');
        fits &= value <= columns[i].limit;
    }
    print_message("\n");
    return fits;
}

static void no_pipeline_spills_or_takes_too_much_shared_memory(G_GNUC_UNUSED void **state)
{
    const struct pwr_vulkan_params params = {.device = "navi21"};
    struct pwr_error error = {0};
    struct pwr_device device;
    if (!pwr_device_init(&device, &params, &error)) {
        pwr_device_finish(&device);
        if (error.code != PWR_ERROR_NOT_FOUND)
            fail_msg("%s", error.message);
        print_message("This machine lacks RADV, Mesa's Vulkan driver for AMD.\n");
        skip();
    }
    struct pwr_pipelines pipelines;
    if (!pwr_pipelines_init(&pipelines, &device, &params, &error))
        fail_msg("%s", error.message);

    print_message("%-10s", "");
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        print_message("%14s ", columns[i].name);
    print_message("\n");
    bool all_fit = true;
    for (enum pwr_pipeline which = 0; which < PWR_PIPELINE_COUNT; which++)
        all_fit &= print_row(device.handle, &pipelines, which);
    pwr_pipelines_finish(&pipelines, &device);
    pwr_device_finish(&device);
    assert_true(all_fit);
}

int main(void)
{
    g_setenv("RADV_FORCE_FAMILY", "navi21", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(no_pipeline_spills_or_takes_too_much_shared_memory,
                                  expect_no_warnings),
    };
    keep_warnings();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
