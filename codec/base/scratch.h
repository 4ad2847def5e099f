/*
 * Meters the scratch memory of the work in hand on this thread, whose size is known only as it
 * goes. Arrays (array.h) report their own growth. A thread without a meter may use any amount.
 *
 * A request cannot fail, but it may sleep, so make none under a lock. One that is too large leaves
 * the thread exhausted: the result is useless, and a loop that would take much more must stop.
 */
#pragma once

#include "codec/base/object.h"

struct pwr_scratch_meter {
    struct pwr_budget *held; /* without a limit */
    size_t granted;          /* bytes */

    /* Raises `granted` to at least `needed`, or returns false. */
    bool (*extend)(struct pwr_scratch_meter *meter, size_t needed);
};

/* Replaces this thread's meter, and ends its exhaustion. NULL for none. */
void pwr_scratch_use_meter(struct pwr_scratch_meter *meter);

/* Call before allocating. The bytes count until `object` is freed, or the meter if it is NULL. */
void pwr_scratch_hold(const void *object, size_t bytes);

/* The same, for bytes that a budget will soon pay for, or that will soon be freed. */
void pwr_scratch_borrow(size_t bytes);

extern _Thread_local bool pwr_scratch_exhausted;
