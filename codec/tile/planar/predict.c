#include "codec/tile/planar/channels.h"
#include "codec/tile/planar/planar.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* The residuals of the four pixels from `x` on. */
static inline four_pixels residuals_at(const uint32_t *row, const uint32_t *above, int32_t x)
{
    four_channels left = *(const four_channels *)(row + x - 1);
    four_channels up = *(const four_channels *)(above + x);
    four_channels corner = *(const four_channels *)(above + x - 1);
    return (four_pixels)(*(const four_channels *)(row + x) - PREDICT(left, up, corner));
}

/* From `x`, a multiple of 8, to `width`. */
static uint32_t *predict_portably(const uint32_t *row, const uint32_t *above, int32_t x,
                                  int32_t width, uint8_t *bits, uint32_t *residuals)
{
    for (; x < width; x += 8) {
        uint32_t group[8] = {0};
        *(four_pixels *)group = residuals_at(row, above, x);
        *(four_pixels *)(group + 4) = residuals_at(row, above, x + 4);
        uint32_t missed = 0;
        for (int lane = 0; lane < 8 && x + lane < width; lane++) {
            uint32_t residual = *residuals = group[lane];
            residuals += residual != 0;
            missed |= (uint32_t)(residual != 0) << lane;
        }
        bits[x / 8] = (uint8_t)missed;
    }
    return residuals;
}

static void split_portably(const uint32_t *residuals, size_t from, size_t count, uint8_t *planes)
{
    for (size_t i = from; i < count; i++) {
        uint32_t bytes = decorrelate(residuals[i]);
        for (size_t plane = 0; plane < 4; plane++)
            planes[plane * count + i] = (uint8_t)(bytes >> 8 * plane);
    }
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,popcnt")))
#undef min_channels
#undef max_channels
#define min_channels _mm256_min_epu8
#define max_channels _mm256_max_epu8

/* For each byte, the places of its set bits, in order. */
static uint8_t set_bits[256][8];

__attribute__((constructor)) static void list_set_bits(void)
{
    for (int byte = 0; byte < 256; byte++)
        for (int rest = byte, count = 0; rest; rest &= rest - 1)
            set_bits[byte][count++] = (uint8_t)__builtin_ctz(rest);
}

AVX2 static inline __m256i load(const uint32_t *words)
{
    return _mm256_loadu_si256((const __m256i *)words);
}

/* `width` is a multiple of 8. */
AVX2 static uint32_t *predict_with_avx2(const uint32_t *row, const uint32_t *above, int32_t width,
                                        uint8_t *bits, uint32_t *residuals)
{
    for (int32_t x = 0; x < width; x += 8) {
        __m256i left = load(row + x - 1);
        __m256i up = load(above + x);
        __m256i median = MEDIAN(left, up, load(above + x - 1));
        __m256i residual =
            _mm256_sub_epi8(_mm256_add_epi8(load(row + x), median), _mm256_add_epi8(left, up));
        __m256i hit = _mm256_cmpeq_epi32(residual, _mm256_setzero_si256());
        uint8_t missed = (uint8_t)~_mm256_movemask_ps(_mm256_castsi256_ps(hit));
        __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)set_bits[missed]));
        _mm256_storeu_si256((__m256i *)residuals, _mm256_permutevar8x32_epi32(residual, order));
        residuals += __builtin_popcount(missed);
        *bits++ = missed;
    }
    return residuals;
}

/* Returns how many it has done. */
AVX2 static size_t split_with_avx2(const uint32_t *residuals, size_t count, uint8_t *planes)
{
    const __m256i by_channel = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
    const __m256i join_halves = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    size_t at = 0;
    for (; at + 16 <= count; at += 16) {
        __m256i first = _mm256_shuffle_epi8(load(residuals + at), by_channel);
        __m256i second = _mm256_shuffle_epi8(load(residuals + at + 8), by_channel);
        first = _mm256_permutevar8x32_epi32(first, join_halves);
        second = _mm256_permutevar8x32_epi32(second, join_halves);
        __m256i red_blue = _mm256_unpacklo_epi64(first, second);
        __m256i green_alpha = _mm256_unpackhi_epi64(first, second);
        red_blue =
            _mm256_sub_epi8(red_blue, _mm256_permute2x128_si256(green_alpha, green_alpha, 0));
        uint8_t *out = planes + at;
        _mm256_storeu2_m128i((__m128i *)(out + 2 * count), (__m128i *)out, red_blue);
        _mm256_storeu2_m128i((__m128i *)(out + 3 * count), (__m128i *)(out + count), green_alpha);
    }
    return at;
}
#endif

uint32_t *pwr_planar_predict(const struct pwr_planar_row *row, const struct pwr_planar_row *above,
                             int32_t width, uint8_t *bits, uint32_t *residuals)
{
    int32_t done = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        done = width & ~7;
        residuals = predict_with_avx2(PWR_PLANAR_PIXELS(*row), PWR_PLANAR_PIXELS(*above), done,
                                      bits, residuals);
    }
#endif
    return predict_portably(PWR_PLANAR_PIXELS(*row), PWR_PLANAR_PIXELS(*above), done, width, bits,
                            residuals);
}

void pwr_planar_split(const uint32_t *residuals, size_t count, uint8_t *planes)
{
    size_t done = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        done = split_with_avx2(residuals, count, planes);
#endif
    split_portably(residuals, done, count, planes);
}
