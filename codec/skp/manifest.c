#include "codec/skp/manifest.h"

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
    if (!g_regex_match_simple("^#([[:xdigit:]]{3,4}){1,2}$", text, 0, 0) || strlen(text) == 8)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"background\" must be #rrggbb or #rrggbbaa");
    size_t digits = strlen(text + 1);
    size_t each = digits > 4 ? 2 : 1;
    float channels[4] = {0, 0, 0, 1};
    for (size_t i = 0; i < digits / each; i++) {
        const char *pair = text + 1 + i * each;
        channels[i] =
            (float)(16 * g_ascii_xdigit_value(pair[0]) + g_ascii_xdigit_value(pair[each - 1])) /
            255;
    }
    *color = (struct pwr_color){channels[0], channels[1], channels[2], channels[3]};
    return true;
}

static bool parse_layer(json_t *object, struct pwr_skp_layer *layer, struct pwr_error *error)
{
    const char *file;
    json_t *required;
    int fixed = false;
    double size[2] = {0, 0};
    double m[6] = {1, 0, 0, 1, 0, 0};
    double opacity = 1;
    if (!unpack(object, error, "{s:s, s:o, s?b}", "file", &file, "size", &required, "fixed",
                &fixed) ||
        !get_numbers(object, "size", size, 2, error) ||
        !get_numbers(object, "transform", m, 6, error) ||
        !get_numbers(object, "opacity", &opacity, 1, error))
        return false;
    double clip[4] = {0, 0, size[0], size[1]};
    if (!get_numbers(object, "clip", clip, 4, error))
        return false;
    if (opacity < 0 || opacity > 1)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"opacity\" must be from 0 to 1");

    *layer = (struct pwr_skp_layer){
        .file = g_strdup(file),
        .size = {(float)size[0], (float)size[1]},
        .transform = {m[0], m[1], m[2], m[3], m[4], m[5]},
        .clip = {(float)clip[0], (float)clip[1], (float)(clip[0] + clip[2]),
                 (float)(clip[1] + clip[3])},
        .opacity = (float)opacity,
        .fixed = fixed,
    };
    return true;
}

static bool parse_root(json_t *root, struct pwr_skp_manifest *manifest, struct pwr_error *error)
{
    const char *background = "#0000";
    json_t *layers;
    if (!get_numbers(root, "width", &manifest->width, 1, error) ||
        !get_numbers(root, "height", &manifest->height, 1, error) ||
        !unpack(root, error, "{s?s, s:o}", "background", &background, "layers", &layers) ||
        !parse_color(background, &manifest->background, error))
        return false;
    if (manifest->width <= 0 || manifest->height <= 0)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"width\" and \"height\" must be positive");
    if (!json_is_array(layers))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "\"layers\" must be an array");

    g_array_set_size(manifest->layers, (guint)json_array_size(layers));
    for (guint i = 0; i < manifest->layers->len; i++) {
        if (!parse_layer(json_array_get(layers, i),
                         &g_array_index(manifest->layers, struct pwr_skp_layer, i), error))
            return pwr_error_prefix(error, "layers[%u]", i);
    }
    return true;
}

static void finish_layer(void *layer)
{
    g_free(((struct pwr_skp_layer *)layer)->file);
}

bool pwr_skp_manifest_parse(struct pwr_skp_manifest *manifest, GBytes *text,
                            struct pwr_error *error)
{
    *manifest =
        (struct pwr_skp_manifest){.layers = g_array_new(false, true, sizeof(struct pwr_skp_layer))};
    g_array_set_clear_func(manifest->layers, finish_layer);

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
    g_clear_pointer(&manifest->layers, g_array_unref);
}
