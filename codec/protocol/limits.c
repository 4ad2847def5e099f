#include "codec/protocol/limits.h"

#define DEFAULT_VALUE(name, value) .name = (value),
const struct pwr_limits pwr_default_limits = {PWR_LIMITS(DEFAULT_VALUE)};
