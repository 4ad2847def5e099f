#include "raster/prepare/overlap.h"

/* Past this many pieces, comparing each pair would cost more than sampling every row. */
#define MOST_COMPARED 40
#define WHOLE_SIDE ((1U << BLOCK_SIZE) - 1)

/* The winding at each sample of one pixel, in two halves that suit every instruction set. */
typedef int16_t half_windings __attribute__((vector_size(PATH_SAMPLES)));

union windings {
    half_windings halves[2];
    int16_t samples[PATH_SAMPLES];
};

/* How the winding changes along one row of pixels. */
struct row_steps {
    union windings at[BLOCK_SIZE + 1];
    uint32_t columns; /* bits: where it may change */
};

/* A piece, with the pixels that it may touch and the run that it belongs to. */
struct edge {
    struct pwr_piece piece;
    uint32_t columns, rows; /* bits */
    uint32_t run_end;       /* the index of the next run's first edge */
};

static uint32_t pixels_between(int a, int b)
{
    int first = MIN(a, b) >> SUBPIXEL_BITS;
    int end = (MAX(a, b) + SUBPIXELS - 1) >> SUBPIXEL_BITS;
    return (1U << end) - (1U << first);
}

static bool leads_to(const struct pwr_piece *before, const struct pwr_piece *after)
{
    return before->x1 == after->x0 && before->y1 == after->y0;
}

enum {
    LEFT = 1,
    RIGHT = 2,
    UP = 4,
    DOWN = 8
};

static unsigned directions_of(const struct pwr_piece *piece)
{
    return (piece->x1 < piece->x0 ? LEFT : 0) | (piece->x1 > piece->x0 ? RIGHT : 0) |
           (piece->y1 < piece->y0 ? UP : 0) | (piece->y1 > piece->y0 ? DOWN : 0);
}

/* A run is a chain that never turns back in x, or never in y. It cannot cross itself. */
static uint32_t end_of_run(const struct pwr_piece *pieces, uint32_t first, uint32_t count)
{
    unsigned directions = directions_of(&pieces[first]);
    for (uint32_t i = first + 1; i < count; i++) {
        directions |= directions_of(&pieces[i]);
        if (!leads_to(&pieces[i], &pieces[i - 1]) || directions == (LEFT | RIGHT | UP | DOWN))
            return i;
    }
    return count;
}

/* How far the ends of `other` lie to one side of `line`, where 1 is out of reach of its pixels. */
static void measure_sides(const struct pwr_piece *line, const struct pwr_piece *other,
                          float sides[2])
{
    int run = line->x1 - line->x0;
    int rise = line->y1 - line->y0;
    float unit = 1.0F / (float)((abs(run) + abs(rise)) * SUBPIXELS);
    sides[0] = (float)(run * (other->y0 - line->y0) - rise * (other->x0 - line->x0)) * unit;
    sides[1] = (float)(run * (other->y1 - line->y0) - rise * (other->x1 - line->x0)) * unit;
}

/*
 * Two edges that face each other, as the sides of a stroke do, are harmless unless they cross.
 * Two that run the same way step the winding twice wherever they share a pixel.
 */
static uint32_t rows_in_conflict(const struct pwr_piece *a, const struct pwr_piece *b)
{
    if (leads_to(a, b) || leads_to(b, a))
        return 0;
    float sides[2];
    bool facing = (a->x1 - a->x0) * (b->x1 - b->x0) + (a->y1 - a->y0) * (b->y1 - b->y0) < 0;
    if (facing) {
        measure_sides(b, a, sides);
        if (sides[0] * sides[1] > 0)
            return 0;
    }
    measure_sides(a, b, sides);
    float clearance = facing ? 0 : 1;
    if (MIN(sides[0], sides[1]) > clearance || MAX(sides[0], sides[1]) < -clearance)
        return 0;
    if (sides[0] == sides[1])
        return WHOLE_SIDE;
    float rate = 1 / (sides[1] - sides[0]);
    float rise = (float)(b->y1 - b->y0);
    return pixels_between(b->y0 + (int)(rise * pwr_clampf((-1 - sides[0]) * rate, 0, 1)),
                          b->y0 + (int)(rise * pwr_clampf((1 - sides[0]) * rate, 0, 1)));
}

uint32_t pwr_overlap_suspect_rows(const struct pwr_piece *pieces, uint32_t count)
{
    uint32_t run_end = end_of_run(pieces, 0, count);
    if (run_end == count)
        return 0;
    if (count > MOST_COMPARED)
        return WHOLE_SIDE;

    struct edge edges[MOST_COMPARED];
    for (uint32_t i = 0; i < count; i++) {
        if (i == run_end)
            run_end = end_of_run(pieces, i, count);
        edges[i] = (struct edge){pieces[i], pixels_between(pieces[i].x0, pieces[i].x1),
                                 pixels_between(pieces[i].y0, pieces[i].y1), run_end};
    }
    uint32_t suspect = 0;
    for (const struct edge *a = edges; a < edges + count; a++) {
        for (const struct edge *b = edges + a->run_end; b < edges + count; b++) {
            uint32_t rows = a->rows & b->rows & ~suspect;
            if (rows && (a->columns & b->columns))
                suspect |= rows & rows_in_conflict(&a->piece, &b->piece);
        }
    }
    return suspect;
}

/* Along a sample row, x is in 1/65536 of a subpixel. */
#define COLUMN_SHIFT (16 + SUBPIXEL_BITS)

/* From each sample to its pixel's right side. No two share a column, and none crowd a diagonal. */
#define SAMPLE(column) ((2 * (column) + 1) * ((1 << COLUMN_SHIFT) / (2 * PATH_SAMPLES)))
static const int32_t to_next_pixel[PATH_SAMPLES] = {
    SAMPLE(12), SAMPLE(5),  SAMPLE(14), SAMPLE(7),  SAMPLE(0), SAMPLE(9), SAMPLE(2),  SAMPLE(11),
    SAMPLE(4),  SAMPLE(13), SAMPLE(6),  SAMPLE(15), SAMPLE(8), SAMPLE(1), SAMPLE(10), SAMPLE(3)};

/* Notes, for each sample row that `piece` crosses within `rows`, the first pixel right of it. */
static void add_steps(const struct pwr_piece *piece, uint32_t rows,
                      struct row_steps steps[BLOCK_SIZE])
{
    rows &= pixels_between(piece->y0, piece->y1);
    if (!rows || piece->y0 == piece->y1)
        return;
    bool downward = piece->y0 < piece->y1;
    int top = downward ? piece->y0 : piece->y1;
    int first = pwr_sample_row(top);
    int end = pwr_sample_row(downward ? piece->y1 : piece->y0);

    const int spacing = SUBPIXELS / PATH_SAMPLES;
    int64_t slope = (int64_t)(piece->x1 - piece->x0) * 65536 / (piece->y1 - piece->y0);
    int64_t origin =
        (int64_t)(downward ? piece->x0 : piece->x1) * 65536 + slope * (spacing / 2 - top);
    int16_t direction = downward ? 1 : -1;

    for (; rows; rows &= rows - 1) {
        int row = __builtin_ctz(rows);
        int sample = MAX(first - row * PATH_SAMPLES, 0);
        int end_sample = MIN(end - row * PATH_SAMPLES, PATH_SAMPLES);
        if (sample >= end_sample)
            continue;
        int64_t x = origin + slope * ((row * PATH_SAMPLES + sample) * spacing);
        int64_t last_x = x + slope * ((end_sample - 1 - sample) * spacing);
        steps[row].columns |=
            (4U << (MAX(x, last_x) >> COLUMN_SHIFT)) - (1U << (MIN(x, last_x) >> COLUMN_SHIFT));
        for (; sample < end_sample; sample++, x += slope * spacing)
            steps[row].at[(x + to_next_pixel[sample]) >> COLUMN_SHIFT].samples[sample] += direction;
    }
}

static bool any_set(half_windings lanes)
{
    uint64_t words[2];
    memcpy(words, &lanes, sizeof words);
    return (words[0] | words[1]) != 0;
}

static bool spans_three_windings(const union windings *pixel)
{
    half_windings low = pixel->halves[0] - pixel->samples[0];
    half_windings high = pixel->halves[1] - pixel->samples[0];
    return any_set((low | high) & ~1) && any_set((-low | -high) & ~1);
}

static int count_inside(const union windings *pixel, bool even_odd)
{
    int count = 0;
    for (int i = 0; i < PATH_SAMPLES; i++)
        count += (pixel->samples[i] & (even_odd ? 1 : -1)) != 0;
    return count;
}

static bool resolve_row(const struct pwr_overlap_params *params, union windings pixel,
                        const struct row_steps *steps, uint8_t samples[BLOCK_SIZE])
{
    bool any = false;
    uint32_t columns = (steps->columns & WHOLE_SIDE & ~1U) | 1U << BLOCK_SIZE;
    for (int column = 0; columns; columns &= columns - 1) {
        int next = __builtin_ctz(columns);
        pixel.halves[0] += steps->at[column].halves[0];
        pixel.halves[1] += steps->at[column].halves[1];
        if (params->every_pixel || spans_three_windings(&pixel)) {
            uint8_t level = (uint8_t)(1 + count_inside(&pixel, params->even_odd));
            while (column < next)
                samples[column++] = level;
            any = true;
        }
        column = next;
    }
    return any;
}

/* The windings that enter a row of pixels. `*winding` runs on from one row to the next. */
static union windings next_backdrop(const int16_t steps[PATH_SAMPLES], int16_t *winding)
{
    union windings backdrop;
    memcpy(&backdrop, steps, sizeof backdrop);
    if (!any_set(backdrop.halves[0] | backdrop.halves[1]))
        return (union windings){{backdrop.halves[0] + *winding, backdrop.halves[1] + *winding}};
    for (int i = 0; i < PATH_SAMPLES; i++)
        backdrop.samples[i] = *winding += steps[i];
    return backdrop;
}

bool pwr_overlap_sample(const struct pwr_overlap_params *params, uint8_t samples[BLOCK_PIXELS])
{
    struct row_steps steps[BLOCK_SIZE];
    for (uint32_t rows = params->rows; rows; rows &= rows - 1)
        steps[__builtin_ctz(rows)] = (struct row_steps){0};
    for (uint32_t i = 0; i < params->count; i++)
        add_steps(&params->pieces[i], params->rows, steps);

    memset(samples, 0, BLOCK_PIXELS);
    bool any = false;
    int16_t winding = 0;
    for (int row = 0; params->rows >> row; row++) {
        union windings backdrop =
            next_backdrop(params->backdrop_steps + row * PATH_SAMPLES, &winding);
        if (params->rows >> row & 1)
            any |= resolve_row(params, backdrop, &steps[row], samples + row * BLOCK_SIZE);
    }
    return any;
}
