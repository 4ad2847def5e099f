#include <string.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include "codec/image/decoder.h"
#include "codec/image/profile.h"

static bool recognizes(const uint8_t *bytes, size_t size)
{
    return size >= 12 && memcmp(bytes, "RIFF", 4) == 0 && memcmp(bytes + 8, "WEBP", 4) == 0;
}

static bool fail(struct pwr_error *error)
{
    return pwr_fail(error, PWR_ERROR_MALFORMED, "the file is truncated or damaged");
}

/* Points into the file. Empty if there is no such chunk. */
static WebPData find_chunk(const WebPDemuxer *file, const char *tag)
{
    WebPChunkIterator found;
    WebPData chunk = WebPDemuxGetChunk(file, tag, 1, &found) ? found.chunk : (WebPData){0};
    WebPDemuxReleaseChunkIterator(&found);
    return chunk;
}

/* Any EXIF orientation is ignored, as in Chromium. */
static bool probe(const uint8_t *bytes, size_t size, struct pwr_image_header *header,
                  struct pwr_error *error)
{
    WebPDemuxer *file = WebPDemux(&(WebPData){bytes, size});
    if (!file)
        return fail(error);
    header->width = (int32_t)WebPDemuxGetI(file, WEBP_FF_CANVAS_WIDTH);
    header->height = (int32_t)WebPDemuxGetI(file, WEBP_FF_CANVAS_HEIGHT);
    /* Lossless colour and alpha are decoded whole, then copied out. */
    header->working_memory = (size_t)5 * header->width * header->height;
    WebPDemuxDelete(file);
    return true;
}

/* An animation shows its first frame, which need not fill the canvas. */
static bool read_first_frame(const WebPDemuxer *file, uint32_t *pixels, size_t width, size_t count)
{
    WebPIterator frame;
    if (!WebPDemuxGetFrame(file, 1, &frame))
        return false;
    if ((size_t)frame.width * frame.height < count)
        memset(pixels, 0, count * sizeof *pixels);
    size_t start = frame.y_offset * width + frame.x_offset;
    bool decoded =
        WebPDecodeRGBAInto(frame.fragment.bytes, frame.fragment.size, (uint8_t *)(pixels + start),
                           (count - start) * sizeof *pixels, (int)(width * sizeof *pixels)) != NULL;
    WebPDemuxReleaseIterator(&frame);
    return decoded;
}

static bool decode(const uint8_t *bytes, size_t size, uint32_t *pixels, struct pwr_error *error)
{
    WebPDemuxer *file = WebPDemux(&(WebPData){bytes, size});
    size_t width = WebPDemuxGetI(file, WEBP_FF_CANVAS_WIDTH);
    size_t count = width * WebPDemuxGetI(file, WEBP_FF_CANVAS_HEIGHT);
    bool decoded = read_first_frame(file, pixels, width, count);
    if (decoded) {
        WebPData icc = find_chunk(file, "ICCP");
        struct pwr_profile *profile = icc.size ? pwr_profile_from_icc(icc.bytes, icc.size) : NULL;
        pwr_profile_convert(profile, PWR_SAMPLES_RGBA8, pixels, pixels, count);
        pwr_profile_destroy(profile);
    }
    WebPDemuxDelete(file);
    return decoded || fail(error);
}

const struct pwr_image_decoder pwr_webp_decoder = {"WebP", recognizes, probe, decode};
