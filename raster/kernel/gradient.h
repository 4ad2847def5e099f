/* The gradient source. */
#ifndef PAINTWIRE_KERNEL_GRADIENT_H
#define PAINTWIRE_KERNEL_GRADIENT_H

#include "raster/kernel/state.h"

/* Stands for "no colour here". No tile mode lets a real t get this far. */
#define UNPAINTED 1e9F
#define FARTHEST_T 1e6F

/* The largest t whose circle passes through the point and has no negative radius. */
FUNCTION Float conical_t(Address shape, Point point)
{
    float travel = load_float(shape, 0);
    float radius = load_float(shape, 1);
    float growth = load_float(shape, 2);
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

FUNCTION Float gradient_t(Address gradient, Point point)
{
    Address shape = advance(gradient, GRADIENT_SHAPE);
    Float t = point.x;
    switch (load(gradient, GRADIENT_KIND)) {
    case GRADIENT_RADIAL:
        t = sqrt(point.x * point.x + point.y * point.y);
        break;
    case GRADIENT_CONICAL:
        return max(conical_t(shape, point), -FARTHEST_T);
    case GRADIENT_SWEEP:
        t = turns(point) * load_float(shape, 0) + load_float(shape, 1);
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

/* An ordered 8x8 dither, of less than half a level either way. */
FUNCTION Float dither_offset(Int x, Int y)
{
    Int mixed = x ^ y;
    Int rank = ((mixed & 1) << 5) | ((x & 1) << 4) | ((mixed & 2) << 2) | ((x & 2) << 1) |
               ((mixed & 4) >> 1) | ((x & 4) >> 2);
    return (to_float(rank) - 31.5F) * (1.0F / (64.0F * 255.0F));
}

/* Every stop adds its share of a change, so that hard stops are exact and nothing is gathered. */
FUNCTION Color gradient_color(Address gradient, int stop_count, Float t)
{
    Color color = load_color(advance(gradient, GRADIENT_FIRST_COLOR));
    for (int i = 0; i < stop_count; i++) {
        Address stop = advance(gradient, GRADIENT_STOPS + i * STOP_WORDS);
        Float share = saturate((t - load_float(stop, STOP_START)) * load_float(stop, STOP_RATE));
        color = add_scaled(color, load_color(advance(stop, STOP_CHANGE)), share);
    }
    return color;
}

LARGE_FUNCTION void source_gradient(Command command, INOUT Word source[SLOTS])
{
    Address gradient = payload_of(command);
    Matrix matrix = load_matrix(advance(gradient, GRADIENT_MATRIX));
    uint mode = load(gradient, GRADIENT_TILE);
    int phase = load_int(gradient, GRADIENT_DITHER_PHASE);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Point point = map_point(matrix, pixel_center(command, slot));
        Float t = gradient_t(gradient, point);
        Mask painted = mode == TILE_DECAL ? both(t >= 0.0F, t <= 1.0F) : t < UNPAINTED;
        Color color = gradient_color(gradient, INT(command.b), tile_t(mode, t));
        if (has_flag(command, FLAG_STRAIGHT))
            color = premultiply(color);
        if (has_flag(command, FLAG_DITHER)) {
            Float offset = dither_offset(slot_columns(slot) + (phase & 7),
                                         ints(slot_row(slot) + (phase >> 16)));
            color = make_color(color.red + offset, color.green + offset, color.blue + offset,
                               color.alpha);
        }
        source[slot] = keep_where(painted, pack_pixel(color));
    }
}

#endif
