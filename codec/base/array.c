#include "codec/base/array.h"

void *pwr_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    size_t grown = MIN(MAX(needed + needed / 2, 8), UINT32_MAX);
    char *bytes = g_realloc_n(items, grown, item_size);
    memset(bytes + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = (uint32_t)grown;
    return bytes;
}
