/* A command's operands and options, read as counts, sizes, times and choices. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "codec/base/error.h"

enum pwr_exit_code {
    PWR_EXIT_SUCCESS = 0,
    PWR_EXIT_FAILURE = 1,
    PWR_EXIT_USAGE = 2,
};

struct pwr_option {
    const char *name;  /* without the dashes; NULL ends a list */
    const char *value; /* its name in the help, or NULL for a switch; a list's ends in ",..." */
    const char *help;
    bool from_environment; /* PAINTWIRE_NAME stands in for it */
    char letter;
};

struct pwr_usage {
    const char *operands; /* such as "INPUT URL" */
    const char *summary;
    const char *details; /* for the end of the help; may be NULL */
    int min_operands, max_operands;
    const struct pwr_option *options[6]; /* lists; the unused are NULL */
};

struct pwr_arguments {
    GHashTable *values; /* by the option's name */
    char **operands;    /* borrowed */
    int operand_count;
};

/* Prints the help and exits if asked to. Finish `parsed` even if this fails. */
bool pwr_arguments_parse(struct pwr_arguments *parsed, const struct pwr_usage *usage, int count,
                         char **arguments, struct pwr_error *error);
void pwr_arguments_finish(struct pwr_arguments *parsed);

/* NULL if the option was not given. A switch that was is "". */
const char *pwr_option_text(const struct pwr_arguments *parsed, const char *name);

/* These leave the result alone if the option was not given. `choices` ends with NULL. */
bool pwr_option_count(const struct pwr_arguments *parsed, const char *name, int most, int *count,
                      struct pwr_error *error);
bool pwr_option_size(const struct pwr_arguments *parsed, const char *name, uint64_t *bytes,
                     struct pwr_error *error);
bool pwr_option_milliseconds(const struct pwr_arguments *parsed, const char *name,
                             uint64_t *milliseconds, struct pwr_error *error);
bool pwr_option_duration(const struct pwr_arguments *parsed, const char *name, GTimeSpan *span,
                         struct pwr_error *error);
bool pwr_option_delay(const struct pwr_arguments *parsed, const char *name, /* may be 0 */
                      GTimeSpan *span, struct pwr_error *error);
bool pwr_option_switch(const struct pwr_arguments *parsed, const char *name, bool *on,
                       struct pwr_error *error);
bool pwr_option_choice(const struct pwr_arguments *parsed, const char *name,
                       const char *const *choices, int *index, struct pwr_error *error);

/* Says that the option, or the variable that stood in for it, must be `wanted`. Returns false. */
bool pwr_option_refuse(const struct pwr_arguments *parsed, const char *name, const char *wanted,
                       struct pwr_error *error);
