#include "server/session/stored_scenes.h"

#include "server/session/hub_private.h"

#define MAX_POLL_TIME G_TIME_SPAN_SECOND

/* An importer retains the mailbox and needs its name, which would go with the session. */
static bool can_unload(const struct pwr_session *session)
{
    return session->members == 0 && pwr_session_storage_is_stored(session->storage) &&
           !pwr_object_is_shared(session->mailbox);
}

void pwr_hub_unload_idle(struct pwr_hub *hub)
{
    if (!hub->store || !hub->has_idle_sessions)
        return;
    hub->has_idle_sessions = false;
    g_autoptr(GList) sessions = g_hash_table_get_values(hub->sessions);
    for (GList *link = sessions; link; link = link->next)
        if (can_unload(link->data))
            pwr_session_destroy(link->data);
}

void pwr_hub_unload_if_low_on_memory(struct pwr_hub *hub)
{
    if (hub->budget->used > hub->budget->limit / 2)
        pwr_hub_unload_idle(hub);
}

static void set_timer(struct pwr_hub *hub)
{
    int64_t shortest = MIN(hub->store->params.unload_after, hub->store->params.keep_unfinished);
    pwr_task_submit_after(hub->tasks, &hub->poll_timer, MIN(shortest, MAX_POLL_TIME));
}

static void poll_sessions(struct pwr_task *timer)
{
    struct pwr_hub *hub = timer->user;
    if (pwr_task_is_cancelled(timer))
        return;
    pwr_hub_unload_if_low_on_memory(hub);

    /* By name, since one session's I/O task can unload others. */
    g_autofree const char **keys =
        (const char **)g_hash_table_get_keys_as_array(hub->sessions, NULL);
    g_auto(GStrv) names = g_strdupv((char **)keys);
    int64_t idle_since = g_get_monotonic_time() - hub->store->params.unload_after;
    for (char **name = names; *name; name++) {
        struct pwr_session *session = g_hash_table_lookup(hub->sessions, *name);
        if (session && can_unload(session) && session->left_at <= idle_since)
            pwr_session_destroy(session);
        else if (session)
            pwr_session_storage_poll(session->storage);
    }
    set_timer(hub);
}

bool pwr_hub_open_store(struct pwr_hub *hub, const struct pwr_scene_store_params *params,
                        struct pwr_error *error)
{
    hub->store = pwr_scene_store_open(params, &hub->settings.limits, hub->budget, error);
    if (!hub->store)
        return false;
    g_autoptr(GList) sessions = g_hash_table_get_values(hub->sessions);
    for (GList *link = sessions; link; link = link->next)
        pwr_session_storage_attach(((struct pwr_session *)link->data)->storage, hub->store);
    hub->poll_timer = (struct pwr_task){.finish = poll_sessions, .user = hub};
    set_timer(hub);
    return true;
}

struct pwr_listing {
    struct pwr_io_task io;
    struct pwr_hub *hub;
    pwr_listing_callback *done; /* NULL once cancelled */
    void *user;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct pwr_listed_scene *)a)->name,
                  ((const struct pwr_listed_scene *)b)->name);
}

/* Stored scenes are listed from the folder, since another server may have changed them. */
static void report(const struct pwr_listing *listing)
{
    GHashTable *trailers = listing->io.trailers;
    g_autoptr(GArray) scenes = g_array_new(false, false, sizeof(struct pwr_listed_scene));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, listing->hub->sessions);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const struct pwr_session *session = value;
        if (!session->scene || pwr_session_storage_is_stored(session->storage))
            continue;
        struct pwr_listed_scene scene = {session->name, session->scene->width,
                                         session->scene->height, session};
        g_array_append_val(scenes, scene);
        g_hash_table_remove(trailers, session->name);
    }
    g_hash_table_iter_init(&iterator, trailers);
    for (void *name, *value; g_hash_table_iter_next(&iterator, &name, &value);) {
        const struct pwr_recording_trailer *trailer = value;
        struct pwr_listed_scene scene = {name, trailer->width, trailer->height,
                                         g_hash_table_lookup(listing->hub->sessions, name)};
        g_array_append_val(scenes, scene);
    }
    g_array_sort(scenes, compare_names);
    listing->done(listing->user, scenes);
}

static void finish_listing(struct pwr_task *task)
{
    struct pwr_listing *listing = task->user;
    if (listing->done)
        report(listing);
    g_hash_table_unref(listing->io.trailers);
    g_free(listing);
}

struct pwr_listing *pwr_listing_start(struct pwr_hub *hub, pwr_listing_callback *done, void *user)
{
    struct pwr_listing *listing = g_new(struct pwr_listing, 1);
    *listing = (struct pwr_listing){
        .io = {.task = {.finish = finish_listing, .user = listing},
               .kind = PWR_IO_LIST,
               .trailers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)},
        .hub = hub,
        .done = done,
        .user = user,
    };
    if (!hub->store) {
        finish_listing(&listing->io.task);
        return NULL;
    }
    listing->io.store = hub->store;
    pwr_io_task_start(&listing->io, hub->tasks, 0);
    return listing;
}

void pwr_listing_cancel(void *user)
{
    struct pwr_listing *listing = user;
    listing->done = NULL;
    pwr_task_cancel(&listing->io.task);
}
