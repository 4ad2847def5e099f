/* Commands that recolour the source pixel by pixel. */
#ifndef PAINTWIRE_KERNEL_COLOR_FILTER_H
#define PAINTWIRE_KERNEL_COLOR_FILTER_H

#include "raster/kernel/blend.h"

FUNCTION Float matrix_row(Address matrix, int row, Color color)
{
    Color weights = load_color(advance(matrix, 5 * row));
    return weights.red * color.red + weights.green * color.green + weights.blue * color.blue +
           weights.alpha * color.alpha + load_float(matrix, 5 * row + 4);
}

/* The bias decides ties the same way whatever the precision of the division before it. */
FUNCTION Float look_up(Address table, int channel, Float value)
{
    Word entry = gather(table, to_int(saturate(value) * 255.0F + 0.501F));
    return to_float((entry >> (8 * channel)) & 255U) * (1.0F / 255.0F);
}

/* The sRGB curves, with minimax fits for their powers. */
FUNCTION Float srgb_to_linear(Float x)
{
    Float curve = 0.002865402F + x * (-0.006856306F + x * (0.7181065F + x * 0.2858844F));
    return select(x <= 0.04045F, x * (1.0F / 12.92F), curve);
}

FUNCTION Float linear_to_srgb(Float x)
{
    Float root = sqrt(x);
    Float curve = -0.07755225F + 0.3020652F * sqrt(root) + 0.8277545F * root - 0.0522675F * x;
    return select(x <= 0.0031308F, x * 12.92F, curve);
}

FUNCTION Color filter_straight(uint kind, Address step_words, Color c)
{
    switch (kind) {
    case STEP_MATRIX:
        return make_color(matrix_row(step_words, 0, c), matrix_row(step_words, 1, c),
                          matrix_row(step_words, 2, c), matrix_row(step_words, 3, c));
    case STEP_TABLE:
        return make_color(look_up(step_words, 0, c.red), look_up(step_words, 1, c.green),
                          look_up(step_words, 2, c.blue), look_up(step_words, 3, c.alpha));
    case STEP_TO_LINEAR:
        return make_color(srgb_to_linear(c.red), srgb_to_linear(c.green), srgb_to_linear(c.blue),
                          c.alpha);
    default:
        return make_color(linear_to_srgb(c.red), linear_to_srgb(c.green), linear_to_srgb(c.blue),
                          c.alpha);
    }
}

FUNCTION Color filter_step(uint kind, Address step_words, Color color)
{
    if (kind == STEP_BLEND)
        return unpack_pixel(
            blend(load(step_words, 1), words(load(step_words, 0)), pack_pixel(color)));
    if (kind == STEP_LUMA)
        return make_color(floats(0.0F), floats(0.0F), floats(0.0F),
                          0.2126F * color.red + 0.7152F * color.green + 0.0722F * color.blue);
    return premultiply(filter_straight(kind, step_words, unpremultiply(color)));
}

FUNCTION int step_size(uint kind)
{
    if (kind == STEP_MATRIX)
        return STEP_MATRIX_WORDS;
    if (kind == STEP_BLEND)
        return STEP_BLEND_WORDS;
    return kind == STEP_TABLE ? STEP_TABLE_WORDS : 0;
}

FUNCTION Color run_filter_steps(Address next, uint count, Color color)
{
    for (uint i = 0U; i < count; i++) {
        uint kind = load(next, 0);
        color = filter_step(kind, advance(next, 1), color);
        next = advance(next, 1 + step_size(kind));
    }
    return color;
}

/* `color` is the paint's alpha, which comes before its colour filter. */
LARGE_FUNCTION void filter_color(Command command, INOUT Word source[SLOTS])
{
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Color color =
            scale_color(pixel_channels(source[slot]), floats(FLOAT(command.color) / 65025.0F));
        source[slot] = pack_pixel(run_filter_steps(payload_of(command), command.b, color));
    }
}

FUNCTION Float plane(Address planes, int channel, Point point)
{
    return saturate(point.x * load_float(planes, 3 * channel) +
                    point.y * load_float(planes, 3 * channel + 1) +
                    load_float(planes, 3 * channel + 2));
}

LARGE_FUNCTION void source_vertices(Command command, INOUT Word source[SLOTS])
{
    Address planes = payload_of(command);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Point point = pixel_center(command, slot);
        Color color = make_color(plane(planes, 0, point), plane(planes, 1, point),
                                 plane(planes, 2, point), plane(planes, 3, point));
        Word pixel = pack_pixel(color);
        source[slot] =
            has_flag(command, FLAG_BLENDED) ? blend(command.b, source[slot], pixel) : pixel;
    }
}

#endif
