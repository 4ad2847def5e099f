/* Writes a straight-alpha RGBA PNG row by row, in constant memory. One thread at a time. */
#pragma once

#include <stddef.h>

#include "codec/base/error.h"

struct pwr_png_writer;

struct pwr_png_writer_params {
    int32_t width, height; /* positive */

    /* Takes the next bytes of the file. Returns false, and sets `error`, to stop. */
    bool (*write)(void *context, const void *bytes, size_t size, struct pwr_error *error);
    void *context;
};

struct pwr_png_writer *pwr_png_writer_create(const struct pwr_png_writer_params *params);
void pwr_png_writer_destroy(struct pwr_png_writer *writer);

/*
 * Takes the next `count` rows of premultiplied pixels, which start `stride` pixels apart. The
 * image's last row ends the file. After a failure the writer can only be destroyed.
 */
bool pwr_png_writer_add_rows(struct pwr_png_writer *writer, const uint32_t *pixels, size_t stride,
                             int32_t count, struct pwr_error *error);
