#include "codec/base/array.h"

#include "codec/base/scratch.h"

/* The system moves larger blocks without copying them, so those need less slack. */
#define LARGE_BYTES (32 << 20)

void *pwr_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    size_t slack = needed * item_size < LARGE_BYTES ? needed / 2 : needed / 8;
    size_t grown = MIN(MAX(needed + slack, 8), UINT32_MAX);
    pwr_scratch_hold(NULL, (grown - *capacity) * item_size);
    char *bytes = g_realloc_n(items, grown, item_size);
    memset(bytes + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = (uint32_t)grown;
    return bytes;
}
