/*
 * A strike: the glyph masks of one typeface at one size, transform and style. Masks are made on
 * first use and packed into pages that live and die with the strike. Shared by all workers.
 */
#pragma once

#include <pthread.h>

#include "codec/paint/model/text.h"
#include "raster/prepare/canvas/tile_params.h"

struct pwr_rasterizer;

/* Glyphs sit at this many positions within a pixel, along each axis that is not snapped. */
#define PWR_GLYPH_PHASE_BITS 2
#define PWR_GLYPH_PHASES 4

/* No mask is wider or taller. */
#define PWR_MAX_GLYPH_EXTENT 500

/* Compared as bytes. */
struct pwr_strike_key {
    uint64_t typeface;
    float matrix[4]; /* from the blob's units to pixels */
    float size, scale_x, skew_x;
    float stroke_width, miter_limit;
    uint8_t style, cap, join, antialias;
};

struct pwr_glyph_mask {
    _Atomic uint32_t key; /* 0 while the slot is free; set last */
    uint32_t offset;      /* bytes into the page, where rows follow with no gaps */
    int16_t left, top;    /* from the pixel that holds the glyph's origin */
    uint16_t width, height;
    bool is_image;
    const struct pwr_buffer *page; /* NULL for a space or an image */
    uint64_t identity; /* the same for the glyph's other horizontal phases, and in equal strikes */
};

/* Open addressing. A full table is replaced, but stays readable for those who are in it. */
struct pwr_mask_table {
    struct pwr_mask_table *replaced;
    uint32_t slot_mask;
    struct pwr_glyph_mask slots[];
};

struct pwr_strike {
    struct pwr_object object;
    struct pwr_strike_key key;
    struct pwr_mask_table *_Atomic table;

    pthread_mutex_t mutex; /* guards additions; reading takes no lock */
    uint32_t mask_count;
    GPtrArray *pages;
};

/* From the session's strike store, or new. The caller releases it. */
struct pwr_strike *pwr_strike_acquire(struct pwr_rasterizer *rasterizer,
                                      const struct pwr_strike_key *key);

static inline uint32_t pwr_mask_key(uint16_t glyph, uint32_t phase_x, uint32_t phase_y)
{
    return ((glyph + 1U) * PWR_GLYPH_PHASES + phase_y) * PWR_GLYPH_PHASES + phase_x;
}

/* The slot that holds `key`, or else the free one where it belongs. */
static inline struct pwr_glyph_mask *pwr_mask_table_probe(struct pwr_mask_table *table,
                                                          uint32_t key, bool *found)
{
    for (uint32_t i = key * 0x9e3779b1U >> 12;; i++) {
        struct pwr_glyph_mask *slot = &table->slots[i & table->slot_mask];
        uint32_t held = atomic_load_explicit(&slot->key, memory_order_acquire);
        *found = held == key;
        if (*found || held == 0)
            return slot;
    }
}

const struct pwr_glyph_mask *pwr_strike_add(struct pwr_strike *strike,
                                            struct pwr_rasterizer *rasterizer,
                                            const struct pwr_typeface *typeface, uint32_t key);

/* The mask lasts as long as the strike. */
static inline const struct pwr_glyph_mask *pwr_strike_mask(struct pwr_strike *strike,
                                                           struct pwr_rasterizer *rasterizer,
                                                           const struct pwr_typeface *typeface,
                                                           uint32_t key)
{
    bool found;
    const struct pwr_glyph_mask *mask = pwr_mask_table_probe(
        atomic_load_explicit(&strike->table, memory_order_acquire), key, &found);
    return G_LIKELY(found) ? mask : pwr_strike_add(strike, rasterizer, typeface, key);
}

/* From ems to a blob's units. */
static inline struct pwr_matrix pwr_font_matrix(float size, float scale_x, float skew_x)
{
    return (struct pwr_matrix){size * scale_x, 0, size * skew_x, size, 0, 0};
}
