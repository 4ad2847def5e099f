/*
 * The inner loops of the planar mode, in which a pixel is predicted from its neighbours. Whether a
 * pixel has a residual is a coin toss along edges, so no loop branches on it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PWR_PLANAR_MAX_WIDTH = 256,
    PWR_PLANAR_MARGIN = 8,    /* pixels */
    PWR_PLANAR_ROWS = 4,      /* that are restored together */
    PWR_PLANAR_OVERREAD = 16, /* bytes after a body that must be readable */
};

/* The margin before its pixels holds zeros, which is what lies outside a tile. */
struct pwr_planar_row {
    uint32_t padded[PWR_PLANAR_MARGIN + PWR_PLANAR_MAX_WIDTH + PWR_PLANAR_MARGIN];
};

#define PWR_PLANAR_PIXELS(row) ((row).padded + PWR_PLANAR_MARGIN)

/*
 * Writes a bit for each pixel, which is set if its residual is not 0, and lists those residuals.
 * Returns the end of the list, and may write up to PWR_PLANAR_MARGIN entries past it.
 */
uint32_t *pwr_planar_predict(const struct pwr_planar_row *row, const struct pwr_planar_row *above,
                             int32_t width, uint8_t *bits, uint32_t *residuals);

/* Writes four planes of `count` bytes each. */
void pwr_planar_split(const uint32_t *residuals, size_t count, uint8_t *planes);

/* What is left of a planar body. */
struct pwr_planar_input {
    const uint8_t *bits;
    const uint8_t *at, *end; /* in the first plane */
    size_t plane_bytes;
};

/* Gives `row` the next row's residuals, each at its pixel. False if the planes have too few. */
bool pwr_planar_read_residuals(struct pwr_planar_input *input, int32_t width,
                               struct pwr_planar_row *row);

/* `rows[0]` has pixels. Turns the residuals in the PWR_PLANAR_ROWS below it into pixels too. */
void pwr_planar_restore(struct pwr_planar_row *rows, int32_t width);
