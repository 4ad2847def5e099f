/* Long chains of filters: what they cost, and that they still give what their steps add up to. */
#include "codec/paint/model/image_filter.h"
#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/filters/filter.h"
#include "tests/support/codec/op_samples.h"
#include "tests/support/raster/record_pixels.h"
#include "tests/support/test.h"

#define SIGMA 3
#define BAR_LEFT 200.5
#define BAR_RIGHT 290
#define MAX_SOURCE_PIXELS (8 * PWR_TILE_SIZE * PWR_TILE_SIZE)

enum chain_kind {
    PLAIN,
    TINTED, /* with a colour filter between the blurs, which leaves black as it is */
    COMPOSED,
    CHAIN_KINDS
};

static const struct pwr_image_filter *make_chain(enum chain_kind kind, int count)
{
    const struct pwr_color_filter *tint = kept(pwr_color_filter_create(&(struct pwr_color_filter){
        .kind = PWR_COLOR_FILTER_BLEND, .blend = {{0, 0, 0, 1}, PWR_BLEND_SOURCE_IN}}));
    const struct pwr_image_filter *chain = NULL;
    for (int i = 0; i < count; i++) {
        if (kind == TINTED)
            chain = kept(pwr_image_filter_chain(
                &(struct pwr_image_filter){.kind = PWR_FILTER_COLOR, .color = tint}, chain));
        const struct pwr_image_filter *inputs[] = {
            kept(pwr_image_filter_blur((struct pwr_point){SIGMA, SIGMA},
                                       kind == COMPOSED ? NULL : chain)),
            chain};
        struct pwr_image_filter composed = {
            .kind = PWR_FILTER_COMPOSE, .input_count = 2, .inputs = inputs};
        chain = kind == COMPOSED ? kept(pwr_image_filter_create(&composed)) : inputs[0];
    }
    return chain;
}

struct measured_source {
    struct pwr_filter_source base;
    int64_t *pixels;
    const struct pwr_image_filter *filter; /* for layers: each has this filter, */
    int layers;                            /* and this many lie within */
};

static void count_pixels(const struct pwr_filter_source *base, struct pwr_canvas *canvas,
                         const struct pwr_matrix *to_canvas)
{
    struct measured_source inner = *(const struct measured_source *)base;
    if (inner.layers-- == 0)
        *inner.pixels += (int64_t)canvas->params.width * canvas->params.height;
    else
        pwr_release(pwr_filter_apply(canvas, inner.filter, to_canvas, &inner.base,
                                     pwr_canvas_bounds(canvas))
                        .buffer);
}

/* How much of their source some nested layers ask for, to make one tile. No pass of a chain is much
 * larger. */
static int64_t source_pixels(const struct pwr_image_filter *filter, int layers)
{
    struct pwr_backend *backend = pwr_backend_create(
        &(struct pwr_backend_params){.kind = PWR_BACKEND_CPU}, &(struct pwr_error){0});
    struct pwr_rasterizer *rasterizer = pwr_rasterizer_create(backend);
    const struct pwr_tile_params tile = {.scale = pwr_scale_uniform(1)};
    rasterizer->tile = &tile;
    struct pwr_canvas *canvas = pwr_canvas_create(
        rasterizer, &(struct pwr_canvas_params){PWR_TILE_SIZE, PWR_TILE_SIZE, {0, 0}, 1});
    int64_t pixels = 0;
    struct measured_source source = {{count_pixels, .is_read_once = true}, &pixels, filter, layers};
    count_pixels(&source.base, canvas, &PWR_MATRIX_IDENTITY);
    pwr_release(pwr_canvas_finish(canvas).buffer);
    pwr_rasterizer_destroy(rasterizer);
    pwr_backend_destroy(backend);
    return pixels;
}

static void a_tile_of_a_hundred_blurs_needs_few_tiles_of_source(G_GNUC_UNUSED void **state)
{
    for (enum chain_kind kind = 0; kind < CHAIN_KINDS; kind++)
        assert_in_range(source_pixels(make_chain(kind, 100), 1), 1, MAX_SOURCE_PIXELS);
    assert_in_range(source_pixels(make_chain(PLAIN, 1), 100), 1, MAX_SOURCE_PIXELS);
}

/* A black bar, blurred `count` times, seen along a row that crosses the border of two tiles. */
static void assert_blurred_bar(const struct pwr_record *record, int count, int tolerance)
{
    g_autofree uint32_t *row = record_pixels(&(struct record_pixels_params){
        record, pwr_scale_uniform(1), .rect = {0, 0, 2 * PWR_TILE_SIZE, 1}});
    double width = M_SQRT2 * SIGMA * sqrt(count);
    for (int x = 0; x < 2 * PWR_TILE_SIZE; x++) {
        double share = (erf((BAR_RIGHT - 0.5 - x) / width) - erf((BAR_LEFT - 0.5 - x) / width)) / 2;
        assert_in_range(abs((int)(row[x] >> 24) - (int)lround(255 * share)), 0, tolerance);
    }
}

static void a_chain_is_the_gaussian_of_its_summed_variances(G_GNUC_UNUSED void **state)
{
    for (enum chain_kind kind = 0; kind < CHAIN_KINDS; kind++) {
        for (int count = 2; count <= 128; count *= 4) {
            struct pwr_op bar = BOX(BAR_LEFT, -2000, BAR_RIGHT, 2000);
            bar.filter = make_chain(kind, count);
            /* Each pass rounds to bytes. */
            assert_blurred_bar(kept(make_record(&bar, 1)), count,
                               kind == PLAIN ? 3 : 2 + count / 16);
        }
    }
}

static void nested_blurred_layers_add_up_likewise(G_GNUC_UNUSED void **state)
{
    enum {
        LAYERS = 40
    };
    struct pwr_op ops[2 * LAYERS + 1];
    for (int i = 0; i < LAYERS; i++) {
        ops[i] = LAYER(.filter = make_chain(PLAIN, 1));
        ops[LAYERS + 1 + i] = RESTORE;
    }
    ops[LAYERS] = BOX(BAR_LEFT, -2000, BAR_RIGHT, 2000);
    assert_blurred_bar(kept(make_record(ops, G_N_ELEMENTS(ops))), LAYERS, 4);
}

static const struct pwr_image_filter *morph(bool erode, struct pwr_point radius,
                                            const struct pwr_image_filter *input)
{
    struct pwr_image_filter node = {.kind = erode ? PWR_FILTER_ERODE : PWR_FILTER_DILATE,
                                    .radius = radius};
    return kept(pwr_image_filter_chain(&node, input));
}

static void a_hundred_dilations_and_erosions_in_turn_cost_what_two_do(G_GNUC_UNUSED void **state)
{
    const struct pwr_image_filter *chain = NULL;
    int64_t pixels_of_two = 0;
    for (int i = 0; i < 100; i++) {
        chain = morph(i % 2, (struct pwr_point){3, 3}, chain);
        if (i == 1)
            pixels_of_two = source_pixels(chain, 1);
    }
    assert_int_equal(source_pixels(chain, 1), pixels_of_two);
}

/* A merge of one input changes nothing, but keeps its neighbours from being taken together. */
static void merged_dilations_and_erosions_change_no_pixel(G_GNUC_UNUSED void **state)
{
    enum {
        SIDE = 96,
        BOXES = 30
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 30; round++) {
        const struct pwr_image_filter *chains[2] = {0};
        for (int i = 0; i < 9; i++) {
            bool erode = g_rand_boolean(random);
            float across = (float)g_rand_double_range(random, 0, 3);
            struct pwr_point radius = {across, round % 2 ? across : (float)(i % 3)};
            chains[0] = morph(erode, radius, chains[0]);
            chains[1] =
                kept(pwr_image_filter_chain(&(struct pwr_image_filter){.kind = PWR_FILTER_MERGE},
                                            morph(erode, radius, chains[1])));
        }
        struct pwr_op ops[BOXES + 2] = {[BOXES + 1] = RESTORE};
        for (int i = 1; i <= BOXES; i++) {
            float x = (float)g_rand_double_range(random, 0, SIDE);
            float y = (float)g_rand_double_range(random, 0, SIDE);
            ops[i] = BOX(x, y, x + (float)i, y + (float)(BOXES - i));
        }
        uint32_t *pictures[2];
        for (int i = 0; i < 2; i++) {
            ops[0] = LAYER(.filter = chains[i]);
            pictures[i] = record_pixels(
                &(struct record_pixels_params){kept(make_record(ops, G_N_ELEMENTS(ops))),
                                               pwr_scale_uniform(1), .rect = {0, 0, SIDE, SIDE}});
        }
        assert_memory_equal(pictures[0], pictures[1], sizeof(uint32_t) * SIDE * SIDE);
        g_free(pictures[0]);
        g_free(pictures[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(a_tile_of_a_hundred_blurs_needs_few_tiles_of_source),
        KEEPING_TEST(a_chain_is_the_gaussian_of_its_summed_variances),
        KEEPING_TEST(nested_blurred_layers_add_up_likewise),
        KEEPING_TEST(a_hundred_dilations_and_erosions_in_turn_cost_what_two_do),
        KEEPING_TEST(merged_dilations_and_erosions_change_no_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
