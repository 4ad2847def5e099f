#include <stdio.h>

#include "raster/cpu/cpu.h"
#include "raster/vulkan/device/devices.h"
#include "server/cli/commands.h"

static void print_device(size_t index, const struct pwr_device_info *device, bool is_automatic)
{
    g_autofree char *memory = g_format_size_full(device->memory, G_FORMAT_SIZE_IEC_UNITS);
    printf("vulkan  %zu: %s (%s, %s, Vulkan %s, %s)", index, device->name, device->kind, memory,
           device->api, device->driver);
    if (device->hardware)
        printf(" %s", device->uuid);
    if (device->problem)
        printf(": unusable, %s", device->problem);
    puts(is_automatic ? "  [auto]" : "");
}

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    (void)arguments;
    g_autofree struct pwr_device_list *list = g_new0(struct pwr_device_list, 1);
    bool listed = pwr_device_list_read(list, error);
    int automatic = pwr_device_list_choose(list, NULL, true, &(struct pwr_error){0});

    const char *const *sets = pwr_backend_instruction_sets();
    for (size_t i = 0; sets[i]; i++)
        printf("cpu     %s%s\n", sets[i], i == 0 && automatic < 0 ? "  [auto]" : "");
    for (size_t i = 0; i < list->count; i++)
        print_device(i, &list->devices[i], (int)i == automatic);
    if (listed && list->count == 0)
        puts("vulkan  no devices");
    return listed ? PWR_EXIT_SUCCESS : PWR_EXIT_FAILURE;
}

const struct pwr_subcommand pwr_devices_command = {
    .name = "devices",
    .usage = {.operands = "",
              .summary = "List what this machine can rasterize on",
              .details = "Choose among them with --backend, --instruction-set and --device."},
    .run = run,
};
