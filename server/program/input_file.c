#include "server/program/input_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/producer/player.h"
#include "client/producer/producer.h"
#include "client/skp/import.h"
#include "server/program/progress.h"
#include "server/session/local_link.h"

static bool open_recording(struct pwr_input_file *input, struct pwr_error *error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) mapping = g_mapped_file_new(input->path, false, &failure);
    if (!mapping)
        return pwr_fail(error, PWR_ERROR_SYSTEM, "%s", failure->message);
    g_autoptr(GBytes) file = g_mapped_file_get_bytes(mapping);
    if (!pwr_recording_has_magic(g_bytes_get_data(file, NULL), g_bytes_get_size(file)) &&
        !g_str_has_suffix(input->path, ".pwr"))
        return true;
    input->file = g_bytes_ref(file);
    input->recording = pwr_recording_open(file, error);
    return input->recording || pwr_error_prefix(error, "%s", input->path);
}

/* Names the tool for a document that is no INPUT as it stands. */
static bool check_kind(const char *path, struct pwr_error *error)
{
    const GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW; /* a path need not be UTF-8 */
    return !g_regex_match_simple("^https?://|\\.(html?|pdf|svgz?)$", path, flags, 0) ||
           pwr_fail(error, PWR_ERROR_UNSUPPORTED,
                    "%s: `npx paintwire-draw` publishes or records web pages, PDF and SVG files",
                    path);
}

bool pwr_input_file_open(struct pwr_input_file *input, const char *path, struct pwr_error *error)
{
    *input = (struct pwr_input_file){.path = path};
    struct stat status;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) && !check_kind(path, error))
        return false;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return pwr_fail(error, PWR_ERROR_NOT_FOUND, "cannot read %s: %s", path, g_strerror(errno));
    return !S_ISREG(status.st_mode) || open_recording(input, error);
}

void pwr_input_file_close(struct pwr_input_file *input)
{
    pwr_recording_close(input->recording);
    g_bytes_unref(input->file);
}

/* A refused token is not the file's fault. Returns false. */
static bool name_file_in_error(const char *path, struct pwr_error *error)
{
    return error->code != PWR_ERROR_UNAUTHENTICATED && error->code != PWR_ERROR_FORBIDDEN &&
           pwr_error_prefix(error, "%s", path);
}

static bool import(const char *path, const struct pwr_destination *destination,
                   struct pwr_progress *progress, struct pwr_error *error)
{
    struct pwr_producer *producer =
        pwr_producer_create(&(struct pwr_producer_params){.link = destination->link,
                                                          .token = destination->token,
                                                          .compress = destination->compress,
                                                          .identity = destination->identity},
                            error);
    bool imported = producer &&
                    pwr_import(&(struct pwr_import_params){path, pwr_progress_update, progress},
                               producer, error) &&
                    (pwr_producer_finish(producer, error) || name_file_in_error(path, error));
    pwr_producer_destroy(producer);
    return imported;
}

static bool play(const struct pwr_input_file *input, const struct pwr_destination *destination,
                 struct pwr_progress *progress, struct pwr_error *error)
{
    return pwr_play(&(struct pwr_play_params){.recording = input->recording,
                                              .link = destination->link,
                                              .token = destination->token,
                                              .paced = destination->paced,
                                              .progress = pwr_progress_update,
                                              .context = progress,
                                              .identity = destination->identity},
                    error) ||
           name_file_in_error(input->path, error);
}

bool pwr_input_file_send(const struct pwr_input_file *input,
                         const struct pwr_destination *destination, struct pwr_error *error)
{
    struct pwr_progress progress = pwr_progress_start("Reading");
    bool sent = input->recording ? play(input, destination, &progress, error)
                                 : import(input->path, destination, &progress, error);
    pwr_progress_finish(&progress);
    return sent;
}

struct pwr_session *pwr_input_file_load(const char *path, struct pwr_hub *hub, const char *name,
                                        struct pwr_error *error)
{
    struct pwr_input_file input;
    struct pwr_link *link = pwr_local_link_create(hub, name);
    bool loaded = pwr_input_file_open(&input, path, error) &&
                  pwr_input_file_send(&input, &(struct pwr_destination){.link = link}, error);
    pwr_link_destroy(link);
    pwr_input_file_close(&input);

    struct pwr_session *session = pwr_hub_find_session(hub, name);
    if (loaded && session && session->scene)
        return session;
    return pwr_fail_null(error, PWR_ERROR_NOT_FOUND, "%s: the recording commits no scene", path);
}

bool pwr_input_file_check_output(const char *path, const char *output, struct pwr_error *error)
{
    struct stat read;
    struct stat written;
    bool same = stat(path, &read) == 0 && stat(output, &written) == 0 &&
                read.st_dev == written.st_dev && read.st_ino == written.st_ino;
    return !same || pwr_fail(error, PWR_ERROR_MALFORMED, "-o names the input, %s", path);
}
