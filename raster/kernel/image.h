/* The image source. */
#ifndef PAINTWIRE_KERNEL_IMAGE_H
#define PAINTWIRE_KERNEL_IMAGE_H

#include "raster/kernel/texel.h"

FUNCTION void sample_rows(Command command, Sampler image, uint texel_filter,
                          INOUT Word source[SLOTS])
{
    Address payload = payload_of(command);
    Matrix matrix = load_matrix(advance(payload, IMAGE_MATRIX));
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Point center = pixel_center(command, slot);
        Point point = image.ascending ? map_upright(matrix, center) : map_point(matrix, center);
        Int u = fixed_texel(image.x, point.x);
        Int v = fixed_texel(image.y, point.y);
        Word color;
        if (texel_filter == TEXEL_LINEAR)
            color = sample_linear(image, u, v);
        else if (FULL_KERNEL && texel_filter == TEXEL_CUBIC)
            color = sample_cubic(image, u, v, load_float(payload, IMAGE_CUBIC),
                                 load_float(payload, IMAGE_CUBIC + 1));
        else
            color = sample_nearest(image, u, v);
        if (command.b != UINT(FRACTION_ONE))
            color = mix_pixels(source[slot], color, words(command.b));
        source[slot] = color;
    }
}

LARGE_FUNCTION void source_image(Command command, INOUT Word source[SLOTS])
{
    Address payload = payload_of(command);
    Sampler image = {advance(buffer_address(command.buffers, load(payload, WINDOW_BUFFER)),
                             load_int(payload, WINDOW_OFFSET)),
                     load_int(payload, WINDOW_STRIDE), load_axis(advance(payload, IMAGE_X)),
                     load_axis(advance(payload, IMAGE_Y)), has_flag(command, FLAG_ASCENDING)};
    if (image_shortcut(command, image, source))
        return;
    uint texel_filter = load(payload, IMAGE_FILTER);
    if (LANES > 1 && image.ascending && texel_filter == TEXEL_LINEAR) {
        /* With these as constants, the compiler works out the columns once for all rows. */
        image.ascending = true;
        image.x.tile = TILE_CLAMP;
        sample_rows(command, image, TEXEL_LINEAR, source);
    } else {
        sample_rows(command, image, texel_filter, source);
    }
}

#endif
