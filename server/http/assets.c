#include "server/http/assets.h"

#define ASSET(index, name, path)                                                                   \
    __asm__(".pushsection .rodata\n"                                                               \
            "pwr_asset_" #index ": .incbin \"" path "\"\n"                                         \
            "pwr_asset_" #index "_end:\n"                                                          \
            ".popsection");                                                                        \
    extern const char pwr_asset_##index[], pwr_asset_##index##_end[];
#include "server/http/assets.inc"
#undef ASSET

static const struct asset {
    const char *name;
    const char *start, *end;
} assets[] = {
#define ASSET(index, name, path) {name, pwr_asset_##index, pwr_asset_##index##_end},
#include "server/http/assets.inc" // NOLINT(readability-duplicate-include)
#undef ASSET
    {NULL, NULL, NULL},
};

GBytes *pwr_asset_find(const char *name)
{
    for (const struct asset *asset = assets; asset->name; asset++)
        if (g_str_equal(asset->name, name))
            return g_bytes_new_static(asset->start, (size_t)asset->end - (size_t)asset->start);
    return NULL;
}

const char *pwr_asset_content_type(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
        {".wasm", "application/wasm"},         {".map", "application/json"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, types[i][0]))
            return types[i][1];
    return "application/octet-stream";
}
