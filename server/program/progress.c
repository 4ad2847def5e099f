#include "server/program/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum {
    QUIET_MICROSECONDS = 300 * 1000,
    REDRAW_MICROSECONDS = 100 * 1000,
    BAR_WIDTH = 30,
};

struct pwr_progress pwr_progress_start(const char *label)
{
    int64_t due = isatty(STDERR_FILENO) ? g_get_monotonic_time() + QUIET_MICROSECONDS : INT64_MAX;
    return (struct pwr_progress){.label = label, .due = due};
}

void pwr_progress_update(void *progress, double fraction)
{
    struct pwr_progress *self = progress;
    int64_t now = g_get_monotonic_time();
    if (now < self->due)
        return;
    self->due = now + REDRAW_MICROSECONDS;
    self->shown = true;
    g_autofree char *bar = g_strnfill((size_t)(CLAMP(fraction, 0, 1) * BAR_WIDTH), '#');
    fprintf(stderr, "\r%s [%-*s] %3.0f%%", self->label, BAR_WIDTH, bar, 100 * fraction);
}

void pwr_progress_finish(struct pwr_progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
