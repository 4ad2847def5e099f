/* For constructors that copy a model, and callers that pay before they create. */
#pragma once

#include <string.h>

#include "codec/base/object.h"

/* Copies what follows the header. */
static inline void pwr_object_copy_fields(void *object, const void *model, size_t size)
{
    memcpy((struct pwr_object *)object + 1, (const struct pwr_object *)model + 1,
           size - sizeof(struct pwr_object));
}

/* Hands a new object the `bytes` that were charged to `budget` for it. Returns the object. */
static inline void *pwr_object_adopt_charge(void *object, struct pwr_budget *budget, size_t bytes)
{
    struct pwr_object *header = object;
    header->budget = pwr_retain(budget);
    header->charge = bytes;
    return object;
}
