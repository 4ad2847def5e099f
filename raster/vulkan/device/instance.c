#include "raster/vulkan/device/instance.h"

#include <glib.h>

static const char *describe_result(VkResult result)
{
    switch (result) {
    case VK_TIMEOUT:
        return "it timed out";
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "out of device memory";
    case VK_ERROR_DEVICE_LOST:
        return "the device was lost";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "the validation layer is not installed";
    default:
        return "the driver refused";
    }
}

bool pwr_vulkan_check(VkResult result, const char *call, struct pwr_error *error)
{
    return result == VK_SUCCESS ||
           pwr_fail(error, PWR_ERROR_SYSTEM, "%.*s failed: %s (VkResult %d)",
                    (int)strcspn(call, "("), call, describe_result(result), result);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL log_validation_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity;
    (void)types;
    (void)user;
    g_warning("Vulkan validation: %s", data->pMessage);
    return VK_FALSE;
}

static const VkDebugUtilsMessengerCreateInfoEXT messenger_info = {
    .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                   VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
    .pfnUserCallback = log_validation_message};

static void ask_for_validation(VkInstanceCreateInfo *info)
{
    static const char *const layer = "VK_LAYER_KHRONOS_validation";
    static const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                             VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    static const VkValidationFeatureEnableEXT synchronization =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    static const VkValidationFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .pNext = &messenger_info,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &synchronization};
    info->pNext = &features;
    info->enabledLayerCount = 1;
    info->ppEnabledLayerNames = &layer;
    info->enabledExtensionCount = G_N_ELEMENTS(extensions);
    info->ppEnabledExtensionNames = extensions;
}

#define EXTENSION_FUNCTION(instance, name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))

static bool listen_to_validation(struct pwr_instance *instance, struct pwr_error *error)
{
    PFN_vkCreateDebugUtilsMessengerEXT create_messenger =
        EXTENSION_FUNCTION(instance->handle, vkCreateDebugUtilsMessengerEXT);
    return PWR_VK(error,
                  create_messenger(instance->handle, &messenger_info, NULL, &instance->messenger));
}

/* Queues without graphics run side by side, and do not wait for a desktop that shares the GPU. */
static bool find_compute_family(VkPhysicalDevice device, struct pwr_queue_family *family)
{
    /* SwiftShader fills as many entries as it is offered, so the count has to be asked for. */
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, NULL);
    VkQueueFamilyProperties *families = g_new(VkQueueFamilyProperties, count);
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT))
            continue;
        *family =
            (struct pwr_queue_family){i, families[i].queueCount, families[i].timestampValidBits};
        if (!(families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT))
            break;
    }
    g_free(families);
    return family->queue_count > 0;
}

static uint64_t largest_local_heap(VkPhysicalDevice device)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device, &memory);
    uint64_t largest = 0;
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++) {
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            largest = MAX(largest, memory.memoryHeaps[i].size);
    }
    return largest;
}

static void describe_kind(VkPhysicalDeviceType type, struct pwr_device_info *info)
{
    static const struct {
        const char *name;
        int rank;
    } kinds[] = {[VK_PHYSICAL_DEVICE_TYPE_CPU] = {"software", 0},
                 [VK_PHYSICAL_DEVICE_TYPE_OTHER] = {"other", 1},
                 [VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU] = {"virtual", 2},
                 [VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU] = {"integrated", 3},
                 [VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU] = {"discrete", 4}};
    size_t kind = (size_t)type < G_N_ELEMENTS(kinds) ? type : VK_PHYSICAL_DEVICE_TYPE_OTHER;
    info->kind = kinds[kind].name;
    info->rank = kinds[kind].rank;
    info->hardware = type != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static void describe_uuid(const uint8_t bytes[VK_UUID_SIZE], struct pwr_device_info *info)
{
    char *end = info->uuid;
    for (unsigned i = 0; i < VK_UUID_SIZE; i++)
        end += g_snprintf(end, sizeof "-ff", i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x",
                          bytes[i]);
}

static void describe_device(VkPhysicalDevice device, struct pwr_device_info *info,
                            struct pwr_queue_family *family)
{
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES, .pNext = &ids};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    vkGetPhysicalDeviceProperties(device, &all.properties);
    uint32_t version = all.properties.apiVersion;
    g_strlcpy(info->name, all.properties.deviceName, sizeof info->name);
    g_snprintf(info->api, sizeof info->api, "%u.%u.%u", VK_API_VERSION_MAJOR(version),
               VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    describe_kind(all.properties.deviceType, info);
    info->memory = largest_local_heap(device);
    if (version < VK_API_VERSION_1_2) {
        info->problem = "its driver lacks Vulkan 1.2";
        return;
    }
    vkGetPhysicalDeviceProperties2(device, &all);
    g_snprintf(info->driver, sizeof info->driver, "%s %s", driver.driverName, driver.driverInfo);
    describe_uuid(ids.deviceUUID, info);
    if (!find_compute_family(device, family))
        info->problem = "it has no compute queue";
}

static bool list_devices(struct pwr_instance *instance, struct pwr_error *error)
{
    uint32_t count = PWR_MAX_DEVICES;
    VkResult result =
        vkEnumeratePhysicalDevices(instance->handle, &count, instance->physical_devices);
    /* This is how the loader says that none of its drivers found a device. */
    if (result == VK_ERROR_INITIALIZATION_FAILED)
        return true;
    if (result != VK_INCOMPLETE && !pwr_vulkan_check(result, "vkEnumeratePhysicalDevices", error))
        return false;
    instance->list.count = count;
    for (uint32_t i = 0; i < count; i++)
        describe_device(instance->physical_devices[i], &instance->list.devices[i],
                        &instance->families[i]);
    return true;
}

bool pwr_instance_init(struct pwr_instance *instance, bool validate, struct pwr_error *error)
{
    *instance = (struct pwr_instance){0};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "paintwire",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    if (validate)
        ask_for_validation(&info);

    VkInstance handle;
    VkResult result = vkCreateInstance(&info, NULL, &handle);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return true;
    if (!pwr_vulkan_check(result, "vkCreateInstance", error))
        return false;
    instance->handle = handle;
    return (!validate || listen_to_validation(instance, error)) && list_devices(instance, error);
}

void pwr_instance_finish(struct pwr_instance *instance)
{
    if (instance->messenger) {
        PFN_vkDestroyDebugUtilsMessengerEXT destroy_messenger =
            EXTENSION_FUNCTION(instance->handle, vkDestroyDebugUtilsMessengerEXT);
        destroy_messenger(instance->handle, instance->messenger, NULL);
    }
    vkDestroyInstance(instance->handle, NULL);
}
