/*
 * The Vulkan back end: the kernel as a compute shader, on batches that mix the tiles of all
 * streams.
 *
 * `done` is called on the back end's own thread, where it must not wait for another tile.
 */
#pragma once

#include "raster/pass/pass.h"
#include "raster/vulkan/batch/counters.h"
#include "raster/vulkan/device/params.h"

/* Losses of the device, and rebuilds that fail, after which the native kernel takes over. */
#define PWR_VULKAN_MAX_FAILURES 4

/* Compiles the pipelines, and runs the check. The code is PWR_ERROR_NOT_FOUND if no device matches.
 */
struct pwr_backend *pwr_vulkan_backend_create(const struct pwr_vulkan_params *params,
                                              struct pwr_error *error);

struct pwr_vulkan_status {
    struct pwr_vulkan_counters counters;
    bool hardware;
    bool lost;             /* so the native kernel is drawing */
    bool given_up;         /* it will not be rebuilt */
    bool pipelines_cached; /* they came from the cache on disk */
};

/* Any thread. Returns false if `backend` is of another kind. */
bool pwr_vulkan_backend_status(struct pwr_backend *backend, struct pwr_vulkan_status *status);
