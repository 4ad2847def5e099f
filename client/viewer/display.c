#include "client/viewer/display.h"

#include "codec/axes/wire.h"
#include "codec/protocol/message.h"
#include "codec/scene/blend.h"
#include "codec/tile/size.h"
#include "codec/tile/tile.h"

struct tile {
    struct pwr_object object;
    int32_t width, height;
    uint32_t pixels[]; /* rows of PWR_TILE_SIZE */
};

struct place {
    struct pwr_scale scale;
    uint32_t layer_id, column, row;
};

struct quad {
    struct place place;
    const struct tile *tile; /* NULL if it is all `color` */
    uint32_t color;
};

struct pwr_display {
    struct pwr_display_status status;
    uint32_t epoch;
    struct pwr_tile_decoder *decoder;
    GHashTable *tiles, *masks; /* by id */
    GHashTable *quads;         /* a set, by place */
};

static guint hash_place(const void *key)
{
    const struct place *place = key;
    return ((g_double_hash(&place->scale.x) + place->layer_id) * 8191 + place->column) * 8191 +
           place->row;
}

static gboolean same_place(const void *first, const void *second)
{
    const struct place *a = first;
    const struct place *b = second;
    return pwr_scale_equal(a->scale, b->scale) && a->layer_id == b->layer_id &&
           a->column == b->column && a->row == b->row;
}

static void free_quad(void *quad)
{
    pwr_release(((struct quad *)quad)->tile);
    g_free(quad);
}

struct pwr_display *pwr_display_create(void)
{
    struct pwr_display *display = g_new0(struct pwr_display, 1);
    display->decoder = pwr_tile_decoder_create();
    display->tiles = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pwr_release);
    display->masks = pwr_mask_table_create();
    display->quads = g_hash_table_new_full(hash_place, same_place, free_quad, NULL);
    return display;
}

void pwr_display_destroy(struct pwr_display *display)
{
    if (!display)
        return;
    g_hash_table_unref(display->quads);
    g_hash_table_unref(display->tiles);
    g_hash_table_unref(display->masks);
    pwr_tile_decoder_destroy(display->decoder);
    pwr_release(display->status.scene);
    g_free(display);
}

static bool add_tile(struct pwr_display *display, const Pwr__Tile *message, struct pwr_error *error)
{
    struct tile *tile = pwr_object_create(sizeof *tile + PWR_TILE_BYTES, NULL);
    struct pwr_tile_view view = {.pixels = tile->pixels, .stride = PWR_TILE_SIZE};
    struct tile *base = g_hash_table_lookup(display->tiles, GUINT_TO_POINTER(message->base_id));
    struct pwr_tile_references references = {
        display->masks,
        base ? &(struct pwr_tile_view){base->pixels, base->width, base->height, PWR_TILE_SIZE}
             : NULL};
    if (!pwr_tile_decode(display->decoder, message->data.data, message->data.len, references, &view,
                         error)) {
        pwr_release(tile);
        return false;
    }
    tile->width = view.width;
    tile->height = view.height;
    g_hash_table_insert(display->tiles, GUINT_TO_POINTER(message->id), tile);
    return true;
}

static bool release_held_tile(struct pwr_display *display, uint32_t id, struct pwr_error *error)
{
    const struct tile *tile = g_hash_table_lookup(display->tiles, GUINT_TO_POINTER(id));
    if (tile && pwr_object_is_shared(tile)) /* each quad retains its tile */
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "tile %u is released while a quad shows it", id);
    g_hash_table_remove(display->tiles, GUINT_TO_POINTER(id));
    return true;
}

static bool set_layout(struct pwr_display *display, const Pwr__SceneLayout *layout,
                       struct pwr_error *error)
{
    struct pwr_scene *scene = pwr_scene_create(layout->n_layers);
    pwr_release(display->status.scene);
    display->status.scene = scene;
    display->status.background = layout->background;
    scene->width = layout->width;
    scene->height = layout->height;
    for (size_t i = 0; i < layout->n_layers; i++) {
        const Pwr__LayerLayout *layer = layout->layers[i];
        if (!(layer->clip_left >= 0 && layer->clip_top >= 0 && layer->scale >= 0))
            return pwr_fail(error, PWR_ERROR_MALFORMED, "layer %u reaches behind its origin",
                            layer->id);
        scene->layers[i] = (struct pwr_layer){
            .id = layer->id,
            .translation_x = layer->translation_x,
            .translation_y = layer->translation_y,
            .scale = layer->scale,
            .clip = {layer->clip_left, layer->clip_top, layer->clip_right, layer->clip_bottom},
            .opacity = (float)layer->alpha / 255,
            .fixed = layer->fixed,
            .follows_zoom = layer->follows_zoom,
            .options = {.anchor = (enum pwr_anchor)layer->anchor, .hidden = layer->hidden},
        };
        if (layer->name)
            g_strlcpy(scene->layers[i].options.name, layer->name, PWR_LAYER_MAX_NAME_BYTES + 1);
    }
    return pwr_axes_read(&scene->axes, layout->axes, error);
}

static bool change_tiling(struct pwr_display *display, const Pwr__TilingChange *change,
                          struct pwr_error *error)
{
    struct pwr_scale scale = {change->scale, change->scale_y != 0 ? change->scale_y : change->scale,
                              change->pixel_ratio != 0 ? change->pixel_ratio : 1,
                              change->zoom != 0 ? change->zoom : 1};
    for (size_t i = 0; i + 1 < change->n_removed; i += 2)
        g_hash_table_remove(
            display->quads,
            &(struct place){scale, change->layer_id, change->removed[i], change->removed[i + 1]});
    for (size_t i = 0; i < change->n_quads; i++) {
        const Pwr__Quad *message = change->quads[i];
        struct tile *tile = g_hash_table_lookup(display->tiles, GUINT_TO_POINTER(message->tile_id));
        if (message->tile_id && !tile)
            return pwr_fail(error, PWR_ERROR_UNKNOWN_ID, "a quad names tile %u, which is not held",
                            message->tile_id);
        struct quad quad = {{scale, change->layer_id, message->column, message->row},
                            pwr_retain(tile),
                            message->color};
        g_hash_table_add(display->quads, g_memdup2(&quad, sizeof quad));
    }
    return true;
}

static bool apply_frame(struct pwr_display *display, const Pwr__Frame *frame,
                        struct pwr_error *error)
{
    if (frame->reset)
        g_hash_table_remove_all(display->quads);
    if (frame->layout && !set_layout(display, frame->layout, error))
        return false;
    for (size_t i = 0; i < frame->n_tilings; i++) {
        if (!change_tiling(display, frame->tilings[i], error))
            return false;
    }
    display->status.commit = frame->commit;
    display->status.viewport = frame->viewport;
    display->status.complete = frame->complete;
    return true;
}

bool pwr_display_apply(struct pwr_display *display, const Pwr__ViewUpdate *update,
                       struct pwr_error *error)
{
    if (update->epoch && update->epoch != display->epoch) {
        display->epoch = update->epoch;
        g_hash_table_remove_all(display->tiles);
        g_hash_table_remove_all(display->masks);
    }
    if (update->masks.len > 0 &&
        !pwr_masks_decode(update->masks.data, update->masks.len, display->masks, error))
        return false;
    for (size_t i = 0; i < update->n_tiles; i++) {
        if (!add_tile(display, update->tiles[i], error))
            return false;
    }
    if (update->frame && !apply_frame(display, update->frame, error))
        return false;
    for (size_t i = 0; i < update->n_released_tiles; i++) {
        if (!release_held_tile(display, update->released_tiles[i], error))
            return false;
    }
    for (size_t i = 0; i < update->n_released_masks; i++)
        g_hash_table_remove(display->masks, GUINT_TO_POINTER(update->released_masks[i]));
    display->status.masks = display->masks;
    display->status.sequence = update->sequence;
    display->status.tiles = g_hash_table_size(display->tiles);
    return true;
}

struct pwr_display_status pwr_display_status(const struct pwr_display *display)
{
    return display->status;
}

/* `area` is the part of the view to draw in, and `cell` is where the quad lies. */
static void draw_quad(const struct quad *quad, struct pwr_irect cell, struct pwr_irect area,
                      uint32_t alpha, uint32_t *pixels, size_t stride)
{
    if (quad->tile) {
        cell.right = cell.left + quad->tile->width;
        cell.bottom = cell.top + quad->tile->height;
    }
    area = pwr_irect_intersect(area, cell);
    for (int32_t y = area.top; y < area.bottom && area.left < area.right; y++) {
        uint32_t *row = pixels + y * stride + area.left;
        size_t start = (size_t)(y - cell.top) * PWR_TILE_SIZE + (area.left - cell.left);
        if (quad->tile)
            pwr_row_over(row, area.right - area.left, quad->tile->pixels + start, alpha);
        else
            pwr_row_color_over(row, area.right - area.left, quad->color, alpha);
    }
}

static void draw_layer(const struct pwr_display *display, const struct pwr_layer *layer,
                       const struct pwr_view *view, uint32_t *pixels)
{
    struct pwr_placement placement = pwr_view_place(view, display->status.scene, layer);
    struct pwr_irect area =
        pwr_irect_intersect(placement.clip, (struct pwr_irect){0, 0, view->width, view->height});
    struct pwr_irect cells = pwr_placement_cells(&placement, area);
    for (int32_t row = cells.top; row < cells.bottom; row++) {
        for (int32_t column = cells.left; column < cells.right; column++) {
            const struct quad *quad = g_hash_table_lookup(
                display->quads, &(struct place){placement.scale, layer->id, column, row});
            if (quad)
                draw_quad(quad, pwr_placement_cell_bounds(&placement, column, row), area,
                          placement.alpha, pixels, view->width);
        }
    }
}

void pwr_display_draw(const struct pwr_display *display, const struct pwr_view *view,
                      uint32_t *pixels)
{
    const struct pwr_scene *scene = display->status.scene;
    pwr_row_fill(pixels, (size_t)view->width * view->height, 0);
    if (!scene)
        return;
    draw_quad(&(struct quad){.color = display->status.background},
              pwr_view_scene_bounds(view, scene),
              (struct pwr_irect){0, 0, view->width, view->height}, 255, pixels, view->width);
    for (size_t i = 0; i < scene->layer_count; i++)
        draw_layer(display, &scene->layers[i], view, pixels);
}

Pwr__Viewport pwr_viewport_of_view(const struct pwr_view *view, uint32_t sequence)
{
    return (Pwr__Viewport)PWR_MESSAGE(viewport, .sequence = sequence, .scale = view->scale,
                                      .scale_y = view->scale_y, .pixel_ratio = view->pixel_ratio,
                                      .x = (double)view->left, .y = (double)view->top,
                                      .width = view->width, .height = view->height);
}
