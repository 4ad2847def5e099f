/* A long path is culled to each tile, and a shorter one is not. They must look the same. */
#include "raster/geometry/path_index.h"
#include "tests/support/codec/op_samples.h"
#include "tests/support/raster/record_pixels.h"
#include "tests/support/test.h"

#define SIDE 768
#define SEGMENTS 900
#define SEEDS 48

static bool has_curves(uint32_t seed)
{
    return seed < SEEDS / 2;
}

static struct pwr_point wander(GRand *random, struct pwr_point *at)
{
    at->x = (float)CLAMP(at->x + g_rand_double_range(random, -30, 30), -100, SIDE + 100);
    at->y = (float)CLAMP(at->y + g_rand_double_range(random, -30, 30), -100, SIDE + 100);
    return *at;
}

static void add_segment(struct pwr_path_builder *builder, GRand *random, struct pwr_point *at,
                        bool curved)
{
    struct pwr_point first = wander(random, at);
    int kind = g_rand_int_range(random, 0, 6);
    if (kind > 2 || !curved) {
        pwr_path_line(builder, first);
        return;
    }
    struct pwr_point second = wander(random, at);
    if (kind == 0)
        pwr_path_quad(builder, first, second);
    else if (kind == 1)
        pwr_path_conic(builder, first, second, (float)g_rand_double_range(random, 0.3, 3));
    else
        pwr_path_cubic(builder, first, second, wander(random, at));
}

/* `spare_moves` draw nothing, and make it long. */
static const struct pwr_path *random_walk(uint32_t seed, int spare_moves)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int contour_verbs = (const int[]){3, 20, 200, SEGMENTS}[seed % 4];
    struct pwr_path_builder builder = {0};
    struct pwr_point at = {SIDE / 2.0F, SIDE / 2.0F};
    pwr_path_move(&builder, at);
    for (int i = 0; i < SEGMENTS; i++) {
        add_segment(&builder, random, &at, has_curves(seed));
        if (g_rand_int_range(random, 0, contour_verbs) > 0)
            continue;
        if (g_rand_boolean(random))
            pwr_path_close(&builder);
        pwr_path_move(&builder, wander(random, &at));
    }
    for (int i = 0; i < spare_moves; i++)
        pwr_path_move(&builder, at);
    return kept(pwr_path_builder_finish(&builder, seed / 4 % 2));
}

static uint32_t *draw(uint32_t seed, int spare_moves, const struct pwr_dash *dash)
{
    struct pwr_op op = DRAW(PATH, .path = random_walk(seed, spare_moves));
    op.paint.style = seed / 8 % 3 ? PWR_STYLE_STROKE : PWR_STYLE_FILL;
    op.paint.stroke =
        (struct pwr_stroke){seed / 8 % 3 == 1 ? 0 : 7, 4, seed % 3, seed / 3 % 3, .dash = dash};
    return record_pixels(&(struct record_pixels_params){
        kept(make_record(OPS(op))), pwr_scale_uniform(1.5), .rect = {256, 256, 1024, 1024}});
}

static void assert_culling_changes_nothing(const struct pwr_dash *dash)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree uint32_t *whole = draw(seed, 0, dash);
        g_autofree uint32_t *culled = draw(seed, 4096, dash);
        int painted = 0;
        int changed = 0;
        for (int i = 0; i < SIDE * SIDE; i++) {
            painted += whole[i] != 0;
            changed += whole[i] != culled[i];
        }
        assert_true(painted > 500);
        /* The whole path has no hidden curves, whose chords can move a neighbour's join a hair. */
        assert_in_range(changed, 0, has_curves(seed) ? 2 : 0);
    }
}

static void a_culled_path_has_the_pixels_of_the_whole(G_GNUC_UNUSED void **state)
{
    assert_culling_changes_nothing(NULL);
}

static void dashes_keep_their_places_after_hidden_lines_and_curves(G_GNUC_UNUSED void **state)
{
    const float intervals[] = {9, 4.5F};
    assert_culling_changes_nothing(kept(pwr_dash_create(intervals, 2, 3)));
}

static void a_translucent_hairline_darkens_where_it_crosses_itself(G_GNUC_UNUSED void **state)
{
    struct pwr_path_builder builder = {0};
    pwr_path_move(&builder, (struct pwr_point){0, 4.5F});
    const struct pwr_point corners[] = {{9, 4.5F}, {4.5F, 9}, {4.5F, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(corners); i++)
        pwr_path_line(&builder, corners[i]);
    struct pwr_op op =
        DRAW(PATH, .path = kept(pwr_path_builder_finish(&builder, PWR_FILL_NONZERO)));
    op.paint.style = PWR_STYLE_STROKE;
    op.paint.color = (struct pwr_color){0, 0, 1, 0.5F};
    g_autofree uint32_t *row = record_pixels(&(struct record_pixels_params){
        kept(make_record(OPS(op))), pwr_scale_uniform(1), .rect = {0, 4, 9, 5}});
    assert_in_range(row[2] >> 24, 127, 129);
    assert_in_range(row[4] >> 24, 190, 193);
}

static void a_tile_keeps_few_verbs_of_a_long_series(G_GNUC_UNUSED void **state)
{
    struct pwr_path_builder builder = {0};
    pwr_path_move(&builder, (struct pwr_point){0, 0});
    for (int x = 1; x < 100000; x++)
        pwr_path_line(&builder, (struct pwr_point){(float)x, (float)(x % 7)});
    const struct pwr_path *path = kept(pwr_path_builder_finish(&builder, PWR_FILL_NONZERO));
    struct pwr_culled_path culled = {0};
    struct pwr_outline part =
        pwr_path_cull(&path->outline, kept(pwr_path_index_create(&path->outline, 0)),
                      &PWR_MATRIX_IDENTITY, (struct pwr_box){60000, 0, 60256, 256}, &culled);
    assert_in_range(part.verb_count, 256, 400);
    pwr_culled_path_finish(&culled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(a_culled_path_has_the_pixels_of_the_whole),
        KEEPING_TEST(dashes_keep_their_places_after_hidden_lines_and_curves),
        KEEPING_TEST(a_translucent_hairline_darkens_where_it_crosses_itself),
        KEEPING_TEST(a_tile_keeps_few_verbs_of_a_long_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
