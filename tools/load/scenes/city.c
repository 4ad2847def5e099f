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

static void draw_house(paintwire_canvas *canvas, GRand *random, struct pwr_point lot)
{
    static const uint32_t roofs[] = {0xD6C3B0FF, 0xC9A88FFF, 0xB8BCC8FF};
    static const struct pwr_point corners[] = {{2, 2}, {42, 2}, {42, 42}, {2, 42}};
    paintwire_begin_path(canvas);
    for (size_t i = 0; i < G_N_ELEMENTS(corners); i++) {
        struct pwr_point corner = {lot.x + corners[i].x, lot.y + corners[i].y};
        corner.x += between(random, 0, 10);
        corner.y += between(random, 0, 10);
        paintwire_line_to(canvas, corner.x, corner.y);
    }
    paintwire_set_fill_color(canvas, roofs[g_rand_int_range(random, 0, G_N_ELEMENTS(roofs))]);
    paintwire_fill(canvas);
}

static void draw_tree(paintwire_canvas *canvas, GRand *random, struct pwr_point lot)
{
    paintwire_set_fill_color(canvas, 0x8FC97EFF);
    paintwire_fill_circle(canvas, lot.x + LOT_SIZE / 2.F, lot.y + LOT_SIZE / 2.F,
                          between(random, 8, 24));
}

static void draw_block(paintwire_canvas *canvas, GRand *random, int column, int row)
{
    struct pwr_rect block = {column * BLOCK_SIZE, row * BLOCK_SIZE, (column + 1) * BLOCK_SIZE,
                             (row + 1) * BLOCK_SIZE};
    bool is_park = g_rand_int_range(random, 0, 8) == 0;
    paintwire_set_fill_color(canvas, is_park ? 0xCDEBC0FF : 0xF0EBE1FF);
    paintwire_fill_round_rect(canvas, block.left + STREET, block.top + STREET,
                              BLOCK_SIZE - 2 * STREET, BLOCK_SIZE - 2 * STREET, 10);
    for (int down = 0; down < LOTS; down++) {
        for (int across = 0; across < LOTS; across++) {
            struct pwr_point lot = {block.left + VERGE + (float)across * LOT_SIZE,
                                    block.top + VERGE + (float)down * LOT_SIZE};
            if (is_park)
                draw_tree(canvas, random, lot);
            else
                draw_house(canvas, random, lot);
        }
    }
    paintwire_set_fill_color(canvas, 0x334155FF);
    g_autofree char *name = g_strdup_printf("%d Street %d", column + 1, row + 1);
    paintwire_fill_text(canvas, name, block.left + BLOCK_SIZE / 2.F, block.top + 4);
}

static void draw_city(paintwire_canvas *canvas, uint32_t seed, int part, uint32_t version)
{
    (void)part;
    paintwire_set_font(canvas, drawing_font(false), 12);
    paintwire_set_text_align(canvas, PAINTWIRE_ALIGN_CENTER);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed + version);
    for (int row = 0; row < BLOCKS; row++)
        for (int column = 0; column < BLOCKS; column++)
            draw_block(canvas, random, column, row);
}

const struct drawing city_drawing = {{CITY_SIZE, CITY_SIZE}, 0xFFFFFFFF, 1, draw_city};
