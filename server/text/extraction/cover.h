/* Finds the points of a batch of characters that other draws make unreadable. */
#pragma once

#include "server/text/extraction/place.h"
#include "server/text/extraction/samples.h"
#include "server/text/model/space.h"

/* Where the draws being looked at land. */
struct pwr_cover_target {
    struct pwr_samples *samples;
    /*
     * False for the surface that has the text, where erasing hides it too. On one that is laid over
     * that, only what ends up opaque does.
     */
    bool isolated;
    bool multiplied;                 /* it is laid over by a blend in which only black covers */
    struct pwr_sample_masks covered; /* the result so far */
};

/*
 * One past the list's last draw that can hide text. Text cannot, and nor can a decluttered label,
 * which comes and goes with other labels. `known` remembers the answers, by the lists' addresses.
 */
uint32_t pwr_cover_end(GHashTable *known, const struct pwr_draw_list *list);

/* Plays the list's draws from `first` on, at the points in `window`. */
void pwr_cover_with_list(struct pwr_cover_target *target, const struct pwr_draw_list *list,
                         uint32_t first, const struct pwr_matrix *matrix,
                         const struct pwr_sample_masks *window);

/*
 * Looks down through the list's draws before `end` for a fill in the text's own colour, as with
 * black text that is "highlighted" in black. It takes the points that reach any draw out of `open`,
 * and adds those that reach such a fill to `covered`.
 */
void pwr_cover_from_beneath(struct pwr_samples *samples, const struct pwr_draw_list *list,
                            uint32_t end, const struct pwr_matrix *matrix,
                            struct pwr_sample_masks *open, struct pwr_sample_masks *covered);

/* The same for a whole list that is clipped to `window`, which is a part of `open`. */
void pwr_cover_from_list_beneath(struct pwr_samples *samples, const struct pwr_draw_list *list,
                                 const struct pwr_matrix *matrix,
                                 const struct pwr_sample_masks *window,
                                 struct pwr_sample_masks *open, struct pwr_sample_masks *covered);

/* The least sigma with which the source reaches the result in its own place; maybe infinite. */
double pwr_filter_least_blur(const struct pwr_image_filter *filter);

/* In ems: text that is blurred with a larger sigma cannot be read. */
#define PWR_MAX_READABLE_BLUR 0.15
