/* The blend modes, by the formulas of W3C's Compositing and Blending, on premultiplied colours. */
#ifndef PAINTWIRE_KERNEL_BLEND_H
#define PAINTWIRE_KERNEL_BLEND_H

#include "raster/kernel/state.h"

/*
 * Porter and Duff weigh each side by 0, 1, the other's alpha, or 1 minus that. These sets have a
 * bit for each mode, from Clear in bit 0 to Plus in bit 12.
 */
#define SOURCE_INSIDE 0x122aU       /* counts where the destination is */
#define SOURCE_OUTSIDE 0x1c9aU      /* counts where it is not */
#define DESTINATION_INSIDE 0x1454U  /* counts where the source is */
#define DESTINATION_OUTSIDE 0x1b1cU /* counts where it is not */

FUNCTION Float porter_duff_weight(uint mode, uint inside, uint outside, Float other_alpha)
{
    return other_alpha * FLOAT((inside >> mode) & 1U) +
           (1.0F - other_alpha) * FLOAT((outside >> mode) & 1U);
}

FUNCTION Float hard_light(Float s, Float d, Float sa, Float da)
{
    return select(2.0F * s <= sa, 2.0F * s * d, sa * da - 2.0F * (da - d) * (sa - s));
}

FUNCTION Float soft_light(Float s, Float d, Float sa, Float da)
{
    Float base = d / max(da, 1e-10F);
    Float lifted = select(base <= 0.25F, ((16.0F * base - 12.0F) * base + 4.0F) * base, sqrt(base));
    Float push = 2.0F * s - sa;
    return sa * d + push * select(push <= 0.0F, d * (1.0F - base), da * (lifted - base));
}

/* sa da B(d / da, s / sa): the colour where both are present. */
FUNCTION Float blend_channel(uint mode, Float s, Float d, Float sa, Float da)
{
    switch (mode) {
    case BLEND_SCREEN:
        return s * da + d * sa - s * d;
    case BLEND_OVERLAY:
        return hard_light(d, s, da, sa);
    case BLEND_DARKEN:
        return min(s * da, d * sa);
    case BLEND_LIGHTEN:
        return max(s * da, d * sa);
    case BLEND_COLOR_DODGE:
        return sa * min(da, d * sa / max(sa - s, 1e-10F));
    case BLEND_COLOR_BURN:
        return sa * (da - min(da, (da - d) * sa / max(s, 1e-10F)));
    case BLEND_HARD_LIGHT:
        return hard_light(s, d, sa, da);
    case BLEND_SOFT_LIGHT:
        return soft_light(s, d, sa, da);
    case BLEND_DIFFERENCE:
        return abs(s * da - d * sa);
    case BLEND_EXCLUSION:
        return s * da + d * sa - 2.0F * s * d;
    default:
        return s * d;
    }
}

FUNCTION Float luminosity(Color color)
{
    return 0.3F * color.red + 0.59F * color.green + 0.11F * color.blue;
}

FUNCTION Float least_channel(Color color)
{
    return min(color.red, min(color.green, color.blue));
}

FUNCTION Float greatest_channel(Color color)
{
    return max(color.red, max(color.green, color.blue));
}

FUNCTION Float saturation(Color color)
{
    return greatest_channel(color) - least_channel(color);
}

/* The hue of `color`, stretched by `stretch` about the luminosity `level`, and kept in gamut. */
FUNCTION Color relight(Color color, Float stretch, Float level, Float alpha)
{
    Float own = luminosity(color);
    stretch = min(stretch, level / max(own - least_channel(color), 1e-10F));
    stretch = min(stretch, max(alpha - level, 0.0F) / max(greatest_channel(color) - own, 1e-10F));
    return make_color(level + (color.red - own) * stretch, level + (color.green - own) * stretch,
                      level + (color.blue - own) * stretch, alpha);
}

FUNCTION Color blend_components(uint mode, Color source, Color destination)
{
    Color s = scale_color(source, destination.alpha);
    Color d = scale_color(destination, source.alpha);
    bool source_hue = mode == BLEND_HUE || mode == BLEND_COLOR;
    Color hue = source_hue ? s : d;
    Color other = source_hue ? d : s;
    Float stretch = floats(1.0F);
    if (mode <= BLEND_SATURATION)
        stretch =
            select(saturation(hue) > 1e-6F, saturation(other) / max(saturation(hue), 1e-6F), 0.0F);
    return relight(hue, stretch, luminosity(mode <= BLEND_COLOR ? d : s), s.alpha);
}

FUNCTION Color blend(uint mode, Color s, Color d)
{
    if (mode <= BLEND_PLUS) {
        Float s_weight = porter_duff_weight(mode, SOURCE_INSIDE, SOURCE_OUTSIDE, d.alpha);
        Float d_weight = porter_duff_weight(mode, DESTINATION_INSIDE, DESTINATION_OUTSIDE, s.alpha);
        return add_scaled(scale_color(s, s_weight), d, d_weight);
    }
    Color overlapping;
    if (mode >= BLEND_HUE)
        overlapping = blend_components(mode, s, d);
    else
        overlapping =
            make_color(blend_channel(mode, s.red, d.red, s.alpha, d.alpha),
                       blend_channel(mode, s.green, d.green, s.alpha, d.alpha),
                       blend_channel(mode, s.blue, d.blue, s.alpha, d.alpha), s.alpha * d.alpha);
    if (mode == BLEND_MODULATE)
        return overlapping;
    return add_scaled(add_scaled(overlapping, s, 1.0F - d.alpha), d, 1.0F - s.alpha);
}

#define BLEND_REGISTERS INOUT Word pixels[SLOTS], Word coverage[SLOTS], Word source[SLOTS]

FUNCTION void blend_color(Command command, INOUT Word pixels[SLOTS], Word coverage[SLOTS])
{
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Word amount = has_flag(command, FLAG_WHOLE) ? words(255U) : coverage[slot];
        pixels[slot] = source_over(words(command.color), amount, pixels[slot]);
    }
}

FUNCTION void blend_source(Command command, BLEND_REGISTERS)
{
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Word amount = words(command.a);
        if (!has_flag(command, FLAG_WHOLE))
            amount = multiply_bytes(coverage[slot], amount);
        pixels[slot] = source_over(source[slot], amount, pixels[slot]);
    }
}

FUNCTION Word apply_coverage(Command command, Word before, Word after, Word coverage)
{
    return has_flag(command, FLAG_WHOLE) ? after
                                         : mix_pixels(before, after, coverage + (coverage >> 7));
}

FUNCTION void blend_replace(Command command, BLEND_REGISTERS)
{
    FOR_ROWS (slot, command.first_row, command.end_row)
        pixels[slot] = apply_coverage(command, pixels[slot], source[slot], coverage[slot]);
}

LARGE_FUNCTION void blend_mode(Command command, BLEND_REGISTERS)
{
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Color s = scale_color(pixel_channels(source[slot]), floats(FLOAT(command.a) / 65025.0F));
        Word result = pack_pixel(blend(command.b, s, unpack_pixel(pixels[slot])));
        pixels[slot] = apply_coverage(command, pixels[slot], result, coverage[slot]);
    }
}

LARGE_FUNCTION void blend_arithmetic(Command command, BLEND_REGISTERS)
{
    Color k = load_color(payload_of(command));
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Color s = unpack_pixel(source[slot]);
        Color d = unpack_pixel(pixels[slot]);
        Color product =
            make_color(s.red * d.red, s.green * d.green, s.blue * d.blue, s.alpha * d.alpha);
        Color sum = add_scaled(make_color(k.alpha, k.alpha, k.alpha, k.alpha), product, k.red);
        Word result = pack_pixel(add_scaled(add_scaled(sum, s, k.green), d, k.blue));
        pixels[slot] = apply_coverage(command, pixels[slot], result, coverage[slot]);
    }
}

#endif
