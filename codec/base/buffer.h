/* Counted memory that the raster kernel can read or write: pixels, glyph masks and tables. */
#pragma once

#include "codec/base/object.h"

/* The kernel loads whole rows of a block, so it may read this many bytes past either end. */
#define PWR_BUFFER_PADDING 128

/* A pixel is one word of 8-bit premultiplied sRGB, with the bytes R, G, B, A in memory. */
struct pwr_buffer {
    struct pwr_object object;
    uint32_t *words; /* aligned to 64 bytes */
    size_t size;     /* bytes */

    /* The first `immutable_size` bytes will never change, so a GPU may keep its copy of them. */
    atomic_size_t immutable_size;

    bool is_plot; /* its colours are data, so it is no photo, however grainy */
};

/* The contents are undefined. */
struct pwr_buffer *pwr_buffer_create(size_t size);

/* For large memory that has yet to be written. It then faults in, and is searched, more quickly. */
void pwr_prefer_huge_pages(void *memory, size_t size);
