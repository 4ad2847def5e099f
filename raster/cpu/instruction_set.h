/* The code that is built once for each instruction set, and the choice among those builds. */
#pragma once

#include "raster/coverage/scanner.h"
#include "raster/cpu/locate_points.h"
#include "raster/pass/pass.h"

/* Runs the kernel. `buffers` has the words of each of the pass's buffers. */
typedef void pwr_shade_pass(const struct pwr_pass *pass, uint32_t *const *buffers, uint32_t *slots);

pwr_shade_pass pwr_shade_pass_baseline, pwr_shade_pass_avx2, pwr_shade_pass_avx512;

struct pwr_instruction_set {
    pwr_shade_pass *shade_pass;
    pwr_scan_edges *scan_fill, *scan_hairlines;
    pwr_locate_points *locate_points;
    pwr_split_points *split_points;
};

/* `name` is one of pwr_backend_instruction_sets, or NULL for the best. NULL for any other. */
const struct pwr_instruction_set *pwr_instruction_set_find(const char *name);

const char *pwr_instruction_set_name(const struct pwr_instruction_set *set);
