/* An outcome for people and for programs. The caller frees every result. */
#pragma once

#include "tools/load/run/outcome.h"

char *report_text(const struct outcome *outcome);
char *report_json(const struct outcome *outcome);

/* One page that needs no other file. */
char *report_html(const struct outcome *outcome);

/* The rest is what those share. */

struct metric_name {
    const char *key, *label;
};

extern const struct metric_name metric_names[METRIC_COUNT];

/* What was run, against which server. It holds no token. */
char *report_title(const struct outcome *outcome);

/* One sentence that says whether it passed. */
char *report_verdict(const struct outcome *outcome);

/* A line for each kind of problem. */
GStrv report_problems(const struct outcome *outcome);

/* Tables, with a row on each line, a tab between cells, and headings first. */
GStrv report_tables(const struct outcome *outcome);
