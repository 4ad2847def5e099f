/* Numbers and dates as text, without a C library. */
#pragma once

#include <stdint.h>

#define PWR_AXIS_TEXT_SIZE 352 /* for an axis's title and what follows it */

/* Zeroed is empty. What does not fit is dropped. */
struct pwr_axis_text {
    int length; /* bytes */
    char text[PWR_AXIS_TEXT_SIZE];
};

/* `digits` times ten to the `exponent`. Ticks are counted in these, so their text is exact. */
struct pwr_decimal {
    int64_t digits;
    int exponent;
};

void pwr_axis_text_add(struct pwr_axis_text *label, const char *text);

/* With zeros in front, up to `width` digits. */
void pwr_axis_text_add_integer(struct pwr_axis_text *label, int64_t value, int width);

/* As in 1500 or 0.020. */
void pwr_axis_text_add_plain(struct pwr_axis_text *label, struct pwr_decimal value);

/* As in 1.5e3 or 2e-2. */
void pwr_axis_text_add_scientific(struct pwr_axis_text *label, struct pwr_decimal value);

/* Plain, unless that would take many zeros. */
void pwr_axis_text_add_number(struct pwr_axis_text *label, struct pwr_decimal value);

/* The power of ten at or below a positive `value`. */
int pwr_decade_of(double value);

/* Rounds down, unlike `/`. The divisor is positive. */
static inline int64_t pwr_floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}
