/*
 * Runs the hit tests of one session's input events on a worker, and hands the events back in the
 * order in which they came. Service thread only.
 */
#pragma once

#include "server/picking/hit_test.h"

struct pwr_picker;

/* Stands for one viewer. It starts zeroed, and is the picker's to write. */
struct pwr_pick_source {
    uint32_t pending;
    struct pwr_pick *last; /* unless its test has started */
};

struct pwr_pick {
    struct pwr_pick_source *source; /* NULL once it is forgotten */
    Pwr__InputEvent event;
    bool withheld;               /* from the producer */
    const struct pwr_tree *tree; /* NULL if there is nothing to test */
    struct pwr_view view;
    int64_t steps;
    struct pwr_hit hit; /* the result */
};

/* `done` may change the pick, which lasts for the call. The tests get a lane of `tasks`. */
struct pwr_picker *pwr_picker_create(struct pwr_task_namespace *tasks,
                                     void (*done)(void *user, struct pwr_pick *pick), void *user);

/* Drops what is pending. */
void pwr_picker_destroy(struct pwr_picker *picker);

/*
 * Copies the pick, and keeps what it points to. When a source is ahead of the tests, its moves
 * replace each other, and far ahead its events are dropped. One without a source is always taken.
 */
void pwr_picker_add(struct pwr_picker *picker, const struct pwr_pick *pick);

/* Before a source is freed. Its picks are still done. */
void pwr_picker_forget(struct pwr_picker *picker, struct pwr_pick_source *source);
