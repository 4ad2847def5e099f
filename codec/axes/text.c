#include "codec/axes/text.h"

#include <math.h>

enum {
    MAX_DIGITS = 20, /* of an int64_t */
    MAX_TRAILING_ZEROS = 6,
    MAX_LEADING_ZEROS = 4,
};

static void add_character(struct pwr_axis_text *label, char character)
{
    if (label->length < PWR_AXIS_TEXT_SIZE - 1)
        label->text[label->length++] = character;
}

void pwr_axis_text_add(struct pwr_axis_text *label, const char *text)
{
    while (*text)
        add_character(label, *text++);
}

static int count_digits(int64_t value)
{
    int count = 1;
    while (value /= 10)
        count++;
    return count;
}

/* At least `width` digits, of which the last `decimals` follow a point. */
static void add_digits(struct pwr_axis_text *label, int64_t value, int width, int decimals)
{
    char digits[MAX_DIGITS];
    int count = count_digits(value);
    if (value < 0)
        add_character(label, '-');
    for (int place = 0; place < count; place++, value /= 10)
        digits[place] = (char)('0' + (value < 0 ? -(value % 10) : value % 10));
    for (int place = (count > width ? count : width) - 1; place >= 0; place--) {
        add_character(label, (char)(place < count ? digits[place] : '0'));
        if (place == decimals && decimals > 0)
            add_character(label, '.');
    }
}

void pwr_axis_text_add_integer(struct pwr_axis_text *label, int64_t value, int width)
{
    add_digits(label, value, width, 0);
}

void pwr_axis_text_add_plain(struct pwr_axis_text *label, struct pwr_decimal value)
{
    int decimals = value.exponent < 0 ? -value.exponent : 0;
    add_digits(label, value.digits, decimals + 1, decimals);
    for (int i = 0; value.digits != 0 && i < value.exponent; i++)
        add_character(label, '0');
}

void pwr_axis_text_add_scientific(struct pwr_axis_text *label, struct pwr_decimal value)
{
    for (; value.digits != 0 && value.digits % 10 == 0; value.exponent++)
        value.digits /= 10;
    int decimals = count_digits(value.digits) - 1;
    add_digits(label, value.digits, 1, decimals);
    if (value.digits == 0 || value.exponent + decimals == 0)
        return;
    add_character(label, 'e');
    pwr_axis_text_add_integer(label, value.exponent + decimals, 1);
}

void pwr_axis_text_add_number(struct pwr_axis_text *label, struct pwr_decimal value)
{
    if (value.exponent > MAX_TRAILING_ZEROS ||
        -value.exponent - count_digits(value.digits) > MAX_LEADING_ZEROS)
        pwr_axis_text_add_scientific(label, value);
    else
        pwr_axis_text_add_plain(label, value);
}

int pwr_decade_of(double value)
{
    return (int)floor(log10(value));
}
