/*
 * What DrawDensity and DrawSeries draw: lists of chunks, which both borrow. To append, a producer
 * draws the old chunks again with a new one, and only that one travels.
 */
#pragma once

#include "codec/paint/data/points.h"
#include "codec/paint/data/series_chunk.h"

#define PWR_MAX_DENSITY_COLORS 256

/* In CSS pixels. A series is drawn no wider, and a greater point size is refused. */
#define PWR_MAX_SERIES_WIDTH 64
#define PWR_MAX_POINT_SIZE 16
#define PWR_DEFAULT_POINT_SIZE 5

/* What a pixel's colour stands for. These numbers travel on the wire, as do the next. */
enum pwr_aggregate {
    PWR_AGGREGATE_COUNT,
    PWR_AGGREGATE_MEAN,       /* of the values, which every chunk has */
    PWR_AGGREGATE_CATEGORIES, /* the mean of their colours, with the count as its opacity */
};

enum pwr_color_scale {
    PWR_COLOR_SCALE_LINEAR,
    PWR_COLOR_SCALE_LOG,
    PWR_COLOR_SCALE_EQUALIZED, /* each colour gets about as many pixels */
};

/* Points, counted for each device pixel and coloured afterwards. */
struct pwr_density {
    const struct pwr_points *const *chunks;
    uint32_t chunk_count;
    enum pwr_aggregate aggregate;
    enum pwr_color_scale scale;

    /*
     * The counts or means at the two ends of the scale, with low < high, and 0 < low for LOG. Two
     * zeros leave them to the data and the zoom, as they must for EQUALIZED.
     */
    double low, high;

    float point_size; /* CSS pixels across, to which points grow where they are sparse */

    /* Straight R, G, B, A bytes: evenly spaced stops, or each category's, repeating. At least 1. */
    const uint32_t *colors;
    uint32_t color_count;
};

/*
 * A line through samples whose x never decreases, even from chunk to chunk. The paint's width and
 * dashes are in CSS pixels, dashes are measured along x, and its joins and ends are round.
 */
struct pwr_series {
    const struct pwr_series_chunk *const *chunks;
    uint32_t chunk_count;
};

static inline bool pwr_density_has_domain(const struct pwr_density *density)
{
    return density->low < density->high;
}

/* The rest are for the server's chunks. */
uint64_t pwr_density_point_count(const struct pwr_density *density);

struct pwr_rect pwr_density_bounds(const struct pwr_density *density,
                                   const struct pwr_matrix *matrix);

/*
 * Of all that the chunks from `first` on can change. That reaches over every y, since the samples
 * before them are drawn together with theirs where they share a pixel's column.
 */
struct pwr_rect pwr_series_bounds(const struct pwr_series *series, uint32_t first,
                                  const struct pwr_matrix *matrix);

bool pwr_density_equal(const struct pwr_density *a, const struct pwr_density *b);

/* How many chunks both start with. */
uint32_t pwr_series_shared_chunks(const struct pwr_series *a, const struct pwr_series *b);
