#include "codec/image/runs.h"

#include <stdbool.h>

/* Runs are found in whole groups. A shorter one would cost its reader more than it saves. */
#define GROUP 16

typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

static bool group_is(const uint32_t *pixels, uint32_t color)
{
    const quad *quads = (const quad *)pixels;
    quad other = (quads[0] ^ color) | (quads[1] ^ color) | (quads[2] ^ color) | (quads[3] ^ color);
    return !(other[0] | other[1] | other[2] | other[3]);
}

struct pwr_runs pwr_runs_find(const uint32_t *pixels, size_t count)
{
    struct pwr_runs runs = {g_array_new(false, false, sizeof(uint32_t)),
                            g_array_new(false, false, sizeof(uint32_t))};
    for (size_t at = 0; at < count;) {
        size_t start = at++;
        while (at + GROUP <= count && !group_is(pixels + at, pixels[at - 1]))
            at += GROUP;
        size_t end = at = at + GROUP <= count ? at : count;
        while (at + GROUP <= count && group_is(pixels + at, pixels[end - 1]))
            at += GROUP;
        g_array_append_vals(runs.pixels, pixels + start, (guint)(end - start));
        g_array_append_vals(runs.lengths, (uint32_t[]){end - start, at - end}, 2);
    }
    return runs;
}

void pwr_runs_finish(struct pwr_runs *runs)
{
    g_clear_pointer(&runs->pixels, g_array_unref);
    g_clear_pointer(&runs->lengths, g_array_unref);
}
