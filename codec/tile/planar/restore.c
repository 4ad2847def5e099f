#include <string.h>

#include "codec/tile/planar/channels.h"
#include "codec/tile/planar/planar.h"

typedef uint16_t eight_pairs __attribute__((vector_size(16)));

#define LOW_BYTES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define HIGH_BYTES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31

static inline void join_pairs(four_channels red_green, four_channels blue_alpha, four_pixels *out)
{
    eight_pairs first = (eight_pairs)red_green;
    eight_pairs second = (eight_pairs)blue_alpha;
    out[0] = (four_pixels)__builtin_shufflevector(first, second, 0, 8, 1, 9, 2, 10, 3, 11);
    out[1] = (four_pixels)__builtin_shufflevector(first, second, 4, 12, 5, 13, 6, 14, 7, 15);
}

/* Undoes pwr_planar_split, 16 residuals at a time. */
static void join_planes(const uint8_t *at, size_t plane_bytes, size_t count, four_pixels *out)
{
    for (const uint8_t *end = at + count; at < end; at += sizeof(four_channels), out += 4) {
        four_channels green = *(const four_channels *)(at + plane_bytes);
        four_channels red = *(const four_channels *)at + green;
        four_channels blue = *(const four_channels *)(at + 2 * plane_bytes) + green;
        four_channels alpha = *(const four_channels *)(at + 3 * plane_bytes);
        join_pairs(__builtin_shufflevector(red, green, LOW_BYTES),
                   __builtin_shufflevector(blue, alpha, LOW_BYTES), out);
        join_pairs(__builtin_shufflevector(red, green, HIGH_BYTES),
                   __builtin_shufflevector(blue, alpha, HIGH_BYTES), out + 2);
    }
}

bool pwr_planar_read_residuals(struct pwr_planar_input *input, int32_t width,
                               struct pwr_planar_row *row)
{
    uint64_t words[PWR_PLANAR_MAX_WIDTH / 64 + 1] = {0};
    size_t bytes = ((size_t)width + 7) / 8;
    memcpy(words, input->bits, bytes);
    words[width / 64] &= ((uint64_t)1 << width % 64) - 1;
    size_t count = 0;
    for (int i = 0; i < PWR_PLANAR_MAX_WIDTH / 64; i++)
        count += __builtin_popcountll(words[i]);
    if (count > (size_t)(input->end - input->at))
        return false;

    uint32_t list[PWR_PLANAR_MAX_WIDTH];
    join_planes(input->at, input->plane_bytes, count, (four_pixels *)list);
    const uint32_t *next = list;
    memset(row, 0, sizeof *row);
    for (int i = 0; i < PWR_PLANAR_MAX_WIDTH / 64; i++)
        for (uint64_t rest = words[i]; rest; rest &= rest - 1)
            PWR_PLANAR_PIXELS(*row)[64 * i + __builtin_ctzll(rest)] = *next++;
    input->bits += bytes;
    input->at += count;
    return true;
}

static inline void transpose(four_pixels *a, four_pixels *b, four_pixels *c, four_pixels *d)
{
    four_pixels low_ab = __builtin_shufflevector(*a, *b, 0, 4, 1, 5);
    four_pixels low_cd = __builtin_shufflevector(*c, *d, 0, 4, 1, 5);
    four_pixels high_ab = __builtin_shufflevector(*a, *b, 2, 6, 3, 7);
    four_pixels high_cd = __builtin_shufflevector(*c, *d, 2, 6, 3, 7);
    *a = __builtin_shufflevector(low_ab, low_cd, 0, 1, 4, 5);
    *b = __builtin_shufflevector(low_ab, low_cd, 2, 3, 6, 7);
    *c = __builtin_shufflevector(high_ab, high_cd, 0, 1, 4, 5);
    *d = __builtin_shufflevector(high_ab, high_cd, 2, 3, 6, 7);
}

/* A pixel of each row. Each is one to the left of the one in the row above. */
struct diagonal {
    four_channels pixels, above;
};

/* Moves the diagonal one pixel right, and returns it. `top` is the pixel above its first. */
static inline four_pixels advance(struct diagonal *diagonal, uint32_t top, four_pixels residuals)
{
    four_channels left = diagonal->pixels;
    four_channels corner = diagonal->above;
    four_pixels shifted = __builtin_shufflevector((four_pixels)left, (four_pixels){0}, 4, 0, 1, 2);
    four_channels up = diagonal->above = (four_channels)(shifted | (four_pixels){top});
    diagonal->pixels = (four_channels)residuals + PREDICT(left, up, corner);
    return (four_pixels)diagonal->pixels;
}

/* A pixel needs the one to its left, so the four lanes of a vector are four rows. */
void pwr_planar_restore(struct pwr_planar_row *rows, int32_t width)
{
    struct diagonal diagonal = {{0}, {0}};
    for (int32_t x = 0; x < width + PWR_PLANAR_ROWS - 1; x += 4) {
        const uint32_t *top = PWR_PLANAR_PIXELS(rows[0]) + x;
        four_pixels *at[] = {(four_pixels *)(PWR_PLANAR_PIXELS(rows[1]) + x),
                             (four_pixels *)(PWR_PLANAR_PIXELS(rows[2]) + x - 1),
                             (four_pixels *)(PWR_PLANAR_PIXELS(rows[3]) + x - 2),
                             (four_pixels *)(PWR_PLANAR_PIXELS(rows[4]) + x - 3)};
        four_pixels a = *at[0];
        four_pixels b = *at[1];
        four_pixels c = *at[2];
        four_pixels d = *at[3];
        transpose(&a, &b, &c, &d);
        a = advance(&diagonal, top[0], a);
        b = advance(&diagonal, top[1], b);
        c = advance(&diagonal, top[2], c);
        d = advance(&diagonal, top[3], d);
        transpose(&a, &b, &c, &d);
        *at[0] = a;
        *at[1] = b;
        *at[2] = c;
        *at[3] = d;
    }
}
