#include "tests/support/codec/random_plots.h"

#include "codec/paint/wire/reader.h"

#define MAX_CHUNKS 3

struct pwr_points *index_points(struct pwr_points *given)
{
    size_t size = pwr_points_size(given->header.count, given->header.flags);
    struct pwr_error error = {0};
    struct pwr_points *points =
        pwr_read_points((const uint8_t *)&given->header, size, &pwr_default_limits, NULL, &error);
    g_assert_cmpstr(error.message, ==, "");
    pwr_release(given);
    return points;
}

struct pwr_series_chunk *index_samples(struct pwr_series_chunk *given)
{
    struct pwr_error error = {0};
    struct pwr_series_chunk *chunk =
        pwr_read_samples((const uint8_t *)given->items, given->count * sizeof *given->items,
                         &pwr_default_limits, NULL, &error);
    g_assert_cmpstr(error.message, ==, "");
    pwr_release(given);
    return chunk;
}

const struct pwr_points *random_points(struct random_source *source, uint32_t count)
{
    struct pwr_points *points =
        pwr_points_create(count, PWR_POINTS_HAVE_VALUES | PWR_POINTS_HAVE_CATEGORIES);
    struct pwr_point center = {0};
    float spread = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || random_one_in(source, 1 + (int)count / 12)) {
            center = random_point(source);
            spread = source->extent * (float[]){0, 0.002F, 0.05F, 0.4F}[random_below(source, 4)];
        }
        float x = center.x + spread * random_between(source, -1, 1);
        float y = center.y + spread * random_between(source, -1, 1);
        points->columns.x[i] = random_one_in(source, 8) ? roundf(x) : x;
        points->columns.y[i] = random_one_in(source, 100) ? NAN : y;
        points->columns.values[i] = (float)(1 + random_below(source, 100));
        points->columns.categories[i] = random_below(source, 6);
    }
    return random_keep(source, index_points(points));
}

const struct pwr_series_chunk *random_samples(struct random_source *source, uint32_t count,
                                              double left, double right)
{
    struct pwr_series_chunk *chunk = pwr_series_chunk_create(count);
    double y = random_between(source, 0, source->extent);
    float step = source->extent / sqrtf((float)count + 4);
    for (uint32_t i = 0; i < count; i++) {
        y += random_between(source, -step, step);
        chunk->items[i].x =
            left + (right - left) * (i + (double)random_between(source, 0, 0.99F)) / count;
        chunk->items[i].y = random_one_in(source, 6 + (int)count / 8)   ? NAN
                            : random_one_in(source, 1 + (int)count / 4) ? y - source->extent / 4
                                                                        : y;
    }
    return random_keep(source, index_samples(chunk));
}

static uint32_t random_count(struct random_source *source)
{
    return random_below(source, random_one_in(source, 4) ? 1500 : 30);
}

struct pwr_density random_density(struct random_source *source)
{
    const struct pwr_points **chunks =
        (void *)random_memory(source, MAX_CHUNKS * sizeof(void *))->bytes;
    struct pwr_density density = {chunks, .chunk_count = 1 + random_below(source, MAX_CHUNKS)};
    for (uint32_t i = 0; i < density.chunk_count; i++)
        chunks[i] = random_points(source, random_count(source));
    density.aggregate = random_below(source, PWR_AGGREGATE_CATEGORIES + 1);
    density.scale = random_below(source, PWR_COLOR_SCALE_EQUALIZED + 1);
    if (density.scale != PWR_COLOR_SCALE_EQUALIZED && random_one_in(source, 2)) {
        density.low = 1;
        density.high = random_between(source, 2, 60);
    }
    density.point_size = random_between(source, 0, PWR_MAX_POINT_SIZE);
    density.color_count = 1 + random_below(source, 7);
    uint32_t *colors = (void *)random_memory(source, density.color_count * sizeof *colors)->bytes;
    for (uint32_t i = 0; i < density.color_count; i++)
        colors[i] = pwr_color_to_bytes(random_color(source));
    density.colors = colors;
    return density;
}

struct pwr_series random_series(struct random_source *source)
{
    const struct pwr_series_chunk **chunks =
        (void *)random_memory(source, MAX_CHUNKS * sizeof(void *))->bytes;
    uint32_t count = 1 + random_below(source, MAX_CHUNKS);
    double width = (double)source->extent / count;
    for (uint32_t i = 0; i < count; i++)
        chunks[i] = random_samples(source, random_count(source), i * width, (i + 1) * width);
    return (struct pwr_series){chunks, count};
}
