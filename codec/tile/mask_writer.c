/* The side of masks that the viewer's WebAssembly does without. */
#include <zstd.h>

#include "codec/tile/masks.h"

enum {
    QUICK_LEVEL = 1,
    THOROUGH_LEVEL = 7,
};

GHashTable *pwr_mask_table_create(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pwr_release);
}

static struct pwr_mask_header describe(struct pwr_mask_upload upload, uint32_t last_id)
{
    const struct pwr_mask *mask = upload.mask;
    const struct pwr_mask *base =
        upload.sibling ? upload.sibling : &(struct pwr_mask){.id = mask->id};
    int32_t step = (int32_t)(mask->id - last_id);
    return (struct pwr_mask_header){(uint32_t)step << 1 ^ (uint32_t)(step >> 31),
                                    (mask->id - base->id) % PWR_MASK_PHASES,
                                    mask->advance - base->advance,
                                    (int16_t)(mask->left - base->left),
                                    (int16_t)(mask->top - base->top),
                                    mask->width - base->width,
                                    mask->height - base->height};
}

static void free_context(void *zstd)
{
    ZSTD_freeCCtx(zstd);
}

/* Each part gets a zstd block, since their statistics differ. */
static GBytes *compress(const uint8_t *body, const size_t ends[3], bool thorough)
{
    static GPrivate context = G_PRIVATE_INIT(free_context);
    if (!g_private_get(&context))
        g_private_set(&context, ZSTD_createCCtx());
    ZSTD_CCtx *zstd = g_private_get(&context);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, thorough ? THOROUGH_LEVEL : QUICK_LEVEL);
    ZSTD_CCtx_setPledgedSrcSize(zstd, ends[2]);
    size_t room = ZSTD_compressBound(ends[2]);
    ZSTD_outBuffer output = {g_malloc(room), room, 0};
    ZSTD_inBuffer input = {body, 0, 0};
    for (int part = 0; part < 3; part++) {
        input.size = ends[part];
        size_t left =
            ZSTD_compressStream2(zstd, &output, &input, part < 2 ? ZSTD_e_flush : ZSTD_e_end);
        if (left != 0)
            g_error("cannot compress masks: %s", ZSTD_getErrorName(left));
    }
    return g_bytes_new_take(output.dst, output.pos);
}

GBytes *pwr_masks_encode(const struct pwr_mask_upload *uploads, uint32_t count, bool thorough)
{
    struct pwr_mask_batch_header batch = {count, 0};
    size_t ends[3] = {sizeof batch + count * sizeof(struct pwr_mask_header)};
    for (uint32_t i = 0; i < count; i++) {
        batch.plain_bytes += uploads[i].sibling ? 0 : pwr_mask_area(uploads[i].mask);
        ends[2] += pwr_mask_area(uploads[i].mask);
    }
    ends[1] = ends[0] + batch.plain_bytes;
    ends[2] += ends[0];

    g_autofree uint8_t *body = g_malloc(ends[2]);
    uint8_t *headers = mempcpy(body, &batch, sizeof batch);
    uint8_t *plain = body + ends[0];
    uint8_t *residuals = body + ends[1];
    for (uint32_t i = 0; i < count; i++) {
        const struct pwr_mask *mask = uploads[i].mask;
        struct pwr_mask_header header = describe(uploads[i], i > 0 ? uploads[i - 1].mask->id : 0);
        for (size_t byte = 0; byte < sizeof header; byte++)
            headers[byte * count + i] = ((const uint8_t *)&header)[byte];
        if (uploads[i].sibling) {
            pwr_mask_subtract_sibling(mask, uploads[i].sibling, residuals);
            residuals += pwr_mask_area(mask);
        } else {
            plain = mempcpy(plain, mask->coverage, pwr_mask_area(mask));
        }
    }
    return compress(body, ends, thorough);
}
