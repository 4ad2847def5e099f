/*
 * The reader's input, and the decoders that its files share. Private to them.
 *
 * The first failure sticks and empties the input, so later reads give zeros and NULL, and a decoder
 * checks only before it follows a pointer or makes an object.
 */
#pragma once

#include "codec/paint/model/op_layout.h"
#include "codec/paint/wire/reader.h"

struct pwr_input {
    const uint8_t *next, *end; /* aligned to words */
    struct pwr_reader_params params;
    struct pwr_error error;
    GPtrArray *held; /* the objects that the op in hand borrows */
};

static inline bool pwr_input_failed(const struct pwr_input *input)
{
    return input->error.code != PWR_OK;
}

/* Empties the input after a failure. Returns false. */
bool pwr_input_stop(struct pwr_input *input);

/* Both return their verdict. `problem` is the whole message; `what` follows the limit. */
static inline bool pwr_input_require(struct pwr_input *input, bool condition, const char *problem)
{
    if (!condition)
        pwr_fail(&input->error, PWR_ERROR_MALFORMED, "%s", problem);
    return !pwr_input_failed(input) || pwr_input_stop(input);
}

bool pwr_input_within(struct pwr_input *input, uint64_t value, uint64_t limit, const char *what);

/* Charges for an object. False means "do not make it". */
bool pwr_input_charge(struct pwr_input *input, size_t size);

/* Gives a new object the charge that was paid, and holds it. Returns it. */
void *pwr_input_hold(struct pwr_input *input, void *object, size_t paid);

/* Takes `size` bytes and their padding. Returns them in place. */
static inline const void *pwr_take(struct pwr_input *input, uint64_t size)
{
    const uint8_t *bytes = input->next;
    if (G_UNLIKELY(size > (size_t)(input->end - bytes))) {
        pwr_input_require(input, false, "it ends too soon");
        return NULL;
    }
    input->next += (size + 3) & ~(uint64_t)3;
    return bytes;
}

static inline uint32_t pwr_take_word(struct pwr_input *input)
{
    const uint32_t *word = pwr_take(input, sizeof *word);
    return word ? *word : 0;
}

/* A value up to `last`, or flags in the low `bits`. Others may come from a newer producer. */
uint32_t pwr_input_choice(struct pwr_input *input, uint32_t value, uint32_t last, const char *what);
uint32_t pwr_take_choice(struct pwr_input *input, uint32_t last, const char *what);
uint32_t pwr_take_flags(struct pwr_input *input, int bits);
bool pwr_take_bool(struct pwr_input *input);

/* Numbers are finite. A length is also not negative, and a fraction is in 0..1. */
bool pwr_input_check_floats(struct pwr_input *input, const void *floats, size_t count);
const void *pwr_take_floats(struct pwr_input *input, uint64_t count);
void pwr_take_value(struct pwr_input *input, void *value, size_t size); /* made of floats */
float pwr_take_length(struct pwr_input *input);
float pwr_take_fraction(struct pwr_input *input);
void pwr_take_doubles(struct pwr_input *input, void *doubles, size_t count);
void pwr_take_matrix(struct pwr_input *input, struct pwr_matrix *matrix);
struct pwr_sampling pwr_take_sampling(struct pwr_input *input);

#define PWR_TAKE(input, value) pwr_take_value(input, &(value), sizeof(value))

/* These return objects that are held. */
const void *pwr_input_find(struct pwr_input *input, enum pwr_entry_kind kind, uint32_t id);
const void *pwr_take_entry(struct pwr_input *input, enum pwr_entry_kind kind);
struct pwr_record_link pwr_take_record(struct pwr_input *input);

/* Returns the bytes, or if they are not aligned a `copy` that the caller frees. */
const uint8_t *pwr_input_align(const uint8_t *bytes, size_t size, void **copy);

/* Reads a whole cache entry with `take`, and returns a reference to what that returned. */
typedef const void *pwr_entry_decoder(struct pwr_input *input);
void *pwr_input_read_entry(const uint8_t *bytes, size_t size,
                           const struct pwr_reader_params *params, pwr_entry_decoder *take,
                           struct pwr_error *error);

/* In read_outlines.c. */
const struct pwr_path *pwr_take_path(struct pwr_input *input);
const struct pwr_text_blob *pwr_take_blob(struct pwr_input *input);

/* In read_plots.c. */
void pwr_take_density(struct pwr_input *input, struct pwr_density *density);
void pwr_take_series(struct pwr_input *input, struct pwr_series *series);

/* In read_effects.c. */
const struct pwr_image_filter *pwr_take_filter(struct pwr_input *input);
void pwr_take_paint(struct pwr_input *input, struct pwr_op *op);
