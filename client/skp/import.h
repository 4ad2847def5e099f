/* Skia pictures, alone or as the layers of a captured page, into a producer. Any one thread. */
#pragma once

#include "codec/base/error.h"

struct pwr_producer;

struct pwr_import_params {
    const char *path; /* a .skp or .skp.zst file, or a folder with layers.json (or that file) */

    /* May be NULL. Called now and then, with a fraction that grows to 1. */
    void (*progress)(void *context, double fraction);
    void *context;
};

/* Sends the records and commits the scene. A failure names the file, and commits nothing. */
bool pwr_import(const struct pwr_import_params *params, struct pwr_producer *producer,
                struct pwr_error *error);
