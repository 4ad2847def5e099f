/* Densities against a plain histogram, and series against their geometry. */
#include "raster/cpu/cpu.h"
#include "raster/prepare/plots/point_counts.h"
#include "tests/support/codec/op_samples.h"
#include "tests/support/codec/random_plots.h"
#include "tests/support/raster/record_pixels.h"
#include "tests/support/test.h"

/* The view lies over a corner of four tiles. */
#define SIDE 128
#define CORNER (PWR_TILE_SIZE - 50)
#define BLACK_TO_WHITE ((const uint32_t[]){0xff000000, 0xffffffff})

/* cmocka casts its arguments without brackets. */
#define assert_near(a, b, tolerance) assert_float_equal((a), (b), (tolerance))

struct scene {
    struct random_source source;
    uint32_t *pixels;
};

static void scene_finish(struct scene *scene)
{
    g_rand_free(scene->source.numbers);
    g_ptr_array_unref(scene->source.objects);
    g_free(scene->pixels);
}

#define SCENE(name, seed)                                                                          \
    __attribute__((cleanup(scene_finish))) struct scene name = {                                   \
        .source = {g_rand_new_with_seed(seed), SIDE,                                               \
                   .objects = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release)}}

/* `matrix` maps to the view's pixels. */
static void draw(struct scene *scene, struct pwr_matrix matrix, struct pwr_op op,
                 double pixel_ratio)
{
    static size_t turn;
    const char *const *sets = pwr_backend_instruction_sets();
    const struct pwr_record *record = kept(make_record(
        OPS(OP(TRANSLATE, .vector = {CORNER, CORNER}), OP(CONCAT, .matrix = matrix), op)));
    g_free(scene->pixels);
    scene->pixels =
        record_pixels(&(struct record_pixels_params){record,
                                                     {1, 1, pixel_ratio, 1 / pixel_ratio},
                                                     {CORNER, CORNER, CORNER + SIDE, CORNER + SIDE},
                                                     sets[turn++ % g_strv_length((char **)sets)],
                                                     1 << 20});
}

static void draw_density(struct scene *scene, struct pwr_matrix matrix, struct pwr_density density)
{
    draw(scene, matrix, OP(DRAW_DENSITY, .paint = PWR_PAINT_DEFAULT, .density = density), 1);
}

static void draw_series(struct scene *scene, struct pwr_matrix matrix, struct pwr_series series,
                        float width)
{
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.stroke.width = width;
    draw(scene, matrix, OP(DRAW_SERIES, .paint = paint, .series = series), 1);
}

static int alpha_at(const struct scene *scene, int x, int y)
{
    return (int)(scene->pixels[y * SIDE + x] >> 24);
}

static int count_drawn(const struct scene *scene)
{
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        count += scene->pixels[i] != 0;
    return count;
}

struct cell {
    uint32_t count;
    double values, odd_categories;
};

static struct cell *plain_histogram(const struct pwr_density *density, const struct pwr_matrix *m)
{
    struct cell *cells = g_new0(struct cell, (size_t)SIDE * SIDE);
    for (uint32_t chunk = 0; chunk < density->chunk_count; chunk++) {
        struct pwr_point_columns points = density->chunks[chunk]->columns;
        for (uint32_t i = 0; i < density->chunks[chunk]->header.count; i++) {
            double x = m->a * points.x[i] + m->c * points.y[i] + m->e;
            double y = m->b * points.x[i] + m->d * points.y[i] + m->f;
            if (x < 0 || x >= SIDE || y < 0 || y >= SIDE)
                continue;
            struct cell *cell = &cells[(int)y * SIDE + (int)x];
            cell->count++;
            cell->values += points.values[i];
            cell->odd_categories += points.categories[i] % 2;
        }
    }
    return cells;
}

/* Its numbers are short in binary, so that the products are exact. */
static struct pwr_matrix exact_matrix(struct random_source *source)
{
    double scale = (double[]){1, 0.75, 0.0625, 3, 40}[random_below(source, 5)];
    double turn = random_one_in(source, 3) ? scale / 4 : 0;
    struct pwr_matrix m = {scale, turn, -turn, random_one_in(source, 2) ? scale : -scale / 2, 0, 0};
    m.e = (1 - m.a - m.c) * SIDE / 2 + random_below(source, 8) / 8.0;
    m.f = (1 - m.b - m.d) * SIDE / 2;
    return m;
}

/* A picture cannot show counts of thousands, for which whole leaves are counted at once. */
static void crowded_pixels_are_counted_exactly(G_GNUC_UNUSED void **state)
{
    const char *const *sets = pwr_backend_instruction_sets();
    for (uint32_t seed = 0; seed < seed_count(40); seed++) {
        SCENE(scene, seed);
        const struct pwr_points *chunk = random_points(&scene.source, 100000 + seed);
        struct pwr_density density = {&chunk, .chunk_count = 1};
        struct pwr_matrix matrix = exact_matrix(&scene.source);
        if (seed % 2)
            matrix = pwr_matrix_multiply(&(struct pwr_matrix){-1, 0, 0, 1, SIDE, 0}, &matrix);
        g_autofree uint32_t *counts = g_new0(uint32_t, (size_t)(SIDE + 2) * (SIDE + 2));
        struct pwr_point_counts histogram = {
            &density,
            pwr_instruction_set_find(sets[seed % g_strv_length((char **)sets)]),
            {matrix, -1, -1, SIDE + 2, SIDE + 2},
            .counts = counts};
        pwr_point_counts_add(&histogram, chunk);
        g_autofree struct cell *cells = plain_histogram(&density, &matrix);
        for (int i = 0; i < SIDE * SIDE; i++)
            assert_int_equal(counts[(i / SIDE + 1) * (SIDE + 2) + i % SIDE + 1], cells[i].count);
    }
}

/* With a domain of 0 to 255 in greys, a pixel's red is its count or its mean. */
static void a_density_equals_a_plain_histogram(G_GNUC_UNUSED void **state)
{
    int drawn = 0;
    for (uint32_t seed = 0; seed < seed_count(60); seed++) {
        SCENE(scene, seed);
        const struct pwr_points *chunks[] = {random_points(&scene.source, 12000),
                                             random_points(&scene.source, seed)};
        struct pwr_density density = {chunks, 2, seed % 3, .high = 255, .colors = BLACK_TO_WHITE,
                                      2};
        struct pwr_matrix matrix = exact_matrix(&scene.source);
        draw_density(&scene, matrix, density);
        g_autofree struct cell *cells = plain_histogram(&density, &matrix);
        for (int i = 0; i < SIDE * SIDE; i++) {
            double count = cells[i].count;
            double red = scene.pixels[i] & 255;
            double alpha = scene.pixels[i] >> 24;
            assert_int_equal(alpha > 0, count > 0);
            if (count > 0 && density.aggregate == PWR_AGGREGATE_COUNT)
                assert_int_equal(red, MIN(count, 255));
            else if (count > 0 && density.aggregate == PWR_AGGREGATE_MEAN)
                assert_near(red, cells[i].values / count, 0.501);
            else if (count > 0)
                assert_near(red, alpha * cells[i].odd_categories / count, 1.001);
        }
        drawn += count_drawn(&scene);
    }
    assert_true(drawn > 10000);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void
indexing_keeps_the_finite_points_and_changes_nothing_the_second_time(G_GNUC_UNUSED void **state)
{
    enum {
        COUNT = 20000
    };
    SCENE(scene, 1);
    struct pwr_points *given = pwr_points_create(COUNT, PWR_POINTS_HAVE_VALUES);
    for (uint32_t i = 0; i < COUNT; i++) {
        given->columns.x[i] = expf(random_between(&scene.source, -80, 80));
        given->columns.y[i] = i % 10 == 1 ? -INFINITY : (float)(i % 97);
        given->columns.values[i] = i % 10 == 2 ? NAN : (float)i;
    }
    struct pwr_points *once = kept(index_points(pwr_retain(kept(given))));
    const struct pwr_points *twice = kept(index_points(pwr_retain(once)));
    assert_int_equal(once->header.count, COUNT / 10 * 8);
    assert_memory_equal(&once->header, &twice->header,
                        pwr_points_size(once->header.count, PWR_POINTS_HAVE_VALUES));
    for (uint32_t i = 0; i < once->header.count; i++) {
        size_t original = (size_t)once->columns.values[i];
        assert_true(once->columns.x[i] == given->columns.x[original] &&
                    once->columns.y[i] == given->columns.y[original]);
    }
    qsort(once->columns.values, once->header.count, sizeof(float), compare_floats);
    for (uint32_t i = 1; i < once->header.count; i++)
        assert_true(once->columns.values[i - 1] < once->columns.values[i]);
}

static const struct pwr_points *points_at(const struct pwr_point *places, uint32_t count)
{
    struct pwr_points *points = pwr_points_create(count, 0);
    for (uint32_t i = 0; i < count; i++) {
        points->columns.x[i] = places[i].x;
        points->columns.y[i] = places[i].y;
    }
    return kept(index_points(points));
}

/* The fullest pixel is far outside the view, and still sets the top of the scale. */
static void a_scale_belongs_to_the_whole_draw(G_GNUC_UNUSED void **state)
{
    SCENE(scene, 0);
    struct pwr_point places[11] = {{10, 10}, {100, 100}, {100, 100}};
    for (int i = 3; i < 11; i++)
        places[i] = (struct pwr_point){5000, 5000};
    const struct pwr_points *chunk = points_at(places, 11);
    const double expected[][2] = {[PWR_COLOR_SCALE_LINEAR] = {1 / 8.0, 2 / 8.0},
                                  [PWR_COLOR_SCALE_LOG] = {1 / 4.0, 2 / 4.0},
                                  [PWR_COLOR_SCALE_EQUALIZED] = {1 / 6.0, 3 / 6.0}};
    for (int scale = 0; scale <= PWR_COLOR_SCALE_EQUALIZED; scale++) {
        draw_density(&scene, PWR_MATRIX_IDENTITY,
                     (struct pwr_density){&chunk, 1, .scale = scale, .colors = BLACK_TO_WHITE, 2});
        assert_near((scene.pixels[10 * SIDE + 10] & 255), 255 * expected[scale][0], 0.6);
        assert_near((scene.pixels[100 * SIDE + 100] & 255), 255 * expected[scale][1], 0.6);
    }
}

/* The scale is fitted to a sample of the pixels, so this allows it 3% of them. */
static void an_equalized_scale_gives_each_quarter_of_its_colours_a_quarter_of_the_pixels(
    G_GNUC_UNUSED void **state)
{
    enum {
        COUNT = 400000
    };
    SCENE(scene, 5);
    struct pwr_points *given = pwr_points_create(COUNT, 0);
    for (uint32_t i = 0; i < COUNT; i++) {
        given->columns.x[i] = SIDE / 2.0F * powf(random_between(&scene.source, 0, 1), 2);
        given->columns.y[i] = SIDE / 2.0F * powf(random_between(&scene.source, 0, 1), 2);
    }
    const struct pwr_points *chunk = kept(index_points(given));
    draw_density(&scene, PWR_MATRIX_IDENTITY,
                 (struct pwr_density){&chunk, 1, .scale = PWR_COLOR_SCALE_EQUALIZED,
                                      .colors = BLACK_TO_WHITE, 2});
    double quarters[4] = {0};
    for (int i = 0; i < SIDE * SIDE; i++)
        quarters[(scene.pixels[i] & 255) / 64] += scene.pixels[i] != 0;
    for (int i = 0; i < 4; i++)
        assert_near(quarters[i] / count_drawn(&scene), 0.25, 0.03);
}

static void points_grow_only_once_they_are_apart(G_GNUC_UNUSED void **state)
{
    SCENE(scene, 0);
    struct pwr_point places[9];
    for (int i = 0; i < 9; i++)
        places[i] = (struct pwr_point){(float)(1 + i % 3), floorf(1 + (float)i / 3)};
    const struct pwr_points *chunk = points_at(places, 9);
    struct pwr_density density = {&chunk, 1, .point_size = 5, .colors = BLACK_TO_WHITE, 2};
    const int zooms_and_areas[][2] = {{1, 1}, {2, 1}, {3, 9}, {25, 21}};
    for (size_t i = 0; i < G_N_ELEMENTS(zooms_and_areas); i++) {
        double zoom = zooms_and_areas[i][0];
        draw_density(&scene, (struct pwr_matrix){zoom, 0, 0, zoom, 0, 0}, density);
        assert_int_equal(count_drawn(&scene), 9 * zooms_and_areas[i][1]);
    }
    draw(&scene, (struct pwr_matrix){25, 0, 0, 25, 0, 0},
         OP(DRAW_DENSITY, .paint = PWR_PAINT_DEFAULT, .density = density), 2);
    assert_near(count_drawn(&scene), 9 * G_PI * 5.5 * 5.5, 9 * 4);
}

static double distance_to_segment(double x, double y, struct pwr_series_sample a,
                                  struct pwr_series_sample b)
{
    double squared_length = (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y);
    double along = ((x - a.x) * (b.x - a.x) + (y - a.y) * (b.y - a.y)) / MAX(squared_length, 1e-30);
    along = CLAMP(along, 0, 1);
    double across_x = a.x + along * (b.x - a.x) - x;
    double across_y = a.y + along * (b.y - a.y) - y;
    return sqrt(across_x * across_x + across_y * across_y);
}

/* From a pixel's centre to the line through every sample, as far as that is within `reach`. */
static double distance_to_line(const struct pwr_series_sample *samples, uint32_t first,
                               uint32_t count, struct pwr_point center, double reach)
{
    double least = INFINITY;
    for (uint32_t i = first; i < count && samples[i].x <= center.x + reach; i++) {
        struct pwr_series_sample next =
            i + 1 < count && !isnan(samples[i + 1].y) ? samples[i + 1] : samples[i];
        if (!isnan(samples[i].y))
            least = MIN(least, distance_to_segment(center.x, center.y, samples[i], next));
    }
    return least;
}

/* A pixel's corner is 0.71 from its centre, and a sample may move by a quarter of a pixel. */
static void a_series_covers_what_is_near_its_samples_and_nothing_else(G_GNUC_UNUSED void **state)
{
    const double slack = 1.22;
    int covered = 0;
    for (uint32_t seed = 0; seed < seed_count(12); seed++) {
        SCENE(scene, seed);
        uint32_t count = (uint32_t[]){9, 150, 700, 5000}[seed % 4];
        float width = random_between(&scene.source, 3, 7);
        const struct pwr_series_chunk *chunk = random_samples(&scene.source, count, -20, SIDE + 20);
        draw_series(&scene, PWR_MATRIX_IDENTITY, (struct pwr_series){&chunk, 1}, width);
        for (uint32_t x = 0, first = 0; x < SIDE; x++) {
            while (first + 1 < count && chunk->items[first + 1].x < x - (double)width)
                first++;
            for (int y = 0; y < SIDE; y++) {
                double distance =
                    distance_to_line(chunk->items, first, count,
                                     (struct pwr_point){(float)x + 0.5F, (float)y + 0.5F}, width);
                if (fabs(distance - width / 2) > slack)
                    assert_int_equal(alpha_at(&scene, (int)x, y), distance < width / 2 ? 255 : 0);
                covered += distance < width / 2 - slack;
            }
        }
    }
    assert_true(covered > 5000);
}

static struct pwr_series_chunk *level_samples(uint32_t count, double first_x, double y)
{
    struct pwr_series_chunk *chunk = pwr_series_chunk_create(count);
    for (uint32_t i = 0; i < count; i++)
        chunk->items[i] = (struct pwr_series_sample){first_x + i, y};
    return chunk;
}

static int row_alpha(const struct scene *scene, int y)
{
    int sum = 0;
    for (int x = 0; x < SIDE; x++)
        sum += alpha_at(scene, x, y);
    return sum;
}

static void a_spike_of_one_sample_shows_at_full_height(G_GNUC_UNUSED void **state)
{
    enum {
        COUNT = 100000
    };
    for (uint32_t seed = 0; seed < seed_count(10); seed++) {
        SCENE(scene, seed);
        struct pwr_series_chunk *given = level_samples(COUNT, 0, 100.5);
        given->items[random_below(&scene.source, COUNT)].y = 10;
        const struct pwr_series_chunk *chunk = kept(index_samples(given));
        draw_series(&scene, (struct pwr_matrix){100.0 / COUNT, 0, 0, 1, 14, 0},
                    (struct pwr_series){&chunk, 1}, 1);
        assert_int_equal(row_alpha(&scene, 8), 0);
        for (int y = 10; y < 100; y++)
            assert_in_range(row_alpha(&scene, y), 250, 400);
    }
}

static void a_gap_within_one_column_still_parts_the_line(G_GNUC_UNUSED void **state)
{
    SCENE(scene, 0);
    struct pwr_series_chunk *low = level_samples(50123, 0, 100.5);
    low->items[low->count - 1].y = INFINITY;
    const struct pwr_series_chunk *chunks[] = {
        kept(index_samples(low)), kept(index_samples(level_samples(50000, 50123, 20.5)))};
    draw_series(&scene, (struct pwr_matrix){0.001, 0, 0, 1, 0, 0}, (struct pwr_series){chunks, 2},
                1);
    assert_int_equal(alpha_at(&scene, 49, 100), 255);
    assert_int_equal(alpha_at(&scene, 51, 20), 255);
    assert_int_equal(row_alpha(&scene, 60), 0);
}

/* The last milliseconds of a year, at ten pixels each. */
static void a_year_of_timestamps_keeps_its_milliseconds(G_GNUC_UNUSED void **state)
{
    SCENE(scene, 0);
    const double start = 1767225600000;
    const double last_ten = start + 365 * 86400e3 - 10;
    struct pwr_series_chunk *end = level_samples(10, last_ten, 100);
    end->items[7].y = 20;
    const struct pwr_series_chunk *chunks[] = {kept(index_samples(level_samples(1, start, 100))),
                                               kept(index_samples(end))};
    draw_series(&scene, (struct pwr_matrix){10, 0, 0, 1, -10 * last_ten, 0},
                (struct pwr_series){chunks, 2}, 2);
    assert_true(alpha_at(&scene, 69, 20) > 200);
    assert_in_range(alpha_at(&scene, 70, 20), alpha_at(&scene, 69, 20) - 1,
                    alpha_at(&scene, 69, 20) + 1);
    assert_int_equal(alpha_at(&scene, 30, 99) + alpha_at(&scene, 30, 100), 2 * 255);
    assert_int_equal(alpha_at(&scene, 70, 100), 0);
}

static void
a_series_with_its_axes_swapped_is_the_same_picture_transposed(G_GNUC_UNUSED void **state)
{
    SCENE(scene, 3);
    struct pwr_series series = random_series(&scene.source);
    draw_series(&scene, PWR_MATRIX_IDENTITY, series, 2);
    assert_true(count_drawn(&scene) > 100);
    g_autofree uint32_t *upright = g_steal_pointer(&scene.pixels);
    draw_series(&scene, (struct pwr_matrix){0, 1, 1, 0, 0, 0}, series, 2);
    for (int i = 0; i < SIDE * SIDE; i++)
        assert_int_equal(alpha_at(&scene, i / SIDE, i % SIDE), upright[i] >> 24);
}

static double extreme(struct random_source *source, double max_exponent)
{
    double size =
        random_one_in(source, 2) ? 50 : pow(10, random_between(source, -1, 1) * max_exponent);
    return size * random_between(source, -1, 1);
}

/* Under the sanitizers, this also shows that nothing is read or written out of bounds. */
static void extreme_numbers_draw_only_in_the_given_colour(G_GNUC_UNUSED void **state)
{
    int drawn = 0;
    for (uint32_t seed = 0; seed < seed_count(300); seed++) {
        SCENE(scene, seed);
        struct random_source *source = &scene.source;
        struct pwr_points *points = pwr_points_create(200, PWR_POINTS_HAVE_VALUES);
        struct pwr_series_chunk *samples = pwr_series_chunk_create(200);
        points->header.origin_x = extreme(source, 308);
        for (uint32_t i = 0; i < 200; i++) {
            points->columns.x[i] = (float)extreme(source, 38);
            points->columns.y[i] = (float)extreme(source, 38);
            points->columns.values[i] = (float)extreme(source, 38);
            double x = i > 0 ? samples->items[i - 1].x + fabs(extreme(source, seed % 308))
                             : extreme(source, 308);
            samples->items[i] = (struct pwr_series_sample){x, extreme(source, 308)};
        }
        double turn = seed % 2 ? extreme(source, 18) : 0;
        struct pwr_matrix matrix = {
            extreme(source, 18), turn, -turn, extreme(source, 18), extreme(source, 36),
            extreme(source, 36)};
        const struct pwr_points *cloud = kept(index_points(points));
        const struct pwr_series_chunk *line = kept(index_samples(samples));
        if (seed % 4 < 2)
            draw_series(&scene, matrix, (struct pwr_series){&line, 1},
                        (float)fabs(extreme(source, 38)));
        else
            draw_density(&scene, matrix,
                         (struct pwr_density){&cloud, 1, seed / 4 % 2, seed % 3, .point_size = 16,
                                              BLACK_TO_WHITE, 1});
        for (int i = 0; i < SIDE * SIDE; i++)
            assert_int_equal(scene.pixels[i] & 0xffffff, 0);
        drawn += count_drawn(&scene) > 0;
    }
    assert_true(drawn > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(crowded_pixels_are_counted_exactly),
        KEEPING_TEST(a_density_equals_a_plain_histogram),
        KEEPING_TEST(indexing_keeps_the_finite_points_and_changes_nothing_the_second_time),
        KEEPING_TEST(a_scale_belongs_to_the_whole_draw),
        KEEPING_TEST(an_equalized_scale_gives_each_quarter_of_its_colours_a_quarter_of_the_pixels),
        KEEPING_TEST(points_grow_only_once_they_are_apart),
        KEEPING_TEST(a_series_covers_what_is_near_its_samples_and_nothing_else),
        KEEPING_TEST(a_spike_of_one_sample_shows_at_full_height),
        KEEPING_TEST(a_gap_within_one_column_still_parts_the_line),
        KEEPING_TEST(a_year_of_timestamps_keeps_its_milliseconds),
        KEEPING_TEST(a_series_with_its_axes_swapped_is_the_same_picture_transposed),
        KEEPING_TEST(extreme_numbers_draw_only_in_the_given_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
