#include "codec/axes/ticks.h"

#include <math.h>
#include <stddef.h>

#include "codec/axes/categories.h"
#include "codec/axes/tick_range.h"

enum {
    MAX_CHARACTERS_ACROSS = 9,
    MAX_CHARACTERS_DOWN = 7,
    MAX_PLAIN_DECADE = 5,   /* on a log axis, either way */
    MIN_DECADE_PIXELS = 48, /* for minor ticks */
};

/* A step this small beside its values is lost in their rounding. */
#define MIN_RELATIVE_STEP 1e-15
/* A tick at the very end must not be lost to rounding either. This is in steps. */
#define END_TOLERANCE 1e-6

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static double value_of(struct pwr_decimal value)
{
    /* Positive powers of ten are exact, so this gives the nearest double. */
    return value.exponent < 0 ? (double)value.digits / pow(10, -value.exponent)
                              : (double)value.digits * pow(10, value.exponent);
}

/* Ticks at `first`, `first + step` and so on up to `last`, each times ten to the `exponent`. */
struct linear_ticks {
    int64_t first, last, step;
    int exponent;

    /* A label gives its tick's digits less `base`, in this form and with this exponent. */
    int64_t base;
    void (*add_text)(struct pwr_axis_text *label, struct pwr_decimal value);
    int label_exponent;
};

static struct pwr_axis_text linear_label(const struct linear_ticks *ticks, int64_t digits)
{
    struct pwr_axis_text label = {0};
    if (ticks->base > 0)
        pwr_axis_text_add(&label, "+");
    ticks->add_text(&label, (struct pwr_decimal){digits - ticks->base, ticks->label_exponent});
    return label;
}

/* The longest is at an end, or next to one if the last digit there is a zero. */
static int longest_label(const struct linear_ticks *ticks)
{
    int64_t inward = ticks->last > ticks->first ? ticks->step : 0;
    const int64_t ends[] = {ticks->first, ticks->first + inward, ticks->last - inward, ticks->last};
    int longest = 0;
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
        int length = linear_label(ticks, ends[i]).length;
        longest = length > longest ? length : longest;
    }
    return longest;
}

/* The leading digits that the ticks share, or nearly. */
static int64_t common_base(const struct linear_ticks *ticks)
{
    int64_t unit = 10;
    while (unit <= ticks->last - ticks->first)
        unit *= 10;
    if (ticks->first > 0)
        return ticks->first / unit * unit;
    return ticks->last < 0 ? ticks->last / unit * unit : 0;
}

/* Takes the first form that is short enough. The last two leave something to the note. */
static void choose_form(struct linear_ticks *ticks, int max_characters)
{
    ticks->label_exponent = ticks->exponent;
    ticks->add_text = pwr_axis_text_add_plain;
    if (longest_label(ticks) <= max_characters)
        return;
    ticks->add_text = pwr_axis_text_add_scientific;
    if (longest_label(ticks) <= max_characters)
        return;
    ticks->add_text = pwr_axis_text_add_plain;
    ticks->base = common_base(ticks);
    if (longest_label(ticks) > max_characters)
        ticks->label_exponent = 0;
}

/* The closest ticks, 1, 2 or 5 times a power of ten apart, whose labels fit in `length`. */
static struct linear_ticks choose_linear(const struct pwr_tick_range *range, double length)
{
    static const int multiples[] = {1, 2, 5};
    double per_pixel = (range->high - range->low) / length;
    double min_step = larger(per_pixel * pwr_tick_spacing(range, 0),
                             larger(fabs(range->low), fabs(range->high)) * MIN_RELATIVE_STEP);
    for (int i = 0, decade = pwr_decade_of(min_step);; i++) {
        struct linear_ticks ticks = {.step = multiples[i % 3], .exponent = decade + i / 3};
        double step = value_of((struct pwr_decimal){ticks.step, ticks.exponent});
        if (step < min_step)
            continue;
        ticks.first = (int64_t)ceil(range->low / step - END_TOLERANCE) * ticks.step;
        ticks.last = (int64_t)floor(range->high / step + END_TOLERANCE) * ticks.step;
        choose_form(&ticks,
                    range->params->is_vertical ? MAX_CHARACTERS_DOWN : MAX_CHARACTERS_ACROSS);
        if (step >= per_pixel * pwr_tick_spacing(range, longest_label(&ticks)))
            return ticks;
    }
}

static void write_linear_note(const struct linear_ticks *ticks, struct pwr_axis_text *note)
{
    if (ticks->label_exponent != ticks->exponent) {
        pwr_axis_text_add(note, "× ");
        pwr_axis_text_add_scientific(note, (struct pwr_decimal){1, ticks->exponent});
    }
    if (ticks->base == 0)
        return;
    struct pwr_decimal base = {ticks->base < 0 ? -ticks->base : ticks->base, ticks->exponent};
    for (; base.digits % 10 == 0; base.exponent++)
        base.digits /= 10;
    pwr_axis_text_add(note, note->length > 0 ? " " : "");
    pwr_axis_text_add(note, ticks->base < 0 ? "- " : "+ ");
    pwr_axis_text_add_number(note, base);
}

static void find_linear(const struct pwr_tick_range *range, double length,
                        struct pwr_axis_text *note)
{
    struct linear_ticks ticks = choose_linear(range, length);
    for (int64_t digits = ticks.first; digits <= ticks.last; digits += ticks.step) {
        struct pwr_axis_text label = linear_label(&ticks, digits);
        range->params->add(range->params->user,
                           value_of((struct pwr_decimal){digits, ticks.exponent}), &label);
    }
    write_linear_note(&ticks, note);
}

/* Ticks at powers of ten, and between them as there is room. */
static void find_decades(const struct pwr_tick_range *range, double decade_pixels)
{
    int first = pwr_decade_of(range->low);
    int last = pwr_decade_of(range->high * (1 + END_TOLERANCE));
    bool is_plain = first > -MAX_PLAIN_DECADE && last <= MAX_PLAIN_DECADE;
    double spacing = pwr_tick_spacing(range, MAX_PLAIN_DECADE + 1);
    int stride = (int)ceil(spacing / decade_pixels);
    bool labels_between = decade_pixels * log10(2) >= spacing;
    for (int decade = first; decade <= last; decade++) {
        for (int digit = 1; digit <= (decade_pixels >= MIN_DECADE_PIXELS ? 9 : 1); digit++) {
            struct pwr_decimal tick = {digit, decade};
            double value = value_of(tick);
            if (value < range->low * (1 - END_TOLERANCE) ||
                value > range->high * (1 + END_TOLERANCE))
                continue;
            struct pwr_axis_text label = {0};
            (is_plain ? pwr_axis_text_add_plain : pwr_axis_text_add_scientific)(&label, tick);
            bool is_major =
                digit == 1 ? decade % stride == 0 : labels_between && (digit == 2 || digit == 5);
            if (is_major || decade_pixels >= PWR_AXIS_CHARACTER_WIDTH)
                range->params->add(range->params->user, value, is_major ? &label : NULL);
        }
    }
}

static void find_log(const struct pwr_tick_range *range, struct pwr_axis_text *note)
{
    double decades = pwr_decades_between(range->low, range->high);
    if (decades >= 1) {
        find_decades(range, range->params->length / decades);
        return;
    }
    /* Round numbers serve within a decade. They must fit at the high end, where they are closest.
     */
    double squeeze = (1 - range->low / range->high) * log10(M_E) / decades;
    find_linear(range, range->params->length * (squeeze > 0 && squeeze < 1 ? squeeze : 1), note);
}

void pwr_ticks_find(const struct pwr_tick_params *params, struct pwr_axis_text *note)
{
    const struct pwr_axis *axis = params->axis;
    bool rises = axis->start < axis->end;
    struct pwr_tick_range range = {params, rises ? axis->start : axis->end,
                                   rises ? axis->end : axis->start};
    if (!(params->length >= 1 && !pwr_axis_find_fault(axis)))
        return;
    if (pwr_axis_has_categories(axis))
        pwr_category_ticks_find(&range);
    else if (axis->type == PWR_AXIS_TIME)
        pwr_time_ticks_find(&range, note);
    else if (axis->type == PWR_AXIS_LOG)
        find_log(&range, note);
    else
        find_linear(&range, params->length, note);
}

void pwr_ticks_read_out(const struct pwr_axis *axis, double length, double fraction,
                        struct pwr_axis_text *label)
{
    if (!(length >= 1 && fraction >= 0 && fraction <= 1 && !pwr_axis_find_fault(axis)))
        return;
    double value = pwr_axis_value_at(axis, fraction);
    if (pwr_axis_has_categories(axis)) {
        pwr_category_read_out(axis, value, label);
        return;
    }
    double beside = pwr_axis_value_at(axis, fraction + (fraction < 0.5 ? 1 : -1) / (2 * length));
    double resolution = larger(2 * fabs(beside - value), fabs(value) * MIN_RELATIVE_STEP);
    if (axis->type == PWR_AXIS_TIME) {
        pwr_time_read_out(value, resolution, label);
        return;
    }
    int exponent = pwr_decade_of(resolution);
    double digits = floor(value / value_of((struct pwr_decimal){1, exponent}) + 0.5);
    pwr_axis_text_add_number(label, (struct pwr_decimal){(int64_t)digits, exponent});
}
