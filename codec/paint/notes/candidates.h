/* The items of an optional index that may touch an area, last first. Private to this folder. */
#pragma once

#include "codec/paint/model/index.h"

struct pwr_candidates {
    pwr_item_list found;
    uint32_t left;
    int64_t *steps;
};

/* Without an index, all `count` are candidates. Free `found.items` afterwards. */
static inline struct pwr_candidates pwr_candidates_find(const struct pwr_index *index,
                                                        uint32_t count, struct pwr_rect area,
                                                        int64_t *steps)
{
    struct pwr_candidates candidates = {.left = count, .steps = steps};
    if (index) { /* half is left for looking at what it finds */
        *steps -= pwr_index_query_limited(index, area, &candidates.found, *steps / 2);
        candidates.left = candidates.found.count;
    }
    return candidates;
}

/* Returns false at the end, or when the steps have run out. */
static inline bool pwr_candidates_next(struct pwr_candidates *candidates, uint32_t *item)
{
    if (candidates->left == 0 || (*candidates->steps)-- <= 0)
        return false;
    candidates->left--;
    *item = candidates->found.count ? candidates->found.items[candidates->left] : candidates->left;
    return true;
}
