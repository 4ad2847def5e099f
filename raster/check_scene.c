#include "raster/check_scene.h"

#include "codec/paint/builder/record_builder.h"
#include "codec/tile/size.h"

enum {
    MAP_SHAPES = 60,
    BARS = 40,
};

struct scene {
    struct pwr_record_builder *builder;
    GRand *random;
    struct pwr_error error;
};

static float up_to(struct scene *scene, float limit)
{
    return (float)g_rand_double_range(scene->random, 0, limit);
}

static struct pwr_color any_color(struct scene *scene, float alpha)
{
    struct pwr_color color = {.alpha = alpha};
    color.red = up_to(scene, 1);
    color.green = up_to(scene, 1);
    color.blue = up_to(scene, 1);
    return color;
}

static struct pwr_point any_point(struct scene *scene, struct pwr_point corner, float size)
{
    corner.x += up_to(scene, size);
    corner.y += up_to(scene, size);
    return corner;
}

static struct pwr_op any_op(struct scene *scene, enum pwr_op_type type)
{
    struct pwr_op op = {.type = type, .paint = PWR_PAINT_DEFAULT};
    op.paint.color = any_color(scene, 0.75F);
    return op;
}

static void add(struct scene *scene, const struct pwr_op *op)
{
    pwr_record_builder_add(scene->builder, op, &scene->error);
}

/* A fill, a hairline or a stroke that crosses itself, and a dot: these make a flat run. */
static void add_map_shape(struct scene *scene, int number)
{
    struct pwr_point corner = any_point(scene, (struct pwr_point){-40, -40}, PWR_TILE_SIZE - 40);
    struct pwr_path_builder outline = {0};
    pwr_path_move(&outline, any_point(scene, corner, 80));
    for (int i = 0; i < 3; i++) {
        struct pwr_point control = any_point(scene, corner, 80);
        pwr_path_quad(&outline, control, any_point(scene, corner, 80));
    }
    struct pwr_op op = any_op(scene, PWR_OP_DRAW_PATH);
    op.path = pwr_path_builder_finish(&outline, number % 2 ? PWR_FILL_EVEN_ODD : PWR_FILL_NONZERO);
    op.paint.style = number % 3 ? PWR_STYLE_STROKE : PWR_STYLE_FILL;
    op.paint.stroke.width = number % 3 == 1 ? 0.8F : 3;
    add(scene, &op);
    pwr_release(op.path);

    op = any_op(scene, PWR_OP_DRAW_OVAL);
    op.rect = (struct pwr_rect){corner.x, corner.y, corner.x + 9, corner.y + 9};
    add(scene, &op);
}

/* A gradient takes the plain kernel, and a blurred arc the full one. */
static void add_effects(struct scene *scene)
{
    struct pwr_gradient_stop stops[2] = {{0, any_color(scene, 1)}};
    stops[1] = (struct pwr_gradient_stop){1, any_color(scene, 0.2F)};
    struct pwr_op op = any_op(scene, PWR_OP_DRAW_RECT);
    op.rect = (struct pwr_rect){20.5F, 150, 120, 230.5F};
    op.paint.shader = pwr_shader_create(&(struct pwr_shader){
        .kind = PWR_SHADER_RADIAL,
        .matrix = PWR_MATRIX_IDENTITY,
        .gradient = {.start = {70, 190}, .end_radius = 60, .stop_count = 2, .stops = stops}});
    add(scene, &op);
    pwr_release(op.paint.shader);

    op = any_op(scene, PWR_OP_DRAW_ARC);
    op.arc.oval = (struct pwr_rect){150, 30, 210, 90};
    op.arc.sweep = 250;
    op.paint.mask_blur.sigma = 3;
    add(scene, &op);
}

/* So few colours that their tile takes a palette. */
static void add_bars(struct scene *scene)
{
    for (int32_t i = 0; i < BARS; i++) {
        struct pwr_op op = any_op(scene, PWR_OP_DRAW_IRECT);
        int32_t left = PWR_TILE_SIZE + 8 + 6 * i;
        op.irect = (struct pwr_irect){left, (int32_t)up_to(scene, 200), left + 4, 240};
        add(scene, &op);
    }
}

struct pwr_record *pwr_check_scene_create(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct scene scene = {pwr_record_builder_create(NULL, NULL), .random = random};
    for (int i = 0; i < MAP_SHAPES; i++)
        add_map_shape(&scene, i);
    add_effects(&scene);
    add_bars(&scene);
    return pwr_record_builder_finish(scene.builder, &scene.error);
}
