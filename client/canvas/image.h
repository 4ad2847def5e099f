/* The public image is a struct pwr_image under another name. */
#pragma once

#include "client/canvas/canvas.h"

static inline const struct pwr_image *pwr_image_unwrap(const paintwire_image *image)
{
    return (const struct pwr_image *)image;
}

struct pwr_sampling pwr_sampling_for(paintwire_smoothing smoothing);
