#include "codec/tile/body/huffman_table.h"

#include <glib.h>

enum {
    SYMBOLS = 256,
    WEIGHTS = 12,     /* from 0, for an unused symbol, up to 11 */
    MAX_DIRECT = 128, /* more weights than this have to be coded with FSE */
    ACCURACY = 6,     /* the most bits of FSE state that zstd allows for weights */
    STATES = 1 << ACCURACY,
};

/* Fills bytes from their lowest bit. It may write to the byte after the last that it fills. */
struct bit_writer {
    uint8_t *out;
    uint32_t bits, count;
};

/* For each weight, its share of the states, and those states in ascending order. */
struct fse_table {
    uint32_t shares[WEIGHTS];
    uint8_t states[WEIGHTS][STATES];
};

/* At most 8 bits, so that at most one byte is filled, which needs no branch. */
static inline void put_bits(struct bit_writer *writer, uint32_t value, uint32_t count)
{
    writer->bits |= value << writer->count;
    writer->count += count;
    *writer->out = (uint8_t)writer->bits;
    writer->out += writer->count / 8;
    writer->bits >>= writer->count & 8;
    writer->count %= 8;
}

static void pad_to_byte(struct bit_writer *writer)
{
    put_bits(writer, 0, -writer->count & 7);
}

/* Weights 0 and 1 always get a state, since a stream of just one weight could not mark its end. */
static void share_states(struct fse_table *table, const uint8_t *weights, uint32_t count)
{
    uint32_t counts[WEIGHTS] = {1, 1};
    for (uint32_t i = 0; i < count; i++)
        counts[weights[i]]++;
    uint32_t shared = 0;
    uint32_t commonest = 0;
    for (uint32_t weight = 0; weight < WEIGHTS; weight++) {
        table->shares[weight] = counts[weight] ? MAX(counts[weight] * STATES / (count + 2), 1) : 0;
        shared += table->shares[weight];
        commonest = counts[weight] > counts[commonest] ? weight : commonest;
    }
    table->shares[commonest] += STATES - shared;
}

/* The decoder deals the states out in this order, so the encoder must too. */
static void deal_states(struct fse_table *table)
{
    uint8_t weight_of_state[STATES];
    uint32_t state = 0;
    for (uint32_t weight = 0; weight < WEIGHTS; weight++) {
        for (uint32_t i = 0; i < table->shares[weight]; i++) {
            weight_of_state[state] = (uint8_t)weight;
            state = (state + STATES / 2 + STATES / 8 + 3) % STATES;
        }
    }
    uint8_t dealt[WEIGHTS] = {0};
    for (state = 0; state < STATES; state++)
        table->states[weight_of_state[state]][dealt[weight_of_state[state]]++] = (uint8_t)state;
}

/* Each share, plus 1, takes just enough bits for what is left, and a small one a bit less. */
static void put_shares(struct bit_writer *writer, const uint32_t *shares)
{
    put_bits(writer, ACCURACY - 5, 4);
    for (uint32_t left = STATES; left > 0; left -= *shares++) {
        uint32_t bits = g_bit_storage(left + 1);
        uint32_t small_values = (1U << bits) - 1 - (left + 1);
        uint32_t value = *shares + 1;
        if (value < small_values)
            put_bits(writer, value, bits - 1);
        else
            put_bits(writer, value < 1U << (bits - 1) ? value : value + small_values, bits);
        if (*shares > 0)
            continue;
        uint32_t more_zeros = 0;
        for (; shares[1] == 0; shares++)
            more_zeros++;
        for (; more_zeros >= 3; more_zeros -= 3)
            put_bits(writer, 3, 2);
        put_bits(writer, more_zeros, 2);
    }
    pad_to_byte(writer);
}

/* Two states take the weights in turn. The decoder reads backwards, so the last go in first. */
static void put_weights(struct bit_writer *writer, const struct fse_table *table,
                        const uint8_t *weights, uint32_t count)
{
    uint32_t states[2];
    for (uint32_t i = count - 2; i < count; i++)
        states[i % 2] = table->states[weights[i]][0];
    for (uint32_t i = count - 2; i-- > 0;) {
        uint32_t share = table->shares[weights[i]];
        uint32_t next = STATES + states[i % 2];
        uint32_t bits = ACCURACY + 1 - g_bit_storage(share);
        bits -= next >> bits < share;
        put_bits(writer, next & ((1U << bits) - 1), bits);
        states[i % 2] = table->states[weights[i]][(next >> bits) - share];
    }
    put_bits(writer, states[1], ACCURACY);
    put_bits(writer, states[0], ACCURACY);
    put_bits(writer, 1, 1);
    pad_to_byte(writer);
}

uint8_t *pwr_huffman_table_write(const uint8_t *lengths, uint8_t *out)
{
    uint8_t longest = 0;
    for (int i = 0; i < SYMBOLS; i++)
        longest = MAX(longest, lengths[i]);
    uint8_t weights[SYMBOLS];
    for (int i = 0; i < SYMBOLS; i++)
        weights[i] = lengths[i] ? longest + 1 - lengths[i] : 0;
    /* The last symbol's weight is implied. */
    uint32_t count = SYMBOLS - 1;
    while (count > 1 && lengths[count] == 0)
        count--;

    if (count <= MAX_DIRECT) {
        *out++ = (uint8_t)(127 + count);
        weights[count] = 0;
        for (uint32_t i = 0; i < count; i += 2)
            *out++ = (uint8_t)(weights[i] << 4 | weights[i + 1]);
        return out;
    }
    struct fse_table table;
    share_states(&table, weights, count);
    deal_states(&table);
    struct bit_writer writer = {.out = out + 1};
    put_shares(&writer, table.shares);
    put_weights(&writer, &table, weights, count);
    *out = (uint8_t)(writer.out - out - 1);
    return writer.out;
}
