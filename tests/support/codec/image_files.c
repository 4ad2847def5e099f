#include "tests/support/codec/image_files.h"

#include <spng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <jpeglib.h>

#include "tests/support/test.h"

/* A TIFF header and one directory with one entry. */
struct exif {
    uint8_t bytes[26];
};

static struct exif make_exif(struct image_metadata metadata)
{
    uint8_t value = (uint8_t)metadata.orientation;
    if (metadata.big_endian_exif)
        return (struct exif){
            {'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, value}};
    return (struct exif){{'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, value}};
}

static void set_palette(spng_ctx *png, const struct png_file *file)
{
    struct spng_plte palette = {.n_entries = file->palette_size};
    struct spng_trns alphas = {.n_type3_entries = file->palette_size};
    for (uint32_t i = 0; i < file->palette_size; i++) {
        memcpy(&palette.entries[i], &file->palette[i], 3);
        alphas.type3_alpha[i] = (uint8_t)(file->palette[i] >> 24);
    }
    assert_int_equal(spng_set_plte(png, &palette), 0);
    assert_int_equal(spng_set_trns(png, &alphas), 0);
}

GBytes *make_png(const struct png_file *file)
{
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_ihdr(png, &(struct spng_ihdr){file->width, file->height, file->bit_depth,
                                           file->color_type, 0, 0, file->interlaced});
    if (file->palette)
        set_palette(png, file);
    if (file->gamma > 0)
        spng_set_gama(png, file->gamma);
    g_autofree char *comment = g_strnfill(file->text_size, 'x');
    struct spng_text text = {
        .keyword = "Comment", .type = SPNG_ZTXT, .length = file->text_size, .text = comment};
    if (file->text_size > 0)
        assert_int_equal(spng_set_text(png, &text, 1), 0);
    struct exif exif = make_exif(file->metadata);
    if (file->metadata.orientation)
        spng_set_exif(png, &(struct spng_exif){sizeof exif, (char *)exif.bytes});
    if (file->metadata.profile)
        spng_set_iccp(png,
                      &(struct spng_iccp){"test", g_bytes_get_size(file->metadata.profile),
                                          (char *)g_bytes_get_data(file->metadata.profile, NULL)});

    static const size_t channels[] = {[0] = 1, [2] = 3, [3] = 1, [4] = 2, [6] = 4};
    size_t row_size = (file->width * channels[file->color_type] * file->bit_depth + 7) / 8;
    assert_int_equal(spng_encode_image(png, file->samples, row_size * file->height, SPNG_FMT_PNG,
                                       SPNG_ENCODE_FINALIZE),
                     0);
    size_t size;
    void *bytes = spng_get_png_buffer(png, &size, &(int){0});
    spng_ctx_free(png);
    return g_bytes_new_take(bytes, size);
}

/* One scan for each coefficient's upper bits, and then one for each's last bit. */
static void plan_scans(struct jpeg_compress_struct *jpeg, jpeg_scan_info *scans, int count)
{
    for (int i = 0; i < count; i++) {
        int coefficient = i % DCTSIZE2;
        bool refines = i >= DCTSIZE2;
        scans[i] = (jpeg_scan_info){1, {0}, coefficient, coefficient, refines, !refines};
    }
    jpeg->scan_info = scans;
    jpeg->num_scans = count;
}

static void write_jpeg_metadata(struct jpeg_compress_struct *jpeg, struct image_metadata metadata)
{
    uint8_t marker[6 + sizeof(struct exif)] = "Exif";
    struct exif exif = make_exif(metadata);
    memcpy(marker + 6, exif.bytes, sizeof exif);
    if (metadata.orientation)
        jpeg_write_marker(jpeg, JPEG_APP0 + 1, marker, sizeof marker);
    if (metadata.profile)
        jpeg_write_icc_profile(jpeg, g_bytes_get_data(metadata.profile, NULL),
                               (unsigned)g_bytes_get_size(metadata.profile));
}

GBytes *make_jpeg(const struct jpeg_file *file)
{
    static const J_COLOR_SPACE inputs[] = {JCS_EXT_RGBA, JCS_GRAYSCALE, JCS_CMYK, JCS_CMYK};
    static const J_COLOR_SPACE stored[] = {JCS_YCbCr, JCS_GRAYSCALE, JCS_CMYK, JCS_YCCK};
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = file->width;
    jpeg.image_height = file->height;
    jpeg.input_components = file->kind == JPEG_FILE_GREY ? 1 : 4;
    jpeg.in_color_space = inputs[file->kind];
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored[file->kind]);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_scan_info scans[2 * DCTSIZE2];
    if (file->scan_count == 1)
        jpeg_simple_progression(&jpeg);
    else if (file->scan_count > 1)
        plan_scans(&jpeg, scans, file->scan_count);

    jpeg_start_compress(&jpeg, TRUE);
    write_jpeg_metadata(&jpeg, file->metadata);
    for (size_t y = 0; y < file->height; y++) {
        JSAMPROW row = (JSAMPROW)file->samples + y * file->width * jpeg.input_components;
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return g_bytes_new_take(bytes, size);
}

GBytes *make_webp(const uint32_t *pixels, int width, int height, struct image_metadata metadata)
{
    uint8_t *plain;
    size_t size = WebPEncodeLosslessRGBA((const uint8_t *)pixels, width, height, 4 * width, &plain);
    WebPMux *mux = WebPMuxCreate(&(WebPData){plain, size}, true);
    WebPFree(plain);
    struct exif exif = make_exif(metadata);
    if (metadata.orientation)
        WebPMuxSetChunk(mux, "EXIF", &(WebPData){exif.bytes, sizeof exif}, true);
    if (metadata.profile)
        WebPMuxSetChunk(mux, "ICCP",
                        &(WebPData){g_bytes_get_data(metadata.profile, NULL),
                                    g_bytes_get_size(metadata.profile)},
                        true);
    WebPData whole;
    assert_int_equal(WebPMuxAssemble(mux, &whole), WEBP_MUX_OK);
    WebPMuxDelete(mux);
    return g_bytes_new_with_free_func(whole.bytes, whole.size, WebPFree, (void *)whole.bytes);
}

uint32_t *read_png_pixels(GBytes *file, uint32_t *width, uint32_t *height)
{
    spng_ctx *png = spng_ctx_new(0);
    spng_set_png_buffer(png, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    struct spng_ihdr header;
    assert_int_equal(spng_get_ihdr(png, &header), 0);
    *width = header.width;
    *height = header.height;
    size_t size = sizeof(uint32_t) * header.width * header.height;
    uint32_t *pixels = g_malloc(size);
    assert_int_equal(spng_decode_image(png, pixels, size, SPNG_FMT_RGBA8, 0), 0);
    assert_int_equal(spng_decode_chunks(png), 0);
    spng_ctx_free(png);
    return pixels;
}
