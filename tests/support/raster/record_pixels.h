/* Any rect of a record's pixels, from a native back end, on this thread. */
#pragma once

#include "raster/raster.h"

struct record_pixels_params {
    const struct pwr_record *record;
    struct pwr_scale scale;
    struct pwr_irect rect;       /* pixels; the raster is asked for no more of a tile than this */
    const char *instruction_set; /* NULL for the best */
    size_t cache_bytes;          /* for strikes, and again for geometry */
};

/* Rows with no gaps. The caller frees them. */
uint32_t *record_pixels(const struct record_pixels_params *params);
