/* Whether a session's scene is in a file, only in memory, or out of date. */
#include "server/storage/session_storage_private.h"

struct pwr_session_status pwr_storage_status(const struct pwr_session_storage *storage)
{
    PWR_ASSERT_SERVICE_THREAD();
    return storage->client->get_status(storage->user);
}

uint64_t pwr_storage_shown_serial(const struct pwr_session_storage *storage)
{
    const struct pwr_scene *scene = pwr_storage_status(storage).scene;
    return scene ? scene->object.serial : 0;
}

bool pwr_storage_is_showing(const struct pwr_session_storage *storage, uint64_t serial)
{
    return serial != 0 && pwr_storage_shown_serial(storage) == serial;
}

bool pwr_storage_is_stored(const struct pwr_session_storage *storage)
{
    return pwr_storage_is_showing(storage, storage->stored);
}

bool pwr_storage_is_only_in_memory(const struct pwr_session_storage *storage)
{
    return pwr_storage_status(storage).scene && !pwr_storage_is_stored(storage) &&
           !pwr_storage_is_showing(storage, storage->pinned);
}

static bool is_transient(const struct pwr_session_storage *storage)
{
    return pwr_storage_is_showing(storage, storage->transient) ||
           (storage->is_drawing && storage->owner.never_stores &&
            !pwr_storage_is_showing(storage, storage->shown_at_lock));
}

bool pwr_session_storage_is_unsaved(const struct pwr_session_storage *storage)
{
    return storage->store && pwr_storage_is_only_in_memory(storage) && !is_transient(storage);
}

bool pwr_storage_shows_checkpoint(const struct pwr_session_storage *storage)
{
    return pwr_storage_is_stored(storage) && storage->stored_version.unfinished &&
           pwr_file_version_equal(storage->stored_version, storage->hidden_version);
}

bool pwr_session_storage_is_unfinished(const struct pwr_session_storage *storage)
{
    return pwr_storage_is_only_in_memory(storage) || pwr_storage_shows_checkpoint(storage);
}

bool pwr_storage_has_expired(const struct pwr_session_storage *storage)
{
    int64_t lifetime = storage->store->params.keep_unfinished;
    return lifetime > 0 && pwr_storage_is_only_in_memory(storage) &&
           !pwr_storage_status(storage).has_producer &&
           g_get_monotonic_time() - storage->abandoned_at >= lifetime;
}

bool pwr_storage_follows_file(const struct pwr_session_storage *storage)
{
    return storage->store && !pwr_storage_is_showing(storage, storage->pinned) &&
           (!storage->locked || !pwr_session_storage_is_unfinished(storage) ||
            pwr_storage_has_expired(storage));
}

bool pwr_session_storage_hides(const struct pwr_session_storage *storage,
                               struct pwr_file_version version)
{
    if (!pwr_storage_follows_file(storage))
        return pwr_storage_status(storage).scene != NULL;
    return pwr_storage_is_only_in_memory(storage) && !pwr_storage_has_expired(storage) &&
           pwr_file_version_equal(version, storage->hidden_version);
}

bool pwr_session_storage_can_unload(const struct pwr_session_storage *storage)
{
    return pwr_storage_is_stored(storage) || is_transient(storage);
}
