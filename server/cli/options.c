#include "server/cli/options.h"

enum {
    MOST_OPTIONS = 48,
    MOST_THREADS = 1024
};

static char *variable_of(const char *name)
{
    g_autofree char *upper = g_strdelimit(g_ascii_strup(name, -1), "-", '_');
    return g_strconcat("PAINTWIRE_", upper, NULL);
}

/* What GLib fills in for one option. */
struct slot {
    const struct pwr_option *option;
    char *text;
    gboolean switched;
};

static size_t describe_options(const struct pwr_usage *usage, struct slot *slots,
                               GOptionEntry *entries)
{
    size_t count = 0;
    for (size_t list = 0; list < G_N_ELEMENTS(usage->options); list++) {
        for (const struct pwr_option *option = usage->options[list]; option && option->name;
             option++, count++) {
            g_assert(count < MOST_OPTIONS);
            slots[count].option = option;
            entries[count] = (GOptionEntry){
                .long_name = option->name,
                .short_name = option->letter,
                .arg = option->value ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
                .arg_data = option->value ? (void *)&slots[count].text : &slots[count].switched,
                .description = option->help,
                .arg_description = option->value,
            };
        }
    }
    return count;
}

static void keep_value(struct pwr_arguments *parsed, const struct slot *slot)
{
    char *value = slot->switched ? g_strdup("") : slot->text;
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
    return (parsed->operand_count >= usage->fewest_operands &&
            parsed->operand_count <= usage->most_operands) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "usage: %s%s%s", g_get_prgname(),
                    *usage->operands ? " " : "", usage->operands);
}

bool pwr_arguments_parse(struct pwr_arguments *parsed, const struct pwr_usage *usage, int count,
                         char **arguments, struct pwr_error *error)
{
    *parsed = (struct pwr_arguments){
        .values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    struct slot slots[MOST_OPTIONS] = {0};
    GOptionEntry entries[MOST_OPTIONS + 1] = {0};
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
    g_autofree char *wanted = g_strjoinv(" or ", (char **)choices);
    return pwr_option_refuse(parsed, name, wanted, error);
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
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    if (prefix) {
        size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
        unit += 1 + (unit[1] == 'i');
    }
    if (!(size >= 1 && size < 0x1p60) || !(g_str_equal(unit, "") || g_str_equal(unit, "b")))
        return pwr_option_refuse(parsed, name, "a size such as 4096, 64K, 512M or 2G", error);
    *bytes = (uint64_t)size;
    return true;
}

/* Seconds, or a number with a unit. */
static bool read_time(const struct pwr_arguments *parsed, const char *name, double least,
                      uint64_t *milliseconds, struct pwr_error *error)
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
            *milliseconds = (uint64_t)time;
            return true;
        }
    }
    return pwr_option_refuse(parsed, name, "a time such as 90s, 15m, 12h or 30d", error);
}

bool pwr_option_duration(const struct pwr_arguments *parsed, const char *name,
                         uint64_t *milliseconds, struct pwr_error *error)
{
    return read_time(parsed, name, 1, milliseconds, error);
}

bool pwr_option_delay(const struct pwr_arguments *parsed, const char *name, uint64_t *milliseconds,
                      struct pwr_error *error)
{
    return read_time(parsed, name, 0, milliseconds, error);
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

const char *pwr_option_output(const struct pwr_arguments *parsed, struct pwr_error *error)
{
    const char *path = pwr_option_text(parsed, "output");
    if (path && *path)
        return path;
    pwr_fail(error, PWR_ERROR_MALFORMED, "name the file to write with -o");
    return NULL;
}

const struct pwr_option pwr_picture_options[] = {
    {"output", "OUT.png", "The file to write, or - for standard output", .letter = 'o'},
    {"scale", "S", .help = "Pixels per scene unit (1)"},
    {"rect", "X,Y,W,H", .help = "The part to draw, in scene units (all of it)"},
    {0},
};

bool pwr_options_crop(const struct pwr_arguments *parsed, struct pwr_crop *crop,
                      struct pwr_error *error)
{
    return pwr_crop_parse(crop, pwr_option_text(parsed, "scale"), pwr_option_text(parsed, "rect"),
                          error);
}

const struct pwr_option pwr_state_options[] = {
    {"state-dir", "DIR", "For what outlives the server ($XDG_STATE_HOME/paintwire)", true, 0},
    {0},
};

const char *pwr_options_state_directory(struct pwr_arguments *parsed)
{
    const char *given = pwr_option_text(parsed, "state-dir");
    if (!given || !*given)
        g_hash_table_insert(parsed->values, "state-dir",
                            g_build_filename(g_get_user_state_dir(), "paintwire", NULL));
    return pwr_option_text(parsed, "state-dir");
}

const struct pwr_option pwr_hub_options[] = {
    {"backend", "auto|vulkan|cpu", "Where to rasterize (auto: a hardware GPU, or else cpu)", true,
     0},
    {"threads", "N", "Worker threads (one for each processor)", true, 0},
    {"instruction-set", "NAME", "For cpu: one that `paintwire devices` lists (the best)", true, 0},
    {"device", "DEVICE", "For vulkan: an index, a UUID or part of a name (the best)", true, 0},
    {"cache-dir", "DIR", "For the Vulkan pipeline cache ($XDG_CACHE_HOME/paintwire)", true, 0},
    {"memory", "SIZE", "For tiles and sessions (3/4 of the machine's or the cgroup's)", true, 0},
    {"tile-memory", "SIZE", "Of that, for tiles (1/5)", true, 0},
    {"scratch-memory", "SIZE", "Besides that, for the workers as they draw (1/4 of it)", true, 0},
    {"session-memory", "SIZE", "For one session's scene and caches (half of the rest)", true, 0},
    {"session-tile-memory", "SIZE", "For one session's tiles (128M)", true, 0},
    {"paint-cache", "SIZE", "For a session's paths and text blobs (4M)", true, 0},
    {"transfer-cache", "SIZE", "For a session's images and shaders (256M)", true, 0},
    {"strike-cache", "SIZE", "For a session's glyph masks (32M)", true, 0},
    {"geometry-cache", "SIZE", "For a session's flattened paths (64M)", true, 0},
    {0},
};

bool pwr_options_hub(struct pwr_arguments *parsed, struct pwr_hub_params *params,
                     struct pwr_error *error)
{
    static const char *const kinds[] = {[PWR_BACKEND_AUTO] = "auto",
                                        [PWR_BACKEND_VULKAN] = "vulkan",
                                        [PWR_BACKEND_CPU] = "cpu",
                                        NULL};
    int kind = PWR_BACKEND_AUTO;
    struct pwr_settings *settings = &params->settings;
    struct pwr_limits *limits = &settings->limits;
    if (!pwr_option_choice(parsed, "backend", kinds, &kind, error))
        return false;
    if (!pwr_option_text(parsed, "cache-dir"))
        g_hash_table_insert(parsed->values, "cache-dir",
                            g_build_filename(g_get_user_cache_dir(), "paintwire", NULL));
    params->backend = (struct pwr_backend_params){
        .kind = kind,
        .instruction_set = pwr_option_text(parsed, "instruction-set"),
        .device = pwr_option_text(parsed, "device"),
        .cache_directory = pwr_option_text(parsed, "cache-dir"),
    };
    return pwr_option_count(parsed, "threads", MOST_THREADS, &settings->threads, error) &&
           pwr_option_size(parsed, "memory", &settings->memory_bytes, error) &&
           pwr_option_size(parsed, "scratch-memory", &settings->scratch_bytes, error) &&
           pwr_option_size(parsed, "tile-memory", &settings->tile_bytes, error) &&
           pwr_option_size(parsed, "session-memory", &limits->session_bytes, error) &&
           pwr_option_size(parsed, "session-tile-memory", &settings->session_tile_bytes, error) &&
           pwr_option_size(parsed, "paint-cache", &limits->paint_cache_bytes, error) &&
           pwr_option_size(parsed, "transfer-cache", &limits->transfer_cache_bytes, error) &&
           pwr_option_size(parsed, "strike-cache", &settings->strike_bytes, error) &&
           pwr_option_size(parsed, "geometry-cache", &settings->geometry_bytes, error);
}
