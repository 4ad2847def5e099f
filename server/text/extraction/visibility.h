/* Decides which characters people can read. docs/reference/text.md has the rules. */
#pragma once

#include "server/text/extraction/place.h"
#include "server/text/extraction/samples.h"

/*
 * For characters of the text draw at `place`, or of text draws with the same clip and zooms that
 * come directly before it. Sets an entry of `shows` for each, at the zoom of the batch's probe.
 */
void pwr_text_find_visible(struct pwr_samples *samples, const struct pwr_draw_place *place,
                           const struct pwr_neighbourhood *around, bool shows[PWR_MAX_SAMPLES]);

/* True if the layer's draws are opaque at points spread over all of the scene. */
bool pwr_layer_hides_scene(const struct pwr_layer *layer, const struct pwr_scene *scene,
                           struct pwr_text_work *work);
