#include "client/skp/file.h"

#include <string.h>
#include <zstd.h>

#define MAX_PICTURE_BYTES (1U << 31) /* once decompressed */

static GBytes *decompress(GBytes *file, struct pwr_error *error)
{
    ZSTD_inBuffer input = {g_bytes_get_data(file, NULL), g_bytes_get_size(file), 0};
    unsigned long long stated = ZSTD_getFrameContentSize(input.src, input.size);
    size_t first_size = stated < MAX_PICTURE_BYTES ? stated + 1 : 4 * input.size;
    ZSTD_outBuffer output = {0};
    ZSTD_DCtx *context = ZSTD_createDCtx();
    for (size_t missing = 1; !error->code && (missing > 0 || input.pos < input.size);) {
        if (output.pos == output.size) {
            output.size = MIN(MAX(first_size, 2 * output.size), MAX_PICTURE_BYTES);
            output.dst = g_realloc(output.dst, output.size);
        }
        missing = ZSTD_decompressStream(context, &output, &input);
        if (ZSTD_isError(missing))
            pwr_fail(error, PWR_ERROR_MALFORMED, "zstd: %s", ZSTD_getErrorName(missing));
        else if (output.pos == MAX_PICTURE_BYTES)
            pwr_fail(error, PWR_ERROR_LIMIT, "the picture is over the limit of 2 GB");
        else if (missing > 0 && input.pos == input.size && output.pos < output.size)
            pwr_fail(error, PWR_ERROR_MALFORMED, "the file is truncated");
    }
    ZSTD_freeDCtx(context);
    if (!error->code)
        return g_bytes_new_take(output.dst, output.pos);
    g_free(output.dst);
    return NULL;
}

GBytes *pwr_skp_load_file(const char *path, struct pwr_error *error)
{
    char *bytes;
    size_t size;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &bytes, &size, &failure))
        return pwr_fail_null(
            error, failure->code == G_FILE_ERROR_NOENT ? PWR_ERROR_NOT_FOUND : PWR_ERROR_SYSTEM,
            "%s", failure->message);
    g_autoptr(GBytes) file = g_bytes_new_take(bytes, size);
    if (size < 4 || memcmp(bytes, &(uint32_t){GUINT32_TO_LE(ZSTD_MAGICNUMBER)}, 4) != 0)
        return g_steal_pointer(&file);
    GBytes *picture = decompress(file, error);
    if (!picture)
        pwr_error_prefix(error, "%s", path);
    return picture;
}
