#include "client/skp/page/manifest.h"

#include <jansson.h>
#include <string.h>

/* Leaves `values` alone if there is no such key. One number stands bare; more are an array. */
static bool get_numbers(const json_t *object, const char *key, double *values, size_t count,
                        struct pwr_error *error)
{
    const json_t *field = json_object_get(object, key);
    for (size_t i = 0; field && i < count; i++) {
        const json_t *number = count == 1 ? field : json_array_get(field, i);
        values[i] = json_number_value(number);
        if (json_is_number(number) && fabs(values[i]) <= PWR_FAR &&
            (count == 1 || json_array_size(field) == count))
            continue;
        return count == 1 ? pwr_fail(error, PWR_ERROR_MALFORMED, "\"%s\" must be a number", key)
                          : pwr_fail(error, PWR_ERROR_MALFORMED,
                                     "\"%s\" must be an array of %zu numbers", key, count);
    }
    return true;
}

static bool unpack(json_t *object, struct pwr_error *error, const char *format, ...)
{
    json_error_t failure;
    va_list arguments;
    va_start(arguments, format);
    int status = json_vunpack_ex(object, &failure, 0, format, arguments);
    va_end(arguments);
    return status == 0 || pwr_fail(error, PWR_ERROR_MALFORMED, "%s", failure.text);
}

static bool parse_color(const char *text, struct pwr_color *color, struct pwr_error *error)
{
    if (!g_regex_match_simple("^#([[:xdigit:]]{3,4}|([[:xdigit:]]{2}){3,4})\\z", text, 0, 0))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a colour must be #rrggbb or #rrggbbaa");
    size_t digits = strlen(text + 1);
    size_t each = digits > 4 ? 2 : 1;
    float channels[4] = {0, 0, 0, 1};
    for (size_t i = 0; i < digits / each; i++) {
        const char *pair = text + 1 + i * each;
        int byte = 16 * g_ascii_xdigit_value(pair[0]) + g_ascii_xdigit_value(pair[each - 1]);
        channels[i] = (float)byte / 255;
    }
    *color = (struct pwr_color){channels[0], channels[1], channels[2], channels[3]};
    return true;
}

static bool parse_blend_mode(const char *name, enum pwr_blend_mode *mode, struct pwr_error *error)
{
    /* As in Canvas, where it has the mode. */
    static const char *const names[PWR_BLEND_MODE_COUNT] = {"clear",
                                                            "copy",
                                                            "destination",
                                                            "source-over",
                                                            "destination-over",
                                                            "source-in",
                                                            "destination-in",
                                                            "source-out",
                                                            "destination-out",
                                                            "source-atop",
                                                            "destination-atop",
                                                            "xor",
                                                            "lighter",
                                                            "modulate",
                                                            "screen",
                                                            "overlay",
                                                            "darken",
                                                            "lighten",
                                                            "color-dodge",
                                                            "color-burn",
                                                            "hard-light",
                                                            "soft-light",
                                                            "difference",
                                                            "exclusion",
                                                            "multiply",
                                                            "hue",
                                                            "saturation",
                                                            "color",
                                                            "luminosity"};
    for (*mode = 0; *mode < PWR_BLEND_MODE_COUNT; ++*mode) {
        if (strcmp(name, names[*mode]) == 0)
            return true;
    }
    return pwr_fail(error, PWR_ERROR_MALFORMED, "\"blend\" must be a mode such as \"multiply\"");
}

static struct pwr_image_filter *parse_color_matrix(const json_t *step,
                                                   const struct pwr_image_filter *input,
                                                   struct pwr_error *error)
{
    struct pwr_color_filter model = {.kind = PWR_COLOR_FILTER_MATRIX};
    double values[G_N_ELEMENTS(model.matrix)] = {0};
    if (!get_numbers(step, "matrix", values, G_N_ELEMENTS(values), error))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        model.matrix[i] = (float)values[i];
    struct pwr_color_filter *color = pwr_color_filter_create(&model);
    struct pwr_image_filter *filter = pwr_image_filter_chain(
        &(struct pwr_image_filter){.kind = PWR_FILTER_COLOR, .color = color}, input);
    pwr_release(color);
    return filter;
}

static struct pwr_image_filter *
parse_filter_step(json_t *step, const struct pwr_image_filter *input, struct pwr_error *error)
{
    if (json_object_get(step, "matrix"))
        return parse_color_matrix(step, input, error);

    double blur;
    double offset[2] = {0, 0};
    const char *shadow = NULL;
    struct pwr_color color;
    if (!unpack(step, error, "{s:F, s?s}", "blur", &blur, "shadow", &shadow) ||
        !get_numbers(step, "offset", offset, 2, error) ||
        (shadow && !parse_color(shadow, &color, error)))
        return NULL;
    struct pwr_point sigma = {(float)blur, (float)blur};
    if (!shadow)
        return pwr_image_filter_blur(sigma, input);
    return pwr_image_filter_drop_shadow((struct pwr_point){(float)offset[0], (float)offset[1]},
                                        sigma, color, false, input);
}

/* Chains the steps under `key` onto `filter`. */
static bool parse_filter(const json_t *object, const char *key, struct pwr_image_filter **filter,
                         struct pwr_error *error)
{
    const json_t *steps = json_object_get(object, key);
    if (steps && !json_is_array(steps))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"%s\" must be an array", key);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        struct pwr_image_filter *input = *filter;
        *filter = parse_filter_step(json_array_get(steps, i), input, error);
        pwr_release(input);
        if (!*filter)
            return pwr_error_prefix(error, "%s[%zu]", key, i);
    }
    return true;
}

/* From x, y, width and height. */
static struct pwr_rect rect_of(const double numbers[4])
{
    return (struct pwr_rect){(float)numbers[0], (float)numbers[1], (float)(numbers[0] + numbers[2]),
                             (float)(numbers[1] + numbers[3])};
}

static bool parse_placement(const json_t *object, struct pwr_skp_layer *layer,
                            struct pwr_error *error)
{
    double size[2] = {0, 0};
    double m[6] = {1, 0, 0, 1, 0, 0};
    double radii[8] = {0};
    if (!get_numbers(object, "size", size, 2, error) ||
        !get_numbers(object, "transform", m, 6, error) ||
        !get_numbers(object, "radii", radii, 8, error))
        return false;
    double clip[4] = {0, 0, size[0], size[1]};
    if (!get_numbers(object, "clip", clip, 4, error))
        return false;
    if (size[0] < 0 || size[1] < 0 || clip[2] < 0 || clip[3] < 0)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a width or a height is negative");

    layer->size = (struct pwr_point){(float)size[0], (float)size[1]};
    layer->transform = (struct pwr_matrix){m[0], m[1], m[2], m[3], m[4], m[5]};
    struct pwr_point corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = (struct pwr_point){(float)radii[2 * i], (float)radii[2 * i + 1]};
    layer->clip = pwr_rrect_make(rect_of(clip), corners);
    if (layer->layers && !json_object_get(object, "clip"))
        layer->clip.rect = PWR_RECT_EVERYTHING;
    return true;
}

static bool parse_effects(json_t *object, struct pwr_skp_layer *layer, struct pwr_error *error)
{
    double opacity = 1;
    const char *blend = "source-over";
    int fixed = false;
    int isolated = false;
    if (!get_numbers(object, "opacity", &opacity, 1, error) ||
        !unpack(object, error, "{s?s, s?b, s?b}", "blend", &blend, "fixed", &fixed, "isolated",
                &isolated))
        return false;
    if (opacity < 0 || opacity > 1)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"opacity\" must be from 0 to 1");
    layer->opacity = (float)opacity;
    layer->fixed = fixed;
    layer->isolated = isolated;
    /* As in CSS, a backdrop filter sees only what is under the element, mirrored at its edges. */
    if (json_object_get(object, "backdrop"))
        layer->backdrop = pwr_image_filter_crop(layer->clip.rect, PWR_TILE_MIRROR, NULL);
    return parse_blend_mode(blend, &layer->blend_mode, error) &&
           parse_filter(object, "filter", &layer->filter, error) &&
           parse_filter(object, "backdrop", &layer->backdrop, error);
}

static bool parse_layers(const json_t *object, GArray **layers, struct pwr_skp_manifest *manifest,
                         struct pwr_error *error);

static void finish_note(void *op)
{
    g_free((char *)((struct pwr_op *)op)->note.text);
}

static bool parse_note(json_t *object, GArray *notes, struct pwr_error *error)
{
    static const char *const keys[] = {[PWR_NOTE_LINK] = "link",
                                       [PWR_NOTE_TOOLTIP] = "tooltip",
                                       [PWR_NOTE_CURSOR] = "cursor",
                                       [PWR_NOTE_WHEEL] = "wheel"};
    double rect[4] = {0};
    if (!get_numbers(object, "rect", rect, 4, error))
        return false;
    for (size_t kind = 0; kind < G_N_ELEMENTS(keys); kind++) {
        const char *text = NULL;
        if (!unpack(object, error, "{s?s}", keys[kind], &text))
            return false;
        struct pwr_op op = {.type = PWR_OP_ANNOTATE,
                            .note = {kind, rect_of(rect), g_strdup(text), 0}};
        if (text)
            g_array_append_val(notes, op);
    }
    return true;
}

static bool parse_notes(const json_t *array, struct pwr_skp_layer *layer, struct pwr_error *error)
{
    layer->notes = g_array_new(false, false, sizeof(struct pwr_op));
    g_array_set_clear_func(layer->notes, finish_note);
    if (!json_is_array(array))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"notes\" must be an array");
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!parse_note(json_array_get(array, i), layer->notes, error))
            return pwr_error_prefix(error, "notes[%zu]", i);
    return true;
}

static bool parse_content(json_t *object, struct pwr_skp_layer *layer,
                          struct pwr_skp_manifest *manifest, struct pwr_error *error)
{
    if (json_object_get(object, "layers")) {
        layer->kind = PWR_SKP_LAYER_GROUP;
        return parse_layers(object, &layer->layers, manifest, error);
    }
    const char *text;
    if (json_is_true(json_object_get(object, "pixels"))) {
        layer->kind = PWR_SKP_LAYER_PIXELS;
        return manifest->screenshot ||
               pwr_fail(error, PWR_ERROR_MALFORMED, "\"pixels\" needs a \"screenshot\"");
    }
    if (json_object_get(object, "notes")) {
        layer->kind = PWR_SKP_LAYER_NOTES;
        return parse_notes(json_object_get(object, "notes"), layer, error);
    }
    if (json_object_get(object, "color")) {
        layer->kind = PWR_SKP_LAYER_COLOR;
        return unpack(object, error, "{s:s}", "color", &text) &&
               parse_color(text, &layer->color, error);
    }
    if (!unpack(object, error, "{s:s}", "file", &text))
        return false;
    layer->file = g_strdup(text);
    manifest->picture_count++;
    return true;
}

static bool parse_layer(json_t *object, struct pwr_skp_layer *layer,
                        struct pwr_skp_manifest *manifest, struct pwr_error *error)
{
    json_int_t id = json_integer_value(json_object_get(object, "id"));
    layer->id = id > 0 && id <= PWR_SKP_MAX_LAYER_ID ? (uint32_t)id : 0;
    json_t *size;
    return parse_content(object, layer, manifest, error) &&
           (layer->layers || unpack(object, error, "{s:o}", "size", &size)) &&
           parse_placement(object, layer, error) && parse_effects(object, layer, error);
}

static void finish_layer(void *data)
{
    struct pwr_skp_layer *layer = data;
    g_free(layer->file);
    g_clear_pointer(&layer->layers, g_array_unref);
    g_clear_pointer(&layer->notes, g_array_unref);
    pwr_release(layer->filter);
    pwr_release(layer->backdrop);
}

static bool parse_layers(const json_t *object, GArray **layers, struct pwr_skp_manifest *manifest,
                         struct pwr_error *error)
{
    const json_t *array = json_object_get(object, "layers");
    if (!json_is_array(array))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"layers\" must be an array");
    *layers = g_array_new(false, true, sizeof(struct pwr_skp_layer));
    g_array_set_clear_func(*layers, finish_layer);
    g_array_set_size(*layers, (guint)json_array_size(array));
    for (guint i = 0; i < (*layers)->len; i++) {
        if (!parse_layer(json_array_get(array, i), &g_array_index(*layers, struct pwr_skp_layer, i),
                         manifest, error))
            return pwr_error_prefix(error, "layers[%u]", i);
    }
    return true;
}

static bool parse_root(json_t *root, struct pwr_skp_manifest *manifest, struct pwr_error *error)
{
    const char *background = "#0000";
    const char *screenshot = NULL;
    if (!get_numbers(root, "width", &manifest->width, 1, error) ||
        !get_numbers(root, "height", &manifest->height, 1, error) ||
        !unpack(root, error, "{s?s, s?s}", "background", &background, "screenshot", &screenshot) ||
        !parse_color(background, &manifest->background, error))
        return false;
    if (manifest->width <= 0 || manifest->height <= 0)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"width\" and \"height\" must be positive");
    manifest->screenshot = g_strdup(screenshot);
    return parse_layers(root, &manifest->layers, manifest, error);
}

bool pwr_skp_manifest_parse(struct pwr_skp_manifest *manifest, GBytes *text,
                            struct pwr_error *error)
{
    *manifest = (struct pwr_skp_manifest){0};
    static const char byte_order_mark[] = "\xEF\xBB\xBF"; /* from Windows editors */
    size_t size;
    const char *bytes = g_bytes_get_data(text, &size);
    size_t skip = size >= 3 && memcmp(bytes, byte_order_mark, 3) == 0 ? 3 : 0;
    json_error_t failure;
    json_t *root =
        json_loadb(size ? bytes + skip : "", size - skip, JSON_REJECT_DUPLICATES, &failure);
    if (!root)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "not JSON in UTF-8: line %d: %s", failure.line,
                        failure.text);
    bool parsed = parse_root(root, manifest, error);
    json_decref(root);
    return parsed;
}

void pwr_skp_manifest_finish(struct pwr_skp_manifest *manifest)
{
    g_clear_pointer(&manifest->screenshot, g_free);
    g_clear_pointer(&manifest->layers, g_array_unref);
}
