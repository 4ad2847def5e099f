#include "tools/bench/programs/huge_scenes.h"

#define BATCH (1 << 20) /* instances in one op */

static bool place_shape(GRand *random, struct pwr_rect area, struct pwr_point *point,
                        uint32_t *color)
{
    point->x = (float)g_rand_double_range(random, 0, WIDTH * SCENE_ZOOM);
    point->y = (float)g_rand_double_range(random, 0, HEIGHT * SCENE_ZOOM);
    *color = g_rand_int(random) | 0xC0000000;
    return pwr_rect_contains(area, (struct pwr_rect){point->x, point->y, point->x, point->y});
}

static void draw_instances(paintwire_canvas *canvas, uint32_t count, struct pwr_rect area)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct pwr_point *positions = g_new(struct pwr_point, BATCH);
    uint32_t *colors = g_new(uint32_t, BATCH);
    paintwire_path *circle = paintwire_path_create_circle(4);
    size_t size = 0;
    for (uint32_t i = 1; i <= count; i++) {
        size += place_shape(random, area, &positions[size], &colors[size]);
        if (size < BATCH && i < count)
            continue;
        paintwire_instances batch = {
            .x = {&positions->x, size, PAINTWIRE_F32, .stride = sizeof *positions},
            .y = {&positions->y, size, PAINTWIRE_F32, .stride = sizeof *positions},
            .colors = {.data = colors, .count = size, .type = PAINTWIRE_RGBA_U8},
        };
        paintwire_fill_instances(canvas, circle, &batch);
        size = 0;
    }
    paintwire_path_release(circle);
    g_free(positions);
    g_free(colors);
}

/* A leaf of two curves, whose size and bend follow its colour. */
static void draw_leaf(paintwire_canvas *canvas, struct pwr_point at, uint32_t color)
{
    float size = 8 + (float)(color & 15);
    float bend = (float)(color >> 4 & 7);
    paintwire_begin_path(canvas);
    paintwire_move_to(canvas, at.x, at.y);
    paintwire_quad_to(canvas, at.x + size, at.y - bend, at.x + size, at.y + size);
    paintwire_quad_to(canvas, at.x - bend, at.y + size, at.x, at.y);
    paintwire_set_fill_color(canvas, opaque_color(color));
    paintwire_fill(canvas);
}

static void draw_paths(paintwire_canvas *canvas, uint32_t count, struct pwr_rect area)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t i = 0; i < count; i++) {
        struct pwr_point at;
        uint32_t color;
        if (place_shape(random, area, &at, &color))
            draw_leaf(canvas, at, color);
    }
}

void publish_huge(const struct server *server, const char *session, const struct huge_scene *scene,
                  struct pwr_rect area)
{
    struct publisher publisher = publisher_connect(server, session);
    scene->draw(publisher_add_canvas(&publisher, WIDTH * SCENE_ZOOM, HEIGHT * SCENE_ZOOM),
                scene->count, area);
    publisher_commit(&publisher);
    publisher_close(&publisher);
}

const struct huge_scene huge_scenes[] = {
    {"10 million instanced circles", 10000000, draw_instances},
    {"A million paths", 1000000, draw_paths},
};
