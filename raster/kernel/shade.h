/*
 * The kernel: runs one block's commands. Written in what C and GLSL have in common, on top of a
 * dialect header that the includer chooses.
 *
 * With FULL_KERNEL false it leaves out what few passes use, which makes it quicker on a GPU.
 */
#ifndef PAINTWIRE_KERNEL_SHADE_H
#define PAINTWIRE_KERNEL_SHADE_H

#include "raster/kernel/blend.h"
#include "raster/kernel/color_filter.h"
#include "raster/kernel/cover.h"
#include "raster/kernel/filters/lighting.h"
#include "raster/kernel/filters/turbulence.h"
#include "raster/kernel/filters/window.h"
#include "raster/kernel/gradient.h"
#include "raster/kernel/image.h"

#define REGISTERS INOUT Word pixels[SLOTS], INOUT Word coverage[SLOTS], INOUT Word source[SLOTS]

/* Where a slot of the block keeps this row. Each pixel is only ever read by its own lane. */
FUNCTION int saved_row(uint saved, int slot)
{
    return INT(saved) * BLOCK_PIXELS + slot_row(slot) * BLOCK_SIZE;
}

FUNCTION Word clip_by_slot(Command command, uint saved, int slot, Word amount)
{
    if (saved == NO_SLOT)
        return amount;
    return multiply_bytes(amount, load_row(command.slots, saved_row(saved, slot), slot));
}

FUNCTION void apply_clip(Command command, INOUT Word coverage[SLOTS])
{
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Mask inside = within_columns(slot_columns(slot), command.b & 255U, command.b >> 8);
        Word amount = has_flag(command, FLAG_WHOLE) ? words(255U) : coverage[slot];
        coverage[slot] = keep_where(inside, clip_by_slot(command, command.a, slot, amount));
    }
}

/* Outside the command's rows the shape covers nothing. */
FUNCTION void store_clip(Command command, Word coverage[SLOTS])
{
    uint flip = has_flag(command, FLAG_INVERSE) ? 255U : 0U;
    FOR_EACH_SLOT (slot) {
        bool covered = slot_row(slot) >= command.first_row && slot_row(slot) < command.end_row;
        Word amount = (covered ? coverage[slot] : words(0U)) ^ flip;
        store_row(command.slots, saved_row(command.a, slot), slot,
                  clip_by_slot(command, command.b, slot, amount));
    }
}

FUNCTION void begin_layer(Command command, INOUT Word pixels[SLOTS])
{
    FOR_EACH_SLOT (slot) {
        store_row(command.slots, saved_row(command.a, slot), slot, pixels[slot]);
        pixels[slot] = words(0U);
    }
}

FUNCTION void end_layer(Command command, INOUT Word pixels[SLOTS], INOUT Word source[SLOTS])
{
    FOR_EACH_SLOT (slot) {
        source[slot] = pixels[slot];
        pixels[slot] = load_row(command.slots, saved_row(command.a, slot), slot);
    }
}

FUNCTION void source_color(Command command, INOUT Word source[SLOTS])
{
    FOR_ROWS (slot, command.first_row, command.end_row)
        source[slot] = words(command.color);
}

FUNCTION void run_rare_command(uint op, Command command, REGISTERS)
{
    switch (op) {
    case OP_SOURCE_VERTICES:
        source_vertices(command, source);
        break;
    case OP_SOURCE_BLUR:
        source_blur(command, source);
        break;
    case OP_SOURCE_DILATE:
        source_dilate(command, source);
        break;
    case OP_SOURCE_CONVOLVE:
        source_convolve(command, source);
        break;
    case OP_SOURCE_DISPLACE:
        source_displace(command, source);
        break;
    case OP_SOURCE_TURBULENCE:
        source_turbulence(command, source);
        break;
    case OP_SOURCE_LIGHTING:
        source_lighting(command, source);
        break;
    case OP_FILTER_COLOR:
        filter_color(command, source);
        break;
    case OP_BLEND_MODE:
        blend_mode(command, pixels, coverage, source);
        break;
    default:
        blend_arithmetic(command, pixels, coverage, source);
        break;
    }
}

FUNCTION void run_command(uint op, Command command, REGISTERS)
{
    switch (op) {
    case OP_COVER_RECT:
        cover_rect(command, pixels, coverage);
        break;
    case OP_COVER_MASK:
        cover_mask(command, pixels, coverage);
        break;
    case OP_COVER_SCAN:
        cover_scan(command, pixels, coverage);
        break;
    case OP_COVER_CIRCLE:
        cover_circle(command, pixels, coverage);
        break;
    case OP_COVER_RRECT:
        cover_rrect(command, pixels, coverage);
        break;

    case OP_COVER_BLURRED_BANDS:
        cover_blurred_bands(command, pixels, coverage);
        break;
    case OP_COVER_BLURRED_RRECT:
        cover_blurred_rrect(command, pixels, coverage);
        break;
    case OP_COVER_BY_SOURCE:
        cover_by_source(command, coverage, source);
        break;
    case OP_CLIP:
        apply_clip(command, coverage);
        break;
    case OP_STORE_CLIP:
        store_clip(command, coverage);
        break;
    case OP_BEGIN_LAYER:
        begin_layer(command, pixels);
        break;
    case OP_END_LAYER:
        end_layer(command, pixels, source);
        break;
    case OP_SOURCE_COLOR:
        source_color(command, source);
        break;
    case OP_SOURCE_GRADIENT:
        source_gradient(command, source);
        break;
    case OP_SOURCE_IMAGE:
        source_image(command, source);
        break;
    case OP_SOURCE_COPY:
        source_copy(command, source);
        break;
    case OP_BLEND_COLOR:
        blend_color(command, pixels, coverage);
        break;
    case OP_BLEND_SOURCE:
        blend_source(command, pixels, coverage, source);
        break;
    case OP_BLEND_REPLACE:
        blend_replace(command, pixels, coverage, source);
        break;
    default:
        if (FULL_KERNEL)
            run_rare_command(op, command, pixels, coverage, source);
        break;
    }
}

FUNCTION void run_commands(Command command, Address next, uint count, INOUT Word pixels[SLOTS])
{
    Word coverage[SLOTS];
    Word source[SLOTS];
    for (uint i = 0U; i < count; i++) {
        uint header = load(next, 0);
        command.first_row = INT((header >> 8) & 255U);
        command.end_row = INT((header >> 16) & 255U);
        command.flags = header >> 24;
        command.color = load(next, 1);
        command.a = load(next, 2);
        command.b = load(next, 3);
        run_command(header & 255U, command, pixels, coverage, source);
        next = advance(next, COMMAND_WORDS);
    }
}

/* If these were inlined, GCC would work out all of the rows' addresses first, and spill them. */
LARGE_FUNCTION void fill_block(Address target, int stride, uint color)
{
    FOR_EACH_SLOT (slot)
        store_row(target, slot_row(slot) * stride, slot, words(color));
}

LARGE_FUNCTION void load_block(Address target, int stride, INOUT Word pixels[SLOTS])
{
    FOR_EACH_SLOT (slot)
        pixels[slot] = load_row(target, slot_row(slot) * stride, slot);
}

LARGE_FUNCTION void store_block(Address target, int stride, Word pixels[SLOTS])
{
    FOR_EACH_SLOT (slot)
        store_row(target, slot_row(slot) * stride, slot, pixels[slot]);
}

/* `block` is the address of the block's BLOCK_ words. */
FUNCTION void shade_block(Pass pass, Address block)
{
    uint position = load(block, BLOCK_POSITION);
    Command command = {pass.code,
                       pass.buffers,
                       advance(pass.slots, load(block, BLOCK_SLOTS) * UINT(BLOCK_PIXELS)),
                       INT(position & 0xffffU),
                       INT(position >> 16),
                       0,
                       0,
                       0U,
                       0U,
                       0U,
                       0U};
    Address target =
        advance(buffer_address(pass.buffers, 0), command.top * pass.stride + command.left);
    uint count = load(block, BLOCK_COMMAND_COUNT);
    uint background = load(block, BLOCK_BACKGROUND);
    if (count == 0U) {
        fill_block(target, pass.stride, background);
        return;
    }

    Word pixels[SLOTS];
    if (load(block, BLOCK_LOADS) != 0U) {
        load_block(target, pass.stride, pixels);
    } else {
        FOR_EACH_SLOT (slot)
            pixels[slot] = words(background);
    }
    run_commands(command, advance(pass.code, load(block, BLOCK_COMMANDS)), count, pixels);
    store_block(target, pass.stride, pixels);
}

#endif
