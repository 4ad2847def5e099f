#include "raster/prepare/canvas/canvas.h"

#include "raster/prepare/canvas/dispatches.h"
#include "raster/prepare/canvas/rasterizer.h"

/* A pass of this many words stays in a core's cache, and takes a few milliseconds to shade. */
#define SLICE_WORDS (1 << 18)
#define SLICE_BITMAP_BYTES (2 << 20)
#define DEEP_CLIPS 8
#define SPARE_BUFFERS 16

static void reset_blocks(struct pwr_canvas *canvas, bool loads_target)
{
    for (uint32_t i = 0; i < canvas->blocks.count; i++) {
        struct pwr_block *block = &canvas->blocks.items[i];
        block->commands.count = 0;
        block->background = 0;
        block->loads_target = loads_target;
        block->open_layers = block->slot_count = 0;
    }
}

static void begin_pass(struct pwr_canvas *canvas)
{
    for (uint32_t i = 1; i < canvas->buffers.count; i++)
        pwr_release(canvas->buffers.items[i]);
    *pwr_array_reset(&canvas->buffers, 1) = NULL; /* the target's place */
    canvas->pass_number++;
    canvas->code.count = 0;
    canvas->command_count = canvas->hidden_count = canvas->bitmap_bytes = canvas->first_draw_words =
        0;
    canvas->needs_full_kernel = false;
}

struct pwr_canvas *pwr_canvas_create(struct pwr_rasterizer *rasterizer,
                                     const struct pwr_canvas_params *params)
{
    GPtrArray *spares = rasterizer->spare_canvases;
    struct pwr_canvas *canvas = spares->len > 0 ? g_ptr_array_steal_index(spares, spares->len - 1)
                                                : g_new0(struct pwr_canvas, 1);
    canvas->rasterizer = rasterizer;
    canvas->stream = rasterizer->stream;
    canvas->params = *params;
    canvas->screen = (struct pwr_screen){PWR_MATRIX_IDENTITY, 1};
    canvas->later_variance = (pwr_vector){0, 0};
    struct pwr_irect grid = pwr_blocks_of(pwr_canvas_bounds(canvas));
    canvas->area = pwr_pixels_of(grid);
    canvas->columns = grid.right;
    (void)pwr_array_reset(&canvas->blocks, (uint32_t)(grid.right * grid.bottom));
    canvas->target = NULL;
    canvas->pass_number = 0;
    reset_blocks(canvas, false);
    begin_pass(canvas);
    pwr_clip_stack_reset(&canvas->clips, canvas->area);
    return canvas;
}

struct pwr_canvas *pwr_canvas_create_over(const struct pwr_canvas *under, struct pwr_irect region)
{
    pwr_vector origin = {under->params.origin[X] + region.left,
                         under->params.origin[Y] + region.top};
    return pwr_canvas_create(under->rasterizer,
                             &(struct pwr_canvas_params){region.right - region.left,
                                                         region.bottom - region.top, origin,
                                                         under->params.reduction});
}

void pwr_canvas_set_target(struct pwr_canvas *canvas, struct pwr_buffer *target,
                           struct pwr_irect area, bool loads_target)
{
    canvas->target = pwr_retain(target);
    canvas->area = pwr_pixels_of(pwr_blocks_of(pwr_irect_intersect(area, canvas->area)));
    pwr_clip_stack_reset(&canvas->clips, canvas->area);
    if (loads_target)
        reset_blocks(canvas, true);
}

void pwr_canvas_destroy(void *spare)
{
    struct pwr_canvas *canvas = spare;
    for (uint32_t i = 0; i < canvas->blocks.capacity; i++) {
        g_free(canvas->blocks.items[i].commands.items);
        g_free(canvas->blocks.items[i].slot_clips);
    }
    g_free(canvas->blocks.items);
    g_free(canvas->code.items);
    g_free(canvas->buffers.items);
    pwr_clip_stack_finish(&canvas->clips);
    g_free(canvas);
}

uint16_t pwr_canvas_add_buffer(struct pwr_canvas *canvas, const struct pwr_buffer *buffer)
{
    *pwr_array_push(&canvas->buffers) = pwr_retain(buffer);
    canvas->bitmap_bytes += buffer->immutable_size ? 0 : buffer->size;
    return (uint16_t)(canvas->buffers.count - 1);
}

/*
 * Fresh memory would fault on every page, which costs more than most passes do. A spare is free
 * again once every bitmap, pass and job has released it, and only this list holds it.
 */
static struct pwr_buffer *borrow_buffer(GPtrArray *spares, size_t size)
{
    for (unsigned i = 0; i < spares->len; i++) {
        struct pwr_buffer *spare = spares->pdata[i];
        if (!pwr_object_is_shared(spare) && spare->size >= size && spare->size <= 2 * size)
            return pwr_retain(spare);
    }
    if (spares->len == SPARE_BUFFERS)
        g_ptr_array_remove_index(spares, 0);
    struct pwr_buffer *buffer = pwr_buffer_create(size);
    pwr_scratch_hold(buffer, size);
    g_ptr_array_add(spares, buffer);
    return pwr_retain(buffer);
}

struct pwr_buffer *pwr_canvas_target(struct pwr_canvas *canvas)
{
    size_t size = canvas->blocks.count * sizeof(uint32_t[BLOCK_PIXELS]);
    if (!canvas->target)
        canvas->target = borrow_buffer(canvas->rasterizer->spare_buffers, size);
    return canvas->target;
}

static void send_pass(struct pwr_canvas *canvas)
{
    canvas->buffers.items[0] = pwr_canvas_target(canvas);
    struct pwr_pass pass = pwr_pass_write(&canvas->rasterizer->dispatches, canvas);
    if (pass.dispatch_count > 0)
        canvas->stream->add(canvas->stream, &pass);
}

static bool is_solid(const struct pwr_canvas *canvas, uint32_t *color)
{
    struct pwr_irect blocks = pwr_blocks_of(canvas->area);
    *color = pwr_canvas_block(canvas, blocks.left, blocks.top)->background;
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            const struct pwr_block *block = pwr_canvas_block(canvas, column, row);
            if (block->commands.count > 0 || block->loads_target || block->background != *color)
                return false;
        }
    }
    return true;
}

void pwr_canvas_end_pass(struct pwr_canvas *canvas)
{
    uint32_t color;
    if (!is_solid(canvas, &color)) {
        send_pass(canvas);
        reset_blocks(canvas, true);
    }
    begin_pass(canvas);
    canvas->clips.resolved = 1;
}

bool pwr_canvas_take_background(struct pwr_canvas *canvas, uint32_t *color)
{
    bool solid = is_solid(canvas, color);
    if (solid)
        reset_blocks(canvas, true);
    return solid;
}

struct pwr_buffer *pwr_canvas_swap_target(struct pwr_canvas *canvas, struct pwr_buffer *target)
{
    send_pass(canvas);
    reset_blocks(canvas, target != NULL);
    begin_pass(canvas);
    canvas->clips.resolved = 1;
    struct pwr_buffer *drawn = canvas->target;
    canvas->target = target;
    return drawn;
}

bool pwr_canvas_slice(struct pwr_canvas *canvas)
{
    size_t words = canvas->code.count + canvas->command_count * COMMAND_WORDS;
    words += canvas->run ? canvas->run->items.count * ITEM_WORDS : 0;
    /* Each pass builds its clips anew, so a deep stack of them must be followed by as much again.
     */
    if (canvas->first_draw_words == 0 && canvas->clips.entries.count > DEEP_CLIPS)
        canvas->first_draw_words = words;
    bool full = words > SLICE_WORDS + 2 * canvas->first_draw_words ||
                canvas->bitmap_bytes > SLICE_BITMAP_BYTES ||
                canvas->buffers.count > MAX_BUFFERS / 4;
    if (G_UNLIKELY(full) && canvas->open_layers == 0) {
        if (canvas->run)
            pwr_flat_run_flush(canvas->run);
        else
            pwr_canvas_end_pass(canvas);
        pwr_rasterizer_yield(canvas->rasterizer);
    }
    return !pwr_rasterizer_is_stopped(canvas->rasterizer);
}

static struct pwr_bitmap close_canvas(struct pwr_canvas *canvas, bool needs_pixels)
{
    struct pwr_bitmap bitmap = {.stride = canvas->columns * BLOCK_SIZE,
                                .width = canvas->params.width,
                                .height = canvas->params.height};
    if (needs_pixels || !is_solid(canvas, &bitmap.color)) {
        send_pass(canvas);
        bitmap.buffer = pwr_retain(canvas->target);
    }
    pwr_release(canvas->target);
    begin_pass(canvas);
    if (pwr_scratch_exhausted) /* each level that is still open will grow as it closes */
        pwr_canvas_destroy(canvas);
    else
        g_ptr_array_add(canvas->rasterizer->spare_canvases, canvas);
    return bitmap;
}

struct pwr_bitmap pwr_canvas_finish(struct pwr_canvas *canvas)
{
    return close_canvas(canvas, false);
}

struct pwr_bitmap pwr_canvas_finish_pixels(struct pwr_canvas *canvas)
{
    return close_canvas(canvas, true);
}
