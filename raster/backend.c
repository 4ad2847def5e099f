#include "raster/backend.h"

#include "raster/cpu/cpu.h"

struct pwr_backend *pwr_backend_create(const struct pwr_backend_params *params,
                                       struct pwr_error *error)
{
    return pwr_cpu_backend_create(params->instruction_set, error);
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
