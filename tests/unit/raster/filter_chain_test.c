/* Long chains of blurs: what they cost, and that they still are the Gaussian that they add up to.
 */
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
    const struct pwr_tile_params tile = {.scale = 1};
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
    g_autofree uint32_t *row = record_pixels(
        &(struct record_pixels_params){record, 1, .rect = {0, 0, 2 * PWR_TILE_SIZE, 1}});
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(a_tile_of_a_hundred_blurs_needs_few_tiles_of_source),
        KEEPING_TEST(a_chain_is_the_gaussian_of_its_summed_variances),
        KEEPING_TEST(nested_blurred_layers_add_up_likewise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
