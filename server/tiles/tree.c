#include "server/tiles/tree.h"

#include <string.h>

#include "codec/scene/view.h"
#include "raster/composite/opaque.h"
#include "server/tiles/image_decodes.h"

#define MIN_SLOW_DRAWS 20000 /* to free: about a millisecond */

/* Counts only what this release would free. A wrong guess costs time and nothing else. */
static bool is_slow_to_free(const struct pwr_scene *scene)
{
    size_t draws = 0;
    for (size_t i = 0; !pwr_object_is_shared(scene) && i < scene->layer_count; i++) {
        for (size_t j = 0; j < scene->layers[i].record_count; j++) {
            const struct pwr_record *record = scene->layers[i].records[j];
            draws += pwr_object_is_shared(record) ? 0 : record->list.work;
        }
    }
    return draws >= MIN_SLOW_DRAWS;
}

static void finish_tree(void *object)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct pwr_tree *tree = object;
    for (size_t i = 0; i < tree->scene->layer_count; i++) {
        pwr_release(tree->layers[i].tiling_set);
        g_free(tree->layers[i].damage);
    }
    if (is_slow_to_free(tree->scene))
        pwr_task_release(tree->tasks, tree->scene);
    else
        pwr_release(tree->scene);
    pwr_release(tree->tasks);
}

struct pwr_tree *pwr_tree_create(const struct pwr_scene *scene, uint64_t serial, uint32_t commit,
                                 struct pwr_task_namespace *tasks)
{
    struct pwr_tree *tree =
        pwr_object_create(sizeof *tree + scene->layer_count * sizeof *tree->layers, finish_tree);
    tree->scene = pwr_retain(scene);
    tree->tasks = pwr_retain(tasks);
    tree->serial = serial;
    tree->commit = commit;
    tree->arrived_at = g_get_monotonic_time();
    return tree;
}

static bool same_content(const struct pwr_layer *a, const struct pwr_layer *b)
{
    return a->width == b->width && a->height == b->height && a->record_count == b->record_count &&
           a->labels == b->labels &&
           (a->record_count == 0 ||
            memcmp(a->records, b->records, a->record_count * sizeof *a->records) == 0);
}

static bool same_rect(struct pwr_rect a, struct pwr_rect b)
{
    return a.left == b.left && a.top == b.top && a.right == b.right && a.bottom == b.bottom;
}

static bool same_place(const struct pwr_layer *a, const struct pwr_layer *b)
{
    return a->id == b->id && a->translation_x == b->translation_x &&
           a->translation_y == b->translation_y && a->scale == b->scale &&
           same_rect(a->clip, b->clip) && a->opacity == b->opacity && a->fixed == b->fixed &&
           a->follows_zoom == b->follows_zoom && a->options.anchor == b->options.anchor &&
           a->options.hidden == b->options.hidden && g_str_equal(a->options.name, b->options.name);
}

static bool same_layout(const struct pwr_tree *a, const struct pwr_tree *b)
{
    if (a->scene->width != b->scene->width || a->scene->height != b->scene->height ||
        pwr_scene_background(a->scene) != pwr_scene_background(b->scene) ||
        !pwr_axes_equal(&a->scene->axes, &b->scene->axes) ||
        a->scene->layer_count != b->scene->layer_count)
        return false;
    for (size_t i = 0; i < a->scene->layer_count; i++) {
        if (!same_place(&a->scene->layers[i], &b->scene->layers[i]) ||
            !same_rect(a->layers[i].opaque, b->layers[i].opaque))
            return false;
    }
    return true;
}

static void compare_layer(struct pwr_tree *tree, size_t index, const struct pwr_layer *before,
                          bool was_bottom)
{
    struct pwr_tree_layer *layer = &tree->layers[index];
    const struct pwr_layer *after = &tree->scene->layers[index];
    layer->changed = !before || !same_content(before, after);
    /* The bottom layer hides no other, so it needs no opaque rect. */
    if (index > 0 && (layer->changed || was_bottom))
        layer->opaque = pwr_layer_opaque_rect(after);
    else if (index > 0)
        layer->opaque = layer->previous->opaque;
}

void pwr_tree_compare(struct pwr_tree *tree, const struct pwr_tree *previous, bool find_damage,
                      struct pwr_task *task)
{
    g_autoptr(GHashTable) before_by_id = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; previous && i < previous->scene->layer_count; i++) {
        const struct pwr_layer *layer = &previous->scene->layers[i];
        g_hash_table_insert(before_by_id, GUINT_TO_POINTER(layer->id), (void *)layer);
    }
    for (size_t i = 0; i < tree->scene->layer_count; i++) {
        const struct pwr_layer *after = &tree->scene->layers[i];
        const struct pwr_layer *before =
            g_hash_table_lookup(before_by_id, GUINT_TO_POINTER(after->id));
        if (previous && before)
            tree->layers[i].previous = &previous->layers[before - previous->scene->layers];
        compare_layer(tree, i, before, previous && before == previous->scene->layers);
        /* A layer that starts or stops following the zoom has no use for its old tilings. */
        if (before && tree->layers[i].changed && find_damage &&
            before->follows_zoom == after->follows_zoom) {
            tree->layers[i].damage = g_new(struct pwr_damage, 1);
            pwr_damage_compare(tree->layers[i].damage, before, after, task);
        }
        tree->undecoded = tree->undecoded || pwr_layer_has_undecoded(after);
    }
    tree->layout = previous && same_layout(previous, tree) ? previous->layout : tree->serial;
}

static void inherit_layer(struct pwr_tree_layer *layer, uint32_t id, uint64_t serial)
{
    const struct pwr_tree_layer *previous = g_steal_pointer(&layer->previous);
    if (!previous) {
        layer->tiling_set = pwr_tiling_set_create(id, serial);
        layer->version = layer->append_since = serial;
        return;
    }
    bool appended = !layer->changed || (layer->damage && layer->damage->appended);
    layer->tiling_set = pwr_retain(previous->tiling_set);
    layer->version = layer->changed ? serial : previous->version;
    layer->append_since = appended ? previous->append_since : serial;
    if (layer->changed)
        pwr_tiling_set_invalidate(layer->tiling_set, layer->damage, serial);
    g_free(g_steal_pointer(&layer->damage));
}

void pwr_tree_inherit_tilings(struct pwr_tree *tree, const struct pwr_tree *previous)
{
    size_t previous_count = previous ? previous->scene->layer_count : 0;
    bool *kept = g_new0(bool, previous_count + 1);
    for (size_t i = 0; i < tree->scene->layer_count; i++) {
        if (previous && tree->layers[i].previous)
            kept[tree->layers[i].previous - previous->layers] = true;
        inherit_layer(&tree->layers[i], tree->scene->layers[i].id, tree->serial);
    }
    for (size_t i = 0; i < previous_count; i++) {
        if (!kept[i])
            pwr_tiling_set_remove(previous->layers[i].tiling_set, tree->serial);
    }
    g_free(kept);
}
