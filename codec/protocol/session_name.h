/* The names of sessions, and their place in an address. */
#pragma once

#include <stddef.h>

#define PWR_MAX_SESSION_NAME 128

/* For messages that have mentioned a NAME. */
#define PWR_SESSION_NAME_RULE                                                                      \
    "NAME is up to 128 ASCII letters, digits, '.', '_' or '-' and starts with a letter or a digit"

/* How many bytes at the start of `text` are a session's name: 0 if none, or too many. */
size_t pwr_session_name_length(const char *text);

/* NAME, for the caller to free, if `path` starts with "/s/NAME". `*rest` is what follows. */
char *pwr_session_name_in_path(const char *path, const char **rest);
