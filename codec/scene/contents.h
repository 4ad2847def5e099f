/*
 * A scene's pages and outline: a counted, immutable object, which scenes share for as long as it
 * stays the same. Any thread.
 */
#pragma once

#include "codec/protocol/limits.h"
#include "codec/protocol/message.h"

/* In scene units. */
struct pwr_page {
    double x, y, width, height;
    const char *label; /* such as "iv"; NULL or empty if the page goes by its number */
};

/* The outline is a tree, listed depth first. */
struct pwr_outline_item {
    const char *title;
    const char *link; /* such as "#page=3&top=120"; NULL or empty for a mere heading */
    uint32_t depth;   /* 0 at the top, and at most one more than that of the item before */
};

struct pwr_contents_params {
    size_t page_count, item_count;
    const struct pwr_page *pages;
    const struct pwr_outline_item *items;
};

struct pwr_contents {
    struct pwr_object object;
    size_t page_count, item_count;
    struct pwr_page *pages; /* no string in these two is NULL */
    struct pwr_outline_item *items;
    uint64_t *page_digests, *item_digests; /* each of an entry and all that come before it */
};

/* Checks each entry and the size of their text, but not how many there are. */
bool pwr_contents_check(const struct pwr_contents_params *params, const struct pwr_limits *limits,
                        struct pwr_error *error);

/* Copies what `params` names. Returns NULL, and sets `error`, if `budget` cannot pay for it. */
struct pwr_contents *pwr_contents_create(const struct pwr_contents_params *params,
                                         struct pwr_budget *budget, struct pwr_error *error);

/* Stands for a list that a peer has been sent, without keeping it alive. Zeroed is empty. */
struct pwr_contents_mark {
    size_t count;
    uint64_t digest;
};

/* Of the first `count` entries, given their digests. */
struct pwr_contents_mark pwr_contents_mark(const uint64_t *digests, size_t count);

/* How many entries the peer can keep: all of `sent` if the list starts with them, or else none. */
size_t pwr_contents_count_kept(const uint64_t *digests, size_t count,
                               struct pwr_contents_mark sent);

/* The items from `start` on, as messages that borrow their strings. One g_free frees them all. */
Pwr__OutlineItem **pwr_contents_describe_items(const struct pwr_contents *contents, size_t start);
