#include "raster/vulkan/device/device.h"

#include <glib.h>

static bool open_device(struct pwr_device *device, VkPhysicalDevice physical,
                        struct pwr_error *error)
{
    const float priorities[PWR_VULKAN_SUBMITS] = {0};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = device->family.index,
                                     .queueCount = device->queue_count,
                                     .pQueuePriorities = priorities};
    /* Every device has this. With it, a stray address cannot fault a GPU that others share. */
    VkPhysicalDeviceFeatures features = {.robustBufferAccess = VK_TRUE};
    VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
        .timelineSemaphore = VK_TRUE};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &timelines,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .pEnabledFeatures = &features};
    VkDevice handle;
    if (!PWR_VK(error, vkCreateDevice(physical, &info, NULL, &handle)))
        return false;
    device->handle = handle;
    for (uint32_t i = 0; i < device->queue_count; i++)
        vkGetDeviceQueue(handle, device->family.index, i, &device->queues[i]);
    return true;
}

bool pwr_device_init(struct pwr_device *device, const struct pwr_vulkan_params *params,
                     struct pwr_error *error)
{
    *device = (struct pwr_device){0};
    struct pwr_instance *instance = &device->instance;
    if (!pwr_instance_init(instance, params->validate, error))
        return false;
    int index =
        pwr_device_list_choose(&instance->list, params->device, params->hardware_only, error);
    if (index < 0)
        return false;

    VkPhysicalDevice physical = instance->physical_devices[index];
    device->info = &instance->list.devices[index];
    device->family = instance->families[index];
    device->queue_count = MIN(PWR_VULKAN_SUBMITS, device->family.queue_count);
    vkGetPhysicalDeviceProperties(physical, &device->properties);
    vkGetPhysicalDeviceMemoryProperties(physical, &device->memory);
    return open_device(device, physical, error);
}

void pwr_device_finish(struct pwr_device *device)
{
    vkDestroyDevice(device->handle, NULL);
    pwr_instance_finish(&device->instance);
}

static const struct {
    VkBufferUsageFlags usage;
    VkMemoryPropertyFlags required, preferred;
} uses[] = {
    [PWR_MEMORY_ARENA] = {VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                              VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                          0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT},
    [PWR_MEMORY_STAGING] = {VK_BUFFER_USAGE_TRANSFER_SRC_BIT, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
                            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT},
    [PWR_MEMORY_READBACK] = {VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                             VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
                             VK_MEMORY_PROPERTY_HOST_CACHED_BIT},
};

/*
 * Drivers list a type before any that has more flags, so the first match is the plainest: staging
 * lands in system memory, and not in a card's small window of mappable memory.
 */
static int find_memory_type(const struct pwr_device *device, uint32_t allowed,
                            VkMemoryPropertyFlags flags)
{
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        if ((allowed >> i & 1) && (device->memory.memoryTypes[i].propertyFlags & flags) == flags)
            return (int)i;
    }
    return -1;
}

static bool allocate(struct pwr_device_buffer *memory, const struct pwr_device *device,
                     enum pwr_memory_use use, struct pwr_error *error)
{
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device->handle, memory->buffer, &needs);
    int type =
        find_memory_type(device, needs.memoryTypeBits, uses[use].required | uses[use].preferred);
    if (type < 0)
        type = find_memory_type(device, needs.memoryTypeBits, uses[use].required);
    if (type < 0)
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED,
                        "the device has no memory that can be mapped");

    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs.size,
                                 .memoryTypeIndex = (uint32_t)type};
    VkDeviceMemory allocation;
    if (!PWR_VK(error, vkAllocateMemory(device->handle, &info, NULL, &allocation)))
        return false;
    memory->allocation = allocation;
    return PWR_VK(error, vkBindBufferMemory(device->handle, memory->buffer, allocation, 0));
}

bool pwr_device_buffer_init(struct pwr_device_buffer *memory, const struct pwr_device *device,
                            enum pwr_memory_use use, size_t size, struct pwr_error *error)
{
    *memory = (struct pwr_device_buffer){0};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = uses[use].usage};
    if (!PWR_VK(error, vkCreateBuffer(device->handle, &info, NULL, &memory->buffer)) ||
        !allocate(memory, device, use, error))
        return false;
    return use == PWR_MEMORY_ARENA ||
           PWR_VK(error, vkMapMemory(device->handle, memory->allocation, 0, VK_WHOLE_SIZE, 0,
                                     (void **)&memory->words));
}

void pwr_device_buffer_finish(struct pwr_device_buffer *memory, const struct pwr_device *device)
{
    vkDestroyBuffer(device->handle, memory->buffer, NULL);
    vkFreeMemory(device->handle, memory->allocation, NULL);
}

static VkMappedMemoryRange whole_range(const struct pwr_device_buffer *memory)
{
    return (VkMappedMemoryRange){.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                 .memory = memory->allocation,
                                 .size = VK_WHOLE_SIZE};
}

bool pwr_device_buffer_flush(const struct pwr_device_buffer *memory,
                             const struct pwr_device *device, struct pwr_error *error)
{
    VkMappedMemoryRange range = whole_range(memory);
    return PWR_VK(error, vkFlushMappedMemoryRanges(device->handle, 1, &range));
}

bool pwr_device_buffer_invalidate(const struct pwr_device_buffer *memory,
                                  const struct pwr_device *device, struct pwr_error *error)
{
    VkMappedMemoryRange range = whole_range(memory);
    return PWR_VK(error, vkInvalidateMappedMemoryRanges(device->handle, 1, &range));
}
