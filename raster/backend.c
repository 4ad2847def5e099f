#include "raster/backend.h"

#include <glib.h>

#include "raster/cpu/cpu.h"
#include "raster/self_check.h"
#include "raster/vulkan/device/devices.h"
#include "raster/vulkan/device/diagnosis.h"
#include "raster/vulkan/vulkan.h"

static struct pwr_backend *create_vulkan(const struct pwr_backend_params *params,
                                         bool hardware_only, struct pwr_error *error)
{
    struct pwr_vulkan_params vulkan = {.device = params->device,
                                       .hardware_only = hardware_only,
                                       .cache_directory = params->cache_directory,
                                       .check = pwr_self_check};
    return pwr_vulkan_backend_create(&vulkan, error);
}

/* Returns the faster of the two, and destroys the other. */
static struct pwr_backend *race(struct pwr_backend *device, struct pwr_backend *native)
{
    double on_device = pwr_self_check_time(device);
    double natively = pwr_self_check_time(native);
    bool wins = on_device < natively;
    g_message("%s draws a test view in %.1f ms, and one thread of %s in %.1f ms%s", device->name,
              1000 * on_device, native->name, 1000 * natively, wins ? "" : "; drawing on the CPU");
    pwr_backend_destroy(wins ? native : device);
    return wins ? device : native;
}

/* Having no GPU is normal, but one that does not work is worth a line in the log. */
static struct pwr_backend *choose_automatically(const struct pwr_backend_params *params,
                                                struct pwr_error *error)
{
    struct pwr_backend *native = pwr_cpu_backend_create(params->instruction_set, error);
    if (!native || params->is_brief || !pwr_device_may_be_present())
        return native;
    struct pwr_error problem = {0};
    struct pwr_backend *device = create_vulkan(params, true, &problem);
    if (!device && problem.code != PWR_ERROR_NOT_FOUND)
        g_warning("%s; drawing on the CPU", problem.message);
    return device ? race(device, native) : native;
}

static struct pwr_backend *require_hardware(const struct pwr_backend_params *params,
                                            struct pwr_error *error)
{
    struct pwr_backend *backend = create_vulkan(params, true, error);
    if (error->code != PWR_ERROR_NOT_FOUND)
        return backend;
    g_autofree struct pwr_device_list *list = g_new0(struct pwr_device_list, 1);
    pwr_device_list_read(list, error);
    if (pwr_device_list_choose(list, NULL, true, error) < 0) {
        g_autofree char *cause = pwr_diagnose_missing_gpu("");
        *error = (struct pwr_error){0};
        pwr_fail(error, PWR_ERROR_NOT_FOUND, "a GPU is required, and Vulkan has none; %s", cause);
    }
    return NULL;
}

struct pwr_backend *pwr_backend_create(const struct pwr_backend_params *params,
                                       struct pwr_error *error)
{
    if (params->requires_gpu)
        return require_hardware(params, error);
    bool automatic = params->kind == PWR_BACKEND_AUTO;
    if (params->kind == PWR_BACKEND_VULKAN || (automatic && params->device))
        return create_vulkan(params, false, error);
    return automatic ? choose_automatically(params, error)
                     : pwr_cpu_backend_create(params->instruction_set, error);
}

void pwr_backend_destroy(struct pwr_backend *backend)
{
    if (backend)
        backend->destroy(backend);
}

const char *pwr_backend_name(const struct pwr_backend *backend)
{
    return backend->name;
}

size_t pwr_backend_host_bytes(const struct pwr_backend *backend)
{
    return backend->host_bytes;
}

int pwr_backend_tiles_in_flight(const struct pwr_backend *backend)
{
    return backend->tiles_in_flight;
}
