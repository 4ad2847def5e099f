// The first stage of the tile encoder. One workgroup chooses a tile's mode, just as the host's
// encoder would, and works out its head, and its palette or its residuals.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "raster/vulkan/shaders/encoder.glsl"

#define FUNCTION
#define min_channels min
#define max_channels max
#include "codec/tile/body/transform.h"

#define ROW_WORDS 8u /* of a bit for each pixel */
#define MAX_COLORS 256u
#define COLOR_SLOT_BITS 10
#define COLOR_SLOTS (1u << COLOR_SLOT_BITS)
#define MAX_PROBES 32u
#define PAIR_BITS 14
#define PAIR_WORDS ((1u << PAIR_BITS) / 32u)

shared uint stored_rows[ROW_WORDS];
shared uint has_residual[256u * ROW_WORDS];
shared int smoothness;

/* An open hash table of colours XOR the first pixel's, which leaves 0 for a free slot. */
shared uint color_slots[COLOR_SLOTS];
shared uint other_colors;

/* A bit for each hash of a pixel with the one above it, to estimate how many such pairs differ. */
shared uint pairs[PAIR_WORDS];

void clear_shared()
{
    [[unroll]] for (uint i = 0u; i < ROW_WORDS; i++)
        has_residual[i * INVOCATIONS + LANE] = 0u;
    [[unroll]] for (uint i = 0u; i < COLOR_SLOTS; i += INVOCATIONS)
        color_slots[i + LANE] = 0u;
    [[unroll]] for (uint i = 0u; i < PAIR_WORDS; i += INVOCATIONS)
        pairs[i + LANE] = 0u;
    if (LANE < ROW_WORDS)
        stored_rows[LANE] = LANE == 0u ? 1u : 0u;
    if (LANE == 0u) {
        smoothness = 0;
        other_colors = 0u;
    }
}

uvec4 channels_of(uint pixel)
{
    return uvec4(pixel) >> uvec4(0u, 8u, 16u, 24u) & 255u;
}

uint residual_of(uint pixel, uint left, uint above, uint corner)
{
    uvec4 miss = channels_of(pixel) -
                 PREDICT(channels_of(left), channels_of(above), channels_of(corner));
    miss = (miss & 255u) << uvec4(0u, 8u, 16u, 24u);
    return miss.r | miss.g | miss.b | miss.a;
}

/* Gives up on a palette if it takes too many probes, so that the loop is short for any input. */
void note_color(uint key)
{
    uint slot = key * 0x9e3779b1u >> (32 - COLOR_SLOT_BITS);
    for (uint probes = 0u; probes < MAX_PROBES; probes++) {
        uint held = atomicCompSwap(color_slots[(slot + probes) % COLOR_SLOTS], 0u, key);
        if (held == 0u)
            atomicAdd(other_colors, 1u);
        if (held == 0u || held == key)
            return;
    }
    atomicMax(other_colors, MAX_COLORS);
}

void note_pair(uint pixel, uint above)
{
    uint hash = (pixel * 0x9e3779b1u ^ above ^ above >> 15) * 0x85ebca6bu >> (32 - PAIR_BITS);
    atomicOr(pairs[hash / 32u], 1u << hash % 32u);
}

/* Walks down a column, and loads its pixels and their left neighbours a few rows ahead. */
struct Column {
    uint pixel, left, above, corner;
    uvec4 pixels, lefts;           /* of this group of four rows */
    uvec4 next_pixels, next_lefts; /* of the next */
};

uvec4 four_rows(uint x, uint top)
{
    uvec4 y = min(top + uvec4(0u, 1u, 2u, 3u), height - 1u);
    return uvec4(pixel_at(x, y.x), pixel_at(x, y.y), pixel_at(x, y.z), pixel_at(x, y.w));
}

void load_ahead(inout Column column, uint x, uint top)
{
    column.pixels = column.next_pixels;
    column.lefts = column.next_lefts;
    column.next_pixels = four_rows(x, top);
    column.next_lefts = four_rows(max(x, 1u) - 1u, top);
}

Column begin_column(uint x)
{
    Column column = Column(0u, 0u, 0u, 0u, uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u));
    load_ahead(column, x, 0u);
    return column;
}

void step_down(inout Column column, uint x, uint row_in_group)
{
    column.above = column.pixel;
    column.corner = column.left;
    column.pixel = column.pixels[row_in_group];
    column.left = x > 0u ? column.lefts[row_in_group] : 0u;
}

void scan_pixel(Column column, uint x, uint y, uint first)
{
    uint pixel = column.pixel;
    if (y == 0u || pixel != column.above) {
        atomicOr(stored_rows[y / 32u], 1u << y % 32u);
        note_pair(pixel, column.above);
        if (pixel != first && (x == 0u || pixel != column.left) && other_colors < MAX_COLORS)
            note_color(pixel ^ first);
    }
    if (residual_of(pixel, column.left, column.above, column.corner) != 0u)
        atomicOr(has_residual[y * ROW_WORDS + x / 32u], 1u << x % 32u);
}

void scan_column(uint x)
{
    uint first = pixel_at(0u, 0u);
    int column_smoothness = 0;
    Column column = begin_column(x);
    for (uint top = 0u; top < height; top += 4u) {
        load_ahead(column, x, top + 4u);
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            step_down(column, x, i);
            if (top + i < height)
                scan_pixel(column, x, top + i, first);
            if (top + i < height && (top + i) % SMOOTHNESS_ROW_STEP == 0u && x > 0u)
                column_smoothness += smoothness_of(column.pixel, column.left);
        }
    }
    atomicAdd(smoothness, column_smoothness);
}

bool is_stored(uint y)
{
    return y < height && (stored_rows[y / 32u] >> y % 32u & 1u) != 0u;
}

/* The scratch memory starts as zeros. */
void put_head_byte(uint index, uint value)
{
    atomicOr(arena[scratch + ENCODER_HEAD + index / 4u], (value & 255u) << 8u * (index % 4u));
}

/* The residuals in row `y` to the left of `x`. */
uint residuals_before(uint x, uint y)
{
    uint count = 0u;
    [[unroll]] for (uint i = 0u; i < ROW_WORDS; i++) {
        uint bits = x >= 32u * i + 32u ? ~0u : x > 32u * i ? (1u << x % 32u) - 1u : 0u;
        count += uint(bitCount(has_residual[y * ROW_WORDS + i] & bits));
    }
    return count;
}

/* Counts of rows and of residuals are summed in one word. */
#define ONE_ROW (1u << 20)

uint sum_before(uint y)
{
    return y > 0u ? running_sums[y - 1u] : 0u;
}

void describe_band(uint y)
{
    uint top = y;
    uint bottom = y;
    while (top > 0u && is_stored(top - 1u))
        top--;
    while (is_stored(bottom + 1u))
        bottom++;
    arena[scratch + ENCODER_BANDS + sum_before(y) / ONE_ROW] =
        top | (bottom - top) << 8 | (sum_before(top) / ONE_ROW) << 16;
}

void write_residuals(uint x)
{
    Column column = begin_column(x);
    for (uint top = 0u; top < height; top += 4u) {
        load_ahead(column, x, top + 4u);
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            step_down(column, x, i);
            uint y = top + i;
            uint residual = residual_of(column.pixel, column.left, column.above, column.corner);
            uint index = sum_before(y) % ONE_ROW + residuals_before(x, y);
            if (y < height && residual != 0u)
                arena[scratch + ENCODER_RESIDUALS + index] = decorrelate(residual);
        }
    }
}

/* Both return the size of the head. */
uint write_planar(uint mask_bytes, uint row_count)
{
    uint row_bytes = (width + 7u) / 8u;
    uint start = mask_bytes + sum_before(LANE) / ONE_ROW * row_bytes;
    for (uint i = 0u; i < row_bytes && is_stored(LANE); i++)
        put_head_byte(start + i, has_residual[LANE * ROW_WORDS + i / 4u] >> 8u * (i % 4u));
    if (LANE < width)
        write_residuals(LANE);
    return mask_bytes + row_count * row_bytes;
}

/* The bitmap is of no more use, so it holds the colours: first as they were found, then sorted. */
uint write_palette(uint mask_bytes, uint count)
{
    uint first = pixel_at(0u, 0u);
    if (LANE == 0u) {
        has_residual[0] = first;
        other_colors = 0u;
        put_head_byte(mask_bytes, count - 1u);
    }
    barrier();
    [[unroll]] for (uint i = 0u; i < COLOR_SLOTS; i += INVOCATIONS) {
        if (color_slots[i + LANE] != 0u)
            has_residual[1u + atomicAdd(other_colors, 1u)] = color_slots[i + LANE] ^ first;
    }
    barrier();
    uint rank = 0u;
    for (uint i = 0u; i < count; i++)
        rank += uint(has_residual[i] < has_residual[LANE]);
    if (LANE < count)
        has_residual[MAX_COLORS + rank] = has_residual[LANE];
    barrier();

    uint color = LANE < count ? has_residual[MAX_COLORS + LANE] : ~0u;
    uint before = LANE > 0u ? has_residual[MAX_COLORS + LANE - 1u] : 0u;
    arena[scratch + ENCODER_PALETTE + LANE] = color;
    uvec4 change = channels_of(color) - channels_of(before);
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        if (LANE < count)
            put_head_byte(mask_bytes + 1u + 4u * LANE + i, change[i]);
    }
    return mask_bytes + 1u + 4u * count;
}

void count_pairs()
{
    uint count = 0u;
    [[unroll]] for (uint i = 0u; i < PAIR_WORDS; i += INVOCATIONS)
        count += uint(bitCount(pairs[i + LANE]));
    sum_up(count);
    /* Linear counting allows for the pairs that share a bit. */
    float bits = float(1u << PAIR_BITS);
    float clear = max(bits - float(running_sums[INVOCATIONS - 1u]), 1.0);
    if (LANE == 0u)
        arena[scratch + ENCODER_PAIR_COUNT] = uint(bits * log(bits / clear));
    barrier();
}

void main()
{
    load_tile();
    clear_shared();
    barrier();
    if (LANE < width)
        scan_column(LANE);
    barrier();
    uint color_count = other_colors + 1u;
    count_pairs();

    sum_up((is_stored(LANE) ? ONE_ROW : 0u) + residuals_before(256u, LANE));
    uint row_count = running_sums[INVOCATIONS - 1u] / ONE_ROW;
    uint mode = color_count == 1u                                  ? MODE_SOLID
                : color_count <= MAX_COLORS                        ? MODE_PALETTE
                : PREFERS_PLANAR(row_count < height, smoothness) ? MODE_PLANAR
                                                                   : MODE_COLOR;
    if (is_stored(LANE) && mode != MODE_PLANAR)
        describe_band(LANE);
    if (LANE < height && !is_stored(LANE))
        put_head_byte(LANE / 8u, 1u << LANE % 8u);

    /* A tile of the colour mode may yet go as planar, if that is nearly as small. */
    uint mask_bytes = (height + 7u) / 8u;
    uint head_bytes;
    if (color_count <= MAX_COLORS)
        head_bytes = write_palette(mask_bytes, color_count);
    else
        head_bytes = write_planar(mask_bytes, row_count);
    if (LANE == 0u) {
        arena[scratch + ENCODER_MODE] = mode;
        arena[scratch + ENCODER_ROW_COUNT] = row_count;
        arena[scratch + ENCODER_HEAD_BYTES] = head_bytes;
        arena[scratch + ENCODER_RESIDUAL_COUNT] = running_sums[INVOCATIONS - 1u] % ONE_ROW;
    }
}
