/* The filter nodes that have more to do than to combine their inputs pixel by pixel. */
#pragma once

#include "raster/prepare/filters/filter_view.h"

/* In each, `box` starts at the view's (0, 0). */
typedef struct pwr_bitmap pwr_filter_node(const struct pwr_filter_view *view,
                                          const struct pwr_image_filter *node, struct pwr_box box);

pwr_filter_node pwr_filter_blur;
pwr_filter_node pwr_filter_morphology;
pwr_filter_node pwr_filter_convolution;
pwr_filter_node pwr_filter_displacement;
pwr_filter_node pwr_filter_lighting;
pwr_filter_node pwr_filter_turbulence;
pwr_filter_node pwr_filter_crop; /* also tiles the cropped part over the rest of the plane */
