/* Linear filtering of a clamped image with fewer loads. The pixels are those of sample_linear. */
#pragma once

#include "raster/kernel/texel.h"

STRUCT(Neighbours)
{
    Word left, right;
};

/* The words at `index` and after it. A gather's time goes by its loads, not by their width. */
FUNCTION Neighbours gather_neighbours(Address address, Int index)
{
#if LANES == 16
    Int low = (Int)_mm512_i32gather_epi64(_mm512_castsi512_si256((Bits)index), address, 4);
    Int high = (Int)_mm512_i32gather_epi64(_mm512_extracti64x4_epi64((Bits)index, 1), address, 4);
#else
    uint64_t both_words[LANES];
    for (int i = 0; i < LANES; i++)
        memcpy(&both_words[i], address + index[i], sizeof both_words[i]);
    Int low = load_lanes(both_words);
    Int high = load_lanes(both_words + LANES / 2);
#endif
    return (Neighbours){(Word)__builtin_shufflevector(low, high, EVERY_SECOND(0)),
                        (Word)__builtin_shufflevector(low, high, EVERY_SECOND(1))};
}

/* For an image of at least two columns. */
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

/* A block's rows may step down the image by at most this many texels each. */
#define MAX_ROW_STEP 2

/*
 * For an ascending image. Each row of texels is mixed across only once, which a GPU's invocation,
 * with its one row, would gain nothing from.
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
        Word lows[MAX_ROW_STEP * BLOCK_SIZE + 2], highs[MAX_ROW_STEP * BLOCK_SIZE + 2];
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

/* Returns false if no shortcut applies. */
FUNCTION bool image_shortcut(Command command, Sampler image, Word source[SLOTS])
{
    Matrix matrix = load_matrix(advance(payload_of(command), IMAGE_MATRIX));
    if (load(payload_of(command), IMAGE_FILTER) != TEXEL_LINEAR || image.x.tile != TILE_CLAMP ||
        image.y.tile != TILE_CLAMP || command.b != FRACTION_ONE)
        return false;
    if (image.ascending && matrix.d > 0 && matrix.d <= MAX_ROW_STEP) {
        sample_separably(command, image, matrix, source);
        return true;
    }
    if (image.ascending || image.x.extent == 1)
        return false;
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Point point = map_point(matrix, pixel_center(command, slot));
        source[slot] =
            sample_neighbours(image, fixed_texel(image.x, point.x), fixed_texel(image.y, point.y));
    }
    return true;
}
