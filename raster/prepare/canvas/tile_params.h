/* What the raster is asked to draw in one tile. */
#pragma once

#include "codec/base/buffer.h"
#include "codec/paint/model/record.h"
#include "codec/scene/labels.h"
#include "codec/tile/body/body.h"
#include "codec/tile/size.h"
#include "raster/cache/cache.h"
#include "raster/pass/tile_result.h"

/* Antialiasing, hairlines and glyph snapping reach this many pixels past a draw's bounds. */
#define PWR_DRAW_REACH 2

struct pwr_tile_params {
    const struct pwr_record *const *records; /* back to front; undecoded images are skipped */
    size_t record_count;
    const struct pwr_labels *labels; /* of a layer that ends with `records`; NULL shows them all */
    struct pwr_raster_cache *cache;
    struct pwr_scale scale;
    int32_t column, row; /* of the tile, counted from the layer's origin */

    /*
     * The pixels wanted (at least one), from the tile's top left. They are rounded out to blocks of
     * 16, and the rest of `pixels` stays as it is. Their values do not depend on this rect.
     */
    struct pwr_irect area;
    struct pwr_buffer *pixels; /* PWR_TILE_BYTES, in rows of PWR_TILE_SIZE */

    /* Draw over what `pixels` holds. Not for records with backdrop filters, which look further. */
    bool append;

    /* If set, text that a viewer can blend is left out of `pixels`. See extracted_glyphs.h. */
    struct pwr_glyph_extraction *extraction;

    /*
     * If set, a back end that can encode may fill this in, and not `pixels`. Its size is that of
     * `area`, which starts at the tile's top left. A tile that may have a preview is not encoded.
     */
    struct pwr_tile_body *body;

    /* Called between the slices of a heavy tile; returning false cancels it. May be NULL. */
    bool (*keep_going)(void *user);

    /* Called once: before pwr_raster_tile returns, or later on the back end's thread. */
    void (*done)(void *user, const struct pwr_tile_result *result);
    void *user;
};
