/*
 * The server's log, on standard error: a sentence a line for people, or a JSON object a line for
 * collectors. Whatever it is given stays on its line, as text, and without tokens. Any thread.
 */
#pragma once

#include <stdbool.h>

enum pwr_log_level {
    PWR_LOG_DEBUG,
    PWR_LOG_INFO,
    PWR_LOG_WARNING,
    PWR_LOG_ERROR,
};

enum pwr_log_format {
    PWR_LOG_TEXT,
    PWR_LOG_JSON,
};

/* Both are in the order of their enum, and end with NULL. */
extern const char *const pwr_log_level_names[];
extern const char *const pwr_log_format_names[];

enum {
    PWR_LOG_MAX_FIELDS = 6,
    PWR_LOG_BURST = 50, /* lines of one event in a second */
};

struct pwr_log_field {
    const char *name;
    const char *text; /* or else NULL, for the number */
    double number;
};

/* What JSON adds to the sentence, which should make sense without it. */
struct pwr_log_event {
    enum pwr_log_level level;
    const char *name; /* static */
    struct pwr_log_field fields[PWR_LOG_MAX_FIELDS];
};

/* An event for pwr_log: a level, a name, and then any fields in braces. */
#define PWR_EVENT(level, ...) (&(struct pwr_log_event){level, .name = __VA_ARGS__})

/* Call before starting threads. GLib's messages, such as the raster's warnings, then come here. */
void pwr_log_configure(enum pwr_log_format format, enum pwr_log_level min_level);

enum pwr_log_format pwr_log_format(void);

/* Clients can cause events at will, so those past the burst are only counted, in the next line. */
void pwr_log(const struct pwr_log_event *event, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
