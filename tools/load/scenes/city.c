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

static void draw_house(struct pwr_graphics *graphics, GRand *random, struct pwr_point lot)
{
    static const uint32_t roofs[] = {0xD6C3B0FF, 0xC9A88FFF, 0xB8BCC8FF};
    static const struct pwr_point corners[] = {{2, 2}, {42, 2}, {42, 42}, {2, 42}};
    for (size_t i = 0; i < G_N_ELEMENTS(corners); i++) {
        struct pwr_point corner = {lot.x + corners[i].x, lot.y + corners[i].y};
        corner.x += between(random, 0, 10);
        corner.y += between(random, 0, 10);
        (i == 0 ? pwr_graphics_move_to : pwr_graphics_line_to)(graphics, corner.x, corner.y);
    }
    pwr_graphics_set_color(graphics, roofs[g_rand_int_range(random, 0, G_N_ELEMENTS(roofs))]);
    pwr_graphics_fill(graphics);
}

static void draw_tree(struct pwr_graphics *graphics, GRand *random, struct pwr_point lot)
{
    pwr_graphics_set_color(graphics, 0x8FC97EFF);
    pwr_graphics_fill_circle(graphics, lot.x + LOT_SIZE / 2.F, lot.y + LOT_SIZE / 2.F,
                             between(random, 8, 24));
}

static void draw_block(struct pwr_graphics *graphics, GRand *random, int column, int row)
{
    struct pwr_rect block = {column * BLOCK_SIZE, row * BLOCK_SIZE, (column + 1) * BLOCK_SIZE,
                             (row + 1) * BLOCK_SIZE};
    bool is_park = g_rand_int_range(random, 0, 8) == 0;
    pwr_graphics_set_color(graphics, is_park ? 0xCDEBC0FF : 0xF0EBE1FF);
    pwr_graphics_fill_round_rect(graphics, pwr_rect_outset(block, -STREET, -STREET), 10);
    for (int down = 0; down < LOTS; down++) {
        for (int across = 0; across < LOTS; across++) {
            struct pwr_point lot = {block.left + VERGE + (float)across * LOT_SIZE,
                                    block.top + VERGE + (float)down * LOT_SIZE};
            if (is_park)
                draw_tree(graphics, random, lot);
            else
                draw_house(graphics, random, lot);
        }
    }
    pwr_graphics_set_color(graphics, 0x334155FF);
    pwr_graphics_set_font(graphics, 12, PWR_WEIGHT_REGULAR);
    pwr_graphics_fill_text(graphics, block.left + BLOCK_SIZE / 2.F, block.top + 4, PWR_ALIGN_CENTER,
                           "%d Street %d", column + 1, row + 1);
}

static void draw_city(struct pwr_graphics *graphics, uint32_t seed, int part, uint32_t version)
{
    (void)part;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed + version);
    for (int row = 0; row < BLOCKS; row++)
        for (int column = 0; column < BLOCKS; column++)
            draw_block(graphics, random, column, row);
}

const struct drawing city_drawing = {{CITY_SIZE, CITY_SIZE}, 0xFFFFFFFF, 1, draw_city};
