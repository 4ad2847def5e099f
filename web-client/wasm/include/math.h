#pragma once

#include "web-client/wasm/wasm.h"

#define M_E 2.718281828459045

#define ceil __builtin_ceil
#define ceilf __builtin_ceilf
#define fabs __builtin_fabs
#define floor __builtin_floor
#define floorf __builtin_floorf

/* JavaScript's. */
IMPORT("log10") double log10(double value);
IMPORT("pow") double pow(double base, double exponent);
