/* A command's INPUT: a recording, a Skia picture or a captured page. */
#pragma once

#include "client/producer/identity.h"
#include "codec/protocol/recording.h"
#include "server/session/hub.h"

#define PWR_INPUT_HELP                                                                             \
    "INPUT is a .pwr recording, a .skp or .skp.zst file, or a folder with layers.json.\n"

struct pwr_input_file {
    const char *path;                /* borrowed */
    GBytes *file;                    /* of a recording, or else NULL */
    struct pwr_recording *recording; /* or else NULL */
};

/* Tells the kind by the contents. Close it even if this fails. */
bool pwr_input_file_open(struct pwr_input_file *input, const char *path, struct pwr_error *error);
void pwr_input_file_close(struct pwr_input_file *input);

struct pwr_destination {
    struct pwr_link *link;
    const char *token; /* may be NULL */
    bool compress;
    bool paced;                             /* a recording keeps its times */
    struct pwr_producer_identity *identity; /* may be NULL */
};

/* Shows progress, and returns once the other end has the whole scene. */
bool pwr_input_file_send(const struct pwr_input_file *input,
                         const struct pwr_destination *destination, struct pwr_error *error);

/* Makes the input a session of this process, which lasts as long as the hub. */
struct pwr_session *pwr_input_file_load(const char *path, struct pwr_hub *hub, const char *name,
                                        struct pwr_error *error);

/* Fails if writing `output` would replace the input. */
bool pwr_input_file_check_output(const char *path, const char *output, struct pwr_error *error);
