// The kernel's entry point: each workgroup shades one block, of any pass of any tile.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "raster/vulkan/shaders/layout.h"

#define SLOTS (BLOCK_PIXELS / SHADE_INVOCATIONS)

layout(constant_id = CONSTANT_FULL_KERNEL) const bool FULL_KERNEL = true;
layout(std430, binding = BINDING_ARENA) buffer Arena { uint arena[]; };
layout(push_constant) uniform List { int work_list; };

#include "raster/kernel/dialect.glsl"
#include "raster/kernel/shade.h"

layout(local_size_x = SHADE_INVOCATIONS) in;

void main()
{
    Address work = advance(work_list, gl_WorkGroupID.y * WORK_WORDS);
    if (gl_WorkGroupID.x >= load(work, WORK_BLOCK_COUNT))
        return;
    Address fields = load_int(work, WORK_PASS);
    Pass pass = {load_int(fields, PASS_CODE), advance(fields, PASS_BUFFERS),
                 load_int(fields, PASS_SLOTS), load_int(fields, PASS_STRIDE)};
    shade_block(pass, advance(load_int(work, WORK_BLOCKS), gl_WorkGroupID.x * BLOCK_WORDS));
}
