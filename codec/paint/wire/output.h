/* The writer's output, and the encoders that its files share. Private to them. */
#pragma once

#include "codec/paint/model/op_layout.h"
#include "codec/paint/wire/writer.h"

struct pwr_output {
    GByteArray *array; /* grows ahead of `length` */
    size_t length;
    const struct pwr_writer_callbacks *callbacks;
    void *user;
    GArray *references; /* may be NULL */
    struct pwr_error error;
};

/* Returns room for `size` bytes, after which it has put zeros up to a whole word. */
static inline uint8_t *pwr_put_space(struct pwr_output *output, size_t size)
{
    size_t padded = (size + 3) & ~(size_t)3;
    if (output->length + padded > output->array->len)
        g_byte_array_set_size(output->array, output->length + padded + 1024);
    uint8_t *room = output->array->data + output->length;
    output->length += padded;
    memset(room + size, 0, padded - size);
    return room;
}

static inline void pwr_put(struct pwr_output *output, const void *bytes, size_t size)
{
    if (size)
        memcpy(pwr_put_space(output, size), bytes, size);
}

static inline void pwr_put_word(struct pwr_output *output, uint32_t word)
{
    pwr_put(output, &word, sizeof word);
}

static inline void pwr_put_id(struct pwr_output *output, enum pwr_reference_kind kind, uint32_t id)
{
    uint32_t reference = output->length + kind;
    if (output->references)
        g_array_append_val(output->references, reference);
    pwr_put_word(output, id);
}

/* For a value whose memory is its encoding: floats, points, rects and colours. */
#define PWR_PUT(output, value) pwr_put(output, &(value), sizeof(value))

/* In write_effects.c. */
void pwr_put_entry(struct pwr_output *output, enum pwr_entry_kind kind, const void *object);
void pwr_put_matrix(struct pwr_output *output, const struct pwr_matrix *matrix);
void pwr_put_sampling(struct pwr_output *output, const struct pwr_sampling *sampling);
void pwr_put_filter(struct pwr_output *output, const struct pwr_image_filter *filter);
void pwr_put_paint(struct pwr_output *output, const struct pwr_op *op);
