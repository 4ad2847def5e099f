#pragma once

/*
 * For a command that runs once, and would spend a third of its time touching small pages for the
 * first time. Call it on the main thread, before there is another. A server's memory is better
 * given back page by page.
 */
void pwr_heap_use_huge_pages(void);
