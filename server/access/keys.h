/*
 * The secrets that sign tokens, as a list that ends with NULL; free it with g_strfreev. A key is
 * the bytes of its text. The first signs, and any may have signed. Errors never quote a key.
 */
#pragma once

#include <glib.h>

#include "codec/base/error.h"

/* RFC 7518 asks for as many bytes as the hash has. */
#define PWR_KEY_MIN_BYTES 32

/* Keys are parted by white space. */
GStrv pwr_keys_parse(const char *text, struct pwr_error *error);
GStrv pwr_keys_read(const char *path, struct pwr_error *error);

/* Writes a random key that only its owner can read, and its folder, unless the file exists. */
bool pwr_keys_ensure_file(const char *path, struct pwr_error *error);
