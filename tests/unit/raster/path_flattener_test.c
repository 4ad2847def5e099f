/* The bound on what one outline can grow into. */
#include "raster/geometry/path_flattener.h"

#include <float.h>

#include "tests/support/test.h"

#define MAX_POINTS (1 << 20)
#define POINTS_PER_VERB 12

static struct pwr_path_flattener flattener;

/* Back and forth across a tile. */
static struct pwr_path *zigzag(int count, bool curved)
{
    struct pwr_path_builder builder = {0};
    pwr_path_move(&builder, (struct pwr_point){0, 0});
    for (int i = 1; i <= count; i++) {
        struct pwr_point to = {(float)(i % 2) * 256, (float)i * 256 / (float)count};
        if (curved)
            pwr_path_quad(&builder, (struct pwr_point){128, 999}, to);
        else
            pwr_path_line(&builder, to);
    }
    return pwr_path_builder_finish(&builder, PWR_FILL_NONZERO);
}

static struct pwr_polygon trace(struct pwr_path *path, struct pwr_stroke stroke, bool exact)
{
    struct pwr_polygon polygon = pwr_flatten_path(
        &flattener, &path->outline,
        &(struct pwr_flatten_params){
            PWR_MATRIX_IDENTITY, PWR_STYLE_STROKE, stroke, 1, {0, 0, 256, 999}, .exact = exact});
    uint32_t most = MAX_POINTS + POINTS_PER_VERB * path->outline.verb_count;
    assert_in_range(polygon.point_count, 0, most);
    assert_in_range(flattener.line.points.capacity, 0, 2 * most);
    assert_in_range(flattener.dashes.points.capacity, 0, 2 * most);
    assert_in_range(flattener.polygon.points.capacity, 0, 2 * most);
    pwr_release(path);
    return polygon;
}

static int free_flattener(G_GNUC_UNUSED void **state)
{
    pwr_path_flattener_finish(&flattener);
    flattener = (struct pwr_path_flattener){0};
    return 0;
}

static void dashes_are_kept_up_to_the_limit_and_no_further(G_GNUC_UNUSED void **state)
{
    /* Each line has 128 dashes of 2 points. */
    int max_lines = MAX_POINTS / (256 - POINTS_PER_VERB);
    struct pwr_stroke stroke = {.dash = pwr_dash_create((float[]){1, 1}, 2, 0)};
    assert_false(trace(zigzag(max_lines * 99 / 100, false), stroke, false).undashed);
    struct pwr_polygon solid = trace(zigzag(max_lines * 101 / 100, false), stroke, false);
    assert_true(solid.undashed);
    assert_int_equal(solid.point_count, max_lines * 101 / 100 + 1);
    pwr_release(stroke.dash);
}

static void one_endless_line_loses_its_dashes(G_GNUC_UNUSED void **state)
{
    struct pwr_path *path = zigzag(1, false);
    struct pwr_flatten_params params = {.matrix = {1, 0, FLT_MAX, 1, 0, 0},
                                        .style = PWR_STYLE_STROKE,
                                        .stroke.dash = pwr_dash_create((float[]){1, 1}, 2, 0),
                                        .scale = 1,
                                        .visible = PWR_BOX_EVERYTHING};
    assert_int_equal(pwr_flatten_path(&flattener, &path->outline, &params).point_count, 2);
    pwr_release(params.stroke.dash);
    pwr_release(path);
}

static void huge_round_joins_get_coarser(G_GNUC_UNUSED void **state)
{
    struct pwr_stroke stroke = {.width = 1e9F, .join = PWR_JOIN_ROUND};
    assert_true(trace(zigzag(20000, false), stroke, false).point_count > 4 * 20000);
}

static void countless_long_curves_get_coarser_unless_they_must_be_exact(G_GNUC_UNUSED void **state)
{
    assert_true(trace(zigzag(30000, true), (struct pwr_stroke){0}, false).point_count > 8 * 30000);
    assert_true(trace(zigzag(30000, true), (struct pwr_stroke){0}, true).too_complex);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(dashes_are_kept_up_to_the_limit_and_no_further, free_flattener),
        cmocka_unit_test_teardown(one_endless_line_loses_its_dashes, free_flattener),
        cmocka_unit_test_teardown(huge_round_joins_get_coarser, free_flattener),
        cmocka_unit_test_teardown(countless_long_curves_get_coarser_unless_they_must_be_exact,
                                  free_flattener),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
