/*
 * What codec/tile needs around it, where there is no C library. Nothing is freed piece by piece:
 * whatever must outlive a tile or a batch of masks is kept by codec.ts.
 */
#include <stdarg.h>

#include "codec/tile/format.h"
#include "codec/tile/lossy.h"
#include "web-client/wasm/wasm.h"

enum {
    PAGE_BYTES = 1 << 16,
    ALIGNMENT = 16,
};

IMPORT("fail") void host_fail(const char *format, va_list arguments);
IMPORT("findMask") struct pwr_mask *host_find_mask(uint32_t id);
IMPORT("addMask") void host_add_mask(uint32_t id, const struct pwr_mask *mask, size_t size);
IMPORT("readJpeg") bool host_read_jpeg(const uint8_t *data, size_t size, struct pwr_tile_view *to);

extern uint8_t __heap_base;
static size_t heap_bytes;

EXPORT("freeAll") void free_all(void)
{
    heap_bytes = 0;
}

EXPORT("allocate") void *g_malloc(size_t size)
{
    uint8_t *start = &__heap_base + heap_bytes;
    heap_bytes += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t pages = (size_t)(&__heap_base + heap_bytes) / PAGE_BYTES + 1;
    size_t held = __builtin_wasm_memory_size(0);
    if (pages > held && __builtin_wasm_memory_grow(0, pages - held) == SIZE_MAX)
        __builtin_trap();
    return start;
}

void *pwr_object_create(size_t size, void (*finish)(void *object))
{
    return memset(g_malloc(size), 0, size);
}

void pwr_release(const void *object)
{
}

void *pwr_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    void *grown = memcpy(g_malloc(2 * needed * item_size), items, *capacity * item_size);
    *capacity = 2 * needed;
    return grown;
}

bool pwr_fail(struct pwr_error *error, enum pwr_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    host_fail(format, arguments);
    va_end(arguments);
    return false;
}

void *g_hash_table_lookup(GHashTable *table, const void *key)
{
    return host_find_mask((uintptr_t)key);
}

void g_hash_table_insert(GHashTable *table, void *key, void *value)
{
    const struct pwr_mask *mask = value;
    host_add_mask(mask->id, mask, sizeof *mask + mask->width * mask->height);
}

bool pwr_lossy_decode(const uint8_t *data, size_t size, struct pwr_tile_view *photo,
                      struct pwr_error *error)
{
    return host_read_jpeg(data, size, photo);
}
