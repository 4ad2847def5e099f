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

static void draw_instances(struct pwr_graphics *graphics, uint32_t count, struct pwr_rect area)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct pwr_point *positions = g_new(struct pwr_point, BATCH);
    uint32_t *colors = g_new(uint32_t, BATCH);
    struct pwr_instances set = {.shape = {.kind = PWR_SHAPE_OVAL, .rect = {-4, -4, 4, 4}},
                                .positions = positions,
                                .colors = colors};
    for (uint32_t i = 1; i <= count; i++) {
        set.count += place_shape(random, area, &positions[set.count], &colors[set.count]);
        if (set.count == BATCH || i == count) {
            pwr_graphics_fill_instances(graphics, &set);
            set.count = 0;
        }
    }
    g_free(positions);
    g_free(colors);
}

/* A leaf of two curves, whose size and bend follow its colour. */
static void draw_leaf(struct pwr_graphics *graphics, struct pwr_point at, uint32_t color)
{
    float size = 8 + (float)(color & 15);
    float bend = (float)(color >> 4 & 7);
    pwr_graphics_move_to(graphics, at.x, at.y);
    pwr_graphics_quad_to(graphics, at.x + size, at.y - bend, at.x + size, at.y + size);
    pwr_graphics_quad_to(graphics, at.x - bend, at.y + size, at.x, at.y);
    pwr_graphics_set_color(graphics, opaque_color(color));
    pwr_graphics_fill(graphics);
}

static void draw_paths(struct pwr_graphics *graphics, uint32_t count, struct pwr_rect area)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t i = 0; i < count; i++) {
        struct pwr_point at;
        uint32_t color;
        if (place_shape(random, area, &at, &color))
            draw_leaf(graphics, at, color);
    }
}

void publish_huge(const struct server *server, const char *session, const struct huge_scene *scene,
                  struct pwr_rect area)
{
    struct publisher publisher = publisher_connect(server, session);
    pwr_graphics_begin_record(&publisher.graphics);
    scene->draw(&publisher.graphics, scene->count, area);
    uint32_t record = pwr_graphics_end_record(&publisher.graphics);
    publisher_commit(&publisher, WIDTH * SCENE_ZOOM, HEIGHT * SCENE_ZOOM, &record, 1);
    publisher_close(&publisher);
}

const struct huge_scene huge_scenes[] = {
    {"10 million instanced circles", 10000000, draw_instances},
    {"A million paths", 1000000, draw_paths},
};
