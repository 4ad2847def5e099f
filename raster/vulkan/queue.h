/*
 * Runs the jobs of all streams, in order, on two threads of its own. Any thread may call it.
 *
 * One thread puts whatever is waiting into a batch as soon as a submit is free, so a lone tile
 * leaves at once, and batches grow when the device falls behind. The other collects the results.
 * If the device fails, that thread runs what was queued on the native kernel, until the queue has
 * a new context.
 */
#pragma once

#include "raster/vulkan/context.h"

struct pwr_queue;

/* Takes over `context`. */
struct pwr_queue *pwr_queue_create(struct pwr_context *context, int64_t linger_microseconds);

/* Waits for every job, and ends the threads. */
void pwr_queue_stop(struct pwr_queue *queue);

/* Once it has stopped. */
void pwr_queue_destroy(struct pwr_queue *queue);

/* Takes an ended job, and returns a ticket for it. Blocks while two batches' worth are waiting. */
uint64_t pwr_queue_push(struct pwr_queue *queue, struct pwr_job *job);

/* Returns once that job and all before it are done. Ticket 0 stands for no job. */
void pwr_queue_wait(struct pwr_queue *queue, uint64_t ticket);

bool pwr_queue_is_lost(const struct pwr_queue *queue);

/* Waits until the context has failed and is out of use, and gives it up. NULL once stopped. */
struct pwr_context *pwr_queue_take_failed(struct pwr_queue *queue);

/* Takes over a context in place of that one. */
void pwr_queue_restore(struct pwr_queue *queue, struct pwr_context *context);

/* Sleeps. Returns false, early, if the queue stops. */
bool pwr_queue_pause(struct pwr_queue *queue, int64_t microseconds);

void pwr_queue_count(struct pwr_queue *queue, const struct pwr_vulkan_counters *more);
struct pwr_vulkan_counters pwr_queue_counters(struct pwr_queue *queue);
void pwr_queue_reset_counters(struct pwr_queue *queue);
