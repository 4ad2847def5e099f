/* The native back end: the kernel in SIMD, on the thread that prepared the pass. */
#pragma once

#include "codec/base/error.h"
#include "raster/pass/pass.h"

/* The instruction sets that this processor can run, best first, and then NULL. */
const char *const *pwr_backend_instruction_sets(void);

/* `instruction_set` is one of pwr_backend_instruction_sets, or NULL for the best. */
struct pwr_backend *pwr_cpu_backend_create(const char *instruction_set, struct pwr_error *error);

/* A stream on the best instruction set. Each pass has run by the time that `add` returns. */
struct pwr_stream *pwr_cpu_stream_create(void);
