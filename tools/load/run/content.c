#include "tools/load/run/content.h"

#include "server/session/local_link.h"

static const char session_name[] = "reference";

struct content *content_create(const struct settings *settings, struct pwr_error *error)
{
    /* With no limit on its cache, the hub never waits for an entry to be sent again. */
    struct pwr_hub_params params = {
        .settings = {.threads = 1, .limits.transfer_cache_bytes = INT64_MAX},
        .backend.kind = PWR_BACKEND_CPU,
    };
    struct content base = {.hub = pwr_hub_create(&params, error)};
    if (!base.hub)
        return NULL;
    base.times = g_array_new(false, false, sizeof(int64_t));
    struct content *content = settings->input ? replay_content_create(&base, settings, error)
                                              : drawn_content_create(&base, settings, error);
    if (!error->code)
        return content;
    content_destroy(content);
    return NULL;
}

void content_destroy(struct content *content)
{
    content->finish(content);
    pwr_hub_destroy(content->hub);
    g_array_unref(content->times);
    g_free(content);
}

struct pwr_link *content_connect(const struct content *content)
{
    return pwr_local_link_create(content->hub, session_name);
}

const struct pwr_session *content_session(const struct content *content)
{
    return pwr_hub_find_session(content->hub, session_name);
}

void cursor_note_opening(struct cursor *cursor)
{
    cursor->stream->run->opened += !cursor->has_opened;
    cursor->has_opened = true;
}
