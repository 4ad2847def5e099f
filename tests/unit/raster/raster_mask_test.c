/* Alpha-only images, which CanvasKit cannot put in a picture: as draws, shaders and glyphs. */
#include "tests/support/raster/grid.h"
#include "tests/support/scenes.h"
#include "tests/support/test.h"

#define SIDE 16
#define CORNER (PWR_TILE_SIZE - 8)

/* Every alpha once. */
static struct pwr_image *create_ramp(void)
{
    uint8_t alphas[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        alphas[i] = (uint8_t)i;
    g_autoptr(GBytes) data = g_bytes_new(alphas, sizeof alphas);
    struct pwr_error error = {0};
    struct pwr_image *image = pwr_image_create(
        &(struct pwr_image_params){PWR_IMAGE_ALPHA, SIDE, SIDE, data, sizeof alphas}, NULL, &error);
    assert_true(pwr_image_decode(image, &error));
    return image;
}

static void assert_draws_ramp_in_green(struct pwr_op op)
{
    struct pwr_backend *backend = pwr_backend_create(
        &(struct pwr_backend_params){.kind = PWR_BACKEND_CPU}, &(struct pwr_error){0});
    struct grid grid;
    grid_init(&grid, backend, 2, 1);
    op.paint.color = test_color(GREEN);
    struct pwr_record *record = RECORD(op);
    grid_draw(&grid, record, 1);
    for (int y = -1; y <= SIDE; y++) {
        for (int x = -1; x <= SIDE; x++) {
            uint32_t alpha = MIN(x, y) >= 0 && MAX(x, y) < SIDE ? y * SIDE + x : 0;
            assert_int_equal(grid_pixel(&grid, CORNER + x, CORNER + y), alpha << 24 | alpha << 8);
        }
    }
    pwr_release(record);
    grid_finish(&grid);
    pwr_backend_destroy(backend);
}

static void an_alpha_image_takes_the_colour_of_the_paint(void **state)
{
    (void)state;
    struct pwr_image *ramp = create_ramp();
    struct pwr_op op = test_image(ramp);
    op.image.destination = (struct pwr_rect){CORNER, CORNER, CORNER + SIDE, CORNER + SIDE};
    assert_draws_ramp_in_green(op);
    pwr_release(ramp);
}

static void so_does_a_shader_of_one(void **state)
{
    (void)state;
    struct pwr_image *ramp = create_ramp();
    struct pwr_op op = {.type = PWR_OP_DRAW_COLOR, PWR_PAINT_DEFAULT};
    op.paint.shader = pwr_shader_create(&(struct pwr_shader){.kind = PWR_SHADER_IMAGE,
                                                             .matrix = {1, 0, 0, 1, CORNER, CORNER},
                                                             .tile_x = PWR_TILE_DECAL,
                                                             .tile_y = PWR_TILE_DECAL,
                                                             .image = ramp});
    assert_draws_ramp_in_green(op);
    pwr_release(op.paint.shader);
    pwr_release(ramp);
}

static void a_ready_made_mask_is_a_glyph_pixel_for_pixel(void **state)
{
    (void)state;
    struct pwr_error error = {0};
    struct pwr_image *ramp = create_ramp();
    struct pwr_typeface *typeface = pwr_typeface_create();
    struct pwr_glyph glyph = {.image = ramp, .bounds = {0, -1, 1, 0}};
    assert_true(pwr_typeface_add_glyph(typeface, 7, &glyph, NULL, &error));
    struct pwr_glyph_run run = {.font = {.typeface = typeface, .size = SIDE, .scale_x = 1},
                                .count = 1,
                                .glyphs = (const uint16_t[]){7},
                                .positions = &(struct pwr_point){0, SIDE}};
    struct pwr_text_blob *blob = pwr_text_blob_create(&run, 1, NULL, &error);
    assert_draws_ramp_in_green((struct pwr_op){PWR_OP_DRAW_TEXT_BLOB, PWR_PAINT_DEFAULT,
                                               .text = {blob, {CORNER, CORNER}}});
    pwr_release(blob);
    pwr_release(typeface);
    pwr_release(ramp);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_alpha_image_takes_the_colour_of_the_paint),
        cmocka_unit_test(so_does_a_shader_of_one),
        cmocka_unit_test(a_ready_made_mask_is_a_glyph_pixel_for_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
