#include "server/program/arguments.h"

#include <math.h>
#include <string.h>

enum {
    MAX_OPTIONS = 48,
    MIN_BARE_SIZE = 1 << 20,
};

static char *variable_of(const char *name)
{
    g_autofree char *upper = g_strdelimit(g_ascii_strup(name, -1), "-", '_');
    return g_strconcat("PAINTWIRE_", upper, NULL);
}

/* What GLib fills in for one option. */
struct slot {
    const struct pwr_option *option;
    GStrv texts; /* one for each time that it was given */
    gboolean switched;
};

static size_t describe_options(const struct pwr_usage *usage, struct slot *slots,
                               GOptionEntry *entries)
{
    size_t count = 0;
    for (size_t list = 0; list < G_N_ELEMENTS(usage->options); list++) {
        for (const struct pwr_option *option = usage->options[list]; option && option->name;
             option++, count++) {
            g_assert(count < MAX_OPTIONS);
            slots[count].option = option;
            entries[count] = (GOptionEntry){
                .long_name = option->name,
                .short_name = option->letter,
                .arg = option->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                .arg_data = option->value ? (void *)&slots[count].texts : &slots[count].switched,
                .description = option->help,
                .arg_description = option->value,
            };
        }
    }
    return count;
}

/* Of an option that is given again, a list keeps all, and any other the last. */
static char *given_value(const struct slot *slot)
{
    g_auto(GStrv) texts = slot->texts;
    if (!texts)
        return slot->switched ? g_strdup("") : NULL;
    return g_str_has_suffix(slot->option->value, ",...")
               ? g_strjoinv(",", texts)
               : g_strdup(texts[g_strv_length(texts) - 1]);
}

static void keep_value(struct pwr_arguments *parsed, const struct slot *slot)
{
    char *value = given_value(slot);
    if (!value && slot->option->from_environment) {
        g_autofree char *variable = variable_of(slot->option->name);
        const char *text = g_getenv(variable);
        value = text && *text ? g_strdup(text) : NULL;
    }
    if (value)
        g_hash_table_insert(parsed->values, (char *)slot->option->name, value);
}

static bool take_operands(struct pwr_arguments *parsed, const struct pwr_usage *usage, int count,
                          char **operands, struct pwr_error *error)
{
    int separator = count > 0 && g_str_equal(operands[0], "--");
    parsed->operands = operands + separator;
    parsed->operand_count = count - separator;
    return (parsed->operand_count >= usage->min_operands &&
            parsed->operand_count <= usage->max_operands) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "usage: %s%s%s", g_get_prgname(),
                    *usage->operands ? " " : "", usage->operands);
}

bool pwr_arguments_parse(struct pwr_arguments *parsed, const struct pwr_usage *usage, int count,
                         char **arguments, struct pwr_error *error)
{
    *parsed = (struct pwr_arguments){
        .values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    struct slot slots[MAX_OPTIONS] = {0};
    GOptionEntry entries[MAX_OPTIONS + 1] = {0};
    size_t option_count = describe_options(usage, slots, entries);

    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->details);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse(context, &count, &arguments, &failure))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "%s", failure->message);
    for (size_t i = 0; i < option_count; i++)
        keep_value(parsed, &slots[i]);
    return take_operands(parsed, usage, count - 1, arguments + 1, error);
}

void pwr_arguments_finish(struct pwr_arguments *parsed)
{
    g_hash_table_unref(parsed->values);
}

const char *pwr_option_text(const struct pwr_arguments *parsed, const char *name)
{
    return g_hash_table_lookup(parsed->values, name);
}

bool pwr_option_refuse(const struct pwr_arguments *parsed, const char *name, const char *wanted,
                       struct pwr_error *error)
{
    const char *text = pwr_option_text(parsed, name);
    g_autofree char *variable = variable_of(name);
    bool inherited = g_strcmp0(g_getenv(variable), text) == 0;
    return pwr_fail(error, PWR_ERROR_MALFORMED, "%s%s must be %s, not '%s'", inherited ? "" : "--",
                    inherited ? variable : name, wanted, text);
}

bool pwr_option_count(const struct pwr_arguments *parsed, const char *name, int most, int *count,
                      struct pwr_error *error)
{
    const char *text = pwr_option_text(parsed, name);
    guint64 number = *count;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, most, &number, NULL)) {
        g_autofree char *wanted = g_strdup_printf("a whole number from 1 to %d", most);
        return pwr_option_refuse(parsed, name, wanted, error);
    }
    *count = (int)number;
    return true;
}

bool pwr_option_choice(const struct pwr_arguments *parsed, const char *name,
                       const char *const *choices, int *index, struct pwr_error *error)
{
    const char *text = pwr_option_text(parsed, name);
    if (!text)
        return true;
    for (*index = 0; choices[*index]; ++*index)
        if (g_ascii_strcasecmp(text, choices[*index]) == 0)
            return true;
    g_autoptr(GString) wanted = g_string_new(choices[0]);
    for (int i = 1; choices[i]; i++)
        g_string_append_printf(wanted, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
    return pwr_option_refuse(parsed, name, wanted->str, error);
}

/* Bytes, or a number with K, M, G or T, which may go on with B or iB. All are powers of 1024. */
bool pwr_option_size(const struct pwr_arguments *parsed, const char *name, uint64_t *bytes,
                     struct pwr_error *error)
{
    static const char prefixes[] = "kmgt";
    const char *text = pwr_option_text(parsed, name);
    if (!text)
        return true;
    g_autofree char *lower = g_ascii_strdown(text, -1);
    char *unit;
    double size = g_ascii_strtod(lower, &unit);
    unit += strspn(unit, " ");
    /* Whoever writes 512 means mebibytes, and would get a server that refuses every scene. */
    bool lacks_unit = !*unit && size < MIN_BARE_SIZE;
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    if (prefix) {
        size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
        unit += 1 + (unit[1] == 'i');
    }
    if (lacks_unit || !(size >= 1 && size < 0x1p60) || (*unit && !g_str_equal(unit, "b")))
        return pwr_option_refuse(parsed, name, "a size with a unit, such as 64K, 512M or 2G",
                                 error);
    *bytes = (uint64_t)size;
    return true;
}

/* Seconds, or a number with a unit, in whole milliseconds and no fewer than `least`. */
static bool read_time(const struct pwr_arguments *parsed, const char *name, double least,
                      GTimeSpan *span, struct pwr_error *error)
{
    static const struct {
        const char *name;
        double milliseconds;
    } units[] = {{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
    const char *text = pwr_option_text(parsed, name);
    if (!text)
        return true;
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    bool has_number = unit != text;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        double time = round(number * units[i].milliseconds);
        if (has_number && g_ascii_strcasecmp(unit, units[i].name) == 0 && time >= least &&
            time < 0x1p41) {
            *span = (GTimeSpan)time * G_TIME_SPAN_MILLISECOND;
            return true;
        }
    }
    return pwr_option_refuse(parsed, name, "a time such as 90s, 15m, 12h or 30d", error);
}

bool pwr_option_duration(const struct pwr_arguments *parsed, const char *name, GTimeSpan *span,
                         struct pwr_error *error)
{
    return read_time(parsed, name, 1, span, error);
}

bool pwr_option_delay(const struct pwr_arguments *parsed, const char *name, GTimeSpan *span,
                      struct pwr_error *error)
{
    return read_time(parsed, name, 0, span, error);
}

bool pwr_option_milliseconds(const struct pwr_arguments *parsed, const char *name,
                             uint64_t *milliseconds, struct pwr_error *error)
{
    GTimeSpan span = (GTimeSpan)*milliseconds * G_TIME_SPAN_MILLISECOND;
    bool valid = pwr_option_duration(parsed, name, &span, error);
    *milliseconds = span / G_TIME_SPAN_MILLISECOND;
    return valid;
}

/* Its variable has a value, although the switch has none. */
bool pwr_option_switch(const struct pwr_arguments *parsed, const char *name, bool *on,
                       struct pwr_error *error)
{
    const char *text = pwr_option_text(parsed, name);
    if (!text)
        return true;
    g_autofree char *word = g_strstrip(g_ascii_strdown(text, -1));
    *on = g_strv_contains((const char *[]){"", "1", "true", "yes", "on", NULL}, word);
    return *on || g_strv_contains((const char *[]){"0", "false", "no", "off", NULL}, word) ||
           pwr_option_refuse(parsed, name, "true or false", error);
}
