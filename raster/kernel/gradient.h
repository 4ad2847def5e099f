/* The gradient source. */
#ifndef PAINTWIRE_KERNEL_GRADIENT_H
#define PAINTWIRE_KERNEL_GRADIENT_H

#include "raster/kernel/gradient_ramp.h"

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

LARGE_FUNCTION void color_pixels(Command command, Float t[SLOTS], INOUT Word source[SLOTS])
{
    Ramp ramp = {load_color(advance(payload_of(command), GRADIENT_FIRST_COLOR)), 0, INT(command.b)};
    if (ramp.end > 2)
        ramp = narrow_ramp(command, ramp.base, t);
    if (gradient_shortcut(command, ramp, t, source))
        return;
    int stop_count = ramp.end - ramp.first;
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
        tiled[slot] = tile_t(mode, clamp(placed[slot], -MAX_T, MAX_T));
    color_pixels(command, tiled, source);
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Float t = placed[slot];
        source[slot] = keep_where(mode == TILE_DECAL ? both(t >= 0.0F, t <= 1.0F) : t < UNPAINTED,
                                  source[slot]);
    }
}

#endif
