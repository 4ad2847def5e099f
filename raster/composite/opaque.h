/* Which part of a layer hides what is under it. */
#pragma once

#include "codec/scene/scene.h"

/*
 * A rect, in layer units, in which the records certainly leave every pixel opaque; it may be empty.
 * The layer's own opacity is not considered. Only the first few thousand draws can count.
 */
struct pwr_rect pwr_layer_opaque_rect(const struct pwr_layer *layer);
