/* What each file format supplies to file.c. */
#pragma once

#include <glib.h>

#include "codec/base/error.h"

struct pwr_image_header {
    int32_t width, height; /* as stored */
    int orientation;       /* EXIF's 1 to 8 */
    size_t working_memory; /* bytes that decoding needs beside the pixels */
};

struct pwr_image_decoder {
    const char *name;
    bool (*recognizes)(const uint8_t *bytes, size_t size);
    bool (*probe)(const uint8_t *bytes, size_t size, struct pwr_image_header *header,
                  struct pwr_error *error);

    /* Writes premultiplied sRGB, in the stored orientation. */
    bool (*decode)(const uint8_t *bytes, size_t size, uint32_t *pixels, struct pwr_error *error);
};

extern const struct pwr_image_decoder pwr_png_decoder;
extern const struct pwr_image_decoder pwr_jpeg_decoder;
extern const struct pwr_image_decoder pwr_webp_decoder;

/* What starts EXIF data in a JPEG, and sometimes in other files. */
#define PWR_EXIF_SIGNATURE "Exif\0"

/* The orientation in EXIF data, or 1 if it has none that is valid. */
int pwr_exif_orientation(const uint8_t *bytes, size_t size);
