/* A viewer's searches, and its requests for text. */
#include "server/viewer/viewer_private.h"

static void did_answer(void *user, struct pwr_text_query *query)
{
    struct pwr_viewer *viewer = user;
    viewer->text.answered[query->kind] = true;
    pwr_viewer_did_change(viewer);
}

static void drop_query(struct pwr_viewer *viewer, enum pwr_text_query_kind kind)
{
    struct pwr_text_query *query = g_steal_pointer(&viewer->text.queries[kind]);
    if (query)
        pwr_text_service_abandon(viewer->group->text, query);
    pwr_release(query);
    viewer->text.answered[kind] = false;
}

/* The new query takes the place of any other of its kind. */
static struct pwr_text_query *begin_query(struct pwr_viewer *viewer, enum pwr_text_query_kind kind,
                                          uint32_t id)
{
    drop_query(viewer, kind);
    struct pwr_text_query *query = pwr_text_query_create(kind, id, viewer->text.access);
    query->choices = pwr_retain(viewer->request.params.view.choices);
    viewer->text.queries[kind] = query;
    return query;
}

static struct pwr_box box_of(const Pwr__SceneRect *rect)
{
    return (struct pwr_box){rect->x, rect->y, rect->x + rect->width, rect->y + rect->height};
}

static bool is_finite(struct pwr_box box)
{
    return isfinite(box.right) && isfinite(box.bottom);
}

static bool set_view(struct pwr_text_query *query, const Pwr__SceneRect *area, double zoom,
                     double zoom_y, struct pwr_error *error)
{
    query->has_area = area != NULL;
    if (area)
        query->area = box_of(area);
    if (zoom > 0)
        query->zoom = pwr_clamp(zoom, PWR_MIN_QUERY_ZOOM, PWR_MAX_QUERY_ZOOM);
    if (zoom_y > 0)
        query->zoom_y = pwr_clamp(zoom_y, PWR_MIN_QUERY_ZOOM, PWR_MAX_QUERY_ZOOM);
    return (is_finite(query->area) && is_finite(query->held_area) && isfinite(zoom + zoom_y)) ||
           pwr_fail(error, PWR_ERROR_MALFORMED,
                    "a request for text has a number that is not finite");
}

bool pwr_viewer_handle_text_requests(struct pwr_viewer *viewer, const Pwr__ViewRequest *request,
                                     struct pwr_error *error)
{
    struct pwr_text_service *service = viewer->group->text;
    if (request->search) {
        struct pwr_text_query *query = begin_query(viewer, PWR_QUERY_SEARCH, request->search->id);
        query->first = request->search->first;
        query->count = request->search->count;
        if (!set_view(query, request->search->from, request->search->zoom, request->search->zoom_y,
                      error))
            return false;
        pwr_text_query_set_words(query, request->search->query);
        pwr_text_service_ask(service, query, did_answer, viewer);
    }
    if (request->text) {
        struct pwr_text_query *query = begin_query(viewer, PWR_QUERY_TEXT, request->text->id);
        query->digest = request->text->digest;
        query->has_held_area = request->text->held_area != NULL;
        if (query->has_held_area)
            query->held_area = box_of(request->text->held_area);
        if (!set_view(query, request->text->area, request->text->zoom, request->text->zoom_y,
                      error))
            return false;
        pwr_text_service_ask(service, query, did_answer, viewer);
    }
    if (request->copy) {
        struct pwr_text_query *query = begin_query(viewer, PWR_QUERY_COPY, request->copy->id);
        query->start = request->copy->start;
        query->end = request->copy->end;
        pwr_text_service_ask(service, query, did_answer, viewer);
    }
    return true;
}

void pwr_viewer_limit_text(struct pwr_viewer *viewer, struct pwr_text_access access)
{
    viewer->text.access = access;
}

size_t pwr_viewer_answer_bytes(const struct pwr_viewer *viewer)
{
    size_t bytes = 0;
    for (int kind = 0; kind < PWR_QUERY_KIND_COUNT; kind++)
        bytes += viewer->text.answered[kind] ? viewer->text.queries[kind]->bytes : 0;
    return bytes;
}

void pwr_viewer_send_answers(struct pwr_viewer *viewer, struct pwr_update *update)
{
    for (int kind = 0; kind < PWR_QUERY_KIND_COUNT; kind++) {
        if (!viewer->text.answered[kind])
            continue;
        struct pwr_text_query *query = viewer->text.queries[kind];
        g_ptr_array_add(update->objects, pwr_retain(query));
        if (kind == PWR_QUERY_SEARCH)
            update->message.search = &query->search;
        else if (kind == PWR_QUERY_TEXT)
            update->message.text = &query->text;
        else
            update->message.copy = &query->copy;
        drop_query(viewer, kind);
    }
}

void pwr_viewer_drop_queries(struct pwr_viewer *viewer)
{
    for (int kind = 0; kind < PWR_QUERY_KIND_COUNT; kind++)
        drop_query(viewer, kind);
}
