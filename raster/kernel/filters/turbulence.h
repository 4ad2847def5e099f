/* The source of SVG's feTurbulence: octaves of Perlin noise, one for each channel. */
#ifndef PAINTWIRE_KERNEL_TURBULENCE_H
#define PAINTWIRE_KERNEL_TURBULENCE_H

#include "raster/kernel/base/state.h"

/* Keeps a lattice coordinate within an Int. */
#define MAX_LATTICE 1e9F

/* Where a point lies between two lines of the lattice. */
STRUCT(Span)
{
    Int before, after;
    Float fraction, weight;
};

/* A stitched lattice starts again after `period` lines. */
FUNCTION Span lattice_span(Float position, int period)
{
    position = clamp(position, -MAX_LATTICE, MAX_LATTICE);
    Int line = floor_to_int(position);
    Float t = position - to_float(line);
    Span span = {line - select_int(line >= period, period, 0),
                 line + 1 - select_int(line + 1 >= period, period, 0), t,
                 t * t * (3.0F - 2.0F * t)};
    return span;
}

FUNCTION Float along_gradient(Address gradients, Int index, Float x, Float y)
{
    Word gradient = gather(gradients, index & (LATTICE_SIZE - 1));
    return (to_float(gradient & 0xffffU) * (2.0F / 65535.0F) - 1.0F) * x +
           (to_float(gradient >> 16) * (2.0F / 65535.0F) - 1.0F) * y;
}

FUNCTION Float noise_row(Address gradients, Span x, Int row, Float y)
{
    Float left = along_gradient(gradients, x.before + row, x.fraction, y);
    Float right = along_gradient(gradients, x.after + row, x.fraction - 1.0F, y);
    return left + (right - left) * x.weight;
}

FUNCTION Float channel_noise(Command command, int channel, Span x, Span y)
{
    Address gradients = advance(payload_of(command), NOISE_GRADIENTS + channel * LATTICE_SIZE);
    Float top = noise_row(gradients, x, y.before, y.fraction);
    Float bottom = noise_row(gradients, x, y.after, y.fraction - 1.0F);
    Float value = top + (bottom - top) * y.weight;
    return has_flag(command, FLAG_FRACTAL) ? 0.5F * value : abs(value);
}

LARGE_FUNCTION void source_turbulence(Command command, INOUT Word source[SLOTS])
{
    Address payload = payload_of(command);
    Address shuffle = advance(payload, NOISE_SHUFFLE);
    Float middle = floats(has_flag(command, FLAG_FRACTAL) ? 0.5F : 0.0F);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Point point = map_upright(load_matrix(payload), pixel_center(command, slot));
        Color sum = make_color(middle, middle, middle, middle);
        for (int octave = 0; octave < INT(command.b); octave++) {
            float scale = FLOAT(1 << octave);
            Span x = lattice_span(point.x * scale, load_int(payload, NOISE_PERIOD_X) << octave);
            Span y = lattice_span(point.y * scale, load_int(payload, NOISE_PERIOD_Y) << octave);
            x.before = as_int(gather(shuffle, x.before & (LATTICE_SIZE - 1)));
            x.after = as_int(gather(shuffle, x.after & (LATTICE_SIZE - 1)));
            Color layer =
                make_color(channel_noise(command, 0, x, y), channel_noise(command, 1, x, y),
                           channel_noise(command, 2, x, y), channel_noise(command, 3, x, y));
            sum = add_scaled(sum, layer, floats(1.0F / scale));
        }
        source[slot] = pack_pixel(premultiply(sum));
    }
}

#endif
