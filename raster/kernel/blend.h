/* The blend modes, by the formulas of W3C's Compositing and Blending, on premultiplied colours. */
#ifndef PAINTWIRE_KERNEL_BLEND_H
#define PAINTWIRE_KERNEL_BLEND_H

#include "raster/kernel/base/state.h"

/*
 * Porter and Duff weigh each side by 0, 1, the other's alpha, or 1 minus that. These sets have a
 * bit for each mode, from Clear in bit 0 to Plus in bit 12.
 */
#define SOURCE_INSIDE 0x122aU       /* counts where the destination is */
#define SOURCE_OUTSIDE 0x1c9aU      /* counts where it is not */
#define DESTINATION_INSIDE 0x1454U  /* counts where the source is */
#define DESTINATION_OUTSIDE 0x1b1cU /* counts where it is not */

FUNCTION Word porter_duff_weight(uint mode, uint inside, uint outside, Word other_alpha)
{
    return (other_alpha & (0U - ((inside >> mode) & 1U))) +
           ((PAIR_MASK - other_alpha) & (0U - ((outside >> mode) & 1U)));
}

/* Multiplies up to half of `s`, and screens with the rest. */
FUNCTION Word hard_light(Word s, Word d, Word sa, Word da)
{
    Word lower = min_halves(s + s, sa);
    return multiply_halves(lower, d) + multiply_halves(s + s - lower, da - d);
}

/* sa da B(d / da, s / sa): the colour where both are present, for a pair of channels. */
FUNCTION Word overlap_pair(uint mode, Word s, Word d, Word sa, Word da)
{
    Word s_inside = multiply_halves(s, da);
    Word d_inside = multiply_halves(d, sa);
    switch (mode) {
    case BLEND_OVERLAY:
        return hard_light(d, s, da, sa);
    case BLEND_DARKEN:
        return min_halves(s_inside, d_inside);
    case BLEND_LIGHTEN:
        return s_inside + d_inside - min_halves(s_inside, d_inside);
    case BLEND_HARD_LIGHT:
        return hard_light(s, d, sa, da);
    case BLEND_DIFFERENCE:
        return s_inside + d_inside - 2U * min_halves(s_inside, d_inside);
    default:
        return s_inside + d_inside - 2U * multiply_halves(s, d);
    }
}

/* The modes that need no division. Their results fit a half, whatever overflows on the way. */
FUNCTION Word blend_pair(uint mode, Word s, Word d, Word sa, Word da)
{
    if (mode == BLEND_PLUS)
        return min_halves(s + d, PAIR_MASK);
    if (mode == BLEND_MODULATE)
        return divide_pair(multiply_halves(s, d));
    if (mode == BLEND_MULTIPLY)
        return divide_pair(multiply_halves(s, d + PAIR_MASK - da) +
                           multiply_halves(d, PAIR_MASK - sa));
    if (mode == BLEND_SCREEN)
        return s + divide_pair(multiply_halves(d, PAIR_MASK - s));
    if (mode > BLEND_MODULATE)
        return divide_pair(overlap_pair(mode, s, d, sa, da) + multiply_halves(s, PAIR_MASK - da) +
                           multiply_halves(d, PAIR_MASK - sa));
    return divide_pair(
        multiply_halves(s, porter_duff_weight(mode, SOURCE_INSIDE, SOURCE_OUTSIDE, da)) +
        multiply_halves(d, porter_duff_weight(mode, DESTINATION_INSIDE, DESTINATION_OUTSIDE, sa)));
}

FUNCTION Word blend_in_integers(uint mode, Word s, Word d)
{
    Word sa = alpha_pair(s);
    Word da = alpha_pair(d);
    Word result = blend_pair(mode, s & PAIR_MASK, d & PAIR_MASK, sa, da) |
                  (blend_pair(mode, high_pair(s), high_pair(d), sa, da) << 8);
    if (mode != BLEND_DIFFERENCE && mode != BLEND_EXCLUSION)
        return result;
    /* These two would subtract alphas too. */
    return (result & 0x00ffffffU) | ((sa + da - divide_pair(multiply_halves(sa, da))) << 24);
}

FUNCTION Float soft_light(Float s, Float d, Float sa, Float da)
{
    Float base = d / max(da, 1e-10F);
    Float lifted = select(base <= 0.25F, ((16.0F * base - 12.0F) * base + 4.0F) * base, sqrt(base));
    Float push = 2.0F * s - sa;
    return sa * d + push * select(push <= 0.0F, d * (1.0F - base), da * (lifted - base));
}

/* As overlap_pair, for the modes that divide. */
FUNCTION Float overlap_channel(uint mode, Float s, Float d, Float sa, Float da)
{
    if (mode == BLEND_COLOR_DODGE)
        return sa * min(da, d * sa / max(sa - s, 1e-10F));
    if (mode == BLEND_COLOR_BURN)
        return sa * (da - min(da, (da - d) * sa / max(s, 1e-10F)));
    return soft_light(s, d, sa, da);
}

FUNCTION Float luminosity(Color color)
{
    return 0.3F * color.red + 0.59F * color.green + 0.11F * color.blue;
}

FUNCTION Float min_channel(Color color)
{
    return min(color.red, min(color.green, color.blue));
}

FUNCTION Float max_channel(Color color)
{
    return max(color.red, max(color.green, color.blue));
}

FUNCTION Float saturation(Color color)
{
    return max_channel(color) - min_channel(color);
}

/* The hue of `color`, stretched by `stretch` about the luminosity `level`, and kept in gamut. */
FUNCTION Color set_luminosity(Color color, Float stretch, Float level, Float alpha)
{
    Float own = luminosity(color);
    stretch = min(stretch, level / max(own - min_channel(color), 1e-10F));
    stretch = min(stretch, max(alpha - level, 0.0F) / max(max_channel(color) - own, 1e-10F));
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
    return set_luminosity(hue, stretch, luminosity(mode <= BLEND_COLOR ? d : s), s.alpha);
}

FUNCTION Word blend_in_floats(uint mode, Color s, Color d)
{
    Color overlapping;
    if (mode >= BLEND_HUE)
        overlapping = blend_components(mode, s, d);
    else
        overlapping =
            make_color(overlap_channel(mode, s.red, d.red, s.alpha, d.alpha),
                       overlap_channel(mode, s.green, d.green, s.alpha, d.alpha),
                       overlap_channel(mode, s.blue, d.blue, s.alpha, d.alpha), s.alpha * d.alpha);
    return pack_pixel(add_scaled(add_scaled(overlapping, s, 1.0F - d.alpha), d, 1.0F - s.alpha));
}

FUNCTION Word blend(uint mode, Word source, Word destination)
{
    if (mode >= BLEND_HUE || mode == BLEND_COLOR_DODGE || mode == BLEND_COLOR_BURN ||
        mode == BLEND_SOFT_LIGHT)
        return blend_in_floats(mode, unpack_pixel(source), unpack_pixel(destination));
    return blend_in_integers(mode, source, destination);
}

#define BLEND_REGISTERS INOUT Word pixels[SLOTS], Word coverage[SLOTS], Word source[SLOTS]

FUNCTION void blend_color(Command command, INOUT Word pixels[SLOTS], Word coverage[SLOTS])
{
    FOR_ROWS (slot, command.first_row, command.end_row)
        pixels[slot] = has_flag(command, FLAG_WHOLE)
                           ? weigh_pixels(words(command.color), pair_factor(words(255U)),
                                          pixels[slot], pair_factor(words(~command.color >> 24)))
                           : color_over(command.color, coverage[slot], pixels[slot]);
}

FUNCTION void blend_source(Command command, BLEND_REGISTERS)
{
    if (has_flag(command, FLAG_WHOLE) && command.a == 255U) {
        FOR_ROWS (slot, command.first_row, command.end_row)
            pixels[slot] = whole_source_over(source[slot], pixels[slot]);
        return;
    }
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Word amount = words(command.a);
        if (!has_flag(command, FLAG_WHOLE))
            amount = command.a == 255U ? coverage[slot] : multiply_bytes(coverage[slot], amount);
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

FUNCTION void blend_rows(Command command, uint mode, BLEND_REGISTERS)
{
    bool flat_color = has_flag(command, FLAG_FLAT);
    /* The compiler then works out the source's terms once for all rows. */
    if (LANES > 1 && flat_color && has_flag(command, FLAG_WHOLE)) {
        FOR_ROWS (slot, command.first_row, command.end_row)
            pixels[slot] = blend(mode, words(command.color), pixels[slot]);
        return;
    }
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Word result = blend(mode, flat_color ? words(command.color) : source[slot], pixels[slot]);
        pixels[slot] = apply_coverage(command, pixels[slot], result, coverage[slot]);
    }
}

/* In SIMD a mode gets loops of its own, without the others' branches. */
#define BLEND_CASE(mode)                                                                           \
    case mode:                                                                                     \
        blend_rows(command, mode, pixels, coverage, source);                                       \
        return

LARGE_FUNCTION void blend_mode(Command command, INOUT Word pixels[SLOTS], Word coverage[SLOTS],
                               INOUT Word source[SLOTS])
{
    if (command.a != 255U) {
        FOR_ROWS (slot, command.first_row, command.end_row)
            source[slot] = source_over(source[slot], words(command.a), words(0U));
    }
#if LANES > 1
    switch (command.b) {
        BLEND_CASE(BLEND_PLUS);
        BLEND_CASE(BLEND_MODULATE);
        BLEND_CASE(BLEND_SCREEN);
        BLEND_CASE(BLEND_OVERLAY);
        BLEND_CASE(BLEND_DARKEN);
        BLEND_CASE(BLEND_LIGHTEN);
        BLEND_CASE(BLEND_COLOR_DODGE);
        BLEND_CASE(BLEND_COLOR_BURN);
        BLEND_CASE(BLEND_HARD_LIGHT);
        BLEND_CASE(BLEND_SOFT_LIGHT);
        BLEND_CASE(BLEND_DIFFERENCE);
        BLEND_CASE(BLEND_EXCLUSION);
        BLEND_CASE(BLEND_MULTIPLY);
        BLEND_CASE(BLEND_HUE);
        BLEND_CASE(BLEND_SATURATION);
        BLEND_CASE(BLEND_COLOR);
        BLEND_CASE(BLEND_LUMINOSITY);
    default:
        if (command.b >= BLEND_PLUS)
            __builtin_unreachable();
    }
#endif
    blend_rows(command, command.b, pixels, coverage, source);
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
