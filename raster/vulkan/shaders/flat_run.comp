// Draws a flat run. Each workgroup takes one block: its invocations look through the run's items
// together, and then draw those that reach the block, in order.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "raster/kernel/run_layout.h"
#include "raster/vulkan/shaders/layout.h"

#define SLOTS (BLOCK_PIXELS / RUN_INVOCATIONS)
#define LANE int(gl_LocalInvocationIndex)

layout(local_size_x = RUN_INVOCATIONS) in;
layout(std430, binding = BINDING_ARENA) buffer Arena { uint arena[]; };
layout(push_constant) uniform List { int work_list; };

#include "raster/kernel/dialect.glsl"

#include "raster/kernel/cover.h"
#include "raster/kernel/run_item.h"

/* Of a set with a bit for each invocation, which is not empty. */
int take_first_lane(inout uvec2 lanes)
{
    bool low = lanes.x != 0u;
    int lane = low ? findLSB(lanes.x) : 32 + findLSB(lanes.y);
    lanes &= lanes - (low ? uvec2(1u, 0u) : uvec2(0u, 1u));
    return lane;
}

#include "raster/vulkan/shaders/scan.glsl"

shared uvec4 items[RUN_INVOCATIONS];
shared uint reaching[2][RUN_INVOCATIONS / 32]; /* as near_edges */

uint pixels[SLOTS];
uint clip[SLOTS];

void draw_item(Item item, Address payloads, ivec2 block)
{
    BlockItem part = item_in_block(item, block.x, block.y);
    Command command = Command(payloads, 0, 0, block.x * BLOCK_SIZE, block.y * BLOCK_SIZE,
                              part.first_row, part.end_row, item.flags, item.color, part.a, part.b);
    uint coverage[SLOTS];
    if (item.op == OP_COVER_RECT) {
        cover_rect(command, pixels, coverage);
    } else if (item.op == OP_COVER_CIRCLE) {
        cover_circle(command, pixels, coverage);
    } else if (item.op == OP_COVER_RRECT) {
        cover_rrect(command, pixels, coverage);
    } else if (item.op == OP_COVER_SCAN) {
        cover_scan(command, pixels, coverage);
    } else {
        Window window = open_edges(command);
        if (has_style(window, EDGES_HAIRLINE))
            scan_hairlines(window, coverage);
        else
            scan_fill(window, coverage);
    }
    FOR_ROWS (slot, part.first_row, part.end_row)
        pixels[slot] = color_over(item.color, multiply_bytes(coverage[slot], clip[slot]), pixels[slot]);
}

void draw_items(Address run, Address payloads, ivec2 block)
{
    int count = load_int(run, RUN_ITEM_COUNT);
    Address list = advance(payloads, load(run, RUN_ITEMS));
    for (int first = 0, turn = 0; first < count; first += RUN_INVOCATIONS, turn ^= 1) {
        Address own = advance(list, (first + LANE) * ITEM_WORDS);
        if (first + LANE < count &&
            reaches_block(make_item(load(own, 0), 0u, 0u, 0u), block.x, block.y)) {
            items[LANE] = uvec4(load(own, 0), load(own, 1), load(own, 2), load(own, 3));
            atomicOr(reaching[turn][LANE / 32], 1u << LANE % 32);
        }
        barrier();
        uvec2 lanes = uvec2(reaching[turn][0], reaching[turn][1]);
        while (lanes != uvec2(0u)) {
            uvec4 item = items[take_first_lane(lanes)];
            draw_item(make_item(item.x, item.y, item.z, item.w), payloads, block);
        }
        barrier();
        if (LANE < RUN_INVOCATIONS / 32)
            reaching[turn][LANE] = 0u;
    }
}

void main()
{
    Address work = advance(work_list, gl_WorkGroupID.y * WORK_WORDS);
    if (gl_WorkGroupID.x >= load(work, WORK_BLOCK_COUNT))
        return;
    Address fields = load_int(work, WORK_PASS);
    Address run = load_int(work, WORK_BLOCKS);
    Buffers buffers = advance(fields, PASS_BUFFERS);
    int corner = load_int(run, RUN_CORNER);
    int columns = load_int(run, RUN_COLUMNS);
    ivec2 block = ivec2((corner & 0xffff) + int(gl_WorkGroupID.x) % columns,
                        (corner >> 16) + int(gl_WorkGroupID.x) / columns);

    int row = (block.y * BLOCK_SIZE + slot_row(0)) * load_int(fields, PASS_STRIDE) +
              block.x * BLOCK_SIZE;
    int scissor = load_int(run, RUN_SCISSOR);
    Address target = buffer_address(buffers, 0);
    FOR_EACH_SLOT (slot) {
        int x = block.x * BLOCK_SIZE + slot_columns(slot);
        clip[slot] = x >= (scissor & 0xffff) && x < scissor >> 16 ? 255u : 0u;
        if (load(run, RUN_HAS_MASK) != 0u)
            clip[slot] &= load_row(buffer_address(buffers, RUN_MASK_BUFFER), row, slot) >> 24;
        pixels[slot] = load(run, RUN_LOADS) != 0u ? load_row(target, row, slot)
                                                  : load(run, RUN_BACKGROUND);
    }
    clear_scanner();
    if (LANE < 2 * RUN_INVOCATIONS / 32)
        reaching[LANE % 2][LANE / 2] = 0u;
    barrier();

    draw_items(run, buffer_address(buffers, RUN_ITEM_BUFFER), block);
    FOR_EACH_SLOT (slot)
        store_row(target, row, slot, pixels[slot]);
}
