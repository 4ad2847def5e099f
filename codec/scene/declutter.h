/* Finds the zoom from which each label is clear of the others. Private to labels.c. */
#pragma once

#include "codec/scene/labels.h"

/* Bytes that pwr_declutter borrows. */
size_t pwr_declutter_scratch_size(uint32_t count);

/*
 * Raises each label's `min_zoom` until, from there on, it overlaps no label that shows and that has
 * a higher priority, or the same priority and a lower number. There is at least one label.
 */
void pwr_declutter(struct pwr_label *labels, uint32_t count, enum pwr_axes_zoom axes);
