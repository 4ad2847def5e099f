#include "raster/cpu/flat_run.h"

#include "raster/kernel/dialect.h"

#include "raster/kernel/run_item.h"

struct player {
    const struct pwr_instruction_set *simd;
    const struct pwr_pass *pass;
    uint32_t *const *buffers;
    const uint32_t *run;
    pwr_word_array code; /* a copy of the run's payloads, and then what one item needs */
    uint32_t mask_window;
    struct pwr_scanner scanner;
};

static void add_command(struct player *player, struct pwr_command command, struct pwr_command rows)
{
    command.first_row = rows.first_row;
    command.end_row = rows.end_row;
    memcpy(pwr_array_extend(&player->code, COMMAND_WORDS), &command, sizeof command);
}

/* Runs the commands from word `first` on, and drops them. */
static void shade_block(struct player *player, int32_t column, int32_t row, uint32_t first,
                        bool loads)
{
    struct pwr_dispatch dispatch = {player->code.count, 1};
    const uint32_t block[BLOCK_WORDS] = {
        [BLOCK_POSITION] = (uint32_t)(column | row << 16) * BLOCK_SIZE,
        [BLOCK_COMMANDS] = first,
        [BLOCK_COMMAND_COUNT] = (player->code.count - first) / COMMAND_WORDS,
        [BLOCK_LOADS] = loads,
        [BLOCK_BACKGROUND] = player->run[RUN_BACKGROUND]};
    memcpy(pwr_array_extend(&player->code, BLOCK_WORDS), block, sizeof block);
    struct pwr_pass pass = {.code = &player->code.items->bits,
                            .dispatches = &dispatch,
                            .dispatch_count = 1,
                            .stride = player->pass->stride};
    uint32_t no_slots;
    player->simd->shade_pass(&pass, player->buffers, &no_slots);
    player->code.count = first;
}

static void draw_block(struct player *player, Item item, int32_t column, int32_t row,
                       struct pwr_command cover)
{
    BlockItem part = item_in_block(item, column, row);
    cover.first_row = MAX(cover.first_row, part.first_row);
    cover.end_row = MIN(cover.end_row, part.end_row);
    if (cover.first_row >= cover.end_row)
        return;
    int32_t scissor = (int32_t)player->run[RUN_SCISSOR];
    uint32_t left = MAX((scissor & 0xffff) - column * BLOCK_SIZE, 0);
    uint32_t right = MIN((scissor >> 16) - column * BLOCK_SIZE, BLOCK_SIZE);

    uint32_t first = player->code.count;
    add_command(player, cover, cover);
    add_command(player, pwr_command_make(OP_CLIP, NO_SLOT, left | right << 8), cover);
    if (player->run[RUN_HAS_MASK]) {
        add_command(player, pwr_command_make(OP_SOURCE_COPY, player->mask_window, 0), cover);
        add_command(player, pwr_command_make(OP_COVER_BY_SOURCE, 0, 0), cover);
    }
    add_command(player, (struct pwr_command){OP_BLEND_COLOR, .color = item.color}, cover);
    shade_block(player, column, row, first, true);
}

/* The caller finishes them. */
static struct pwr_edges load_edges(const uint32_t *words)
{
    uint32_t style = words[EDGES_STYLE];
    struct pwr_edges edges = {
        .style = {.hairline = style & EDGES_HAIRLINE,
                  .antialias = style & EDGES_ANTIALIAS,
                  .rule = (style & EDGES_EVEN_ODD ? PWR_FILL_EVEN_ODD : 0) |
                          (style & EDGES_INVERSE ? PWR_FILL_INVERSE_NONZERO : 0),
                  .gain = (int32_t)(style >> 8),
                  .convex = style & EDGES_CONVEX},
        .width = (int32_t)(words[EDGES_SIZE] & 0xffff),
        .height = (int32_t)(words[EDGES_SIZE] >> 16)};
    int32_t left = (int32_t)(words[EDGES_CORNER] & 0xffff) - 1;
    int32_t top = (int32_t)(words[EDGES_CORNER] >> 16) - 1;
    edges.window = (struct pwr_irect){left, top, left + edges.width / BLOCK_SIZE,
                                      top + edges.height / BLOCK_SIZE};

    uint32_t points = words[EDGES_POINT_COUNT];
    edges.points.items = pwr_array_grow(NULL, &edges.points.capacity,
                                        (size_t)points + PWR_EDGE_PADDING, sizeof(pwr_ivector));
    memcpy(edges.points.items, words + EDGES_POINTS, points * sizeof(pwr_ivector));
    edges.points.count = points;
    for (uint32_t i = 0; i < words[EDGES_CROSSING_COUNT]; i++)
        *pwr_array_push(&edges.top_crossings) = (int32_t)words[EDGES_POINTS + 2 * points + i];
    return edges;
}

static void draw_edges(struct player *player, Item item, struct pwr_irect blocks)
{
    struct pwr_edges edges = load_edges(player->buffers[RUN_ITEM_BUFFER] + item.a);
    struct pwr_scanner *scanner = &player->scanner;
    uint32_t first = player->code.count;
    pwr_scan_edges *scan =
        edges.style.hairline ? player->simd->scan_hairlines : player->simd->scan_fill;
    scan(scanner, &edges, blocks, &player->code);
    for (uint32_t i = 0; i < scanner->masked_blocks.count; i++) {
        struct pwr_block_mask mask = scanner->masked_blocks.items[i];
        draw_block(player, item, mask.column, mask.row, pwr_block_mask_command(mask));
    }
    for (uint32_t i = 0; i < scanner->whole_blocks.count; i++) {
        struct pwr_block_position block = scanner->whole_blocks.items[i];
        draw_block(player, item, block.column, block.row, PWR_COVER_WHOLE_RECT);
    }
    player->code.count = first;
    pwr_edges_finish(&edges);
}

static void draw_item(struct player *player, const uint32_t *words)
{
    Item item = make_item(words[0], words[1], words[2], words[3]);
    struct pwr_irect blocks = {item.first_column, item.first_row >> BLOCK_BITS,
                               item.last_column + 1, (item.last_row >> BLOCK_BITS) + 1};
    if (item.op == ITEM_EDGES) {
        draw_edges(player, item, blocks);
        return;
    }
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            BlockItem part = item_in_block(item, column, row);
            draw_block(player, item, column, row,
                       (struct pwr_command){item.op, 0, BLOCK_SIZE, item.flags, 0, part.a, part.b});
        }
    }
}

static void draw_dispatch(struct player *player, struct pwr_dispatch dispatch)
{
    const uint32_t *run = player->run = player->pass->code + dispatch.blocks;
    for (uint32_t i = 0; i < dispatch.block_count && !run[RUN_LOADS]; i++)
        shade_block(player, (int32_t)((run[RUN_CORNER] & 0xffff) + i % run[RUN_COLUMNS]),
                    (int32_t)((run[RUN_CORNER] >> 16) + i / run[RUN_COLUMNS]), player->code.count,
                    false);
    for (uint32_t i = 0; i < run[RUN_ITEM_COUNT]; i++)
        draw_item(player, player->buffers[RUN_ITEM_BUFFER] + run[RUN_ITEMS] + i * ITEM_WORDS);
}

void pwr_cpu_draw_flat_run(const struct pwr_instruction_set *simd, const struct pwr_pass *pass,
                           uint32_t *const *buffers)
{
    g_autofree struct player *player = g_new0(struct player, 1);
    player->simd = simd;
    player->pass = pass;
    player->buffers = buffers;
    player->mask_window = (uint32_t)(pass->buffers[RUN_ITEM_BUFFER]->size / sizeof(uint32_t));
    const uint32_t window[WINDOW_WORDS] = {
        [WINDOW_BUFFER] = RUN_MASK_BUFFER, [WINDOW_STRIDE] = pass->stride};
    void *code = pwr_array_reset(&player->code, player->mask_window + WINDOW_WORDS);
    memcpy(mempcpy(code, buffers[RUN_ITEM_BUFFER], pass->buffers[RUN_ITEM_BUFFER]->size), window,
           sizeof window);

    for (size_t i = 0; i < pass->dispatch_count; i++)
        draw_dispatch(player, pass->dispatches[i]);
    pwr_scanner_finish(&player->scanner);
    g_free(player->code.items);
}
