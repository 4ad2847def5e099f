/* Finds the labels that later rects have cleared or painted over. Private to labels.c. */
#pragma once

#include "codec/scene/labels.h"

/* Bytes that pwr_labels_hide_covered borrows at most. */
size_t pwr_covered_labels_scratch_size(void);

/*
 * Empties the range of zooms of each label that one rect covers at a zoom of 1, and so at any
 * greater. Otherwise it would keep its room, and hide the label that was drawn in its place.
 */
void pwr_labels_hide_covered(struct pwr_labels *labels, const struct pwr_layer *layer);
