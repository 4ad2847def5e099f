#include "codec/scene/layer_choices.h"

#define BYTES_PER_CHOICE (PWR_LAYER_MAX_NAME_BYTES + 32)

static void finish_choices(void *object)
{
    struct pwr_layer_choices *choices = object;
    g_ptr_array_unref(choices->hidden);
    g_ptr_array_unref(choices->shown);
}

static struct pwr_layer_choices *create(void)
{
    struct pwr_layer_choices *choices = pwr_object_create(sizeof *choices, finish_choices);
    choices->hidden = g_ptr_array_new_with_free_func(g_free);
    choices->shown = g_ptr_array_new_with_free_func(g_free);
    return choices;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static bool copy_names(GPtrArray *list, char *const *names, size_t count, struct pwr_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (strlen(names[i]) > PWR_LAYER_MAX_NAME_BYTES)
            return pwr_fail(error, PWR_ERROR_LIMIT, "a layer's name is over the limit of %d bytes",
                            PWR_LAYER_MAX_NAME_BYTES);
        g_ptr_array_add(list, g_strdup(names[i]));
    }
    g_ptr_array_sort(list, compare_names);
    return true;
}

struct pwr_layer_choices *pwr_layer_choices_of_settings(const Pwr__ViewerSettings *settings,
                                                        struct pwr_budget *budget,
                                                        struct pwr_error *error)
{
    size_t count = settings->n_hidden_layers + settings->n_shown_layers;
    if (count > PWR_MAX_LAYER_CHOICES)
        return pwr_fail_null(error, PWR_ERROR_LIMIT, "%zu names of layers are over the limit of %d",
                             count, PWR_MAX_LAYER_CHOICES);
    struct pwr_layer_choices *choices = create();
    if (pwr_object_charge(choices, budget, count * BYTES_PER_CHOICE, error) &&
        copy_names(choices->hidden, settings->hidden_layers, settings->n_hidden_layers, error) &&
        copy_names(choices->shown, settings->shown_layers, settings->n_shown_layers, error))
        return choices;
    pwr_release(choices);
    return NULL;
}

/* A name may hold commas itself, so this takes the longest that `text` starts with, or gives 0. */
static size_t match_name(const char *text, const struct pwr_scene *scene)
{
    size_t longest = 0;
    for (size_t i = 0; i < scene->layer_count; i++) {
        const char *name = scene->layers[i].options.name;
        size_t length = strlen(name);
        if (strncmp(text, name, length) == 0 && (text[length] == ',' || text[length] == '\0'))
            longest = MAX(longest, length);
    }
    return longest;
}

static bool parse_names(GPtrArray *list, const char *text, const struct pwr_scene *scene,
                        struct pwr_error *error)
{
    while (text && *text) {
        size_t length = match_name(text, scene);
        if (length == 0 && (*text == ',' || *text == ' ')) {
            text++;
            continue;
        }
        if (length == 0)
            return pwr_fail(error, PWR_ERROR_MALFORMED, "the scene has no layer named '%.*s'",
                            (int)strcspn(text, ","), text);
        if (list->len == PWR_MAX_LAYER_CHOICES / 2)
            return pwr_fail(error, PWR_ERROR_LIMIT, "a list of layers is over the limit of %d",
                            PWR_MAX_LAYER_CHOICES / 2);
        g_ptr_array_add(list, g_strndup(text, length));
        text += length;
    }
    g_ptr_array_sort(list, compare_names);
    return true;
}

struct pwr_layer_choices *pwr_layer_choices_parse(const char *hide, const char *show,
                                                  const struct pwr_scene *scene,
                                                  struct pwr_error *error)
{
    struct pwr_layer_choices *choices = create();
    if (parse_names(choices->hidden, hide, scene, error) &&
        parse_names(choices->shown, show, scene, error))
        return choices;
    pwr_release(choices);
    return NULL;
}

void pwr_layer_choices_describe(const struct pwr_layer_choices *choices,
                                Pwr__ViewerSettings *settings)
{
    settings->n_hidden_layers = choices->hidden->len;
    settings->hidden_layers = (char **)choices->hidden->pdata;
    settings->n_shown_layers = choices->shown->len;
    settings->shown_layers = (char **)choices->shown->pdata;
}

static bool has_name(const GPtrArray *list, const char *name)
{
    return list->len > 0 && bsearch(&name, list->pdata, list->len, sizeof name, compare_names);
}

bool pwr_layer_is_shown(const struct pwr_layer *layer, const struct pwr_layer_choices *choices)
{
    const struct pwr_layer_options *options = &layer->options;
    if (!choices || !*options->name)
        return !options->hidden;
    return !has_name(choices->hidden, options->name) &&
           (!options->hidden || has_name(choices->shown, options->name));
}
