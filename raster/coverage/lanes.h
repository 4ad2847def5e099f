/*
 * What scan conversion needs of vectors beyond the kernel's dialect. lanes.glsl has the part that
 * arithmetic.h uses. Include it after other headers.
 */
#pragma once

#include "raster/kernel/dialect.h"

#if LANES == 16
#define PAIRED(n)                                                                                  \
    (n), (n) + 16, (n) + 1, (n) + 17, (n) + 2, (n) + 18, (n) + 3, (n) + 19, (n) + 4, (n) + 20,     \
        (n) + 5, (n) + 21, (n) + 6, (n) + 22, (n) + 7, (n) + 23
#elif LANES == 8
#define PAIRED(n) (n), (n) + 8, (n) + 1, (n) + 9, (n) + 2, (n) + 10, (n) + 3, (n) + 11
#else
#define PAIRED(n) (n), (n) + 4, (n) + 1, (n) + 5
#endif

/* For each set of eight lanes, their numbers in order, in four bits each. */
extern const uint32_t pwr_packing_orders[256];

#define LANE_NUMBERS slot_columns(0)

FUNCTION void store_lanes(void *to, Int value)
{
    memcpy(to, &value, sizeof value);
}

/* Two words for each lane, which lie side by side in memory. */
STRUCT(Pairs)
{
    Int first, second;
};

FUNCTION Pairs load_pairs(const void *from)
{
#if LANES == 8
    /* Halves are quicker to load apart than to exchange. */
    const float *words = from;
    Float low = _mm256_loadu2_m128(words + 8, words);
    Float high = _mm256_loadu2_m128(words + 12, words + 4);
    return (Pairs){(Int)_mm256_shuffle_ps(low, high, 0x88),
                   (Int)_mm256_shuffle_ps(low, high, 0xdd)};
#else
    Int low = load_lanes(from);
    Int high = load_lanes((const int32_t *)from + LANES);
    return (Pairs){__builtin_shufflevector(low, high, EVERY_SECOND(0)),
                   __builtin_shufflevector(low, high, EVERY_SECOND(1))};
#endif
}

FUNCTION void store_pairs(void *to, Pairs pairs)
{
    store_lanes(to, __builtin_shufflevector(pairs.first, pairs.second, PAIRED(0)));
    store_lanes((int32_t *)to + LANES,
                __builtin_shufflevector(pairs.first, pairs.second, PAIRED(LANES / 2)));
}

/* `values[index]`, for indices under LANES. */
FUNCTION Int pick(const int32_t *values, Int index)
{
#if LANES == 16
    return (Int)_mm512_permutexvar_epi32((Bits)index, (Bits)load_lanes(values));
#elif LANES == 8
    return (Int)_mm256_permutevar8x32_epi32((Bits)load_lanes(values), (Bits)index);
#else
    return (Int){values[index[0]], values[index[1]], values[index[2]], values[index[3]]};
#endif
}

/* A bit for each lane of a mask. */
FUNCTION uint32_t lane_bits(Mask mask)
{
#if LANES == 16
    return _mm512_movepi32_mask((Bits)mask);
#elif defined(NATIVE)
    return (uint32_t)NATIVE(movemask_ps)((Float)mask);
#else
    return (uint32_t)vaddvq_s32(mask & (Int){1, 2, 4, 8});
#endif
}

#define any_lane(mask) (lane_bits(mask) != 0)
#define count_lanes(mask) __builtin_popcount(lane_bits(mask))

#define int_where(mask, value) ((mask) & (value))
#define one_where(mask) (-(mask))
#define differ(a, b) ((a) ^ (b))

/* The float nearest to a / b. */
#define exact_ratio(a, b) (to_float(a) / to_float(b))

FUNCTION uint32_t bits_at_least(Int a, Int b)
{
#if LANES == 16
    return _mm512_cmpge_epi32_mask((Bits)a, (Bits)b);
#else
    return lane_bits(a >= b);
#endif
}

/* A bit for each of 16 bytes, which are 0 or 255. */
FUNCTION uint32_t byte_bits(const uint8_t *bytes)
{
#ifdef NATIVE
    return (uint32_t)_mm_movemask_epi8(_mm_loadu_si128((const __m128i *)bytes));
#else
    uint8x16_t bits = vld1q_u8(bytes) & (uint8x16_t)vdupq_n_u64(0x8040201008040201);
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
#endif
}

/* Moves the lanes of `mask` to the front, where one instruction can. Otherwise all lanes stay. */
FUNCTION Int pack_lanes(Mask mask, Int value)
{
#if LANES == 16
    return (Int)_mm512_mask_compress_epi32((Bits)value, (__mmask16)lane_bits(mask), (Bits)value);
#elif LANES == 8
    Word order = words(pwr_packing_orders[lane_bits(mask)]) >> (Word)LANE_NUMBERS * 4;
    return (Int)_mm256_permutevar8x32_epi32((Bits)value, (Bits)order);
#else
    (void)mask;
    return value;
#endif
}

FUNCTION int packed_count(Mask mask)
{
    return LANES > 4 ? __builtin_popcount(lane_bits(mask)) : LANES;
}

/* A row of a block, whose values are in 0..255, each XOR `flip`. */
FUNCTION void store_byte_row(uint8_t *to, const Int slots[SLOTS_PER_ROW], uint8_t flip)
{
    typedef uint8_t Bytes __attribute__((vector_size(BLOCK_SIZE)));
#if LANES == 16
    Bytes row = (Bytes)_mm512_cvtepi32_epi8((Bits)slots[0]);
#elif LANES == 8
    __m256i halves = _mm256_packs_epi32((Bits)slots[0], (Bits)slots[1]);
    Bytes row = (Bytes)_mm_shuffle_epi32(
        _mm_packus_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)),
        0xd8);
#elif defined(NATIVE)
    Bytes row = (Bytes)_mm_packus_epi16(_mm_packs_epi32((Bits)slots[0], (Bits)slots[1]),
                                        _mm_packs_epi32((Bits)slots[2], (Bits)slots[3]));
#else
    Bytes row;
    for (int i = 0; i < BLOCK_SIZE; i++)
        row[i] = (uint8_t)slots[i / LANES][i % LANES];
#endif
    row ^= flip;
    memcpy(to, &row, sizeof row);
}

/* The product over 2^15, rounded, for factors in 0..32767. */
FUNCTION Int scale_rounded(Int value, int factor)
{
#if LANES > 4
    return (Int)NATIVE(mulhrs_epi16)((Bits)value, (Bits)ints(factor));
#else
    return (value * factor + 0x4000) >> 15;
#endif
}

/* The dot product of `vector` with the way between two points. Each is two signed halves. */
FUNCTION Int dot_halves(Int vector, Int from, Int to)
{
    Int way = (Int)((Halves)to - (Halves)from);
#ifdef NATIVE
    return (Int)NATIVE(madd_epi16)((Bits)vector, (Bits)way);
#else
    return (vector << 16 >> 16) * (way << 16 >> 16) + (vector >> 16) * (way >> 16);
#endif
}

FUNCTION Int abs_int(Int value)
{
#if LANES > 4
    return (Int)NATIVE(abs_epi32)((Bits)value);
#else
    return (value ^ (value >> 31)) - (value >> 31);
#endif
}
