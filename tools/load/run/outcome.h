/* The one run that the user asked for, or all the runs of a ramp. */
#pragma once

#include "tools/load/run/run.h"

struct outcome {
    const struct settings *settings;
    GPtrArray *all_stats;          /* from the fewest viewers to the most */
    const struct run_stats *shown; /* in full: the largest that held, or else the smallest */
    int capacity;                  /* the most viewers that held; 0 if none did */
    int breaking_point;            /* the fewest that did not; 0 if all did */
};

void outcome_measure(struct outcome *outcome, const struct settings *settings,
                     struct content *content);
void outcome_finish(struct outcome *outcome);

/* A run holds if it began, is clean, and meets any target. */
bool outcome_holds(const struct outcome *outcome, const struct run_stats *stats);

/* Over all runs. */
uint64_t outcome_total(const struct outcome *outcome, enum counter counter);

/* Some run held, and none had an error or a wrong tile. */
bool outcome_has_passed(const struct outcome *outcome);
