/*
 * A thread that replaces a queue's context whenever that fails, and gives up on the device after
 * repeated failures. Meanwhile the queue draws natively.
 */
#pragma once

#include "raster/vulkan/queue.h"

struct pwr_recovery;

/* Copies `params` and `capacity`, and borrows `queue`. */
struct pwr_recovery *pwr_recovery_create(struct pwr_queue *queue,
                                         const struct pwr_vulkan_params *params,
                                         const struct pwr_batch_sizes *capacity);

/* After pwr_queue_stop. Accepts NULL. */
void pwr_recovery_destroy(struct pwr_recovery *recovery);

/* Any thread. */
bool pwr_recovery_has_given_up(const struct pwr_recovery *recovery);
