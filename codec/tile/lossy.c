#include "codec/tile/lossy.h"

#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include "codec/paint/model/image.h"
#include "codec/tile/format.h"

enum {
    /*
     * One step for every frequency gives the least error for the bytes. With these, even noise
     * keeps 38 dB over RGB: (8² + 1.92 × 5²) / 12 is under 255² / 10^3.8.
     */
    LUMA_STEP = 8,
    CHROMA_STEP = 5,

    HARD_EDGE = 48, /* levels of green between neighbours */
};

static struct pwr_lossy_block part_at(const struct pwr_lossy_regions *map, int32_t x, int32_t y)
{
    return map->blocks[y / PWR_LOSSY_BLOCK][x / PWR_LOSSY_BLOCK];
}

static bool is_lossy(struct pwr_lossy_block part, int32_t x, int32_t y)
{
    return part.rows >> (y % PWR_LOSSY_BLOCK) & part.columns >> (x % PWR_LOSSY_BLOCK) & 1;
}

/* Diagrams and screenshots arrive as images too. They lack grain, or have edges beside flats. */
static bool looks_like_photo(const struct pwr_tile_view *tile, struct pwr_lossy_block part,
                             struct pwr_irect block)
{
    uint32_t common = UINT32_MAX;
    int pairs = 0;
    int equal = 0;
    int edges = 0;
    int grain = 0;
    int32_t left = block.left + __builtin_ctz(part.columns);
    int32_t right = MIN(block.left + (int32_t)g_bit_storage(part.columns), block.right);
    for (int32_t y = block.top; y < block.bottom; y++) {
        const uint32_t *row = pwr_tile_row(tile, y);
        for (int32_t x = block.left; x < block.right; x++)
            common &= row[x];
        if (y == block.top || !is_lossy(part, left, y))
            continue;
        const uint32_t *above = pwr_tile_row(tile, y - 1);
        for (int32_t x = left + 1; x < right; x++) {
            pairs++;
            equal += row[x] == row[x - 1];
            grain += row[x] != row[x - 1] && row[x] != above[x];
            edges += abs((int)(row[x] >> 8 & 255) - (int)(row[x - 1] >> 8 & 255)) > HARD_EDGE;
        }
    }
    return common >> 24 == 255 && 4 * grain > pairs && (edges == 0 || 4 * equal < pairs);
}

int pwr_lossy_select(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     uint16_t *blocks)
{
    int count = 0;
    for (int32_t y = 0; y < tile->height; y += PWR_LOSSY_BLOCK) {
        for (int32_t x = 0; x < tile->width; x += PWR_LOSSY_BLOCK) {
            struct pwr_lossy_block part = part_at(map, x, y);
            if (part.rows && part.columns &&
                looks_like_photo(tile, part, pwr_lossy_block_at(tile, x, y))) {
                blocks[y / PWR_LOSSY_BLOCK] |= 1U << (x / PWR_LOSSY_BLOCK);
                count++;
            }
        }
    }
    return count;
}

static void set_step(struct jpeg_compress_struct *jpeg, int table, unsigned step)
{
    unsigned steps[DCTSIZE2];
    for (int i = 0; i < DCTSIZE2; i++)
        steps[i] = step;
    jpeg_add_quant_table(jpeg, table, steps, 100, true);
}

/* `at`, or the nearest place within the span of `bits` in its block. */
static int32_t clamp_to_bits(int32_t at, uint16_t bits)
{
    int32_t start = at - at % PWR_LOSSY_BLOCK;
    return CLAMP(at, start + __builtin_ctz(bits), start + (int32_t)g_bit_storage(bits) - 1);
}

/* What is beside a photo would ring into it, so the photo's edge is extended over the block. */
static void read_lossy_row(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                           const uint16_t *blocks, int32_t y, uint32_t *row)
{
    for (int32_t left = 0; left < tile->width; left += PWR_LOSSY_BLOCK) {
        struct pwr_lossy_block part = part_at(map, left, y);
        int32_t right = pwr_lossy_block_at(tile, left, y).right;
        if (!pwr_lossy_is_marked(blocks, left, y)) {
            memset(row + left, 0, (right - left) * sizeof *row);
            continue;
        }
        const uint32_t *from = pwr_tile_row(tile, clamp_to_bits(y, part.rows));
        memcpy(row + left, from + left, (right - left) * sizeof *row);
        for (int32_t x = left; x < right && part.columns != UINT16_MAX; x++)
            row[x] = from[clamp_to_bits(x, part.columns)];
    }
}

void pwr_lossy_write(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     const uint16_t *blocks, GByteArray *output)
{
    struct pwr_irect bounds = pwr_lossy_bounds(tile, blocks);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *data = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &data, &size);
    jpeg.image_width = bounds.right - bounds.left;
    jpeg.image_height = bounds.bottom - bounds.top;
    jpeg.input_components = sizeof *tile->pixels;
    jpeg.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&jpeg);
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
    jpeg.optimize_coding = true;
    set_step(&jpeg, 0, LUMA_STEP);
    set_step(&jpeg, 1, CHROMA_STEP);

    jpeg_start_compress(&jpeg, true);
    for (int32_t y = bounds.top; y < bounds.bottom; y++) {
        uint32_t row[PWR_TILE_MAX_EXTENT];
        read_lossy_row(tile, map, blocks, y, row);
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)(row + bounds.left)}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    g_byte_array_append(output, data, size);
    free(data);
}

void pwr_lossy_erase(const struct pwr_tile_view *tile, const struct pwr_lossy_regions *map,
                     const uint16_t *blocks)
{
    for (int32_t y = 0; y < tile->height; y++) {
        uint32_t *row = pwr_tile_row(tile, y);
        for (int32_t left = 0; left < tile->width; left += PWR_LOSSY_BLOCK) {
            struct pwr_lossy_block part = part_at(map, left, y);
            int32_t right = pwr_lossy_is_marked(blocks, left, y)
                                ? pwr_lossy_block_at(tile, left, y).right
                                : left;
            for (int32_t x = left; x < right; x++)
                row[x] = is_lossy(part, x, y) ? 0 : row[x];
        }
    }
}

bool pwr_lossy_decode(const uint8_t *data, size_t size, struct pwr_tile_view *photo,
                      struct pwr_error *error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    struct pwr_image *image = pwr_image_create(
        &(struct pwr_image_params){PWR_IMAGE_ENCODED, .data = bytes, PWR_TILE_MAX_PIXELS}, NULL,
        error);
    bool read = image && pwr_image_decode(image, error);
    if (read) {
        photo->stride = image->width;
        pwr_tile_copy(&(struct pwr_tile_view){(uint32_t *)image->levels[0]->words, image->width,
                                              image->height, image->width},
                      photo);
    }
    pwr_release(image);
    return read;
}
