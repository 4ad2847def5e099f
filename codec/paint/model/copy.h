/* For constructors that copy a model. */
#pragma once

#include <string.h>

#include "codec/base/object.h"

/* Copies what follows the header. */
static inline void pwr_object_copy_fields(void *object, const void *model, size_t size)
{
    memcpy((struct pwr_object *)object + 1, (const struct pwr_object *)model + 1,
           size - sizeof(struct pwr_object));
}
