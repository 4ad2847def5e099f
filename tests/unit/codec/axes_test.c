#include <glib.h>
#include <math.h>
#include <string.h>

#include "codec/axes/ticks.h"
#include "codec/axes/wire.h"
#include "codec/protocol/message.h"
#include "tests/support/test.h"

#define DAY 86400e3
#define NEW_YEAR_2024 1704067200e3

struct tick {
    double value;
    struct pwr_axis_text label;
};

/* The labelled ticks. */
struct ticks {
    GArray *items;
    struct pwr_axis_text note;
};

static void keep_tick(void *user, double value, const struct pwr_axis_text *label)
{
    if (label)
        g_array_append_vals(user, &(struct tick){value, *label}, 1);
}

static struct ticks find_ticks(const struct pwr_axis *axis, double length, bool is_vertical)
{
    struct ticks ticks = {.items = g_array_new(false, false, sizeof(struct tick))};
    pwr_ticks_find(&(struct pwr_tick_params){.axis = axis,
                                             .length = length,
                                             .is_vertical = is_vertical,
                                             .add = keep_tick,
                                             .user = ticks.items},
                   &ticks.note);
    return ticks;
}

static const struct tick *tick_at(const struct ticks *ticks, guint index)
{
    return &g_array_index(ticks->items, struct tick, index);
}

static struct pwr_axis axis_of(enum pwr_axis_type type, double start, double end)
{
    return (struct pwr_axis){.present = true, .type = type, .start = start, .end = end};
}

static void assert_labels(const struct ticks *ticks, const char *expected)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    for (guint i = 0; i < ticks->items->len; i++)
        g_string_append_printf(labels, "%s%s", i ? "|" : "", tick_at(ticks, i)->label.text);
    assert_string_equal(labels->str, expected);
}

static void ticks_are_round_and_named_as_the_reference_says(void **state)
{
    (void)state;
    static const struct {
        enum pwr_axis_type type;
        double start, end;
        const char *labels, *note;
    } cases[] = {
        {PWR_AXIS_LINEAR, 0, 1, "0.0|0.2|0.4|0.6|0.8|1.0", ""},
        {PWR_AXIS_LINEAR, 250, -250, "-200|-100|0|100|200", ""},
        {PWR_AXIS_LINEAR, 0, 2e12, "0|5e11|1e12|1.5e12|2e12", ""},
        {PWR_AXIS_LINEAR, 1e9 + 0.25, 1e9 + 0.75, "+0.3|+0.4|+0.5|+0.6|+0.7", "+ 1e9"},
        {PWR_AXIS_LOG, 1, 1000, "1|10|100|1000", ""},
        {PWR_AXIS_LOG, 1, 10, "1|2|5|10", ""},
        {PWR_AXIS_LOG, 1e-12, 1e12, "1e-12|1e-8|1e-4|1|1e4|1e8|1e12", ""},
        {PWR_AXIS_LOG, 20, 25, "20|21|22|23|24|25", ""},
        {PWR_AXIS_TIME, NEW_YEAR_2024, NEW_YEAR_2024 + 366 * DAY, "2024|Mar|May|Jul|Sep|Nov|2025",
         "2024"},
        {PWR_AXIS_TIME, NEW_YEAR_2024 + 58 * DAY, NEW_YEAR_2024 + 60 * DAY,
         "Feb 28|12:00|Feb 29|12:00|Mar 1", "2024-02-28 UTC"},
        {PWR_AXIS_TIME, NEW_YEAR_2024 + 2 * DAY, NEW_YEAR_2024 + 37 * DAY,
         "Jan 8|Jan 15|Jan 22|Jan 29|Feb 5", "2024"},
        {PWR_AXIS_TIME, NEW_YEAR_2024 - 9 * DAY, NEW_YEAR_2024 + 350 * DAY,
         "2024|Mar|May|Jul|Sep|Nov", "2024"},
        {PWR_AXIS_TIME, -2, 2, ":59.998|:59.999|1970|:00.001|:00.002", "1969-12-31 23:59 UTC"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pwr_axis axis = axis_of(cases[i].type, cases[i].start, cases[i].end);
        struct ticks ticks = find_ticks(&axis, 420, false);
        assert_labels(&ticks, cases[i].labels);
        assert_string_equal(ticks.note.text, cases[i].note);
        g_array_unref(ticks.items);
    }
}

static void categories_are_shortened_and_then_thinned_to_fit(void **state)
{
    (void)state;
    static const struct {
        double start, end, length;
        const char *labels;
    } cases[] = {
        {-0.5, 3.5, 600, "Oslo|Reykjavík North|東京|Lima"},
        {-0.5, 3.5, 4 * 70, "Oslo|Reykjaví…|東京|Lima"},
        {-0.5, 3.5, 4 * 35, "Oslo|東京"},
        {2.5, 0.5, 300, "Reykjavík North|東京"},
        {4, 9, 300, ""},
        {-1e200, 1e200, 300, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pwr_axis axis = axis_of(PWR_AXIS_LINEAR, cases[i].start, cases[i].end);
        g_strlcpy(axis.categories, "Oslo\nReykjavík North\n東京\nLima\n", sizeof axis.categories);
        struct ticks ticks = find_ticks(&axis, cases[i].length, false);
        assert_labels(&ticks, cases[i].labels);
        g_array_unref(ticks.items);
    }
}

/* As a reader would: the label, times the note's factor, plus its offset. */
static double read_number(const char *label, const char *note)
{
    double value = g_ascii_strtod(label, NULL);
    if (g_str_has_prefix(note, "× "))
        value *= g_ascii_strtod(note + strlen("× "), (char **)&note);
    note += *note == ' ';
    if (*note)
        value += (*note == '-' ? -1 : 1) * g_ascii_strtod(note + 1, NULL);
    return value;
}

/* Whether the label is one of the ways in which GLib writes that time. */
static bool names_time(const char *label, double milliseconds)
{
    static const char *const formats[] = {"%Y", "%b", "%b %-d", "%H:%M", "%H:%M:%S", ":%S.%f"};
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, llround(milliseconds * 1000));
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *text = g_date_time_format(time, formats[i]);
        size_t length = strlen(label);
        if (g_str_has_prefix(text, label) &&
            (!text[length] || (*text == ':' && !text[length + strspn(text + length, "0")])))
            return true;
    }
    return false;
}

static double random_magnitude(GRand *random, double from, double to)
{
    return pow(10, g_rand_double_range(random, from, to));
}

static struct pwr_axis random_axis(GRand *random)
{
    enum pwr_axis_type type = g_rand_int_range(random, 0, 3);
    double reach = g_rand_boolean(random) ? 8 : 150;
    double start = random_magnitude(random, -reach, reach);
    double end = start * (1 + random_magnitude(random, -12, type == PWR_AXIS_LOG ? 30 : 2));
    if (type == PWR_AXIS_LINEAR) {
        double shift = g_rand_int_range(random, 0, 3) * (start + end) / 2;
        start -= shift;
        end -= shift;
    } else if (type == PWR_AXIS_TIME) {
        start = g_rand_double_range(random, -2e12, 2e12);
        end = start + random_magnitude(random, -1, 14);
    }
    return g_rand_boolean(random) ? axis_of(type, start, end) : axis_of(type, end, start);
}

static void check_ticks(const struct pwr_axis *axis, double length, bool is_vertical)
{
    struct ticks ticks = find_ticks(axis, length, is_vertical);
    if (ticks.items->len < 2)
        fail_msg("%u ticks in %g pixels of type %d, from %.17g to %.17g", ticks.items->len, length,
                 axis->type, axis->start, axis->end);
    double before = NAN;
    for (guint i = 0; i < ticks.items->len; i++) {
        const struct tick *tick = tick_at(&ticks, i);
        double place = length * pwr_axis_fraction_of(axis, tick->value);
        assert_true(place > -1 && place < length + 1);
        if (axis->type == PWR_AXIS_TIME)
            assert_true(names_time(tick->label.text, tick->value));
        else
            assert_true(fabs(read_number(tick->label.text, ticks.note.text) - tick->value) <=
                        1e-15 * fabs(tick->value));
        int characters = i > 0 ? tick->label.length + tick_at(&ticks, i - 1)->label.length : 0;
        double room = is_vertical ? 24 : characters * PWR_AXIS_CHARACTER_WIDTH / 2.0;
        if (fabs(place - before) < room)
            fail_msg("%s is %g pixels from the label before, from %.17g to %.17g", tick->label.text,
                     fabs(place - before), axis->start, axis->end);
        assert_true(!is_vertical || axis->type == PWR_AXIS_TIME || tick->label.length <= 7);
        before = place;
    }
    g_array_unref(ticks.items);
}

static void labels_give_their_values_and_never_overlap(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < seed_count(3000); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct pwr_axis axis = random_axis(random);
        check_ticks(&axis, g_rand_double_range(random, 500, 2500), g_rand_boolean(random));
    }
}

static void the_most_extreme_axes_have_few_ticks(void **state)
{
    (void)state;
    const struct pwr_axis axes[] = {
        axis_of(PWR_AXIS_LINEAR, -1e200, 1e200),
        axis_of(PWR_AXIS_LINEAR, 0, 1e-200),
        axis_of(PWR_AXIS_LINEAR, 1e200, nextafter(1e200, 0)),
        axis_of(PWR_AXIS_LOG, 1e-200, 1e200),
        axis_of(PWR_AXIS_LOG, 1e100, nextafter(1e100, 0)),
        axis_of(PWR_AXIS_TIME, -8.64e15, 8.64e15),
        axis_of(PWR_AXIS_TIME, 8.64e15 - 1, 8.64e15),
        axis_of(PWR_AXIS_TIME, 0, 1e-200),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++) {
        assert_null(pwr_axis_find_fault(&axes[i]));
        for (int length = 1; length < 200000; length *= 7) {
            struct ticks ticks = find_ticks(&axes[i], length, false);
            assert_in_range(ticks.items->len, 0, 5 + length / 50);
            g_array_unref(ticks.items);
            struct pwr_axis_text readout = {0};
            pwr_ticks_read_out(&axes[i], length, 0.5, &readout);
            assert_in_range(readout.length, 1, 30);
        }
    }
}

static void a_readout_has_the_digits_that_a_pixel_tells_apart(void **state)
{
    (void)state;
    static const struct {
        enum pwr_axis_type type;
        double start, end;
        const char *text;
    } cases[] = {
        {PWR_AXIS_LINEAR, 0, 3, "0.750"},
        {PWR_AXIS_LINEAR, -4e12, 0, "-3e12"},
        {PWR_AXIS_LOG, 1, 1e8, "100"},
        {PWR_AXIS_TIME, NEW_YEAR_2024, NEW_YEAR_2024 + 2 * DAY, "2024-01-01 12:00"},
        {PWR_AXIS_TIME, NEW_YEAR_2024, NEW_YEAR_2024 + 5000, "2024-01-01 00:00:01.250"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct pwr_axis axis = axis_of(cases[i].type, cases[i].start, cases[i].end);
        struct pwr_axis_text label = {0};
        pwr_ticks_read_out(&axis, 1000, 0.25, &label);
        assert_string_equal(label.text, cases[i].text);
    }
}

static void assert_refused(Pwr__Axis axis, enum pwr_error_code code, const char *words)
{
    struct pwr_axes axes;
    struct pwr_error error = {0};
    assert_false(pwr_axes_read(&axes, &(Pwr__Axes)PWR_MESSAGE(axes, .y = &axis), &error));
    assert_error(&error, code, words);
}

#define AXIS(...) ((Pwr__Axis)PWR_MESSAGE(axis, __VA_ARGS__))

static void a_bad_axis_is_refused_by_the_name_of_its_field(void **state)
{
    (void)state;
    const enum pwr_error_code bad = PWR_ERROR_MALFORMED;
    assert_refused(AXIS(.start = 2, .end = 2), bad,
                   "axes.y.domain is [2, 2], but it must not be empty");
    assert_refused(AXIS(.end = NAN), bad, "finite");
    assert_refused(AXIS(.end = 5, .type = PWR__AXIS__TYPE__LOG), bad, "needs positive values");
    assert_refused(AXIS(.end = 9e15, .type = PWR__AXIS__TYPE__TIME), bad, "milliseconds");
    assert_refused(AXIS(.end = 1, .type = 99), bad, "axes.y.type");
    assert_refused(AXIS(.end = 1, .label = "\xff"), bad, "axes.y.label is not UTF-8");
    g_autofree char *label = g_strnfill(PWR_AXIS_LABEL_SIZE, 'x');
    assert_refused(AXIS(.end = 1, .label = label), PWR_ERROR_LIMIT, "axes.y.label is over");
    g_autofree char *names = g_strnfill(PWR_AXIS_CATEGORIES_SIZE, '\n');
    assert_refused(AXIS(.end = 1, .categories = names), PWR_ERROR_LIMIT, "axes.y.categories is");
    assert_refused(AXIS(.end = 1, .type = PWR__AXIS__TYPE__TIME, .categories = "a"), bad, "linear");

    struct pwr_axes axes;
    Pwr__Axis longest = AXIS(.end = 1, .label = label + 1, .categories = names + 1);
    assert_true(
        pwr_axes_read(&axes, &(Pwr__Axes)PWR_MESSAGE(axes, .x = &longest), &(struct pwr_error){0}));
    assert_string_equal(axes.x.label, label + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_and_named_as_the_reference_says),
        cmocka_unit_test(categories_are_shortened_and_then_thinned_to_fit),
        cmocka_unit_test(labels_give_their_values_and_never_overlap),
        cmocka_unit_test(the_most_extreme_axes_have_few_ticks),
        cmocka_unit_test(a_readout_has_the_digits_that_a_pixel_tells_apart),
        cmocka_unit_test(a_bad_axis_is_refused_by_the_name_of_its_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
