#include "server/storage/session_storage.h"

#include "server/log/log.h"

enum {
    /* Another server may not yet have noticed that its producer has gone. */
    LOCK_TRIES = 20,
    LOCK_RETRY_MICROSECONDS = 50 * 1000,

    /* Two minutes more, which is longer than NFS keeps a lost machine's locks. */
    SLOW_LOCK_TRIES = 240,
    SLOW_LOCK_RETRY_MICROSECONDS = 500 * 1000,
};

/* No file has this version, so whatever is in the folder is loaded. */
static const struct pwr_file_version unknown_version = {.bytes = UINT64_MAX};

struct pwr_load_wait {
    GList link;
    struct pwr_session_storage *storage;
    uint64_t load; /* the number of the first load that starts after it */
    pwr_storage_callback *done;
    void *user;
};

struct request {
    enum pwr_io_task_kind kind;
    pwr_storage_callback *done;
    void *user;
    bool started;
    int tries, slow_tries;
};

struct pwr_session_storage {
    struct pwr_object object;
    const struct pwr_storage_client *client; /* NULL once closed */
    void *user;
    struct pwr_scene_store *store; /* NULL until it is attached */
    struct pwr_task_namespace *tasks;
    char *name;
    struct pwr_io_task io;
    int64_t io_began;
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
    uint64_t loads;                          /* started so far */
    uint32_t commits_before;                 /* the session's, when the last one started */
    struct pwr_file_version skipped_version; /* what that one was told not to load */
};

static void finish_storage(void *object)
{
    struct pwr_session_storage *storage = object;
    g_free(storage->name);
}

struct pwr_session_storage *pwr_session_storage_create(const char *name,
                                                       struct pwr_task_namespace *tasks,
                                                       const struct pwr_storage_client *client,
                                                       void *user)
{
    struct pwr_session_storage *storage = pwr_object_create(sizeof *storage, finish_storage);
    storage->client = client;
    storage->user = user;
    storage->tasks = tasks;
    storage->name = g_strdup(name);
    return storage;
}

void pwr_session_storage_close(struct pwr_session_storage *storage)
{
    storage->client = NULL;
    pwr_task_cancel(&storage->io.task);
}

static struct pwr_session_status status_of(const struct pwr_session_storage *storage)
{
    PWR_ASSERT_SERVICE_THREAD();
    return storage->client->get_status(storage->user);
}

/* The serial of the scene that the session shows, or 0 if it shows none. */
static uint64_t shown_serial(const struct pwr_session_storage *storage)
{
    const struct pwr_scene *scene = status_of(storage).scene;
    return scene ? scene->object.serial : 0;
}

static bool is_showing(const struct pwr_session_storage *storage, uint64_t serial)
{
    return serial != 0 && shown_serial(storage) == serial;
}

void pwr_session_storage_attach(struct pwr_session_storage *storage, struct pwr_scene_store *store)
{
    storage->store = store;
    storage->pinned = shown_serial(storage);
}

bool pwr_session_storage_is_stored(const struct pwr_session_storage *storage)
{
    return is_showing(storage, storage->stored);
}

static bool is_unfinished(const struct pwr_session_storage *storage)
{
    return status_of(storage).scene && !is_showing(storage, storage->stored) &&
           !is_showing(storage, storage->pinned);
}

static bool has_expired(const struct pwr_session_storage *storage)
{
    return is_unfinished(storage) && !status_of(storage).has_producer &&
           g_get_monotonic_time() - storage->abandoned_at >= storage->store->params.keep_unfinished;
}

/* True if a newer file in the folder should replace the scene. */
static bool follows_file(const struct pwr_session_storage *storage)
{
    return storage->store && !is_showing(storage, storage->pinned) &&
           !(is_unfinished(storage) && status_of(storage).has_producer);
}

static struct pwr_file_version version_not_to_load(const struct pwr_session_storage *storage)
{
    if (is_unfinished(storage))
        return has_expired(storage) ? unknown_version : storage->locked_version;
    if (storage->damage.code)
        return storage->damaged_version;
    return status_of(storage).scene ? storage->stored_version : (struct pwr_file_version){0};
}

static void finish_io(struct pwr_task *task);

static void start(struct pwr_session_storage *storage, enum pwr_io_task_kind kind)
{
    struct pwr_io_task *io = &storage->io;
    *io = (struct pwr_io_task){.task = {.finish = finish_io, .user = pwr_retain(storage)},
                               .kind = kind,
                               .store = storage->store,
                               .name = storage->name};
    storage->client->join(storage->user);
    storage->io_began = g_get_monotonic_time();
    if (kind == PWR_IO_SAVE)
        io->scene = pwr_retain(status_of(storage).scene);
    if (kind == PWR_IO_LOAD) {
        storage->client->will_load(storage->user);
        io->version = storage->skipped_version = version_not_to_load(storage);
        storage->commits_before = status_of(storage).commits;
        storage->wants_load = false;
        storage->loads++;
    }
    bool retries = kind == PWR_IO_LOCK && storage->request.tries++ > 0;
    int64_t pause = storage->request.tries > LOCK_TRIES ? SLOW_LOCK_RETRY_MICROSECONDS
                                                        : LOCK_RETRY_MICROSECONDS;
    pwr_io_task_start(io, storage->tasks, retries ? pause : 0);
}

static void advance(struct pwr_session_storage *storage)
{
    if (storage->io.kind)
        return;
    struct request *request = &storage->request;
    bool is_retry = request->kind == PWR_IO_LOCK && request->tries > 0;
    if (request->kind && !(is_retry && storage->wants_load)) {
        request->started = true;
        start(storage, request->kind);
    } else if (storage->locked && !status_of(storage).has_producer) {
        storage->locked = false;
        start(storage, PWR_IO_UNLOCK);
    } else if (storage->wants_load) {
        start(storage, PWR_IO_LOAD);
    }
}

static void end_waits(struct pwr_session_storage *storage, const struct pwr_error *error)
{
    for (struct pwr_load_wait *wait;
         (wait = g_queue_peek_head(&storage->waits)) && wait->load <= storage->loads;) {
        g_queue_pop_head_link(&storage->waits);
        wait->done(wait->user, error->code ? error : NULL);
        g_free(wait);
    }
}

static void show_stored(struct pwr_session_storage *storage, const struct pwr_scene *scene,
                        struct pwr_file_version version)
{
    storage->client->show_scene(storage->user, scene);
    storage->stored = scene ? scene->object.serial : 0;
    storage->stored_version = version;
    storage->damage = (struct pwr_error){0};
}

static void log_failure(const struct pwr_session_storage *storage, const struct pwr_error *error)
{
    pwr_log(PWR_EVENT(PWR_LOG_ERROR, "storage_failed", {{"session", .text = storage->name}}), "%s",
            error->message);
}

static void note_failure(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    pwr_error_prefix(&io->error, "cannot load the stored scene %s", storage->name);
    if (has_expired(storage))
        storage->client->show_scene(storage->user, NULL);
    if (io->error.code == PWR_ERROR_BUDGET || io->error.code == PWR_ERROR_SYSTEM)
        return;                        /* the cause may be temporary, so try again next time */
    io->error.code = PWR_ERROR_SYSTEM; /* no fault of the client's */
    log_failure(storage, &io->error);
    storage->damage = io->error;
    storage->damaged_version = storage->locked_version = io->version;
}

static void finish_load(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    if (storage->commits_before != status_of(storage).commits || !follows_file(storage))
        io->error = (struct pwr_error){0}; /* a producer has overtaken it */
    else if (io->error.code)
        note_failure(storage, io);
    else if (!pwr_file_version_equal(io->version, storage->skipped_version))
        show_stored(storage, io->scene, io->version);
    else if (!is_unfinished(storage))
        io->error = storage->damage;
    end_waits(storage, &io->error);
}

static void finish_remove(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    struct pwr_file_version none = {0};
    bool had_file = !pwr_file_version_equal(io->version, none);
    if (!had_file && !status_of(storage).scene)
        pwr_fail(&io->error, PWR_ERROR_NOT_FOUND, "it has no scene");
    show_stored(storage, NULL, none);
    storage->locked_version = none;
}

static void take_result(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    if (io->kind == PWR_IO_LOCK) {
        storage->locked = true;
        storage->locked_version = io->version;
    } else if (io->kind == PWR_IO_SAVE) {
        storage->stored = io->scene->object.serial;
        storage->stored_version = storage->locked_version = io->version;
        storage->damage = (struct pwr_error){0};
    } else if (io->kind == PWR_IO_REMOVE) {
        finish_remove(storage, io);
    }
}

static void finish_request(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    struct request request = storage->request;
    storage->request.started = false;
    if (io->error.code == PWR_ERROR_REPLACED && request.tries < LOCK_TRIES + request.slow_tries)
        return;
    storage->request = (struct request){0};
    if (!io->error.code) {
        request.done(request.user, NULL);
        return;
    }
    pwr_error_prefix(&io->error, "cannot %s session %s",
                     io->kind == PWR_IO_SAVE     ? "store"
                     : io->kind == PWR_IO_REMOVE ? "remove"
                                                 : "take",
                     storage->name);
    if (io->error.code == PWR_ERROR_SYSTEM)
        log_failure(storage, &io->error);
    request.done(request.user, &io->error);
}

static void count(struct pwr_storage_counters *counters, const struct pwr_io_task *io,
                  int64_t began)
{
    if (io->kind != PWR_IO_SAVE && io->kind != PWR_IO_LOAD)
        return;
    if (io->error.code) {
        counters->failures++;
    } else if (io->kind == PWR_IO_SAVE) {
        counters->stored++;
        pwr_histogram_add(&counters->store_time, g_get_monotonic_time() - began);
    } else if (io->scene) {
        counters->loaded++;
        pwr_histogram_add(&counters->load_time, g_get_monotonic_time() - began);
    }
}

static void finish_io(struct pwr_task *task)
{
    struct pwr_session_storage *storage = task->user;
    struct pwr_io_task *io = &storage->io;
    if (!storage->client) {
        pwr_release(io->scene);
        pwr_release(storage);
        return;
    }
    count(&storage->store->counters, io, storage->io_began);
    if (io->kind == PWR_IO_LOAD)
        finish_load(storage, io);
    else if (!io->error.code)
        take_result(storage, io);
    if (storage->request.started)
        finish_request(storage, io);
    if (io->scene)
        pwr_task_release(storage->tasks, io->scene);

    io->kind = PWR_IO_NONE;
    advance(storage);
    storage->client->leave(storage->user);
    pwr_release(storage);
}

bool pwr_session_storage_request(struct pwr_session_storage *storage, enum pwr_io_task_kind kind,
                                 pwr_storage_callback *done, void *user)
{
    if (!storage->store) {
        if (kind == PWR_IO_REMOVE)
            storage->client->show_scene(storage->user, NULL);
        return false;
    }
    if (kind == PWR_IO_SAVE && pwr_session_storage_is_stored(storage))
        return false;
    storage->request = (struct request){.kind = kind, .done = done, .user = user};
    advance(storage);
    return true;
}

void pwr_session_storage_extend_lock_timeout(struct pwr_session_storage *storage)
{
    storage->request.slow_tries = SLOW_LOCK_TRIES;
}

void pwr_session_storage_did_lose_producer(struct pwr_session_storage *storage)
{
    if (!storage->client)
        return;
    storage->request = (struct request){0};
    if (storage->abandoned_commits != status_of(storage).commits) {
        storage->abandoned_commits = status_of(storage).commits;
        storage->abandoned_at = g_get_monotonic_time();
    }
    advance(storage);
}

struct pwr_load_wait *pwr_session_storage_await(struct pwr_session_storage *storage,
                                                pwr_storage_callback *done, void *user)
{
    if (!follows_file(storage))
        return NULL;
    struct pwr_load_wait *wait = g_new(struct pwr_load_wait, 1);
    *wait = (struct pwr_load_wait){{.data = wait}, storage, storage->loads + 1, done, user};
    g_queue_push_tail_link(&storage->waits, &wait->link);
    storage->wants_load = true;
    advance(storage);
    return wait;
}

void pwr_load_wait_cancel(struct pwr_load_wait *wait)
{
    if (!wait)
        return;
    g_queue_unlink(&wait->storage->waits, &wait->link);
    g_free(wait);
}

void pwr_session_storage_poll(struct pwr_session_storage *storage)
{
    bool is_watched = status_of(storage).has_viewers;
    if (storage->io.kind || !follows_file(storage))
        return;
    if (has_expired(storage) && !is_watched) {
        storage->client->join(storage->user);
        storage->client->show_scene(storage->user, NULL); /* any file is loaded on demand */
        storage->client->leave(storage->user);
    } else if (is_watched) {
        storage->wants_load = true;
        advance(storage);
    }
}
