#include "client/skp/import.h"

#include "client/producer/producer.h"
#include "client/skp/file.h"
#include "client/skp/page/page.h"
#include "client/skp/picture/canvas.h"
#include "client/skp/picture/picture.h"

static void import_picture(struct pwr_skp_importer *importer, const char *path)
{
    g_autoptr(GBytes) file = pwr_skp_load_file(path, importer->error);
    if (!file)
        return;
    const struct pwr_skp_picture *picture = pwr_skp_read_file(importer, file);
    if (!picture) {
        pwr_error_prefix(importer->error, "%s", path);
        return;
    }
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

static GBytes *load_beside(void *folder, const char *name, struct pwr_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return pwr_skp_load_file(path, error);
}

static void import_page(struct pwr_skp_importer *importer, const char *manifest_path)
{
    g_autoptr(GBytes) text = pwr_skp_load_file(manifest_path, importer->error);
    if (!text)
        return;
    g_autofree char *folder = g_path_get_dirname(manifest_path);
    struct pwr_skp_manifest manifest;
    if (pwr_skp_manifest_parse(&manifest, text, importer->error))
        pwr_skp_send_page(importer, &manifest, (struct pwr_skp_files){load_beside, folder});
    else
        pwr_error_prefix(importer->error, "%s", manifest_path);
    pwr_skp_manifest_finish(&manifest);
}

bool pwr_import(const struct pwr_import_params *params, struct pwr_producer *producer,
                struct pwr_error *error)
{
    struct pwr_skp_importer importer;
    pwr_skp_importer_init(&importer, producer, NULL, error);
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
