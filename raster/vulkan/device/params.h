/* Which device the Vulkan back end opens, and how much memory it takes there. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codec/base/error.h"
#include "raster/pass/pass.h"

/* One being filled, one on the device and one being unpacked. */
#define PWR_VULKAN_SUBMITS 3

struct pwr_vulkan_params {
    const char *device; /* as for pwr_device_list_choose */
    bool hardware_only;
    const char *cache_directory; /* for the pipeline cache, or NULL to keep none */
    bool validate;               /* run under the Khronos layer, and log what it reports */

    /* NULL, or what a device has to pass whenever it is opened. It gets a back end of its own. */
    bool (*check)(struct pwr_backend *backend, struct pwr_error *error);

    /* Each is 0 for a default that suits the device. */
    size_t resident_bytes; /* for images, glyphs and flat runs */
    size_t batch_bytes;    /* the most that one batch uploads, and the most that it reads back */

    int64_t pause_microseconds; /* before a rebuild; it doubles with each failure. 0 for a second */
};
