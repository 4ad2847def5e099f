/* Ticks that follow the Gregorian calendar, in UTC. Times here are whole microseconds. */
#include <math.h>
#include <stddef.h>

#include "codec/axes/tick_range.h"

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define MONTH (30 * DAY) /* a step of this or more is counted in months */
#define YEAR (12 * MONTH)
#define FIRST_MONDAY (4 * DAY)

struct date {
    int64_t year;
    int month, day; /* from 1 */
};

/* Months count from January of the year 0, and days from the start of 1970. */
static int64_t first_day_of(int64_t months)
{
    /* In a year that starts in March, the leap day comes last. */
    const int64_t days_before_1970 = 719468;
    int64_t year = pwr_floor_divide(months - 2, 12);
    int64_t month = months - 2 - 12 * year;
    int64_t leap_days =
        pwr_floor_divide(year, 4) - pwr_floor_divide(year, 100) + pwr_floor_divide(year, 400);
    return 365 * year + leap_days + (153 * month + 2) / 5 - days_before_1970;
}

static int64_t month_of(int64_t time)
{
    const double mean_month_days = 365.2425 / 12;
    int64_t day = pwr_floor_divide(time, DAY);
    int64_t months = INT64_C(1970) * 12 + (int64_t)floor((double)day / mean_month_days) + 1;
    while (first_day_of(months) > day)
        months--;
    return months;
}

static struct date date_of(int64_t time)
{
    int64_t months = month_of(time);
    int64_t year = pwr_floor_divide(months, 12);
    return (struct date){year, (int)(months - 12 * year) + 1,
                         (int)(pwr_floor_divide(time, DAY) - first_day_of(months)) + 1};
}

/* The time since the last whole `unit`. */
static int64_t within(int64_t time, int64_t unit)
{
    return time - pwr_floor_divide(time, unit) * unit;
}

static void add_field(struct pwr_axis_text *label, const char *before, int64_t value, int width)
{
    pwr_axis_text_add(label, before);
    pwr_axis_text_add_integer(label, value, width);
}

/* As in :05.25, with the decimals that `step` needs. */
static void add_seconds(struct pwr_axis_text *label, int64_t time, int64_t step)
{
    add_field(label, ":", within(time, MINUTE) / SECOND, 2);
    int decimals = 0;
    int64_t unit = SECOND;
    for (; unit > step; unit /= 10)
        decimals++;
    if (decimals > 0)
        add_field(label, ".", within(time, SECOND) / unit, decimals);
}

static void add_clock(struct pwr_axis_text *label, int64_t time, int64_t step)
{
    add_field(label, "", within(time, DAY) / HOUR, 2);
    add_field(label, ":", within(time, HOUR) / MINUTE, 2);
    if (step < MINUTE)
        add_seconds(label, time, step);
}

/* As in 2027-01-04 12:30, down to the field that changes in a `step`. */
static void add_moment(struct pwr_axis_text *label, int64_t time, int64_t step)
{
    struct date date = date_of(time);
    add_field(label, "", date.year, 1);
    if (step >= YEAR)
        return;
    add_field(label, "-", date.month, 2);
    add_field(label, "-", date.day, 2);
    if (step >= DAY)
        return;
    pwr_axis_text_add(label, " ");
    add_clock(label, time, step);
}

/* A tick at the start of a minute, a day or a year is named for that. */
static struct pwr_axis_text time_label(int64_t time, int64_t step)
{
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    struct pwr_axis_text label = {0};
    struct date date = date_of(time);
    if (step < SECOND && within(time, MINUTE) != 0) {
        add_seconds(&label, time, step);
    } else if (within(time, DAY) != 0) {
        add_clock(&label, time, step < SECOND ? MINUTE : step);
    } else if (date.month == 1 && date.day == 1) {
        pwr_axis_text_add_integer(&label, date.year, 1);
    } else {
        pwr_axis_text_add(&label, months[date.month - 1]);
        if (step < MONTH)
            add_field(&label, " ", date.day, 1);
    }
    return label;
}

/* 1, 2, 5, 10, 20 and so on. */
static int64_t round_number(int index)
{
    static const int multiples[] = {1, 2, 5};
    int64_t number = multiples[index % 3];
    for (int i = 0; i < index / 3; i++)
        number *= 10;
    return number;
}

/* Every step that ticks may have, from the shortest. */
static int64_t step_at(int index)
{
    static const int64_t steps[] = {
        SECOND,     2 * SECOND, 5 * SECOND,  10 * SECOND, 15 * SECOND, 30 * SECOND, MINUTE,
        2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR,        2 * HOUR,
        3 * HOUR,   6 * HOUR,   12 * HOUR,   DAY,         2 * DAY,     4 * DAY,     7 * DAY,
        14 * DAY,   MONTH,      2 * MONTH,   3 * MONTH,   6 * MONTH};
    const int under_a_second = 18;
    const int count = sizeof steps / sizeof *steps;
    if (index < under_a_second)
        return round_number(index);
    index -= under_a_second;
    return index < count ? steps[index] : YEAR * round_number(index - count);
}

static int64_t choose_step(const struct pwr_tick_range *range)
{
    const int64_t max_step = 100000 * YEAR;
    double per_pixel = (range->high - range->low) * MILLISECOND / range->params->length;
    /* The last day of a year, and its last second, have the longest labels. */
    const int64_t sample = -SECOND;
    for (int index = 0;; index++) {
        int64_t step = step_at(index);
        int64_t tick = step >= DAY ? -DAY : sample;
        int characters = step >= YEAR ? 7 : time_label(tick, step).length;
        if (step >= max_step || (double)step >= per_pixel * pwr_tick_spacing(range, characters))
            return step;
    }
}

static void add_tick(const struct pwr_tick_range *range, int64_t time, int64_t step)
{
    struct pwr_axis_text label = time_label(time, step);
    range->params->add(range->params->user, (double)time / MILLISECOND, &label);
}

/* These two return the time of the first tick, which may be after `high`. */
static int64_t add_months(const struct pwr_tick_range *range, int64_t low, int64_t high,
                          int64_t step)
{
    int64_t count = step / MONTH;
    int64_t last = month_of(high);
    int64_t first = month_of(low - 1) + 1;
    first += within(-first, count);
    for (int64_t months = first; months <= last; months += count)
        add_tick(range, first_day_of(months) * DAY, step);
    return first_day_of(first) * DAY;
}

static int64_t add_even_steps(const struct pwr_tick_range *range, int64_t low, int64_t high,
                              int64_t step)
{
    int64_t origin = step % (7 * DAY) == 0 ? FIRST_MONDAY : 0;
    int64_t first = low + within(origin - low, step);
    for (int64_t time = first; time <= high; time += step)
        add_tick(range, time, step);
    return first;
}

void pwr_time_ticks_find(const struct pwr_tick_range *range, struct pwr_axis_text *note)
{
    int64_t step = choose_step(range);
    int64_t low = (int64_t)ceil(range->low * MILLISECOND);
    int64_t high = (int64_t)floor(range->high * MILLISECOND);
    int64_t first = (step >= MONTH ? add_months : add_even_steps)(range, low, high, step);
    if (step >= YEAR)
        return;
    add_moment(note, first <= high ? first : low,
               step >= DAY      ? YEAR
               : step >= SECOND ? DAY
                                : MINUTE);
    if (step < DAY)
        pwr_axis_text_add(note, " UTC");
}

void pwr_time_read_out(double time, double resolution, struct pwr_axis_text *label)
{
    /* Beyond a day, the step would leave out the day itself. */
    double step = resolution * MILLISECOND < DAY ? resolution * MILLISECOND : DAY;
    add_moment(label, (int64_t)floor(time * MILLISECOND), step > 1 ? (int64_t)step : 1);
}
