#include "codec/base/scratch.h"

_Thread_local bool pwr_scratch_exhausted;
static _Thread_local struct pwr_scratch_meter *current;

void pwr_scratch_use_meter(struct pwr_scratch_meter *meter)
{
    current = meter;
    pwr_scratch_exhausted = false;
}

void pwr_scratch_borrow(size_t bytes)
{
    if (current && !pwr_scratch_exhausted && current->held->used + bytes > current->granted)
        pwr_scratch_exhausted = !current->extend(current, current->held->used + bytes);
}

void pwr_scratch_hold(const void *object, size_t bytes)
{
    if (!current)
        return;
    pwr_scratch_borrow(bytes);
    if (object)
        pwr_object_charge(object, current->held, bytes, &(struct pwr_error){0});
    else
        current->held->used += bytes;
}
