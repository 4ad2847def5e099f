#include "client/skp/import.h"

#include "client/producer/producer.h"
#include "client/skp/file.h"
#include "client/skp/manifest.h"
#include "client/skp/picture/canvas.h"
#include "client/skp/picture/picture.h"

static const struct pwr_skp_picture *send_picture(struct pwr_skp_importer *importer,
                                                  const char *path)
{
    if (pwr_skp_failed(importer))
        return NULL;
    g_autoptr(GBytes) file = pwr_skp_load_file(path, importer->error);
    const struct pwr_skp_picture *picture = file ? pwr_skp_read_file(importer, file) : NULL;
    if (file && !picture)
        pwr_error_prefix(importer->error, "%s", path);
    pwr_skp_report_progress(importer, 1);
    importer->progress_start += importer->progress_span;
    return picture;
}

static void import_picture(struct pwr_skp_importer *importer, const char *path)
{
    const struct pwr_skp_picture *picture = send_picture(importer, path);
    if (!picture)
        return;
    struct pwr_rect cull = picture->cull;
    if (pwr_rect_is_empty(cull)) {
        pwr_fail(importer->error, PWR_ERROR_MALFORMED, "%s: the picture's cull rect is empty",
                 path);
        return;
    }
    uint32_t record = picture->record;
    if (cull.left != 0 || cull.top != 0) {
        struct pwr_skp_canvas canvas;
        pwr_skp_canvas_begin(&canvas, importer);
        pwr_skp_draw_record(&canvas, record,
                            (struct pwr_matrix){1, 0, 0, 1, -cull.left, -cull.top});
        record = pwr_skp_canvas_end(&canvas);
    }
    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.id = 1;
    layer.width = cull.right - cull.left;
    layer.height = cull.bottom - cull.top;
    layer.record_count = 1;
    layer.records = &record;
    struct pwr_commit scene = {
        .layer_count = 1, .layers = &layer, .width = layer.width, .height = layer.height};
    pwr_producer_commit(importer->producer, &scene, importer->error);
}

struct page {
    struct pwr_skp_importer *importer;
    const char *folder;
    struct pwr_skp_manifest manifest;
};

static uint32_t send_layer_picture(const struct page *page, const struct pwr_skp_layer *layer)
{
    g_autofree char *path = g_build_filename(page->folder, layer->file, NULL);
    const struct pwr_skp_picture *picture = send_picture(page->importer, path);
    return picture ? picture->record : 0;
}

static bool has_effects(const struct pwr_skp_layer *layer)
{
    return layer->filter || layer->backdrop || layer->blend_mode != PWR_BLEND_SOURCE_OVER;
}

/* `from_scene` maps the scene to the record. An outermost layer is isolated and faded anyway. */
static void draw_layer(const struct page *page, struct pwr_skp_canvas *canvas,
                       const struct pwr_skp_layer *layer, struct pwr_matrix from_scene,
                       bool outermost)
{
    if (pwr_rect_is_empty(layer->clip.rect))
        return;
    pwr_skp_save(canvas);
    pwr_skp_reset_matrix(canvas);
    pwr_skp_concat(canvas, pwr_matrix_multiply(&from_scene, &layer->transform));
    if (!pwr_rect_contains(layer->clip.rect, PWR_RECT_EVERYTHING))
        pwr_skp_write(canvas, &(struct pwr_op){.type = PWR_OP_CLIP_RRECT,
                                               .clip = {.rrect = layer->clip, .antialias = true}});

    struct pwr_op group = {.type = PWR_OP_SAVE_LAYER,
                           .paint = PWR_PAINT_DEFAULT,
                           .filter = layer->filter,
                           .layer = {.backdrop = layer->backdrop}};
    group.paint.color.alpha = outermost ? 1 : layer->opacity;
    group.paint.blend_mode = layer->blend_mode;
    /* A picture may erase or blend, which must stay within it. */
    bool isolated = layer->file || layer->isolated || layer->opacity < 1;
    if (!has_effects(layer) && (outermost || !isolated))
        group.type = PWR_OP_SAVE;
    pwr_skp_open(canvas, &group);

    if (layer->file)
        pwr_skp_write(canvas, &(struct pwr_op){.type = PWR_OP_DRAW_RECORD,
                                               .record.id = send_layer_picture(page, layer)});
    for (guint i = 0; layer->layers && i < layer->layers->len; i++)
        draw_layer(page, canvas, &g_array_index(layer->layers, struct pwr_skp_layer, i), from_scene,
                   false);
    pwr_skp_restore(canvas);
    pwr_skp_restore(canvas);
}

/* True if a layer of a commit can say all that `layer` does. */
static bool is_plain(const struct pwr_skp_layer *layer)
{
    for (int i = 0; i < 4; i++) {
        if (layer->clip.radii[i].x > 0)
            return false;
    }
    const struct pwr_matrix *m = &layer->transform;
    return layer->file && !has_effects(layer) && pwr_matrix_is_upright(m) && m->a == m->d &&
           m->a > 0 &&
           pwr_rect_contains((struct pwr_rect){0, 0, layer->size.x, layer->size.y},
                             layer->clip.rect);
}

/* Returns the id of the layer's one record, or 0 if nothing of it shows. */
static uint32_t send_layer(const struct page *page, const struct pwr_skp_layer *from,
                           struct pwr_commit_layer *layer)
{
    if (pwr_rect_is_empty(from->clip.rect))
        return 0;
    if (is_plain(from)) {
        layer->width = from->size.x;
        layer->height = from->size.y;
        layer->translation_x = from->transform.e;
        layer->translation_y = from->transform.f;
        layer->scale = from->transform.a;
        layer->clip = from->clip.rect;
        return send_layer_picture(page, from);
    }

    struct pwr_rect scene = {0, 0, (float)page->manifest.width, (float)page->manifest.height};
    struct pwr_rect bounds = pwr_irect_to_rect(pwr_rect_round_out(
        pwr_rect_intersect(pwr_matrix_map_bounds(&from->transform, from->clip.rect), scene)));
    if (pwr_rect_is_empty(bounds))
        return 0;
    layer->translation_x = bounds.left;
    layer->translation_y = bounds.top;
    layer->width = bounds.right - bounds.left;
    layer->height = bounds.bottom - bounds.top;
    struct pwr_skp_canvas canvas;
    pwr_skp_canvas_begin(&canvas, page->importer);
    draw_layer(page, &canvas, from, (struct pwr_matrix){1, 0, 0, 1, -bounds.left, -bounds.top},
               true);
    return pwr_skp_canvas_end(&canvas);
}

static void send_page(const struct page *page)
{
    const struct pwr_skp_manifest *manifest = &page->manifest;
    guint count = manifest->layers->len;
    struct pwr_commit_layer *layers = g_new(struct pwr_commit_layer, count);
    uint32_t *records = g_new(uint32_t, count);
    struct pwr_commit scene = {.layers = layers,
                               .width = manifest->width,
                               .height = manifest->height,
                               .background = manifest->background};
    page->importer->progress_span = 1.0 / MAX(manifest->picture_count, 1);
    for (guint i = 0; i < count; i++) {
        const struct pwr_skp_layer *from =
            &g_array_index(manifest->layers, struct pwr_skp_layer, i);
        struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
        layer.id = i + 1;
        layer.opacity = from->opacity;
        layer.fixed = from->fixed;
        layer.record_count = 1;
        layer.records = &records[i];
        records[i] = send_layer(page, from, &layer);
        if (records[i])
            layers[scene.layer_count++] = layer;
    }
    if (!pwr_skp_failed(page->importer))
        pwr_producer_commit(page->importer->producer, &scene, page->importer->error);
    g_free(layers);
    g_free(records);
}

static void import_page(struct pwr_skp_importer *importer, const char *manifest_path)
{
    g_autoptr(GBytes) text = pwr_skp_load_file(manifest_path, importer->error);
    if (!text)
        return;
    g_autofree char *folder = g_path_get_dirname(manifest_path);
    struct page page = {.importer = importer, .folder = folder};
    if (pwr_skp_manifest_parse(&page.manifest, text, importer->error))
        send_page(&page);
    else
        pwr_error_prefix(importer->error, "%s", manifest_path);
    pwr_skp_manifest_finish(&page.manifest);
}

bool pwr_import(const struct pwr_import_params *params, struct pwr_producer *producer,
                struct pwr_error *error)
{
    struct pwr_skp_importer importer;
    pwr_skp_importer_init(&importer, producer, error);
    importer.progress = params->progress;
    importer.progress_context = params->context;
    if (g_file_test(params->path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *path = g_build_filename(params->path, "layers.json", NULL);
        import_page(&importer, path);
    } else if (g_str_has_suffix(params->path, ".json")) {
        import_page(&importer, params->path);
    } else {
        import_picture(&importer, params->path);
    }
    pwr_skp_importer_finish(&importer);
    if (params->progress && !error->code)
        params->progress(params->context, 1);
    return !error->code;
}
