/* An image, as a producer supplies it and as the raster samples it. */
#pragma once

#include <glib.h>

#include "codec/base/buffer.h"

enum pwr_image_format {
    PWR_IMAGE_ENCODED, /* a PNG, JPEG or WebP file */
    PWR_IMAGE_RGBA_PREMULTIPLIED,
    PWR_IMAGE_RGBA_STRAIGHT,
    PWR_IMAGE_ALPHA, /* one byte a pixel; drawn in the paint's colour. Decodes as white. */
};

#define PWR_IMAGE_MOST_LEVELS 32

struct pwr_image {
    struct pwr_object object;
    enum pwr_image_format format;
    int32_t width, height; /* after EXIF orientation */
    GBytes *data;          /* as it travels; NULL for an image that the server rendered */

    /* Set by pwr_image_decode. */
    bool opaque;

    GMutex mutex; /* guards the making of levels */
    struct pwr_buffer *_Atomic levels[PWR_IMAGE_MOST_LEVELS];
};

/* Each mipmap level halves the one before, rounding down, as in Skia. */
static inline int32_t pwr_image_level_extent(int32_t extent, int level)
{
    return MAX(extent >> level, 1);
}

/*
 * The sealed sRGB pixels of a decoded image, in rows with no gaps, owned by the image. A mipmap
 * level is made on first use; its memory was charged with the image. Any thread.
 */
const struct pwr_buffer *pwr_image_level(const struct pwr_image *image, int level);
