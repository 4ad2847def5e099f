/* A map of a thousand viewports: blocks of houses and trees, each block with a label. */
#include "tools/load/scenes/drawing.h"

enum {
    BLOCKS = 160, /* on a side */
    BLOCK_SIZE = 200,
    CITY_SIZE = BLOCKS * BLOCK_SIZE,
    LOTS = 3, /* on a side of a block */
    LOT_SIZE = 54,
    STREET = 10,
    VERGE = 19,
};

static float between(GRand *random, float least, float most)
{
    return (float)g_rand_double_range(random, least, most);
}

static void draw_house(struct pen *pen, GRand *random, struct pwr_point lot)
{
    static const uint32_t roofs[] = {0xD6C3B0FF, 0xC9A88FFF, 0xB8BCC8FF};
    static const struct pwr_point corners[] = {{2, 2}, {42, 2}, {42, 42}, {2, 42}};
    struct pwr_path_builder outline = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(corners); i++) {
        struct pwr_point corner = {lot.x + corners[i].x, lot.y + corners[i].y};
        corner.x += between(random, 0, 10);
        corner.y += between(random, 0, 10);
        (i == 0 ? pwr_path_move : pwr_path_line)(&outline, corner);
    }
    pen_path(pen, &outline, fill_of(roofs[g_rand_int_range(random, 0, G_N_ELEMENTS(roofs))]));
}

static void draw_block(struct pen *pen, GRand *random, int column, int row)
{
    struct pwr_rect block = {column * BLOCK_SIZE, row * BLOCK_SIZE, (column + 1) * BLOCK_SIZE,
                             (row + 1) * BLOCK_SIZE};
    bool is_park = g_rand_int_range(random, 0, 8) == 0;
    pen_box(pen, pwr_rect_outset(block, -STREET, -STREET), 10,
            fill_of(is_park ? 0xCDEBC0FF : 0xF0EBE1FF));
    for (int down = 0; down < LOTS; down++) {
        for (int across = 0; across < LOTS; across++) {
            struct pwr_point lot = {block.left + VERGE + (float)across * LOT_SIZE,
                                    block.top + VERGE + (float)down * LOT_SIZE};
            if (is_park)
                pen_circle(pen, (struct pwr_point){lot.x + LOT_SIZE / 2.F, lot.y + LOT_SIZE / 2.F},
                           between(random, 8, 24), fill_of(0x8FC97EFF));
            else
                draw_house(pen, random, lot);
        }
    }
    pen_text(pen, (struct pwr_point){block.left + BLOCK_SIZE / 2.F, block.top + 4},
             (struct text_style){12, 0x334155FF, false, 0.5F}, "%d Street %d", column + 1, row + 1);
}

static void draw_city(struct pen *pen, uint32_t seed, int part, uint32_t version)
{
    (void)part;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed + version);
    for (int row = 0; row < BLOCKS; row++)
        for (int column = 0; column < BLOCKS; column++)
            draw_block(pen, random, column, row);
}

const struct drawing city_drawing = {{CITY_SIZE, CITY_SIZE}, 0xFFFFFFFF, 1, draw_city};
