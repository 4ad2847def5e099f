#include "raster/raster.h"

#include "raster/cpu/cpu.h"
#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/shapes/shape.h"
#include "raster/prepare/text/glyph_extraction.h"
#include "raster/prepare/walk.h"

#define BITMAP_CACHE_BYTES (64 << 20)

static void cover_clip(struct pwr_blitter *blitter, const struct pwr_shape *shape,
                       const struct pwr_matrix *matrix, bool antialias)
{
    pwr_cover_shape(blitter, shape, matrix, &(struct pwr_shape_style){.antialias = antialias});
}

struct pwr_rasterizer *pwr_rasterizer_create(struct pwr_backend *backend)
{
    struct pwr_rasterizer *rasterizer = g_new0(struct pwr_rasterizer, 1);
    rasterizer->cover_clip = cover_clip;
    rasterizer->walk_list = pwr_walk_list;
    rasterizer->simd =
        backend->instruction_set ? backend->instruction_set : pwr_instruction_set_find(NULL);
    rasterizer->stream = backend->create_stream(backend);
    rasterizer->native = pwr_cpu_stream_create();
    rasterizer->bitmap_cache = pwr_object_cache_create("bitmap", BITMAP_CACHE_BYTES, NULL);
    rasterizer->spare_canvases = g_ptr_array_new_with_free_func(pwr_canvas_destroy);
    rasterizer->spare_buffers = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    return rasterizer;
}

void pwr_rasterizer_destroy(struct pwr_rasterizer *rasterizer)
{
    if (!rasterizer)
        return;
    rasterizer->stream->destroy(rasterizer->stream);
    rasterizer->native->destroy(rasterizer->native);
    pwr_object_cache_destroy(rasterizer->bitmap_cache);
    g_ptr_array_unref(rasterizer->spare_canvases);
    g_ptr_array_unref(rasterizer->spare_buffers);
    g_free(rasterizer->found.items);
    pwr_culled_path_finish(&rasterizer->culled);
    pwr_path_flattener_finish(&rasterizer->flattener);
    pwr_edges_finish(&rasterizer->edges);
    pwr_scanner_finish(&rasterizer->scanner);
    pwr_dispatch_list_finish(&rasterizer->dispatches);
    pwr_flat_run_finish(&rasterizer->flat_run);
    g_free(rasterizer->steps.items);
    g_free(rasterizer);
}

/* The records are walked as one list, so that a backdrop in one sees those before it. */
static void draw_records(struct pwr_canvas *canvas, const struct pwr_tile_params *params)
{
    const struct pwr_matrix identity = PWR_MATRIX_IDENTITY;
    pwr_scratch_borrow(params->record_count * sizeof(struct pwr_draw));
    g_autofree struct pwr_draw *draws = g_new(struct pwr_draw, params->record_count);
    struct pwr_draw_list list = {draws, .count = (uint32_t)params->record_count};
    /* Numbered from the end, since a tile that is appended to gets only the last records. */
    uint32_t label = params->labels ? params->labels->count : 0;
    for (size_t i = params->record_count; i-- > 0;) {
        const struct pwr_record *record = params->records[i];
        label -= params->labels ? record->label_count : 0;
        draws[i] =
            (struct pwr_draw){record->list.bounds, PWR_DRAW_RECORD,  .outset = record->list.outset,
                              .matrix = &identity, .record = record, .label = label};
        list.outset = MAX(list.outset, record->list.outset);
        list.follows_zoom |= record->list.follows_zoom;
    }
    struct pwr_scale scale = params->scale;
    pwr_vector origin = canvas->params.origin;
    canvas->screen =
        (struct pwr_screen){{scale.pixel_ratio, 0, 0, scale.pixel_ratio, 0, 0}, scale.zoom};
    pwr_walk_scope(&(struct pwr_scope){.canvas = canvas,
                                       .list = &list,
                                       .matrix = {scale.x, 0, 0, scale.y, -origin[X], -origin[Y]},
                                       .labels = params->labels ? params->labels->items : NULL});
}

static bool wants_body(const struct pwr_tile_params *params)
{
    return params->body &&
           !(params->extraction && pwr_tile_may_have_preview(&params->extraction->lossy_regions));
}

void pwr_raster_tile(struct pwr_rasterizer *rasterizer, const struct pwr_tile_params *params)
{
    rasterizer->tile = params;
    rasterizer->cancelled = false;
    rasterizer->stream->owner = params->cache;
    pwr_vector origin = {(double)params->column * PWR_TILE_SIZE,
                         (double)params->row * PWR_TILE_SIZE};
    struct pwr_canvas *canvas = pwr_canvas_create(
        rasterizer, &(struct pwr_canvas_params){PWR_TILE_SIZE, PWR_TILE_SIZE, origin, 1});
    pwr_canvas_set_target(canvas, params->pixels, params->area, params->append);
    draw_records(canvas, params);
    if (params->extraction)
        pwr_glyph_extraction_resolve(params->extraction, canvas);
    struct pwr_bitmap bitmap = pwr_canvas_finish(canvas);
    pwr_release(bitmap.buffer);
    pwr_object_cache_clear(rasterizer->bitmap_cache);
    for (int i = 0; i < PWR_RECENT_STRIKES; i++)
        pwr_release(g_steal_pointer(&rasterizer->recent_strikes[i]));

    struct pwr_tile_result result = {bitmap.buffer ? PWR_TILE_DRAWN : PWR_TILE_SOLID, bitmap.color};
    if (pwr_rasterizer_is_stopped(rasterizer))
        result.status = PWR_TILE_CANCELLED;
    if (rasterizer->stream->encode && wants_body(params))
        rasterizer->stream->encode(rasterizer->stream, params->body);
    rasterizer->stream->finish(rasterizer->stream,
                               result.status == PWR_TILE_DRAWN ? params->pixels : NULL, result,
                               params->done, params->user);
}
