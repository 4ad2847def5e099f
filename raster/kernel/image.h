/* The image source. Texels are chosen in fixed point, so that all back ends choose alike. */
#ifndef PAINTWIRE_KERNEL_IMAGE_H
#define PAINTWIRE_KERNEL_IMAGE_H

#include "raster/kernel/state.h"

/* Keeps a fixed-point coordinate, with its base, within an Int. */
#define FARTHEST_TEXEL 2e6F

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
    bool ascending, neighbours;
};

FUNCTION Axis load_axis(Address address)
{
    Axis axis = {load_int(address, AXIS_BASE), load_int(address, AXIS_EXTENT),
                 load(address, AXIS_TILE)};
    return axis;
}

FUNCTION Int fixed_texel(Axis axis, Float texel)
{
    PRECISE Float scaled = clamp(texel, -FARTHEST_TEXEL, FARTHEST_TEXEL) * FLOAT(FRACTION_ONE);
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

/* The same for a clamped image of at least two columns, whose neighbours can be read together. */
FUNCTION Word sample_neighbours(Sampler image, Int u, Int v)
{
    u = min_int(max_int(u - FRACTION_ONE / 2, 0), (image.x.extent - 1) * FRACTION_ONE);
    v -= FRACTION_ONE / 2;
    Int left = min_int(u >> FRACTION_BITS, image.x.extent - 2);
    Word across = as_word(u - (left << FRACTION_BITS));
    Neighbours top = gather_neighbours(
        image.texels, tile_texel(image.y, v >> FRACTION_BITS) * image.stride + left);
    Neighbours bottom = gather_neighbours(
        image.texels, tile_texel(image.y, (v >> FRACTION_BITS) + 1) * image.stride + left);
    return mix_pixels(mix_pixels(top.left, top.right, across),
                      mix_pixels(bottom.left, bottom.right, across),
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
        if (image.neighbours)
            color = sample_neighbours(image, u, v);
        else if (texel_filter == TEXEL_LINEAR)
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

#if LANES > 1
/* A block's rows may step down the image by at most this many texels each. */
#define MOST_ROW_STEP 2

/*
 * The same pixels as sample_linear, for an ascending image. Each row of texels is mixed across only
 * once, which a GPU's invocation, with its one row, would gain nothing from.
 */
FUNCTION void sample_separably(Command command, Sampler image, Matrix matrix, Word source[SLOTS])
{
    int32_t tops[BLOCK_SIZE], bottoms[BLOCK_SIZE], weights[BLOCK_SIZE];
    FOR_EACH_ROW_SLOT (rows) {
        Point center = {floats(0.0F), row_centers(rows) + FLOAT(command.top)};
        Int v = fixed_texel(image.y, map_upright(matrix, center).y) - FRACTION_ONE / 2;
        store_row_values(tops, rows, tile_texel(image.y, v >> FRACTION_BITS));
        store_row_values(bottoms, rows, tile_texel(image.y, (v >> FRACTION_BITS) + 1));
        store_row_values(weights, rows, v & (FRACTION_ONE - 1));
    }
    int first = tops[command.first_row];
    int count = bottoms[command.end_row - 1] + 1 - first;
    FOR_ROWS (columns, 0, 1) {
        Int u = fixed_texel(image.x, map_upright(matrix, pixel_center(command, columns)).x) -
                FRACTION_ONE / 2;
        Int left = tile_texel(image.x, u >> FRACTION_BITS);
        Int right = tile_texel(image.x, (u >> FRACTION_BITS) + 1);
        Word across = as_word(u & (FRACTION_ONE - 1));
        Word lows[MOST_ROW_STEP * BLOCK_SIZE + 2], highs[MOST_ROW_STEP * BLOCK_SIZE + 2];
        for (int i = 0; i < count; i++) {
            Address texels = advance(image.texels, (first + i) * image.stride);
            Word from = gather_ascending(texels, ints(0), left);
            Word to = gather_ascending(texels, ints(0), right);
            lows[i] = high_pair(mix_pairs(from & PAIR_MASK, to & PAIR_MASK, across));
            highs[i] = high_pair(mix_pairs(high_pair(from), high_pair(to), across));
        }
        for (int row = command.first_row; row < command.end_row; row++) {
            int top = tops[row] - first;
            int bottom = bottoms[row] - first;
            Word down = words(UINT(weights[row]));
            source[row * SLOTS_PER_ROW + columns] =
                join_pairs(mix_pairs(lows[top], lows[bottom], down),
                           mix_pairs(highs[top], highs[bottom], down));
        }
    }
}
#endif

LARGE_FUNCTION void source_image(Command command, INOUT Word source[SLOTS])
{
    Address payload = payload_of(command);
    Sampler image = {advance(buffer_address(command.buffers, load(payload, WINDOW_BUFFER)),
                             load_int(payload, WINDOW_OFFSET)),
                     load_int(payload, WINDOW_STRIDE),
                     load_axis(advance(payload, IMAGE_X)),
                     load_axis(advance(payload, IMAGE_Y)),
                     has_flag(command, FLAG_ASCENDING),
                     false};
    uint texel_filter = load(payload, IMAGE_FILTER);
    if (LANES > 1 && image.ascending && texel_filter == TEXEL_LINEAR) {
        /* With these as constants, the compiler works out the columns once for all rows. */
        image.ascending = true;
        image.x.tile = TILE_CLAMP;
#if LANES > 1
        Matrix matrix = load_matrix(advance(payload, IMAGE_MATRIX));
        if (image.y.tile == TILE_CLAMP && matrix.d > 0 && matrix.d <= MOST_ROW_STEP &&
            command.b == FRACTION_ONE) {
            sample_separably(command, image, matrix, source);
            return;
        }
#endif
        sample_rows(command, image, TEXEL_LINEAR, source);
    } else if (LANES > 1 && texel_filter == TEXEL_LINEAR && image.x.tile == TILE_CLAMP &&
               image.y.tile == TILE_CLAMP && image.x.extent > 1) {
        image.ascending = false;
        image.neighbours = true;
        image.y.tile = TILE_CLAMP;
        sample_rows(command, image, TEXEL_LINEAR, source);
    } else {
        sample_rows(command, image, texel_filter, source);
    }
}

#endif
