#include "raster/prepare/plots/envelope.h"

#include "codec/base/scratch.h"
#include "raster/kernel/commands.h"

#define PER_PIXEL PWR_VERTICALS_PER_PIXEL
#define FULL_COVERAGE (PER_PIXEL * FRACTION_ONE)

/* In pixels. Points are kept within this, so that no product overflows. */
#define FAR 1e100

struct verticals {
    int32_t first, end;
};

static void clear_intervals(struct pwr_envelope *envelope)
{
    for (int32_t i = envelope->first_vertical; i < envelope->end_vertical; i++) {
        envelope->tops[i] = INFINITY;
        envelope->bottoms[i] = -INFINITY;
    }
    envelope->first_vertical = INT32_MAX;
    envelope->end_vertical = 0;
}

bool pwr_envelope_init(struct pwr_envelope *envelope, int32_t width, int32_t height, double radius)
{
    size_t verticals = (size_t)width * PER_PIXEL;
    size_t cells = (size_t)width * (height + 2);
    pwr_scratch_borrow(verticals * (1 + 2 * sizeof(double)) + cells * (1 + sizeof(int32_t)));
    if (pwr_scratch_exhausted)
        return false;
    *envelope = (struct pwr_envelope){width,
                                      height,
                                      radius,
                                      g_new0(uint8_t, verticals),
                                      .tops = g_new(double, verticals),
                                      .bottoms = g_new(double, verticals),
                                      .end_vertical = (int32_t)verticals,
                                      .changes = g_new0(int32_t, cells)};
    clear_intervals(envelope);
    return true;
}

void pwr_envelope_finish(struct pwr_envelope *envelope)
{
    g_free(envelope->hidden);
    g_free(envelope->tops);
    g_free(envelope->bottoms);
    g_free(envelope->changes);
}

static double x_of_vertical(int32_t vertical)
{
    return (vertical + 0.5) / PER_PIXEL;
}

static int32_t next_vertical(const struct pwr_envelope *envelope, double x)
{
    return (int32_t)(pwr_clamp(x, 0, envelope->width) * PER_PIXEL + 0.5);
}

static struct verticals reach_verticals(struct pwr_envelope *envelope, double left, double right)
{
    struct verticals range = {next_vertical(envelope, left), next_vertical(envelope, right)};
    envelope->first_vertical = MIN(envelope->first_vertical, range.first);
    envelope->end_vertical = MAX(envelope->end_vertical, range.end);
    return range;
}

static void include(const struct pwr_envelope *envelope, int32_t vertical, double top,
                    double bottom)
{
    envelope->tops[vertical] = MIN(envelope->tops[vertical], top);
    envelope->bottoms[vertical] = MAX(envelope->bottoms[vertical], bottom);
}

static void add_disc(struct pwr_envelope *envelope, pwr_vector center)
{
    double radius = envelope->radius;
    struct verticals range = reach_verticals(envelope, center[X] - radius, center[X] + radius);
    for (int32_t i = range.first; i < range.end; i++) {
        double across = x_of_vertical(i) - center[X];
        double half = sqrt(MAX(radius * radius - across * across, 0));
        include(envelope, i, center[Y] - half, center[Y] + half);
    }
}

/* One side of a segment. */
static void add_side(struct pwr_envelope *envelope, pwr_vector start, pwr_vector step)
{
    struct verticals range = reach_verticals(envelope, start[X], start[X] + step[X]);
    double rate = 1 / step[X];
    for (int32_t i = range.first; i < range.end; i++) {
        double y = start[Y] + step[Y] * pwr_clamp((x_of_vertical(i) - start[X]) * rate, 0, 1);
        include(envelope, i, y, y);
    }
}

void pwr_envelope_add(struct pwr_envelope *envelope, pwr_vector point)
{
    point = (pwr_vector){pwr_clamp(point[X], -FAR, FAR), pwr_clamp(point[Y], -FAR, FAR)};
    pwr_vector step = point - envelope->last;
    if (envelope->is_open && step[X] > 1 / FAR) {
        pwr_vector normal = (pwr_vector){step[Y], -step[X]} *
                            (envelope->radius / sqrt(step[X] * step[X] + step[Y] * step[Y]));
        add_side(envelope, envelope->last + normal, step);
        add_side(envelope, envelope->last - normal, step);
    }
    add_disc(envelope, point);
    envelope->last = point;
    envelope->is_open = true;
}

static void add_change(const struct pwr_envelope *envelope, int32_t column, int32_t y, int32_t sign)
{
    int32_t *change = envelope->changes + (size_t)(y >> FRACTION_BITS) * envelope->width + column;
    change[0] += sign * (FRACTION_ONE - y % FRACTION_ONE);
    change[envelope->width] += sign * (y % FRACTION_ONE);
}

void pwr_envelope_end_contour(struct pwr_envelope *envelope)
{
    for (int32_t i = envelope->first_vertical; i < envelope->end_vertical; i++) {
        int32_t top =
            (int32_t)(pwr_clamp(envelope->tops[i], 0, envelope->height) * FRACTION_ONE + 0.5);
        int32_t bottom =
            (int32_t)(pwr_clamp(envelope->bottoms[i], 0, envelope->height) * FRACTION_ONE + 0.5);
        bool is_hidden = envelope->hidden[i] &&
                         envelope->bottoms[i] - envelope->tops[i] <= envelope->max_hidden_height;
        if (top >= bottom || is_hidden)
            continue;
        add_change(envelope, i / PER_PIXEL, top, 1);
        add_change(envelope, i / PER_PIXEL, bottom, -1);
        envelope->has_coverage = true;
    }
    clear_intervals(envelope);
    envelope->is_open = false;
}

static void resolve_run(const int32_t *restrict changes, int32_t *restrict below, uint8_t gain,
                        uint8_t *restrict coverage)
{
    for (int i = 0; i < BLOCK_SIZE; i++) {
        below[i] += changes[i];
        coverage[i] =
            (uint8_t)((uint32_t)(MIN(changes[i], FULL_COVERAGE) * gain + FULL_COVERAGE / 2) /
                      FULL_COVERAGE);
    }
}

void pwr_envelope_resolve(struct pwr_envelope *envelope, uint8_t gain, uint8_t *coverage)
{
    for (size_t i = 0; i < (size_t)envelope->width * envelope->height; i += BLOCK_SIZE)
        resolve_run(envelope->changes + i, envelope->changes + i + envelope->width, gain,
                    coverage + i);
}
