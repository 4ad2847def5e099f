/*
 * Draws a scene that uses each of a device's shaders, on that device and natively. Drivers and
 * hardware that we have never seen have to show this way that they are right, and worth using.
 */
#pragma once

#include "raster/backend.h"

/* Fails, naming the difference, unless the back end's pixels and encoded tiles are right. */
bool pwr_self_check(struct pwr_backend *backend, struct pwr_error *error);

/* The seconds that one thread takes to get a view's worth of encoded tiles from the back end. */
double pwr_self_check_time(struct pwr_backend *backend);
