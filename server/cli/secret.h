/* Where `serve` and `token` get their keys. Free the keys with g_strfreev. */
#pragma once

#include "server/cli/options.h"

/* --secret and --secret-file. */
extern const struct pwr_option pwr_secret_options[];

bool pwr_secret_is_given(const struct pwr_arguments *arguments);

/* The keys that were given, or else those in the state folder, where one is made if need be. */
GStrv pwr_secret_keys(struct pwr_arguments *arguments, struct pwr_error *error);
