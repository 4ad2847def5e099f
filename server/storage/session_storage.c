/* What a session, its producer and its viewers ask of the storage. */
#include "server/storage/session_storage_private.h"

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

void pwr_session_storage_attach(struct pwr_session_storage *storage, struct pwr_scene_store *store)
{
    storage->store = store;
    storage->pinned = pwr_storage_shown_serial(storage);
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
    storage->admitted = (struct pwr_storage_producer){claim, hello->never_stores};
    if (!storage->store)
        storage->owner.claim = (struct pwr_claim){claim.owner, .resumes = true};
    return true;
}

bool pwr_session_storage_request(struct pwr_session_storage *storage, enum pwr_io_task_kind kind,
                                 pwr_storage_callback *done, void *user)
{
    if (!storage->store) {
        if (kind == PWR_IO_REMOVE)
            storage->client->show_scene(storage->user, NULL, 0);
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
    int max_tries = pwr_storage_lock_tries(storage->admitted.claim.resumes);
    storage->request = (struct pwr_storage_request){kind, done, user, .max_tries = max_tries};
    pwr_storage_advance(storage);
    return true;
}

bool pwr_session_storage_release_old_scene(struct pwr_session_storage *storage)
{
    if (storage->io.kind != PWR_IO_CHECKPOINT ||
        storage->io.scene == pwr_storage_status(storage).scene)
        return false;
    pwr_task_cancel(&storage->io.task);
    return true;
}

bool pwr_session_storage_defer_loads(struct pwr_session_storage *storage)
{
    bool may_unload = pwr_storage_is_stored(storage) && storage->is_drawing;
    storage->defers_loads |= may_unload;
    return may_unload;
}

void pwr_session_storage_allow_loads(struct pwr_session_storage *storage)
{
    if (!storage->defers_loads)
        return;
    storage->defers_loads = false;
    pwr_storage_advance(storage);
}

void pwr_session_storage_did_lose_producer(struct pwr_session_storage *storage)
{
    if (!storage->client)
        return;
    storage->request = (struct pwr_storage_request){0};
    if (storage->is_drawing && !pwr_storage_is_showing(storage, storage->shown_at_lock)) {
        storage->abandoned_at = g_get_monotonic_time();
        if (storage->owner.never_stores)
            storage->transient = pwr_storage_shown_serial(storage);
        else
            storage->wants_checkpoint = true;
    }
    storage->is_drawing = storage->defers_loads = false;
    pwr_storage_advance(storage);
}

struct pwr_load_wait *pwr_session_storage_await(struct pwr_session_storage *storage,
                                                pwr_storage_callback *done, void *user)
{
    if (!pwr_storage_follows_file(storage))
        return NULL;
    struct pwr_load_wait *wait = g_new(struct pwr_load_wait, 1);
    *wait = (struct pwr_load_wait){{.data = wait}, storage, storage->loads + 1, done, user};
    g_queue_push_tail_link(&storage->waits, &wait->link);
    storage->wants_load = true;
    pwr_storage_advance(storage);
    return wait;
}

void pwr_load_wait_cancel(struct pwr_load_wait *wait)
{
    if (!wait)
        return;
    g_queue_unlink(&wait->storage->waits, &wait->link);
    g_free(wait);
}

void pwr_session_storage_retry(struct pwr_session_storage *storage)
{
    if (storage->is_drawing || !pwr_session_storage_is_unsaved(storage))
        return;
    storage->wants_checkpoint = true;
    pwr_storage_advance(storage);
}

void pwr_session_storage_poll(struct pwr_session_storage *storage)
{
    bool is_watched = pwr_storage_status(storage).has_viewers;
    if (storage->io.kind)
        return;
    if (pwr_session_storage_is_unsaved(storage) &&
        g_get_monotonic_time() >= storage->checkpoint_at) {
        storage->wants_checkpoint = true;
        pwr_storage_advance(storage);
    }
    if (storage->io.kind || !pwr_storage_follows_file(storage))
        return;
    if (pwr_storage_has_expired(storage) && !is_watched) {
        storage->client->join(storage->user);
        storage->client->show_scene(storage->user, NULL, 0); /* any file is loaded on demand */
        storage->client->leave(storage->user);
    } else if (is_watched) {
        storage->wants_load = true;
        pwr_storage_advance(storage);
    }
}
