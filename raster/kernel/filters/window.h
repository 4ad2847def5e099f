/* Sources that read a neighbourhood of each pixel from an earlier pass: the image filters. */
#ifndef PAINTWIRE_KERNEL_WINDOW_H
#define PAINTWIRE_KERNEL_WINDOW_H

#include "raster/kernel/base/state.h"

/* Prepare sees to it that the buffer holds every pixel that is read. */
STRUCT(Window)
{
    Address pixels;
    int corner; /* the index of the pixel under the block's corner */
    int stride;
};

FUNCTION Window open_window(Command command)
{
    Address payload = payload_of(command);
    int stride = load_int(payload, WINDOW_STRIDE);
    Window window = {buffer_address(command.buffers, load(payload, WINDOW_BUFFER)),
                     load_int(payload, WINDOW_OFFSET) + command.top * stride + command.left,
                     stride};
    return window;
}

FUNCTION Word read_window(Window window, int slot, int offset)
{
    return load_row(window.pixels, window.corner + slot_row(slot) * window.stride + offset, slot);
}

FUNCTION void source_copy(Command command, INOUT Word source[SLOTS])
{
    Window window = open_window(command);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        prefetch_right(window.pixels, window.corner + slot_row(slot) * window.stride);
        source[slot] = read_window(window, slot, 0);
    }
}

LARGE_FUNCTION void source_blur(Command command, INOUT Word source[SLOTS])
{
    Window window = open_window(command);
    Address taps = payload_of(command);
    int spacing = load_int(taps, TAPS_STEP);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Word center = read_window(window, slot, 0);
        uint weight = pair_factor(load(taps, TAPS_WEIGHTS));
        Word low = multiply_pair(center & PAIR_MASK, weight) + 0x00800080U;
        Word high = multiply_pair(high_pair(center), weight) + 0x00800080U;
        for (int tap = 1; tap <= INT(command.b); tap++) {
            Word before = read_window(window, slot, -tap * spacing);
            Word after = read_window(window, slot, tap * spacing);
            weight = pair_factor(load(taps, TAPS_WEIGHTS + tap));
            low += multiply_pair((before & PAIR_MASK) + (after & PAIR_MASK), weight);
            high += multiply_pair(high_pair(before) + high_pair(after), weight);
        }
        source[slot] = high_pair(low) | (high & ~PAIR_MASK);
    }
}

LARGE_FUNCTION void source_dilate(Command command, INOUT Word source[SLOTS])
{
    Window window = open_window(command);
    int spacing = load_int(payload_of(command), TAPS_STEP);
    uint flip = has_flag(command, FLAG_INVERSE) ? 0xffffffffU : 0U;
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Word sides = max_bytes(read_window(window, slot, -spacing) ^ flip,
                               read_window(window, slot, spacing) ^ flip);
        source[slot] = max_bytes(sides, read_window(window, slot, 0) ^ flip) ^ flip;
    }
}

LARGE_FUNCTION void source_convolve(Command command, INOUT Word source[SLOTS])
{
    Window window = open_window(command);
    Address payload = payload_of(command);
    int width = INT(command.b & 0xffffU);
    int center = load_int(payload, CONVOLVE_CENTER);
    Float bias = floats(load_float(payload, CONVOLVE_BIAS));
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Color sum = make_color(bias, bias, bias, bias);
        for (int y = 0; y < INT(command.b >> 16); y++) {
            for (int x = 0; x < width; x++) {
                Color tap = unpack_pixel(read_window(window, slot, y * window.stride + x - center));
                if (has_flag(command, FLAG_STRAIGHT))
                    tap = unpremultiply(tap);
                float weight = load_float(payload, CONVOLVE_WEIGHTS + y * width + x);
                sum = add_scaled(sum, tap, floats(weight));
            }
        }
        if (has_flag(command, FLAG_STRAIGHT)) {
            sum.alpha = unpack_pixel(read_window(window, slot, 0)).alpha;
            sum = premultiply(sum);
        }
        source[slot] = pack_pixel(sum);
    }
}

/* Whole pixels. The bias decides ties the same way whatever the precision of the division. */
FUNCTION Int displacement(Word map, uint channel, float scale)
{
    Float amount = to_float((map >> (8U * channel)) & 255U);
    Float whole = channel == 3U ? floats(255.0F) : max(to_float(map >> 24), 1.0F);
    return floor_to_int((min(amount / whole, 1.0F) - 0.5F) * scale + 0.4997F);
}

LARGE_FUNCTION void source_displace(Command command, INOUT Word source[SLOTS])
{
    Window window = open_window(command);
    Address payload = payload_of(command);
    uint channels = load(payload, DISPLACE_CHANNELS);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Int x = displacement(source[slot], channels & 3U, load_float(payload, DISPLACE_SCALE_X));
        Int y = displacement(source[slot], channels >> 8, load_float(payload, DISPLACE_SCALE_Y));
        source[slot] = gather(window.pixels, (y + slot_row(slot)) * window.stride + x +
                                                 slot_columns(slot) + window.corner);
    }
}

#endif
