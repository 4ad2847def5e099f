#include "server/session/session.h"

#include "server/interpreter/commit.h"
#include "server/session/hub_private.h"

static void forward_input(void *user, const Pwr__InputEvent *event)
{
    struct pwr_session *session = user;
    if (session->producer)
        pwr_ingest_forward(session->producer, event);
}

static struct pwr_session_status get_status(void *user)
{
    const struct pwr_session *session = user;
    return (struct pwr_session_status){session->scene, session->commits, session->producer != NULL,
                                       pwr_compositor_counters(session->compositor).viewers > 0,
                                       session->producer &&
                                           pwr_ingest_has_unchecked_images(session->producer)};
}

static void show_scene(void *user, const struct pwr_scene *scene, int64_t stored_at)
{
    struct pwr_session *session = user;
    pwr_session_revert(session, scene);
    session->updated_at = stored_at;
}

static void will_load(void *session)
{
    pwr_hub_unload_if_low_on_memory(((struct pwr_session *)session)->hub);
}

static const struct pwr_storage_client storage_client = {get_status, show_scene, will_load,
                                                         pwr_session_join, pwr_session_leave};

static struct pwr_session *create(struct pwr_hub *hub, const char *name)
{
    const struct pwr_settings *settings = &hub->settings;
    struct pwr_session *session = g_new(struct pwr_session, 1);
    *session = (struct pwr_session){
        .hub = hub,
        .name = g_strdup(name),
        .budget = pwr_budget_create(
            "session's memory", pwr_room_for_scene(settings->limits.session_bytes), hub->budget),
        .context = {.engine = hub->engine, .tasks = pwr_task_namespace_create(hub->graph, name)},
        .mailbox = pwr_mailbox_create(name),
        .epoch = (uint64_t)g_random_int() << 32 | g_random_int(),
    };
    session->producer_lane = pwr_task_lane_create(session->context.tasks);
    session->picture_lane = pwr_task_lane_create(session->context.tasks);
    session->context.budget = session->budget;
    session->context.cache = pwr_raster_cache_create(&(struct pwr_raster_cache_params){
        settings->strike_bytes, settings->geometry_bytes, session->budget});
    session->compositor = pwr_compositor_create(&(struct pwr_compositor_params){
        .context = session->context,
        .limits = pwr_tile_limits_of(settings->session_tile_bytes),
        .input = forward_input,
        .user = session,
    });
    session->storage =
        pwr_session_storage_create(name, session->producer_lane, &storage_client, session);
    pwr_session_storage_attach(session->storage, hub->store);
    g_hash_table_insert(hub->sessions, session->name, session);
    g_hash_table_insert(hub->mailboxes, session->mailbox->name, session->mailbox);
    return session;
}

struct pwr_session *pwr_session_open(struct pwr_hub *hub, const char *name)
{
    struct pwr_session *session = pwr_hub_find_session(hub, name);
    if (!session)
        session = create(hub, name);
    pwr_session_join(session);
    return session;
}

void pwr_session_join(void *user)
{
    PWR_ASSERT_SERVICE_THREAD();
    ((struct pwr_session *)user)->members++;
}

void pwr_session_leave(void *user)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct pwr_session *session = user;
    if (--session->members > 0)
        return;
    session->left_at = g_get_monotonic_time();
    if (session->scene)
        session->hub->has_idle_sessions = true;
    else
        pwr_session_destroy(session);
}

struct pwr_tile_context pwr_session_context(const struct pwr_session *session,
                                            struct pwr_task_namespace *lane)
{
    struct pwr_tile_context context = session->context;
    context.tasks = lane;
    return context;
}

void pwr_session_destroy(struct pwr_session *session)
{
    pwr_session_join(session); /* so that the producer's leaving does not come back here */
    pwr_session_storage_close(session->storage);
    if (session->producer)
        pwr_ingest_abort(session->producer, NULL);
    pwr_hub_counters_add(&session->hub->counters, session, false);
    g_hash_table_remove(session->hub->sessions, session->name);
    g_hash_table_remove(session->hub->mailboxes, session->mailbox->name);
    pwr_release(session->storage);
    pwr_release(session->scene);
    pwr_release(session->mailbox);
    /* The compositor lets go of the scene last, because it frees a large one on a worker. */
    pwr_compositor_destroy(session->compositor);
    pwr_release(session->context.cache);
    pwr_release(session->picture_lane);
    pwr_release(session->producer_lane);
    pwr_release(session->context.tasks);
    pwr_release(session->budget);
    g_free(session->name);
    g_free(session);
}

static void show(struct pwr_session *session, const struct pwr_scene *scene)
{
    pwr_retain(scene);
    pwr_release(session->scene);
    session->scene = scene;
    session->commits++;
    session->updated_at = g_get_real_time();
    session->is_removed = scene == NULL;
    session->hub->counters.commits++;

    struct pwr_scene *blank = scene ? NULL : pwr_scene_create(0);
    pwr_compositor_set_scene(session->compositor, scene ? scene : blank, session->commits);
    pwr_release(blank);
}

void pwr_session_commit(struct pwr_session *session, struct pwr_frame frame)
{
    /* The scene stays until the next has arrived. */
    size_t limit = pwr_room_for_scene(session->hub->settings.limits.session_bytes) + frame.bytes;
    session->budget->limit = frame.mailbox_only ? MAX(limit, session->budget->limit) : limit;
    pwr_mailbox_post(session->mailbox, frame);
    if (frame.mailbox_only)
        return;
    show(session, frame.scene);
    pwr_session_storage_allow_loads(session->storage);
}

bool pwr_session_unload_scene(struct pwr_session *session)
{
    if (!pwr_session_storage_defer_loads(session->storage))
        return false;
    pwr_mailbox_post(session->mailbox, (struct pwr_frame){0});
    pwr_release(g_steal_pointer(&session->scene));
    pwr_compositor_drop_scene(session->compositor);
    return true;
}

bool pwr_session_name_mailbox(struct pwr_session *session, const char *name,
                              struct pwr_error *error)
{
    struct pwr_mailbox *mailbox = session->mailbox;
    GHashTable *mailboxes = session->hub->mailboxes;
    if (g_str_equal(name, mailbox->name))
        return true;
    if (g_hash_table_contains(mailboxes, name))
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "another session's mailbox has that name");
    g_hash_table_remove(mailboxes, mailbox->name);
    g_free(mailbox->name);
    mailbox->name = g_strdup(name);
    g_hash_table_insert(mailboxes, mailbox->name, mailbox);
    return true;
}

void pwr_session_revert(struct pwr_session *session, const struct pwr_scene *scene)
{
    if (scene == session->scene)
        return;
    pwr_mailbox_forget_sync_points(session->mailbox);
    size_t bytes =
        scene && scene->object.budget == session->budget ? pwr_scene_measure(scene).bytes : 0;
    pwr_session_commit(session, (struct pwr_frame){.scene = scene, .bytes = bytes});
}
