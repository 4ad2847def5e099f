/* Where two versions of a layer differ, found by comparing their records. Any thread. */
#pragma once

#include "codec/scene/scene.h"
#include "server/tasks/graph.h"

#define PWR_DAMAGE_MAX_RECTS 64

/* Rects in layer units. Like the bounds of draws, they may have no area and still count. */
struct pwr_damage {
    uint32_t count;
    uint16_t outset; /* CSS pixels about every rect */
    bool appended;   /* records were only added at the end, and can be drawn over the old pixels */
    struct pwr_rect rects[PWR_DAMAGE_MAX_RECTS];
};

/*
 * The cost follows the size of the records that the two do not share. `task`, which may be NULL, is
 * the one that calls this; it gives way to others meanwhile.
 */
void pwr_damage_compare(struct pwr_damage *damage, const struct pwr_layer *before,
                        const struct pwr_layer *after, struct pwr_task *task);
