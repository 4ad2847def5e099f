/* Commands that work out how much of each pixel a shape covers, in 0..255. */
#ifndef PAINTWIRE_KERNEL_COVER_H
#define PAINTWIRE_KERNEL_COVER_H

#include "raster/kernel/base/state.h"

#define COVER_REGISTERS INOUT Word pixels[SLOTS], INOUT Word coverage[SLOTS]

FUNCTION void cover(Command command, int slot, Word amount, COVER_REGISTERS)
{
    if (has_flag(command, FLAG_DIRECT))
        pixels[slot] = color_over(command.color, amount, pixels[slot]);
    else
        coverage[slot] = amount;
}

/* For a formula whose steps, followed by the blend's, would be too long a chain for one loop. */
FUNCTION void blend_if_direct(Command command, COVER_REGISTERS)
{
    if (!has_flag(command, FLAG_DIRECT))
        return;
    FOR_ROWS (slot, command.first_row, command.end_row)
        pixels[slot] = color_over(command.color, coverage[slot], pixels[slot]);
}

FUNCTION void cover_rect_rows(Command command, int first, int end, int height, COVER_REGISTERS)
{
    if (narrow_rect_shortcut(command, first, end, height, pixels))
        return;
    FOR_ROWS (slot, first, end)
        cover(command, slot, rect_coverage(command, slot_columns(slot), height), pixels, coverage);
}

/* The command's rows are all within the rect, so only its first and last can be partly covered. */
FUNCTION void cover_rect(Command command, COVER_REGISTERS)
{
    int first = command.first_row;
    int last = command.end_row - 1;
    int top = INT(command.b & 0xffffU) - first * SUBPIXELS;
    int bottom = INT(command.b >> 16) - last * SUBPIXELS;
    top = top > 0 ? top : 0;
    bottom = bottom < SUBPIXELS ? bottom : SUBPIXELS;
    if (bottom - top < SUBPIXELS) {
        cover_rect_rows(command, first, first + 1, (first < last ? SUBPIXELS : bottom) - top,
                        pixels, coverage);
        if (first < last)
            cover_rect_rows(command, last, last + 1, bottom, pixels, coverage);
        first++;
        last--;
    }
    cover_rect_rows(command, first, last + 1, SUBPIXELS, pixels, coverage);
}

FUNCTION void cover_mask(Command command, COVER_REGISTERS)
{
    Address masks = buffer_address(command.buffers, command.b >> MASK_BUFFER_SHIFT);
    int stride = INT(command.b & ((1U << MASK_STRIDE_BITS) - 1U));
    uint left = (command.b >> MASK_LEFT_SHIFT) & 31U;
    uint right = (command.b >> MASK_RIGHT_SHIFT) & 31U;
    if (narrow_mask_shortcut(command, masks, stride, left, right, pixels))
        return;
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Word amount = load_byte_row(masks, INT(command.a) + slot_row(slot) * stride, slot);
        cover(command, slot, keep_where(within_columns(slot_columns(slot), left, right), amount),
              pixels, coverage);
    }
}

FUNCTION void cover_by_source(Command command, INOUT Word coverage[SLOTS], Word source[SLOTS])
{
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Word alpha = source[slot] >> 24;
        coverage[slot] =
            has_flag(command, FLAG_WHOLE) ? alpha : multiply_bytes(coverage[slot], alpha);
    }
}

FUNCTION void cover_scan(Command command, COVER_REGISTERS)
{
    FOR_ROWS (slot, command.first_row, command.end_row)
        cover(command, slot,
              load_byte_row(command.code, INT(command.a) + slot_row(slot) * BLOCK_SIZE, slot),
              pixels, coverage);
}

FUNCTION void cover_circle(Command command, COVER_REGISTERS)
{
    float center_x = FLOAT(INT(command.a << 16) >> 16) * (1.0F / FRACTION_ONE) - 0.5F;
    float center_y = FLOAT(INT(command.a) >> 16) * (1.0F / FRACTION_ONE);
    float reach = FLOAT(INT(command.b & 0xffffU)) * (1.0F / FRACTION_ONE) + 0.5F;
    float gain = FLOAT(INT(command.b >> 16));
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Float x = to_float(slot_columns(slot)) - center_x;
        Float y = row_center(slot) - center_y;
        Float inside = saturate(reach - sqrt(x * x + y * y));
        coverage[slot] = as_word(round_to_int(inside * gain));
    }
    blend_if_direct(command, pixels, coverage);
}

STRUCT(RoundBox)
{
    float center_x, center_y, half_width, half_height;
    float top_left, top_right, bottom_right, bottom_left;
};

FUNCTION RoundBox load_round_box(Address rrect)
{
    RoundBox box = {load_float(rrect, RRECT_CENTER_X),   load_float(rrect, RRECT_CENTER_Y),
                    load_float(rrect, RRECT_HALF_WIDTH), load_float(rrect, RRECT_HALF_HEIGHT),
                    load_float(rrect, RRECT_RADII),      load_float(rrect, RRECT_RADII + 1),
                    load_float(rrect, RRECT_RADII + 2),  load_float(rrect, RRECT_RADII + 3)};
    return box;
}

/* A point as seen from the nearest corner of a rounded rect. */
STRUCT(Corner)
{
    Float beyond_x, beyond_y; /* past the sides; negative inside */
    Float radius;
    Float distance; /* past the corner's circle, or past the nearest side */
};

/* With FLAG_EVEN_CORNERS, the compiler can work out the columns once for all rows. */
FUNCTION Corner nearest_corner(RoundBox box, Point point, bool even_corners)
{
    Float x = point.x - box.center_x;
    Float y = point.y - box.center_y;
    Corner corner;
    corner.radius = even_corners ? floats(box.top_left)
                                 : select(y < 0.0F, select(x < 0.0F, box.top_left, box.top_right),
                                          select(x < 0.0F, box.bottom_left, box.bottom_right));
    corner.beyond_x = abs(x) - box.half_width;
    corner.beyond_y = abs(y) - box.half_height;
    x = max(corner.beyond_x + corner.radius, 0.0F);
    y = max(corner.beyond_y + corner.radius, 0.0F);
    corner.distance = sqrt(x * x + y * y) - corner.radius;
    return corner;
}

/* Even corners have a radius of at least a pixel, where the distance alone gives the sides too. */
FUNCTION Float rrect_coverage(RoundBox box, Point point, bool even_corners)
{
    Corner corner = nearest_corner(box, point, even_corners);
    if (even_corners)
        return saturate(0.5F - corner.distance);
    Float sides = saturate(min(0.5F - corner.beyond_x, 2.0F * box.half_width)) *
                  saturate(min(0.5F - corner.beyond_y, 2.0F * box.half_height));
    return select(corner.radius >= 0.5F, clamp(0.5F - corner.distance, 0.0F, sides), sides);
}

FUNCTION void cover_rrect_rows(Command command, bool hollow, bool even_corners,
                               INOUT Word coverage[SLOTS])
{
    RoundBox outer = load_round_box(payload_of(command));
    RoundBox inner = load_round_box(advance(command.code, hollow ? command.b : command.a));
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Point point = pixel_center(command, slot);
        Float inside = rrect_coverage(outer, point, even_corners);
        if (hollow)
            inside = max(inside - rrect_coverage(inner, point, even_corners), 0.0F);
        coverage[slot] = as_word(round_to_int(inside * 255.0F));
    }
}

FUNCTION void cover_rrect(Command command, COVER_REGISTERS)
{
    bool hollow = command.b != NO_PAYLOAD;
    if (LANES == 1 || !has_flag(command, FLAG_EVEN_CORNERS))
        cover_rrect_rows(command, hollow, has_flag(command, FLAG_EVEN_CORNERS), coverage);
    else if (hollow)
        cover_rrect_rows(command, true, true, coverage);
    else
        cover_rrect_rows(command, false, true, coverage);
    blend_if_direct(command, pixels, coverage);
}

/* The area under a Gaussian from 0 to `x`, in units of its reach of three sigma. A minimax fit. */
FUNCTION Float gaussian_area(Float x)
{
    x = clamp(x, -1.0F, 1.0F);
    Float s = x * x;
    return x * (1.196825F + s * (-1.728197F + s * (1.970316F + s * (-1.309711F + s * 0.3707666F))));
}

FUNCTION Float blurred_span(Float center, float half_extent, float inverse_reach)
{
    return gaussian_area((half_extent - center) * inverse_reach) +
           gaussian_area((half_extent + center) * inverse_reach);
}

/* A blurred rect is a product of two spans. Corners that the blur swamps are a staircase. */
FUNCTION void cover_blurred_bands(Command command, COVER_REGISTERS)
{
    Address shape = payload_of(command);
    float inverse_reach = load_float(shape, BLURRED_INVERSE_REACH);
    float center_x = load_float(shape, BLURRED_SHAPE + RRECT_CENTER_X);
    float center_y = load_float(shape, BLURRED_SHAPE + RRECT_CENTER_Y);
    Float inside[SLOTS];
    float shorter[ROW_VALUES];
    FOR_EACH_SLOT (slot)
        inside[slot] = floats(0.0F);
    FOR_EACH_ROW_SLOT (rows)
        store_row_values(shorter, rows, floats(0.0F));
    for (int band = 0; band < INT(command.b); band++) {
        float half_width = load_float(shape, BLURRED_BANDS + 2 * band);
        float half_height = load_float(shape, BLURRED_BANDS + 2 * band + 1);
        float added[ROW_VALUES];
        FOR_EACH_ROW_SLOT (rows) {
            Float down = blurred_span(row_centers(rows) + FLOAT(command.top) - center_y,
                                      half_height, inverse_reach);
            store_row_values(added, rows, down - load_row_values(shorter, rows));
            store_row_values(shorter, rows, down);
        }
        FOR_EACH_SLOT (slot)
            inside[slot] +=
                blurred_span(pixel_center(command, slot).x - center_x, half_width, inverse_reach) *
                row_value(added, slot);
    }
    FOR_ROWS (slot, command.first_row, command.end_row)
        coverage[slot] = to_byte(inside[slot]);
    blend_if_direct(command, pixels, coverage);
}

/* Corners much larger than the blur: the edge is nearly straight, less what curves away. */
FUNCTION void cover_blurred_rrect(Command command, COVER_REGISTERS)
{
    Address shape = payload_of(command);
    float inverse_reach = load_float(shape, BLURRED_INVERSE_REACH);
    RoundBox box = load_round_box(advance(shape, BLURRED_SHAPE));
    FOR_ROWS (slot, command.first_row, command.end_row) {
        Corner corner = nearest_corner(box, pixel_center(command, slot), false);
        Float into_corner = (min(corner.beyond_x, corner.beyond_y) + corner.radius) * inverse_reach;
        /* Blur moves a curved edge in by sigma^2 / 2r. */
        Float shrinkage = saturate(0.5F + into_corner) / (corner.radius * (18.0F * inverse_reach));
        Float inside = 0.5F - gaussian_area(corner.distance * inverse_reach + shrinkage);
        coverage[slot] = to_byte(inside);
    }
    blend_if_direct(command, pixels, coverage);
}

#endif
