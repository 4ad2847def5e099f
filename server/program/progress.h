/* A line of progress on standard error, if that is a terminal and the work turns out to be long. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct pwr_progress {
    const char *label; /* borrowed */
    int64_t due;       /* when to draw next */
    bool shown;
};

struct pwr_progress pwr_progress_start(const char *label);

/* `progress` is a struct pwr_progress, so that this can be a callback. */
void pwr_progress_update(void *progress, double fraction);

/* Erases the line. */
void pwr_progress_finish(struct pwr_progress *progress);
