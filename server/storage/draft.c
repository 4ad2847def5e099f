#include "server/storage/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "server/log/log.h"
#include "server/storage/folder_private.h"
#include "server/storage/owner.h"

enum {
    BLOCK_BYTES = 4096,                    /* a file counts in whole ones, as on a disk */
    RECOUNT_MICROSECONDS = G_USEC_PER_SEC, /* after which other servers' files may have changed */
    FULL_DISK_BYTES = 1 << 20, /* a file system may refuse a write with this much free */
};

struct pwr_draft {
    struct pwr_folder *folder;
    char *name, *path;
    int descriptor;
    FILE *file;      /* over the descriptor */
    int64_t bytes;   /* given to the file so far */
    int write_errno; /* of the first failure */
    bool unfinished, renamed;
    int64_t replaced_bytes, growth; /* of a finished scene */
};

static int64_t round_up(int64_t bytes, int64_t block_bytes)
{
    return (bytes + block_bytes - 1) / block_bytes * block_bytes;
}

static int64_t in_blocks(uint64_t bytes)
{
    return round_up((int64_t)bytes, BLOCK_BYTES);
}

static struct pwr_file_version stat_file(const struct pwr_folder *folder, const char *name,
                                         const char *ending)
{
    g_autofree char *path = pwr_folder_path(folder, name, ending);
    struct stat status;
    return stat(path, &status) == 0 ? pwr_file_version_of(&status, false)
                                    : (struct pwr_file_version){0};
}

static int64_t bytes_of(const struct pwr_folder *folder, const char *name, const char *ending)
{
    return in_blocks(stat_file(folder, name, ending).bytes);
}

/* What deleting the file gives back to the file system: nothing, if a backup has a link to it. */
static int64_t disk_bytes_of(const struct pwr_folder *folder, const char *name, const char *ending)
{
    g_autofree char *path = pwr_folder_path(folder, name, ending);
    struct stat status;
    return lstat(path, &status) == 0 && status.st_nlink == 1 ? status.st_blocks * S_BLKSIZE : 0;
}

typedef int64_t file_measure(const struct pwr_folder *folder, const char *name, const char *ending);

static int64_t count_files(const struct pwr_folder *folder, const char *ending)
{
    g_autoptr(GPtrArray) names = pwr_folder_find(folder->path, ending);
    int64_t bytes = 0;
    for (guint i = 0; i < names->len; i++)
        bytes += bytes_of(folder, names->pdata[i], ending);
    return bytes;
}

static void recount(struct pwr_folder *folder)
{
    pthread_mutex_lock(&folder->mutex);
    if (!folder->counted_at || g_get_monotonic_time() - folder->counted_at > RECOUNT_MICROSECONDS) {
        folder->finished_bytes = count_files(folder, PWR_FINISHED_ENDING);
        folder->unfinished_bytes = count_files(folder, PWR_UNFINISHED_ENDING);
        folder->counted_at = g_get_monotonic_time();
    }
    pthread_mutex_unlock(&folder->mutex);
}

/* Hold the mutex. */
static bool delete_unfinished(struct pwr_folder *folder, const char *name)
{
    int64_t bytes = bytes_of(folder, name, PWR_UNFINISHED_ENDING);
    g_autofree char *path = pwr_folder_path(folder, name, PWR_UNFINISHED_ENDING);
    if (unlink(path) != 0)
        return false;
    folder->unfinished_bytes -= bytes;
    return true;
}

struct candidate {
    const char *name;
    int64_t modified, bytes;
};

static int compare_ages(const void *a, const void *b)
{
    int64_t first = ((const struct candidate *)a)->modified;
    int64_t second = ((const struct candidate *)b)->modified;
    return (first > second) - (first < second);
}

/*
 * Hold the mutex. Deletes unfinished scenes, oldest first, but none unless that frees enough. The
 * draft's own name keeps its last checkpoint while there is any other to delete.
 */
static bool evict(const struct pwr_draft *draft, int64_t wanted_bytes, file_measure *measure)
{
    struct pwr_folder *folder = draft->folder;
    g_autoptr(GPtrArray) names = pwr_folder_find(folder->path, PWR_UNFINISHED_ENDING);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    int64_t evictable = 0;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        bool is_own = g_str_equal(name, draft->name);
        int64_t bytes = measure(folder, name, PWR_UNFINISHED_ENDING);
        if (bytes == 0 || (is_own && draft->unfinished))
            continue;
        struct pwr_file_version version = stat_file(folder, name, PWR_UNFINISHED_ENDING);
        struct candidate candidate = {name, is_own ? INT64_MAX : version.modified, bytes};
        g_array_append_val(candidates, candidate);
        evictable += bytes;
    }
    if (evictable < wanted_bytes)
        return false;
    g_array_sort(candidates, compare_ages);

    int64_t freed = 0;
    for (guint i = 0; i < candidates->len && freed < wanted_bytes; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        const char *name = candidate->name;
        if (!delete_unfinished(folder, name))
            continue;
        freed += candidate->bytes;
        pwr_log(PWR_EVENT(PWR_LOG_WARNING, "unfinished_dropped", {{"session", .text = name}}),
                "Deleted the unfinished scene %s, to make room on the disk for %s", name,
                draft->name);
    }
    return freed > 0;
}

/* The file is of no use now, and others should not have to delete scenes for the room it holds. */
static void fail_write(struct pwr_draft *draft)
{
    draft->write_errno = errno;
    G_GNUC_UNUSED int ignored = ftruncate(draft->descriptor, 0);
}

static ssize_t write_bytes(void *cookie, const char *data, size_t size)
{
    struct pwr_draft *draft = cookie;
    draft->bytes += (int64_t)size;
    for (size_t done = 0; done < size && !draft->write_errno;) {
        ssize_t count = write(draft->descriptor, data + done, size - done);
        if (count < 0)
            fail_write(draft);
        else
            done += count;
    }
    return (ssize_t)size;
}

struct pwr_draft *pwr_draft_begin(struct pwr_folder *folder, const char *name, bool unfinished,
                                  struct pwr_error *error)
{
    recount(folder);
    g_autofree char *path = pwr_folder_path(folder, name, PWR_DRAFT_ENDING);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        pwr_folder_fail(error, "make its file");
        return NULL;
    }
    struct pwr_draft *draft = g_new(struct pwr_draft, 1);
    *draft = (struct pwr_draft){
        .folder = folder,
        .name = g_strdup(name),
        .path = g_steal_pointer(&path),
        .descriptor = descriptor,
        .file = fopencookie(draft, "w", (cookie_io_functions_t){.write = write_bytes}),
        .unfinished = unfinished,
        .replaced_bytes = bytes_of(folder, name, PWR_FINISHED_ENDING)};
    return draft;
}

FILE *pwr_draft_file(const struct pwr_draft *draft)
{
    return draft->file;
}

/* Only a finished scene reserves its room, so an unfinished one never makes another fail. */
bool pwr_draft_count(struct pwr_draft *draft, struct pwr_error *error)
{
    struct pwr_folder *folder = draft->folder;
    int64_t bytes = in_blocks(draft->bytes);
    int64_t reserved = draft->unfinished ? 0 : bytes - draft->replaced_bytes - draft->growth;
    if (!draft->unfinished && reserved <= 0)
        return true;
    draft->growth += reserved;
    pthread_mutex_lock(&folder->mutex);
    folder->growth += reserved;
    int64_t total = folder->finished_bytes + folder->growth + (draft->unfinished ? bytes : 0);
    pthread_mutex_unlock(&folder->mutex);
    return total <= (int64_t)folder->params.max_bytes ||
           pwr_fail(error, PWR_ERROR_LIMIT,
                    "stored scenes would be over the disk limit of %" G_GUINT64_FORMAT " bytes",
                    folder->params.max_bytes);
}

static bool name_hidden_scene(const struct pwr_draft *draft)
{
    uint64_t checksum = pwr_folder_finished_checksum(draft->folder, draft->name);
    return pwrite(draft->descriptor, &checksum, sizeof checksum,
                  draft->bytes - (off_t)sizeof checksum) == sizeof checksum;
}

static bool sync_draft(struct pwr_draft *draft, struct stat *status, struct pwr_error *error)
{
    if (!draft->write_errno) {
        bool is_whole = !draft->unfinished || name_hidden_scene(draft);
        if (is_whole)
            pwr_file_stamp(draft->descriptor);
        if (is_whole && fsync(draft->descriptor) == 0 && fstat(draft->descriptor, status) == 0)
            return true;
        draft->write_errno = errno;
    }
    errno = draft->write_errno;
    return pwr_folder_fail(error, "write its file");
}

static bool rename_draft(struct pwr_draft *draft, int64_t bytes, struct pwr_error *error)
{
    struct pwr_folder *folder = draft->folder;
    const char *ending = draft->unfinished ? PWR_UNFINISHED_ENDING : PWR_FINISHED_ENDING;
    g_autofree char *path = pwr_folder_path(folder, draft->name, ending);
    pthread_mutex_lock(&folder->mutex);
    int64_t change = in_blocks(bytes) - bytes_of(folder, draft->name, ending);
    draft->renamed = rename(draft->path, path) == 0 || pwr_folder_fail(error, "replace its file");
    if (draft->renamed) {
        *(draft->unfinished ? &folder->unfinished_bytes : &folder->finished_bytes) += change;
        folder->growth -= draft->growth;
        if (!draft->unfinished)
            delete_unfinished(folder, draft->name);
        int64_t excess =
            folder->finished_bytes + folder->unfinished_bytes - (int64_t)folder->params.max_bytes;
        int64_t evictable = folder->unfinished_bytes - (draft->unfinished ? in_blocks(bytes) : 0);
        if (MIN(excess, evictable) > 0)
            evict(draft, MIN(excess, evictable), bytes_of);
    }
    pthread_mutex_unlock(&folder->mutex);
    return draft->renamed;
}

bool pwr_draft_commit(struct pwr_draft *draft, struct pwr_file_version *version,
                      struct pwr_error *error)
{
    struct stat status = {0};
    fflush(draft->file);
    if (!pwr_draft_count(draft, error) || !sync_draft(draft, &status, error) ||
        !rename_draft(draft, status.st_size, error))
        return false;
    *version = pwr_file_version_of(&status, draft->unfinished);
    return pwr_folder_sync(draft->folder->path, error);
}

bool pwr_draft_make_room(struct pwr_draft *draft, bool is_retry)
{
    struct pwr_folder *folder = draft->folder;
    struct statvfs disk;
    fflush(draft->file);
    if (statvfs(folder->path, &disk) != 0)
        return false;
    int64_t block = (int64_t)disk.f_frsize;
    int64_t available = (int64_t)disk.f_bavail * block;
    int64_t owner_bytes = pwr_claim_needs_room(folder, draft->name) ? block : 0;
    if (draft->write_errno != ENOSPC && owner_bytes <= available)
        return false;
    int64_t missing = round_up(draft->bytes, block) + owner_bytes - available -
                      disk_bytes_of(folder, draft->name, PWR_DRAFT_ENDING);
    if (missing <= -FULL_DISK_BYTES)
        return false;
    if (missing <= 0 && !is_retry)
        return true; /* another writer may have given room back meanwhile */
    if (missing <= 0)
        missing += FULL_DISK_BYTES;
    pthread_mutex_lock(&folder->mutex);
    bool made_room = evict(draft, missing, disk_bytes_of);
    pthread_mutex_unlock(&folder->mutex);
    return made_room;
}

void pwr_draft_destroy(struct pwr_draft *draft)
{
    if (!draft->renamed) {
        unlink(draft->path);
        pthread_mutex_lock(&draft->folder->mutex);
        draft->folder->growth -= draft->growth;
        pthread_mutex_unlock(&draft->folder->mutex);
    }
    fclose(draft->file);
    close(draft->descriptor);
    g_free(draft->name);
    g_free(draft->path);
    g_free(draft);
}
