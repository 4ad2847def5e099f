/* With bulk memory, these are single instructions. */
#pragma once

#include <stddef.h>

#define memcpy __builtin_memcpy
#define memmove __builtin_memmove
#define mempcpy __builtin_mempcpy
#define memset __builtin_memset

/* Only code that the linker drops calls this. */
int strcmp(const char *a, const char *b);
