/* Whether a point lies in a shape's fill, by its true curves and with no tolerance. Any thread. */
#pragma once

#include "codec/paint/model/path.h"

/*
 * A path or a curved shape includes its edge, as for Canvas's isPointInPath. A rect leaves out its
 * right and bottom, so that neighbours share no point. Takes one from `steps` for each segment.
 */
bool pwr_shape_contains(const struct pwr_shape *shape, double x, double y, int64_t *steps);
