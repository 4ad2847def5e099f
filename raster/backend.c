#include "raster/backend.h"

#include <glib.h>

#include "raster/cpu/cpu.h"
#include "raster/vulkan/device/devices.h"
#include "raster/vulkan/device/diagnosis.h"
#include "raster/vulkan/vulkan.h"

static struct pwr_backend *create_vulkan(const struct pwr_backend_params *params,
                                         bool hardware_only, struct pwr_error *error)
{
    struct pwr_vulkan_params vulkan = {.device = params->device,
                                       .hardware_only = hardware_only,
                                       .cache_directory = params->cache_directory};
    return pwr_vulkan_backend_create(&vulkan, error);
}

/* Having no GPU is normal, but one that does not work is worth a line in the log. */
static struct pwr_backend *try_hardware(const struct pwr_backend_params *params)
{
    if (!pwr_device_may_be_present())
        return NULL;
    struct pwr_error error = {0};
    struct pwr_backend *backend = create_vulkan(params, true, &error);
    if (!backend && error.code != PWR_ERROR_NOT_FOUND)
        g_warning("%s; drawing on the CPU", error.message);
    return backend;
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
    struct pwr_backend *backend = automatic ? try_hardware(params) : NULL;
    return backend ? backend : pwr_cpu_backend_create(params->instruction_set, error);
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

int pwr_backend_tiles_in_flight(const struct pwr_backend *backend)
{
    return backend->tiles_in_flight;
}
