/* Which device the Vulkan back end opens, and how it is tuned. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pwr_vulkan_params {
    const char *device; /* as for pwr_device_list_choose */
    bool hardware_only;
    const char *cache_directory; /* for the pipeline cache, or NULL to keep none */
    bool validate;               /* run under the Khronos layer, and log what it reports */

    /* Each is 0 for a default that suits the device. */
    size_t arena_bytes; /* all the device memory that is used */
    size_t batch_bytes; /* the most that one batch uploads, and the most that it reads back */
    int submit_count;   /* batches that are being filled, shaded or unpacked at once */
    int workgroup_size; /* the invocations that share a block: 32, 64, 128 or 256 */

    int64_t linger_microseconds; /* how long a batch that is not full waits for more tiles */
    bool stage_on_device;        /* write uploads to the card's own memory, if it can be mapped */

    int64_t pause_microseconds; /* before a rebuild; it doubles with each failure. 0 for a second */
};
