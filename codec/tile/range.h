/*
 * A binary range coder whose odds adapt. Placements are too short for zstd's tables to pay. Each
 * call writes the value given or reads one, and returns it, so that a format is described once.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed is even odds. */
struct pwr_bit_model {
    int16_t bias; /* toward 1, in 1/65536 from a half */
    int16_t count;
};

#define PWR_TREE_NODES 2039

struct pwr_number_model {
    struct pwr_bit_model lengths[32];
    struct pwr_bit_model digits[251];
};

struct pwr_range_coder {
    uint32_t low, high;
    GByteArray *output; /* NULL when reading */

    uint32_t value;
    const uint8_t *input;
    size_t size, at; /* reading past the end gives zeros, and leaves `at` past it */
};

static inline uint8_t pwr_range_next_byte(struct pwr_range_coder *coder)
{
    return coder->at++ < coder->size ? coder->input[coder->at - 1] : 0;
}

static inline struct pwr_range_coder pwr_range_reader(const uint8_t *input, size_t size)
{
    struct pwr_range_coder coder = {.high = UINT32_MAX, .input = input, .size = size};
    while (coder.at < sizeof coder.value)
        coder.value = coder.value << 8 | pwr_range_next_byte(&coder);
    return coder;
}

static inline struct pwr_range_coder pwr_range_writer(GByteArray *output)
{
    return (struct pwr_range_coder){.high = UINT32_MAX, .output = output};
}

/* Ends the output exactly where a reader will stop. */
static inline void pwr_range_flush(struct pwr_range_coder *coder)
{
    uint32_t last = GUINT32_TO_BE(coder->low);
    g_byte_array_append(coder->output, (const uint8_t *)&last, sizeof last);
}

G_ALWAYS_INLINE static inline bool pwr_range_bit(struct pwr_range_coder *coder,
                                                 struct pwr_bit_model *model, bool bit)
{
    enum {
        MAX_BIAS = 32704,
        MAX_COUNT = 126
    };
    uint32_t middle =
        coder->low + (uint32_t)((uint64_t)(coder->high - coder->low) * (32768 + model->bias) >> 16);
    if (!coder->output)
        bit = coder->value <= middle;
    uint32_t ones = -(uint32_t)bit; /* the bits are unpredictable, so no branch */
    coder->high = (middle & ones) | (coder->high & ~ones);
    coder->low = (coder->low & ones) | ((middle + 1) & ~ones);
    model->bias += ((2 * bit - 1) * MAX_BIAS - model->bias) / (model->count + 2);
    model->count += model->count < MAX_COUNT;

    while ((coder->low ^ coder->high) >> 24 == 0) {
        if (coder->output)
            g_byte_array_append(coder->output, &(uint8_t){coder->low >> 24}, 1);
        else
            coder->value = coder->value << 8 | pwr_range_next_byte(coder);
        coder->low <<= 8;
        coder->high = coder->high << 8 | 255;
    }
    return bit;
}

/* The low `bits` bits (up to 30), highest first, each with odds that depend on those before it. */
G_ALWAYS_INLINE static inline uint32_t pwr_range_tree(struct pwr_range_coder *coder,
                                                      struct pwr_bit_model *nodes,
                                                      uint32_t node_count, uint32_t bits,
                                                      uint32_t value)
{
    uint32_t first = 1U << bits;
    uint32_t node = 1;
    while (bits-- > 0)
        node =
            2 * node + pwr_range_bit(coder, &nodes[(first + node) % node_count], value >> bits & 1);
    return node - first;
}

/* Under 2^31 - 1: the length of `value + 1` in unary, then its digits. */
static inline uint32_t pwr_range_number(struct pwr_range_coder *coder,
                                        struct pwr_number_model *model, uint32_t value)
{
    uint32_t bits = 0;
    while (bits < 30 && pwr_range_bit(coder, &model->lengths[bits], (value + 1) >> (bits + 1) != 0))
        bits++;
    return (1U << bits) - 1 +
           pwr_range_tree(coder, model->digits, G_N_ELEMENTS(model->digits), bits, value + 1);
}

/* As a number, in the order 0, -1, 1, -2, ... */
static inline int32_t pwr_range_signed(struct pwr_range_coder *coder,
                                       struct pwr_number_model *model, int32_t value)
{
    uint32_t folded =
        pwr_range_number(coder, model, (uint32_t)value << 1 ^ (uint32_t)(value >> 31));
    return (int32_t)(folded >> 1 ^ -(folded & 1));
}
