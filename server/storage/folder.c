#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "codec/paint/model/copy.h"
#include "codec/protocol/session_name.h"
#include "server/storage/folder_private.h"

enum {
    NANOSECONDS = 1000 * 1000 * 1000,
    NANOSECONDS_PER_MICROSECOND = 1000,
};

/* For the owner of a name without a scene. Whoever comes back later than this replaces nothing. */
#define KEEP_OWNER G_TIME_SPAN_DAY

bool pwr_folder_fail(struct pwr_error *error, const char *action)
{
    return pwr_fail(error, PWR_ERROR_SYSTEM, "cannot %s: %s", action, g_strerror(errno));
}

char *pwr_folder_path(const struct pwr_folder *folder, const char *name, const char *ending)
{
    return g_strconcat(folder->path, "/", name, ending, NULL);
}

static void add_name(GPtrArray *names, const char *file, const char *ending)
{
    if (!g_str_has_suffix(file, ending))
        return;
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(ending));
    if (*name && pwr_session_name_length(name) == strlen(name))
        g_ptr_array_add(names, g_steal_pointer(&name));
}

/* `endings` ends with NULL. Sets errno on failure. */
static bool add_names(GPtrArray *names, const char *path, const char *const *endings)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    for (const struct dirent *entry; (entry = readdir(directory));)
        for (const char *const *ending = endings; *ending; ending++)
            add_name(names, entry->d_name, *ending);
    closedir(directory);
    return true;
}

GPtrArray *pwr_folder_find(const char *path, const char *ending)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    add_names(names, path, (const char *[]){ending, NULL});
    return names;
}

bool pwr_folder_list(const struct pwr_folder *folder, GPtrArray *names, struct pwr_error *error)
{
    return add_names(names, folder->path,
                     (const char *[]){PWR_FINISHED_ENDING, PWR_UNFINISHED_ENDING, NULL}) ||
           pwr_folder_fail(error, "list the stored scenes");
}

bool pwr_folder_sync(const char *path, struct pwr_error *error)
{
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced =
        (directory >= 0 && fsync(directory) == 0) || pwr_folder_fail(error, "sync the folder");
    if (directory >= 0)
        close(directory);
    return synced;
}

/* A folder that is new lasts only once its parent is synced. */
static bool make_directory(const char *path, struct pwr_error *error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    return make_directory(parent, error) &&
           (mkdir(path, 0700) == 0 || errno == EEXIST ||
            pwr_folder_fail(error, "make the folder")) &&
           pwr_folder_sync(parent, error);
}

static bool make_writable_directory(const char *path, struct pwr_error *error)
{
    return make_directory(path, error) &&
           (faccessat(AT_FDCWD, path, R_OK | W_OK | X_OK, AT_EACCESS) == 0 ||
            pwr_folder_fail(error, "write in the folder"));
}

static int open_locks(const char *folder_path)
{
    g_autofree char *path = g_build_filename(folder_path, ".locks", NULL);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

struct pwr_folder *pwr_folder_open(const char *path, const struct pwr_folder_params *params,
                                   struct pwr_error *error)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *owners = g_build_filename(whole, ".owners", NULL);
    int locks = make_writable_directory(whole, error) && make_writable_directory(owners, error)
                    ? open_locks(whole)
                    : -1;
    if (locks < 0) {
        pwr_folder_fail(error, "write in the folder");
        pwr_error_prefix(error, "%s", path);
        return NULL;
    }
    struct pwr_folder *folder = g_new(struct pwr_folder, 1);
    *folder = (struct pwr_folder){
        .path = g_steal_pointer(&whole),
        .owners_path = g_steal_pointer(&owners),
        .params = *params,
        .locks = locks,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .damaged_mutex = PTHREAD_MUTEX_INITIALIZER,
        .damaged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    pwr_folder_sweep(folder);
    return folder;
}

void pwr_folder_close(struct pwr_folder *folder)
{
    close(folder->locks);
    pthread_mutex_destroy(&folder->mutex);
    pthread_mutex_destroy(&folder->damaged_mutex);
    g_hash_table_unref(folder->damaged);
    g_free(folder->path);
    g_free(folder->owners_path);
    g_free(folder);
}

static bool set_lock(int locks, const char *name, short type)
{
    struct flock range = {.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)(XXH3_64bits(name, strlen(name)) >> 2),
                          .l_len = 1};
    return fcntl(locks, F_OFD_SETLK, &range) == 0;
}

bool pwr_folder_lock(struct pwr_folder *folder, const char *name, struct pwr_error *error)
{
    if (set_lock(folder->locks, name, F_WRLCK))
        return true;
    if (errno == EAGAIN || errno == EACCES)
        return pwr_fail(error, PWR_ERROR_REPLACED, "it has a producer on another server");
    return pwr_folder_fail(error, "lock its name");
}

void pwr_folder_unlock(struct pwr_folder *folder, const char *name)
{
    set_lock(folder->locks, name, F_UNLCK);
}

static bool is_absent(const struct pwr_folder *folder, const char *name, const char *ending)
{
    g_autofree char *path = pwr_folder_path(folder, name, ending);
    return access(path, F_OK) != 0 && errno == ENOENT;
}

bool pwr_folder_has_draft(const struct pwr_folder *folder, const char *name)
{
    return !is_absent(folder, name, PWR_DRAFT_ENDING);
}

bool pwr_file_version_equal(struct pwr_file_version a, struct pwr_file_version b)
{
    return a.inode == b.inode && a.bytes == b.bytes && a.modified == b.modified &&
           a.unfinished == b.unfinished;
}

struct pwr_file_version pwr_file_version_of(const struct stat *status, bool unfinished)
{
    return (struct pwr_file_version){status->st_ino, status->st_size,
                                     status->st_mtim.tv_sec * NANOSECONDS + status->st_mtim.tv_nsec,
                                     unfinished};
}

/* Inodes are reused, and the system's own stamps are too coarse to tell versions apart. */
bool pwr_file_stamp(int file)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return futimens(file, (struct timespec[]){now, now}) == 0;
}

/* `lifetime` is in microseconds, and 0 for no limit. */
static bool has_expired(struct pwr_file_version version, int64_t lifetime)
{
    return lifetime > 0 &&
           g_get_real_time() - version.modified / NANOSECONDS_PER_MICROSECOND >= lifetime;
}

/* Returns -1, with errno set, on failure. Opening makes a network file system check its cache. */
static int open_file(const struct pwr_folder *folder, const char *name, bool unfinished,
                     struct pwr_file_version *version)
{
    g_autofree char *path =
        pwr_folder_path(folder, name, unfinished ? PWR_UNFINISHED_ENDING : PWR_FINISHED_ENDING);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    *version = file >= 0 && fstat(file, &status) == 0 ? pwr_file_version_of(&status, unfinished)
                                                      : (struct pwr_file_version){0};
    return file;
}

/* Zeroed if the file is too short to have one. */
static struct pwr_file_tail read_tail(int file, struct pwr_file_version version)
{
    struct pwr_file_tail tail;
    return pread(file, &tail, sizeof tail, (off_t)(version.bytes - sizeof tail)) == sizeof tail
               ? tail
               : (struct pwr_file_tail){0};
}

uint64_t pwr_folder_finished_checksum(const struct pwr_folder *folder, const char *name)
{
    struct pwr_file_version version;
    int file = open_file(folder, name, false, &version);
    if (file < 0)
        return 0;
    uint64_t checksum = read_tail(file, version).checksum;
    close(file);
    return checksum;
}

static bool is_damaged(const struct pwr_folder *folder, const char *name,
                       struct pwr_file_version version)
{
    pthread_mutex_t *mutex = (pthread_mutex_t *)&folder->damaged_mutex;
    pthread_mutex_lock(mutex);
    const struct pwr_file_version *damaged = g_hash_table_lookup(folder->damaged, name);
    bool matches = damaged && pwr_file_version_equal(*damaged, version);
    pthread_mutex_unlock(mutex);
    return matches;
}

bool pwr_folder_mark_damaged(struct pwr_folder *folder, const char *name,
                             struct pwr_file_version version)
{
    if (is_damaged(folder, name, version))
        return false;
    pthread_mutex_lock(&folder->damaged_mutex);
    g_hash_table_insert(folder->damaged, g_strdup(name), g_memdup2(&version, sizeof version));
    pthread_mutex_unlock(&folder->damaged_mutex);
    return true;
}

/* Opens the file that shows, as open_file does. */
static int open_scene(const struct pwr_folder *folder, const char *name,
                      struct pwr_file_version *version)
{
    int file = open_file(folder, name, true, version);
    if (file < 0)
        return errno == ENOENT ? open_file(folder, name, false, version) : -1;
    uint64_t finished = pwr_folder_finished_checksum(folder, name);
    if (!has_expired(*version, folder->params.keep_unfinished) &&
        (finished == 0 || (finished == read_tail(file, *version).hidden_checksum &&
                           !is_damaged(folder, name, *version))))
        return file;
    close(file);
    return open_file(folder, name, false, version);
}

bool pwr_folder_stat(const struct pwr_folder *folder, const char *name,
                     struct pwr_file_version *version, struct pwr_error *error)
{
    int file = open_scene(folder, name, version);
    if (file < 0)
        return errno == ENOENT || pwr_folder_fail(error, "open its file");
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
    pwr_folder_fail(error, "read its file");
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
            pwr_folder_fail(error, "open its file");
        return NULL;
    }
    GBytes *contents = read_contents(file, version->bytes, budget, error);
    close(file);
    return contents;
}

bool pwr_folder_read_trailer(const struct pwr_folder *folder, const char *name,
                             struct pwr_file_version *version,
                             struct pwr_recording_trailer *trailer)
{
    int file = open_scene(folder, name, version);
    if (file < 0)
        return false;
    struct pwr_file_tail tail = read_tail(file, *version);
    close(file);
    return pwr_recording_trailer_read(trailer, (const uint8_t *)&tail);
}

static bool delete_file(struct pwr_folder *folder, const char *name, const char *ending,
                        struct pwr_error *error)
{
    g_autofree char *path = pwr_folder_path(folder, name, ending);
    bool deleted =
        unlink(path) == 0 || errno == ENOENT || pwr_folder_fail(error, "delete its file");
    pthread_mutex_lock(&folder->mutex);
    folder->counted_at = 0;
    pthread_mutex_unlock(&folder->mutex);
    return deleted;
}

bool pwr_folder_remove(struct pwr_folder *folder, const char *name, struct pwr_error *error)
{
    return delete_file(folder, name, PWR_UNFINISHED_ENDING, error) &&
           delete_file(folder, name, PWR_FINISHED_ENDING, error) &&
           pwr_folder_sync(folder->path, error);
}

bool pwr_folder_touch(struct pwr_folder *folder, const char *name, struct pwr_file_version *version)
{
    struct pwr_file_version found;
    int file = open_file(folder, name, true, &found);
    if (file < 0)
        return false;
    struct stat status;
    bool touched = pwr_file_version_equal(found, *version) && pwr_file_stamp(file) &&
                   fstat(file, &status) == 0;
    close(file);
    if (touched)
        *version = pwr_file_version_of(&status, true);
    return touched;
}

typedef bool garbage_test(const struct pwr_folder *folder, const char *name,
                          struct pwr_file_version version);

static bool is_dead_draft(G_GNUC_UNUSED const struct pwr_folder *folder,
                          G_GNUC_UNUSED const char *name,
                          G_GNUC_UNUSED struct pwr_file_version version)
{
    return true; /* the writer of a live one has the lock */
}

static bool is_expired_scene(const struct pwr_folder *folder, G_GNUC_UNUSED const char *name,
                             struct pwr_file_version version)
{
    return has_expired(version, folder->params.keep_unfinished);
}

static bool is_expired_owner(const struct pwr_folder *folder, const char *name,
                             struct pwr_file_version version)
{
    return has_expired(version, KEEP_OWNER) && is_absent(folder, name, PWR_FINISHED_ENDING) &&
           is_absent(folder, name, PWR_UNFINISHED_ENDING);
}

/* It locks through a descriptor of its own, so that this server's locks keep it out too. */
static void sweep(struct pwr_folder *folder, const char *directory, const char *ending,
                  garbage_test *is_garbage)
{
    g_autoptr(GPtrArray) names = pwr_folder_find(directory, ending);
    int locks = open_locks(folder->path);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!set_lock(locks, name, F_WRLCK))
            continue;
        g_autofree char *path = g_strconcat(directory, "/", name, ending, NULL);
        struct stat status;
        if (lstat(path, &status) == 0 &&
            is_garbage(folder, name, pwr_file_version_of(&status, false)))
            unlink(path);
        set_lock(locks, name, F_UNLCK);
    }
    if (locks >= 0)
        close(locks);
}

void pwr_folder_sweep(struct pwr_folder *folder)
{
    sweep(folder, folder->path, PWR_DRAFT_ENDING, is_dead_draft);
    sweep(folder, folder->path, PWR_UNFINISHED_ENDING, is_expired_scene);
    sweep(folder, folder->owners_path, "", is_expired_owner);
}
