#include "server/text/query.h"

#define ALLOCATION_OVERHEAD 24

static void finish_query(void *object)
{
    struct pwr_text_query *query = object;
    pwr_release(query->choices);
    g_ptr_array_unref(query->memory);
}

static void reset_answer(struct pwr_text_query *query)
{
    char *error = query->error.message;
    if (query->kind == PWR_QUERY_SEARCH)
        query->search = (Pwr__SearchResult)PWR_MESSAGE(search_result, query->id, .error = error);
    else if (query->kind == PWR_QUERY_TEXT)
        query->text = (Pwr__TextResult)PWR_MESSAGE(text_result, query->id, .error = error);
    else
        query->copy = (Pwr__CopyResult)PWR_MESSAGE(copy_result, query->id, .error = error);
}

struct pwr_text_query *pwr_text_query_create(enum pwr_text_query_kind kind, uint32_t id,
                                             struct pwr_text_access access)
{
    struct pwr_text_query *query = pwr_object_create(sizeof *query, finish_query);
    query->kind = kind;
    query->id = id;
    query->access = access;
    query->zoom = 1;
    query->memory = g_ptr_array_new_with_free_func(g_free);
    query->bytes = sizeof *query;
    reset_answer(query);
    return query;
}

static enum pwr_axes_zoom zoomed_axes(const struct pwr_text_query *query,
                                      const struct pwr_scene *scene)
{
    return query->zoom_y > 0 ? scene->axes.zoom : PWR_ZOOM_XY;
}

pwr_vector pwr_text_query_zooms(const struct pwr_text_query *query, const struct pwr_scene *scene,
                                double factor)
{
    enum pwr_axes_zoom axes = zoomed_axes(query, scene);
    return (pwr_vector){query->zoom, query->zoom_y > 0 ? query->zoom_y : query->zoom} *
           (pwr_vector){axes == PWR_ZOOM_Y ? 1 : factor, axes == PWR_ZOOM_X ? 1 : factor};
}

double pwr_text_query_zoom(const struct pwr_text_query *query, const struct pwr_scene *scene,
                           const struct pwr_text_space *space)
{
    enum pwr_axes_zoom axes = zoomed_axes(query, scene);
    pwr_vector zooms = pwr_text_query_zooms(query, scene, 1);
    if (axes != PWR_ZOOM_XY)
        return zooms[axes == PWR_ZOOM_X ? X : Y];
    return space->is_label ? MIN(zooms[X], zooms[Y]) : MAX(zooms[X], zooms[Y]);
}

void *pwr_text_query_allocate(struct pwr_text_query *query, size_t size)
{
    void *memory = g_malloc0(MAX(size, 1));
    g_ptr_array_add(query->memory, memory);
    query->bytes += size + ALLOCATION_OVERHEAD;
    return memory;
}

void *pwr_text_query_copy(struct pwr_text_query *query, const void *value, size_t size)
{
    return size ? memcpy(pwr_text_query_allocate(query, size), value, size) : NULL;
}

char *pwr_text_query_string(struct pwr_text_query *query, const char *text, size_t size)
{
    return memcpy(pwr_text_query_allocate(query, size + 1), text, size);
}

Pwr__SceneRect *pwr_text_query_rect(struct pwr_text_query *query, struct pwr_box box)
{
    Pwr__SceneRect rect =
        PWR_MESSAGE(scene_rect, box.left, box.top, box.right - box.left, box.bottom - box.top);
    return pwr_text_query_copy(query, &rect, sizeof rect);
}

void pwr_text_query_fail(struct pwr_text_query *query, const struct pwr_error *error)
{
    query->error = *error;
    reset_answer(query);
}

bool pwr_text_query_set_words(struct pwr_text_query *query, const char *words)
{
    struct pwr_error error = {0};
    if (strlen(words) > PWR_MAX_QUERY_BYTES)
        pwr_fail(&error, PWR_ERROR_LIMIT, "a search is over the limit of %d bytes",
                 PWR_MAX_QUERY_BYTES);
    else if (!g_utf8_validate(words, -1, NULL))
        pwr_fail(&error, PWR_ERROR_MALFORMED, "a search is not UTF-8");
    if (error.code)
        pwr_text_query_fail(query, &error);
    else
        query->words = pwr_text_query_string(query, words, strlen(words));
    return !error.code;
}
