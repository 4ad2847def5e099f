/* Skia's text blobs. */
#pragma once

#include "client/skp/picture/canvas.h"

struct pwr_skp_blob;

const struct pwr_skp_blob *pwr_skp_read_blob(struct pwr_skp_reader *reader);

void pwr_skp_draw_blob(struct pwr_skp_canvas *canvas, const struct pwr_skp_blob *blob,
                       struct pwr_point origin, const struct pwr_skp_paint *paint);
