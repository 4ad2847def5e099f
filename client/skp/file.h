/* The importer's input files. */
#pragma once

#include <glib.h>

#include "codec/base/error.h"

/* The whole file, decompressed if it is in zstd's format. A failure names it. */
GBytes *pwr_skp_load_file(const char *path, struct pwr_error *error);
