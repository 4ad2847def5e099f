#include "codec/image/file.h"

#include "codec/image/decoder.h"

static const struct pwr_image_decoder *probe(GBytes *file, struct pwr_image_header *header,
                                             struct pwr_error *error)
{
    static const struct pwr_image_decoder *const decoders[] = {&pwr_png_decoder, &pwr_jpeg_decoder,
                                                               &pwr_webp_decoder};
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    *header = (struct pwr_image_header){.orientation = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++) {
        if (!decoders[i]->recognizes(bytes, size))
            continue;
        if (decoders[i]->probe(bytes, size, header, error))
            return decoders[i];
        pwr_error_prefix(error, "%s image", decoders[i]->name);
        return NULL;
    }
    pwr_fail(error, PWR_ERROR_UNSUPPORTED, "the image is not a PNG, JPEG or WebP file");
    return NULL;
}

static bool is_transposed(int orientation)
{
    return orientation >= 5;
}

bool pwr_image_file_probe(GBytes *file, int32_t *width, int32_t *height, struct pwr_error *error)
{
    struct pwr_image_header header;
    if (!probe(file, &header, error))
        return false;
    *width = is_transposed(header.orientation) ? header.height : header.width;
    *height = is_transposed(header.orientation) ? header.width : header.height;
    return true;
}

static void orient(const struct pwr_image_header *header, const uint32_t *stored, uint32_t *pixels)
{
    /* Whether each orientation reverses the stored x and the stored y. */
    static const bool reverses[9][2] = {
        [2] = {true, false}, [3] = {true, true}, [4] = {false, true},
        [6] = {false, true}, [7] = {true, true}, [8] = {true, false}};
    bool transposed = is_transposed(header->orientation);
    ptrdiff_t step_x = transposed ? header->height : 1;
    ptrdiff_t step_y = transposed ? 1 : header->width;
    if (reverses[header->orientation][0]) {
        pixels += step_x * (header->width - 1);
        step_x = -step_x;
    }
    if (reverses[header->orientation][1]) {
        pixels += step_y * (header->height - 1);
        step_y = -step_y;
    }

    /* In bands, so that a transposition fills whole cache lines. */
    const ptrdiff_t band = 16;
    for (ptrdiff_t top = 0; top < header->height; top += band) {
        ptrdiff_t bottom = MIN(top + band, header->height);
        for (ptrdiff_t x = 0; x < header->width; x++) {
            for (ptrdiff_t y = top; y < bottom; y++)
                pixels[x * step_x + y * step_y] = stored[y * header->width + x];
        }
    }
}

static size_t unoriented_size(const struct pwr_image_header *header)
{
    return header->orientation == 1 ? 0 : sizeof(uint32_t) * header->width * header->height;
}

size_t pwr_image_file_working_bytes(GBytes *file)
{
    struct pwr_image_header header;
    return probe(file, &header, &(struct pwr_error){0})
               ? header.working_memory + unoriented_size(&header)
               : 0;
}

bool pwr_image_file_decode(GBytes *file, uint32_t *pixels, struct pwr_budget *budget,
                           struct pwr_error *error)
{
    struct pwr_image_header header;
    const struct pwr_image_decoder *decoder = probe(file, &header, error);
    if (!decoder)
        return false;
    size_t copy_size = unoriented_size(&header);
    if (!pwr_budget_charge(budget, header.working_memory + copy_size, error))
        return false;

    uint32_t *stored = g_malloc(copy_size);
    bool decoded = decoder->decode(g_bytes_get_data(file, NULL), g_bytes_get_size(file),
                                   stored ? stored : pixels, error);
    if (decoded && stored)
        orient(&header, stored, pixels);
    g_free(stored);
    pwr_budget_refund(budget, header.working_memory + copy_size);
    return decoded || pwr_error_prefix(error, "%s image", decoder->name);
}
