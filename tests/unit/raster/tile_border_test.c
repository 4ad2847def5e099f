/* A tile's border cuts edges and hides curves. Neither should move the pixels far from it. */
#include "tests/support/codec/op_samples.h"
#include "tests/support/raster/record_pixels.h"
#include "tests/support/test.h"

#define SIDE 160
#define SHAPES 500

/* Thin, and both stroked and filled, so that three edges pass through most pixels of its outline.
 */
static struct pwr_op random_frame(GRand *random)
{
    float half_width = (float)g_rand_double_range(random, 10, 50);
    float half_height = (float)g_rand_double_range(random, 10, 50);
    struct pwr_op op =
        DRAW(RRECT, .rrect.rect = {-half_width, -half_height, half_width, half_height});
    float radius = (float)g_rand_double_range(random, 0, 6);
    for (int corner = 0; corner < 4; corner++)
        op.rrect.radii[corner] = (struct pwr_point){radius, radius};
    op.paint.antialias = true;
    op.paint.style = PWR_STYLE_STROKE_AND_FILL;
    op.paint.stroke.width = (float)g_rand_double_range(random, 0.3, 1.5);
    return op;
}

static uint32_t *draw_at(struct pwr_op frame, double degrees, int32_t origin)
{
    double middle = origin + SIDE / 2.0 + 0.3;
    const struct pwr_record *record = kept(make_record(
        OPS(OP(TRANSLATE, .vector = {middle, middle}), OP(ROTATE, .degrees = degrees), frame)));
    return record_pixels(&(struct record_pixels_params){
        record, pwr_scale_uniform(1), .rect = {origin, origin, origin + SIDE, origin + SIDE}});
}

static void a_turned_frame_hardly_ever_changes_over_a_tile_corner(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int changed_pixels = 0;
    for (int shape = 0; shape < SHAPES; shape++) {
        struct pwr_op frame = random_frame(random);
        double degrees = g_rand_double_range(random, 0, 360);
        g_autofree uint32_t *whole = draw_at(frame, degrees, 0);
        g_autofree uint32_t *cut = draw_at(frame, degrees, PWR_TILE_SIZE - 64);
        for (int i = 0; i < SIDE * SIDE; i++)
            changed_pixels += whole[i] != cut[i];
    }
    assert_in_range(changed_pixels, 0, SHAPES / 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(a_turned_frame_hardly_ever_changes_over_a_tile_corner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
