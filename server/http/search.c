#include "server/http/search.h"

#include <jansson.h>

#include "server/text/search.h"

/* Significant digits of a length: a hundredth of a unit at the end of the largest scene. */
#define LENGTH_DIGITS 12

struct request {
    struct pwr_exchange *exchange;
    struct pwr_session *session; /* joined */
    struct pwr_text_query *query;
};

static void end_request(void *user)
{
    struct request *request = user;
    if (request->session) {
        pwr_text_service_abandon(pwr_compositor_text(request->session->compositor), request->query);
        pwr_session_leave(request->session);
    }
    pwr_release(request->query);
    g_free(request);
}

static json_t *describe(const Pwr__SearchMatch *match, const struct pwr_match_details *details)
{
    json_t *rects = json_array();
    for (size_t i = 0; i < match->n_rects; i++) {
        const Pwr__SceneRect *rect = match->rects[i];
        json_array_append_new(rects,
                              json_pack("[ffff]", rect->x, rect->y, rect->width, rect->height));
    }
    json_t *object = json_pack("{so so? ss}", "rects", rects, "page",
                               details->page ? json_integer((json_int_t)details->page) : NULL,
                               "text", details->text);
    if (details->follows_zoom)
        json_object_update_new(
            object, json_pack("{sf sf so?}", "zoom", match->zoom, "min_zoom", match->min_zoom,
                              "max_zoom", match->max_zoom > 0 ? json_real(match->max_zoom) : NULL));
    return object;
}

static void reply(void *user, struct pwr_text_query *query)
{
    struct pwr_exchange *exchange = ((struct request *)user)->exchange;
    exchange->abandoned = NULL;
    if (query->error.code) {
        pwr_exchange_reply_error(exchange, &query->error);
    } else {
        json_t *matches = json_array();
        for (size_t i = 0; i < query->search.n_matches; i++)
            json_array_append_new(matches, describe(query->search.matches[i], &query->details[i]));
        json_t *root =
            json_pack("{so sI}", "matches", matches, "total", (json_int_t)query->search.total);
        char *text = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(LENGTH_DIGITS));
        json_decref(root);
        g_autoptr(GBytes) body = g_bytes_new_with_free_func(text, strlen(text), free, text);
        pwr_exchange_reply(exchange, HTTP_STATUS_OK, "application/json", body);
    }
    end_request(user);
}

static bool read_number(const struct pwr_exchange *exchange, const char *name, uint32_t max,
                        uint32_t *value, struct pwr_error *error)
{
    g_autofree char *text = pwr_exchange_parameter(exchange, name);
    guint64 number = *value;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, max, &number, NULL))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "the %s must be a whole number from 0 to %u",
                        name, max);
    *value = (uint32_t)number;
    return true;
}

static bool read_zoom(const struct pwr_exchange *exchange, struct pwr_text_query *query)
{
    g_autofree char *text = pwr_exchange_parameter(exchange, "zoom");
    if (!text)
        return true;
    char *end;
    query->zoom = g_ascii_strtod(text, &end);
    return (!*end && query->zoom >= PWR_MIN_QUERY_ZOOM && query->zoom <= PWR_MAX_QUERY_ZOOM) ||
           pwr_fail(&query->error, PWR_ERROR_MALFORMED, "the zoom must be a number from %g to %g",
                    PWR_MIN_QUERY_ZOOM, PWR_MAX_QUERY_ZOOM);
}

static bool read_query(const struct pwr_exchange *exchange, struct pwr_text_query *query)
{
    g_autofree char *words = pwr_exchange_parameter(exchange, "q");
    query->describes = true;
    query->count = PWR_MAX_MATCHES;
    if (!words)
        return pwr_fail(&query->error, PWR_ERROR_MALFORMED, "a search is search.json?q=WORDS");
    return read_number(exchange, "offset", UINT32_MAX, &query->first, &query->error) &&
           read_number(exchange, "limit", PWR_MAX_MATCHES, &query->count, &query->error) &&
           read_zoom(exchange, query) && pwr_text_query_set_words(query, words);
}

void pwr_search_answer(struct pwr_exchange *exchange, struct pwr_session *session)
{
    struct pwr_text_access access = {exchange->grant.withholds_text, exchange->grant.max_scale};
    struct request *request = g_new(struct request, 1);
    *request = (struct request){exchange, NULL, pwr_text_query_create(PWR_QUERY_SEARCH, 0, access)};
    if (!read_query(exchange, request->query)) {
        reply(request, request->query);
        return;
    }
    pwr_session_join(session);
    request->session = session;
    exchange->abandoned = end_request;
    exchange->user = request;
    pwr_text_service_ask(pwr_compositor_text(session->compositor), request->query, reply, request);
}
