/* The notes in an area of a record, by their bounds. Any thread. */
#pragma once

#include "codec/paint/model/record.h"

struct pwr_found_note {
    struct pwr_note note;
    struct pwr_rect bounds; /* in the outermost record's units, within the clip's bounds */
};

struct pwr_note_search {
    struct pwr_rect area;
    GArray *found; /* of struct pwr_found_note */
    int64_t steps; /* that are left; each record and note that it looks at takes about one */
    double zoom;   /* the view's */
};

/*
 * Appends the notes that touch the area, nested ones too, last first, until the steps run out. It
 * leaves out instances and pinned groups, which have no such bounds.
 */
void pwr_record_find_notes(const struct pwr_record *record, struct pwr_note_search *search);
