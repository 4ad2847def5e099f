#include "codec/axes/categories.h"

#include <math.h>
#include <stddef.h>

/* Columns are the widths of digits. */
enum {
    MAX_COLUMNS = 16,
    MIN_COLUMNS = 7, /* with less room than this for each, some categories get no label */
    ROW_PIXELS = 16,
};

static bool ends_name(char byte)
{
    return byte == '\n' || byte == 0;
}

static const char *next_name(const char *name)
{
    while (!ends_name(*name))
        name++;
    return *name ? name + 1 : name;
}

/* A character counts at its first byte. Those of three bytes or more are mostly wide. */
static int columns_of_byte(unsigned char byte)
{
    return byte >= 0xE0 ? 2 : (byte & 0xC0) != 0x80;
}

static int columns_of_name(const char *name)
{
    int columns = 0;
    for (; !ends_name(*name); name++)
        columns += columns_of_byte(*name);
    return columns;
}

static void add_name(struct pwr_axis_text *label, const char *name, int max_columns)
{
    bool is_cut = columns_of_name(name) > max_columns;
    for (int left = max_columns - is_cut; !ends_name(*name); name++) {
        left -= columns_of_byte(*name);
        if (left < 0)
            break;
        pwr_axis_text_add(label, (char[]){*name, 0});
    }
    pwr_axis_text_add(label, is_cut ? "…" : "");
}

double pwr_categories_width(const struct pwr_axis *axis)
{
    int longest = 0;
    for (const char *name = axis->categories; *name; name = next_name(name)) {
        int columns = columns_of_name(name);
        longest = columns > longest ? columns : longest;
    }
    return PWR_AXIS_CHARACTER_WIDTH * (longest < MAX_COLUMNS ? longest : MAX_COLUMNS);
}

void pwr_category_ticks_find(const struct pwr_tick_range *range)
{
    const struct pwr_tick_params *params = range->params;
    const double column = PWR_AXIS_CHARACTER_WIDTH;
    double apart = params->length / (range->high - range->low);
    double width = pwr_categories_width(params->axis);
    double least = params->is_vertical            ? ROW_PIXELS
                   : width < MIN_COLUMNS * column ? width + column
                                                  : (MIN_COLUMNS + 1) * column;
    if (!(least / apart < PWR_AXIS_CATEGORIES_SIZE))
        return;
    int stride = least > apart ? (int)ceil(least / apart) : 1;
    double room = stride * apart / column - 1;
    int columns = params->is_vertical || room >= MAX_COLUMNS ? MAX_COLUMNS : (int)(room + 1e-6);

    const char *name = params->axis->categories;
    for (int index = 0; *name && index <= range->high; index++, name = next_name(name)) {
        if (index < range->low)
            continue;
        struct pwr_axis_text label = {0};
        add_name(&label, name, columns);
        if (index % stride == 0 || apart >= column)
            params->add(params->user, index, index % stride == 0 ? &label : NULL);
    }
}

void pwr_category_read_out(const struct pwr_axis *axis, double value, struct pwr_axis_text *label)
{
    const char *name = axis->categories;
    for (int index = 1; *name && index <= value + 0.5; index++)
        name = next_name(name);
    if (value >= -0.5)
        add_name(label, name, 4 * MAX_COLUMNS);
}
