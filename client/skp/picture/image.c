#include <string.h>

#include "client/skp/picture/picture.h"

enum {
    IMAGE_HAS_SUBSET = 1 << 8,
    IMAGE_HAS_MIPMAPS = 1 << 9,
};

/* PNG has no alpha-only kind. Skia writes grey and alpha, and says that grey has one useful bit. */
static bool is_alpha_only(const struct pwr_skp_reader *png)
{
    static const char marker[] = "\0\0\0\2sBIT\1\10";
    const size_t header_chunks_size = 64;
    return memmem(png->at, MIN(pwr_skp_left(png), header_chunks_size), marker, sizeof marker - 1);
}

static struct pwr_image *extract_alpha(const struct pwr_image *image, struct pwr_error *error)
{
    if (!pwr_image_decode(image, error))
        return NULL;
    const uint32_t *pixels = pwr_image_level(image, 0)->words;
    size_t count = (size_t)image->width * (size_t)image->height;
    uint8_t *alpha = g_malloc(count);
    for (size_t i = 0; i < count; i++)
        alpha[i] = (uint8_t)(pixels[i] >> 24);
    g_autoptr(GBytes) data = g_bytes_new_take(alpha, count);
    return pwr_image_create(
        &(struct pwr_image_params){PWR_IMAGE_ALPHA, image->width, image->height, data, count}, NULL,
        error);
}

static struct pwr_image *create_image(const struct pwr_skp_reader *file)
{
    struct pwr_error *error = file->importer->error;
    g_autoptr(GBytes) data = pwr_skp_share(file);
    /* The server has the limit that counts. This one bounds what is decoded here. */
    const uint64_t max_pixels = 1U << 28;
    struct pwr_image *image = pwr_image_create(
        &(struct pwr_image_params){
            .format = PWR_IMAGE_ENCODED, .data = data, .max_pixels = max_pixels},
        NULL, error);
    if (!image || !is_alpha_only(file))
        return image;
    struct pwr_image *alpha = extract_alpha(image, error);
    pwr_release(image);
    return alpha;
}

const struct pwr_image *pwr_skp_read_image(struct pwr_skp_reader *reader)
{
    uint32_t flags = pwr_skp_read_word(reader);
    struct pwr_skp_reader file = pwr_skp_take_array(reader);
    if (flags & IMAGE_HAS_SUBSET)
        return pwr_skp_refuse(reader->importer, "an image with a subset");
    if (flags & IMAGE_HAS_MIPMAPS)
        pwr_skp_take_array(reader); /* the server makes the same ones */
    if (pwr_skp_left(&file) == 0)
        return pwr_skp_refuse(reader->importer, "an image that was saved without its pixels");

    XXH128_hash_t content = pwr_skp_hash(&file, PWR_SKP_SCOPE_IMAGE);
    const struct pwr_image *image = pwr_skp_find_shared(reader->importer, content);
    return image ? image : pwr_skp_add_resource(reader->importer, content, create_image(&file));
}
