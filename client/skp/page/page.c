#include "client/skp/page/page.h"

#include "client/skp/page/patch.h"
#include "client/skp/picture/canvas.h"
#include "client/skp/picture/picture.h"

struct page {
    struct pwr_skp_importer *importer;
    const struct pwr_skp_manifest *manifest;
    struct pwr_skp_files files;
    guint index;     /* of the outermost layer that is being sent */
    GArray *patches; /* struct pwr_skp_patch */
};

/* A picture's record, for as long as the cache keeps it. */
struct cached_picture {
    struct pwr_object object;
    struct pwr_producer *producer;
    uint32_t record;
};

static void finish_cached_picture(void *object)
{
    struct cached_picture *picture = object;
    pwr_producer_delete_record(picture->producer, picture->record);
}

static uint32_t read_picture(struct pwr_skp_importer *importer, GBytes *file)
{
    const struct pwr_skp_picture *picture = pwr_skp_read_file(importer, file);
    return picture ? picture->record : 0;
}

static uint32_t read_picture_once(struct pwr_skp_importer *importer, GBytes *file)
{
    XXH128_hash_t content = XXH3_128bits_withSeed(g_bytes_get_data(file, NULL),
                                                  g_bytes_get_size(file), PWR_SKP_SCOPE_PICTURE);
    struct cached_picture *picture = pwr_skp_cache_find(importer->cache, content);
    if (picture)
        return picture->record;
    uint32_t record = read_picture(importer, file);
    if (!record)
        return 0;
    for (guint i = 0; i < importer->records->len; i++)
        if (g_array_index(importer->records, uint32_t, i) == record)
            g_array_remove_index_fast(importer->records, i);
    picture = pwr_skp_own(importer, pwr_object_create(sizeof *picture, finish_cached_picture));
    picture->producer = importer->producer;
    picture->record = record;
    pwr_skp_cache_add(importer->cache, content, picture, 1);
    return record;
}

static uint32_t send_picture(const struct page *page, const char *name)
{
    struct pwr_skp_importer *importer = page->importer;
    g_autoptr(GBytes) file = page->files.load(page->files.user, name, importer->error);
    if (!file)
        return 0;
    uint32_t record = (importer->cache ? read_picture_once : read_picture)(importer, file);
    if (!record && !(page->manifest->screenshot && pwr_skp_recover(importer)))
        pwr_error_prefix(importer->error, "%s", name);
    pwr_skp_report_progress(importer, 1);
    importer->progress_start += importer->progress_span;
    return record;
}

static uint32_t send_color_or_notes(const struct page *page, const struct pwr_skp_layer *layer)
{
    struct pwr_skp_canvas canvas;
    pwr_skp_canvas_begin(&canvas, page->importer);
    struct pwr_op fill = {.type = PWR_OP_DRAW_COLOR, .paint = PWR_PAINT_DEFAULT};
    fill.paint.color = layer->color;
    if (layer->kind == PWR_SKP_LAYER_COLOR)
        pwr_skp_write(&canvas, &fill);
    for (guint i = 0; layer->notes && i < layer->notes->len; i++)
        pwr_skp_write(&canvas, &g_array_index(layer->notes, struct pwr_op, i));
    return pwr_skp_canvas_end(&canvas);
}

/* The part of `area`, in the scene, that the layer can cover. */
static struct pwr_rect narrow(struct pwr_rect area, const struct pwr_skp_layer *layer)
{
    return pwr_rect_intersect(area, pwr_matrix_map_bounds(&layer->transform, layer->clip.rect));
}

/* The record of a layer that is no group, or 0 if a patch over `area` takes its place. */
static uint32_t send_content(const struct page *page, const struct pwr_skp_layer *layer,
                             struct pwr_rect area)
{
    if (pwr_skp_failed(page->importer))
        return 0;
    if (layer->kind == PWR_SKP_LAYER_COLOR || layer->kind == PWR_SKP_LAYER_NOTES)
        return send_color_or_notes(page, layer);
    uint32_t record = layer->file ? send_picture(page, layer->file) : 0;
    struct pwr_skp_patch patch = {pwr_rect_round_out(area), page->index};
    if (!record && !pwr_rect_is_empty(area))
        g_array_append_val(page->patches, patch);
    return record;
}

static bool has_effects(const struct pwr_skp_layer *layer)
{
    return layer->filter || layer->backdrop || layer->blend_mode != PWR_BLEND_SOURCE_OVER;
}

/* `from_scene` maps the scene to the record. An outermost layer is isolated and faded anyway. */
static void draw_layer(const struct page *page, struct pwr_skp_canvas *canvas,
                       const struct pwr_skp_layer *layer, struct pwr_matrix from_scene,
                       struct pwr_rect area, bool outermost)
{
    if (pwr_rect_is_empty(layer->clip.rect))
        return;
    area = narrow(area, layer);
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

    uint32_t record = layer->layers ? 0 : send_content(page, layer, area);
    if (record)
        pwr_skp_write(canvas, &(struct pwr_op){.type = PWR_OP_DRAW_RECORD, .record.id = record});
    for (guint i = 0; layer->layers && i < layer->layers->len; i++)
        draw_layer(page, canvas, &g_array_index(layer->layers, struct pwr_skp_layer, i), from_scene,
                   area, false);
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
    return !layer->layers && !has_effects(layer) && pwr_matrix_is_upright(m) && m->a == m->d &&
           m->a > 0 &&
           pwr_rect_contains((struct pwr_rect){0, 0, layer->size.x, layer->size.y},
                             layer->clip.rect);
}

static void place(struct pwr_commit_layer *layer, struct pwr_irect bounds)
{
    layer->translation_x = bounds.left;
    layer->translation_y = bounds.top;
    layer->width = (float)(bounds.right - bounds.left);
    layer->height = (float)(bounds.bottom - bounds.top);
}

/* Returns the id of the layer's one record, or 0 if nothing of it shows. */
static uint32_t send_layer(const struct page *page, const struct pwr_skp_layer *from,
                           struct pwr_commit_layer *layer)
{
    if (pwr_rect_is_empty(from->clip.rect))
        return 0;
    struct pwr_rect scene = {0, 0, (float)page->manifest->width, (float)page->manifest->height};
    struct pwr_rect area = narrow(scene, from);
    if (is_plain(from)) {
        layer->width = from->size.x;
        layer->height = from->size.y;
        layer->translation_x = from->transform.e;
        layer->translation_y = from->transform.f;
        layer->scale = from->transform.a;
        layer->clip = from->clip.rect;
        /* Viewers would take it for an overlay, and could never pan to the rest of it. */
        if (pwr_rect_contains(area, scene))
            layer->fixed = false;
        return send_content(page, from, area);
    }

    if (pwr_rect_is_empty(area))
        return 0;
    place(layer, pwr_rect_round_out(area));
    struct pwr_skp_canvas canvas;
    pwr_skp_canvas_begin(&canvas, page->importer);
    draw_layer(page, &canvas, from,
               (struct pwr_matrix){1, 0, 0, 1, -layer->translation_x, -layer->translation_y}, area,
               true);
    return pwr_skp_canvas_end(&canvas);
}

/* A scene's layers while they are gathered. Each has at most one record, and the ids differ. */
struct layer_list {
    GArray *layers;  /* struct pwr_commit_layer */
    GArray *records; /* one for each layer */
    GHashTable *ids;
};

static void add_layer(struct layer_list *list, struct pwr_commit_layer layer, uint32_t record)
{
    if (!record)
        return;
    /* The id only lets the server keep a layer's tiles, so any other will do. */
    if (!layer.id || !g_hash_table_add(list->ids, GUINT_TO_POINTER(layer.id)))
        layer.id = PWR_SKP_MAX_LAYER_ID + 1 + list->layers->len;
    layer.record_count = 1;
    g_array_append_val(list->layers, layer);
    g_array_append_val(list->records, record);
}

static const struct pwr_image *load_screenshot(const struct page *page)
{
    struct pwr_error *error = page->importer->error;
    const char *name = page->manifest->screenshot;
    g_autoptr(GBytes) file = page->files.load(page->files.user, name, error);
    if (!file)
        return NULL;
    struct pwr_image_params params = {
        .format = PWR_IMAGE_ENCODED, .data = file, .max_pixels = 1U << 28};
    const struct pwr_image *image =
        pwr_skp_own(page->importer, pwr_image_create(&params, NULL, error));
    if (image && pwr_image_decode(image, error))
        return image;
    pwr_error_prefix(error, "%s", name);
    return NULL;
}

static void add_patch(const struct page *page, struct layer_list *list,
                      const struct pwr_image *screenshot, struct pwr_irect rect, bool fixed)
{
    rect =
        pwr_irect_intersect(rect, (struct pwr_irect){0, 0, screenshot->width, screenshot->height});
    if (pwr_irect_is_empty(rect))
        return;
    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.fixed = fixed;
    place(&layer, rect);
    add_layer(list, layer, pwr_skp_send_patch(page->importer, screenshot, rect));
}

static void commit(const struct page *page, const struct pwr_commit_layer *layers,
                   const uint32_t *records, guint count)
{
    g_autoptr(GArray) patches = pwr_skp_place_patches(page->patches, layers, count);
    const struct pwr_image *screenshot = patches->len > 0 ? load_screenshot(page) : NULL;
    struct layer_list list = {g_array_new(false, false, sizeof *layers),
                              g_array_new(false, false, sizeof *records),
                              g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < count; i++) {
        add_layer(&list, layers[i], records[i]);
        for (guint at = 0; screenshot && at < patches->len; at++) {
            struct pwr_skp_patch patch = g_array_index(patches, struct pwr_skp_patch, at);
            if (patch.after == i)
                add_patch(page, &list, screenshot, patch.rect, layers[i].fixed);
        }
    }
    for (guint i = 0; i < list.layers->len; i++)
        g_array_index(list.layers, struct pwr_commit_layer, i).records =
            &g_array_index(list.records, uint32_t, i);

    struct pwr_commit scene = {.layer_count = list.layers->len,
                               .layers = (void *)list.layers->data,
                               .width = page->manifest->width,
                               .height = page->manifest->height,
                               .background = page->manifest->background};
    if (!pwr_skp_failed(page->importer))
        pwr_producer_commit(page->importer->producer, &scene, page->importer->error);
    g_array_unref(list.layers);
    g_array_unref(list.records);
    g_hash_table_unref(list.ids);
}

void pwr_skp_send_page(struct pwr_skp_importer *importer, const struct pwr_skp_manifest *manifest,
                       struct pwr_skp_files files)
{
    g_autoptr(GArray) patches = g_array_new(false, false, sizeof(struct pwr_skp_patch));
    struct page page = {
        .importer = importer, .manifest = manifest, .files = files, .patches = patches};
    guint count = manifest->layers->len;
    struct pwr_commit_layer *layers = g_new0(struct pwr_commit_layer, count);
    uint32_t *records = g_new0(uint32_t, count);
    importer->progress_span = 1.0 / MAX(manifest->picture_count, 1);
    for (; page.index < count; page.index++) {
        const struct pwr_skp_layer *from =
            &g_array_index(manifest->layers, struct pwr_skp_layer, page.index);
        struct pwr_commit_layer *layer = &layers[page.index];
        *layer = PWR_COMMIT_LAYER_DEFAULT;
        layer->id = from->id ? from->id : page.index + 1;
        layer->opacity = from->opacity;
        layer->fixed = from->fixed;
        records[page.index] = send_layer(&page, from, layer);
        /* Notes cover no patch. */
        layer->record_count = records[page.index] && !from->notes;
    }
    if (!pwr_skp_failed(importer))
        commit(&page, layers, records, count);
    g_free(layers);
    g_free(records);
}
