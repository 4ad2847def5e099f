#include "raster/prepare/canvas/dispatches.h"

/* An invocation on a GPU loops over this many pixels. */
#define PIXEL_LOOP 4

void pwr_dispatch_list_finish(struct pwr_dispatch_list *list)
{
    g_free(list->dispatches.items);
    g_free(list->remainders.items);
}

/* In loop iterations of one invocation. lavapipe counts 13 for any command, so never under 8. */
static uint32_t command_cost(const struct pwr_command *command)
{
    switch (command->op) {
    case OP_COVER_BLURRED_BANDS:
    case OP_SOURCE_GRADIENT:
    case OP_SOURCE_BLUR:
    case OP_FILTER_COLOR:
        return PIXEL_LOOP * (3 + command->b);
    case OP_SOURCE_TURBULENCE:
        return PIXEL_LOOP * 4 * (2 + command->b);
    case OP_SOURCE_IMAGE:
    case OP_SOURCE_LIGHTING:
        return PIXEL_LOOP * 32;
    case OP_SOURCE_CONVOLVE:
        return PIXEL_LOOP * (2 + (command->b & 0xffff)) * (2 + (command->b >> 16));
    default:
        return 2 * PIXEL_LOOP;
    }
}

/* Only the pixels and the slots last from one dispatch to the next. */
static bool ends_draw(const struct pwr_command *command)
{
    return pwr_command_blends(*command) || command->op == OP_STORE_CLIP ||
           command->op == OP_BEGIN_LAYER;
}

/* Adds their cost to `work`. */
static uint32_t commands_in_dispatch(const struct pwr_command *commands, uint32_t count,
                                     uint64_t *work)
{
    uint32_t cost = 0;
    uint32_t taken = 0;
    while (taken < count && (cost <= PWR_MAX_DISPATCH_COST || !ends_draw(&commands[taken - 1])))
        cost += command_cost(&commands[taken++]);
    *work += cost;
    return taken;
}

/* Cuts each block from `first` on down to one dispatch's worth, and keeps what is left of it. */
static void close_dispatch(struct pwr_dispatch_list *list, struct pwr_canvas *canvas,
                           uint32_t first, uint64_t *work)
{
    struct pwr_dispatch dispatch = {first, (canvas->code.count - first) / BLOCK_WORDS};
    *pwr_array_push(&list->dispatches) = dispatch;
    list->remainders.count = 0;
    if (!canvas->stream->bounds_dispatches)
        return;
    uint32_t *code = &canvas->code.items->bits;
    for (uint32_t *block = code + first; block < code + canvas->code.count; block += BLOCK_WORDS) {
        uint32_t taken = commands_in_dispatch((const void *)(code + block[BLOCK_COMMANDS]),
                                              block[BLOCK_COMMAND_COUNT], work);
        if (taken == block[BLOCK_COMMAND_COUNT])
            continue;
        uint32_t *rest =
            memcpy(pwr_array_push(&list->remainders), block, sizeof *block * BLOCK_WORDS);
        rest[BLOCK_COMMANDS] += taken * COMMAND_WORDS;
        rest[BLOCK_COMMAND_COUNT] -= taken;
        rest[BLOCK_LOADS] = true;
        block[BLOCK_COMMAND_COUNT] = taken;
    }
}

static inline void copy_commands(union pwr_word *to, const struct pwr_block *block)
{
    /* Most blocks have very few, for which a call would cost more than the copy. */
    if (block->commands.count > 2) {
        memcpy(to, block->commands.items, block->commands.count * sizeof(struct pwr_command));
    } else if (block->commands.count > 0) {
        memcpy(to, block->commands.items, 2 * sizeof(struct pwr_command));
    }
}

/* Adds each block that has work to the code, after all the commands. Returns where they start. */
static uint32_t gather_blocks(struct pwr_canvas *canvas, struct pwr_pass *pass)
{
    uint32_t next_command = canvas->code.count;
    uint32_t first =
        next_command + (uint32_t)(canvas->command_count - canvas->hidden_count + 1) * COMMAND_WORDS;
    (void)pwr_array_extend(&canvas->code,
                           first - next_command + canvas->blocks.count * BLOCK_WORDS);
    union pwr_word *code = canvas->code.items;
    uint32_t *words = &code[first].bits;
    uint32_t slot_count = 0;
    bool loads_target = false;
    struct pwr_irect blocks = pwr_blocks_of(canvas->area);
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        const struct pwr_block *block = pwr_canvas_block(canvas, blocks.left, row);
        for (int32_t column = blocks.left; column < blocks.right; column++, block++) {
            uint32_t count = block->commands.count;
            words[BLOCK_POSITION] = (uint32_t)(column | row << 16) * BLOCK_SIZE;
            words[BLOCK_COMMANDS] = next_command;
            words[BLOCK_COMMAND_COUNT] = count;
            words[BLOCK_LOADS] = block->loads_target;
            words[BLOCK_BACKGROUND] = block->background;
            words[BLOCK_SLOTS] = slot_count;
            words += block->loads_target && count == 0 ? 0 : BLOCK_WORDS;
            loads_target |= block->loads_target;
            slot_count += block->slot_count;
            copy_commands(code + next_command, block);
            next_command += count * COMMAND_WORDS;
        }
    }
    canvas->code.count = (uint32_t)(words - &code->bits);
    pass->slot_count = slot_count;
    pass->loads_target = loads_target;
    return first;
}

struct pwr_pass pwr_pass_write(struct pwr_dispatch_list *list, struct pwr_canvas *canvas)
{
    struct pwr_pass pass = {.buffers = canvas->buffers.items,
                            .buffer_count = canvas->buffers.count,
                            .stride = canvas->columns * BLOCK_SIZE,
                            .area = pwr_blocks_of(canvas->area),
                            .kernel =
                                canvas->needs_full_kernel ? PWR_KERNEL_FULL : PWR_KERNEL_PLAIN};
    uint32_t first = gather_blocks(canvas, &pass);
    list->dispatches.count = list->remainders.count = 0;
    if (first < canvas->code.count)
        close_dispatch(list, canvas, first, &pass.work);
    while (list->remainders.count > 0) {
        memcpy(pwr_canvas_payload(canvas, list->remainders.count * BLOCK_WORDS, &first),
               list->remainders.items, list->remainders.count * sizeof *list->remainders.items);
        close_dispatch(list, canvas, first, &pass.work);
    }
    pass.code = (const uint32_t *)canvas->code.items;
    pass.code_size = canvas->code.count;
    pass.dispatches = list->dispatches.items;
    pass.dispatch_count = list->dispatches.count;
    return pass;
}
