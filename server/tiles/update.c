#include "server/tiles/update.h"

#include "codec/axes/wire.h"
#include "codec/scene/view.h"

struct change {
    uint32_t layer_id;
    struct pwr_scale scale;
    bool removed;
    Pwr__Quad quad;
};

struct pwr_update *pwr_update_create(void)
{
    struct pwr_update *update = g_new0(struct pwr_update, 1);
    update->tiles = g_array_new(false, false, sizeof(Pwr__Tile));
    update->changes = g_array_new(false, false, sizeof(struct change));
    update->released = g_array_new(false, false, sizeof(uint32_t));
    update->released_masks = g_array_new(false, false, sizeof(uint32_t));
    update->data = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    update->objects = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    update->memory = g_ptr_array_new_with_free_func(g_free);
    return update;
}

void pwr_update_destroy(struct pwr_update *update)
{
    g_array_unref(update->tiles);
    g_array_unref(update->changes);
    g_array_unref(update->released);
    g_array_unref(update->released_masks);
    g_ptr_array_unref(update->data);
    g_ptr_array_unref(update->objects);
    g_ptr_array_unref(update->memory);
    pwr_release(update->contents);
    g_free(update);
}

void pwr_update_begin(struct pwr_update *update)
{
    pwr__view_update__init(&update->message);
    pwr__frame__init(&update->frame);
    update->tile_bytes = 0;
    pwr_release(g_steal_pointer(&update->contents));
    g_array_set_size(update->tiles, 0);
    g_array_set_size(update->changes, 0);
    g_array_set_size(update->released, 0);
    g_array_set_size(update->released_masks, 0);
    g_ptr_array_set_size(update->data, 0);
    g_ptr_array_set_size(update->objects, 0);
    g_ptr_array_set_size(update->memory, 0);
}

void *pwr_update_own(struct pwr_update *update, void *memory)
{
    g_ptr_array_add(update->memory, memory);
    return memory;
}

/* Takes over the reference to `bytes`. */
static ProtobufCBinaryData lend(struct pwr_update *update, GBytes *bytes)
{
    g_ptr_array_add(update->data, bytes);
    return (ProtobufCBinaryData){g_bytes_get_size(bytes), (uint8_t *)g_bytes_get_data(bytes, NULL)};
}

void pwr_update_add_tile(struct pwr_update *update, uint32_t id, struct pwr_delta form)
{
    Pwr__Tile tile = PWR_MESSAGE(tile, .id = id, .base_id = form.base,
                                 .data = lend(update, g_bytes_ref(form.encoding->data)));
    update->tile_bytes += tile.data.len;
    g_array_append_val(update->tiles, tile);
}

void pwr_update_set_masks(struct pwr_update *update, GBytes *batch)
{
    update->message.masks = lend(update, batch);
}

void pwr_update_set_hit(struct pwr_update *update, const Pwr__Hit *hit)
{
    update->hit = *hit;
    update->hit.tooltip = pwr_update_own(update, g_strdup(hit->tooltip));
    update->hit.link = pwr_update_own(update, g_strdup(hit->link));
    update->hit.cursor = pwr_update_own(update, g_strdup(hit->cursor));
    update->hit.wheel = pwr_update_own(update, g_strdup(hit->wheel));
    update->message.hit = &update->hit;
}

void pwr_update_set_contents(struct pwr_update *update, Pwr__ContentsChange *change,
                             const struct pwr_contents *contents)
{
    update->message.contents = change;
    update->contents = pwr_retain(contents);
}

void pwr_update_set_quad(struct pwr_update *update, const struct pwr_cell *cell,
                         const Pwr__Quad *quad)
{
    struct change change = {cell->tiling->tiling_set->layer_id, cell->tiling->scale, !quad,
                            PWR__QUAD__INIT};
    if (quad)
        change.quad = *quad;
    change.quad.column = cell->column;
    change.quad.row = cell->row;
    g_array_append_val(update->changes, change);
    update->message.frame = &update->frame;
}

static Pwr__LayerLayout describe_layer(struct pwr_update *update, const struct pwr_layer *layer)
{
    return (Pwr__LayerLayout)PWR_MESSAGE(
        layer_layout, .id = layer->id, .translation_x = layer->translation_x,
        .translation_y = layer->translation_y, .scale = layer->scale, .clip_left = layer->clip.left,
        .clip_top = layer->clip.top, .clip_right = layer->clip.right,
        .clip_bottom = layer->clip.bottom, .alpha = pwr_opacity_to_alpha(layer->opacity),
        .fixed = layer->fixed, .follows_zoom = layer->follows_zoom,
        .anchor = (Pwr__Anchor)layer->options.anchor, .hidden = layer->options.hidden,
        .name =
            *layer->options.name ? pwr_update_own(update, g_strdup(layer->options.name)) : NULL);
}

void pwr_update_set_layout(struct pwr_update *update, const struct pwr_scene *scene)
{
    Pwr__SceneLayout *layout = &update->layout;
    Pwr__LayerLayout *layers = pwr_update_own(update, g_new(Pwr__LayerLayout, scene->layer_count));
    pwr__scene_layout__init(layout);
    layout->width = scene->width;
    layout->height = scene->height;
    layout->background = pwr_scene_background(scene);
    layout->axes =
        pwr_axes_describe(&scene->axes, pwr_update_own(update, g_new(struct pwr_axes_message, 1)));
    layout->n_layers = scene->layer_count;
    layout->layers = pwr_update_own(update, g_new(Pwr__LayerLayout *, scene->layer_count));
    for (size_t i = 0; i < scene->layer_count; i++) {
        layers[i] = describe_layer(update, &scene->layers[i]);
        layout->layers[i] = &layers[i];
    }
    update->frame.layout = layout;
    update->message.frame = &update->frame;
}

static int compare_tilings(const void *first, const void *second)
{
    const struct change *a = first;
    const struct change *b = second;
    if (a->layer_id != b->layer_id)
        return a->layer_id < b->layer_id ? -1 : 1;
    const double left[] = {a->scale.x, a->scale.y, a->scale.pixel_ratio, a->scale.zoom};
    const double right[] = {b->scale.x, b->scale.y, b->scale.pixel_ratio, b->scale.zoom};
    for (size_t i = 0; i < G_N_ELEMENTS(left); i++) {
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    }
    return 0;
}

static Pwr__TilingChange *describe_tiling(struct pwr_update *update, struct change *changes,
                                          size_t count)
{
    Pwr__TilingChange *tiling = pwr_update_own(update, g_new(Pwr__TilingChange, 1));
    pwr__tiling_change__init(tiling);
    tiling->layer_id = changes->layer_id;
    struct pwr_scale scale = changes->scale;
    tiling->scale = scale.x;
    tiling->scale_y = scale.y == scale.x ? 0 : scale.y;
    tiling->pixel_ratio = scale.pixel_ratio == 1 ? 0 : scale.pixel_ratio;
    tiling->zoom = scale.zoom == 1 ? 0 : (float)scale.zoom;
    tiling->removed = pwr_update_own(update, g_new(uint32_t, 2 * count));
    tiling->quads = pwr_update_own(update, g_new(Pwr__Quad *, count));
    for (struct change *change = changes; change < changes + count; change++) {
        if (change->removed) {
            tiling->removed[tiling->n_removed++] = change->quad.column;
            tiling->removed[tiling->n_removed++] = change->quad.row;
        } else {
            tiling->quads[tiling->n_quads++] = &change->quad;
        }
    }
    return tiling;
}

static void group_changes(struct pwr_update *update)
{
    g_array_sort(update->changes, compare_tilings);
    struct change *changes = (struct change *)update->changes->data;
    size_t count = update->changes->len;
    Pwr__Frame *frame = &update->frame;
    frame->tilings = pwr_update_own(update, g_new(Pwr__TilingChange *, count));
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_tilings(&changes[start], &changes[end]) == 0)
            end++;
        frame->tilings[frame->n_tilings++] = describe_tiling(update, changes + start, end - start);
    }
}

void pwr_update_end(struct pwr_update *update)
{
    Pwr__ViewUpdate *message = &update->message;
    group_changes(update);
    message->n_tiles = update->tiles->len;
    message->tiles = pwr_update_own(update, g_new(Pwr__Tile *, message->n_tiles));
    for (size_t i = 0; i < message->n_tiles; i++)
        message->tiles[i] = &g_array_index(update->tiles, Pwr__Tile, i);
    message->n_released_tiles = update->released->len;
    message->released_tiles = (uint32_t *)update->released->data;
    message->n_released_masks = update->released_masks->len;
    message->released_masks = (uint32_t *)update->released_masks->data;
}
