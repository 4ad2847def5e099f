/*
 * A question about a scene's text, and its answer as the protocol's message. A counted object.
 * Its maker fills in the request, one worker then answers it, and after that it never changes.
 */
#pragma once

#include "codec/protocol/message.h"
#include "codec/scene/layer_choices.h"
#include "server/text/index.h"

#define PWR_MAX_QUERY_BYTES 1024
#define PWR_MIN_QUERY_ZOOM 1e-12
#define PWR_MAX_QUERY_ZOOM 1e12

enum pwr_text_query_kind {
    PWR_QUERY_SEARCH,
    PWR_QUERY_TEXT,
    PWR_QUERY_COPY,
    PWR_QUERY_KIND_COUNT,
};

/* How much of the text the one who asks may have. Zeroed is all of it. */
struct pwr_text_access {
    bool withheld;
    double max_scale; /* text that cannot be read at this scale is withheld; 0 for any */
};

struct pwr_text_query {
    struct pwr_object object;
    enum pwr_text_query_kind kind;
    struct pwr_text_access access;
    const struct pwr_layer_choices *choices; /* the viewer's, with a reference; may be NULL */
    uint32_t id;

    /* As in the requests of viewing.proto. */
    const char *words;        /* SEARCH: valid UTF-8 */
    uint32_t first, count;    /* SEARCH */
    struct pwr_box area;      /* SEARCH and TEXT */
    struct pwr_box held_area; /* TEXT */
    double zoom, zoom_y;      /* SEARCH and TEXT; the second may be 0 */
    uint32_t digest;          /* TEXT */
    uint32_t start, end;      /* COPY */
    bool has_area;            /* SEARCH: it has a `from` */
    bool has_held_area;       /* TEXT */
    bool describes;           /* SEARCH: it also wants `details` */

    union {
        Pwr__SearchResult search;
        Pwr__TextResult text;
        Pwr__CopyResult copy;
    };
    struct pwr_match_details {
        const char *text;
        bool follows_zoom;
        size_t page; /* from 1; 0 if it is on none */
    } * details;     /* one for each of `search.matches` */
    struct pwr_error error;

    GPtrArray *memory; /* what the request and the answer point to */
    size_t bytes;      /* of that */

    /* The service's. */
    void (*done)(void *user, struct pwr_text_query *query);
    void *user;
    GList link;
    atomic_bool abandoned;
};

struct pwr_text_query *pwr_text_query_create(enum pwr_text_query_kind kind, uint32_t id,
                                             struct pwr_text_access access);

/* The zooms along x and y of the query's view, once it has zoomed in `factor` times. */
pwr_vector pwr_text_query_zooms(const struct pwr_text_query *query, const struct pwr_scene *scene,
                                double factor);

/* Which of the view's zooms counts for the range of such text. */
double pwr_text_query_zoom(const struct pwr_text_query *query, const struct pwr_scene *scene,
                           const struct pwr_text_space *space);

/* False if the viewer has hidden the block's layer. `scene` is that of the block's index. */
static inline bool pwr_text_query_sees(const struct pwr_text_query *query,
                                       const struct pwr_scene *scene,
                                       const struct pwr_text_block *block)
{
    return pwr_layer_is_shown(&scene->layers[block->layer_index], query->choices);
}

/* These return memory that lasts as long as the query. */
void *pwr_text_query_allocate(struct pwr_text_query *query, size_t size);
void *pwr_text_query_copy(struct pwr_text_query *query, const void *value, size_t size);
char *pwr_text_query_string(struct pwr_text_query *query, const char *text, size_t size);
Pwr__SceneRect *pwr_text_query_rect(struct pwr_text_query *query, struct pwr_box box);

/* Makes the error its answer, in place of any other. */
void pwr_text_query_fail(struct pwr_text_query *query, const struct pwr_error *error);

/* Sets a search's words. Fails the query, and returns false, if they are too long or not UTF-8. */
bool pwr_text_query_set_words(struct pwr_text_query *query, const char *words);
