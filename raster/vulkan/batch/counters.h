#pragma once

#include <stdint.h>

/*
 * Totals, which include every tile whose `done` has been called. They are summed
 * word by word, so every field is a uint64_t.
 */
struct pwr_vulkan_counters {
    uint64_t batches, dispatches, invocations;
    uint64_t tiles, passes;  /* that the device shaded */
    uint64_t slices;         /* times that a tile was flushed before its end */
    uint64_t native_passes;  /* too large for the arena, or while the device was lost */
    uint64_t staged_bytes;   /* uploaded for one batch: code, tables and kept pixels */
    uint64_t resident_bytes; /* uploaded to stay: images, glyphs and flat runs */
    uint64_t readback_bytes;
    uint64_t run_passes;                 /* of flat runs, among the passes */
    uint64_t encoded_tiles, coded_tiles; /* that came back as a body; of those, compressed too */
    uint64_t evictions;
    uint64_t rebuilds;
    uint64_t mixed_blocks, solid_blocks, unchanged_blocks; /* only the first are read back */
    uint64_t upload_ns, shade_ns, readback_ns; /* by the device's clock, if it has one */
};
