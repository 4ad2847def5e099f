/* The part of GLib that the tile decoder uses. runtime.c has the functions. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define G_N_ELEMENTS(array) (sizeof(array) / sizeof((array)[0]))
#define G_ALWAYS_INLINE __attribute__((always_inline))
#define G_UNLIKELY(condition) __builtin_expect(condition, 0)
#define GUINT_TO_POINTER(value) ((void *)(uintptr_t)(value))
#define GUINT32_TO_BE __builtin_bswap32
#define g_bit_storage(value) (32U - __builtin_clz((value) | 1))

/* Memory lasts until the next tile or batch. */
void *g_malloc(size_t size);
#define g_new(type, count) ((type *)g_malloc((count) * sizeof(type)))
#define g_free(memory) ((void)(memory))
#define g_autofree

/* The only table is that of the masks. */
typedef struct GHashTable GHashTable;
void *g_hash_table_lookup(GHashTable *table, const void *key);
void g_hash_table_insert(GHashTable *table, void *key, void *value);

/* Only encoders use these. */
typedef struct GBytes GBytes;
typedef struct GByteArray GByteArray;
#define g_byte_array_append(array, bytes, size) ((void)(bytes), __builtin_trap())
