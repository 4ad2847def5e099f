/* Image files for tests, made by the formats' own libraries. Any failure fails the test. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What any format can carry beside its pixels. */
struct image_metadata {
    GBytes *profile; /* ICC; may be NULL */
    int orientation; /* EXIF's; 0 for none */
    bool big_endian_exif;
};

struct png_file {
    uint32_t width, height;
    uint8_t color_type, bit_depth;
    const void *samples; /* rows with no gaps; 16-bit ones in this machine's order */
    bool interlaced;
    const uint32_t *palette; /* straight pixels */
    uint32_t palette_size;
    double gamma;     /* 0 for none */
    size_t text_size; /* of a compressed comment */
    struct image_metadata metadata;
};

enum jpeg_kind {
    JPEG_FILE_RGB,
    JPEG_FILE_GREY,
    JPEG_FILE_CMYK,
    JPEG_FILE_YCCK
};

struct jpeg_file {
    uint32_t width, height;
    enum jpeg_kind kind;
    const uint8_t *samples; /* 4 bytes a pixel, or 1 for grey; ink is inverted */
    int scan_count; /* 0 is baseline, 1 the usual progression; more, up to 128, only for grey */
    struct image_metadata metadata;
};

GBytes *make_png(const struct png_file *file);
GBytes *make_jpeg(const struct jpeg_file *file);

/* Lossless. */
GBytes *make_webp(const uint32_t *pixels, int width, int height, struct image_metadata metadata);

/* Straight RGBA, as libspng reads it. The caller frees it. */
uint32_t *read_png_pixels(GBytes *file, uint32_t *width, uint32_t *height);
