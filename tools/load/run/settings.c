#include "tools/load/run/settings.h"

#include "server/program/input_file.h"
#include "tools/load/scenes/drawing.h"

enum {
    MAX_VIEWERS = 100000,
    MAX_CHECKERS = 64,
    MAX_THREADS = 256,
    MAX_RATE = 1000,
    DEFAULT_SECONDS = 10,
    DEFAULT_WAIT_SECONDS = 15,
    DEFAULT_CHECKERS = 4,
    DEFAULT_MAX_VIEWERS = 8000,
    DEFAULT_RAMP_TARGET_MS = 100,
};

static const struct scenario scenarios[] = {
    {"dashboard", &dashboard_drawing, .viewers = 100, .rate = 10},
    {"explore", &city_drawing, .viewers = 10, .zooms = true},
    {"sessions", &dashboard_drawing, .viewers = 20, .rate = 2, .has_session_each = true},
    {"churn", &dashboard_drawing, .viewers = 100, .rate = 10, .churns = true},
    {"slow", &dashboard_drawing, .viewers = 100, .rate = 10, .has_slow_viewers = true},
    {"replay", NULL, .viewers = 10},
};

static const struct pwr_option options[] = {
    {"scenario", "NAME", .help = "dashboard, explore, sessions, churn, slow or replay"},
    {"viewers", "N", .help = "How many; in sessions, each has a producer too (10 to 100)"},
    {"seconds", "N", .help = "How long to measure; also 5m or 1h (10)"},
    {"rate", "N", .help = "Commits a second from each producer (10; 2 in sessions)"},
    {"input", "INPUT", .help = "What replay plays"},
    {"json", "FILE", .help = "Write the results as JSON; - is standard output"},
    {"html", "FILE", .help = "Write a report with plots"},
    {"target", "TIME", .help = "Fail if the 99th percentile is over this, such as 100ms"},
    {"ramp", .help = "Find the most viewers within the target (100ms)"},
    {"most-viewers", "N", .help = "Where a ramp stops at the latest (8000)"},
    {"check", "N", .help = "Viewers that decode everything and check pixels (4)"},
    {"exact", .help = "Allow no difference in a pixel, rather than a GPU's 2/255"},
    {"allow-loss", .help = "A lost connection is no error, if it comes back"},
    {"wait", "TIME", .help = "For the first pictures, and for the last (15s)"},
    {"threads", "N", .help = "For viewers that do not decode (half the processors)"},
    {0},
};

const struct pwr_usage load_usage = {
    .operands = "URL --scenario NAME",
    .summary = "Put load on a Paintwire server, time its frames and check their pixels",
    .details = "URL is a server's address, ws://HOST:PORT, for sessions with random names that are "
               "removed afterwards.\nWith /s/NAME after it, the harness draws in that session.\n"
               "A token goes after it as #token=TOKEN, or in PAINTWIRE_TOKEN.\n" PWR_INPUT_HELP,
    .min_operands = 1,
    .max_operands = 1,
    .options = {options},
};

static bool read_scenario(struct settings *settings, const struct pwr_arguments *arguments,
                          struct pwr_error *error)
{
    const char *names[G_N_ELEMENTS(scenarios) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++)
        names[i] = scenarios[i].name;
    int index = -1;
    if (!pwr_option_choice(arguments, "scenario", names, &index, error))
        return false;
    if (index < 0)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "choose a --scenario: %s", options[0].help);
    settings->scenario = &scenarios[index];
    settings->viewers = settings->scenario->viewers;
    settings->rate = settings->scenario->rate;
    if (settings->scenario->drawing)
        return !settings->input || pwr_fail(error, PWR_ERROR_MALFORMED, "--input is for replay");
    return settings->input || pwr_fail(error, PWR_ERROR_MALFORMED, "replay needs an --input");
}

static bool read_rate(struct settings *settings, const struct pwr_arguments *arguments,
                      struct pwr_error *error)
{
    const char *text = pwr_option_text(arguments, "rate");
    if (!text)
        return true;
    if (settings->scenario->rate == 0)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "%s takes no --rate", settings->scenario->name);
    char *rest;
    settings->rate = g_ascii_strtod(text, &rest);
    return (*text && !*rest && settings->rate >= 0 && settings->rate <= MAX_RATE) ||
           pwr_option_refuse(arguments, "rate", "a number from 0 to 1000", error);
}

/* Elsewhere a bare number is seconds, which nobody would mean here. */
static bool read_target(struct settings *settings, const struct pwr_arguments *arguments,
                        struct pwr_error *error)
{
    const char *text = pwr_option_text(arguments, "target");
    if (text && !strpbrk(text, "sS"))
        return pwr_option_refuse(arguments, "target", "a time with a unit, such as 100ms", error);
    return pwr_option_duration(arguments, "target", &settings->target, error);
}

bool settings_read(struct settings *settings, const struct pwr_arguments *arguments,
                   struct pwr_error *error)
{
    bool ramps = pwr_option_text(arguments, "ramp") != NULL;
    *settings = (struct settings){
        .input = pwr_option_text(arguments, "input"),
        .json = pwr_option_text(arguments, "json"),
        .html = pwr_option_text(arguments, "html"),
        .max_viewers = DEFAULT_MAX_VIEWERS,
        .checkers = DEFAULT_CHECKERS,
        .threads = CLAMP((int)g_get_num_processors() / 2, 1, MAX_THREADS),
        .duration = DEFAULT_SECONDS * G_TIME_SPAN_SECOND,
        .timeout = DEFAULT_WAIT_SECONDS * G_TIME_SPAN_SECOND,
        .target = ramps ? DEFAULT_RAMP_TARGET_MS * G_TIME_SPAN_MILLISECOND : 0,
        .ramps = ramps,
        .exact = pwr_option_text(arguments, "exact") != NULL,
        .allows_loss = pwr_option_text(arguments, "allow-loss") != NULL,
    };
    return pwr_address_parse_server(&settings->address, arguments->operands[0], error) &&
           read_scenario(settings, arguments, error) && read_rate(settings, arguments, error) &&
           pwr_option_count(arguments, "viewers", MAX_VIEWERS, &settings->viewers, error) &&
           pwr_option_count(arguments, "most-viewers", MAX_VIEWERS, &settings->max_viewers,
                            error) &&
           pwr_option_count(arguments, "check", MAX_CHECKERS, &settings->checkers, error) &&
           pwr_option_count(arguments, "threads", MAX_THREADS, &settings->threads, error) &&
           pwr_option_duration(arguments, "seconds", &settings->duration, error) &&
           pwr_option_duration(arguments, "wait", &settings->timeout, error) &&
           read_target(settings, arguments, error);
}
