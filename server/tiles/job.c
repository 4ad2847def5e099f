#include "server/tiles/job.h"

#include "codec/scene/blend.h"
#include "codec/scene/view.h"
#include "codec/tile/tile.h"

static void *create_encoder(void *unused)
{
    (void)unused;
    return pwr_tile_encoder_create();
}

struct pwr_tile_encoder *pwr_task_tile_encoder(struct pwr_task *task)
{
    static const struct pwr_worker_local encoder = {create_encoder,
                                                    (GDestroyNotify)pwr_tile_encoder_destroy};
    return pwr_task_local(task, &encoder, NULL);
}

static struct pwr_tile_view view_of(const struct pwr_tile_job *job)
{
    return (struct pwr_tile_view){job->patch.pixels->words, job->content.width, job->content.height,
                                  PWR_TILE_SIZE};
}

static void start_raster(struct pwr_tile_job *job)
{
    struct pwr_pool *pool = job->context->engine->pool;
    if (job->partial && !job->base)
        pwr_patch_expand(&job->patch, pool);
    else
        job->patch.pixels = pwr_pool_take(pool);
    /* Raw pixels take fifty times the memory, and decoding is quick, so none are kept for this. */
    struct pwr_tile_view view = view_of(job);
    if (job->base)
        pwr_tile_decode_own(pwr_task_tile_encoder(&job->task), job->base, &view);
    job->call.params.pixels = job->patch.pixels;
    /* Partial raster and deltas need the pixels themselves. */
    job->body = (struct pwr_tile_body){view.width, view.height, .thorough = job->thorough};
    job->call.params.body = job->partial || job->versions[0].encoding ? NULL : &job->body;
    pwr_raster_call_start(&job->call, &job->task, job->context);
}

static void make_forms(struct pwr_tile_job *job, const struct pwr_tile_source *source)
{
    struct pwr_tile_encoder *encoder = pwr_task_tile_encoder(&job->task);
    struct pwr_tile_forms *forms = &job->forms;
    forms->exact = pwr_tile_encode(encoder, source, job->seed);
    forms->preview = pwr_tile_encode_preview(encoder, source, forms->exact);
    /* If a delta from one version is too large, one from an older version would be too. */
    for (int i = 0; i < PWR_MAX_DELTAS && job->versions[i].encoding; i++) {
        forms->deltas[i] = (struct pwr_delta){
            job->versions[i].base,
            pwr_tile_encode_delta(encoder, source, forms->exact, job->versions[i].encoding)};
        if (!forms->deltas[i].encoding)
            break;
    }
    job->content.redraw = job->extraction.cheap_to_redraw && !job->partial &&
                          (source->glyphs.count > 0 || forms->preview);
}

static void encode(struct pwr_tile_job *job)
{
    uint32_t flat_row[PWR_TILE_SIZE];
    struct pwr_tile_source source = {{flat_row, job->content.width, job->content.height, 0},
                                     .lossy_regions = &job->extraction.lossy_regions,
                                     .thorough = job->thorough,
                                     .body = job->body.bytes ? &job->body : NULL};
    if (job->patch.pixels)
        source.background = view_of(job);
    else
        pwr_row_fill(flat_row, PWR_TILE_SIZE, job->patch.color);
    if (job->extraction.glyphs.count == 0 && !source.body &&
        pwr_tile_is_solid(&source.background)) {
        job->content.color = source.background.pixels[0];
        return;
    }

    int64_t start = pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    pwr_atlas_place(job->atlas, &job->extraction, &source.glyphs);
    make_forms(job, &source);
    pwr_atlas_done(job->atlas);
    g_free(source.glyphs.items);
    job->encode_nanoseconds = pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

/* Runs twice: to start the raster, and when it is done. */
static void run(struct pwr_task *task)
{
    struct pwr_tile_job *job = task->user;
    struct pwr_pool *pool = job->context->engine->pool;
    const struct pwr_tile_result *result = &job->call.result;
    if (!job->patch.pixels) {
        task->stage = PWR_STAGE_ENCODE;
        start_raster(job);
        return;
    }
    if (result->status == PWR_TILE_SOLID)
        pwr_patch_fill(&job->patch, job->call.params.area, result->color, pool);
    job->done = result->status != PWR_TILE_CANCELLED;
    if (job->done)
        encode(job);
    pwr_glyph_extraction_finish(&job->extraction);
    pwr_tile_body_finish(&job->body);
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
    if (!base || base->content.redraw || base->content.width != job->content.width ||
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
    job->base = base->resource ? pwr_retain(base->resource->encoding) : NULL;
    job->patch.color = base->content.color;
    /* The raster draws whole blocks, and extracts the glyphs in them. */
    const int32_t rest = BLOCK_SIZE - 1;
    params->area = pwr_irect_intersect((struct pwr_irect){damage.left & ~rest, damage.top & ~rest,
                                                          (damage.right + rest) & ~rest,
                                                          (damage.bottom + rest) & ~rest},
                                       params->area);
}

/* The cell lists its tiles newest first. Those that viewers show or await have users. */
static void find_versions(struct pwr_tile_job *job)
{
    int count = 0;
    for (const struct pwr_tile *tile = job->tile->cell->tiles; tile && count < PWR_MAX_DELTAS;
         tile = tile->next) {
        if (tile->resource && tile->users > 0 && tile->last < job->content.serial)
            job->versions[count++] =
                (struct pwr_delta){tile->resource->id, pwr_retain(tile->resource->encoding)};
    }
}

struct pwr_tile_job *pwr_tile_job_create(const struct pwr_tile_context *context,
                                         struct pwr_tile *tile, const struct pwr_tree *tree,
                                         size_t layer)
{
    const struct pwr_layer *source = &tree->scene->layers[layer];
    const struct pwr_cell *cell = tile->cell;
    struct pwr_scale scale = cell->tiling->scale;
    struct pwr_irect area = {0, 0, tile_extent(source->width, scale.x, cell->column),
                             tile_extent(source->height, scale.y, cell->row)};
    struct pwr_tile_job *job = g_new(struct pwr_tile_job, 1);
    *job = (struct pwr_tile_job){
        .task = {.run = run, .user = job, .stage = PWR_STAGE_RASTER},
        .link = {.data = job},
        .tile = pwr_tile_retain(tile),
        .context = context,
        .tree = pwr_retain(tree),
        .atlas = cell->tiling->store->atlas,
        .extraction = {.extent = area},
        .seed = cell->tiling->store->seed,
        .patch = {.cell = {0, 0, PWR_TILE_SIZE, PWR_TILE_SIZE}, .area = area},
        .call.params = {.records = source->records,
                        .record_count = source->record_count,
                        .labels = source->labels,
                        .scale = scale,
                        .column = cell->column,
                        .row = cell->row,
                        .area = area,
                        .extraction = &job->extraction},
        .content = {.width = area.right,
                    .height = area.bottom,
                    .serial = tree->serial,
                    .record_count = source->record_count},
    };
    choose_base(job, &tree->layers[layer]);
    find_versions(job);
    tile->job = job;
    cell->tiling->store->memory.jobs++;
    cell->tiling->store->server_memory->jobs++;
    return job;
}

void pwr_tile_job_finish(struct pwr_tile_job *job)
{
    struct pwr_tile *tile = job->tile;
    struct pwr_tile_store *store = tile->cell->tiling->store;
    store->memory.jobs--;
    store->server_memory->jobs--;
    tile->job = NULL;
    tile->too_large = job->call.exhausted;
    if (job->done)
        pwr_tile_set_ready(tile, &job->content, &job->forms);
    pwr_tile_release(tile);
    pwr_glyph_extraction_finish(&job->extraction);
    pwr_tile_body_finish(&job->body);
    pwr_release(job->base);
    for (int i = 0; i < PWR_MAX_DELTAS; i++)
        pwr_release(job->versions[i].encoding);
    pwr_release(job->tree);
    g_free(job);
}
