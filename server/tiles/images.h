/* Which images a layer's tiles are still waiting for. Any thread. */
#pragma once

#include "codec/scene/scene.h"

bool pwr_layer_has_undecoded(const struct pwr_layer *layer);

/* Those that one tile may show, borrowed from the layer's records, or NULL if there are none. */
GPtrArray *pwr_layer_find_undecoded(const struct pwr_layer *layer, double scale, int32_t column,
                                    int32_t row);
