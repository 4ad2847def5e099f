/* Where each pixel lies along a gradient. */
#ifndef PAINTWIRE_KERNEL_GRADIENT_SHAPE_H
#define PAINTWIRE_KERNEL_GRADIENT_SHAPE_H

#include "raster/kernel/base/state.h"

/* Stands for "no colour here". No real t gets this far. */
#define UNPAINTED 1e30F
#define MAX_T 1e6F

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
    return select(both(solvable, radius + t * growth >= 0.0F), min(t, MAX_T), UNPAINTED);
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

#endif
