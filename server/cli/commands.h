/* The commands of the `paintwire` program. */
#pragma once

#include "server/cli/options.h"
#include "server/program/input_file.h"

#define PWR_URL_HELP                                                                               \
    "URL is a session's address, such as ws://127.0.0.1:7878/s/map.\n"                             \
    "A token goes after it as #token=TOKEN, or in PAINTWIRE_TOKEN.\n"

struct pwr_subcommand {
    const char *name;
    struct pwr_usage usage;

    /* Unless it succeeds, it sets `error`, which the caller prints. */
    enum pwr_exit_code (*run)(struct pwr_arguments *arguments, struct pwr_error *error);
};

extern const struct pwr_subcommand pwr_serve_command, pwr_publish_command, pwr_snapshot_command,
    pwr_render_command, pwr_record_command, pwr_devices_command, pwr_token_command,
    pwr_remove_command, pwr_convert_command;
