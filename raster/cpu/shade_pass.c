#include "raster/cpu/instruction_set.h"

#include "raster/kernel/dialect.h"

#include "raster/cpu/gradient_shortcut.h"
#include "raster/cpu/image_shortcut.h"
#include "raster/cpu/narrow_shortcut.h"
#include "raster/kernel/shade.h"

__attribute__((no_sanitize("thread"))) void
PWR_SIMD(pwr_shade_pass)(const struct pwr_pass *pass, uint32_t *const *buffers, uint32_t *slots)
{
    Pass memory = {(Address)pass->code, buffers, slots, pass->stride};
    for (size_t i = 0; i < pass->dispatch_count; i++) {
        Address blocks = memory.code + pass->dispatches[i].blocks;
        for (uint32_t block = 0; block < pass->dispatches[i].block_count; block++)
            shade_block(memory, blocks + block * BLOCK_WORDS);
    }
}
