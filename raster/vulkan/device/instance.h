/* The loaded Vulkan drivers, and what they offer. */
#pragma once

#include <vulkan/vulkan.h>

#include "raster/vulkan/device/devices.h"

/* Evaluates a Vulkan call. If it fails, sets `error` to name it, and is false. */
#define PWR_VK(error, call) pwr_vulkan_check(call, #call, error)
bool pwr_vulkan_check(VkResult result, const char *call, struct pwr_error *error);

struct pwr_queue_family {
    uint32_t index, queue_count;
    uint32_t timestamp_bits; /* 0 if it has no clock */
};

struct pwr_instance {
    VkInstance handle; /* null if there is no driver */
    VkDebugUtilsMessengerEXT messenger;
    struct pwr_device_list list;
    VkPhysicalDevice physical_devices[PWR_MAX_DEVICES];
    struct pwr_queue_family families[PWR_MAX_DEVICES]; /* the one to use on each */
};

/* With `validate`, the Khronos layer must be there, and whatever it reports is a GLib warning. */
bool pwr_instance_init(struct pwr_instance *instance, bool validate, struct pwr_error *error);
void pwr_instance_finish(struct pwr_instance *instance);
