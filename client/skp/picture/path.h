/* Skia's paths and regions. */
#pragma once

#include "client/skp/stream/reader.h"

/* These return NULL on failure. */
const struct pwr_path *pwr_skp_read_path(struct pwr_skp_reader *reader);

/* The region's rects, as abutting contours. */
const struct pwr_path *pwr_skp_read_region(struct pwr_skp_reader *reader);

const struct pwr_path *pwr_skp_read_quadrilateral(struct pwr_skp_reader *reader);
