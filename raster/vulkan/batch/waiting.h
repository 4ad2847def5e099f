/*
 * Jobs that wait for a batch. Each owner's go in order, and the owner that has had the least work
 * from the device goes next. Only bookkeeping, for one thread at a time.
 */
#pragma once

#include "raster/vulkan/batch/job.h"

/* Zeroed is empty. */
struct pwr_waiting_jobs {
    GQueue owners; /* that have jobs waiting */
    size_t bytes;  /* of host memory that they hold, or will need to be read back */
    uint64_t work;
    uint64_t last_served; /* where an owner that has just come starts from */
};

void pwr_waiting_push(struct pwr_waiting_jobs *waiting, struct pwr_job *job);

/* NULL if none is waiting. */
struct pwr_job *pwr_waiting_peek(const struct pwr_waiting_jobs *waiting);

/* `job` is one that `peek` gave. Others may have been pushed since. */
void pwr_waiting_remove(struct pwr_waiting_jobs *waiting, struct pwr_job *job);

bool pwr_waiting_has_owner(const struct pwr_waiting_jobs *waiting, const void *owner);
