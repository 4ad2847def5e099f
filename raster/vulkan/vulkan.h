/*
 * The Vulkan back end: the kernel as a compute shader, on batches that mix the tiles of all
 * streams.
 *
 * `done` is called on the back end's own thread, where it must not wait for another tile.
 */
#pragma once

#include "raster/pass/pass.h"

/* Losses of the device, and rebuilds that fail, after which the native kernel takes over. */
#define PWR_VULKAN_MAX_FAILURES 4

#define PWR_VULKAN_MAX_SUBMITS 4

struct pwr_vulkan_params {
    const char *device; /* as for pwr_device_list_choose */
    bool hardware_only;
    const char *cache_directory; /* for the pipeline cache, or NULL to keep none */
    bool validate;               /* run under the Khronos layer, and log its findings */

    /* Each is 0 for a default that suits the device. */
    size_t arena_bytes; /* all the device memory that is used */
    size_t batch_bytes; /* the most that one batch uploads, and the most that it reads back */
    int submit_count;   /* batches that are being filled, shaded or unpacked at once */
    int workgroup_size; /* the invocations that share a block: 32, 64, 128 or 256 */

    int64_t linger_microseconds; /* how long a batch that is not full waits for more tiles */
    bool stage_on_device;        /* write uploads to the card's own memory, if it can be mapped */

    int64_t pause_microseconds; /* before a rebuild; it doubles with each failure. 0 for a second */
};

/* Compiles and warms up the pipelines. The code is PWR_ERROR_NOT_FOUND if no device matches. */
struct pwr_backend *pwr_vulkan_backend_create(const struct pwr_vulkan_params *params,
                                              struct pwr_error *error);

/* Totals since the warm-up. They include every tile whose `done` has been called. */
struct pwr_vulkan_counters {
    uint64_t batches, dispatches;
    uint64_t tiles, passes;  /* that the device shaded */
    uint64_t slices;         /* times that a tile was flushed before its end */
    uint64_t native_passes;  /* too large for the arena, or while the device was lost */
    uint64_t staged_bytes;   /* uploaded for one batch: code, tables and kept pixels */
    uint64_t resident_bytes; /* uploaded to stay: images and glyphs */
    uint64_t evictions;
    uint64_t rebuilds;
    uint64_t mixed_blocks, solid_blocks, unchanged_blocks; /* only the first are read back */
    uint64_t upload_ns, shade_ns, readback_ns; /* by the device's clock, if it has one */
};

struct pwr_vulkan_status {
    struct pwr_vulkan_counters counters;
    bool hardware;
    bool lost;             /* so the native kernel is drawing */
    bool given_up;         /* it will not be rebuilt */
    bool pipelines_cached; /* they came from the cache on disk */
};

/* Any thread. Returns false if `backend` is of another kind. */
bool pwr_vulkan_backend_status(struct pwr_backend *backend, struct pwr_vulkan_status *status);
