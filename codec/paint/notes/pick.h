/*
 * The topmost notes at a point, by their shapes and clips, and as one view shows them. Give it
 * records from front to back. Any thread.
 */
#pragma once

#include "codec/paint/model/record.h"

/* The records own the texts. What has not been found is NULL or 0. */
struct pwr_picked {
    const char *texts[PWR_NOTE_CUSTOM_DATA]; /* by kind */
    uint32_t id;
    bool has_instance; /* only the topmost one counts */
};

struct pwr_note_pick {
    double x, y;           /* in the records' units */
    double zoom_x, zoom_y; /* CSS pixels to one of those */
    double zoom;           /* the view's, for zoom ranges */
    double
        reach; /* CSS pixels within which the nearest instance counts, if none is hit; may be 0 */

    /* Takes a label's number, to which `first_label` has been added. NULL shows them all. */
    bool (*shows_label)(const void *user, uint32_t label);
    const void *user;

    int64_t steps; /* that are left; each record, note, instance and segment takes about one */
    struct pwr_picked picked;

    /* The rest starts zeroed. */
    const struct pwr_instances *nearest_set;
    uint32_t nearest;
};

/* Fills in what `picked` still lacks. */
void pwr_record_pick(const struct pwr_record *record, uint32_t first_label,
                     struct pwr_note_pick *pick);

/* After the last record: an instance within reach takes the place of what was found below it. */
void pwr_note_pick_finish(struct pwr_note_pick *pick);
