/*
 * A batch of masks: their headers a byte at a time, then the coverage of those that stand alone,
 * then the residuals of those that are predicted from another phase of their glyph.
 */
#include <zstd.h>

#include "codec/tile/glyphs.h"

enum {
    QUICK_LEVEL = 1,
    THOROUGH_LEVEL = 7,
    MAX_BATCH_BYTES = 1 << 22,
    MARGIN = 2, /* of a sibling's row, for the neighbours of its ends */
};

/* With a sibling, the last five fields are differences from its own. */
struct __attribute__((packed)) header {
    uint32_t id_step;
    uint8_t shift; /* phases from the sibling, modulo 4; 0 for none */
    uint16_t advance;
    int16_t left, top;
    uint8_t width, height;
};

struct __attribute__((packed)) batch {
    uint32_t count, plain_bytes;
};

struct pwr_mask *pwr_mask_create(uint8_t width, uint8_t height)
{
    struct pwr_mask *mask = pwr_object_create(sizeof *mask + (size_t)width * height, NULL);
    mask->width = width;
    mask->height = height;
    return mask;
}

GHashTable *pwr_mask_table_create(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pwr_release);
}

/*
 * How much of a pixel's ink lies in its last `shift` quarters, and so moves on to the next. Ink is
 * taken to be even up to the lighter neighbour's level, and the rest to lie against the darker.
 */
static inline int spill(const uint8_t *pixel, int shift)
{
    int left = pixel[-1];
    int ink = pixel[0];
    int right = pixel[1];
    int low = MIN(left, right);
    int high = MAX(left, right);
    if (ink <= low || ink == high || ink == 255)
        return ink * shift / 4;
    if (ink > high)
        return CLAMP((255 - ink) * (right + 1) / (left + right + 2) + ink - 255 + 255 * shift / 4,
                     0, ink);
    int room = (high - low) * shift / 4;
    return low * shift / 4 + (right > left ? MIN(ink - low, room) : MAX(ink - high + room, 0));
}

/* The sibling's coverage under row `y` of the mask, once moved right by `shift`. */
static void align_row(const struct pwr_mask *mask, const struct pwr_mask *sibling, int y,
                      uint8_t *row)
{
    int start = sibling->left - (sibling->id > mask->id) - mask->left + MARGIN;
    int from = MAX(start, 0);
    int to = MIN(start + sibling->width, mask->width + 2 * MARGIN);
    y += mask->top - sibling->top;
    memset(row, 0, mask->width + 2 * MARGIN);
    if (y >= 0 && y < sibling->height && from < to)
        memcpy(row + from, sibling->coverage + y * sibling->width + from - start, to - from);
}

/*
 * Turns coverage into residuals, or if `restoring` back again. No ink is lost along a row, so each
 * pixel's true value says how much really moved on.
 */
static inline void convert(const struct pwr_mask *mask, const struct pwr_mask *sibling,
                           const uint8_t *from, uint8_t *to, bool restoring)
{
    int shift = (int)((mask->id - sibling->id) % PWR_MASK_PHASES);
    uint8_t row[UINT8_MAX + 2 * MARGIN];
    for (int y = 0; y < mask->height; y++) {
        align_row(mask, sibling, y, row);
        int carried = spill(row + MARGIN - 1, shift);
        for (const uint8_t *pixel = row + MARGIN; pixel < row + MARGIN + mask->width; pixel++) {
            int spilled = spill(pixel, shift);
            int ink = *pixel + carried;
            int predicted = CLAMP(ink - spilled, 0, 255);
            *to = (uint8_t)(restoring ? *from + predicted : *from - predicted);
            int actual = restoring ? *to : *from;
            carried = *pixel == 255 ? spilled : CLAMP(ink - actual, 0, *pixel);
            from++;
            to++;
        }
    }
}

static size_t area_of(const struct pwr_mask *mask)
{
    return (size_t)mask->width * mask->height;
}

static struct header describe(struct pwr_mask_upload upload, uint32_t last_id)
{
    const struct pwr_mask *mask = upload.mask;
    const struct pwr_mask *base =
        upload.sibling ? upload.sibling : &(struct pwr_mask){.id = mask->id};
    int32_t step = (int32_t)(mask->id - last_id);
    return (struct header){(uint32_t)step << 1 ^ (uint32_t)(step >> 31),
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
    struct batch batch = {count, 0};
    size_t ends[3] = {sizeof batch + count * sizeof(struct header)};
    for (uint32_t i = 0; i < count; i++) {
        batch.plain_bytes += uploads[i].sibling ? 0 : area_of(uploads[i].mask);
        ends[2] += area_of(uploads[i].mask);
    }
    ends[1] = ends[0] + batch.plain_bytes;
    ends[2] += ends[0];

    g_autofree uint8_t *body = g_malloc(ends[2]);
    uint8_t *headers = mempcpy(body, &batch, sizeof batch);
    uint8_t *plain = body + ends[0];
    uint8_t *residuals = body + ends[1];
    for (uint32_t i = 0; i < count; i++) {
        const struct pwr_mask *mask = uploads[i].mask;
        struct header header = describe(uploads[i], i > 0 ? uploads[i - 1].mask->id : 0);
        for (size_t byte = 0; byte < sizeof header; byte++)
            headers[byte * count + i] = ((const uint8_t *)&header)[byte];
        if (uploads[i].sibling) {
            convert(mask, uploads[i].sibling, mask->coverage, residuals, false);
            residuals += area_of(mask);
        } else {
            plain = mempcpy(plain, mask->coverage, area_of(mask));
        }
    }
    return compress(body, ends, thorough);
}

/* What is left of one part of a batch. */
struct part {
    const uint8_t *at, *end;
};

static bool read_mask(struct header header, uint32_t id, struct part *part, GHashTable *table)
{
    uint32_t phase = id % PWR_MASK_PHASES;
    uint32_t sibling_id = id - phase + (phase - header.shift) % PWR_MASK_PHASES;
    const struct pwr_mask *base = header.shift
                                      ? g_hash_table_lookup(table, GUINT_TO_POINTER(sibling_id))
                                      : &(struct pwr_mask){0};
    if (!base || header.shift >= PWR_MASK_PHASES)
        return false;
    struct pwr_mask *mask =
        pwr_mask_create(header.width + base->width, header.height + base->height);
    size_t area = area_of(mask);
    if (area == 0 || area > (size_t)(part->end - part->at)) {
        pwr_release(mask);
        return false;
    }
    mask->id = id;
    mask->advance = header.advance + base->advance;
    mask->left = (int16_t)(header.left + base->left);
    mask->top = (int16_t)(header.top + base->top);
    if (header.shift)
        convert(mask, base, part->at, mask->coverage, true);
    else
        memcpy(mask->coverage, part->at, area);
    part->at += area;
    g_hash_table_insert(table, GUINT_TO_POINTER(id), mask);
    return true;
}

static bool read_masks(const uint8_t *body, size_t size, GHashTable *table)
{
    struct batch batch;
    memcpy(&batch, body, sizeof batch);
    size_t start = sizeof batch + batch.count * sizeof(struct header);
    if (start + batch.plain_bytes > size)
        return false;
    struct part plain = {body + start, body + start + batch.plain_bytes};
    struct part residuals = {plain.end, body + size};
    for (uint32_t i = 0, id = 0; i < batch.count; i++) {
        struct header header;
        for (size_t byte = 0; byte < sizeof header; byte++)
            ((uint8_t *)&header)[byte] = body[sizeof batch + byte * batch.count + i];
        id += header.id_step >> 1 ^ -(header.id_step & 1);
        if (!read_mask(header, id, header.shift ? &residuals : &plain, table))
            return false;
    }
    return plain.at == plain.end && residuals.at == residuals.end;
}

bool pwr_masks_decode(const uint8_t *data, size_t size, GHashTable *table, struct pwr_error *error)
{
    size_t stated = ZSTD_getFrameContentSize(data, size);
    g_autofree uint8_t *body =
        stated >= sizeof(struct batch) && stated <= MAX_BATCH_BYTES ? g_malloc(stated) : NULL;
    if (!body || ZSTD_decompress(body, stated, data, size) != stated ||
        !read_masks(body, stated, table))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a batch of masks is damaged");
    return true;
}
