/* A gradient's stops, and which of them a block needs. */
#ifndef PAINTWIRE_KERNEL_GRADIENT_RAMP_H
#define PAINTWIRE_KERNEL_GRADIENT_RAMP_H

#include "raster/kernel/gradient_shape.h"

/* The bits of a coordinate, reversed and spread to every second place. */
#define SPREAD(value) ((((value)&1) << 4) | (((value)&2) << 1) | (((value)&4) >> 2))

/* An ordered 8x8 dither, in 0..63, which stands for less than half a level either way. */
FUNCTION Int dither_rank(int phase, int slot)
{
    Int x = slot_columns(slot) + (phase & 7);
    int y = slot_row(slot) + (phase >> 16);
    return (SPREAD(x) * 3) ^ (SPREAD(y) << 1);
}

STRUCT(Stop)
{
    float start, rate;
    Color change;
};

FUNCTION Stop load_stop(Address gradient, int index)
{
    Address words_of_stop = advance(gradient, GRADIENT_STOPS + index * STOP_WORDS);
    Stop stop = {load_float(words_of_stop, STOP_START), load_float(words_of_stop, STOP_RATE),
                 load_color(advance(words_of_stop, STOP_CHANGE))};
    return stop;
}

/* Every stop adds its share of a change, so that hard stops are exact and nothing is gathered. */
FUNCTION Color add_stop(Color color, Stop stop, Float t)
{
    return add_scaled(color, stop.change, saturate((t - stop.start) * stop.rate));
}

/* The stops that differ within a block. It is past those before them, which add up to `base`. */
STRUCT(Ramp)
{
    Color base;
    int first, end;
};

FUNCTION Ramp narrow_ramp(Command command, Color first_color, Float t[SLOTS])
{
    Float least = floats(MAX_T);
    Float most = floats(-MAX_T);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        least = min(least, t[slot]);
        most = max(most, t[slot]);
    }
    float low = min_lane(least);
    float high = -min_lane(-most);
    Address gradient = payload_of(command);
    Ramp ramp = {first_color, 0, 0};
    for (; ramp.end < INT(command.b); ramp.end++) {
        Stop stop = load_stop(gradient, ramp.end);
        if (high <= stop.start)
            break;
        if (ramp.first == ramp.end && (low - stop.start) * stop.rate >= 1.0F) {
            ramp.base = add_scaled(ramp.base, stop.change, floats(1.0F));
            ramp.first++;
        }
    }
    return ramp;
}

#endif
