#include <spng.h>
#include <string.h>

#include "codec/image/decoder.h"
#include "codec/image/png_rows.h"
#include "codec/image/profile.h"

/* For all metadata together, once inflated: a small file can hold gigabytes of compressed text.
 * libspng doubles its buffer as it inflates, so one chunk gets half. */
#define MAX_METADATA_BYTES (16U << 20)

static bool recognizes(const uint8_t *bytes, size_t size)
{
    return size >= 4 && memcmp(bytes, "\x89PNG", 4) == 0;
}

static bool check(int status, struct pwr_error *error)
{
    if (status == SPNG_OK)
        return true;
    if (status == SPNG_IO_EOF)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "the file is truncated");
    if (status == SPNG_ECHUNK_LIMITS)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "its metadata is over the limit of %u MiB in a chunk, or %u MiB in all",
                        MAX_METADATA_BYTES >> 21, MAX_METADATA_BYTES >> 20);
    return pwr_fail(error, PWR_ERROR_MALFORMED, "%s", spng_strerror(status));
}

/* Also reads the chunks before the pixels. */
static bool start(spng_ctx *png, const uint8_t *bytes, size_t size, struct spng_ihdr *ihdr,
                  struct pwr_error *error)
{
    spng_set_chunk_limits(png, MAX_METADATA_BYTES, MAX_METADATA_BYTES);
    spng_set_png_buffer(png, bytes, size);
    int status = spng_get_ihdr(png, ihdr);
    if (status == SPNG_OK)
        status = spng_get_gama(png, &(double){0});
    return status == SPNG_ECHUNKAVAIL || check(status, error);
}

static struct pwr_profile *read_profile(spng_ctx *png)
{
    struct spng_iccp iccp;
    if (spng_get_iccp(png, &iccp) == SPNG_OK)
        return pwr_profile_from_icc(iccp.profile, iccp.profile_len);

    double gamma;
    if (spng_get_srgb(png, &(uint8_t){0}) == SPNG_OK || spng_get_gama(png, &gamma) != SPNG_OK)
        return NULL;
    struct spng_chrm chrm;
    if (spng_get_chrm(png, &chrm) != SPNG_OK)
        return pwr_profile_from_gamma(1 / gamma, NULL);
    return pwr_profile_from_gamma(
        1 / gamma, &(struct pwr_chromaticities){{chrm.white_point_x, chrm.white_point_y},
                                                {chrm.red_x, chrm.red_y},
                                                {chrm.green_x, chrm.green_y},
                                                {chrm.blue_x, chrm.blue_y}});
}

/* 16-bit samples are narrowed only after conversion, so that linear files keep their darks. */
static size_t wide_sample_bytes(const struct spng_ihdr *ihdr)
{
    return ihdr->bit_depth == 16 ? (size_t)8 * ihdr->width * ihdr->height : 0;
}

static bool probe(const uint8_t *bytes, size_t size, struct pwr_image_header *header,
                  struct pwr_error *error)
{
    spng_ctx *png = spng_ctx_new(0);
    struct spng_ihdr ihdr;
    bool valid = start(png, bytes, size, &ihdr, error);
    if (valid) {
        header->width = (int32_t)ihdr.width;
        header->height = (int32_t)ihdr.height;
        /* libspng keeps three rows, which matters for an image that is one long row. */
        header->working_memory = wide_sample_bytes(&ihdr) + (size_t)3 * 8 * ihdr.width;
        struct spng_exif exif;
        if (spng_get_exif(png, &exif) == SPNG_OK)
            header->orientation = pwr_exif_orientation((const uint8_t *)exif.data, exif.length);
    }
    spng_ctx_free(png);
    return valid;
}

static bool read_usual_rows(spng_ctx *png, const struct spng_ihdr *ihdr, const uint8_t *bytes,
                            size_t size, uint32_t *pixels)
{
    bool has_alpha = ihdr->color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    bool opaque = ihdr->color_type == SPNG_COLOR_TYPE_TRUECOLOR &&
                  spng_get_trns(png, &(struct spng_trns){0}) != SPNG_OK;
    return (has_alpha || opaque) && ihdr->bit_depth == 8 && !ihdr->interlace_method &&
           ihdr->width <= PWR_PNG_ROWS_MAX_WIDTH &&
           pwr_png_rows_decode(
               &(struct pwr_png_rows){bytes, size, ihdr->width, ihdr->height, has_alpha ? 4 : 3},
               pixels);
}

/* libspng checks the last chunk of pixels only on its way to the next. That may be missing. */
static bool check_last_sum(spng_ctx *png, struct pwr_error *error)
{
    int status = spng_decode_chunks(png);
    return status != SPNG_ECHUNK_CRC || check(status, error);
}

static bool read_pixels(spng_ctx *png, const struct spng_ihdr *ihdr, const uint8_t *bytes,
                        size_t size, uint32_t *pixels, struct pwr_error *error)
{
    size_t count = (size_t)ihdr->width * ihdr->height;
    uint16_t *wide = g_malloc(wide_sample_bytes(ihdr));
    void *samples = wide ? (void *)wide : pixels;
    struct pwr_profile *profile = read_profile(png);
    bool decoded =
        read_usual_rows(png, ihdr, bytes, size, pixels) ||
        (check(spng_decode_image(png, samples, count * (wide ? 8 : 4),
                                 wide ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8, SPNG_DECODE_TRNS),
               error) &&
         check_last_sum(png, error));
    if (decoded)
        pwr_profile_convert(profile, wide ? PWR_SAMPLES_RGBA16 : PWR_SAMPLES_RGBA8, samples, pixels,
                            count);
    pwr_profile_destroy(profile);
    g_free(wide);
    return decoded;
}

static bool decode(const uint8_t *bytes, size_t size, uint32_t *pixels, struct pwr_error *error)
{
    /* The chunks' CRCs already cover what the Adler sum does. */
    spng_ctx *png = spng_ctx_new(SPNG_CTX_IGNORE_ADLER32);
    struct spng_ihdr ihdr;
    bool decoded = start(png, bytes, size, &ihdr, error) &&
                   read_pixels(png, &ihdr, bytes, size, pixels, error);
    spng_ctx_free(png);
    return decoded;
}

const struct pwr_image_decoder pwr_png_decoder = {"PNG", recognizes, probe, decode};
