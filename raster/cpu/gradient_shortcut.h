/* Most gradients in 16 bits a channel, which a vector holds twice as many of as floats. */
#pragma once

#include "raster/kernel/gradient_ramp.h"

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

/* Returns false if the ramp needs floats. Dither could lift a translucent colour above its alpha.
 */
FUNCTION bool gradient_shortcut(Command command, Ramp ramp, Float t[SLOTS], Word source[SLOTS])
{
    int stop_count = ramp.end - ramp.first;
    if (stop_count > 2 || has_flag(command, FLAG_STRAIGHT) ||
        (has_flag(command, FLAG_DITHER) && !has_flag(command, FLAG_OPAQUE)))
        return false;
    if (stop_count == 2)
        mix_rows(command, ramp, true, t, source);
    else
        mix_rows(command, ramp, false, t, source);
    return true;
}
