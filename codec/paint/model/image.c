#include "codec/paint/model/image.h"

#include <inttypes.h>
#include <string.h>

#include "codec/image/file.h"
#include "codec/image/pixels.h"

static size_t level_pixels(const struct pwr_image *image, int level)
{
    return (size_t)pwr_image_level_extent(image->width, level) *
           (size_t)pwr_image_level_extent(image->height, level);
}

static void finish_image(void *object)
{
    struct pwr_image *image = object;
    for (int level = 0; level < PWR_IMAGE_MAX_LEVELS; level++)
        pwr_release(image->levels[level]);
    g_bytes_unref(image->data);
    g_free(image->damage);
    pthread_mutex_destroy(&image->mutex);
}

static struct pwr_image *create_charged(const struct pwr_image_params *params,
                                        struct pwr_budget *budget, struct pwr_error *error)
{
    struct pwr_image *image = pwr_object_create(sizeof *image, finish_image);
    image->format = params->format;
    image->width = params->width;
    image->height = params->height;
    image->data = params->data ? g_bytes_ref(params->data) : NULL;
    pthread_mutex_init(&image->mutex, NULL);
    image->working_bytes =
        image->data ? g_bytes_get_size(image->data) : level_pixels(image, 0) * sizeof(uint32_t);
    if (budget && image->format == PWR_IMAGE_ENCODED)
        image->working_bytes += pwr_image_file_working_bytes(image->data);

    size_t cost = sizeof *image + (image->data ? g_bytes_get_size(image->data) : 0);
    for (int level = 0; level < pwr_image_level_count(image); level++)
        cost += sizeof(struct pwr_buffer) + (size_t)2 * PWR_BUFFER_PADDING +
                level_pixels(image, level) * sizeof(uint32_t);
    if (pwr_object_charge(image, budget, cost, error))
        return image;
    pwr_release(image);
    return NULL;
}

static bool check_size(const struct pwr_image_params *params, struct pwr_error *error)
{
    if (params->width <= 0 || params->height <= 0)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "an image of %d x %d pixels is empty",
                        params->width, params->height);
    uint64_t pixels = (uint64_t)params->width * (uint64_t)params->height;
    uint64_t most = MIN(params->max_pixels, INT32_MAX); /* the kernel's addresses are 32 bits */
    if (pixels > most)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "an image of %d x %d is over the limit of %" PRIu64 " pixels",
                        params->width, params->height, most);

    uint64_t raw_size = pixels * (params->format == PWR_IMAGE_ALPHA ? 1 : 4);
    if (params->format != PWR_IMAGE_ENCODED && g_bytes_get_size(params->data) != raw_size)
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "a raw image of %d x %d needs %" PRIu64 " bytes, not %zu", params->width,
                        params->height, raw_size, g_bytes_get_size(params->data));
    return true;
}

struct pwr_image *pwr_image_create(const struct pwr_image_params *params, struct pwr_budget *budget,
                                   struct pwr_error *error)
{
    struct pwr_image_params sized = *params;
    if (params->format == PWR_IMAGE_ENCODED &&
        !pwr_image_file_probe(params->data, &sized.width, &sized.height, error))
        return NULL;
    return check_size(&sized, error) ? create_charged(&sized, budget, error) : NULL;
}

struct pwr_image *pwr_image_create_tolerant(const struct pwr_image_params *params,
                                            struct pwr_budget *budget, struct pwr_error *error)
{
    struct pwr_image_params sized = *params;
    if (params->format == PWR_IMAGE_ENCODED) /* decoding meets any failure again */
        pwr_image_file_probe(params->data, &sized.width, &sized.height, &(struct pwr_error){0});
    struct pwr_image *image =
        check_size(&sized, error) ? create_charged(&sized, budget, error) : NULL;
    if (image)
        image->tolerates_damage = true;
    return image;
}

/* Takes the reference to `pixels`. Other threads may read the level from then on. */
static void publish_level(struct pwr_image *image, int level, struct pwr_buffer *pixels)
{
    if (level == 0)
        image->opaque = pwr_pixels_are_opaque(pixels->words, level_pixels(image, 0));
    pixels->immutable_size = pixels->size;
    image->levels[level] = pixels;
}

struct pwr_image *pwr_image_create_rendered(struct pwr_buffer *pixels, int32_t width,
                                            int32_t height, struct pwr_budget *budget,
                                            struct pwr_error *error)
{
    struct pwr_image_params params = {
        .format = PWR_IMAGE_RGBA_PREMULTIPLIED, .width = width, .height = height};
    struct pwr_image *image = create_charged(&params, budget, error);
    if (image)
        publish_level(image, 0, pwr_retain(pixels));
    return image;
}

struct pwr_image *pwr_image_create_premultiplied(const struct pwr_image_params *params,
                                                 struct pwr_budget *budget, struct pwr_error *error)
{
    struct pwr_image_params without_data = *params;
    without_data.data = NULL;
    struct pwr_image *image =
        check_size(params, error) ? create_charged(&without_data, budget, error) : NULL;
    if (!image)
        return NULL;
    size_t size = g_bytes_get_size(params->data);
    struct pwr_buffer *pixels = pwr_buffer_create(size);
    pwr_pixels_clamp_to_alpha(memcpy(pixels->words, g_bytes_get_data(params->data, NULL), size),
                              level_pixels(image, 0));
    publish_level(image, 0, pixels);
    image->data = g_bytes_new_with_free_func(pixels->words, size, (GDestroyNotify)pwr_release,
                                             pwr_retain(pixels));
    return image;
}

static bool decode_file(struct pwr_image *image, uint32_t *pixels, struct pwr_error *error)
{
    if (pwr_image_file_decode(image->data, pixels, image->object.budget, error))
        return true;
    if (!image->tolerates_damage || error->code == PWR_ERROR_BUDGET) /* no fault of the file's */
        return false;
    memset(pixels, 0, level_pixels(image, 0) * sizeof *pixels);
    image->damage = g_strdup(error->message);
    *error = (struct pwr_error){0};
    return true;
}

static bool fill_pixels(struct pwr_image *image, uint32_t *pixels, struct pwr_error *error)
{
    size_t count = level_pixels(image, 0);
    const uint8_t *bytes = g_bytes_get_data(image->data, NULL);
    switch (image->format) {
    case PWR_IMAGE_ENCODED:
        return decode_file(image, pixels, error);
    case PWR_IMAGE_RGBA_PREMULTIPLIED:
        pwr_pixels_clamp_to_alpha(memcpy(pixels, bytes, count * sizeof *pixels), count);
        break;
    case PWR_IMAGE_RGBA_STRAIGHT:
        pwr_pixels_premultiply(memcpy(pixels, bytes, count * sizeof *pixels), count);
        break;
    case PWR_IMAGE_ALPHA:
        for (size_t i = 0; i < count; i++)
            pixels[i] = bytes[i] * 0x01010101U;
        break;
    }
    return true;
}

bool pwr_image_decode(const struct pwr_image *image, struct pwr_error *error)
{
    if (image->levels[0])
        return true;
    struct pwr_image *shared = (struct pwr_image *)image;
    pthread_mutex_lock(&shared->mutex);
    if (!shared->levels[0] && !shared->failure.code) {
        struct pwr_buffer *pixels = pwr_buffer_create(level_pixels(image, 0) * sizeof(uint32_t));
        if (fill_pixels(shared, pixels->words, &shared->failure))
            publish_level(shared, 0, pixels);
        else
            pwr_release(pixels);
    }
    pthread_mutex_unlock(&shared->mutex);
    return !image->failure.code ||
           pwr_fail(error, image->failure.code, "%s", image->failure.message);
}

const struct pwr_buffer *pwr_image_level(const struct pwr_image *image, int level)
{
    if (level == 0 || image->levels[level])
        return image->levels[level];
    const struct pwr_buffer *larger = pwr_image_level(image, level - 1);

    struct pwr_image *shared = (struct pwr_image *)image;
    pthread_mutex_lock(&shared->mutex);
    if (!shared->levels[level]) {
        struct pwr_buffer *half = pwr_buffer_create(level_pixels(image, level) * sizeof(uint32_t));
        pwr_pixels_halve(larger->words, pwr_image_level_extent(image->width, level - 1),
                         pwr_image_level_extent(image->height, level - 1), half->words);
        publish_level(shared, level, half);
    }
    pthread_mutex_unlock(&shared->mutex);
    return image->levels[level];
}
