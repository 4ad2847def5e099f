#include "codec/paint/model/record.h"

#include "codec/paint/model/bounds.h"
#include "codec/paint/model/record_storage.h"

struct pwr_matrix pwr_matrix_between(struct pwr_rect from, struct pwr_rect to)
{
    double x = ((double)to.right - to.left) / ((double)from.right - from.left);
    double y = ((double)to.bottom - to.top) / ((double)from.bottom - from.top);
    return (struct pwr_matrix){x, 0, 0, y, to.left - from.left * x, to.top - from.top * y};
}

bool pwr_image_draw_fit(struct pwr_image_draw *draw)
{
    struct pwr_rect whole = {0, 0, (float)draw->image->width, (float)draw->image->height};
    struct pwr_rect source = pwr_rect_intersect(draw->source, whole);
    if (pwr_rect_is_empty(source) || pwr_rect_is_empty(draw->destination))
        return false;
    if (pwr_rect_contains(whole, draw->source))
        return true;
    struct pwr_matrix matrix = pwr_matrix_between(draw->source, draw->destination);
    struct pwr_point start =
        pwr_matrix_map_point(&matrix, (struct pwr_point){source.left, source.top});
    struct pwr_point end =
        pwr_matrix_map_point(&matrix, (struct pwr_point){source.right, source.bottom});
    draw->source = source;
    draw->destination =
        pwr_rect_intersect((struct pwr_rect){start.x, start.y, end.x, end.y}, draw->destination);
    return !pwr_rect_is_empty(draw->destination);
}

/* Finds the images under the draws of one record. */
struct image_search {
    struct pwr_record_storage *storage;
    GHashTable *places;   /* from an image to 1 + its place in the storage */
    struct pwr_rect area; /* that the draw in hand can change */
};

static void add_image(struct image_search *search, const struct pwr_image *image,
                      struct pwr_rect bounds)
{
    struct pwr_record_storage *storage = search->storage;
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(search->places, image));
    if (place) {
        struct pwr_image_use *use = &storage->images.items[place - 1];
        use->bounds = pwr_rect_join(use->bounds, bounds);
        return;
    }
    struct pwr_image_use *use = pwr_storage_push(storage, &storage->images);
    if (!use)
        return;
    *use = (struct pwr_image_use){image, bounds};
    g_hash_table_insert(search->places, (void *)image, GSIZE_TO_POINTER(storage->images.count));
}

/* With no matrix, the record's images could land anywhere in the area. */
static void search_record(struct image_search *search, const struct pwr_record *record,
                          const struct pwr_matrix *matrix)
{
    for (uint32_t i = 0; i < record->image_count; i++) {
        const struct pwr_image_use *use = &record->images[i];
        struct pwr_rect bounds = matrix ? pwr_bounds_map(matrix, use->bounds) : search->area;
        add_image(search, use->image, pwr_bounds_intersect(bounds, search->area));
    }
}

static void search_shader(struct image_search *search, const struct pwr_shader *shader)
{
    if (shader && shader->kind == PWR_SHADER_IMAGE)
        add_image(search, shader->image, search->area);
    else if (shader && shader->kind == PWR_SHADER_RECORD)
        search_record(search, shader->record.link.record, NULL);
}

static void search_filter(struct image_search *search, const struct pwr_image_filter *filter)
{
    if (!filter)
        return;
    if (filter->kind == PWR_FILTER_SHADER)
        search_shader(search, filter->shader);
    else if (filter->kind == PWR_FILTER_RECORD)
        search_record(search, filter->record.record, NULL);
    for (uint32_t i = 0; i < filter->input_count; i++)
        search_filter(search, filter->inputs[i]);
}

static void search_blob(struct image_search *search, const struct pwr_text_blob *blob)
{
    for (const struct pwr_glyph_run *run = blob->runs; run < blob->runs + blob->run_count; run++) {
        for (uint32_t i = 0; i < run->count; i++) {
            const struct pwr_glyph *glyph = pwr_typeface_glyph(run->font.typeface, run->glyphs[i]);
            if (glyph->image)
                add_image(search, glyph->image, search->area);
        }
    }
}

/* Under a filter, which can move pixels, and in a pinned group, the area stays the outer one. */
static void search_list(struct image_search *search, const struct pwr_draw_list *list, bool moved)
{
    for (uint32_t i = 0; i < list->count; i++) {
        const struct pwr_draw *draw = &list->draws[i];
        if (!moved)
            search->area = draw->outset ? PWR_RECT_EVERYTHING : draw->bounds;
        if (draw->paint)
            search_shader(search, draw->paint->shader);
        if (draw->kind == PWR_DRAW_IMAGE) {
            add_image(search, draw->image->image, search->area);
        } else if (draw->kind == PWR_DRAW_TEXT && draw->text.blob->has_images) {
            search_blob(search, draw->text.blob);
        } else if (draw->kind == PWR_DRAW_RECORD) {
            search_record(search, draw->record, moved ? NULL : draw->matrix);
        } else if (draw->kind == PWR_DRAW_LAYER) {
            search_filter(search, draw->layer->filter);
            search_filter(search, draw->layer->backdrop);
            search_list(search, &draw->layer->list, moved || draw->layer->filter);
        } else if (draw->kind == PWR_DRAW_PINNED) {
            search_list(search, &draw->pinned->list, true);
        }
    }
}

void pwr_record_collect_images(struct pwr_record *record)
{
    struct pwr_record_storage *storage = record->storage;
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    search_list(&(struct image_search){.storage = storage, .places = places}, &record->list, false);
    pwr_storage_resize(storage, &storage->images, storage->images.count);
    record->images = storage->images.items;
    record->image_count = storage->images.count;
}
