#include "client/skp/page/patch.h"

#include "client/skp/picture/canvas.h"

static struct pwr_irect overlap(struct pwr_irect rect, const struct pwr_commit_layer *layer)
{
    struct pwr_matrix to_scene = {layer->scale,        0, 0, layer->scale, layer->translation_x,
                                  layer->translation_y};
    struct pwr_rect shown =
        pwr_rect_intersect(layer->clip, (struct pwr_rect){0, 0, layer->width, layer->height});
    if (layer->record_count == 0 || pwr_rect_is_empty(shown))
        return (struct pwr_irect){0};
    return pwr_irect_intersect(rect, pwr_rect_round_out(pwr_matrix_map_bounds(&to_scene, shown)));
}

GArray *pwr_skp_place_patches(const GArray *patches, const struct pwr_commit_layer *layers,
                              guint layer_count)
{
    GArray *placed = g_array_new(false, false, sizeof(struct pwr_skp_patch));
    for (guint i = 0; i < patches->len; i++) {
        struct pwr_skp_patch patch = g_array_index(patches, struct pwr_skp_patch, i);
        for (guint at = patch.after + 1; at < layer_count; at++)
            if (layers[at].fixed == layers[patch.after].fixed &&
                !pwr_irect_is_empty(overlap(patch.rect, &layers[at])))
                patch.after = at;
        g_array_append_val(placed, patch);

        /* A layer that scrolls differently has to stay in front, so it gets a patch of its own. */
        for (guint at = patch.after + 1; at < layer_count; at++) {
            struct pwr_skp_patch part = {overlap(patch.rect, &layers[at]), at};
            if (!pwr_irect_is_empty(part.rect))
                g_array_append_val(placed, part);
        }
    }
    return placed;
}

static const struct pwr_image *crop(struct pwr_skp_importer *importer,
                                    const struct pwr_image *screenshot, struct pwr_irect rect)
{
    int32_t width = rect.right - rect.left;
    int32_t height = rect.bottom - rect.top;
    size_t row_size = (size_t)width * sizeof(uint32_t);
    size_t size = row_size * (size_t)height;
    uint8_t *rows = g_malloc(size);
    const uint32_t *from = pwr_image_level(screenshot, 0)->words + rect.left;
    for (int32_t y = 0; y < height; y++)
        memcpy(rows + (size_t)y * row_size,
               from + (size_t)(rect.top + y) * (size_t)screenshot->width, row_size);
    g_autoptr(GBytes) pixels = g_bytes_new_take(rows, size);

    /* The same pixels must be the same image, or every frame of a live page would send them. */
    XXH128_hash_t content = XXH3_128bits_withSeed(rows, size, ~(uint64_t)width);
    const struct pwr_image *image = pwr_skp_find_shared(importer, content);
    if (image)
        return image;
    struct pwr_image_params params = {PWR_IMAGE_RGBA_PREMULTIPLIED, width, height, pixels,
                                      UINT64_MAX};
    image = pwr_skp_own(importer, pwr_image_create(&params, NULL, importer->error));
    if (image && importer->cache)
        pwr_skp_cache_add(importer->cache, content, image, 1);
    return image;
}

uint32_t pwr_skp_send_patch(struct pwr_skp_importer *importer, const struct pwr_image *screenshot,
                            struct pwr_irect rect)
{
    struct pwr_op op = {.type = PWR_OP_DRAW_IMAGE_RECT, .paint = PWR_PAINT_DEFAULT};
    struct pwr_rect whole = {0, 0, (float)(rect.right - rect.left),
                             (float)(rect.bottom - rect.top)};
    op.paint.antialias = false;
    op.image = (struct pwr_image_draw){
        .image = crop(importer, screenshot, rect),
        .sampling = {.filter = PWR_TEXEL_LINEAR, .mipmap = PWR_MIPMAP_LINEAR},
        .source = whole,
        .destination = whole};
    struct pwr_skp_canvas canvas;
    pwr_skp_canvas_begin(&canvas, importer);
    pwr_skp_write(&canvas, &op);
    return pwr_skp_canvas_end(&canvas);
}
