#include "raster/vulkan/device/pipelines.h"

#include <glib.h>

#include "raster/vulkan/shaders/layout.h"

#define DIGEST_BYTES 32

static const uint32_t shade_code[] = {
#include "raster/vulkan/shaders/shade.spv.inc"
};

static const uint32_t pack_code[] = {
#include "raster/vulkan/shaders/pack.spv.inc"
};

static const uint32_t flat_run_code[] = {
#include "raster/vulkan/shaders/flat_run.spv.inc"
};

static const uint32_t transform_code[] = {
#include "raster/vulkan/shaders/transform.spv.inc"
};

static const uint32_t huffman_code[] = {
#include "raster/vulkan/shaders/huffman.spv.inc"
};

static const uint32_t emit_code[] = {
#include "raster/vulkan/shaders/emit.spv.inc"
};

static const struct shader {
    const char *name;
    const uint32_t *code;
    size_t size;
    VkBool32 full_kernel;
} shaders[PWR_PIPELINE_COUNT] = {
    [PWR_PIPELINE_PLAIN] = {"plain", shade_code, sizeof shade_code, VK_FALSE},
    [PWR_PIPELINE_FULL] = {"full", shade_code, sizeof shade_code, VK_TRUE},
    [PWR_PIPELINE_PACK] = {"pack", pack_code, sizeof pack_code, VK_FALSE},
    [PWR_PIPELINE_FLAT_RUN] = {"flat run", flat_run_code, sizeof flat_run_code, VK_FALSE},
    [PWR_PIPELINE_TRANSFORM] = {"transform", transform_code, sizeof transform_code, VK_FALSE},
    [PWR_PIPELINE_HUFFMAN] = {"huffman", huffman_code, sizeof huffman_code, VK_FALSE},
    [PWR_PIPELINE_EMIT] = {"emit", emit_code, sizeof emit_code, VK_FALSE},
};

const char *pwr_pipeline_name(enum pwr_pipeline which)
{
    return shaders[which].name;
}

/*
 * A cache file is this digest and then the driver's data. Drivers trust that data, so the digest
 * covers it, and all that it was made from.
 */
static void digest_cache(const struct pwr_device *device, const void *data, size_t size,
                         uint8_t digest[DIGEST_BYTES])
{
    const VkPhysicalDeviceProperties *properties = &device->properties;
    const uint32_t ids[] = {properties->vendorID, properties->deviceID, properties->driverVersion};
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)ids, sizeof ids);
    g_checksum_update(checksum, properties->pipelineCacheUUID, VK_UUID_SIZE);
    for (size_t i = 0; i < PWR_PIPELINE_COUNT; i++)
        g_checksum_update(checksum, (const guchar *)shaders[i].code, (gssize)shaders[i].size);
    g_checksum_update(checksum, data, (gssize)size);
    gsize length = DIGEST_BYTES;
    g_checksum_get_digest(checksum, digest, &length);
}

/* Returns the file's contents, or NULL unless they are whole and ours. */
static char *read_cache(const struct pwr_device *device, const char *path, size_t *size)
{
    g_autofree char *file = NULL;
    if (!g_file_get_contents(path, &file, size, NULL) || *size < DIGEST_BYTES)
        return NULL;
    uint8_t digest[DIGEST_BYTES];
    digest_cache(device, file + DIGEST_BYTES, *size - DIGEST_BYTES, digest);
    return memcmp(file, digest, DIGEST_BYTES) == 0 ? g_steal_pointer(&file) : NULL;
}

static void write_cache(const struct pwr_device *device, VkPipelineCache cache, const char *path)
{
    size_t size;
    if (vkGetPipelineCacheData(device->handle, cache, &size, NULL) != VK_SUCCESS)
        return;
    g_autofree uint8_t *file = g_malloc0(DIGEST_BYTES + size);
    if (vkGetPipelineCacheData(device->handle, cache, &size, file + DIGEST_BYTES) != VK_SUCCESS)
        return;
    digest_cache(device, file + DIGEST_BYTES, size, file);

    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0700);
    /* This renames a new file into place, so another process never reads half of one. */
    g_file_set_contents(path, (const char *)file, (gssize)(DIGEST_BYTES + size), NULL);
}

static bool create_layouts(struct pwr_pipelines *pipelines, VkDevice device,
                           struct pwr_error *error)
{
    const VkDescriptorSetLayoutBinding bindings[PWR_BINDING_COUNT] = {
        {BINDING_ARENA, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {BINDING_READBACK, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = PWR_BINDING_COUNT,
                                           .pBindings = bindings};
    VkPushConstantRange list = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &pipelines->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &list};
    return PWR_VK(error, vkCreateDescriptorSetLayout(device, &set, NULL, &pipelines->set_layout)) &&
           PWR_VK(error, vkCreatePipelineLayout(device, &layout, NULL, &pipelines->layout));
}

static bool compile(struct pwr_pipelines *pipelines, enum pwr_pipeline which, VkDevice device,
                    VkPipelineCache cache, struct pwr_error *error)
{
    const struct shader *shader = &shaders[which];
    VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = shader->size,
                                       .pCode = shader->code};
    VkShaderModule module;
    if (!PWR_VK(error, vkCreateShaderModule(device, &source, NULL, &module)))
        return false;

    const VkBool32 full_kernel = shader->full_kernel;
    VkSpecializationMapEntry entry = {CONSTANT_FULL_KERNEL, 0, sizeof full_kernel};
    VkSpecializationInfo constants = {1, &entry, sizeof full_kernel, &full_kernel};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = pipelines->layout};
    bool compiled = PWR_VK(
        error, vkCreateComputePipelines(device, cache, 1, &info, NULL, &pipelines->handles[which]));
    vkDestroyShaderModule(device, module, NULL);
    if (!compiled)
        pwr_error_prefix(error, "the %s pipeline", pwr_pipeline_name(which));
    return compiled;
}

bool pwr_pipelines_init(struct pwr_pipelines *pipelines, const struct pwr_device *device,
                        const struct pwr_vulkan_params *params, struct pwr_error *error)
{
    *pipelines = (struct pwr_pipelines){0};
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    if (ENCODER_INVOCATIONS >
        MIN(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]))
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED, "it has no workgroups of %u",
                        ENCODER_INVOCATIONS);

    g_autofree char *path = NULL;
    g_autofree char *file = NULL;
    size_t size = 0;
    if (params->cache_directory) {
        path = g_strdup_printf("%s/pipelines-%04x-%04x.bin", params->cache_directory,
                               device->properties.vendorID, device->properties.deviceID);
        file = read_cache(device, path, &size);
    }
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    if (file) {
        pipelines->cached = true;
        info.initialDataSize = size - DIGEST_BYTES;
        info.pInitialData = file + DIGEST_BYTES;
    }
    VkPipelineCache cache;
    if (!create_layouts(pipelines, device->handle, error) ||
        !PWR_VK(error, vkCreatePipelineCache(device->handle, &info, NULL, &cache)))
        return false;

    bool compiled = true;
    for (enum pwr_pipeline which = 0; compiled && which < PWR_PIPELINE_COUNT; which++)
        compiled = compile(pipelines, which, device->handle, cache, error);
    if (compiled && path && !file)
        write_cache(device, cache, path);
    vkDestroyPipelineCache(device->handle, cache, NULL);
    return compiled;
}

void pwr_pipelines_finish(struct pwr_pipelines *pipelines, const struct pwr_device *device)
{
    for (size_t i = 0; i < PWR_PIPELINE_COUNT; i++)
        vkDestroyPipeline(device->handle, pipelines->handles[i], NULL);
    vkDestroyPipelineLayout(device->handle, pipelines->layout, NULL);
    vkDestroyDescriptorSetLayout(device->handle, pipelines->set_layout, NULL);
}
