/* The source of SVG's lighting filters: a window's alpha, lit as a relief. */
#ifndef PAINTWIRE_KERNEL_LIGHTING_H
#define PAINTWIRE_KERNEL_LIGHTING_H

#include "raster/kernel/filters/window.h"

/* The cosines over which a spot fades at its edge, as in Skia. */
#define CONE_EDGE 0.016F

STRUCT(Vector)
{
    Float x, y, z;
};

FUNCTION Float dot_product(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FUNCTION Vector unit_vector(Float x, Float y, Float z)
{
    Float scale = 1.0F / sqrt(max(x * x + y * y + z * z, 1e-20F));
    Vector unit = {x * scale, y * scale, z * scale};
    return unit;
}

FUNCTION Vector load_vector(Address address, int index)
{
    Vector vector = {floats(load_float(address, index)), floats(load_float(address, index + 1)),
                     floats(load_float(address, index + 2))};
    return vector;
}

/* By squares and square roots, which every back end has. The exponent is in 1/FRACTION_ONE. */
FUNCTION Float unit_power(Float base, uint exponent)
{
    Float result = floats(1.0F);
    Float square = saturate(base);
    Float root = square;
    for (uint whole = exponent >> FRACTION_BITS; whole != 0U; whole >>= 1) {
        if ((whole & 1U) != 0U)
            result *= square;
        square *= square;
    }
    for (uint part = exponent << (32 - FRACTION_BITS); part != 0U; part <<= 1) {
        root = sqrt(root);
        if (part >= 0x80000000U)
            result *= root;
    }
    return result;
}

FUNCTION Int height_at(Window window, int slot, int offset)
{
    return as_int(read_window(window, slot, offset) >> 24);
}

/* Sobel's operator: four times the rise in alpha from `-along` to `along`. */
FUNCTION Float rise(Window window, int slot, int along, int across)
{
    return to_float(
        2 * (height_at(window, slot, along) - height_at(window, slot, -along)) +
        height_at(window, slot, along - across) - height_at(window, slot, -along - across) +
        height_at(window, slot, along + across) - height_at(window, slot, across - along));
}

FUNCTION Float spot_strength(Address light, Vector to_light)
{
    Float cosine = -dot_product(to_light, load_vector(light, LIGHT_DIRECTION));
    return unit_power(cosine, load(light, LIGHT_FOCUS)) *
           saturate((cosine - load_float(light, LIGHT_CONE)) * (1.0F / CONE_EDGE));
}

LARGE_FUNCTION void source_lighting(Command command, INOUT Word source[SLOTS])
{
    Window window = open_window(command);
    Address light = payload_of(command);
    float depth = load_float(light, LIGHT_DEPTH) * (1.0F / 255.0F);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Vector to_light = load_vector(light, LIGHT_DIRECTION);
        if (command.b != LIGHT_DISTANT) {
            Vector place = load_vector(light, LIGHT_POSITION);
            Point center = pixel_center(command, slot);
            to_light = unit_vector(place.x - center.x, place.y - center.y,
                                   place.z - depth * to_float(height_at(window, slot, 0)));
        }
        Float strength = command.b == LIGHT_SPOT ? spot_strength(light, to_light) : floats(1.0F);
        Vector normal =
            unit_vector(rise(window, slot, 1, window.stride) * (-0.25F * depth),
                        rise(window, slot, window.stride, 1) * (-0.25F * depth), floats(1.0F));
        bool specular = has_flag(command, FLAG_SPECULAR);
        if (specular) {
            Vector halfway = unit_vector(to_light.x, to_light.y, to_light.z + 1.0F);
            strength *= unit_power(dot_product(normal, halfway), load(light, LIGHT_SHININESS));
        } else {
            strength *= dot_product(normal, to_light);
        }
        Vector tint = load_vector(light, LIGHT_COLOR);
        Color lit =
            make_color(tint.x * strength, tint.y * strength, tint.z * strength, floats(1.0F));
        if (specular)
            lit.alpha = max(lit.red, max(lit.green, lit.blue));
        source[slot] = pack_pixel(lit);
    }
}

#endif
