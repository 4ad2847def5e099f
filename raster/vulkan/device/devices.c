#include "raster/vulkan/device/devices.h"

#include <glib.h>

#include "raster/vulkan/device/instance.h"

bool pwr_device_list_read(struct pwr_device_list *list, struct pwr_error *error)
{
    struct pwr_instance instance;
    bool listed = pwr_instance_init(&instance, false, error);
    *list = instance.list;
    pwr_instance_finish(&instance);
    return listed;
}

/* A number too large to be an index, such as 4090, is part of a name. */
static bool is_wanted(const struct pwr_device_list *list, size_t index, const char *wanted)
{
    guint64 number;
    if (!wanted)
        return true;
    if (g_ascii_string_to_unsigned(wanted, 10, 0, PWR_MAX_DEVICES - 1, &number, NULL))
        return number == index;
    const char *uuid = g_str_has_prefix(wanted, "GPU-") ? wanted + strlen("GPU-")
                                                        : wanted; /* as nvidia-smi has it */
    return g_ascii_strcasecmp(list->devices[index].uuid, uuid) == 0 ||
           strcasestr(list->devices[index].name, wanted) != NULL;
}

static bool is_better(const struct pwr_device_info *a, const struct pwr_device_info *b)
{
    if (!a->problem != !b->problem)
        return !a->problem;
    return a->rank != b->rank ? a->rank > b->rank : a->memory > b->memory;
}

int pwr_device_list_choose(const struct pwr_device_list *list, const char *wanted,
                           bool hardware_only, struct pwr_error *error)
{
    const struct pwr_device_info *best = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const struct pwr_device_info *device = &list->devices[i];
        if (is_wanted(list, i, wanted) && (device->hardware || !hardware_only) &&
            (!best || is_better(device, best)))
            best = device;
    }
    if (best && !best->problem)
        return (int)(best - list->devices);

    if (best)
        pwr_fail(error, PWR_ERROR_UNSUPPORTED, "%s cannot be used: %s", best->name, best->problem);
    else if (wanted)
        pwr_fail(error, PWR_ERROR_NOT_FOUND,
                 "no %sVulkan device matches \"%s\"; `paintwire devices` lists them",
                 hardware_only ? "hardware " : "", wanted);
    else
        pwr_fail(error, PWR_ERROR_NOT_FOUND, "this machine has no %sVulkan device",
                 hardware_only ? "hardware " : "");
    return -1;
}

bool pwr_device_may_be_present(void)
{
    /* Mesa's drivers; NVIDIA's, on a card and on Jetson; WSL's; Arm's; Qualcomm's. */
    static const char *const nodes[] = {"/dev/dri", "/dev/nvidiactl", "/dev/nvmap",
                                        "/dev/dxg", "/dev/mali0",     "/dev/kgsl-3d0"};
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
        if (g_file_test(nodes[i], G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}
