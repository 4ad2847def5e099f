#include "raster/prepare/canvas/flat_run.h"

#include "raster/prepare/canvas/blitter.h"
#include "raster/prepare/canvas/rasterizer.h"

static_assert(sizeof(struct pwr_run_item) == ITEM_WORDS * sizeof(uint32_t), "item layout");

bool pwr_flat_run_is_possible(const struct pwr_canvas *canvas)
{
    return canvas->stream->max_run_cost > 0 && canvas->open_layers == 0 &&
           MAX(canvas->params.width, canvas->params.height) <= RUN_MAX_EXTENT;
}

/* White, through the clip, leaves the clip's coverage as its alpha. */
static struct pwr_buffer *draw_clip_mask(struct pwr_canvas *canvas)
{
    struct pwr_buffer *target = pwr_canvas_swap_target(canvas, NULL);
    struct pwr_brush white;
    pwr_brush_init_flat(&white, UINT32_MAX);
    struct pwr_blitter blitter = pwr_blitter_begin(canvas, pwr_canvas_bounds(canvas));
    blitter.brush = &white;
    pwr_blit_all(&blitter);
    return pwr_canvas_swap_target(canvas, target);
}

struct pwr_flat_run *pwr_flat_run_begin(struct pwr_canvas *canvas)
{
    struct pwr_flat_run *run = &canvas->rasterizer->flat_run;
    const struct pwr_clip_entry *clip = pwr_clip_stack_resolve(canvas);
    run->canvas = canvas;
    run->scissor = clip->scissor;
    run->made_part = NULL;
    bool masked = clip->masks && !pwr_irect_is_empty(clip->scissor);
    run->mask = masked ? draw_clip_mask(canvas) : NULL;
    pwr_canvas_end_pass(canvas);
    /* The clips' masks went with the pass, but items need only their scissor. */
    canvas->clips.resolved = canvas->clips.entries.count;
    canvas->run = run;
    return run;
}

void pwr_flat_run_end(struct pwr_flat_run *run)
{
    pwr_flat_run_flush(run);
    pwr_release(run->mask);
    run->canvas->run = NULL;
    run->canvas->clips.resolved = 1;
}

void pwr_flat_run_finish(struct pwr_flat_run *run)
{
    g_free(run->items.items);
    g_free(run->ranges.items);
}

void pwr_flat_run_begin_range(struct pwr_flat_run *run)
{
    pwr_array_push(&run->ranges)->first = run->items.count;
    run->cost_left = run->canvas->stream->max_run_cost;
}

/* A fill's edges are read twice, and each may take a step for every row or column of the block. */
static uint64_t edges_cost(const struct pwr_edges *edges)
{
    uint64_t turns = edges->points.count / RUN_INVOCATIONS + 1;
    if (edges->style.hairline)
        return PWR_RUN_ITEM_COST + edges->points.count + 4 * turns;
    return PWR_RUN_ITEM_COST + 2 * turns * (BLOCK_SIZE + 2) +
           edges->top_crossings.count / RUN_INVOCATIONS;
}

static uint32_t style_word(const struct pwr_scan_style *style)
{
    uint32_t antialias = style->antialias ? EDGES_ANTIALIAS : 0;
    if (style->hairline)
        return antialias | EDGES_HAIRLINE | (uint32_t)style->gain << 8;
    return antialias | (style->convex ? EDGES_CONVEX : 0) |
           (style->rule & PWR_FILL_EVEN_ODD ? EDGES_EVEN_ODD : 0) |
           (style->rule >= PWR_FILL_INVERSE_NONZERO ? EDGES_INVERSE : 0);
}

bool pwr_flat_run_add_edges(struct pwr_flat_run *run, const struct pwr_edges *edges,
                            struct pwr_irect pixels, uint32_t color)
{
    uint64_t cost = edges_cost(edges);
    if (cost > run->canvas->stream->max_run_cost)
        return false;
    uint32_t style = style_word(&edges->style);
    uint32_t points = edges->points.count;
    uint32_t crossings = edges->top_crossings.count;
    if (points + crossings == 0 && !(style & EDGES_INVERSE))
        return true;

    uint32_t payload;
    union pwr_word *words =
        pwr_canvas_payload(run->canvas, EDGES_POINTS + 2 * points + crossings, &payload);
    words[EDGES_STYLE].bits = style;
    words[EDGES_CORNER].integer = (edges->window.left + 1) | (edges->window.top + 1) << 16;
    words[EDGES_SIZE].integer = edges->width | edges->height << 16;
    words[EDGES_POINT_COUNT].bits = points;
    words[EDGES_CROSSING_COUNT].bits = crossings;
    words = mempcpy(words + EDGES_POINTS, edges->points.items, points * sizeof(pwr_ivector));
    for (uint32_t i = 0; i < crossings; i++)
        words[i].integer = edges->top_crossings.items[i];
    pwr_flat_run_add(run, ITEM_EDGES, pixels, color, payload, 0, (uint32_t)cost);
    return true;
}

static void finish_part(void *part)
{
    pwr_release(((struct pwr_run_part *)part)->buffer);
}

static struct pwr_run_part *make_part(const struct pwr_flat_run *run)
{
    const pwr_word_array *code = &run->canvas->code;
    uint32_t count = run->ranges.count;
    struct pwr_run_part *part =
        pwr_object_create(sizeof *part + count * sizeof *part->ranges, finish_part);
    part->items = (code->count + ITEM_WORDS - 1) / ITEM_WORDS * ITEM_WORDS;
    part->work = run->work;
    part->range_count = count;
    for (uint32_t i = count, end = run->items.count; i-- > 0; end = run->ranges.items[i].first)
        part->ranges[i] =
            (struct pwr_item_range){run->ranges.items[i].first, end - run->ranges.items[i].first};

    size_t item_bytes = run->items.count * sizeof *run->items.items;
    size_t size = part->items * sizeof(uint32_t) + item_bytes;
    pwr_scratch_borrow(size);
    part->buffer = pwr_buffer_create(size);
    if (code->count > 0)
        memcpy(part->buffer->words, code->items, code->count * sizeof(uint32_t));
    memcpy(part->buffer->words + part->items, run->items.items, item_bytes);
    part->buffer->immutable_size = size;
    return part;
}

void pwr_flat_run_flush(struct pwr_flat_run *run)
{
    struct pwr_run_part *part = NULL;
    if (run->items.count > 0 && !pwr_rasterizer_is_stopped(run->canvas->rasterizer))
        part = make_part(run);
    run->items.count = run->ranges.count = run->canvas->code.count = 0;
    run->cost_left = 0;
    run->work = 0;
    if (!part)
        return;
    pwr_flat_run_draw(run, part);
    if (run->made_part)
        run->made_part(run->user, part);
    pwr_release(part);
}

/* Appends the RUN_ words of one range. Its blocks are the scissor's, unless it starts a picture. */
static struct pwr_dispatch write_range(struct pwr_flat_run *run, const struct pwr_run_part *part,
                                       struct pwr_item_range range, const uint32_t *background)
{
    struct pwr_irect blocks = pwr_blocks_of(background ? run->canvas->area : run->scissor);
    int32_t columns = blocks.right - blocks.left;
    struct pwr_dispatch dispatch = {.block_count = columns * (blocks.bottom - blocks.top)};
    union pwr_word *words = pwr_canvas_payload(run->canvas, RUN_WORDS, &dispatch.blocks);
    words[RUN_ITEMS].bits = part->items + range.first * ITEM_WORDS;
    words[RUN_ITEM_COUNT].bits = range.count;
    words[RUN_CORNER].integer = blocks.left | blocks.top << 16;
    words[RUN_COLUMNS].integer = columns;
    words[RUN_LOADS].bits = !background;
    words[RUN_BACKGROUND].bits = background ? *background : 0;
    words[RUN_SCISSOR].integer = run->scissor.left | run->scissor.right << 16;
    words[RUN_HAS_MASK].bits = run->mask != NULL;
    return dispatch;
}

void pwr_flat_run_draw(struct pwr_flat_run *run, const struct pwr_run_part *part)
{
    struct pwr_canvas *canvas = run->canvas;
    uint32_t background;
    bool starts = pwr_canvas_take_background(canvas, &background);
    struct pwr_dispatch *dispatches =
        pwr_array_reset(&canvas->rasterizer->dispatches.dispatches, part->range_count);
    for (uint32_t i = 0; i < part->range_count; i++)
        dispatches[i] =
            write_range(run, part, part->ranges[i], starts && i == 0 ? &background : NULL);

    struct pwr_buffer *buffers[] = {
        pwr_canvas_target(canvas), [RUN_ITEM_BUFFER] = part->buffer, [RUN_MASK_BUFFER] = run->mask};
    canvas->stream->add(canvas->stream, &(struct pwr_pass){.kernel = PWR_KERNEL_FLAT_RUN,
                                                           .code = &canvas->code.items->bits,
                                                           .code_size = canvas->code.count,
                                                           .dispatches = dispatches,
                                                           .dispatch_count = part->range_count,
                                                           .buffers = buffers,
                                                           .buffer_count = run->mask ? 3 : 2,
                                                           .stride = canvas->columns * BLOCK_SIZE,
                                                           .area = pwr_blocks_of(canvas->area),
                                                           .loads_target = !starts,
                                                           .work = part->work});
    canvas->code.count = 0;
}
