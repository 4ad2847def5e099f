/*
 * Runs the jobs of all streams on two threads of its own. Any thread may call it.
 *
 * One thread puts waiting jobs into batches, and the other collects the results. A lone tile leaves
 * at once. While a batch is running, the next waits briefly to fill, since a submit costs the host
 * as much as several tiles do. A batch takes only as much work as the device does in a few
 * milliseconds, so no owner waits long for another's.
 * If the device fails, that thread runs what was queued on the native kernel, until the queue has
 * a new context.
 */
#pragma once

#include "raster/vulkan/context.h"

struct pwr_queue;

/* Takes over `context`. */
struct pwr_queue *pwr_queue_create(struct pwr_context *context);

/* Waits for every job, and ends the threads. */
void pwr_queue_stop(struct pwr_queue *queue);

/* Once it has stopped. Gives up its context, if it has one. */
struct pwr_context *pwr_queue_destroy(struct pwr_queue *queue);

/* Both stay the same through a rebuild. */
const struct pwr_batch_sizes *pwr_queue_capacity(const struct pwr_queue *queue);
bool pwr_queue_is_hardware(const struct pwr_queue *queue);

/* Takes an ended job. Blocks while two batches' worth are waiting, if its owner has any of them. */
void pwr_queue_push(struct pwr_queue *queue, struct pwr_job *job);

/* Returns once every job of that stream is done. */
void pwr_queue_wait(struct pwr_queue *queue, const void *stream);

bool pwr_queue_is_lost(const struct pwr_queue *queue);

/* Waits until the context has failed and is out of use, and gives it up. NULL once stopped. */
struct pwr_context *pwr_queue_take_failed(struct pwr_queue *queue);

/* Takes over a context in place of that one. */
void pwr_queue_restore(struct pwr_queue *queue, struct pwr_context *context);

/* Sleeps. Returns false, early, if the queue stops. */
bool pwr_queue_pause(struct pwr_queue *queue, int64_t microseconds);

void pwr_queue_count(struct pwr_queue *queue, const struct pwr_vulkan_counters *more);
struct pwr_vulkan_counters pwr_queue_counters(struct pwr_queue *queue);
