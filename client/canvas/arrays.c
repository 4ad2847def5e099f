#include "client/canvas/arrays.h"

#include <glib.h>

#include "codec/base/geometry.h"

static const uint8_t element_sizes[] = {
    [PAINTWIRE_F64] = 8,       [PAINTWIRE_F32] = 4,     [PAINTWIRE_I64] = 8,
    [PAINTWIRE_I32] = 4,       [PAINTWIRE_I16] = 2,     [PAINTWIRE_I8] = 1,
    [PAINTWIRE_U64] = 8,       [PAINTWIRE_U32] = 4,     [PAINTWIRE_U16] = 2,
    [PAINTWIRE_U8] = 1,        [PAINTWIRE_RGBA_U8] = 4, [PAINTWIRE_RGBA_F32] = 16,
    [PAINTWIRE_RGBA_F64] = 32,
};

bool pwr_array_check(const paintwire_array *array, const char *name, enum pwr_array_content content,
                     size_t count, struct pwr_error *error)
{
    bool is_color = array->type >= PAINTWIRE_RGBA_U8;
    if ((unsigned)array->type >= G_N_ELEMENTS(element_sizes))
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "%s has the unknown type %d", name,
                        (int)array->type);
    if (array->count != count)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "%s has %zu elements, but needs %zu", name,
                        array->count, count);
    if (!array->data && count > 0)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "the data of %s is NULL", name);
    if (content == PWR_ARRAY_NUMBERS && is_color)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "%s needs numbers, not colours", name);
    if (content == PWR_ARRAY_COLORS && !is_color && array->type != PAINTWIRE_U32)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "%s needs an RGBA type or U32", name);
    return (isfinite(array->origin) && isfinite(array->scale)) ||
           pwr_fail(error, PWR_ERROR_ARGUMENT, "the origin or the scale of %s is not finite", name);
}

bool pwr_array_check_optional(const paintwire_array *array, const char *name,
                              enum pwr_array_content content, size_t count, struct pwr_error *error)
{
    return !pwr_array_is_given(array) ||
           pwr_array_check(array, name, content, array->count == 1 ? 1 : count, error);
}

static ptrdiff_t stride_of(const paintwire_array *array)
{
    if (array->count == 1)
        return 0;
    return array->stride ? array->stride : element_sizes[array->type];
}

paintwire_array pwr_array_slice(const paintwire_array *array, size_t first, size_t count)
{
    paintwire_array slice = *array;
    if (array->count > 1)
        slice.data = (const char *)array->data + (ptrdiff_t)first * stride_of(array);
    if (array->count > 1 || count == 0)
        slice.count = count;
    return slice;
}

/* Runs `statement` for each index `i`, with the element in `value`. */
#define EACH(type, statement)                                                                      \
    for (size_t i = 0; i < count; i++) {                                                           \
        __typeof__(type) value;                                                                    \
        memcpy(&value, (const char *)array->data + (ptrdiff_t)(first + i) * stride, sizeof value); \
        statement;                                                                                 \
    }                                                                                              \
    break

#define EACH_NUMBER(type) EACH(type, numbers[i] = ((double)value - origin) * scale)

void pwr_array_read_numbers(const paintwire_array *array, size_t first, size_t count,
                            double *numbers)
{
    ptrdiff_t stride = stride_of(array);
    double origin = array->origin;
    double scale = array->scale != 0 ? array->scale : 1;
    switch (array->type) {
    case PAINTWIRE_F64:
        EACH_NUMBER(double);
    case PAINTWIRE_F32:
        EACH_NUMBER(float);
    case PAINTWIRE_I64:
        EACH(int64_t, numbers[i] = value == INT64_MIN ? NAN : ((double)value - origin) * scale);
    case PAINTWIRE_I32:
        EACH_NUMBER(int32_t);
    case PAINTWIRE_I16:
        EACH_NUMBER(int16_t);
    case PAINTWIRE_I8:
        EACH_NUMBER(int8_t);
    case PAINTWIRE_U64:
        EACH_NUMBER(uint64_t);
    case PAINTWIRE_U32:
        EACH_NUMBER(uint32_t);
    case PAINTWIRE_U16:
        EACH_NUMBER(uint16_t);
    default:
        EACH_NUMBER(uint8_t);
    }
}

static uint32_t to_byte(float channel)
{
    return (uint32_t)(pwr_clampf(channel, 0, 1) * 255 + 0.5F);
}

static uint32_t pack(float red, float green, float blue, float alpha)
{
    return to_byte(red) | to_byte(green) << 8 | to_byte(blue) << 16 | to_byte(alpha) << 24;
}

void pwr_array_read_colors(const paintwire_array *array, size_t first, size_t count,
                           uint32_t *colors)
{
    ptrdiff_t stride = stride_of(array);
    switch (array->type) {
    case PAINTWIRE_RGBA_U8:
        EACH(uint32_t, colors[i] = value);
    case PAINTWIRE_RGBA_F32:
        EACH(float[4], colors[i] = pack(value[0], value[1], value[2], value[3]));
    case PAINTWIRE_RGBA_F64:
        EACH(double[4], colors[i] = pack(value[0], value[1], value[2], value[3]));
    default:
        EACH(uint32_t, colors[i] = GUINT32_SWAP_LE_BE(value));
    }
}
