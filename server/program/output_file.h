/*
 * The file that a command writes. It takes the place of an existing one only once it is whole, so
 * neither a failure nor a signal harms that. A process has one at a time.
 */
#pragma once

#include <stdio.h>

#include "codec/image/png_writer.h"

struct pwr_output_file {
    const char *path; /* as the user gave it; borrowed */
    FILE *file;
    char *target, *temporary; /* NULL for a pipe or a device, which is written directly */
    struct pwr_png_writer *png;
};

/* "-" is standard output. Close it even if this fails. */
bool pwr_output_file_open(struct pwr_output_file *output, const char *path,
                          struct pwr_error *error);

/* Puts the file in place, unless `error` is set already. Returns false if it is set in the end. */
bool pwr_output_file_close(struct pwr_output_file *output, struct pwr_error *error);

/* `output` is a struct pwr_output_file, so that this can be a callback. */
bool pwr_output_file_write(void *output, const void *bytes, size_t size, struct pwr_error *error);

/* For a file that is a PNG, whose rows then go to `png`. */
void pwr_output_file_begin_png(struct pwr_output_file *output, int32_t width, int32_t height);
