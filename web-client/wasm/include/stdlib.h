#pragma once

#define abs __builtin_abs
