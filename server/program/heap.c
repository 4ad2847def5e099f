#include "server/program/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define HUGE_PAGE (2 * MIB)

void pwr_heap_use_huge_pages(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 128 * MIB);
    mallopt(M_TOP_PAD, 64 * MIB);
    /* The heap is too small for this block, so it grows now, by the pad. */
    char *block = aligned_alloc(HUGE_PAGE, HUGE_PAGE);
    uintptr_t start = (uintptr_t)block, end = (uintptr_t)sbrk(0);
    if (block && start < end)
        madvise(block, end - start, MADV_HUGEPAGE);
    free(block);
    mallopt(M_TOP_PAD, MIB); /* or each worker's heap would reserve as much */
}
