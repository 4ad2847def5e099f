// The last stage of the tile encoder. It writes a tile's body straight to host memory: coded, if
// the host could not make it much smaller, and otherwise plain. Neighbouring invocations write
// neighbouring words, so that they cross the bus in whole packets.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "raster/vulkan/shaders/encoder.glsl"

layout(std430, binding = BINDING_READBACK) writeonly buffer Readback { uint readback[]; };

/* By how many hundredths the coded body may be larger than the estimate of the host's. */
#define MAX_EXCESS 12u

/*
 * In the colour mode, zstd takes about this many tenths of a byte for each distinct pair of a
 * pixel and the one above it. That holds within a quarter on text, charts and maps.
 */
#define PAIR_COST 44u

uint mode;
bool coded;

bool is_coding_small_enough()
{
    uint bytes = arena[scratch + ENCODER_CODED_BYTES];
    uint on_host = mode == MODE_COLOR ? arena[scratch + ENCODER_PAIR_COUNT] * PAIR_COST / 10u
                                      : bytes - min(arena[scratch + ENCODER_MATCHED_BYTES], bytes);
    return 100u * bytes <= (100u + MAX_EXCESS) * on_host;
}

uint plain_size(uint section)
{
    uint stored_pixels = arena[scratch + ENCODER_ROW_COUNT] * width;
    if (mode == MODE_PLANAR)
        return section_size(section);
    if (mode == MODE_SOLID || section > 1u)
        return 0u;
    if (mode == MODE_PALETTE)
        return section == 0u ? section_size(0u) : stored_pixels;
    return section == 0u ? (height + 7u) / 8u : 4u * stored_pixels;
}

uint pixel_in_band_order(uint index)
{
    uint band = arena[scratch + ENCODER_BANDS + min(index / width, 255u)];
    uint rows = (band >> 8 & 255u) + 1u;
    index -= (band >> 16) * width;
    return pixel_at(min(index / rows, width - 1u), (band & 255u) + index % rows);
}

uint palette_index(uint color)
{
    uint index = 0u;
    [[unroll]] for (uint step = 128u; step > 0u; step /= 2u)
        index += arena[scratch + ENCODER_PALETTE + index + step - 1u] < color ? step : 0u;
    return index;
}

uint plain_word(uint section, uint index)
{
    if (section == 0u)
        return arena[scratch + ENCODER_HEAD + index];
    if (mode == MODE_COLOR)
        return pixel_in_band_order(index);
    uint word = 0u;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        uint value = mode == MODE_PALETTE ? palette_index(pixel_in_band_order(4u * index + i))
                                          : section_byte(section, 4u * index + i);
        word |= value << 8u * i;
    }
    return word;
}

/* Returns the number of words. */
uint emit_section(uint section, uint to)
{
    uint code = section_code(section);
    uint kind = coded ? arena[code + CODE_KIND] : KIND_PLAIN;
    uint count = kind == KIND_PLAIN ? words_for(plain_size(section)) : 0u;
    [[unroll]] for (uint stream = 0u; stream < HUFFMAN_STREAMS; stream++)
        count += kind == KIND_HUFFMAN ? words_for(arena[code + CODE_STREAM_BYTES + stream]) : 0u;
    for (uint i = gl_GlobalInvocationID.x; i < count; i += EMIT_WORKGROUPS * INVOCATIONS) {
        if (kind == KIND_HUFFMAN)
            readback[to + i] = arena[section_streams(section) + i];
        else
            readback[to + i] = plain_word(section, i);
    }
    return count;
}

uint header_word(uint index)
{
    if (index >= BODY_CODES)
        return arena[scratch + ENCODER_CODES + index - BODY_CODES];
    if (index >= BODY_SIZES)
        return plain_size(index - BODY_SIZES);
    return index == BODY_MODE ? mode : index == BODY_COLOR ? pixel_at(0u, 0u) : uint(coded);
}

void main()
{
    load_tile();
    mode = arena[scratch + ENCODER_MODE];
    coded = may_code && mode >= MODE_COLOR && is_coding_small_enough();
    mode = coded ? MODE_PLANAR : mode;

    uint body = arena[tile_list + gl_WorkGroupID.y * TILE_WORDS + TILE_BODY];
    if (gl_GlobalInvocationID.x < (coded ? BODY_CODES + SECTIONS * CODE_WORDS : BODY_CODES))
        readback[body + LANE] = header_word(LANE);
    uint to = body + BODY_DATA;
    for (uint section = 0u; section < SECTIONS; section++)
        to += emit_section(section, to);
}
