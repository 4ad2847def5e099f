/* The crop node, which also tiles what it keeps over the rest of the plane. */
#pragma once

#include "raster/prepare/filters/filter_window.h"

pwr_filter_node pwr_filter_crop;
