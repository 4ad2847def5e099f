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

static void draw_instances(struct pwr_producer *producer, uint32_t record, uint32_t count,
                           struct pwr_rect area)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct pwr_point *positions = g_new(struct pwr_point, BATCH);
    uint32_t *colors = g_new(uint32_t, BATCH);
    struct pwr_op op = {.type = PWR_OP_DRAW_INSTANCES, .paint = PWR_PAINT_DEFAULT};
    struct pwr_instances *set = &op.instances.set;
    *set = (struct pwr_instances){.shape = {.kind = PWR_SHAPE_OVAL, .rect = {-4, -4, 4, 4}},
                                  .positions = positions,
                                  .colors = colors};
    for (uint32_t i = 1; i <= count; i++) {
        set->count += place_shape(random, area, &positions[set->count], &colors[set->count]);
        if (set->count == BATCH || i == count) {
            pwr_producer_write(producer, record, &op);
            set->count = 0;
        }
    }
    g_free(positions);
    g_free(colors);
}

/* A leaf of two curves, whose size and bend follow its colour. */
static struct pwr_path *leaf(struct pwr_point at, uint32_t color)
{
    float size = 8 + (float)(color & 15);
    float bend = (float)(color >> 4 & 7);
    struct pwr_path_builder builder = {0};
    pwr_path_move(&builder, at);
    pwr_path_quad(&builder, (struct pwr_point){at.x + size, at.y - bend},
                  (struct pwr_point){at.x + size, at.y + size});
    pwr_path_quad(&builder, (struct pwr_point){at.x - bend, at.y + size}, at);
    return pwr_path_builder_finish(&builder, PWR_FILL_NONZERO);
}

struct pwr_op op_in_color(enum pwr_op_type type, uint32_t color)
{
    struct pwr_op op = {.type = type, .paint = PWR_PAINT_DEFAULT};
    op.paint.color = (struct pwr_color){(float)(color & 255) / 255, (float)(color >> 8 & 255) / 255,
                                        (float)(color >> 16 & 255) / 255, 1};
    return op;
}

static void draw_paths(struct pwr_producer *producer, uint32_t record, uint32_t count,
                       struct pwr_rect area)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t i = 0; i < count; i++) {
        struct pwr_point at;
        uint32_t color;
        if (!place_shape(random, area, &at, &color))
            continue;
        struct pwr_op op = op_in_color(PWR_OP_DRAW_PATH, color);
        op.path = leaf(at, color);
        pwr_producer_write(producer, record, &op);
        pwr_release(op.path);
    }
}

void publish_huge(const struct server *server, const char *session, const struct huge_scene *scene,
                  struct pwr_rect area)
{
    struct publisher publisher = publisher_connect(server, session);
    uint32_t record = pwr_producer_begin_record(publisher.producer);
    scene->draw(publisher.producer, record, scene->count, area);
    pwr_producer_end_record(publisher.producer, record);
    publisher_commit(&publisher, WIDTH * SCENE_ZOOM, HEIGHT * SCENE_ZOOM, &record, 1);
    publisher_close(&publisher);
}

const struct huge_scene huge_scenes[] = {
    {"10 million instanced circles", 10000000, draw_instances},
    {"A million paths", 1000000, draw_paths},
};
