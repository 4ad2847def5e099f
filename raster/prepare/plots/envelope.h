/*
 * The coverage of a stroke with round joins, along a line that never turns back in x. Such a stroke
 * meets any vertical in one interval, so it needs no polygon, and its cost does not depend on how
 * tall its zigzags are. Coverage is exact along y, and sampled on several verticals in each pixel.
 */
#pragma once

#include "raster/geometry/vector.h"

#define PWR_VERTICALS_PER_PIXEL 8

struct pwr_envelope {
    int32_t width, height; /* pixels; the width is a multiple of BLOCK_SIZE */
    double radius;
    uint8_t *hidden; /* for each vertical, 1 to leave it out; the caller may set these */
    double
        max_hidden_height; /* and this: a line that is taller there, as at a spike, still shows */

    /* The open contour: its last point, and its interval on each vertical that it has reached. */
    bool is_open;
    pwr_vector last;
    double *tops, *bottoms;
    int32_t first_vertical, end_vertical;

    int32_t *changes; /* how each pixel's coverage differs from that of the one above */
    bool has_coverage;
};

/* False, with nothing to finish, if there is no scratch memory for it. */
bool pwr_envelope_init(struct pwr_envelope *envelope, int32_t width, int32_t height, double radius);
void pwr_envelope_finish(struct pwr_envelope *envelope);

/* Continues the contour, or begins one. */
void pwr_envelope_add(struct pwr_envelope *envelope, pwr_vector point);
void pwr_envelope_end_contour(struct pwr_envelope *envelope);

/* Writes a byte for each pixel, which is at most `gain`. */
void pwr_envelope_resolve(struct pwr_envelope *envelope, uint8_t gain, uint8_t *coverage);
