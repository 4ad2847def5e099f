/*
 * The arithmetic of scan conversion, in the kernel's dialect. The SIMD scanner and the Vulkan
 * shader only differ in how they schedule it, so they give the same bytes.
 *
 * An edge is cut into steps, one for each pixel along its major axis, and a step into at most two
 * pieces that each lie in one pixel. Windings run down the columns of pixels.
 */
#ifndef PAINTWIRE_COVERAGE_ARITHMETIC_H
#define PAINTWIRE_COVERAGE_ARITHMETIC_H

#include "raster/coverage/units.h"

/* A point in its pixel is x | y << 16, and each is at most PWR_EDGE_ONE. */
#define POINT_SHIFT 16

/* A pixel's area is kept in this many bits. It wraps round only where contours overlap. */
#define AREA_BITS 18

/* Fewer ends than this are one pass of the path through a pixel. */
#define MIN_OVERLAP_ENDS 3

/* A count of ends beyond this makes no further difference. */
#define MAX_ENDS 8192

/* All tiles must agree on whether a diagonal hairline is steep, although cutting it moves it. */
#define DIAGONAL_BIAS 2

#define SAMPLES 16

/* It runs up its major axis u, whichever way the path goes; v is the other axis. */
STRUCT(Edge)
{
    Int first_u, last_u, first_v;
    Float slope;
    Mask steep;    /* u is y */
    Mask reversed; /* the path goes down u */
};

/* The part of an edge that lies in one column of pixels, or in one row if the edge is steep. */
STRUCT(Step)
{
    Int pixel, from, to; /* along u */
};

STRUCT(Piece)
{
    Int u, v;     /* its pixel */
    Int from, to; /* points in that pixel, in the path's order */
};

STRUCT(StepPieces)
{
    Piece first, second;
    Mask has_second;
};

/* What pieces add up to in one pixel. */
STRUCT(Cell)
{
    Int width; /* signed; the winding below the pixel changes by this much */
    Int area;  /* signed, beneath the pieces */
    Int ends;  /* of pieces on the pixel's border: two for each pass of the path */
};

/* What a hairline's step leaves in the pixel at `u` and `v`, and in the next one along v. */
STRUCT(Mark)
{
    Int u, v, first, second;
};

/* An edge of at least a pixel counts as steeper by `diagonal_bias`. */
FUNCTION Edge make_edge(Int x, Int y, Int run, Int rise, int diagonal_bias)
{
    Edge edge;
    Int bias = int_where(abs_int(run) >= PWR_EDGE_ONE, diagonal_bias);
    edge.steep = abs_int(rise) + bias >= abs_int(run);
    Int along = select_int(edge.steep, rise, run);
    Int across = select_int(edge.steep, run, rise);
    edge.reversed = along < 0;
    edge.first_u = select_int(edge.steep, y, x) + int_where(edge.reversed, along);
    edge.last_u = edge.first_u + abs_int(along);
    edge.first_v = select_int(edge.steep, x, y) + int_where(edge.reversed, across);
    edge.slope = exact_ratio(across, along + one_where(along == 0));
    return edge;
}

/* Even an empty edge has one. */
FUNCTION Int count_steps(Edge edge)
{
    return max_int(((edge.last_u - 1) >> PWR_EDGE_BITS) - (edge.first_u >> PWR_EDGE_BITS), 0) + 1;
}

/* A step past the edge's last is empty. */
FUNCTION Step step_of(Edge edge, Int number)
{
    Int border = (edge.first_u & -PWR_EDGE_ONE) + (number << PWR_EDGE_BITS);
    Int from = min_int(max_int(border, edge.first_u), edge.last_u);
    Step part = {from >> PWR_EDGE_BITS, from, min_int(border + PWR_EDGE_ONE, edge.last_u)};
    return part;
}

FUNCTION Int minor_at(Edge edge, Int u)
{
    return edge.first_v + round_to_int(to_float(u - edge.first_u) * edge.slope);
}

FUNCTION Int local_point(Mask steep, Int u, Int v)
{
    Word point = as_word(u | v << POINT_SHIFT);
    return select_int(steep, as_int(point << POINT_SHIFT | point >> POINT_SHIFT), as_int(point));
}

FUNCTION Piece make_piece(Int u, Int v, Int low, Int high, Mask backward)
{
    Piece piece = {u, v, select_int(backward, high, low), select_int(backward, low, high)};
    return piece;
}

/* The far borders of the window, whose size is given in pixels, count as inside it. */
FUNCTION StepPieces cut_step(Edge edge, Step part, int width, int height)
{
    Int from_v = minor_at(edge, part.from);
    Int to_v = minor_at(edge, part.to);
    Int last_v = select_int(edge.steep, width - 1, height - 1);
    Int u = min_int(part.pixel, select_int(edge.steep, height - 1, width - 1));
    Int v = max_int(min_int(min_int(from_v, to_v) >> PWR_EDGE_BITS, last_v), 0);

    Mask falling = to_v < from_v;
    Int low_u = select_int(falling, part.to, part.from) - (u << PWR_EDGE_BITS);
    Int high_u = select_int(falling, part.from, part.to) - (u << PWR_EDGE_BITS);
    Int low_v = min_int(from_v, to_v) - (v << PWR_EDGE_BITS);
    Int high_v = max_int(from_v, to_v) - (v << PWR_EDGE_BITS);
    Int middle_v = min_int(high_v, PWR_EDGE_ONE);
    Float beyond = exact_ratio(high_v - middle_v, max_int(high_v - low_v, 1));
    Int middle_u = high_u - round_to_int(to_float(high_u - low_u) * beyond);

    Mask backward = differ(falling, edge.reversed);
    StepPieces pieces;
    pieces.has_second = both(high_v > PWR_EDGE_ONE, v < last_v);
    pieces.first = make_piece(u, v, local_point(edge.steep, low_u, low_v),
                              local_point(edge.steep, middle_u, middle_v), backward);
    pieces.second =
        make_piece(u, v + one_where(pieces.has_second), local_point(edge.steep, middle_u, ints(0)),
                   local_point(edge.steep, high_u, high_v - middle_v), backward);
    return pieces;
}

/* A coordinate that is a whole pixel borrows, which sets the top bit of its half. */
FUNCTION Int one_if_on_border(Int point)
{
    Word halves = as_word((point & (PWR_EDGE_ONE - 1) * 0x10001) - 0x10001);
    return as_int((halves | halves << POINT_SHIFT) >> 31);
}

FUNCTION Cell measure_area(Int from, Int to)
{
    Int width = (to & 0xffff) - (from & 0xffff);
    Int twice_height = 2 * PWR_EDGE_ONE - ((from + to) >> POINT_SHIFT);
    Cell cell = {width, (width * twice_height + PWR_EDGE_ONE) >> (PWR_EDGE_BITS + 1),
                 int_where(from != to, one_if_on_border(from) + one_if_on_border(to))};
    return cell;
}

/* Without antialiasing, a pixel is its centre. As in Skia, that lies a hair up and to the left. */
FUNCTION Cell measure_center(Int from, Int to)
{
    Int x = (from & 0xffff) - PWR_EDGE_ONE / 2;
    Int y = (from >> POINT_SHIFT) - PWR_EDGE_ONE / 2;
    Int run = (to & 0xffff) - (from & 0xffff);
    Int rise = (to >> POINT_SHIFT) - (from >> POINT_SHIFT);
    Int direction = one_where(x < 0) - one_where(x + run < 0);
    Mask above = (x * rise - y * run) * direction + one_where(rise * direction > 0) > 0;
    Cell cell = {direction * PWR_EDGE_ONE, int_where(above, direction * PWR_EDGE_ONE), ints(0)};
    return cell;
}

/* In 0..255, of a pixel's mean winding. */
FUNCTION Int coverage_of(Int winding, bool even_odd)
{
    if (even_odd)
        winding = ((winding + PWR_EDGE_ONE) & (2 * PWR_EDGE_ONE - 1)) - PWR_EDGE_ONE;
    return scale_rounded(min_int(abs_int(winding), PWR_EDGE_ONE), 255 << (15 - PWR_EDGE_BITS));
}

/*
 * Signed area is exact only while a pixel holds at most two neighbouring windings. It takes two
 * passes of the path through a pixel to put more there, as where contours are doubled, abut or
 * cross. A pixel with at least this many ends is an "overlap", and its winding is also counted at
 * 16 samples. One whose winding is too far from 0 for all its passes to get there is simply inside.
 */
FUNCTION Int ends_of_overlap(Int entering, bool even_odd)
{
    Int ends_to_leave = min_int(abs_int(entering) >> (PWR_EDGE_BITS - 1), MAX_ENDS);
    return even_odd ? ints(MIN_OVERLAP_ENDS) : max_int(ends_to_leave, MIN_OVERLAP_ENDS);
}

/* What all samples need to know of a piece. */
STRUCT(SampledPiece)
{
    Int from, from_x, to_x;
    Int normal;             /* as a point; it points down */
    Int from_step, to_step; /* PWR_EDGE_ONE if that end is on the pixel's top, or else 0 */
    Int at_left;            /* what it adds at the pixel's left side */
};

/* Where the path meets the pixel's top, the winding there steps away from its mean. */
FUNCTION SampledPiece begin_sampling(Int from, Int to)
{
    SampledPiece piece;
    piece.from = from;
    piece.from_x = from & 0xffff;
    piece.to_x = to & 0xffff;
    Int run = piece.to_x - piece.from_x;
    Int rise = (to >> POINT_SHIFT) - (from >> POINT_SHIFT);
    piece.normal = (select_int(run < 0, rise, -rise) & 0xffff) | abs_int(run) << POINT_SHIFT;
    Mask from_top = from >> POINT_SHIFT == 0;
    Mask to_top = to >> POINT_SHIFT == 0;
    piece.from_step = int_where(from_top, PWR_EDGE_ONE);
    piece.to_step = int_where(to_top, PWR_EDGE_ONE);
    piece.at_left = int_where(to_top, piece.to_x - PWR_EDGE_ONE) -
                    int_where(from_top, piece.from_x - PWR_EDGE_ONE);
    return piece;
}

/*
 * What a piece adds to the winding at a sample, which starts as the mean along the pixel's top.
 * Each row of a 16 by 16 grid has one sample. No two share a column, and none crowd a diagonal.
 */
FUNCTION Int sample_change(Int number, SampledPiece piece)
{
    Int x = (2 * ((3 + 7 * number) & (SAMPLES - 1)) + 1) * (PWR_EDGE_ONE / (2 * SAMPLES));
    Int y = (2 * number + 1) * (PWR_EDGE_ONE / (2 * SAMPLES));
    Int below =
        int_where(dot_halves(piece.normal, piece.from, x | y << POINT_SHIFT) > 0, PWR_EDGE_ONE);
    return piece.at_left + int_where(x > piece.from_x, below - piece.from_step) -
           int_where(x > piece.to_x, below - piece.to_step);
}

/* Of the samples so far: how many are inside, and how far their windings are from the first's. */
STRUCT(SampleTally)
{
    int inside;
    bool not_one_above, not_one_below;
};

FUNCTION SampleTally tally_samples(SampleTally tally, Int windings, int first, bool even_odd)
{
    Int change = windings - first;
    tally.inside += count_lanes((windings & (even_odd ? PWR_EDGE_ONE : -1)) != 0);
    tally.not_one_above = either(tally.not_one_above, any_lane((change & ~PWR_EDGE_ONE) != 0));
    tally.not_one_below = either(tally.not_one_below, any_lane((-change & ~PWR_EDGE_ONE) != 0));
    return tally;
}

/* Where the samples span three windings, they replace the coverage that the area gave. */
FUNCTION int resolve_samples(SampleTally tally, int by_area, int flip)
{
    int sampled = ((tally.inside * 255 + SAMPLES / 2) / SAMPLES) ^ flip;
    return by_area ^ ((by_area ^ sampled) & -INT(both(tally.not_one_above, tally.not_one_below)));
}

/* Skia cuts the slope to 16 bits, which settles where a line through a pixel's corner goes. */
FUNCTION Int aliased_minor(Edge edge, Int u)
{
    Float slope = to_float(to_int(edge.slope * 65536.0F)) * (1.0F / 65536.0F);
    return edge.first_v + floor_to_int(to_float(u - edge.first_u) * slope);
}

/*
 * As in Skia, a hairline's step shares its length between two pixels. Without antialiasing, it is
 * drawn if it passes its pixel's centre.
 */
FUNCTION Mark mark_step(Edge edge, Step part, int width, int height, int gain, bool antialias)
{
    Int center = (part.pixel << PWR_EDGE_BITS) + PWR_EDGE_ONE / 2;
    Int v = antialias ? minor_at(edge, center) - PWR_EDGE_ONE / 2 : aliased_minor(edge, center);
    Int amount = antialias ? (part.to - part.from) * gain >> PWR_EDGE_BITS
                           : int_where(both(part.from < center, part.to >= center), gain);
    Int second = antialias ? amount * (v & (PWR_EDGE_ONE - 1)) >> PWR_EDGE_BITS : ints(0);

    /* Only the window's unseen margin is changed by these limits. */
    Int last_u = select_int(edge.steep, height - 1, width - 1);
    Int last_v = select_int(edge.steep, width - 2, height - 2);
    Mark mark = {min_int(part.pixel, last_u), max_int(min_int(v >> PWR_EDGE_BITS, last_v), 0),
                 amount - second, second};
    return mark;
}

/* The result depends on the order of the marks, which is that of the path. */
FUNCTION int add_mark(int plotted, int amount)
{
    return plotted + ((256 - plotted) * amount >> 8);
}

#endif
