/* PNG, JPEG and WebP files to premultiplied sRGB pixels, the right way up. Any thread. */
#pragma once

#include <glib.h>

#include "codec/base/object.h"

/* Reads the header alone. The size is that after EXIF orientation. */
bool pwr_image_file_probe(GBytes *file, int32_t *width, int32_t *height, struct pwr_error *error);

/* What decoding takes besides the pixels; 0 if the header is damaged. */
size_t pwr_image_file_working_bytes(GBytes *file);

/* Fills `pixels`, in rows with no gaps. `budget` pays for working memory meanwhile. */
bool pwr_image_file_decode(GBytes *file, uint32_t *pixels, struct pwr_budget *budget,
                           struct pwr_error *error);
