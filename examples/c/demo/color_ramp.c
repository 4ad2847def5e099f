#include "examples/c/demo/color_ramp.h"

#include <math.h>

uint32_t color_ramp(const uint32_t *colors, size_t count, double along)
{
    double position = fmin(fmax(along, 0), 1) * (double)(count - 1);
    size_t index = (size_t)fmin(position, (double)(count - 2));
    double weight = position - (double)index;
    uint32_t mixed = 0;
    for (int shift = 0; shift < 32; shift += 8)
        mixed |= (uint32_t)lround((colors[index] >> shift & 255) * (1 - weight) +
                                  (colors[index + 1] >> shift & 255) * weight)
                 << shift;
    return mixed;
}
