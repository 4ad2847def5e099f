/* The Vulkan devices of this machine, and the choice among them. Any thread. */
#pragma once

#include <stddef.h>

#include "codec/base/error.h"

#define PWR_MAX_DEVICES 32

struct pwr_device_info {
    char name[256];
    char driver[256];    /* its name and version */
    char uuid[37];       /* tells equal cards apart; empty before Vulkan 1.2 */
    char api[16];        /* the Vulkan version, such as "1.3.230" */
    const char *kind;    /* "discrete", "integrated", "virtual", "other" or "software" */
    const char *problem; /* why the back end cannot use it, or NULL if it can */
    bool hardware;
    uint64_t memory; /* bytes in its largest heap of its own */
    int rank;        /* of its kind; higher is better */
};

/* A device's place in this list is the index that chooses it. */
struct pwr_device_list {
    struct pwr_device_info devices[PWR_MAX_DEVICES];
    size_t count;
};

/* A machine with no Vulkan driver has an empty list, which is no error. */
bool pwr_device_list_read(struct pwr_device_list *list, struct pwr_error *error);

/*
 * Returns the index of the best usable device that `wanted` names, or -1 with `error` set.
 * `wanted` is an index, a UUID or part of a name in any case, or NULL for any device.
 */
int pwr_device_list_choose(const struct pwr_device_list *list, const char *wanted,
                           bool hardware_only, struct pwr_error *error);

/* False if the system exposes no GPU. Takes microseconds, where loading the drivers takes 20 ms. */
bool pwr_device_may_be_present(void);
