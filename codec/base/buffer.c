#include "codec/base/buffer.h"

#include <glib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

static void finish_buffer(void *object)
{
    struct pwr_buffer *buffer = object;
    g_aligned_free((uint8_t *)buffer->words - PWR_BUFFER_PADDING);
}

void pwr_prefer_huge_pages(void *memory, size_t size)
{
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise((uint8_t *)memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE,
                MADV_HUGEPAGE);
}

struct pwr_buffer *pwr_buffer_create(size_t size)
{
    struct pwr_buffer *buffer = pwr_object_create(sizeof *buffer, finish_buffer);
    size_t padded = size + 2 * PWR_BUFFER_PADDING;
    uint8_t *memory = g_aligned_alloc((padded + 63) / 64, 64, padded < HUGE_PAGE ? 64 : HUGE_PAGE);
    /* Faulting a photo in by small pages takes half as long as decoding it. */
    pwr_prefer_huge_pages(memory, padded);
    buffer->words = (uint32_t *)(memory + PWR_BUFFER_PADDING);
    buffer->size = size;
    return buffer;
}
