/*
 * The kernel's dialect, in C. dialect.glsl defines the same names.
 *
 * Float, Int, Word and Mask hold a value for each pixel: here a vector of LANES neighbours in a
 * row. A register is an array of SLOTS of them, which covers the block. Only plain scalars, which
 * are the same for the whole block, may steer control flow.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "raster/kernel/commands.h"

#if defined(__AVX512BW__)
#define LANES 16
#define NATIVE(name) _mm512_##name
#elif defined(__AVX2__)
#define LANES 8
#define NATIVE(name) _mm256_##name
#elif defined(__SSE2__)
#define LANES 4
#define NATIVE(name) _mm_##name
#else
#define LANES 4
#endif

#ifdef NATIVE
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

/* Names a function for the instruction set that is being built. */
#define PWR_SIMD(name) G_PASTE(name, PWR_INSTRUCTION_SET)
#ifndef PWR_INSTRUCTION_SET
#define PWR_INSTRUCTION_SET _baseline
#endif

#define SLOTS (BLOCK_PIXELS / LANES)
#define SLOTS_PER_ROW (BLOCK_SIZE / LANES)

typedef uint32_t uint;
typedef float Float __attribute__((vector_size(4 * LANES)));
typedef int32_t Int __attribute__((vector_size(4 * LANES)));
typedef uint32_t Word __attribute__((vector_size(4 * LANES)));
typedef Int Mask;
typedef uint16_t Halves __attribute__((vector_size(4 * LANES)));
typedef long long Bits __attribute__((vector_size(4 * LANES)));

typedef uint32_t *Address;
typedef const Address *Buffers;

#define STRUCT(name)                                                                               \
    typedef struct name name;                                                                      \
    struct name

/* Masked-off lanes read what another thread may be writing, which is no race that matters. */
#define FUNCTION static inline __attribute__((always_inline, no_sanitize("thread")))
#define LARGE_FUNCTION static __attribute__((noinline, unused, no_sanitize("thread")))
#define INOUT
#define PRECISE
#define FULL_KERNEL true

/* A row is unrolled, so that what depends only on the column is worked out before the loop. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `slot` */
#define FOR_ROWS(slot, first, end)                                                                 \
    for (int slot##_y = (first); slot##_y < (end); slot##_y++)                                     \
    _Pragma("GCC unroll 4") for (int slot##_x = 0, slot = slot##_y * SLOTS_PER_ROW;                \
                                 slot##_x < SLOTS_PER_ROW; slot##_x++, slot++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define FOR_EACH_SLOT(slot) FOR_ROWS (slot, 0, BLOCK_SIZE)

/* Conversions of scalars. */
#define FLOAT(value) ((float)(value))
#define INT(value) ((int)(value))
#define UINT(value) ((uint)(value))

/* A per-pixel value from either kind. */
#define floats(value) ((value) - (Float){0})
#define ints(value) ((value) - (Int){0})
#define words(value) ((value) - (Word){0})

#define to_float(value) __builtin_convertvector((Int)(value), Float)
#define to_int(value) __builtin_convertvector(value, Int)
#define as_int(value) ((Int)(value))
#define as_word(value) ((Word)(value))

#define both(a, b) ((a) & (b))
#define either(a, b) ((a) | (b))
#define select(mask, yes, no) ((Float)select_int(mask, (Int)floats(yes), (Int)floats(no)))
#define select_int(mask, yes, no) select_lanes(mask, ints(yes), ints(no))
#define keep_where(mask, value) ((Word)(mask) & (value))

FUNCTION Int select_lanes(Mask mask, Int yes, Int no)
{
#if LANES == 16
    return (Int)_mm512_ternarylogic_epi32((Bits)mask, (Bits)yes, (Bits)no, 0xca);
#elif LANES == 8
    return (Int)_mm256_blendv_epi8((Bits)no, (Bits)yes, (Bits)mask);
#else
    return (mask & yes) | (~mask & no);
#endif
}

#ifdef NATIVE
#define min(a, b) ((Float)NATIVE(min_ps)(floats(a), floats(b)))
#define max(a, b) ((Float)NATIVE(max_ps)(floats(a), floats(b)))
#define sqrt(value) ((Float)NATIVE(sqrt_ps)(value))
#define max_bytes(a, b) ((Word)NATIVE(max_epu8)((Bits)(a), (Bits)(b)))
#else
#define min(a, b) ((Float)vminnmq_f32(floats(a), floats(b)))
#define max(a, b) ((Float)vmaxnmq_f32(floats(a), floats(b)))
#define sqrt(value) ((Float)vsqrtq_f32(value))
#define max_bytes(a, b) ((Word)vmaxq_u8((uint8x16_t)(a), (uint8x16_t)(b)))
#endif
#define clamp(value, low, high) min(max(value, low), high)
#define abs(value) ((Float)((Int)floats(value) & INT32_MAX))

#if LANES > 4
#define min_int(a, b) ((Int)NATIVE(min_epi32)((Bits)ints(a), (Bits)ints(b)))
#define max_int(a, b) ((Int)NATIVE(max_epi32)((Bits)ints(a), (Bits)ints(b)))
#else
#define min_int(a, b) select_int(ints(a) < ints(b), a, b)
#define max_int(a, b) select_int(ints(a) > ints(b), a, b)
#endif

/* For values within the range of an Int. */
FUNCTION Int floor_to_int(Float value)
{
    Int truncated = to_int(value);
    return truncated + (to_float(truncated) > value);
}

/* Ties go to the even number. */
FUNCTION Int round_to_int(Float value)
{
#ifdef NATIVE
    return (Int)NATIVE(cvtps_epi32)(value);
#else
    return vcvtnq_s32_f32(value);
#endif
}

/* The least of the pixels that share control flow. */
FUNCTION float min_lane(Float value)
{
#if LANES == 16
    return _mm512_reduce_min_ps(value);
#else
    float least = value[0];
    for (int i = 1; i < LANES; i++)
        least = value[i] < least ? value[i] : least;
    return least;
#endif
}

/* A slot's pixels in the block. */
FUNCTION int slot_left(int slot)
{
    return INT(UINT(slot) % SLOTS_PER_ROW * LANES);
}

FUNCTION int slot_row(int slot)
{
    return INT(UINT(slot) / SLOTS_PER_ROW);
}

/* A load is quicker than a conversion and a broadcast. */
FUNCTION Float row_center(int slot)
{
    static const float centers[] = {0.5F, 1.5F, 2.5F,  3.5F,  4.5F,  5.5F,  6.5F,  7.5F,
                                    8.5F, 9.5F, 10.5F, 11.5F, 12.5F, 13.5F, 14.5F, 15.5F};
    return floats(centers[slot_row(slot)]);
}

FUNCTION Int slot_columns(int slot)
{
    static const int32_t columns[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Int result;
    memcpy(&result, columns + slot_left(slot), sizeof result);
    return result;
}

/* A value that is the same along each row is worked out for LANES rows at once, into an array. */
#define ROW_VALUES BLOCK_SIZE
#define FOR_EACH_ROW_SLOT(rows) FOR_ROWS (rows, 0, 1)
#define row_centers(rows) (to_float(slot_columns(rows)) + 0.5F)
#define row_value(values, slot) ((values)[slot_row(slot)])
#define load_row_values(values, rows) ((Float)load_row((Address)(values), 0, rows))
#define store_row_values(values, rows, value) store_row((Address)(values), 0, rows, (Word)(value))

/* A pair is two channels in the low bytes of a word's halves, so that one multiply scales both. */
#define pair_factor(factor) ((factor) | ((factor) << 16))
#define multiply_pair(pair, factor) ((Word)((Halves)(pair) * (Halves)words(factor)))
#define high_pair(value) ((Word)((Halves)(value) >> 8))
#define add_pairs(a, b) ((Word)((Halves)(a) + (Halves)(b)))

/* A pixel's alpha, as a pair factor. */
FUNCTION Word alpha_factor(Word value)
{
#if LANES > 4
    Word selectors = (Word)(slot_columns(0) & 3) * 0x00040004 + 0x80038003;
    return (Word)NATIVE(shuffle_epi8)((Bits)value, (Bits)selectors);
#else
    return pair_factor(value >> 24);
#endif
}

/* The pair factor of a value in 0..255. */
FUNCTION Word coverage_factor(Word value)
{
#if LANES > 4
    Word selectors = (Word)(slot_columns(0) & 3) * 0x00040004 + 0x80008000;
    return (Word)NATIVE(shuffle_epi8)((Bits)value, (Bits)selectors);
#else
    return pair_factor(value);
#endif
}

/* Each half over 255, rounded to nearest, once PAIR_BIAS has been added. */
FUNCTION Word divide_biased_pair(Word products)
{
    Halves biased = (Halves)products;
#ifdef NATIVE
    return (Word)NATIVE(mulhi_epu16)((Bits)biased, (Bits)((Halves){0} + 257));
#else
    return high_pair(biased + (biased >> 8));
#endif
}

/* These work on each half by itself. */
#define alpha_pair alpha_factor
#define multiply_halves multiply_pair
#ifdef NATIVE
#define scale_halves(a, b) ((Word)NATIVE(mulhi_epu16)((Bits)(a), (Bits)(b))) /* over 65536 */
#else
#define scale_halves(a, b)                                                                         \
    (((Word)(a)&0xffff) * ((b)&0xffff) >> 16 | (((Word)(a) >> 16) * ((b) >> 16) & 0xffff0000))
#endif
#define min_halves(a, b)                                                                           \
    ((Word)select_lanes((Mask)((Halves)(a) < (Halves)words(b)), (Int)(a), (Int)words(b)))

#define buffer_address(buffers, index) ((buffers)[index])
#define advance(address, count) ((address) + (count))
#define load(address, index) ((address)[index])

FUNCTION float load_float(Address address, int index)
{
    float value;
    memcpy(&value, address + index, sizeof value);
    return value;
}

/* These three take the index of the slot's row, and add the slot's columns. */
FUNCTION Word load_row(Address address, int index, int slot)
{
    Word value;
    memcpy(&value, address + index + slot_left(slot), sizeof value);
    return value;
}

FUNCTION void store_row(Address address, int index, int slot, Word value)
{
    memcpy(address + index + slot_left(slot), &value, sizeof value);
}

FUNCTION Word load_byte_row(Address address, int byte_index, int slot)
{
    const uint8_t *bytes = (const uint8_t *)address + byte_index + slot_left(slot);
#if LANES > 4
    return (Word)NATIVE(cvtepu8_epi32)(_mm_loadu_si128((const __m128i *)bytes));
#else
    return (Word){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

/* Blocks go left to right, each over 16 rows of an image: too many streams for the hardware. */
#define prefetch_right(address, index) __builtin_prefetch((address) + (index) + 3 * BLOCK_SIZE)

FUNCTION Word gather(Address address, Int index)
{
#if LANES == 16
    return (Word)_mm512_i32gather_epi32((Bits)index, address, 4);
#elif LANES == 8
    return (Word)_mm256_i32gather_epi32((const int *)address, (Bits)index, 4);
#else
    return (Word){address[index[0]], address[index[1]], address[index[2]], address[index[3]]};
#endif
}

#if LANES == 16
#define EVERY_SECOND(n)                                                                            \
    (n), (n) + 2, (n) + 4, (n) + 6, (n) + 8, (n) + 10, (n) + 12, (n) + 14, (n) + 16, (n) + 18,     \
        (n) + 20, (n) + 22, (n) + 24, (n) + 26, (n) + 28, (n) + 30
#elif LANES == 8
#define EVERY_SECOND(n) (n), (n) + 2, (n) + 4, (n) + 6, (n) + 8, (n) + 10, (n) + 12, (n) + 14
#else
#define EVERY_SECOND(n) (n), (n) + 2, (n) + 4, (n) + 6
#endif

FUNCTION Int load_lanes(const void *from)
{
    Int value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* For one row, and columns that grow by at most 2 a lane: a shuffle of two loads is far quicker. */
FUNCTION Word gather_ascending(Address address, Int row, Int column)
{
#if LANES == 4
    return gather(address, row + column);
#else
    int first = row[0] + column[0];
    prefetch_right(address, first);
    Bits low = (Bits)load_row(address, first, 0);
    Bits high = (Bits)load_row(address, first + LANES, 0);
    Int lane = column - column[0];
#if LANES == 16
    return (Word)_mm512_permutex2var_epi32(low, (Bits)lane, high);
#else
    return (Word)select_lanes(lane < LANES, (Int)_mm256_permutevar8x32_epi32(low, (Bits)lane),
                              (Int)_mm256_permutevar8x32_epi32(high, (Bits)lane));
#endif
#endif
}
