#include "raster/prepare/plots/density_scale.h"

#include <float.h>
#include <stdlib.h>

#define LAST_LEVEL (PWR_DENSITY_LEVELS - 1)

/* Points grow while this share of the occupied pixels would still touch no other. */
#define MIN_LONE_SHARE 0.1

/* The bottom of a log scale of counts. It keeps a lone point off the very first colour. */
#define LOG_COUNT_FLOOR 0.5

struct scale_key {
    struct pwr_matrix matrix;
    double low, high;
    int32_t max_radius;
    uint16_t aggregate, scale;
    uint64_t chunks[]; /* serials */
};

uint8_t pwr_density_scale_level(const struct pwr_density_scale *scale, double value)
{
    if (scale->is_log)
        value = log(MAX(value, DBL_MIN));
    const struct pwr_scale_knot *knot = scale->knots;
    const struct pwr_scale_knot *last = knot + scale->knot_count - 1;
    if (value <= knot->value || value >= last->value)
        return (uint8_t)((value <= knot->value ? knot : last)->level + 0.5);
    for (uint32_t span = scale->knot_count - 1; span > 1; span -= span / 2)
        knot += knot[span / 2].value <= value ? span / 2 : 0;
    /* Halved, since a domain may be wider than the greatest double. */
    double along =
        (value / 2 - knot->value / 2) / MAX(knot[1].value / 2 - knot->value / 2, DBL_MIN);
    return (uint8_t)(knot->level + along * (knot[1].level - knot->level) + 0.5);
}

static int compare_values(const void *first, const void *second)
{
    double a = ((const struct pwr_probe *)first)->value;
    double b = ((const struct pwr_probe *)second)->value;
    return (a > b) - (a < b);
}

static double weight_with_clearance(const struct pwr_probe *probes, uint32_t count,
                                    int32_t clearance)
{
    double weight = 0;
    for (uint32_t i = 0; i < count; i++)
        weight += probes[i].clearance >= clearance ? probes[i].weight : 0;
    return weight;
}

/* Each value goes to the middle of its ranks, so if all pixels are alike they get the middle
 * colour. */
static void equalize(struct pwr_density_scale *scale, struct pwr_probe *probes, uint32_t count)
{
    qsort(probes, count, sizeof *probes, compare_values);
    double total = weight_with_clearance(probes, count, PWR_UNKNOWN_CLEARANCE);
    double below = 0;
    for (uint32_t i = 0; i < count;) {
        double value = probes[i].value;
        double weight = 0;
        for (; i < count && probes[i].value == value; i++)
            weight += probes[i].weight;
        scale->knots[scale->knot_count++] =
            (struct pwr_scale_knot){value, (below + weight / 2) / total * LAST_LEVEL};
        below += weight;
    }
}

static void set_domain(struct pwr_density_scale *scale, bool is_log, double low, double high)
{
    scale->is_log = is_log && low > 0;
    scale->knot_count = 2;
    scale->knots[0] =
        (struct pwr_scale_knot){scale->is_log ? log(low) : low, low < high ? 0 : LAST_LEVEL / 2.0};
    scale->knots[1] = (struct pwr_scale_knot){scale->is_log ? log(high) : high,
                                              low < high ? LAST_LEVEL : LAST_LEVEL / 2.0};
}

static void fit_knots(struct pwr_density_scale *scale, const struct pwr_density *density,
                      struct pwr_probe *probes, uint32_t count)
{
    bool is_log = density->scale == PWR_COLOR_SCALE_LOG;
    if (pwr_density_has_domain(density)) {
        set_domain(scale, is_log, density->low, density->high);
    } else if (density->scale == PWR_COLOR_SCALE_EQUALIZED && count > 0) {
        equalize(scale, probes, count);
    } else if (density->aggregate == PWR_AGGREGATE_MEAN) {
        float low = FLT_MAX;
        float high = -FLT_MAX;
        for (uint32_t i = 0; i < density->chunk_count; i++) {
            low = pwr_minf(low, density->chunks[i]->min_value);
            high = pwr_maxf(high, density->chunks[i]->max_value);
        }
        set_domain(scale, is_log, low, MAX(low, high));
    } else {
        double high = 1;
        for (uint32_t i = 0; i < count; i++)
            high = MAX(high, probes[i].value);
        set_domain(scale, is_log, is_log ? LOG_COUNT_FLOOR : 0, high);
    }
}

static struct pwr_density_scale *create_scale(const struct pwr_probe_params *params)
{
    struct pwr_density_scale *scale = pwr_object_create(sizeof *scale, NULL);
    g_autofree struct pwr_probe *probes = g_new(struct pwr_probe, PWR_MAX_PROBES);
    uint32_t count = pwr_probes_take(params, probes);
    double enough = MIN_LONE_SHARE * weight_with_clearance(probes, count, 0);
    while (2 * scale->radius < params->max_clearance &&
           weight_with_clearance(probes, count, 2 * (scale->radius + 1)) >= enough)
        scale->radius++;
    fit_knots(scale, params->density, probes, count);
    for (uint32_t i = 0; i < PWR_TABULATED_COUNTS; i++)
        scale->count_levels[i] = pwr_density_scale_level(scale, i);
    return scale;
}

const struct pwr_density_scale *pwr_density_scale_find(struct pwr_rasterizer *rasterizer,
                                                       const struct pwr_density *density,
                                                       const struct pwr_matrix *matrix,
                                                       int32_t max_radius)
{
    size_t key_size = sizeof(struct scale_key) + density->chunk_count * sizeof(uint64_t);
    struct scale_key *key = g_malloc(key_size);
    *key = (struct scale_key){*matrix,    density->low,       density->high,
                              max_radius, density->aggregate, density->scale};
    for (uint32_t i = 0; i < density->chunk_count; i++)
        key->chunks[i] = density->chunks[i]->object.serial;

    struct pwr_object_cache *cache = rasterizer->tile->cache->geometry;
    struct pwr_density_scale *scale = pwr_object_cache_find(cache, key, key_size);
    if (!scale) {
        scale = create_scale(
            &(struct pwr_probe_params){density, rasterizer->simd, *matrix, 2 * max_radius});
        pwr_object_cache_add(cache, key, key_size, scale, sizeof *scale);
    }
    g_free(key);
    return scale;
}
