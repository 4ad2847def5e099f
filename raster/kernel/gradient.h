/* The gradient source. */
#ifndef PAINTWIRE_KERNEL_GRADIENT_H
#define PAINTWIRE_KERNEL_GRADIENT_H

#include "raster/kernel/state.h"

/* Stands for "no colour here". No real t gets this far. */
#define UNPAINTED 1e30F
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
        return conical_t(shape, point);
    case GRADIENT_SWEEP:
        t = turns(point) * shape.first + shape.second;
        break;
    default:
        break;
    }
    return t;
}

FUNCTION Float tile_t(uint mode, Float t)
{
    if (mode == TILE_REPEAT)
        return t - to_float(floor_to_int(t));
    if (mode == TILE_MIRROR)
        return abs(t - 2.0F * to_float(floor_to_int(t * 0.5F + 0.5F)));
    return t;
}

/* The bits of a coordinate, reversed and spread to every second place. */
#define SPREAD(value) ((((value)&1) << 4) | (((value)&2) << 1) | (((value)&4) >> 2))

/* An ordered 8x8 dither, in 0..63, which stands for less than half a level either way. */
FUNCTION Int dither_rank(int phase, int slot)
{
    Int x = slot_columns(slot) + (phase & 7);
    int y = slot_row(slot) + (phase >> 16);
    return (SPREAD(x) * 3) ^ (SPREAD(y) << 1);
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

FUNCTION Ramp narrow_ramp(Command command, Color first_color, Float t[SLOTS])
{
    Float least = floats(FARTHEST_T);
    Float most = floats(-FARTHEST_T);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        least = min(least, t[slot]);
        most = max(most, t[slot]);
    }
    float low = least_lane(least);
    float high = -least_lane(-most);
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

FUNCTION Word finish_color(Color color, uint flags, int phase, int slot)
{
    if ((flags & FLAG_STRAIGHT) != 0U) {
        Float alpha = color.alpha;
        color = scale_color(color, alpha * (1.0F / 255.0F));
        color.alpha = alpha;
    }
    if ((flags & FLAG_DITHER) != 0U) {
        Float offset = (to_float(dither_rank(phase, slot)) - 31.5F) * (1.0F / 64.0F);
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

#if LANES > 1
/* A pair of levels in 1/256, with the bias that rounds them after two truncating products. */
FUNCTION Word fine_pair(Float low, Float high, Float alpha)
{
    return as_word(round_to_int(min(low, alpha) * 256.0F + 129.0F)) |
           as_word(round_to_int(min(high, alpha) * 256.0F + 129.0F)) << 16;
}

STRUCT(FineColor)
{
    Word low, high;
};

FUNCTION FineColor fine_color(Color color)
{
    return (FineColor){fine_pair(color.red, color.blue, color.alpha),
                       fine_pair(color.green, color.alpha, color.alpha)};
}

FUNCTION Word mix_fine_pairs(Word first, Word second, Word third, Mask is_later, Word share)
{
    return scale_halves(select_int(is_later, as_int(second), as_int(first)), ~share) +
           scale_halves(select_int(is_later, as_int(third), as_int(second)), share);
}

/* Up to two stops between premultiplied colours, in half the operations that floats take. */
FUNCTION void mix_rows(Command command, Ramp ramp, bool has_two, Float t[SLOTS], Word source[SLOTS])
{
    Stop stops[2] = {{0.0F, 0.0F, transparent()}, {0.0F, 0.0F, transparent()}};
    if (ramp.end > ramp.first)
        stops[0] = load_stop(payload_of(command), ramp.first);
    if (has_two)
        stops[1] = load_stop(payload_of(command), ramp.first + 1);
    Color between = add_scaled(ramp.base, stops[0].change, floats(1.0F));
    FineColor first = fine_color(ramp.base);
    FineColor second = fine_color(between);
    FineColor third = fine_color(add_scaled(between, stops[1].change, floats(1.0F)));
    int phase = load_int(payload_of(command), GRADIENT_DITHER_PHASE);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Mask is_later = has_two ? t[slot] > stops[1].start : ints(0);
        Float along = (t[slot] - select(is_later, stops[1].start, stops[0].start)) *
                      select(is_later, stops[1].rate * 65535.0F, stops[0].rate * 65535.0F);
        source[slot] = as_word(to_int(clamp(along, 0.0F, 65535.0F)));
    }
    /* One loop would be too long a chain for the processor to overlap its rows. */
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Mask is_later = has_two ? t[slot] > stops[1].start : ints(0);
        Word share = pair_factor(source[slot]);
        Word low = mix_fine_pairs(first.low, second.low, third.low, is_later, share);
        Word high = mix_fine_pairs(first.high, second.high, third.high, is_later, share);
        if (has_flag(command, FLAG_DITHER)) {
            Word offset = as_word(dither_rank(phase, slot) * 4 - 126) & 0xffffU;
            low = add_pairs(low, pair_factor(offset));
            high = add_pairs(high, offset);
        }
        source[slot] = join_pairs(low, high);
    }
}
#endif

LARGE_FUNCTION void color_pixels(Command command, Float t[SLOTS], INOUT Word source[SLOTS])
{
    Ramp ramp = {load_color(advance(payload_of(command), GRADIENT_FIRST_COLOR)), 0, INT(command.b)};
    if (ramp.end > 2)
        ramp = narrow_ramp(command, ramp.base, t);
    int stop_count = ramp.end - ramp.first;
#if LANES > 1
    /* Dither could lift a translucent colour above its alpha. */
    if (stop_count <= 2 && !has_flag(command, FLAG_STRAIGHT) &&
        (!has_flag(command, FLAG_DITHER) || has_flag(command, FLAG_OPAQUE))) {
        if (stop_count == 2)
            mix_rows(command, ramp, true, t, source);
        else
            mix_rows(command, ramp, false, t, source);
        return;
    }
#endif
    if (LANES > 1 && stop_count == 1)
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
        tiled[slot] = tile_t(mode, clamp(placed[slot], -FARTHEST_T, FARTHEST_T));
    color_pixels(command, tiled, source);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Float t = placed[slot];
        source[slot] = keep_where(mode == TILE_DECAL ? both(t >= 0.0F, t <= 1.0F) : t < UNPAINTED,
                                  source[slot]);
    }
}

#endif
