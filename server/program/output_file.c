#include "server/program/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *_Atomic unfinished; /* the temporary file */

static void remove_unfinished(int number)
{
    const char *path = unfinished;
    if (path)
        unlink(path);
    raise(number);
}

static void remove_on_signal(const char *path)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    unfinished = path;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(
                numbers[i],
                &(struct sigaction){.sa_handler = remove_unfinished, .sa_flags = SA_RESETHAND},
                NULL);
    }
}

static bool fail(const struct pwr_output_file *output, struct pwr_error *error)
{
    return pwr_fail(error, PWR_ERROR_SYSTEM, "cannot write %s: %s", output->path,
                    g_strerror(errno));
}

/* `existing` may be NULL. A symbolic link stays, and what it points to is replaced. */
static FILE *open_beside(struct pwr_output_file *output, const struct stat *existing)
{
    output->target = existing ? realpath(output->path, NULL) : strdup(output->path);
    if (!output->target || (existing && access(output->target, W_OK) != 0))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *temporary = g_build_filename(folder, ".paintwire-XXXXXX", NULL);
    remove_on_signal(temporary); /* first, since the name is filled in before the file exists */
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0) {
        unfinished = NULL;
        return NULL;
    }
    output->temporary = g_steal_pointer(&temporary);
    if (existing)
        fchmod(descriptor, existing->st_mode & ACCESSPERMS);
    return fdopen(descriptor, "wb");
}

bool pwr_output_file_open(struct pwr_output_file *output, const char *path, struct pwr_error *error)
{
    *output = (struct pwr_output_file){.path = path};
    struct stat status;
    if (g_str_equal(path, "-"))
        output->file = fdopen(dup(STDOUT_FILENO), "wb");
    else if (stat(path, &status) != 0)
        output->file = open_beside(output, NULL);
    else
        output->file = S_ISREG(status.st_mode) ? open_beside(output, &status) : fopen(path, "wb");
    return output->file || fail(output, error);
}

bool pwr_output_file_close(struct pwr_output_file *output, struct pwr_error *error)
{
    if (output->png)
        pwr_png_writer_destroy(output->png);

    /* Unsynced, a crash could leave an empty file in the place of a good one. */
    bool replaces = !error->code && output->temporary && access(output->target, F_OK) == 0;
    if (replaces && (fflush(output->file) != 0 || fsync(fileno(output->file)) != 0))
        fail(output, error);
    if (output->file && fclose(output->file) != 0)
        fail(output, error);
    if (output->temporary && !error->code && rename(output->temporary, output->target) != 0)
        fail(output, error);
    if (output->temporary && error->code)
        unlink(output->temporary);
    unfinished = NULL;
    g_free(output->temporary);
    free(output->target);
    return !error->code;
}

bool pwr_output_file_write(void *output, const void *bytes, size_t size, struct pwr_error *error)
{
    struct pwr_output_file *self = output;
    return fwrite(bytes, 1, size, self->file) == size || fail(self, error);
}

void pwr_output_file_begin_png(struct pwr_output_file *output, int32_t width, int32_t height)
{
    output->png = pwr_png_writer_create(
        &(struct pwr_png_writer_params){width, height, pwr_output_file_write, output});
}
