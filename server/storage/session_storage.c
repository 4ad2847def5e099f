#include "server/storage/session_storage.h"

#include "server/log/log.h"

enum {
    /* Another server may not yet have noticed that its producer has gone. */
    LOCK_TRIES = 20,
    LOCK_RETRY_MICROSECONDS = 50 * 1000,

    /* Two minutes more, which is longer than NFS keeps a lost machine's locks. */
    SLOW_LOCK_TRIES = 240,
    SLOW_LOCK_RETRY_MICROSECONDS = 500 * 1000,

    /* The pause after a checkpoint is this many times its duration, which bounds their cost. */
    CHECKPOINT_PAUSE_FACTOR = 20,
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
    int tries, max_tries;
};

struct producer {
    struct pwr_claim claim;
    bool never_stores;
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

    struct producer admitted; /* the newest, which may not have the lock yet */
    struct producer owner;    /* the last that had it */
    bool is_drawing;          /* the owner is still there */
    uint64_t shown_at_lock;   /* the serial of the scene that it found */
    int64_t abandoned_at;     /* when the producer of an unfinished scene went */

    bool wants_checkpoint;
    int64_t checkpoint_at; /* the earliest time of the next, unless the producer leaves */

    /*
     * Scenes by their serials. A pinned one stays whatever the folder holds, and a transient one is
     * not to be stored. One that is none of the three is unsaved.
     */
    uint64_t stored, pinned, transient;
    struct pwr_file_version stored_version;
    struct pwr_file_version hidden_version; /* the file that an unsaved or transient scene hides */

    /* So that a damaged file is not read and logged again at every poll. */
    struct pwr_file_version damaged_version;
    struct pwr_error damage;

    GQueue waits;
    bool wants_load;
    bool defers_loads;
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

static bool is_stored(const struct pwr_session_storage *storage)
{
    return is_showing(storage, storage->stored);
}

/* True for an unsaved or a transient scene. */
static bool is_only_in_memory(const struct pwr_session_storage *storage)
{
    return status_of(storage).scene && !is_stored(storage) && !is_showing(storage, storage->pinned);
}

static bool is_transient(const struct pwr_session_storage *storage)
{
    return is_showing(storage, storage->transient) ||
           (storage->is_drawing && storage->owner.never_stores &&
            !is_showing(storage, storage->shown_at_lock));
}

static bool is_unsaved(const struct pwr_session_storage *storage)
{
    return storage->store && is_only_in_memory(storage) && !is_transient(storage);
}

/* True if the scene is in an unfinished file, and no newer file has been seen. */
static bool shows_checkpoint(const struct pwr_session_storage *storage)
{
    return is_stored(storage) && storage->stored_version.unfinished &&
           pwr_file_version_equal(storage->stored_version, storage->hidden_version);
}

bool pwr_session_storage_is_unfinished(const struct pwr_session_storage *storage)
{
    return is_only_in_memory(storage) || shows_checkpoint(storage);
}

/* The folder sees to the expiry of a scene that is in it. */
static bool has_expired(const struct pwr_session_storage *storage)
{
    int64_t lifetime = storage->store->params.keep_unfinished;
    return lifetime > 0 && is_only_in_memory(storage) && !status_of(storage).has_producer &&
           g_get_monotonic_time() - storage->abandoned_at >= lifetime;
}

/* True if a newer file in the folder should replace the scene. */
static bool follows_file(const struct pwr_session_storage *storage)
{
    return storage->store && !is_showing(storage, storage->pinned) &&
           (!storage->locked || !pwr_session_storage_is_unfinished(storage) ||
            has_expired(storage));
}

bool pwr_session_storage_hides(const struct pwr_session_storage *storage,
                               struct pwr_file_version version)
{
    if (!follows_file(storage))
        return status_of(storage).scene != NULL;
    return is_only_in_memory(storage) && !has_expired(storage) &&
           pwr_file_version_equal(version, storage->hidden_version);
}

bool pwr_session_storage_can_unload(const struct pwr_session_storage *storage)
{
    return is_stored(storage) || is_transient(storage);
}

bool pwr_session_storage_give_way(const struct pwr_session_storage *storage)
{
    if (!is_unsaved(storage))
        return pwr_session_storage_can_unload(storage);
    pwr_log(PWR_EVENT(PWR_LOG_WARNING, "unfinished_dropped", {{"session", .text = storage->name}}),
            "Dropped the unfinished scene %s, which could not be stored, to make room in memory",
            storage->name);
    return true;
}

static struct pwr_file_version version_not_to_load(const struct pwr_session_storage *storage)
{
    if (is_only_in_memory(storage))
        return has_expired(storage) ? unknown_version : storage->hidden_version;
    if (storage->damage.code)
        return storage->damaged_version;
    return status_of(storage).scene ? storage->stored_version : (struct pwr_file_version){0};
}

static void finish_io(struct pwr_task *task);

static int64_t pause_before_lock(struct request *request)
{
    if (request->tries++ == 0)
        return 0;
    return request->tries > LOCK_TRIES ? SLOW_LOCK_RETRY_MICROSECONDS : LOCK_RETRY_MICROSECONDS;
}

static void start(struct pwr_session_storage *storage, enum pwr_io_task_kind kind)
{
    struct pwr_io_task *io = &storage->io;
    *io = (struct pwr_io_task){.task = {.finish = finish_io, .user = pwr_retain(storage)},
                               .kind = kind,
                               .store = storage->store,
                               .name = storage->name,
                               .claim = storage->owner.claim};
    storage->client->join(storage->user);
    storage->io_began = g_get_monotonic_time();
    int64_t pause = 0;
    if (kind == PWR_IO_LOCK && storage->request.started) {
        io->claim = storage->admitted.claim;
        pause = pause_before_lock(&storage->request);
    }
    if (kind == PWR_IO_SAVE || kind == PWR_IO_CHECKPOINT)
        io->scene = pwr_retain(status_of(storage).scene);
    if (kind == PWR_IO_CHECKPOINT && shows_checkpoint(storage))
        io->version = storage->stored_version;
    if (kind == PWR_IO_LOAD) {
        storage->client->will_load(storage->user);
        io->version = storage->skipped_version = version_not_to_load(storage);
        storage->commits_before = status_of(storage).commits;
        storage->wants_load = false;
        storage->loads++;
    }
    pwr_io_task_start(io, storage->tasks, pause);
}

/* A scene that is in its file already is checkpointed too, so that its age counts from now. */
static bool can_checkpoint(const struct pwr_session_storage *storage)
{
    return (is_unsaved(storage) || shows_checkpoint(storage)) && !has_expired(storage) &&
           !status_of(storage).has_unchecked_images;
}

static void advance(struct pwr_session_storage *storage)
{
    if (storage->io.kind)
        return;
    struct request *request = &storage->request;
    bool is_retry = request->kind == PWR_IO_LOCK && request->tries > 0;
    storage->wants_checkpoint = storage->wants_checkpoint && can_checkpoint(storage);
    if (storage->wants_checkpoint) {
        storage->wants_checkpoint = !storage->locked;
        start(storage, storage->locked ? PWR_IO_CHECKPOINT : PWR_IO_LOCK);
    } else if (request->kind && !(is_retry && storage->wants_load)) {
        request->started = true;
        start(storage, request->kind);
    } else if (storage->locked && !status_of(storage).has_producer) {
        storage->locked = false;
        start(storage, PWR_IO_UNLOCK);
    } else if (storage->wants_load && !storage->defers_loads) {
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
    storage->stored_version = storage->hidden_version = version;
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
    storage->damaged_version = storage->hidden_version = io->version;
}

static void finish_load(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    if (storage->commits_before != status_of(storage).commits || !follows_file(storage))
        io->error = (struct pwr_error){0}; /* a producer has overtaken it */
    else if (io->error.code)
        note_failure(storage, io);
    else if (!pwr_file_version_equal(io->version, storage->skipped_version))
        show_stored(storage, io->scene, io->version);
    else if (!is_only_in_memory(storage))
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
}

/* The scene in memory is older than the folder's: it is not to be stored, and any load replaces it.
 */
static void mark_stale(struct pwr_session_storage *storage)
{
    storage->stored = shown_serial(storage);
    storage->stored_version = unknown_version;
}

static void postpone_checkpoint(struct pwr_session_storage *storage)
{
    int64_t now = g_get_monotonic_time();
    storage->checkpoint_at = now + MAX(storage->store->params.store_every,
                                       CHECKPOINT_PAUSE_FACTOR * (now - storage->io_began));
}

static bool is_busy(const struct pwr_io_task *io)
{
    return io->lock == PWR_LOCK_BUSY || io->lock == PWR_LOCK_WRITING;
}

static void finish_lock(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    if (io->lock == PWR_LOCK_TAKEN) {
        storage->locked = true;
        if (is_only_in_memory(storage) &&
            !pwr_file_version_equal(io->version, storage->hidden_version))
            mark_stale(storage);
        storage->hidden_version = io->version;
    }
    postpone_checkpoint(storage);
    if (io->error.code) {
        /* A checkpoint wanted the lock, but a newer producer has the name. */
        if (io->error.code == PWR_ERROR_REPLACED && storage->wants_checkpoint && !is_busy(io))
            storage->transient = shown_serial(storage);
        storage->wants_checkpoint = false;
        return;
    }
    storage->owner.claim = io->claim;
    if (storage->request.started) {
        storage->owner.never_stores = storage->admitted.never_stores;
        storage->is_drawing = true;
        storage->shown_at_lock = shown_serial(storage);
    }
}

static void finish_save(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    postpone_checkpoint(storage);
    storage->owner.claim = io->claim;
    if (io->error.code || !pwr_io_task_has_begun(io))
        return;
    storage->stored = io->scene->object.serial;
    storage->stored_version = storage->hidden_version = io->version;
    storage->damage = (struct pwr_error){0};
}

static void finish_checkpoint(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    finish_save(storage, io);
    if (!io->error.code || pwr_task_is_cancelled(&io->task))
        return;
    pwr_error_prefix(&io->error, "cannot store the unfinished scene %s", storage->name);
    log_failure(storage, &io->error);
}

/* A server whose producer has gone keeps the lock until it has stored what that left. */
static bool should_retry(struct request *request, const struct pwr_io_task *io)
{
    if (io->lock == PWR_LOCK_WRITING)
        request->max_tries = MAX(request->max_tries, request->tries + 2);
    return is_busy(io) && request->tries < MIN(request->max_tries, LOCK_TRIES + SLOW_LOCK_TRIES);
}

static void finish_request(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    storage->request.started = false;
    if (should_retry(&storage->request, io))
        return;
    struct request request = storage->request;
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
    bool stores = io->kind == PWR_IO_SAVE || io->kind == PWR_IO_CHECKPOINT;
    if ((!stores && io->kind != PWR_IO_LOAD) || pwr_task_is_cancelled(&io->task))
        return;
    if (io->error.code) {
        counters->failures++;
    } else if (stores) {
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
    else if (io->kind == PWR_IO_LOCK)
        finish_lock(storage, io);
    else if (io->kind == PWR_IO_SAVE)
        finish_save(storage, io);
    else if (io->kind == PWR_IO_CHECKPOINT)
        finish_checkpoint(storage, io);
    else if (io->kind == PWR_IO_REMOVE && !io->error.code)
        finish_remove(storage, io);
    if (storage->request.started)
        finish_request(storage, io);
    if (io->scene)
        pwr_task_release(storage->tasks, io->scene);

    io->kind = PWR_IO_NONE;
    advance(storage);
    storage->client->leave(storage->user);
    pwr_release(storage);
}

/* True if the folder's record may be newer than what this server knows. */
static bool defers_to_folder(const struct pwr_session_storage *storage)
{
    const struct pwr_claim *claim = &storage->owner.claim;
    return storage->store && !storage->is_drawing && pwr_owner_equal(claim->owner, claim->recorded);
}

bool pwr_session_storage_admit(struct pwr_session_storage *storage,
                               const struct pwr_producer_hello *hello, struct pwr_error *error)
{
    struct pwr_claim claim = {pwr_owner_of_key(hello->key, hello->key_size),
                              .resumes = hello->reconnects};
    bool is_owner = hello->key_size > 0 && pwr_owner_equal(claim.owner, storage->owner.claim.owner);
    if (hello->reconnects && storage->request.kind == PWR_IO_LOCK &&
        !pwr_owner_equal(claim.owner, storage->admitted.claim.owner))
        return pwr_fail(error, PWR_ERROR_SYSTEM,
                        "another producer is asking for session %s; connect again", storage->name);
    if (hello->reconnects && !is_owner && storage->owner.claim.resumes &&
        !defers_to_folder(storage))
        return pwr_fail(error, PWR_ERROR_REPLACED, "a newer producer has taken session %s",
                        storage->name);
    if (is_owner)
        claim.recorded = storage->owner.claim.recorded;
    storage->admitted = (struct producer){claim, hello->never_stores};
    if (!storage->store)
        storage->owner.claim = (struct pwr_claim){claim.owner, .resumes = true};
    return true;
}

bool pwr_session_storage_request(struct pwr_session_storage *storage, enum pwr_io_task_kind kind,
                                 pwr_storage_callback *done, void *user)
{
    if (!storage->store) {
        if (kind == PWR_IO_REMOVE)
            storage->client->show_scene(storage->user, NULL);
        return false;
    }
    if (kind == PWR_IO_SAVE &&
        (storage->owner.never_stores || !pwr_session_storage_is_unfinished(storage)))
        return false;
    if (kind != PWR_IO_LOCK) {
        storage->wants_checkpoint = false;
        if (storage->io.kind == PWR_IO_CHECKPOINT)
            pwr_task_cancel(&storage->io.task);
    }
    /* The server that a producer has left may still hold the name, if it is draining or has hung.
     */
    int max_tries = LOCK_TRIES + (storage->admitted.claim.resumes ? SLOW_LOCK_TRIES : 0);
    storage->request = (struct request){kind, done, user, .max_tries = max_tries};
    advance(storage);
    return true;
}

bool pwr_session_storage_release_old_scene(struct pwr_session_storage *storage)
{
    if (storage->io.kind != PWR_IO_CHECKPOINT || storage->io.scene == status_of(storage).scene)
        return false;
    pwr_task_cancel(&storage->io.task);
    return true;
}

bool pwr_session_storage_defer_loads(struct pwr_session_storage *storage)
{
    bool may_unload = is_stored(storage) && storage->is_drawing;
    storage->defers_loads |= may_unload;
    return may_unload;
}

void pwr_session_storage_allow_loads(struct pwr_session_storage *storage)
{
    if (!storage->defers_loads)
        return;
    storage->defers_loads = false;
    advance(storage);
}

void pwr_session_storage_did_lose_producer(struct pwr_session_storage *storage)
{
    if (!storage->client)
        return;
    storage->request = (struct request){0};
    if (storage->is_drawing && !is_showing(storage, storage->shown_at_lock)) {
        storage->abandoned_at = g_get_monotonic_time();
        if (storage->owner.never_stores)
            storage->transient = shown_serial(storage);
        else
            storage->wants_checkpoint = true;
    }
    storage->is_drawing = storage->defers_loads = false;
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
    if (storage->io.kind)
        return;
    if (is_unsaved(storage) && g_get_monotonic_time() >= storage->checkpoint_at) {
        storage->wants_checkpoint = true;
        advance(storage);
    }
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
