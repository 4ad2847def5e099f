#include "codec/skp/import.h"

#include <string.h>
#include <zstd.h>

#include "codec/producer/producer.h"
#include "codec/skp/canvas.h"
#include "codec/skp/manifest.h"
#include "codec/skp/picture.h"

#define MOST_PICTURE_BYTES (1U << 31) /* once decompressed */

static GBytes *decompress(GBytes *file, struct pwr_error *error)
{
    ZSTD_inBuffer input = {g_bytes_get_data(file, NULL), g_bytes_get_size(file), 0};
    unsigned long long stated = ZSTD_getFrameContentSize(input.src, input.size);
    size_t first_size = stated < MOST_PICTURE_BYTES ? stated + 1 : 4 * input.size;
    ZSTD_outBuffer output = {0};
    ZSTD_DCtx *context = ZSTD_createDCtx();
    for (size_t missing = 1; !error->code && (missing > 0 || input.pos < input.size);) {
        if (output.pos == output.size) {
            output.size = MIN(MAX(first_size, 2 * output.size), MOST_PICTURE_BYTES);
            output.dst = g_realloc(output.dst, output.size);
        }
        missing = ZSTD_decompressStream(context, &output, &input);
        if (ZSTD_isError(missing))
            pwr_fail(error, PWR_ERROR_MALFORMED, "zstd: %s", ZSTD_getErrorName(missing));
        else if (output.pos == MOST_PICTURE_BYTES)
            pwr_fail(error, PWR_ERROR_LIMIT, "the picture is over the limit of 2 GB");
        else if (missing > 0 && input.pos == input.size && output.pos < output.size)
            pwr_fail(error, PWR_ERROR_MALFORMED, "the file is truncated");
    }
    ZSTD_freeDCtx(context);
    if (!error->code)
        return g_bytes_new_take(output.dst, output.pos);
    g_free(output.dst);
    return NULL;
}

/* Failures name the file. */
static GBytes *load(const char *path, struct pwr_error *error)
{
    char *bytes;
    size_t size;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &bytes, &size, &failure)) {
        pwr_fail(error,
                 failure->code == G_FILE_ERROR_NOENT ? PWR_ERROR_NOT_FOUND : PWR_ERROR_SYSTEM, "%s",
                 failure->message);
        return NULL;
    }
    g_autoptr(GBytes) file = g_bytes_new_take(bytes, size);
    if (size < 4 || memcmp(bytes, &(uint32_t){GUINT32_TO_LE(ZSTD_MAGICNUMBER)}, 4) != 0)
        return g_steal_pointer(&file);
    GBytes *picture = decompress(file, error);
    if (!picture)
        pwr_error_prefix(error, "%s", path);
    return picture;
}

static const struct pwr_skp_picture *send_picture(struct pwr_skp_importer *importer,
                                                  const char *path)
{
    g_autoptr(GBytes) file = load(path, importer->error);
    const struct pwr_skp_picture *picture = file ? pwr_skp_read_file(importer, file) : NULL;
    if (file && !picture)
        pwr_error_prefix(importer->error, "%s", path);
    pwr_skp_report_progress(importer, 1);
    return picture;
}

/* For a placement that a layer cannot have: it goes into a record, which a plain layer holds. */
static uint32_t place_in_record(struct pwr_skp_importer *importer, const struct pwr_skp_layer *from,
                                uint32_t picture, struct pwr_commit_layer *layer)
{
    struct pwr_rect bounds =
        pwr_irect_to_rect(pwr_rect_round_out(pwr_matrix_map_bounds(&from->transform, from->clip)));
    layer->translation_x = bounds.left;
    layer->translation_y = bounds.top;
    layer->width = bounds.right - bounds.left;
    layer->height = bounds.bottom - bounds.top;

    struct pwr_skp_canvas canvas;
    pwr_skp_canvas_begin(&canvas, importer);
    pwr_skp_concat(&canvas, (struct pwr_matrix){1, 0, 0, 1, -bounds.left, -bounds.top});
    pwr_skp_concat(&canvas, from->transform);
    pwr_skp_write(&canvas, &(struct pwr_op){.type = PWR_OP_CLIP_RECT,
                                            .clip = {.rect = from->clip, .antialias = true}});
    pwr_skp_write(&canvas, &(struct pwr_op){.type = PWR_OP_DRAW_RECORD, .record.id = picture});
    return pwr_skp_canvas_end(&canvas);
}

/* `record` holds the picture's id, and may be given another. The layer points to it. */
static struct pwr_commit_layer place(struct pwr_skp_importer *importer,
                                     const struct pwr_skp_layer *from, uint32_t id,
                                     uint32_t *record)
{
    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.id = id;
    layer.opacity = from->opacity;
    layer.fixed = from->fixed;
    layer.record_count = 1;
    layer.records = record;

    const struct pwr_matrix *m = &from->transform;
    if (pwr_matrix_is_upright(m) && m->a == m->d && m->a > 0 &&
        pwr_rect_contains((struct pwr_rect){0, 0, from->size.x, from->size.y}, from->clip)) {
        layer.width = from->size.x;
        layer.height = from->size.y;
        layer.translation_x = m->e;
        layer.translation_y = m->f;
        layer.scale = m->a;
        layer.clip = from->clip;
    } else {
        *record = place_in_record(importer, from, *record, &layer);
    }
    return layer;
}

static void commit(struct pwr_skp_importer *importer, const struct pwr_commit *scene)
{
    if (!pwr_skp_failed(importer))
        pwr_producer_commit(importer->producer, scene, importer->error);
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
    struct pwr_skp_layer whole = {.size = {cull.right, cull.bottom},
                                  .transform = {1, 0, 0, 1, -cull.left, -cull.top},
                                  .clip = cull,
                                  .opacity = 1};
    uint32_t record = picture->record;
    struct pwr_commit_layer layer = place(importer, &whole, 1, &record);
    commit(importer, &(struct pwr_commit){.layer_count = 1,
                                          .layers = &layer,
                                          .width = cull.right - cull.left,
                                          .height = cull.bottom - cull.top});
}

static void import_layers(struct pwr_skp_importer *importer, const char *folder,
                          const struct pwr_skp_manifest *manifest)
{
    guint count = manifest->layers->len;
    g_autofree struct pwr_commit_layer *layers = g_new(struct pwr_commit_layer, count);
    g_autofree uint32_t *records = g_new(uint32_t, count);
    struct pwr_commit scene = {.layers = layers,
                               .width = manifest->width,
                               .height = manifest->height,
                               .background = manifest->background};
    for (guint i = 0; i < count; i++) {
        const struct pwr_skp_layer *layer =
            &g_array_index(manifest->layers, struct pwr_skp_layer, i);
        if (pwr_rect_is_empty(layer->clip))
            continue;
        importer->progress_start = (double)i / count;
        importer->progress_span = 1.0 / count;
        g_autofree char *path = g_build_filename(folder, layer->file, NULL);
        const struct pwr_skp_picture *picture = send_picture(importer, path);
        if (!picture)
            return;
        records[i] = picture->record;
        layers[scene.layer_count++] = place(importer, layer, i + 1, &records[i]);
    }
    commit(importer, &scene);
}

static void import_page(struct pwr_skp_importer *importer, const char *manifest_path)
{
    g_autoptr(GBytes) text = load(manifest_path, importer->error);
    if (!text)
        return;
    g_autofree char *folder = g_path_get_dirname(manifest_path);
    struct pwr_skp_manifest manifest;
    if (pwr_skp_manifest_parse(&manifest, text, importer->error))
        import_layers(importer, folder, &manifest);
    else
        pwr_error_prefix(importer->error, "%s", manifest_path);
    pwr_skp_manifest_finish(&manifest);
}

bool pwr_import(const struct pwr_import_params *params, struct pwr_producer *producer,
                struct pwr_error *error)
{
    struct pwr_skp_importer importer;
    pwr_skp_importer_init(&importer, params, producer, error);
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
