#include "raster/vulkan/batch/unpack.h"

#include "raster/vulkan/shaders/layout.h"

#define WORD sizeof(uint32_t)

static void unpack_strip(const uint32_t *packed, uint32_t *pixels, size_t first, size_t end)
{
    for (size_t block = first; block < end; block++) {
        uint32_t state = packed[PACKED_STATES + block];
        if (state == STATE_UNCHANGED)
            continue;
        uint32_t solid[BLOCK_SIZE];
        for (size_t x = 0; x < BLOCK_SIZE; x++)
            solid[x] = packed[PACKED_COLORS + block];
        const uint32_t *mixed = packed + PACKED_PIXELS + block * BLOCK_PIXELS;
        for (size_t y = 0; y < BLOCK_SIZE; y++)
            memcpy(pixels + y * STRIP_STRIDE + block * BLOCK_SIZE,
                   state == STATE_SOLID ? solid : mixed + y * BLOCK_SIZE, sizeof solid);
    }
}

/* A buffer may end part of the way through its last strip. */
static void unpack_partial_strip(const uint32_t *packed, uint32_t *pixels, size_t size)
{
    uint32_t whole[STRIP_PIXELS];
    memcpy(whole, pixels, size);
    unpack_strip(packed, whole, 0, STRIP_BLOCKS);
    memcpy(pixels, whole, size);
}

static void count_blocks(struct pwr_vulkan_counters *counters, const uint32_t *packed)
{
    for (size_t block = 0; block < STRIP_BLOCKS; block++) {
        counters->mixed_blocks += packed[PACKED_STATES + block] == STATE_MIXED;
        counters->solid_blocks += packed[PACKED_STATES + block] == STATE_SOLID;
        counters->unchanged_blocks += packed[PACKED_STATES + block] == STATE_UNCHANGED;
    }
}

static void unpack_buffer(const struct pwr_job_buffer *entry, const uint32_t *packed)
{
    struct pwr_irect area = entry->area;
    if (pwr_irect_is_empty(area))
        area = (struct pwr_irect){0, 0, STRIP_BLOCKS, (int32_t)entry->strips};
    for (size_t strip = area.top; strip < (size_t)area.bottom; strip++) {
        uint32_t *pixels = entry->buffer->words + strip * STRIP_PIXELS;
        size_t left = entry->buffer->size - strip * STRIP_PIXELS * WORD;
        if (left >= STRIP_PIXELS * WORD)
            unpack_strip(packed + strip * PACKED_WORDS, pixels, area.left, area.right);
        else
            unpack_partial_strip(packed + strip * PACKED_WORDS, pixels, left);
    }
}

static void unpack_body(struct pwr_job *job, const uint32_t *words,
                        struct pwr_vulkan_counters *counters)
{
    counters->readback_bytes += pwr_tile_body_read(job->body, words) * WORD;
    counters->encoded_tiles++;
    counters->coded_tiles += job->body->compressed;
    job->result = (struct pwr_tile_result){job->body->bytes ? PWR_TILE_ENCODED : PWR_TILE_SOLID,
                                           job->body->color};
}

bool pwr_batch_unpack(struct pwr_batch *batch, const uint32_t *readback)
{
    for (guint i = 0; i < batch->encoded->len; i++)
        if (!pwr_tile_body_is_sound(readback + pwr_batch_body_address(batch, i)))
            return false;
    struct pwr_vulkan_counters *counters = &batch->counters;
    for (guint i = 0; i < batch->encoded->len; i++)
        unpack_body(batch->encoded->pdata[i], readback + pwr_batch_body_address(batch, i),
                    counters);

    const uint32_t *packed = readback + READBACK_STRIPS;
    for (guint i = 0; i < batch->outputs->len; i++) {
        const struct pwr_job_buffer *entry = batch->outputs->pdata[i];
        unpack_buffer(entry, packed);
        for (size_t strip = 0; strip < entry->strips; strip++, packed += PACKED_WORDS)
            count_blocks(counters, packed);
    }
    counters->readback_bytes +=
        (counters->mixed_blocks * BLOCK_PIXELS + batch->strip_count * 2 * STRIP_BLOCKS) * WORD;
    return true;
}
