/* Run-length coding of pixels. Long runs of one colour make up most of a typical canvas. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct pwr_runs {
    GArray *pixels; /* words */
    /* Pairs of words: take this many of the pixels, and then repeat the last this many times. */
    GArray *lengths;
};

struct pwr_runs pwr_runs_find(const uint32_t *pixels, size_t count);

/* Accepts a zeroed object. */
void pwr_runs_finish(struct pwr_runs *runs);
