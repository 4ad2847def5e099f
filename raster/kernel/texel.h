/* Choosing and filtering texels. That is in fixed point, so that all back ends choose alike. */
#ifndef PAINTWIRE_KERNEL_TEXEL_H
#define PAINTWIRE_KERNEL_TEXEL_H

#include "raster/kernel/base/state.h"

/* Keeps a fixed-point coordinate, with its base, within an Int. */
#define MAX_TEXEL 2e6F

STRUCT(Axis)
{
    int base, extent;
    uint tile;
};

STRUCT(Sampler)
{
    Address texels;
    int stride;
    Axis x, y;
    bool ascending;
};

FUNCTION Axis load_axis(Address address)
{
    Axis axis = {load_int(address, AXIS_BASE), load_int(address, AXIS_EXTENT),
                 load(address, AXIS_TILE)};
    return axis;
}

FUNCTION Int fixed_texel(Axis axis, Float texel)
{
    PRECISE Float scaled = clamp(texel, -MAX_TEXEL, MAX_TEXEL) * FLOAT(FRACTION_ONE);
    return floor_to_int(scaled + 0.5F) + axis.base * FRACTION_ONE;
}

FUNCTION Int wrap(Int index, int period)
{
    Int rest = index - floor_to_int(to_float(index) * (1.0F / FLOAT(period))) * period;
    rest += select_int(rest < 0, period, 0);
    return rest - select_int(rest >= period, period, 0);
}

/* The texel to read for `index`. Outside a decal, that is -1. */
FUNCTION Int tile_texel(Axis axis, Int index)
{
    if (axis.tile == TILE_CLAMP)
        return min_int(max_int(index, 0), axis.extent - 1);
    if (axis.tile == TILE_DECAL)
        return select_int(both(index >= 0, index < axis.extent), index, -1);
    if (axis.tile == TILE_REPEAT)
        return wrap(index, axis.extent);
    Int rest = wrap(index, 2 * axis.extent);
    return min_int(rest, 2 * axis.extent - 1 - rest);
}

FUNCTION Word fetch(Sampler image, Int x, Int y)
{
    if (image.ascending)
        return gather_ascending(image.texels, y * image.stride, x);
    Word texel = gather(image.texels, max_int(y, 0) * image.stride + max_int(x, 0));
    return keep_where((x | y) >= 0, texel);
}

/* A centre that lies on a border between texels takes the one before it, as in Skia. */
FUNCTION Word sample_nearest(Sampler image, Int u, Int v)
{
    return fetch(image, tile_texel(image.x, (u - 1) >> FRACTION_BITS),
                 tile_texel(image.y, (v - 1) >> FRACTION_BITS));
}

FUNCTION Word sample_linear(Sampler image, Int u, Int v)
{
    u -= FRACTION_ONE / 2;
    v -= FRACTION_ONE / 2;
    Int left = tile_texel(image.x, u >> FRACTION_BITS);
    Int right = tile_texel(image.x, (u >> FRACTION_BITS) + 1);
    Int top = tile_texel(image.y, v >> FRACTION_BITS);
    Int bottom = tile_texel(image.y, (v >> FRACTION_BITS) + 1);
    Word across = as_word(u & (FRACTION_ONE - 1));
    return mix_pixels(mix_pixels(fetch(image, left, top), fetch(image, right, top), across),
                      mix_pixels(fetch(image, left, bottom), fetch(image, right, bottom), across),
                      as_word(v & (FRACTION_ONE - 1)));
}

/* Mitchell and Netravali's filter, for the tap at -1, 0, 1 or 2. */
FUNCTION Float cubic_weight(Int coordinate, int tap, float b, float c)
{
    Float x = abs(to_float(coordinate & (FRACTION_ONE - 1)) * (1.0F / FRACTION_ONE) - FLOAT(tap));
    if (tap == 0 || tap == 1)
        return ((2.0F - 1.5F * b - c) * x + (2.0F * b + c - 3.0F)) * x * x + (1.0F - b / 3.0F);
    return (((-b / 6.0F - c) * x + (b + 5.0F * c)) * x + (-2.0F * b - 8.0F * c)) * x +
           (4.0F / 3.0F * b + 4.0F * c);
}

FUNCTION Word sample_cubic(Sampler image, Int u, Int v, float b, float c)
{
    u -= FRACTION_ONE / 2;
    v -= FRACTION_ONE / 2;
    Int columns[4];
    Float across[4];
    for (int tap = -1; tap <= 2; tap++) {
        columns[tap + 1] = tile_texel(image.x, (u >> FRACTION_BITS) + tap);
        across[tap + 1] = cubic_weight(u, tap, b, c) * (1.0F / 255.0F);
    }
    Color sum = transparent();
    for (int tap = -1; tap <= 2; tap++) {
        Int y = tile_texel(image.y, (v >> FRACTION_BITS) + tap);
        Float down = cubic_weight(v, tap, b, c);
        for (int i = 0; i < 4; i++)
            sum = add_scaled(sum, pixel_channels(fetch(image, columns[i], y)), across[i] * down);
    }
    return pack_pixel(sum);
}

#endif
