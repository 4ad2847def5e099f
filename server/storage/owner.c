#include "server/storage/owner.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "server/storage/folder_private.h"

static const struct pwr_owner nobody;

struct pwr_owner pwr_owner_of_key(const void *key, size_t size)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(key, size));
    struct pwr_owner owner;
    memcpy(owner.hash, hash.digest, sizeof owner.hash);
    return owner;
}

bool pwr_owner_equal(struct pwr_owner a, struct pwr_owner b)
{
    return memcmp(a.hash, b.hash, sizeof a.hash) == 0;
}

static int open_record(const struct pwr_folder *folder, const char *name, int flags)
{
    g_autofree char *path = g_build_filename(folder->owners_path, name, NULL);
    return open(path, flags | O_CLOEXEC, 0666);
}

static bool read_record(const struct pwr_folder *folder, const char *name, struct pwr_owner *owner,
                        struct pwr_error *error)
{
    *owner = nobody;
    int file = open_record(folder, name, O_RDONLY);
    bool was_read = (file < 0 ? errno == ENOENT : read(file, owner, sizeof *owner) >= 0) ||
                    pwr_folder_fail(error, "read who owns it");
    if (file >= 0)
        close(file);
    return was_read;
}

/* In place: so few bytes are written whole or not at all, and need no room on a full disk. */
static bool write_record(const struct pwr_folder *folder, const char *name, struct pwr_owner owner,
                         struct pwr_error *error)
{
    int file = open_record(folder, name, O_WRONLY | O_CREAT);
    bool written = (file >= 0 && write(file, &owner, sizeof owner) == sizeof owner) ||
                   pwr_folder_fail(error, "record who owns it");
    if (file >= 0)
        close(file);
    return written;
}

static bool check_against(const struct pwr_claim *claim, struct pwr_owner recorded,
                          struct pwr_error *error)
{
    return !claim->resumes || pwr_owner_equal(recorded, nobody) ||
           pwr_owner_equal(recorded, claim->owner) || pwr_owner_equal(recorded, claim->recorded) ||
           pwr_fail(error, PWR_ERROR_REPLACED, "a newer producer has taken it");
}

bool pwr_claim_check(const struct pwr_claim *claim, const struct pwr_folder *folder,
                     const char *name, struct pwr_error *error)
{
    struct pwr_owner recorded;
    return !claim->resumes ||
           (read_record(folder, name, &recorded, error) && check_against(claim, recorded, error));
}

bool pwr_claim_record(struct pwr_claim *claim, const struct pwr_folder *folder, const char *name,
                      struct pwr_error *error)
{
    struct pwr_owner recorded;
    if (!read_record(folder, name, &recorded, error) || !check_against(claim, recorded, error))
        return false;
    bool written =
        pwr_owner_equal(recorded, claim->owner) || write_record(folder, name, claim->owner, error);
    claim->recorded = written ? claim->owner : recorded;
    claim->resumes = true;
    return written;
}

bool pwr_claim_needs_room(const struct pwr_folder *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder->owners_path, name, NULL);
    struct stat status;
    return stat(path, &status) != 0 || status.st_size == 0;
}

bool pwr_claim_sync(const struct pwr_folder *folder, const char *name, struct pwr_error *error)
{
    int file = open_record(folder, name, O_RDONLY);
    bool synced = (file >= 0 && fsync(file) == 0) || pwr_folder_fail(error, "record who owns it");
    if (file >= 0)
        close(file);
    return synced && pwr_folder_sync(folder->owners_path, error);
}
