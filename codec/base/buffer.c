#include "codec/base/buffer.h"

#include <glib.h>

static void finish_buffer(void *object)
{
    struct pwr_buffer *buffer = object;
    g_aligned_free((uint8_t *)buffer->words - PWR_BUFFER_PADDING);
}

struct pwr_buffer *pwr_buffer_create(size_t size)
{
    struct pwr_buffer *buffer = pwr_object_create(sizeof *buffer, finish_buffer);
    uint8_t *memory = g_aligned_alloc((size + 2 * PWR_BUFFER_PADDING + 63) / 64, 64, 64);
    buffer->words = (uint32_t *)(memory + PWR_BUFFER_PADDING);
    buffer->size = size;
    return buffer;
}
