#include "server/interpreter/commit.h"

#include "codec/axes/wire.h"
#include "codec/scene/labels.h"
#include "codec/scene/view.h"
#include "server/interpreter/contents.h"
#include "server/interpreter/record_source.h"

static bool is_fraction(double value)
{
    return value >= 0 && value <= 1;
}

static bool check_size(double width, double height, const struct pwr_limits *limits,
                       struct pwr_error *error)
{
    if (!(width >= 0 && height >= 0))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "%g by %g is not a size", width, height);
    return MAX(width, height) <= (double)limits->scene_extent ||
           pwr_fail(error, PWR_ERROR_LIMIT,
                    "a size of %g by %g is over the limit of %" G_GUINT64_FORMAT, width, height,
                    limits->scene_extent);
}

static bool read_geometry(struct pwr_layer *layer, const Pwr__Layer *wire,
                          const struct pwr_limits *limits, struct pwr_error *error)
{
    if (!check_size(wire->width, wire->height, limits, error))
        return false;
    if (!(wire->scale >= PWR_VIEW_MIN_SCALE && wire->scale <= PWR_LAYER_MAX_SCALE))
        return pwr_fail(error, PWR_ERROR_LIMIT, "its scale of %g is not between %g and %g",
                        wire->scale, PWR_VIEW_MIN_SCALE, PWR_LAYER_MAX_SCALE);
    if (!isfinite(wire->translation_x) || !isfinite(wire->translation_y))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "its translation is not finite");
    if (!is_fraction(wire->opacity))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "its opacity of %g is not between 0 and 1",
                        wire->opacity);

    struct pwr_rect clip = {0, 0, wire->width, wire->height};
    if (wire->clip) {
        struct pwr_rect own = {wire->clip->left, wire->clip->top, wire->clip->right,
                               wire->clip->bottom};
        if (isnan(own.left) || isnan(own.top) || isnan(own.right) || isnan(own.bottom))
            return pwr_fail(error, PWR_ERROR_MALFORMED, "its clip is not a number");
        clip = pwr_rect_intersect(clip, own);
    }
    *layer = (struct pwr_layer){
        .id = wire->id,
        .width = wire->width,
        .height = wire->height,
        .translation_x = wire->translation_x,
        .translation_y = wire->translation_y,
        .scale = wire->scale,
        .clip = pwr_rect_is_empty(clip) ? (struct pwr_rect){0} : clip,
        .opacity = wire->opacity,
        .fixed = wire->fixed && !wire->anchor,
    };
    return true;
}

static bool read_options(struct pwr_layer_options *options, const Pwr__Layer *wire,
                         struct pwr_error *error)
{
    if ((uint32_t)wire->anchor >= PWR_ANCHOR_COUNT)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "%d is not an anchor", wire->anchor);
    options->anchor = (enum pwr_anchor)wire->anchor;
    options->hidden = wire->hidden;
    if (g_strlcpy(options->name, wire->name ? wire->name : "", sizeof options->name) >
        PWR_LAYER_MAX_NAME_BYTES)
        return pwr_fail(error, PWR_ERROR_LIMIT, "its name is over the limit of %d bytes",
                        PWR_LAYER_MAX_NAME_BYTES);
    return g_utf8_validate(options->name, -1, NULL) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "its name is not UTF-8");
}

static bool read_records(struct pwr_layer *layer, const Pwr__Layer *wire,
                         const struct pwr_layer *before, const struct pwr_resource_table *resources,
                         struct pwr_error *error)
{
    size_t available = before ? before->record_count : 0;
    if (wire->kept_records > available)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "it keeps %u records, but had only %zu",
                        wire->kept_records, available);
    layer->records = g_new(const struct pwr_record *, wire->kept_records + wire->n_records);
    for (size_t i = 0; i < wire->kept_records; i++)
        layer->records[layer->record_count++] = pwr_retain(before->records[i]);
    for (size_t i = 0; i < wire->n_records; i++) {
        const struct pwr_record *record =
            pwr_id_table_find(&resources->records, wire->records[i], error);
        if (!record)
            return false;
        layer->records[layer->record_count++] = pwr_retain(record);
    }
    for (size_t i = 0; i < layer->record_count && !layer->follows_zoom; i++)
        layer->follows_zoom = layer->records[i]->list.follows_zoom;
    return true;
}

static bool read_layers(struct pwr_scene *scene, const Pwr__Commit *commit,
                        const struct pwr_scene *before, const struct pwr_resource_table *resources,
                        struct pwr_error *error)
{
    g_autoptr(GHashTable) earlier = pwr_id_hash_table_create(NULL);
    g_autoptr(GHashTable) seen = pwr_id_hash_table_create(NULL);
    for (size_t i = 0; before && i < before->layer_count; i++)
        g_hash_table_insert(earlier, GUINT_TO_POINTER(before->layers[i].id),
                            (void *)&before->layers[i]);

    for (size_t i = 0; i < commit->n_layers; i++) {
        const Pwr__Layer *wire = commit->layers[i];
        void *id = GUINT_TO_POINTER(wire->id);
        if (!g_hash_table_add(seen, id))
            return pwr_fail(error, PWR_ERROR_PROTOCOL, "two layers have the id %u", wire->id);
        struct pwr_layer *layer = &scene->layers[i];
        const struct pwr_layer *was = g_hash_table_lookup(earlier, id);
        struct pwr_declutter_params declutter = {was ? was->labels : NULL, scene->axes.zoom,
                                                 resources->limits, resources->budget};
        if (!read_geometry(layer, wire, resources->limits, error) ||
            !read_options(&layer->options, wire, error) ||
            !read_records(layer, wire, was, resources, error) ||
            !pwr_layer_declutter(layer, &declutter, error))
            return pwr_error_prefix(error, "layer %u", wire->id);
    }
    return true;
}

static bool read_size(struct pwr_scene *scene, const Pwr__Size *size,
                      const struct pwr_limits *limits, struct pwr_error *error)
{
    if (size) {
        scene->width = size->width;
        scene->height = size->height;
        return check_size(size->width, size->height, limits, error) ||
               pwr_error_prefix(error, "the scene");
    }
    for (size_t i = 0; i < scene->layer_count; i++) {
        const struct pwr_layer *layer = &scene->layers[i];
        if (layer->options.anchor)
            continue;
        scene->width = MAX(scene->width, layer->translation_x + layer->scale * layer->width);
        scene->height = MAX(scene->height, layer->translation_y + layer->scale * layer->height);
    }
    return check_size(scene->width, scene->height, limits, error) ||
           pwr_error_prefix(error, "the union of the layers");
}

static bool read_background(struct pwr_scene *scene, const Pwr__Color *color,
                            struct pwr_error *error)
{
    if (!color)
        return true;
    scene->background = (struct pwr_color){color->red, color->green, color->blue, color->alpha};
    return (is_fraction(color->red) && is_fraction(color->green) && is_fraction(color->blue) &&
            is_fraction(color->alpha)) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "the background is not between 0 and 1");
}

static bool read_contents(struct pwr_scene *scene, const Pwr__Contents *wire,
                          const struct pwr_scene *before,
                          const struct pwr_resource_table *resources, struct pwr_error *error)
{
    if (!wire)
        return true;
    scene->contents =
        pwr_contents_of_commit(resources, wire, before ? before->contents : NULL, error);
    return scene->contents != NULL;
}

struct pwr_scene *pwr_scene_of_commit(const struct pwr_resource_table *resources,
                                      const Pwr__Commit *commit, const struct pwr_scene *before,
                                      struct pwr_error *error)
{
    const struct pwr_limits *limits = resources->limits;
    size_t records = 0;
    for (size_t i = 0; i < commit->n_layers; i++)
        records += commit->layers[i]->kept_records + commit->layers[i]->n_records;
    if (commit->n_layers > limits->layers || records > limits->commit_records)
        return pwr_fail_null(error, PWR_ERROR_LIMIT,
                             "%zu layers with %zu records are over the limits of %" G_GUINT64_FORMAT
                             " and %" G_GUINT64_FORMAT,
                             commit->n_layers, records, limits->layers, limits->commit_records);

    struct pwr_scene *scene = pwr_scene_create(commit->n_layers);
    scene->tag = commit->tag;
    size_t bytes =
        sizeof *scene + commit->n_layers * sizeof *scene->layers + records * sizeof(void *);
    if (pwr_object_charge(scene, resources->budget, bytes, error) &&
        pwr_axes_read(&scene->axes, commit->axes, error) &&
        read_layers(scene, commit, before, resources, error) &&
        read_contents(scene, commit->contents, before, resources, error) &&
        read_size(scene, commit->size, limits, error) &&
        read_background(scene, commit->background, error))
        return scene;
    pwr_release(scene);
    return NULL;
}

struct pwr_scene *pwr_scene_of_records(const struct pwr_resource_table *resources,
                                       const Pwr__RenderedImage *rendered, struct pwr_error *error)
{
    float extent = (float)resources->limits->scene_extent;
    Pwr__Layer layer =
        PWR_MESSAGE(layer, .width = extent, .height = extent, .scale = 1, .opacity = 1,
                    .n_records = rendered->n_records, .records = rendered->records);
    Pwr__Commit commit = PWR_MESSAGE(commit, .n_layers = 1, .layers = (Pwr__Layer *[]){&layer});
    return pwr_scene_of_commit(resources, &commit, NULL, error);
}

struct pwr_scene_cost pwr_scene_measure(const struct pwr_scene *scene)
{
    g_autoptr(GPtrArray) records = pwr_scene_list_records(scene);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < records->len; i++)
        g_hash_table_add(counted, records->pdata[i]);
    struct pwr_scene_cost cost = {.bytes = scene->object.charge};
    if (scene->contents)
        cost.bytes += scene->contents->object.charge;
    for (size_t i = 0; i < scene->layer_count; i++)
        cost.bytes += scene->layers[i].labels ? scene->layers[i].labels->object.charge : 0;
    for (guint i = 0; i < records->len; i++) {
        const struct pwr_record *record = records->pdata[i];
        const struct pwr_record_source *source = record->source;
        cost.bytes += pwr_record_bytes(record, counted) + pwr_record_source_bytes(source, counted);
        cost.working_bytes = MAX(cost.working_bytes, source->working_bytes);
    }
    return cost;
}
