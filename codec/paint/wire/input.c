#include "codec/paint/wire/input.h"

#define FLOAT_EXPONENT 0x7f800000U

static const char not_finite[] = "a number is not finite";

bool pwr_input_stop(struct pwr_input *input)
{
    input->next = input->end;
    return false;
}

bool pwr_input_within(struct pwr_input *input, uint64_t value, uint64_t limit, const char *what)
{
    if (value > limit)
        pwr_fail(&input->error, PWR_ERROR_LIMIT, "more than %" G_GUINT64_FORMAT " %s", limit, what);
    return !pwr_input_failed(input) || pwr_input_stop(input);
}

bool pwr_input_charge(struct pwr_input *input, size_t size)
{
    if (pwr_input_failed(input))
        return false;
    return pwr_budget_charge(input->params.budget, size, &input->error) || pwr_input_stop(input);
}

void *pwr_input_hold(struct pwr_input *input, void *object, size_t paid)
{
    g_ptr_array_add(input->held,
                    paid ? pwr_object_adopt_charge(object, input->params.budget, paid) : object);
    return object;
}

uint32_t pwr_input_choice(struct pwr_input *input, uint32_t value, uint32_t last, const char *what)
{
    if (value <= last)
        return value;
    pwr_fail(&input->error, PWR_ERROR_UNSUPPORTED, "unknown %s %u", what, value);
    return pwr_input_stop(input);
}

uint32_t pwr_take_choice(struct pwr_input *input, uint32_t last, const char *what)
{
    return pwr_input_choice(input, pwr_take_word(input), last, what);
}

uint32_t pwr_take_flags(struct pwr_input *input, int bits)
{
    uint32_t flags = pwr_take_word(input);
    if (flags >> bits == 0)
        return flags;
    pwr_fail(&input->error, PWR_ERROR_UNSUPPORTED, "unknown flags 0x%x", flags >> bits << bits);
    return pwr_input_stop(input);
}

bool pwr_take_bool(struct pwr_input *input)
{
    return pwr_take_flags(input, 1);
}

bool pwr_input_check_floats(struct pwr_input *input, const void *floats, size_t count)
{
    const uint32_t *words = floats;
    bool finite = true;
    for (size_t i = 0; words && i < count; i++)
        finite &= (words[i] & FLOAT_EXPONENT) != FLOAT_EXPONENT;
    return pwr_input_require(input, finite, not_finite);
}

const void *pwr_take_floats(struct pwr_input *input, uint64_t count)
{
    const void *floats = pwr_take(input, count * sizeof(float));
    return pwr_input_check_floats(input, floats, count) ? floats : NULL;
}

void pwr_take_value(struct pwr_input *input, void *value, size_t size)
{
    const void *floats = pwr_take_floats(input, size / sizeof(float));
    if (floats)
        memcpy(value, floats, size);
    else
        memset(value, 0, size);
}

float pwr_take_length(struct pwr_input *input)
{
    float length;
    PWR_TAKE(input, length);
    pwr_input_require(input, length >= 0, "a width, a size or a radius is negative");
    return length;
}

float pwr_take_fraction(struct pwr_input *input)
{
    float fraction;
    PWR_TAKE(input, fraction);
    pwr_input_require(input, fraction >= 0 && fraction <= 1,
                      "a colour channel or a fraction is outside 0 to 1");
    return fraction;
}

void pwr_take_doubles(struct pwr_input *input, void *doubles, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double value = 0;
        const void *bytes = pwr_take(input, sizeof value);
        if (bytes)
            memcpy(&value, bytes, sizeof value);
        pwr_input_require(input, isfinite(value), not_finite);
        memcpy((double *)doubles + i, &value, sizeof value);
    }
}

void pwr_take_matrix(struct pwr_input *input, struct pwr_matrix *matrix)
{
    *matrix = PWR_MATRIX_IDENTITY;
    uint32_t form = pwr_take_choice(input, PWR_MATRIX_FORM_ROWS, "matrix form");
    if (form == PWR_MATRIX_FORM_AFFINE) {
        pwr_take_doubles(input, matrix, 6);
    } else if (form == PWR_MATRIX_FORM_ROWS) {
        double rows[9];
        pwr_take_doubles(input, rows, 9);
        pwr_matrix_from_rows(rows, matrix, &input->error);
        double sum = matrix->a + matrix->b + matrix->c + matrix->d + matrix->e + matrix->f;
        pwr_input_require(input, isfinite(sum), not_finite);
    }
}

struct pwr_sampling pwr_take_sampling(struct pwr_input *input)
{
    uint32_t word = pwr_take_word(input);
    struct pwr_sampling sampling = {
        .filter = pwr_input_choice(input, word & 255, PWR_TEXEL_CUBIC, "texel filter"),
        .mipmap = pwr_input_choice(input, word >> 8, PWR_MIPMAP_COVERING, "mipmap mode")};
    if (sampling.filter == PWR_TEXEL_CUBIC) {
        pwr_input_require(input, sampling.mipmap == PWR_MIPMAP_NONE,
                          "cubic sampling cannot use mipmaps");
        sampling.cubic_b = pwr_take_fraction(input);
        sampling.cubic_c = pwr_take_fraction(input);
    }
    return sampling;
}

const void *pwr_input_find(struct pwr_input *input, enum pwr_entry_kind kind, uint32_t id)
{
    const struct pwr_reader_params *params = &input->params;
    if (pwr_input_failed(input))
        return NULL;
    const void *object = NULL;
    if (params->callbacks && params->callbacks->find)
        object = params->callbacks->find(params->user, kind, id, &input->error);
    if (object)
        return pwr_input_hold(input, pwr_retain(object), 0);
    pwr_fail(&input->error, PWR_ERROR_UNKNOWN_ID, "there is no %s %u", pwr_entry_kind_name(kind),
             id);
    pwr_input_stop(input);
    return NULL;
}

const void *pwr_take_entry(struct pwr_input *input, enum pwr_entry_kind kind)
{
    return pwr_input_find(input, kind, pwr_take_word(input));
}

struct pwr_record_link pwr_take_record(struct pwr_input *input)
{
    uint32_t id = pwr_take_word(input);
    return (struct pwr_record_link){id, pwr_input_find(input, PWR_ENTRY_RECORD, id)};
}

const uint8_t *pwr_input_align(const uint8_t *bytes, size_t size, void **copy)
{
    static const uint32_t no_bytes;
    if (!size)
        return (const uint8_t *)&no_bytes;
    if ((uintptr_t)bytes % sizeof(uint32_t) == 0)
        return bytes;
    *copy = g_memdup2(bytes, size);
    return *copy;
}

void *pwr_input_read_entry(const uint8_t *bytes, size_t size,
                           const struct pwr_reader_params *params, pwr_entry_decoder *take,
                           struct pwr_error *error)
{
    g_autofree void *copy = NULL;
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    bytes = pwr_input_align(bytes, size, &copy);
    struct pwr_input input = {.next = bytes, .end = bytes + size, .params = *params, .held = held};
    pwr_input_require(&input, size % sizeof(uint32_t) == 0, "its size is not a multiple of 4");
    const void *object = take(&input);
    if (pwr_input_require(&input, input.next == input.end, "it has bytes after its last field"))
        return pwr_retain(object);
    return pwr_fail_null(error, input.error.code, "%s", input.error.message);
}
