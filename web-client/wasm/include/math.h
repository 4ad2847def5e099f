#pragma once

#define ceilf __builtin_ceilf
#define floorf __builtin_floorf
