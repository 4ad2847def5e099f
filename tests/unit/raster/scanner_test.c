/* The scanner on random polygons, beside winding numbers that are counted point by point. */
#include "raster/cpu/cpu.h"
#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/shapes/polygon.h"
#include "raster/raster.h"
#include "tests/support/test.h"

/* Wider than one window, and not whole blocks. */
#define WIDTH 570
#define HEIGHT 43
#define FINE 32

struct drawing {
    pwr_vector *points;
    struct pwr_contour contours[3];
    struct pwr_polygon polygon;
    enum pwr_fill_rule rule;
};

/* A random walk, which leaves the canvas on every side. Odd seeds keep to half pixels. */
static void make_drawing(struct drawing *drawing, uint32_t seed, uint32_t count, double stride)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    drawing->points = g_new(pwr_vector, 3 * count);
    pwr_vector at = {g_rand_double_range(random, 450, WIDTH), HEIGHT / 2.0};
    for (uint32_t i = 0; i < 3 * count; i++) {
        at += (pwr_vector){g_rand_double(random) - 0.5, g_rand_double(random) - 0.5} * stride;
        at = pwr_box_nearest((struct pwr_box){-20, -20, WIDTH + 20, HEIGHT + 20}, at);
        drawing->points[i] = seed % 2 ? (pwr_vector){rint(2 * at[X]), rint(2 * at[Y])} / 2 : at;
    }
    for (uint32_t i = 0; i < 3; i++)
        drawing->contours[i] = (struct pwr_contour){i * count, count, true};
    drawing->polygon =
        (struct pwr_polygon){drawing->points, drawing->contours, .point_count = 3 * count, 3};
    drawing->rule = seed / 2 % 4;
}

enum manner {
    FILLED,
    ALIASED,
    HAIRLINE
};

static uint8_t *scan(const struct drawing *drawing, const char *instruction_set, enum manner manner)
{
    struct pwr_backend *backend = pwr_backend_create(
        &(struct pwr_backend_params){.kind = PWR_BACKEND_CPU, .instruction_set = instruction_set},
        &(struct pwr_error){0});
    struct pwr_rasterizer *rasterizer = pwr_rasterizer_create(backend);
    uint8_t *alphas = g_malloc(WIDTH * HEIGHT);
    /* The second time shows anything that the first left in the scratch memory. */
    for (int time = 0; time < 2; time++) {
        struct pwr_canvas *canvas = pwr_canvas_create(
            rasterizer, &(struct pwr_canvas_params){WIDTH, HEIGHT, .reduction = 1});
        struct pwr_brush white;
        pwr_brush_init_flat(&white, UINT32_MAX);
        struct pwr_blitter blitter = pwr_blitter_begin(canvas, pwr_canvas_bounds(canvas));
        blitter.brush = &white;
        struct pwr_scan_style style = {manner == HAIRLINE, manner != ALIASED, drawing->rule,
                                       .gain = 255};
        pwr_cover_polygon(&blitter, &drawing->polygon, &PWR_MATRIX_IDENTITY, &PWR_BOX_EVERYTHING,
                          &style);
        struct pwr_bitmap bitmap = pwr_canvas_finish_pixels(canvas);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            alphas[i] = bitmap.buffer->words[i / WIDTH * bitmap.stride + i % WIDTH] >> 24;
        pwr_release(bitmap.buffer);
    }
    pwr_rasterizer_destroy(rasterizer);
    pwr_backend_destroy(backend);
    return alphas;
}

/* At `per_pixel` points across each pixel, the first of which is at `left`. */
static void count_windings(const struct drawing *drawing, double y, double left, int per_pixel,
                           int *windings)
{
    int count = WIDTH * per_pixel;
    memset(windings, 0, (count + 1) * sizeof *windings);
    uint32_t length = drawing->contours[0].count;
    for (uint32_t i = 0; i < 3 * length; i++) {
        pwr_vector from = drawing->points[i];
        pwr_vector to = drawing->points[i - i % length + (i + 1) % length];
        if ((from[Y] < y) == (to[Y] < y))
            continue;
        double x = pwr_vector_mix(from, to, (y - from[Y]) / (to[Y] - from[Y]))[X];
        windings[(int)pwr_clamp(ceil((x - left) * per_pixel), 0, count)] += from[Y] < y ? 1 : -1;
    }
    for (int i = 1; i < count; i++)
        windings[i] += windings[i - 1];
}

static bool is_inside(enum pwr_fill_rule rule, int winding)
{
    return ((winding & (rule & PWR_FILL_EVEN_ODD ? 1 : -1)) != 0) !=
           (rule >= PWR_FILL_INVERSE_NONZERO);
}

/* Sixteen samples are good to about three of them. Area is as good as the reference. */
static void check_row(const struct drawing *drawing, const uint8_t *alphas, int y)
{
    static int windings[FINE][WIDTH * FINE + 1];
    for (int i = 0; i < FINE; i++)
        count_windings(drawing, y + (i + 0.5) / FINE, 0.5 / FINE, FINE, windings[i]);
    for (int x = 0; x < WIDTH; x++) {
        int inside = 0;
        int least = INT32_MAX;
        int most = INT32_MIN;
        for (int i = 0; i < FINE * FINE; i++) {
            int winding = windings[i / FINE][x * FINE + i % FINE];
            inside += is_inside(drawing->rule, winding);
            least = MIN(least, winding);
            most = MAX(most, winding);
        }
        double expected = 255.0 * inside / (FINE * FINE);
        double tolerance = most - least > 1 ? 255 * 0.4 : most > least ? 24 : 8;
        if (fabs(alphas[x] - expected) > tolerance)
            fail_msg("at %d, %d: %d, not %.0f; windings %d to %d", x, y, alphas[x], expected, least,
                     most);
    }
}

static void check_coverage(uint32_t seed, uint32_t count, double stride)
{
    struct drawing drawing;
    make_drawing(&drawing, seed, count, stride);
    g_autofree uint8_t *alphas = scan(&drawing, NULL, FILLED);
    for (int y = 0; y < HEIGHT; y += 3)
        check_row(&drawing, alphas + y * WIDTH, y);
    g_free(drawing.points);
}

static void coverage_follows_the_winding_by_every_rule(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < 16; seed++)
        check_coverage(seed, 12, seed < 8 ? 30 : 300);
}

static void a_path_of_many_batches_does_too(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < 4; seed++)
        check_coverage(seed, 1500, 9);
}

/* Half pixels put many centres exactly on an edge. Those count as left of it, and above. */
static void an_aliased_pixel_is_its_centre(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 1; seed < 32; seed += 2) {
        struct drawing drawing;
        make_drawing(&drawing, seed, 20, 8);
        g_autofree uint8_t *alphas = scan(&drawing, NULL, ALIASED);
        for (int y = 0; y < HEIGHT; y++) {
            int windings[WIDTH + 1];
            count_windings(&drawing, y + 0.5 - 1e-9, 0.5 - 1e-5, 1, windings);
            for (int x = 0; x < WIDTH; x++)
                if (alphas[y * WIDTH + x] != 255 * is_inside(drawing.rule, windings[x]))
                    fail_msg("seed %u at %d, %d", seed, x, y);
        }
        g_free(drawing.points);
    }
}

static void all_instruction_sets_give_the_same_bytes(G_GNUC_UNUSED void **state)
{
    if (!pwr_backend_instruction_sets()[1])
        skip();
    for (uint32_t seed = 0; seed < 24; seed++) {
        struct drawing drawing;
        make_drawing(&drawing, seed, seed % 5 ? 30 : 1500, 25);
        g_autofree uint8_t *best = scan(&drawing, NULL, seed % 3);
        for (const char *const *set = pwr_backend_instruction_sets() + 1; *set; set++) {
            g_autofree uint8_t *other = scan(&drawing, *set, seed % 3);
            assert_memory_equal(best, other, WIDTH * HEIGHT);
        }
        g_free(drawing.points);
    }
}

static int block_start(const struct pwr_edges *edges, int column, int row)
{
    return (column - edges->window.left) * edges->height * BLOCK_SIZE + row * BLOCK_PIXELS;
}

/* Each block as its mask, or as all 255, or as all 0 if it is not listed. */
static uint8_t *scan_edges(struct pwr_scanner *scanner, const struct pwr_edges *edges)
{
    const struct pwr_instruction_set *simd = pwr_instruction_set_find(NULL);
    pwr_word_array masks = {0};
    (edges->style.hairline ? simd->scan_hairlines : simd->scan_fill)(scanner, edges, edges->window,
                                                                     &masks);
    uint8_t *alphas = g_malloc0((size_t)edges->width * edges->height);
    for (uint32_t i = 0; i < scanner->whole_blocks.count; i++) {
        struct pwr_block_position block = scanner->whole_blocks.items[i];
        memset(alphas + block_start(edges, block.column, block.row), 255, BLOCK_PIXELS);
    }
    for (uint32_t i = 0; i < scanner->masked_blocks.count; i++) {
        struct pwr_block_mask mask = scanner->masked_blocks.items[i];
        memcpy(alphas + block_start(edges, mask.column, mask.row) + mask.first_row * BLOCK_SIZE,
               (uint8_t *)masks.items + mask.offset, (mask.end_row - mask.first_row) * BLOCK_SIZE);
    }
    g_free(masks.items);
    return alphas;
}

static void stored_edges_give_the_same_masks_again(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < 16; seed++) {
        struct drawing drawing;
        make_drawing(&drawing, seed, 40, 60);
        struct pwr_edges edges = {0};
        pwr_edges_build(&edges, &drawing.polygon, &PWR_MATRIX_IDENTITY,
                        (struct pwr_irect){16, 0, 36, 3},
                        &(struct pwr_scan_style){seed >= 8, true, drawing.rule, .gain = 255});
        g_free(drawing.points);

        struct pwr_scanner *scanner = g_new0(struct pwr_scanner, 1);
        uint8_t *first = scan_edges(scanner, &edges);
        assert_true(scanner->masked_blocks.count > 0);
        uint8_t *second = scan_edges(scanner, &edges);
        assert_memory_equal(first, second, edges.width * edges.height);
        g_free(first);
        g_free(second);
        pwr_scanner_finish(scanner);
        g_free(scanner);
        pwr_edges_finish(&edges);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coverage_follows_the_winding_by_every_rule),
        cmocka_unit_test(a_path_of_many_batches_does_too),
        cmocka_unit_test(an_aliased_pixel_is_its_centre),
        cmocka_unit_test(stored_edges_give_the_same_masks_again),
        cmocka_unit_test(all_instruction_sets_give_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
