#include "client/session/recording_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codec/protocol/recording.h"

struct pwr_recording_file {
    char *path;      /* absolute, since the program may change its folder */
    char *temporary; /* NULL once published, and for a pipe or a device */
    FILE *stream;
    struct pwr_link *link;
    struct pwr_producer *producer;
};

static bool fail(const struct pwr_recording_file *file, struct pwr_error *error)
{
    return pwr_fail(error, PWR_ERROR_SYSTEM, "cannot write %s: %s", file->path, g_strerror(errno));
}

static FILE *open_stream(struct pwr_recording_file *file)
{
    struct stat status;
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return fopen(file->path, "wbe");
    g_autofree char *temporary = g_strconcat(file->path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
        return NULL;
    file->temporary = g_steal_pointer(&temporary);
    return fdopen(descriptor, "wb");
}

struct pwr_recording_file *pwr_recording_file_create(const char *path, struct pwr_error *error)
{
    struct pwr_recording_file *file = g_new0(struct pwr_recording_file, 1);
    file->path = g_canonicalize_filename(path, NULL);
    file->stream = open_stream(file);
    if (file->stream || fail(file, error)) {
        /* A child of fork() would write what was in the buffer once more, when it exits. */
        setvbuf(file->stream, NULL, _IONBF, 0);
        file->link = pwr_recorder_create(file->stream);
        file->producer = pwr_producer_create(
            &(struct pwr_producer_params){
                .link = file->link, .compress = true, .caches_shared_only = true},
            error);
    }
    if (file->producer)
        return file;
    pwr_recording_file_destroy(file);
    return NULL;
}

struct pwr_producer *pwr_recording_file_producer(const struct pwr_recording_file *file)
{
    return file->producer;
}

bool pwr_recording_file_publish(struct pwr_recording_file *file, struct pwr_error *error)
{
    if (!pwr_recorder_end(file->link, error))
        return false;
    if (fflush(file->stream) != 0 ||
        (file->temporary &&
         (fsync(fileno(file->stream)) != 0 || rename(file->temporary, file->path) != 0)))
        return fail(file, error);
    g_clear_pointer(&file->temporary, g_free);
    return true;
}

void pwr_recording_file_destroy(struct pwr_recording_file *file)
{
    if (!file)
        return;
    pwr_producer_destroy(file->producer);
    pwr_link_destroy(file->link);
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    g_free(file->temporary);
    g_free(file->path);
    g_free(file);
}
