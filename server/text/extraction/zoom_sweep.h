/* Finds the zooms at which characters can be read, by testing them at some. */
#pragma once

#include "server/text/extraction/visibility.h"
#include "server/text/model/space.h"

/* The zoom at which the scene is a thumbnail. What shows there is taken to show further out. */
double pwr_text_least_zoom(const struct pwr_scene *scene);

/*
 * For a batch as in pwr_text_find_visible. Sets an entry of `shown` for each character, to a range
 * within that of the batch's space. It is empty for one that never shows.
 */
void pwr_text_sweep_zooms(struct pwr_samples *samples, const struct pwr_draw_place *place,
                          const struct pwr_neighbourhood *around,
                          const struct pwr_text_space *space,
                          struct pwr_zooms shown[PWR_MAX_SAMPLES]);
