/* Text blobs: small glyphs from strikes, large ones as paths, and bitmap glyphs as images. */
#pragma once

#include "raster/prepare/paint/draw_context.h"

void pwr_draw_text(struct pwr_draw_context *context, const struct pwr_text_blob *blob,
                   struct pwr_point origin);
