/* The fields of DrawDensity and DrawSeries, and the chunks that they name. */
#include "codec/paint/wire/input.h"

static const void *hold_chunk(struct pwr_input *input, void *chunk)
{
    return chunk ? pwr_input_hold(input, chunk, 0) : NULL;
}

static const void *take_points(struct pwr_input *input)
{
    const uint8_t *start = input->next;
    struct pwr_points_header header = {.count = pwr_take_word(input)};
    header.flags = pwr_take_flags(input, PWR_POINTS_BITS);
    pwr_take_doubles(input, &header.origin_x, 1);
    pwr_take_doubles(input, &header.origin_y, 1);
    pwr_input_within(input, header.count, input->params.limits->chunk_items, "points in one chunk");
    pwr_take(input, pwr_points_size(header.count, header.flags) - sizeof header);
    if (pwr_input_failed(input))
        return NULL;
    struct pwr_point_columns columns =
        pwr_points_columns((void *)start, header.count, header.flags);
    return hold_chunk(input,
                      pwr_points_index(&header, columns, input->params.budget, &input->error));
}

struct pwr_points *pwr_read_points(const uint8_t *bytes, size_t size,
                                   const struct pwr_limits *limits, struct pwr_budget *budget,
                                   struct pwr_error *error)
{
    return pwr_input_read_entry(bytes, size,
                                &(struct pwr_reader_params){.limits = limits, .budget = budget},
                                take_points, error);
}

static const void *take_samples(struct pwr_input *input)
{
    size_t count = (input->end - input->next) / sizeof(struct pwr_series_sample);
    const void *pairs = pwr_take(input, count * sizeof(struct pwr_series_sample));
    if (!pwr_input_within(input, count, input->params.limits->chunk_items, "samples in one chunk"))
        return NULL;
    return hold_chunk(input,
                      pwr_series_chunk_index(pairs, count, input->params.budget, &input->error));
}

struct pwr_series_chunk *pwr_read_samples(const uint8_t *bytes, size_t size,
                                          const struct pwr_limits *limits,
                                          struct pwr_budget *budget, struct pwr_error *error)
{
    return pwr_input_read_entry(bytes, size,
                                &(struct pwr_reader_params){.limits = limits, .budget = budget},
                                take_samples, error);
}

struct chunk_list {
    struct pwr_object object;
    const void *chunks[];
};

/* After a failure, the count is 0. */
static const void *take_chunks(struct pwr_input *input, enum pwr_entry_kind kind, uint32_t *count)
{
    uint32_t given = pwr_take_word(input);
    if (!pwr_input_within(input, given, input->params.limits->draw_chunks, "chunks in one draw"))
        return NULL;
    struct chunk_list *list =
        pwr_input_hold(input, pwr_object_create(sizeof *list + given * sizeof(void *), NULL), 0);
    for (uint32_t i = 0; i < given; i++)
        list->chunks[i] = pwr_take_entry(input, kind);
    *count = pwr_input_failed(input) ? 0 : given;
    return (const void *)list->chunks;
}

static void take_domain(struct pwr_input *input, struct pwr_density *density)
{
    pwr_take_doubles(input, &density->low, 1);
    pwr_take_doubles(input, &density->high, 1);
    if (density->low == 0 && density->high == 0)
        return;
    pwr_input_require(input, density->low < density->high, "its domain is empty");
    pwr_input_require(input, density->scale != PWR_COLOR_SCALE_LOG || density->low > 0,
                      "the domain of a log scale must be positive");
    pwr_input_require(input, density->scale != PWR_COLOR_SCALE_EQUALIZED,
                      "an equalized scale has no domain");
}

void pwr_take_density(struct pwr_input *input, struct pwr_density *density)
{
    density->aggregate = pwr_take_choice(input, PWR_AGGREGATE_CATEGORIES, "aggregate");
    density->scale = pwr_take_choice(input, PWR_COLOR_SCALE_EQUALIZED, "colour scale");
    take_domain(input, density);
    density->point_size = pwr_take_length(input);
    pwr_input_within(input, (uint64_t)ceilf(pwr_clampf(density->point_size, 0, UINT16_MAX)),
                     PWR_MAX_POINT_SIZE, "pixels across a point");
    density->color_count = pwr_take_word(input);
    pwr_input_require(input, density->color_count > 0, "it has no colours");
    pwr_input_within(input, density->color_count, PWR_MAX_DENSITY_COLORS, "colours");
    density->colors = pwr_take(input, density->color_count * sizeof *density->colors);
    density->chunks = take_chunks(input, PWR_ENTRY_POINTS, &density->chunk_count);

    for (uint32_t i = 0; i < density->chunk_count; i++) {
        const struct pwr_point_columns *columns = &density->chunks[i]->columns;
        pwr_input_require(input, density->aggregate != PWR_AGGREGATE_MEAN || columns->values,
                          "a chunk has no values");
        pwr_input_require(input,
                          density->aggregate != PWR_AGGREGATE_CATEGORIES || columns->categories,
                          "a chunk has no categories");
    }
}

void pwr_take_series(struct pwr_input *input, struct pwr_series *series)
{
    series->chunks = take_chunks(input, PWR_ENTRY_SAMPLES, &series->chunk_count);
    double last = -INFINITY;
    for (uint32_t i = 0; i < series->chunk_count; i++) {
        const struct pwr_series_chunk *chunk = series->chunks[i];
        if (chunk->count == 0)
            continue;
        pwr_input_require(input, chunk->items[0].x >= last,
                          "x is not sorted: a chunk starts before the end of the last");
        last = chunk->items[chunk->count - 1].x;
    }
}
