/* What every command of the kernel works with: its own fields, and pixel arithmetic. */
#ifndef PAINTWIRE_KERNEL_STATE_H
#define PAINTWIRE_KERNEL_STATE_H

STRUCT(Pass)
{
    Address code;    /* blocks, commands and payloads */
    Buffers buffers; /* the first is the target */
    Address slots;
    int stride; /* of the target */
};

STRUCT(Command)
{
    Address code;
    Buffers buffers;
    Address slots; /* the block's own */
    int left, top; /* of the block, in the target */
    int first_row, end_row;
    uint flags, color, a, b;
};

/* Premultiplied unless stated, in 0..1. */
STRUCT(Color)
{
    Float red, green, blue, alpha;
};

STRUCT(Point)
{
    Float x, y;
};

STRUCT(Matrix)
{
    float a, b, c, d, e, f;
};

#define PAIR_MASK 0x00ff00ffU
#define PAIR_BIAS 0x00800080U

FUNCTION bool has_flag(Command command, uint flag)
{
    return (command.flags & flag) != 0U;
}

FUNCTION Address payload_of(Command command)
{
    return advance(command.code, command.a);
}

FUNCTION int load_int(Address address, int index)
{
    return INT(load(address, index));
}

FUNCTION Float saturate(Float value)
{
    return clamp(value, 0.0F, 1.0F);
}

FUNCTION Word to_byte(Float unit)
{
    return as_word(round_to_int(saturate(unit) * 255.0F));
}

/* In pixels of the target. */
FUNCTION Point pixel_center(Command command, int slot)
{
    Point center = {to_float(slot_columns(slot)) + (FLOAT(command.left) + 0.5F),
                    row_center(slot) + FLOAT(command.top)};
    return center;
}

/* What a rect's command covers of those columns, in a row that has `height` subpixels of it. */
FUNCTION Word rect_coverage(Command command, Int columns, int height)
{
    Int left = columns * SUBPIXELS;
    Int width =
        min_int(left + SUBPIXELS, INT(command.a >> 16)) - max_int(left, INT(command.a & 0xffffU));
    Int amount = max_int(width, 0) * (height * 255) + SUBPIXELS * SUBPIXELS / 2;
    return as_word(amount >> (2 * SUBPIXEL_BITS));
}

FUNCTION Mask within_columns(Int columns, uint left, uint right)
{
    return both(columns >= INT(left), columns < INT(right));
}

FUNCTION Matrix load_matrix(Address address)
{
    Matrix matrix = {load_float(address, 0), load_float(address, 1), load_float(address, 2),
                     load_float(address, 3), load_float(address, 4), load_float(address, 5)};
    return matrix;
}

/* Rounded the same way on every back end, because texels and stops are chosen by the result. */
FUNCTION Point map_upright(Matrix matrix, Point point)
{
    PRECISE Float x = point.x * matrix.a + matrix.e;
    PRECISE Float y = point.y * matrix.d + matrix.f;
    Point mapped = {x, y};
    return mapped;
}

FUNCTION Point map_point(Matrix matrix, Point point)
{
    Point upright = map_upright(matrix, point);
    PRECISE Float x = upright.x + point.y * matrix.c;
    PRECISE Float y = upright.y + point.x * matrix.b;
    Point mapped = {x, y};
    return mapped;
}

/* Each half over 255, rounded to nearest. */
FUNCTION Word divide_pair(Word products)
{
    return divide_biased_pair(products + PAIR_BIAS);
}

/* `share` and `rest` are pair factors. The source's terms come first, since they seldom change. */
FUNCTION Word weigh_pixels(Word source, Word share, Word destination, Word rest)
{
    Word low = multiply_pair(source & PAIR_MASK, share) + PAIR_BIAS;
    Word high = multiply_pair(high_pair(source), share) + PAIR_BIAS;
    return divide_biased_pair(add_pairs(low, multiply_pair(destination & PAIR_MASK, rest))) |
           (divide_biased_pair(add_pairs(high, multiply_pair(high_pair(destination), rest))) << 8);
}

/* The one formula for source-over, as in codec/base/pixel.h. The next two are its special cases. */
FUNCTION Word source_over(Word source, Word coverage, Word destination)
{
    Word share = coverage_factor(coverage);
    Word taken = multiply_pair(alpha_factor(source), share);
    Word rest = divide_biased_pair(pair_factor(words(255U * 255U + 128U)) - taken);
    return weigh_pixels(source, share, destination, rest);
}

FUNCTION Word color_over(uint color, Word coverage, Word destination)
{
    if (LANES == 1 || color < 0xff000000U)
        return source_over(words(color), coverage, destination);
    Word share = coverage_factor(coverage);
    return weigh_pixels(words(color), share, destination, share ^ pair_factor(words(255U)));
}

FUNCTION Word whole_source_over(Word source, Word destination)
{
    Word rest = alpha_factor(~source);
    return source + (divide_pair(multiply_pair(destination & PAIR_MASK, rest)) |
                     (divide_pair(multiply_pair(high_pair(destination), rest)) << 8));
}

/* Two pairs: from `from` at weight 0 to `to` at 256, rounded to nearest, in the high bytes. */
FUNCTION Word mix_pairs(Word from, Word to, Word weight)
{
    return multiply_pair(from, pair_factor(256U - weight)) +
           multiply_pair(to, pair_factor(weight)) + PAIR_BIAS;
}

FUNCTION Word join_pairs(Word low, Word high)
{
    return high_pair(low) | (high & ~PAIR_MASK);
}

FUNCTION Word mix_pixels(Word from, Word to, Word weight)
{
    return join_pairs(mix_pairs(from & PAIR_MASK, to & PAIR_MASK, weight),
                      mix_pairs(high_pair(from), high_pair(to), weight));
}

/* a b / 255, rounded to nearest. */
FUNCTION Word multiply_bytes(Word a, Word b)
{
    return divide_pair(multiply_pair(a, b));
}

FUNCTION Color make_color(Float red, Float green, Float blue, Float alpha)
{
    Color color = {red, green, blue, alpha};
    return color;
}

FUNCTION Color load_color(Address address)
{
    return make_color(floats(load_float(address, 0)), floats(load_float(address, 1)),
                      floats(load_float(address, 2)), floats(load_float(address, 3)));
}

FUNCTION Color scale_color(Color color, Float factor)
{
    return make_color(color.red * factor, color.green * factor, color.blue * factor,
                      color.alpha * factor);
}

FUNCTION Color add_scaled(Color sum, Color color, Float factor)
{
    return make_color(sum.red + color.red * factor, sum.green + color.green * factor,
                      sum.blue + color.blue * factor, sum.alpha + color.alpha * factor);
}

FUNCTION Color transparent(void)
{
    return make_color(floats(0.0F), floats(0.0F), floats(0.0F), floats(0.0F));
}

/* In 0..255. */
FUNCTION Color pixel_channels(Word pixel)
{
    return make_color(to_float(pixel & 255U), to_float((pixel >> 8) & 255U),
                      to_float((pixel >> 16) & 255U), to_float(pixel >> 24));
}

FUNCTION Color unpack_pixel(Word pixel)
{
    return scale_color(pixel_channels(pixel), floats(1.0F / 255.0F));
}

/* From levels that round to 0..255. Keeps the colours within alpha, as integer formulas need. */
FUNCTION Word pack_levels(Color color)
{
    return as_word(round_to_int(min(color.red, color.alpha))) |
           (as_word(round_to_int(min(color.green, color.alpha))) << 8) |
           (as_word(round_to_int(min(color.blue, color.alpha))) << 16) |
           (as_word(round_to_int(color.alpha)) << 24);
}

FUNCTION Word pack_any_levels(Color color)
{
    return pack_levels(make_color(max(color.red, 0.0F), max(color.green, 0.0F),
                                  max(color.blue, 0.0F), clamp(color.alpha, 0.0F, 255.0F)));
}

FUNCTION Word pack_pixel(Color color)
{
    return pack_any_levels(scale_color(color, floats(255.0F)));
}

FUNCTION Color premultiply(Color straight)
{
    Float alpha = saturate(straight.alpha);
    return make_color(saturate(straight.red) * alpha, saturate(straight.green) * alpha,
                      saturate(straight.blue) * alpha, alpha);
}

FUNCTION Color unpremultiply(Color color)
{
    Color straight = scale_color(color, 1.0F / max(color.alpha, 1e-10F));
    straight.alpha = color.alpha;
    return straight;
}

#endif
