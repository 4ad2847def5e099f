#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jerror.h>
#include <jpeglib.h>

#include "codec/image/decoder.h"
#include "codec/image/profile.h"

/* Each scan of a progressive file costs a pass over the image, however few bytes it has. */
#define MAX_SCANS 100

#define MARKER_EXIF (JPEG_APP0 + 1)
#define MARKER_ICC (JPEG_APP0 + 2)

struct reader {
    struct jpeg_decompress_struct jpeg; /* first, for libjpeg's callbacks */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    struct pwr_error *error;
    bool end_marker_optional;
    struct pwr_profile *profile;
};

static bool recognizes(const uint8_t *bytes, size_t size)
{
    return size >= 3 && memcmp(bytes, "\xFF\xD8\xFF", 3) == 0;
}

static _Noreturn void escape(j_common_ptr jpeg, enum pwr_error_code code, const char *message)
{
    struct reader *reader = (struct reader *)jpeg;
    pwr_fail(reader->error, code, "%s", message);
    longjmp(reader->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    escape(jpeg, PWR_ERROR_MALFORMED, message);
}

/* libjpeg only warns of missing data, and paints it grey. */
static void on_message(j_common_ptr jpeg, int level)
{
    const struct reader *reader = (struct reader *)jpeg;
    int code = jpeg->err->msg_code;
    if (level >= 0)
        return;
    if (code == JWRN_HIT_MARKER || (code == JWRN_JPEG_EOF && !reader->end_marker_optional))
        escape(jpeg, PWR_ERROR_MALFORMED, "the file is truncated");
    if (code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    if (((j_decompress_ptr)jpeg)->input_scan_number > MAX_SCANS)
        escape(jpeg, PWR_ERROR_LIMIT, "it has more than " G_STRINGIFY(MAX_SCANS) " scans");
}

static void describe(struct reader *reader, void *result)
{
    struct pwr_image_header *header = result;
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    header->width = (int32_t)jpeg->image_width;
    header->height = (int32_t)jpeg->image_height;
    for (int i = 0; jpeg_has_multiple_scans(jpeg) && i < jpeg->num_components; i++) {
        const jpeg_component_info *component = &jpeg->comp_info[i];
        header->working_memory +=
            sizeof(JBLOCK) * component->width_in_blocks * component->height_in_blocks;
    }
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next) {
        if (marker->marker == MARKER_EXIF && marker->data_length > sizeof PWR_EXIF_SIGNATURE &&
            memcmp(marker->data, PWR_EXIF_SIGNATURE, sizeof PWR_EXIF_SIGNATURE) == 0) {
            header->orientation = pwr_exif_orientation(marker->data, marker->data_length);
            break;
        }
    }
}

static void read_pixels(struct reader *reader, void *result)
{
    uint32_t *pixels = result;
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    JOCTET *icc;
    unsigned icc_size;
    if (jpeg_read_icc_profile(jpeg, &icc, &icc_size)) {
        reader->profile = pwr_profile_from_icc(icc, icc_size);
        free(icc);
    }

    bool ink = jpeg->jpeg_color_space == JCS_CMYK || jpeg->jpeg_color_space == JCS_YCCK;
    jpeg->out_color_space = ink ? JCS_CMYK : JCS_EXT_RGBA;
    /* In a single Huffman scan, missing pixels have a warning of their own. */
    reader->end_marker_optional = !jpeg_has_multiple_scans(jpeg) && !jpeg->arith_code;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)(pixels + (size_t)jpeg->output_scanline * jpeg->output_width);
        jpeg_read_scanlines(jpeg, &row, 1);
    }

    size_t count = (size_t)jpeg->output_width * jpeg->output_height;
    /* Only files that follow Adobe's convention store their ink inverted. */
    for (size_t i = 0; ink && !jpeg->saw_Adobe_marker && i < count; i++)
        pixels[i] = ~pixels[i];
    if (ink || reader->profile)
        pwr_profile_convert(reader->profile, ink ? PWR_SAMPLES_INVERTED_CMYK8 : PWR_SAMPLES_RGBA8,
                            pixels, pixels, count);
}

/* Apart from the reader's owner, because a long jump clobbers the locals of its target. */
static bool guard(struct reader *reader, const uint8_t *bytes, size_t size,
                  void (*step)(struct reader *reader, void *result), void *result)
{
    if (setjmp(reader->escape))
        return false;
    jpeg_create_decompress(&reader->jpeg);
    reader->jpeg.progress = &reader->progress;
    jpeg_mem_src(&reader->jpeg, bytes, size);
    jpeg_save_markers(&reader->jpeg, MARKER_EXIF, UINT16_MAX);
    jpeg_save_markers(&reader->jpeg, MARKER_ICC, UINT16_MAX);
    jpeg_read_header(&reader->jpeg, TRUE);
    step(reader, result);
    return true;
}

static bool after_header(const uint8_t *bytes, size_t size,
                         void (*step)(struct reader *reader, void *result), void *result,
                         struct pwr_error *error)
{
    struct reader reader = {.error = error, .progress.progress_monitor = on_progress};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool succeeded = guard(&reader, bytes, size, step, result);
    jpeg_destroy_decompress(&reader.jpeg);
    pwr_profile_destroy(reader.profile);
    return succeeded;
}

static bool probe(const uint8_t *bytes, size_t size, struct pwr_image_header *header,
                  struct pwr_error *error)
{
    return after_header(bytes, size, describe, header, error);
}

static bool decode(const uint8_t *bytes, size_t size, uint32_t *pixels, struct pwr_error *error)
{
    return after_header(bytes, size, read_pixels, pixels, error);
}

const struct pwr_image_decoder pwr_jpeg_decoder = {"JPEG", recognizes, probe, decode};
