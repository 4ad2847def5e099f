/* How the programs use the allocator. */
#pragma once

#include "codec/base/object.h"

/*
 * For a command that runs once, and would spend a third of its time touching small pages for the
 * first time. Call it on the main thread, before there is another. A server's memory is better
 * given back page by page.
 */
void pwr_heap_use_huge_pages(void);

/* A thread that returns freed memory to the system, which the allocator would keep for reuse. */
struct pwr_heap_trimmer;

/* It retains `budget`, and is quick to act once the process holds more than `high_water` bytes. */
struct pwr_heap_trimmer *pwr_heap_trimmer_start(struct pwr_budget *budget, size_t high_water);
void pwr_heap_trimmer_stop(struct pwr_heap_trimmer *trimmer);

/* Of this process; 0 if the system does not say. */
size_t pwr_resident_bytes(void);
