/* An image, as a producer supplies it and as the raster samples it. */
#pragma once

#include <glib.h>
#include <pthread.h>

#include "codec/base/buffer.h"

enum pwr_image_format {
    PWR_IMAGE_ENCODED, /* a PNG, JPEG or WebP file */
    PWR_IMAGE_RGBA_PREMULTIPLIED,
    PWR_IMAGE_RGBA_STRAIGHT,
    PWR_IMAGE_ALPHA, /* one byte a pixel; drawn in the paint's colour. Decodes as white. */
};

#define PWR_IMAGE_MAX_LEVELS 32

struct pwr_image {
    struct pwr_object object;
    enum pwr_image_format format;
    int32_t width, height; /* after EXIF orientation */
    GBytes *data;          /* as it travels; NULL for an image that the server rendered */
    bool tolerates_damage;
    size_t
        working_bytes; /* that its message and its decoding take for a while, besides its charge */

    /* Set by pwr_image_decode. */
    bool opaque;
    char *damage; /* that was tolerated; or NULL */

    pthread_mutex_t mutex;    /* guards the making of levels */
    struct pwr_error failure; /* why decoding failed, if it did */
    struct pwr_buffer *_Atomic levels[PWR_IMAGE_MAX_LEVELS];
};

struct pwr_image_params {
    enum pwr_image_format format;
    int32_t width, height; /* of raw pixels, whose rows have no gaps; a file states its own */
    GBytes *data;          /* retained */
    uint64_t max_pixels;
};

/*
 * Reads only a file's header. Charges `budget`, which may be NULL, for the data, the pixels and
 * the mipmaps. Returns NULL, and sets `error`, if the image is malformed, too large or over budget.
 */
struct pwr_image *pwr_image_create(const struct pwr_image_params *params, struct pwr_budget *budget,
                                   struct pwr_error *error);

/* Likewise, but a damaged file is transparent, and has the given size if it states none. */
struct pwr_image *pwr_image_create_tolerant(const struct pwr_image_params *params,
                                            struct pwr_budget *budget, struct pwr_error *error);

/* A decoded image that retains `pixels` and makes them immutable. Charges for the mipmaps too. */
struct pwr_image *pwr_image_create_rendered(struct pwr_buffer *pixels, int32_t width,
                                            int32_t height, struct pwr_budget *budget,
                                            struct pwr_error *error);

/*
 * For PWR_IMAGE_RGBA_PREMULTIPLIED: a decoded image whose data is its level 0. A rendered image
 * that was stored in this format therefore costs the same when it comes back.
 */
struct pwr_image *pwr_image_create_premultiplied(const struct pwr_image_params *params,
                                                 struct pwr_budget *budget,
                                                 struct pwr_error *error);

/*
 * Makes level 0. Any thread; later calls wait for the first and repeat its answer. A progressive
 * JPEG's working memory is charged to the image's budget meanwhile.
 */
bool pwr_image_decode(const struct pwr_image *image, struct pwr_error *error);

/* Level 0 and the mipmaps, down to one pixel. */
static inline int pwr_image_level_count(const struct pwr_image *image)
{
    return (int)g_bit_storage((gulong)MAX(image->width, image->height));
}

/* Each mipmap level halves the one before, rounding down, as in Skia. */
static inline int32_t pwr_image_level_extent(int32_t extent, int level)
{
    return MAX(extent >> level, 1);
}

/*
 * The immutable sRGB pixels of a decoded image, in rows with no gaps, owned by the image. A mipmap
 * level is made on first use; its memory was charged with the image. Any thread.
 */
const struct pwr_buffer *pwr_image_level(const struct pwr_image *image, int level);
