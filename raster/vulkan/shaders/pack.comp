// Writes finished pixels straight to host memory, less the blocks that are solid or unchanged.
// Workgroup (x, y) takes block x of strip y. Neighbouring invocations write neighbouring words, so
// that they cross the bus in whole packets.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require

#include "raster/vulkan/shaders/layout.h"

#define INVOCATIONS PACK_INVOCATIONS
#define SHARE (BLOCK_PIXELS / INVOCATIONS)

layout(local_size_x = INVOCATIONS) in;
layout(std430, binding = BINDING_ARENA) readonly buffer Arena { uint arena[]; };
layout(std430, binding = BINDING_READBACK) writeonly buffer Readback { uint readback[]; };
layout(push_constant) uniform List { uint strip_list; };

const uint VARIED = 1u;
const uint CHANGED = 2u;
shared uint block_flags;

uint load_pixel(uint strip, uint index)
{
    uint corner = strip + gl_WorkGroupID.x * BLOCK_SIZE;
    return arena[corner + index / BLOCK_SIZE * STRIP_STRIDE + index % BLOCK_SIZE];
}

void main()
{
    uint strip = strip_list + gl_WorkGroupID.y * STRIP_WORDS;
    uint after = arena[strip + STRIP_AFTER];
    uint before = arena[strip + STRIP_BEFORE];
    if (gl_LocalInvocationIndex == 0u)
        block_flags = 0u;
    barrier();

    uint color = load_pixel(after, 0u);
    uint pixels[SHARE];
    uint found = 0u;
    [[unroll]] for (uint i = 0u; i < SHARE; i++) {
        uint index = i * INVOCATIONS + gl_LocalInvocationIndex;
        pixels[i] = load_pixel(after, index);
        if (pixels[i] != color)
            found |= VARIED;
        if (before == NO_ADDRESS || pixels[i] != load_pixel(before, index))
            found |= CHANGED;
    }
    atomicOr(block_flags, found);
    barrier();

    uint state = (block_flags & CHANGED) == 0u  ? STATE_UNCHANGED
                 : (block_flags & VARIED) == 0u ? STATE_SOLID
                                             : STATE_MIXED;
    uint output_strip = READBACK_STRIPS + gl_WorkGroupID.y * PACKED_WORDS;
    if (gl_LocalInvocationIndex == 0u) {
        readback[output_strip + PACKED_STATES + gl_WorkGroupID.x] = state;
        readback[output_strip + PACKED_COLORS + gl_WorkGroupID.x] = color;
    }
    if (state == STATE_MIXED) {
        uint block = output_strip + PACKED_PIXELS + gl_WorkGroupID.x * BLOCK_PIXELS;
        [[unroll]] for (uint i = 0u; i < SHARE; i++)
            readback[block + i * INVOCATIONS + gl_LocalInvocationIndex] = pixels[i];
    }
}
