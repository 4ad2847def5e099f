/* zstd is a module of its own, which codec.ts calls. */
#pragma once

#include <stddef.h>

typedef struct ZSTD_DCtx ZSTD_DCtx;

__attribute__((import_name("decompress"))) size_t ZSTD_decompress(void *to, size_t capacity,
                                                                  const void *frame, size_t size);
__attribute__((import_name("contentSize"))) size_t ZSTD_getFrameContentSize(const void *frame,
                                                                            size_t size);

#define ZSTD_createDCtx() NULL
#define ZSTD_freeDCtx(context) ((void)(context))
#define ZSTD_decompressDCtx(context, ...) ZSTD_decompress(__VA_ARGS__)
#define ZSTD_isError(result) ((result) == (size_t)-1)
#define ZSTD_getErrorName(result) "its zstd frame does not decode"
