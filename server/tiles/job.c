#include "server/tiles/job.h"

#include "codec/tile/tile.h"
#include "raster/composite/view.h"

static void *create_encoder(void *unused)
{
    (void)unused;
    return pwr_tile_encoder_create();
}

static void destroy_encoder(void *encoder)
{
    pwr_tile_encoder_destroy(encoder);
}

static void *create_decoder(void *unused)
{
    (void)unused;
    return pwr_tile_decoder_create();
}

static void destroy_decoder(void *decoder)
{
    pwr_tile_decoder_destroy(decoder);
}

static struct pwr_tile_view view_of(const struct pwr_tile_job *job)
{
    return (struct pwr_tile_view){job->patch.pixels->words, job->content.width, job->content.height,
                                  PWR_TILE_SIZE};
}

/* Raw pixels take fifty times the memory, and decoding is quick, so none are kept for this. */
static void decode_base(struct pwr_tile_job *job)
{
    static const struct pwr_worker_local decoder = {create_decoder, destroy_decoder};
    struct pwr_tile_view view = view_of(job);
    struct pwr_error error = {0};
    size_t size;
    const uint8_t *data = g_bytes_get_data(job->base, &size);
    if (!pwr_tile_decode(pwr_task_local(&job->task, &decoder, NULL), data, size, &view, &error))
        g_error("cannot decode a tile of our own: %s", error.message);
}

static void start_raster(struct pwr_tile_job *job)
{
    struct pwr_pool *pool = job->context->engine->pool;
    if (job->partial && !job->base)
        pwr_patch_expand(&job->patch, pool);
    else
        job->patch.pixels = pwr_pool_take(pool);
    if (job->base)
        decode_base(job);
    job->call.params.pixels = job->patch.pixels;
    pwr_raster_call_start(&job->call, &job->task, job->context);
}

static void encode(struct pwr_tile_job *job)
{
    static const struct pwr_worker_local encoder = {create_encoder, destroy_encoder};
    if (!job->patch.pixels) {
        job->content.color = job->patch.color;
        return;
    }
    struct pwr_tile_view view = view_of(job);
    if (pwr_tile_is_solid(&view)) {
        job->content.color = view.pixels[0];
        return;
    }
    job->data = pwr_tile_encode(pwr_task_local(&job->task, &encoder, NULL), &view);
    job->hash = XXH3_128bits_withSeed(g_bytes_get_data(job->data, NULL),
                                      g_bytes_get_size(job->data), job->seed);
}

/* Runs twice: to start the raster, and when it is done. */
static void run(struct pwr_task *task)
{
    struct pwr_tile_job *job = task->user;
    struct pwr_pool *pool = job->context->engine->pool;
    const struct pwr_tile_result *result = &job->call.result;
    if (!job->patch.pixels) {
        start_raster(job);
        return;
    }
    if (result->status == PWR_TILE_SOLID)
        pwr_patch_fill(&job->patch, job->call.params.area, result->color, pool);
    job->done = result->status != PWR_TILE_CANCELLED;
    if (job->done)
        encode(job);
    pwr_patch_clear(&job->patch, 0, pool);
}

static int32_t tile_extent(float layer_extent, double scale, int32_t index)
{
    int64_t rest = pwr_snap(scale * layer_extent) - (int64_t)index * PWR_TILE_SIZE;
    return (int32_t)CLAMP(rest, 1, PWR_TILE_SIZE);
}

static int32_t pixels_in(struct pwr_irect rect)
{
    return (rect.right - rect.left) * (rect.bottom - rect.top);
}

/* Narrows the job to what has changed since an older tile, if that saves work. */
static void choose_base(struct pwr_tile_job *job, const struct pwr_tree_layer *layer)
{
    const struct pwr_tile *base = pwr_cell_find_base(job->tile->cell, job->content.serial);
    if (!base || base->content.width != job->content.width ||
        base->content.height != job->content.height)
        return;
    struct pwr_tile_params *params = &job->call.params;
    struct pwr_irect damage = pwr_irect_intersect(base->damage, params->area);
    params->append = base->content.serial >= layer->append_since;
    if (pwr_irect_is_empty(damage))
        damage = (struct pwr_irect){0, 0, 1, 1};
    if (params->append) {
        params->records += base->content.record_count;
        params->record_count -= base->content.record_count;
    } else if (2 * pixels_in(damage) > pixels_in(params->area)) {
        return;
    }
    job->partial = true;
    job->base = base->resource ? g_bytes_ref(base->resource->data) : NULL;
    job->patch.color = base->content.color;
    params->area = damage;
}

struct pwr_tile_job *pwr_tile_job_create(const struct pwr_tile_context *context,
                                         struct pwr_tile *tile, const struct pwr_tree *tree,
                                         size_t layer)
{
    const struct pwr_layer *source = &tree->scene->layers[layer];
    const struct pwr_cell *cell = tile->cell;
    double scale = cell->tiling->scale;
    struct pwr_irect area = {0, 0, tile_extent(source->width, scale, cell->column),
                             tile_extent(source->height, scale, cell->row)};
    struct pwr_tile_job *job = g_new(struct pwr_tile_job, 1);
    *job = (struct pwr_tile_job){
        .task = {.run = run, .user = job},
        .link = {.data = job},
        .tile = pwr_tile_retain(tile),
        .context = context,
        .tree = pwr_retain(tree),
        .seed = cell->tiling->store->seed,
        .patch = {.cell = {0, 0, PWR_TILE_SIZE, PWR_TILE_SIZE}, .area = area},
        .call.params = {.records = source->records,
                        .record_count = source->record_count,
                        .scale = scale,
                        .column = cell->column,
                        .row = cell->row,
                        .area = area},
        .content = {.width = area.right,
                    .height = area.bottom,
                    .serial = tree->serial,
                    .record_count = source->record_count},
    };
    choose_base(job, &tree->layers[layer]);
    tile->job = job;
    cell->tiling->store->memory.jobs++;
    cell->tiling->store->server_memory->jobs++;
    return job;
}

void pwr_tile_job_finish(struct pwr_tile_job *job)
{
    struct pwr_tile *tile = job->tile;
    struct pwr_store *store = tile->cell->tiling->store;
    store->memory.jobs--;
    store->server_memory->jobs--;
    tile->job = NULL;
    if (job->done)
        pwr_tile_set_ready(tile, &job->content, job->data, job->hash);
    pwr_tile_release(tile);
    if (job->base)
        g_bytes_unref(job->base);
    pwr_release(job->tree);
    g_free(job);
}
