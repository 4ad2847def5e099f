/* Chooses a session's next I/O task, and takes in the result of each. */
#include "server/log/log.h"
#include "server/storage/session_storage_private.h"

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

static struct pwr_file_version version_not_to_load(const struct pwr_session_storage *storage)
{
    if (pwr_storage_is_only_in_memory(storage))
        return pwr_storage_has_expired(storage) ? PWR_UNKNOWN_FILE_VERSION
                                                : storage->hidden_version;
    if (storage->damage.code)
        return storage->damaged_version;
    return pwr_storage_status(storage).scene ? storage->stored_version
                                             : (struct pwr_file_version){0};
}

static void finish_io(struct pwr_task *task);

/* The server that a producer has left may still hold the name, if it is draining or has hung. */
int pwr_storage_lock_tries(bool reconnects)
{
    return LOCK_TRIES + (reconnects ? SLOW_LOCK_TRIES : 0);
}

static int64_t pause_before_lock(struct pwr_storage_request *request)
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
        io->scene = pwr_retain(pwr_storage_status(storage).scene);
    if (kind == PWR_IO_CHECKPOINT && pwr_storage_shows_checkpoint(storage))
        io->version = storage->stored_version;
    if (kind == PWR_IO_LOAD) {
        storage->client->will_load(storage->user);
        io->version = storage->skipped_version = version_not_to_load(storage);
        storage->commits_before = pwr_storage_status(storage).commits;
        storage->wants_load = false;
        storage->loads++;
    }
    pwr_io_task_start(io, storage->tasks, pause);
}

/* A scene that is in its file already is checkpointed too, so that its age counts from now. */
static bool can_checkpoint(const struct pwr_session_storage *storage)
{
    return (pwr_session_storage_is_unsaved(storage) || pwr_storage_shows_checkpoint(storage)) &&
           !pwr_storage_has_expired(storage) && !pwr_storage_status(storage).has_unchecked_images;
}

void pwr_storage_advance(struct pwr_session_storage *storage)
{
    if (storage->io.kind)
        return;
    struct pwr_storage_request *request = &storage->request;
    bool is_retry = request->kind == PWR_IO_LOCK && request->tries > 0;
    storage->wants_checkpoint = storage->wants_checkpoint && can_checkpoint(storage);
    if (storage->wants_checkpoint) {
        storage->wants_checkpoint = !storage->locked;
        start(storage, storage->locked ? PWR_IO_CHECKPOINT : PWR_IO_LOCK);
    } else if (request->kind && !(is_retry && storage->wants_load)) {
        request->started = true;
        start(storage, request->kind);
    } else if (storage->locked && !pwr_storage_status(storage).has_producer) {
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
    storage->client->show_scene(storage->user, scene, version.modified / 1000);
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
    if (pwr_storage_has_expired(storage))
        storage->client->show_scene(storage->user, NULL, 0);
    if (io->error.code == PWR_ERROR_BUDGET || io->error.code == PWR_ERROR_SYSTEM)
        return;                        /* the cause may be temporary, so try again next time */
    io->error.code = PWR_ERROR_SYSTEM; /* no fault of the client's */
    log_failure(storage, &io->error);
    storage->damage = io->error;
    storage->damaged_version = storage->hidden_version = io->version;
}

static void finish_load(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    if (storage->commits_before != pwr_storage_status(storage).commits ||
        !pwr_storage_follows_file(storage))
        io->error = (struct pwr_error){0}; /* a producer has overtaken it */
    else if (io->error.code)
        note_failure(storage, io);
    else if (!pwr_file_version_equal(io->version, storage->skipped_version))
        show_stored(storage, io->scene, io->version);
    else if (!pwr_storage_is_only_in_memory(storage))
        io->error = storage->damage;
    end_waits(storage, &io->error);
}

static void finish_remove(struct pwr_session_storage *storage, struct pwr_io_task *io)
{
    struct pwr_file_version none = {0};
    bool had_file = !pwr_file_version_equal(io->version, none);
    if (!had_file && !pwr_storage_status(storage).scene)
        pwr_fail(&io->error, PWR_ERROR_NOT_FOUND, "it has no scene");
    show_stored(storage, NULL, none);
}

/* The scene is older than the folder's, so it is not to be stored, and any load replaces it. */
static void mark_stale(struct pwr_session_storage *storage)
{
    storage->stored = pwr_storage_shown_serial(storage);
    storage->stored_version = PWR_UNKNOWN_FILE_VERSION;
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
        if (pwr_storage_is_only_in_memory(storage) &&
            !pwr_file_version_equal(io->version, storage->hidden_version))
            mark_stale(storage);
        storage->hidden_version = io->version;
    }
    postpone_checkpoint(storage);
    if (io->error.code) {
        /* A checkpoint wanted the lock, but a newer producer has the name. */
        if (io->error.code == PWR_ERROR_REPLACED && storage->wants_checkpoint && !is_busy(io))
            storage->transient = pwr_storage_shown_serial(storage);
        storage->wants_checkpoint = false;
        return;
    }
    storage->owner.claim = io->claim;
    if (storage->request.started) {
        storage->owner.never_stores = storage->admitted.never_stores;
        storage->is_drawing = true;
        storage->shown_at_lock = pwr_storage_shown_serial(storage);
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
static bool should_retry(struct pwr_storage_request *request, const struct pwr_io_task *io)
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
    struct pwr_storage_request request = storage->request;
    storage->request = (struct pwr_storage_request){0};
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
    pwr_storage_advance(storage);
    storage->client->leave(storage->user);
    pwr_release(storage);
}
