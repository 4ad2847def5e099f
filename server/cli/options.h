/* The options that several commands share. */
#pragma once

#include "server/export/crop.h"
#include "server/program/arguments.h"
#include "server/session/hub.h"

/* Fails without -o, or if its ending promises a format other than `ending`, such as "png". */
const char *pwr_option_output(const struct pwr_arguments *parsed, const char *ending,
                              struct pwr_error *error);

/* -o, --scale, --pixel-ratio, --rect and --axes. */
extern const struct pwr_option pwr_picture_options[];
bool pwr_options_crop(const struct pwr_arguments *parsed, struct pwr_crop *crop,
                      struct pwr_error *error);

/* --state-dir. The result is borrowed from `parsed`. */
extern const struct pwr_option pwr_state_options[];
const char *pwr_options_state_directory(struct pwr_arguments *parsed);

/* The back end, the threads and the budgets. `params` then borrows from `parsed`. */
extern const struct pwr_option pwr_hub_options[];
bool pwr_options_hub(struct pwr_arguments *parsed, struct pwr_hub_params *params,
                     struct pwr_error *error);

/* --secret and --secret-file. */
extern const struct pwr_option pwr_secret_options[];
bool pwr_secret_is_given(const struct pwr_arguments *arguments);

/* Those given, or else the state folder's, which are made if need be. Free with g_strfreev. */
GStrv pwr_secret_keys(struct pwr_arguments *arguments, struct pwr_error *error);
