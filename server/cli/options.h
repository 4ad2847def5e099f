/* A command's arguments, and the options that several commands share. */
#pragma once

#include "server/session/crop.h"
#include "server/session/hub.h"

struct pwr_option {
    const char *name;  /* without the dashes; NULL ends a list */
    const char *value; /* its name in the help, or NULL for a switch */
    const char *help;
    bool from_environment; /* PAINTWIRE_NAME stands in for it */
    char letter;
};

struct pwr_usage {
    const char *operands; /* such as "INPUT URL" */
    const char *summary;
    const char *details; /* for the end of the help; may be NULL */
    int fewest_operands, most_operands;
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
bool pwr_option_duration(const struct pwr_arguments *parsed, const char *name,
                         uint64_t *milliseconds, struct pwr_error *error);
bool pwr_option_delay(const struct pwr_arguments *parsed, const char *name, /* may be 0 */
                      uint64_t *milliseconds, struct pwr_error *error);
bool pwr_option_switch(const struct pwr_arguments *parsed, const char *name, bool *on,
                       struct pwr_error *error);
bool pwr_option_choice(const struct pwr_arguments *parsed, const char *name,
                       const char *const *choices, int *index, struct pwr_error *error);

/* Says that the option, or the variable that stood in for it, must be `wanted`. Returns false. */
bool pwr_option_refuse(const struct pwr_arguments *parsed, const char *name, const char *wanted,
                       struct pwr_error *error);

/* Fails without -o. */
const char *pwr_option_output(const struct pwr_arguments *parsed, struct pwr_error *error);

/* -o, --scale and --rect. */
extern const struct pwr_option pwr_picture_options[];
bool pwr_options_crop(const struct pwr_arguments *parsed, struct pwr_crop *crop,
                      struct pwr_error *error);

/* --state-dir. The result is borrowed from `parsed`. */
extern const struct pwr_option pwr_state_options[];
const char *pwr_options_state_directory(struct pwr_arguments *parsed);

/* The back end, the threads and the budgets. `params` then borrows from `parsed`. */
extern const struct pwr_option pwr_hub_options[];
bool pwr_options_hub(struct pwr_arguments *parsed, struct pwr_hub_params *params,
                     struct pwr_error *error);
