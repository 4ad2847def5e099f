/* The gradient source. */
#ifndef PAINTWIRE_KERNEL_GRADIENT_H
#define PAINTWIRE_KERNEL_GRADIENT_H

#include "raster/kernel/state.h"

/* Stands for "no colour here". No tile mode lets a real t get this far. */
#define UNPAINTED 1e9F
#define FARTHEST_T 1e6F

STRUCT(Shape)
{
    float first, second, third;
};

/* The largest t whose circle passes through the point and has no negative radius. */
FUNCTION Float conical_t(Shape shape, Point point)
{
    float travel = shape.first;
    float radius = shape.second;
    float growth = shape.third;
    float a = travel * travel - growth * growth;
    Float b = point.x * travel + radius * growth;
    Float c = point.x * point.x + point.y * point.y - radius * radius;

    Float larger;
    Float smaller;
    Mask solvable;
    if (a > -1e-4F && a < 1e-4F) {
        solvable = abs(b) > 1e-12F;
        larger = c / select(solvable, 2.0F * b, 1.0F);
        smaller = larger;
    } else {
        Float discriminant = b * b - a * c;
        solvable = discriminant >= 0.0F;
        Float spread = abs(sqrt(max(discriminant, 0.0F)) * (1.0F / a));
        larger = b * (1.0F / a) + spread;
        smaller = b * (1.0F / a) - spread;
    }
    Float t = select(radius + larger * growth >= 0.0F, larger, smaller);
    return select(both(solvable, radius + t * growth >= 0.0F), min(t, FARTHEST_T), UNPAINTED);
}

/* The angle clockwise from the x axis, in 0..1. A minimax fit of one eighth of the circle. */
FUNCTION Float turns(Point point)
{
    Float x = abs(point.x);
    Float y = abs(point.y);
    Float ratio = min(x, y) / max(max(x, y), 1e-20F);
    Float s = ratio * ratio;
    Float angle =
        ratio * (0.159132F +
                 s * (-0.05254113F + s * (0.02855081F + s * (-0.01336403F + s * 0.003222397F))));
    angle = select(y > x, 0.25F - angle, angle);
    angle = select(point.x < 0.0F, 0.5F - angle, angle);
    return select(point.y < 0.0F, 1.0F - angle, angle);
}

FUNCTION Float gradient_t(uint kind, Shape shape, Point point)
{
    Float t = point.x;
    switch (kind) {
    case GRADIENT_RADIAL:
        t = sqrt(point.x * point.x + point.y * point.y);
        break;
    case GRADIENT_CONICAL:
        return max(conical_t(shape, point), -FARTHEST_T);
    case GRADIENT_SWEEP:
        t = turns(point) * shape.first + shape.second;
        break;
    default:
        break;
    }
    return clamp(t, -FARTHEST_T, FARTHEST_T);
}

FUNCTION Float tile_t(uint mode, Float t)
{
    if (mode == TILE_REPEAT)
        return t - to_float(floor_to_int(t));
    if (mode == TILE_MIRROR)
        return abs(t - 2.0F * to_float(floor_to_int(t * 0.5F + 0.5F)));
    return t;
}

/* An ordered 8x8 dither, of less than half a level either way. In levels. */
FUNCTION Float dither_offset(Int x, Int y)
{
    Int mixed = x ^ y;
    Int rank = ((mixed & 1) << 5) | ((x & 1) << 4) | ((mixed & 2) << 2) | ((x & 2) << 1) |
               ((mixed & 4) >> 1) | ((x & 4) >> 2);
    return (to_float(rank) - 31.5F) * (1.0F / 64.0F);
}

FUNCTION void place_rows(Command command, uint kind, INOUT Float t[SLOTS])
{
    Address gradient = payload_of(command);
    Matrix matrix = load_matrix(advance(gradient, GRADIENT_MATRIX));
    Shape shape = {load_float(gradient, GRADIENT_SHAPE), load_float(gradient, GRADIENT_SHAPE + 1),
                   load_float(gradient, GRADIENT_SHAPE + 2)};
    FOR_ROWS (slot, command.first_row, command.end_row)
        t[slot] = gradient_t(kind, shape, map_point(matrix, pixel_center(command, slot)));
}

/* In SIMD each kind gets a loop of its own. */
FUNCTION void place_pixels(Command command, INOUT Float t[SLOTS])
{
    uint kind = load(payload_of(command), GRADIENT_KIND);
    if (LANES > 1 && kind == GRADIENT_LINEAR)
        place_rows(command, GRADIENT_LINEAR, t);
    else if (LANES > 1 && kind == GRADIENT_RADIAL)
        place_rows(command, GRADIENT_RADIAL, t);
    else if (LANES > 1 && kind == GRADIENT_SWEEP)
        place_rows(command, GRADIENT_SWEEP, t);
    else
        place_rows(command, LANES > 1 ? GRADIENT_CONICAL : kind, t);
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

FUNCTION Ramp find_ramp(Command command, Float t[SLOTS])
{
    Float least = floats(UNPAINTED);
    Float most = floats(-UNPAINTED);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        least = min(least, t[slot]);
        most = max(most, t[slot]);
    }
    float low = least_lane(least);
    float high = -least_lane(-most);
    Address gradient = payload_of(command);
    Ramp ramp = {load_color(advance(gradient, GRADIENT_FIRST_COLOR)), 0, 0};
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

FUNCTION Word finish_color(Color color, uint flags, int phase, int slot)
{
    if ((flags & FLAG_STRAIGHT) != 0U) {
        Float alpha = color.alpha;
        color = scale_color(color, alpha * (1.0F / 255.0F));
        color.alpha = alpha;
    }
    if ((flags & FLAG_DITHER) != 0U) {
        Float offset =
            dither_offset(slot_columns(slot) + (phase & 7), ints(slot_row(slot) + (phase >> 16)));
        color = make_color(max(color.red + offset, 0.0F), max(color.green + offset, 0.0F),
                           max(color.blue + offset, 0.0F), color.alpha);
    }
    return pack_levels(color);
}

/* `stop_count` is an argument so that the usual ones can be constants. */
FUNCTION void color_rows(Command command, Ramp ramp, int stop_count, Float t[SLOTS],
                         INOUT Word source[SLOTS])
{
    Address gradient = payload_of(command);
    int phase = load_int(gradient, GRADIENT_DITHER_PHASE);
    Stop first = {0.0F, 0.0F, transparent()};
    if (stop_count > 0)
        first = load_stop(gradient, ramp.first);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Color color = stop_count > 0 ? add_stop(ramp.base, first, t[slot]) : ramp.base;
        for (int i = 1; i < stop_count; i++)
            color = add_stop(color, load_stop(gradient, ramp.first + i), t[slot]);
        source[slot] = finish_color(color, command.flags, phase, slot);
    }
}

LARGE_FUNCTION void color_pixels(Command command, Float t[SLOTS], INOUT Word source[SLOTS])
{
    Ramp ramp = find_ramp(command, t);
    int stop_count = ramp.end - ramp.first;
    if (LANES > 1 && stop_count == 0)
        color_rows(command, ramp, 0, t, source);
    else if (LANES > 1 && stop_count == 1)
        color_rows(command, ramp, 1, t, source);
    else
        color_rows(command, ramp, stop_count, t, source);
}

LARGE_FUNCTION void source_gradient(Command command, INOUT Word source[SLOTS])
{
    Float placed[SLOTS];
    place_pixels(command, placed);
    uint mode = load(payload_of(command), GRADIENT_TILE);
    if (LANES > 1 && mode == TILE_CLAMP &&
        load(payload_of(command), GRADIENT_KIND) != GRADIENT_CONICAL) {
        color_pixels(command, placed, source);
        return;
    }
    Float tiled[SLOTS];
    FOR_ROWS (slot, command.first_row, command.end_row)
        tiled[slot] = tile_t(mode, placed[slot]);
    color_pixels(command, tiled, source);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Float t = placed[slot];
        source[slot] = keep_where(mode == TILE_DECAL ? both(t >= 0.0F, t <= 1.0F) : t < UNPAINTED,
                                  source[slot]);
    }
}

#endif
