#include "codec/paint/data/color_maps.h"

#include <glib.h>
#include <string.h>

/* docs/reference/data.md credits their designers. */
static const struct {
    const char *name, *stops;
} maps[] = {
    {"viridis", "440154 48186a 472d7b 424086 3b528b 33638d 2c728e 26828e 21918c "
                "1f9f88 27ad81 3dbc74 5cc863 81d34d aadc32 d5e21a fde725"},
    {"inferno", "000004 0b0724 210c4a 3d0965 57106e 71196e 8a226a a32c61 bc3754 "
                "d04545 e35933 f1711f f98c0a fcaa0f f9c932 f2e865 fcffa4"},
    {"magma", "000004 0a0822 1d1147 36106b 51127c 6a1c81 832681 9c2e7f b73779 "
              "cf4070 e55064 f4695c fb8761 fea571 fec287 fde0a1 fcfdbf"},
    {"plasma", "0d0887 310597 4c02a1 6600a7 7e03a8 9511a1 aa2395 bc3587 cc4778 "
               "d9586a e56b5d f07f4f f89441 fdab33 fdc328 f9dd25 f0f921"},
    {"cividis", "00224e 002e6a 1a386f 32436d 434e6c 535a6d 61656f 6f7073 7d7c78 "
                "8b8778 9a9376 aaa073 bbad6d ccba64 ddc858 efd748 fee838"},
    {"turbo", "30123b 4040a2 466be3 4294ff 28bceb 18ddc2 32f298 6dfe62 a4fc3c "
              "cbed34 ecd13a fdae35 fb8122 ec530f d23105 ac1701 7a0403"},
    {"coolwarm", "3b4cc0 4e68d8 6282ea 779af7 8db0fe a3c2fe b9d0f9 ccd9ed dddcdc "
                 "ebd3c6 f4c5ad f7b194 f49a7b ec7f63 de614d cb3e38 b40426"},
    {"tab10", "1f77b4 ff7f0e 2ca02c d62728 9467bd 8c564b e377c2 7f7f7f bcbd22 17becf"},
    {"gray", "000000 ffffff"},
};

uint32_t pwr_color_map_find(const char *name, uint32_t colors[PWR_COLOR_MAP_STOPS])
{
    uint32_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        if (strcmp(maps[i].name, name) != 0)
            continue;
        for (char *next = (char *)maps[i].stops; *next;) {
            uint32_t rgb = (uint32_t)g_ascii_strtoull(next, &next, 16);
            colors[count++] = GUINT32_SWAP_LE_BE(rgb << 8 | 255);
        }
    }
    return count;
}
