/* Predicts a mask from its sibling, and reads batches. */
#include "codec/tile/masks.h"

#include <string.h>
#include <zstd.h>

enum {
    MAX_BATCH_BYTES = 1 << 22,
    MARGIN = 2, /* of a sibling's row, for the neighbours of its ends */
};

struct pwr_mask *pwr_mask_create(uint8_t width, uint8_t height)
{
    struct pwr_mask *mask = pwr_object_create(sizeof *mask + (size_t)width * height, NULL);
    mask->width = width;
    mask->height = height;
    return mask;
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

void pwr_mask_subtract_sibling(const struct pwr_mask *mask, const struct pwr_mask *sibling,
                               uint8_t *residuals)
{
    convert(mask, sibling, mask->coverage, residuals, false);
}

/* What is left of one part of a batch. */
struct part {
    const uint8_t *at, *end;
};

static bool read_mask(struct pwr_mask_header header, uint32_t id, struct part *part,
                      GHashTable *table)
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
    size_t area = pwr_mask_area(mask);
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
    struct pwr_mask_batch_header batch;
    memcpy(&batch, body, sizeof batch);
    uint64_t start = sizeof batch + (uint64_t)batch.count * sizeof(struct pwr_mask_header);
    if (start + batch.plain_bytes > size)
        return false;
    struct part plain = {body + start, body + start + batch.plain_bytes};
    struct part residuals = {plain.end, body + size};
    for (uint32_t i = 0, id = 0; i < batch.count; i++) {
        struct pwr_mask_header header;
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
        stated >= sizeof(struct pwr_mask_batch_header) && stated <= MAX_BATCH_BYTES
            ? g_malloc(stated)
            : NULL;
    if (!body || ZSTD_decompress(body, stated, data, size) != stated ||
        !read_masks(body, stated, table))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a batch of masks is damaged");
    return true;
}
