/* Glyphs are drawn from left to right. This finds the order in which they are read. */
#pragma once

#include "server/text/model/cluster.h"

bool pwr_is_right_to_left(gunichar character);

/* Reorders one line, and sets the clusters' levels. */
void pwr_clusters_to_reading_order(struct pwr_cluster *clusters, uint32_t count);
