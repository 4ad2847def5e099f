/* Where the kernel runs: in native SIMD on the calling thread, or on a Vulkan device. */
#pragma once

#include <stddef.h>

#include "codec/base/error.h"

enum pwr_backend_kind {
    PWR_BACKEND_AUTO, /* a hardware Vulkan device if one is right and faster, else native */
    PWR_BACKEND_VULKAN,
    PWR_BACKEND_CPU,
};

struct pwr_backend_params {
    enum pwr_backend_kind kind;
    const char *instruction_set; /* native: "baseline", "avx2", "avx512", or NULL for the best */
    const char *device;          /* Vulkan: an index, a UUID or part of a name, or NULL */
    const char *cache_directory; /* Vulkan: for the pipeline cache, or NULL to keep none */
    bool requires_gpu;           /* fail, and say what is probably missing, unless there is one */
    bool is_brief; /* the work is over before a device would have opened, so `auto` takes none */
};

/* Shared by all workers and sessions. */
struct pwr_backend;

struct pwr_backend *pwr_backend_create(const struct pwr_backend_params *params,
                                       struct pwr_error *error);

/* Waits for the tiles in flight. */
void pwr_backend_destroy(struct pwr_backend *backend);

/* For the log, such as "cpu (avx2)". */
const char *pwr_backend_name(const struct pwr_backend *backend);

/* The machine's own memory that it takes, whatever it draws. */
size_t pwr_backend_host_bytes(const struct pwr_backend *backend);

/* How many unfinished tiles keep it busy; 0 if each is finished by the thread that starts it. */
int pwr_backend_tiles_in_flight(const struct pwr_backend *backend);
