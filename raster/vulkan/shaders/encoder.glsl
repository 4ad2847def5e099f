/* What the three stages of the tile encoder share. Row y of a dispatch takes tile y of its list. */
#extension GL_EXT_control_flow_attributes : require

#include "raster/vulkan/shaders/layout.h"

#define INVOCATIONS ENCODER_INVOCATIONS

layout(local_size_x = INVOCATIONS) in;
layout(std430, binding = BINDING_ARENA) buffer Arena { uint arena[]; };
layout(push_constant) uniform List { uint tile_list; };

#define LANE gl_LocalInvocationIndex

/* The fields of this workgroup's tile. */
uint pixels, scratch, width, height;
bool may_code;

void load_tile()
{
    uint tile = tile_list + gl_WorkGroupID.y * TILE_WORDS;
    pixels = arena[tile + TILE_PIXELS];
    scratch = arena[tile + TILE_SCRATCH];
    width = arena[tile + TILE_WIDTH];
    height = arena[tile + TILE_HEIGHT];
    may_code = arena[tile + TILE_MAY_CODE] != 0u;
}

uint pixel_at(uint x, uint y)
{
    return arena[pixels + y * STRIP_STRIDE + x];
}

/* Of a section of the planar body. */
uint section_size(uint section)
{
    return arena[scratch + (section == 0u ? ENCODER_HEAD_BYTES : ENCODER_RESIDUAL_COUNT)];
}

uint section_byte(uint section, uint index)
{
    uint word = section == 0u ? ENCODER_HEAD + index / 4u : ENCODER_RESIDUALS + index;
    return arena[scratch + word] >> 8u * (section == 0u ? index % 4u : section - 1u) & 255u;
}

/*
 * A batch has too few workgroups to hide the wait for memory, and a compiler moves no load past an
 * atomic. So each long loop loads for several turns at once.
 */
#define TURNS_A_LOAD 8u

/* The bytes at `first`, `first + step` and so on. An index out of range gives some byte. */
uint[TURNS_A_LOAD] section_bytes(uint section, uint size, uint first, int step)
{
    uint bytes[TURNS_A_LOAD];
    [[unroll]] for (uint i = 0u; i < TURNS_A_LOAD; i++)
        bytes[i] = section_byte(section, min(first + i * uint(step), size - 1u));
    return bytes;
}

uint section_code(uint section)
{
    return scratch + ENCODER_CODES + section * CODE_WORDS;
}

uint section_streams(uint section)
{
    return scratch + ENCODER_STREAMS +
           (section == 0u ? 0u : ENCODER_HEAD_WORDS + (section - 1u) * ENCODER_PLANE_WORDS);
}

uint words_for(uint bytes)
{
    return (bytes + 3u) / 4u;
}

shared uint running_sums[INVOCATIONS];

/* Leaves in running_sums the sum of `value` over each invocation and those before it. */
void sum_up(uint value)
{
    running_sums[LANE] = value;
    barrier();
    [[unroll]] for (uint step = 1u; step < INVOCATIONS; step *= 2u) {
        value += LANE >= step ? running_sums[LANE - step] : 0u;
        barrier();
        running_sums[LANE] = value;
        barrier();
    }
}
