/* One bit for each pixel of an area: whether something opaque covers all of it. */
#pragma once

#include <glib.h>
#include <string.h>

#include "codec/base/geometry.h"

/* A row of a rect is one unaligned word. Wider rects are never hidden, and hide nothing. */
#define PWR_OPAQUE_PIXELS_MAX_WIDTH 56

struct pwr_opaque_pixels {
    struct pwr_irect area;
    size_t stride;
    uint8_t *bits; /* for g_free */
};

static inline struct pwr_opaque_pixels pwr_opaque_pixels_create(struct pwr_irect area)
{
    size_t stride = (size_t)(area.right - area.left) / 8 + sizeof(uint64_t);
    return (struct pwr_opaque_pixels){area, stride, g_malloc0(stride * (area.bottom - area.top))};
}

struct pwr_pixel_rows {
    uint8_t *first;
    int32_t count;
    uint64_t mask; /* 0 if the rect is too wide */
};

static inline struct pwr_pixel_rows pwr_opaque_pixels_rows(const struct pwr_opaque_pixels *pixels,
                                                           struct pwr_irect rect)
{
    rect = pwr_irect_intersect(rect, pixels->area);
    if (pwr_irect_is_empty(rect))
        return (struct pwr_pixel_rows){.mask = 1};
    int32_t x = rect.left - pixels->area.left;
    int32_t width = rect.right - rect.left;
    uint64_t mask = width > PWR_OPAQUE_PIXELS_MAX_WIDTH ? 0 : ((1ULL << width) - 1) << x % 8;
    return (struct pwr_pixel_rows){pixels->bits + (rect.top - pixels->area.top) * pixels->stride +
                                       x / 8,
                                   rect.bottom - rect.top, GUINT64_TO_LE(mask)};
}

/* True if each pixel of `rect` is opaque, or outside the area. */
static inline bool pwr_opaque_pixels_hide(const struct pwr_opaque_pixels *pixels,
                                          struct pwr_irect rect)
{
    struct pwr_pixel_rows rows = pwr_opaque_pixels_rows(pixels, rect);
    uint64_t shared = rows.mask;
    for (int32_t y = 0; y < rows.count; y++) {
        uint64_t word;
        memcpy(&word, rows.first + y * pixels->stride, sizeof word);
        shared &= word;
    }
    return rows.mask && shared == rows.mask;
}

static inline void pwr_opaque_pixels_add(struct pwr_opaque_pixels *pixels, struct pwr_irect rect)
{
    struct pwr_pixel_rows rows = pwr_opaque_pixels_rows(pixels, rect);
    for (int32_t y = 0; y < rows.count; y++) {
        uint64_t word;
        memcpy(&word, rows.first + y * pixels->stride, sizeof word);
        word |= rows.mask;
        memcpy(rows.first + y * pixels->stride, &word, sizeof word);
    }
}
