/* The pages and the outline of a producer's last commit, so that the next sends only what is new.
 */
#pragma once

#include "codec/scene/contents.h"

/* Zeroed is none. */
struct pwr_sent_contents {
    struct pwr_contents_mark pages, items;
};

/*
 * The message for a commit with `contents`, which then count as sent. It is NULL if they are. It
 * borrows from `contents`, and adds what it allocates to `memory`, for g_free.
 */
Pwr__Contents *pwr_sent_contents_replace(struct pwr_sent_contents *sent,
                                         const struct pwr_contents *contents, GPtrArray *memory);
