#include "server/storage/session_storage.h"

#include "server/log/log.h"
#include "server/storage/scene_store.h"

enum {
    /* Another server may not yet have noticed that its producer has gone. */
    LOCK_TRIES = 20,
    LOCK_RETRY_MICROSECONDS = 50 * 1000,

    /* Two minutes more, which is longer than NFS keeps a lost machine's locks. */
    SLOW_LOCK_TRIES = 240,
    SLOW_LOCK_RETRY_MICROSECONDS = 500 * 1000,
};

/* No file has this version, so whatever is in the folder counts as news. */
static const struct pwr_file_version unknown_version = {.bytes = UINT64_MAX};

struct pwr_wait {
    GList link;
    struct pwr_keeper *keeper;
    uint64_t load; /* the number of the first load that starts after it */
    pwr_keeper_callback *done;
    void *user;
};

struct request {
    enum pwr_errand_kind kind;
    pwr_keeper_callback *done;
    void *user;
    bool started;
    int tries, slow_tries;
};

struct pwr_keeper {
    struct pwr_object object;
    struct pwr_session *session; /* NULL once closed; joined during an errand */
    char *name;
    struct pwr_errand errand;
    int64_t errand_began;
    struct request request;
    bool locked;
    int64_t abandoned_at; /* when the producer of an unfinished scene went */
    uint32_t abandoned_commits;

    /* Scenes by their serials. One that is neither of these is unfinished. */
    uint64_t stored, pinned;
    struct pwr_file_version stored_version;
    struct pwr_file_version locked_version; /* the file that an unfinished scene hides */

    /* So that a damaged file is not read and logged again at every poll. */
    struct pwr_file_version damaged_version;
    struct pwr_error damage;

    GQueue waits;
    bool wants_load;
    uint64_t loads;                /* started so far */
    uint32_t commits_before;       /* the session's, when the last one started */
    struct pwr_file_version known; /* what that one was told not to load */
};

static void finish_keeper(void *object)
{
    struct pwr_keeper *keeper = object;
    g_free(keeper->name);
}

struct pwr_keeper *pwr_keeper_create(struct pwr_session *session)
{
    struct pwr_keeper *keeper = pwr_object_create(sizeof *keeper, finish_keeper);
    keeper->session = session;
    keeper->name = g_strdup(session->name);
    return keeper;
}

void pwr_keeper_close(struct pwr_keeper *keeper)
{
    keeper->session = NULL;
    pwr_task_cancel(&keeper->errand.task);
}

static bool shows(const struct pwr_keeper *keeper, uint64_t serial)
{
    return keeper->session->scene && keeper->session->scene->object.serial == serial;
}

bool pwr_keeper_is_stored(const struct pwr_keeper *keeper)
{
    return shows(keeper, keeper->stored);
}

void pwr_keeper_pin(struct pwr_keeper *keeper)
{
    keeper->pinned = keeper->session->scene ? keeper->session->scene->object.serial : 0;
}

static bool is_unfinished(const struct pwr_keeper *keeper)
{
    return keeper->session->scene && !shows(keeper, keeper->stored) &&
           !shows(keeper, keeper->pinned);
}

static bool has_expired(const struct pwr_keeper *keeper)
{
    return is_unfinished(keeper) && !keeper->session->producer &&
           g_get_monotonic_time() - keeper->abandoned_at >=
               keeper->session->hub->archive->params.unfinished_microseconds;
}

/* Whether the folder can hold anything newer than the scene. */
static bool follows_file(const struct pwr_keeper *keeper)
{
    return keeper->session->hub->archive && !shows(keeper, keeper->pinned) &&
           !(is_unfinished(keeper) && keeper->session->producer);
}

static struct pwr_file_version version_not_to_load(const struct pwr_keeper *keeper)
{
    if (is_unfinished(keeper))
        return has_expired(keeper) ? unknown_version : keeper->locked_version;
    if (keeper->damage.code)
        return keeper->damaged_version;
    return keeper->session->scene ? keeper->stored_version : (struct pwr_file_version){0};
}

static void finish_errand(struct pwr_task *task);

static void start(struct pwr_keeper *keeper, enum pwr_errand_kind kind)
{
    struct pwr_session *session = keeper->session;
    struct pwr_errand *errand = &keeper->errand;
    *errand = (struct pwr_errand){.task = {.finish = finish_errand, .user = pwr_retain(keeper)},
                                  .kind = kind,
                                  .disk = &session->hub->archive->disk,
                                  .name = keeper->name};
    pwr_session_join(session);
    keeper->errand_began = g_get_monotonic_time();
    if (kind == PWR_ERRAND_SAVE)
        errand->scene = pwr_retain(session->scene);
    if (kind == PWR_ERRAND_LOAD) {
        pwr_archive_relieve(session->hub->archive);
        errand->version = keeper->known = version_not_to_load(keeper);
        keeper->commits_before = session->commits;
        keeper->wants_load = false;
        keeper->loads++;
    }
    bool retries = kind == PWR_ERRAND_LOCK && keeper->request.tries++ > 0;
    int64_t pause =
        keeper->request.tries > LOCK_TRIES ? SLOW_LOCK_RETRY_MICROSECONDS : LOCK_RETRY_MICROSECONDS;
    pwr_errand_start(errand, session->context.tasks, retries ? pause : 0);
}

static void advance(struct pwr_keeper *keeper)
{
    if (keeper->errand.kind)
        return;
    struct request *request = &keeper->request;
    bool is_retry = request->kind == PWR_ERRAND_LOCK && request->tries > 0;
    if (request->kind && !(is_retry && keeper->wants_load)) {
        request->started = true;
        start(keeper, request->kind);
    } else if (keeper->locked && !keeper->session->producer) {
        keeper->locked = false;
        start(keeper, PWR_ERRAND_UNLOCK);
    } else if (keeper->wants_load) {
        start(keeper, PWR_ERRAND_LOAD);
    }
}

static void end_waits(struct pwr_keeper *keeper, const struct pwr_error *error)
{
    for (struct pwr_wait *wait;
         (wait = g_queue_peek_head(&keeper->waits)) && wait->load <= keeper->loads;) {
        g_queue_pop_head_link(&keeper->waits);
        wait->done(wait->user, error->code ? error : NULL);
        g_free(wait);
    }
}

static void show_stored(struct pwr_keeper *keeper, const struct pwr_scene *scene,
                        struct pwr_file_version version)
{
    pwr_session_revert(keeper->session, scene);
    keeper->stored = scene ? scene->object.serial : 0;
    keeper->stored_version = version;
    keeper->damage = (struct pwr_error){0};
}

static void log_failure(const struct pwr_keeper *keeper, const struct pwr_error *error)
{
    pwr_log(&(struct pwr_log_event){PWR_LOG_ERROR,
                                    "storage_failed",
                                    {{"session", .text = keeper->name}}},
            "%s", error->message);
}

static void note_failure(struct pwr_keeper *keeper, struct pwr_errand *errand)
{
    pwr_error_prefix(&errand->error, "cannot load the stored scene %s", keeper->name);
    if (has_expired(keeper))
        pwr_session_revert(keeper->session, NULL);
    if (errand->error.code == PWR_ERROR_BUDGET || errand->error.code == PWR_ERROR_SYSTEM)
        return;                            /* which may pass */
    errand->error.code = PWR_ERROR_SYSTEM; /* no fault of the client's */
    log_failure(keeper, &errand->error);
    keeper->damage = errand->error;
    keeper->damaged_version = keeper->locked_version = errand->version;
}

static void finish_load(struct pwr_keeper *keeper, struct pwr_errand *errand)
{
    if (keeper->commits_before != keeper->session->commits || !follows_file(keeper))
        errand->error = (struct pwr_error){0}; /* a producer has overtaken it */
    else if (errand->error.code)
        note_failure(keeper, errand);
    else if (!pwr_file_version_equal(errand->version, keeper->known))
        show_stored(keeper, errand->scene, errand->version);
    else if (!is_unfinished(keeper))
        errand->error = keeper->damage;
    end_waits(keeper, &errand->error);
}

static void finish_remove(struct pwr_keeper *keeper, struct pwr_errand *errand)
{
    struct pwr_file_version none = {0};
    bool had_file = !pwr_file_version_equal(errand->version, none);
    if (!had_file && !keeper->session->scene)
        pwr_fail(&errand->error, PWR_ERROR_NOT_FOUND, "it has no scene");
    show_stored(keeper, NULL, none);
    keeper->locked_version = none;
}

static void take_result(struct pwr_keeper *keeper, struct pwr_errand *errand)
{
    if (errand->kind == PWR_ERRAND_LOCK) {
        keeper->locked = true;
        keeper->locked_version = errand->version;
    } else if (errand->kind == PWR_ERRAND_SAVE) {
        keeper->stored = errand->scene->object.serial;
        keeper->stored_version = keeper->locked_version = errand->version;
        keeper->damage = (struct pwr_error){0};
    } else if (errand->kind == PWR_ERRAND_REMOVE) {
        finish_remove(keeper, errand);
    }
}

static void answer(struct pwr_keeper *keeper, struct pwr_errand *errand)
{
    struct request request = keeper->request;
    keeper->request.started = false;
    if (errand->error.code == PWR_ERROR_REPLACED && request.tries < LOCK_TRIES + request.slow_tries)
        return;
    keeper->request = (struct request){0};
    if (!errand->error.code) {
        request.done(request.user, NULL);
        return;
    }
    pwr_error_prefix(&errand->error, "cannot %s session %s",
                     errand->kind == PWR_ERRAND_SAVE     ? "store"
                     : errand->kind == PWR_ERRAND_REMOVE ? "remove"
                                                         : "take",
                     keeper->name);
    if (errand->error.code == PWR_ERROR_SYSTEM)
        log_failure(keeper, &errand->error);
    request.done(request.user, &errand->error);
}

static void count(struct pwr_hub_counters *counters, const struct pwr_errand *errand, int64_t began)
{
    if (errand->kind != PWR_ERRAND_SAVE && errand->kind != PWR_ERRAND_LOAD)
        return;
    if (errand->error.code) {
        counters->storage_failures++;
    } else if (errand->kind == PWR_ERRAND_SAVE) {
        counters->scenes_stored++;
        pwr_histogram_add(&counters->store_time, g_get_monotonic_time() - began);
    } else if (errand->scene) {
        counters->scenes_loaded++;
        pwr_histogram_add(&counters->load_time, g_get_monotonic_time() - began);
    }
}

static void finish_errand(struct pwr_task *task)
{
    struct pwr_keeper *keeper = task->user;
    struct pwr_session *session = keeper->session;
    struct pwr_errand *errand = &keeper->errand;
    if (!session) {
        pwr_release(errand->scene);
        pwr_release(keeper);
        return;
    }
    count(&session->hub->counters, errand, keeper->errand_began);
    if (errand->kind == PWR_ERRAND_LOAD)
        finish_load(keeper, errand);
    else if (!errand->error.code)
        take_result(keeper, errand);
    if (keeper->request.started)
        answer(keeper, errand);
    if (errand->scene)
        pwr_task_release(session->context.tasks, errand->scene);

    errand->kind = PWR_ERRAND_NONE;
    advance(keeper);
    pwr_session_leave(session);
    pwr_release(keeper);
}

bool pwr_keeper_request(struct pwr_keeper *keeper, enum pwr_errand_kind kind,
                        pwr_keeper_callback *done, void *user)
{
    if (!keeper->session->hub->archive) {
        if (kind == PWR_ERRAND_REMOVE)
            pwr_session_revert(keeper->session, NULL);
        return false;
    }
    if (kind == PWR_ERRAND_SAVE && pwr_keeper_is_stored(keeper))
        return false;
    keeper->request = (struct request){.kind = kind, .done = done, .user = user};
    advance(keeper);
    return true;
}

void pwr_keeper_outwait_lock(struct pwr_keeper *keeper)
{
    keeper->request.slow_tries = SLOW_LOCK_TRIES;
}

void pwr_keeper_lose_producer(struct pwr_keeper *keeper)
{
    if (!keeper->session)
        return;
    keeper->request = (struct request){0};
    if (keeper->abandoned_commits != keeper->session->commits) {
        keeper->abandoned_commits = keeper->session->commits;
        keeper->abandoned_at = g_get_monotonic_time();
    }
    advance(keeper);
}

struct pwr_wait *pwr_keeper_await(struct pwr_keeper *keeper, pwr_keeper_callback *done, void *user)
{
    if (!follows_file(keeper))
        return NULL;
    struct pwr_wait *wait = g_new(struct pwr_wait, 1);
    *wait = (struct pwr_wait){{.data = wait}, keeper, keeper->loads + 1, done, user};
    g_queue_push_tail_link(&keeper->waits, &wait->link);
    keeper->wants_load = true;
    advance(keeper);
    return wait;
}

void pwr_wait_cancel(struct pwr_wait *wait)
{
    if (!wait)
        return;
    g_queue_unlink(&wait->keeper->waits, &wait->link);
    g_free(wait);
}

void pwr_keeper_poll(struct pwr_keeper *keeper)
{
    bool is_watched = pwr_compositor_counters(keeper->session->compositor).viewers > 0;
    if (keeper->errand.kind || !follows_file(keeper))
        return;
    if (has_expired(keeper) && !is_watched) {
        pwr_session_join(keeper->session);
        pwr_session_revert(keeper->session, NULL); /* any file is loaded on demand */
        pwr_session_leave(keeper->session);
    } else if (is_watched) {
        keeper->wants_load = true;
        advance(keeper);
    }
}
