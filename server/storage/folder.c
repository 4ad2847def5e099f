#include "server/storage/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "codec/paint/model/copy.h"
#include "codec/protocol/session_name.h"

enum {
    BLOCK_BYTES = 4096,                    /* a file counts in whole ones, as on a disk */
    RECOUNT_MICROSECONDS = G_USEC_PER_SEC, /* after which other servers' files may have changed */
    NANOSECONDS = 1000 * 1000 * 1000,
};

static const char scene_ending[] = ".pwr";
static const char temp_file_ending[] = ".draft";

struct pwr_folder {
    char *path;
    uint64_t max_bytes;

    /* Each name locks one byte of this empty file, so locks need no cleaning up. */
    int locks;

    pthread_mutex_t mutex; /* guards the counts, and keeps a count from crossing a rename */
    int64_t scene_bytes;   /* as last counted, with this server's changes since */
    int64_t growth;        /* what this server's temporary files would add to that */
    int64_t counted_at;
};

struct pwr_temp_file {
    struct pwr_folder *folder;
    char *path, *scene_path;
    FILE *file;
    int64_t replaced_bytes, growth;
};

/* Messages go to clients, so they name no path. */
static bool fail(struct pwr_error *error, const char *action)
{
    return pwr_fail(error, PWR_ERROR_SYSTEM, "cannot %s: %s", action, g_strerror(errno));
}

static char *path_of(const struct pwr_folder *folder, const char *name, const char *ending)
{
    return g_strconcat(folder->path, "/", name, ending, NULL);
}

static GPtrArray *list_names(const struct pwr_folder *folder, const char *ending)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) directory = g_dir_open(folder->path, 0, NULL);
    for (const char *file; directory && (file = g_dir_read_name(directory));) {
        if (!g_str_has_suffix(file, ending))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(ending));
        if (*name && pwr_session_name_length(name) == strlen(name))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names;
}

static bool sync_directory(const char *path, struct pwr_error *error)
{
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = (directory >= 0 && fsync(directory) == 0) || fail(error, "sync the folder");
    if (directory >= 0)
        close(directory);
    return synced;
}

static void sweep_temp_files(struct pwr_folder *folder)
{
    g_autoptr(GPtrArray) names = list_names(folder, temp_file_ending);
    for (guint i = 0; i < names->len; i++) {
        if (!pwr_folder_lock(folder, names->pdata[i], &(struct pwr_error){0}))
            continue;
        g_autofree char *path = path_of(folder, names->pdata[i], temp_file_ending);
        unlink(path);
        pwr_folder_unlock(folder, names->pdata[i]);
    }
}

/* A folder that is new lasts only once its parent is synced. */
static bool make_directory(const char *path, struct pwr_error *error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    return make_directory(parent, error) &&
           (mkdir(path, 0700) == 0 || errno == EEXIST || fail(error, "make the folder")) &&
           sync_directory(parent, error);
}

struct pwr_folder *pwr_folder_open(const char *path, uint64_t max_bytes, struct pwr_error *error)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *lock_path = g_build_filename(whole, ".locks", NULL);
    int locks =
        make_directory(whole, error) ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (locks < 0) {
        fail(error, "write in the folder");
        pwr_error_prefix(error, "%s", path);
        return NULL;
    }
    struct pwr_folder *folder = g_new(struct pwr_folder, 1);
    *folder = (struct pwr_folder){.path = g_steal_pointer(&whole),
                                  .max_bytes = max_bytes,
                                  .locks = locks,
                                  .mutex = PTHREAD_MUTEX_INITIALIZER};
    sweep_temp_files(folder);
    return folder;
}

void pwr_folder_close(struct pwr_folder *folder)
{
    close(folder->locks);
    pthread_mutex_destroy(&folder->mutex);
    g_free(folder->path);
    g_free(folder);
}

static bool set_lock(struct pwr_folder *folder, const char *name, short type)
{
    struct flock range = {.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)(XXH3_64bits(name, strlen(name)) >> 2),
                          .l_len = 1};
    return fcntl(folder->locks, F_OFD_SETLK, &range) == 0;
}

bool pwr_folder_lock(struct pwr_folder *folder, const char *name, struct pwr_error *error)
{
    if (set_lock(folder, name, F_WRLCK))
        return true;
    if (errno == EAGAIN || errno == EACCES)
        return pwr_fail(error, PWR_ERROR_REPLACED, "it has a producer on another server");
    return fail(error, "lock its name");
}

void pwr_folder_unlock(struct pwr_folder *folder, const char *name)
{
    set_lock(folder, name, F_UNLCK);
}

bool pwr_file_version_equal(struct pwr_file_version a, struct pwr_file_version b)
{
    return a.inode == b.inode && a.bytes == b.bytes && a.modified == b.modified;
}

static struct pwr_file_version version_of(const struct stat *status)
{
    return (struct pwr_file_version){status->st_ino, status->st_size,
                                     status->st_mtim.tv_sec * NANOSECONDS +
                                         status->st_mtim.tv_nsec};
}

/* Returns -1, with errno set, on failure. Opening makes a network file system check its cache. */
static int open_scene(const struct pwr_folder *folder, const char *name,
                      struct pwr_file_version *version)
{
    g_autofree char *path = path_of(folder, name, scene_ending);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    *version =
        file >= 0 && fstat(file, &status) == 0 ? version_of(&status) : (struct pwr_file_version){0};
    return file;
}

bool pwr_folder_stat(const struct pwr_folder *folder, const char *name,
                     struct pwr_file_version *version, struct pwr_error *error)
{
    int file = open_scene(folder, name, version);
    if (file < 0)
        return errno == ENOENT || fail(error, "open its file");
    close(file);
    return true;
}

struct contents {
    struct pwr_object object;
    uint8_t bytes[];
};

/* A mapping would kill the process if somebody truncated the file. */
static GBytes *read_contents(int file, size_t size, struct pwr_budget *budget,
                             struct pwr_error *error)
{
    if (!pwr_budget_charge(budget, size, error))
        return NULL;
    struct contents *contents = pwr_object_create(sizeof *contents + size, NULL);
    pwr_object_adopt_charge(contents, budget, size);
    size_t taken = 0;
    ssize_t count = 0;
    while (taken < size && (count = read(file, contents->bytes + taken, size - taken)) > 0)
        taken += count;
    if (count >= 0)
        return g_bytes_new_with_free_func(contents->bytes, taken, (GDestroyNotify)pwr_release,
                                          contents);
    fail(error, "read its file");
    pwr_release(contents);
    return NULL;
}

GBytes *pwr_folder_read(const struct pwr_folder *folder, const char *name,
                        struct pwr_budget *budget, struct pwr_file_version *version,
                        struct pwr_error *error)
{
    int file = open_scene(folder, name, version);
    if (file < 0) {
        if (errno != ENOENT)
            fail(error, "open its file");
        return NULL;
    }
    GBytes *contents = read_contents(file, version->bytes, budget, error);
    close(file);
    return contents;
}

void pwr_folder_list(const struct pwr_folder *folder, GHashTable *trailers)
{
    g_autoptr(GPtrArray) names = list_names(folder, scene_ending);
    for (guint i = 0; i < names->len; i++) {
        struct pwr_file_version version;
        int file = open_scene(folder, names->pdata[i], &version);
        if (file < 0)
            continue;
        uint8_t tail[PWR_RECORDING_TAIL_SIZE];
        struct pwr_recording_trailer trailer;
        if (pread(file, tail, sizeof tail, (off_t)(version.bytes - sizeof tail)) == sizeof tail &&
            pwr_recording_trailer_read(&trailer, tail))
            g_hash_table_insert(trailers, g_strdup(names->pdata[i]),
                                g_memdup2(&trailer, sizeof trailer));
        close(file);
    }
}

static int64_t in_blocks(int64_t bytes)
{
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

static int64_t bytes_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? in_blocks(status.st_size) : 0;
}

static void recount(struct pwr_folder *folder)
{
    pthread_mutex_lock(&folder->mutex);
    if (!folder->counted_at || g_get_monotonic_time() - folder->counted_at > RECOUNT_MICROSECONDS) {
        g_autoptr(GPtrArray) names = list_names(folder, scene_ending);
        folder->scene_bytes = 0;
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *path = path_of(folder, names->pdata[i], scene_ending);
            folder->scene_bytes += bytes_at(path);
        }
        folder->counted_at = g_get_monotonic_time();
    }
    pthread_mutex_unlock(&folder->mutex);
}

bool pwr_folder_remove(struct pwr_folder *folder, const char *name, struct pwr_error *error)
{
    g_autofree char *path = path_of(folder, name, scene_ending);
    bool removed = unlink(path) == 0 || errno == ENOENT || fail(error, "delete its file");
    pthread_mutex_lock(&folder->mutex);
    folder->counted_at = 0;
    pthread_mutex_unlock(&folder->mutex);
    return removed && sync_directory(folder->path, error);
}

struct pwr_temp_file *pwr_temp_file_begin(struct pwr_folder *folder, const char *name,
                                          struct pwr_error *error)
{
    recount(folder);
    g_autofree char *path = path_of(folder, name, temp_file_ending);
    FILE *file = fopen(path, "wbe");
    if (!file) {
        fail(error, "make its file");
        return NULL;
    }
    struct pwr_temp_file *temp_file = g_new(struct pwr_temp_file, 1);
    *temp_file = (struct pwr_temp_file){.folder = folder,
                                        .path = g_steal_pointer(&path),
                                        .scene_path = path_of(folder, name, scene_ending),
                                        .file = file};
    temp_file->replaced_bytes = bytes_at(temp_file->scene_path);
    return temp_file;
}

FILE *pwr_temp_file_file(const struct pwr_temp_file *temp_file)
{
    return temp_file->file;
}

bool pwr_temp_file_count(struct pwr_temp_file *temp_file, struct pwr_error *error)
{
    struct pwr_folder *folder = temp_file->folder;
    int64_t growth = in_blocks(ftello(temp_file->file)) - temp_file->replaced_bytes;
    if (growth <= temp_file->growth)
        return true;
    pthread_mutex_lock(&folder->mutex);
    folder->growth += growth - temp_file->growth;
    bool fits = folder->scene_bytes + folder->growth <= (int64_t)folder->max_bytes;
    pthread_mutex_unlock(&folder->mutex);
    temp_file->growth = growth;
    return fits ||
           pwr_fail(error, PWR_ERROR_LIMIT,
                    "stored scenes would be over the disk limit of %" G_GUINT64_FORMAT " bytes",
                    folder->max_bytes);
}

static void destroy_temp_file(struct pwr_temp_file *temp_file)
{
    fclose(temp_file->file);
    g_free(temp_file->path);
    g_free(temp_file->scene_path);
    g_free(temp_file);
}

void pwr_temp_file_discard(struct pwr_temp_file *temp_file)
{
    unlink(temp_file->path);
    pthread_mutex_lock(&temp_file->folder->mutex);
    temp_file->folder->growth -= temp_file->growth;
    pthread_mutex_unlock(&temp_file->folder->mutex);
    destroy_temp_file(temp_file);
}

static bool sync_temp_file(struct pwr_temp_file *temp_file, struct stat *status,
                           struct pwr_error *error)
{
    int file = fileno(temp_file->file);
    if (fflush(temp_file->file) != 0)
        return fail(error, "write its file");

    /* Inodes are reused, and the system's own stamps are too coarse to tell versions apart. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    futimens(file, (struct timespec[]){now, now});
    return (fsync(file) == 0 && fstat(file, status) == 0) || fail(error, "write its file");
}

static bool rename_temp_file(struct pwr_temp_file *temp_file, int64_t bytes,
                             struct pwr_error *error)
{
    struct pwr_folder *folder = temp_file->folder;
    pthread_mutex_lock(&folder->mutex);
    bool renamed =
        rename(temp_file->path, temp_file->scene_path) == 0 || fail(error, "replace its file");
    if (renamed) {
        folder->scene_bytes += in_blocks(bytes) - temp_file->replaced_bytes;
        folder->growth -= temp_file->growth;
    }
    pthread_mutex_unlock(&folder->mutex);
    return renamed;
}

bool pwr_temp_file_commit(struct pwr_temp_file *temp_file, struct pwr_file_version *version,
                          struct pwr_error *error)
{
    struct pwr_folder *folder = temp_file->folder;
    struct stat status = {0};
    if (!pwr_temp_file_count(temp_file, error) || !sync_temp_file(temp_file, &status, error) ||
        !rename_temp_file(temp_file, status.st_size, error)) {
        pwr_temp_file_discard(temp_file);
        return false;
    }
    destroy_temp_file(temp_file);
    *version = version_of(&status);
    return sync_directory(folder->path, error);
}
