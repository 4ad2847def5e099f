#include "server/session/stored_scenes.h"

#include "server/log/log.h"
#include "server/session/hub_private.h"

#define MAX_POLL_TIME G_TIME_SPAN_SECOND
#define MIN_SWEEP_TIME G_TIME_SPAN_MINUTE
#define MAX_SWEEP_TIME G_TIME_SPAN_HOUR

/* An importer retains the mailbox and needs its name, which would go with the session. */
static bool is_idle(const struct pwr_session *session)
{
    return session->members == 0 && !pwr_object_is_shared(session->mailbox);
}

void pwr_hub_unload_idle(struct pwr_hub *hub)
{
    if (!hub->store || !hub->has_idle_sessions)
        return;
    hub->has_idle_sessions = false;
    g_autoptr(GList) sessions = g_hash_table_get_values(hub->sessions);
    for (GList *link = sessions; link; link = link->next) {
        struct pwr_session *session = link->data;
        if (is_idle(session) && pwr_session_storage_can_unload(session->storage))
            pwr_session_destroy(session);
    }
}

void pwr_hub_unload_if_low_on_memory(struct pwr_hub *hub)
{
    if (hub->budget->used > hub->budget->limit / 2)
        pwr_hub_unload_idle(hub);
}

/* Returns the oldest of the idle scenes that could not be stored, and counts the bytes of all. */
static struct pwr_session *find_unsaved(const struct pwr_hub *hub, size_t *bytes)
{
    struct pwr_session *oldest = NULL;
    *bytes = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, hub->sessions);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct pwr_session *session = value;
        if (!is_idle(session) || !pwr_session_storage_is_unsaved(session->storage))
            continue;
        *bytes += session->budget->used;
        if (!oldest || session->left_at < oldest->left_at)
            oldest = session;
    }
    return oldest;
}

bool pwr_hub_drop_unsaved(struct pwr_hub *hub, size_t allowed_bytes)
{
    size_t bytes;
    struct pwr_session *oldest = find_unsaved(hub, &bytes);
    if (!oldest || bytes < allowed_bytes)
        return false;
    pwr_log(PWR_EVENT(PWR_LOG_WARNING, "unfinished_dropped", {{"session", .text = oldest->name}}),
            "Dropped the unfinished scene %s, which could not be stored, to make room in memory",
            oldest->name);
    pwr_session_destroy(oldest);
    return true;
}

/* A copy, since one session's I/O task can unload others. */
static GStrv session_names(const struct pwr_hub *hub)
{
    g_autofree void **keys = g_hash_table_get_keys_as_array(hub->sessions, NULL);
    return g_strdupv((char **)keys);
}

void pwr_hub_retry_unsaved(struct pwr_hub *hub)
{
    g_auto(GStrv) names = session_names(hub);
    for (char **name = names; *name; name++) {
        struct pwr_session *session = pwr_hub_find_session(hub, *name);
        if (session)
            pwr_session_storage_retry(session->storage);
    }
}

void pwr_hub_log_unsaved(const struct pwr_hub *hub)
{
    g_autoptr(GList) sessions = g_hash_table_get_values(hub->sessions);
    for (GList *link = sessions; link; link = link->next) {
        const struct pwr_session *session = link->data;
        if (pwr_session_storage_is_unsaved(session->storage))
            pwr_log(
                PWR_EVENT(PWR_LOG_ERROR, "unfinished_lost", {{"session", .text = session->name}}),
                "Lost the unfinished scene %s, which could not be stored before the server stopped",
                session->name);
    }
}

static void set_timer(struct pwr_hub *hub)
{
    int64_t shortest = MIN(hub->store->params.unload_after, hub->store->params.store_every);
    pwr_task_submit_after(hub->tasks, &hub->poll_timer, MIN(shortest, MAX_POLL_TIME));
}

static void poll_sessions(struct pwr_task *timer)
{
    struct pwr_hub *hub = timer->user;
    if (pwr_task_is_cancelled(timer))
        return;
    pwr_hub_unload_if_low_on_memory(hub);

    /* Only producers take memory back, so these must leave some for loads and pictures. */
    pwr_hub_drop_unsaved(hub, hub->budget->limit / 4 * 3);

    g_auto(GStrv) names = session_names(hub);
    int64_t idle_since = g_get_monotonic_time() - hub->store->params.unload_after;
    for (char **name = names; *name; name++) {
        struct pwr_session *session = g_hash_table_lookup(hub->sessions, *name);
        if (session && is_idle(session) && session->left_at <= idle_since &&
            pwr_session_storage_can_unload(session->storage))
            pwr_session_destroy(session);
        else if (session)
            pwr_session_storage_poll(session->storage);
    }
    set_timer(hub);
}

static void schedule_sweep(struct pwr_task *last)
{
    struct pwr_hub *hub = last->user;
    if (pwr_task_is_cancelled(last))
        return;
    int64_t lifetime = hub->store->params.keep_unfinished;
    hub->sweep = (struct pwr_io_task){
        .task = {.finish = schedule_sweep, .user = hub}, .kind = PWR_IO_SWEEP, .store = hub->store};
    pwr_io_task_start(&hub->sweep, hub->tasks,
                      lifetime ? CLAMP(lifetime, MIN_SWEEP_TIME, MAX_SWEEP_TIME) : MAX_SWEEP_TIME);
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
    schedule_sweep(&hub->poll_timer);
    return true;
}

struct pwr_listing {
    struct pwr_io_task io;
    struct pwr_scene_list list;
    struct pwr_hub *hub;
    pwr_listing_callback *done; /* NULL once cancelled */
    void *user;
};

/* Stored scenes are listed from the folder, since another server may have changed them. */
static void add_scene(GArray *scenes, const struct pwr_scene_entry *entry,
                      const struct pwr_session *session)
{
    struct pwr_listed_scene scene = {.name = entry->name, .session = session};
    if (session && pwr_session_storage_hides(session->storage, entry->version)) {
        scene.width = session->scene->width;
        scene.height = session->scene->height;
        scene.unfinished = pwr_session_storage_is_unfinished(session->storage);
        scene.version = session->epoch + session->commits;
    } else if (entry->version.inode) {
        scene.width = entry->trailer.width;
        scene.height = entry->trailer.height;
        scene.unfinished = entry->version.unfinished;
        scene.damaged = entry->damaged;
        scene.version = entry->version.modified;
    } else {
        return;
    }
    g_array_append_val(scenes, scene);
}

static void report(const struct pwr_listing *listing)
{
    const GArray *entries = listing->list.entries;
    g_autoptr(GArray) scenes = g_array_new(false, false, sizeof(struct pwr_listed_scene));
    for (guint i = 0; i < entries->len; i++) {
        const struct pwr_scene_entry *entry = &g_array_index(entries, struct pwr_scene_entry, i);
        add_scene(scenes, entry, pwr_hub_find_session(listing->hub, entry->name));
    }
    size_t gone = entries->len - scenes->len;
    listing->done(
        listing->user,
        &(struct pwr_listing_page){scenes, listing->list.total - gone, listing->list.next}, NULL);
}

static void finish_listing(struct pwr_task *task)
{
    struct pwr_listing *listing = task->user;
    if (listing->done && listing->io.error.code)
        listing->done(listing->user, NULL, &listing->io.error);
    else if (listing->done)
        report(listing);
    pwr_scene_list_finish(&listing->list);
    g_free(listing);
}

struct pwr_listing *pwr_listing_start(struct pwr_hub *hub, const struct pwr_scene_query *query,
                                      pwr_listing_callback *done, void *user)
{
    struct pwr_listing *listing = g_new(struct pwr_listing, 1);
    *listing = (struct pwr_listing){
        .io = {.task = {.finish = finish_listing, .user = listing},
               .kind = PWR_IO_LIST,
               .store = hub->store,
               .list = &listing->list},
        .hub = hub,
        .done = done,
        .user = user,
    };
    pwr_scene_list_init(&listing->list, query);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, hub->sessions);
    for (void *name, *session; g_hash_table_iter_next(&iterator, &name, &session);)
        if (((const struct pwr_session *)session)->scene)
            pwr_scene_list_add(&listing->list, name);
    if (!hub->store) {
        pwr_scene_list_fill(&listing->list, NULL, &listing->io.error);
        finish_listing(&listing->io.task);
        return NULL;
    }
    pwr_io_task_start(&listing->io, hub->tasks, 0);
    return listing;
}

void pwr_listing_cancel(void *user)
{
    struct pwr_listing *listing = user;
    listing->done = NULL;
    pwr_task_cancel(&listing->io.task);
}
