/*
 * The arithmetic that turns a tile's pixels into a body, for the host's encoder and a GPU's alike.
 * Both C and GLSL include this file, and first define `uint`, FUNCTION, and the per-channel
 * min_channels and max_channels.
 */
#ifndef PAINTWIRE_TILE_TRANSFORM_H
#define PAINTWIRE_TILE_TRANSFORM_H

#define MEDIAN(a, b, c) min_channels(max_channels(c, min_channels(a, b)), max_channels(a, b))

/* The median of left, above and left + above - corner, for each channel and modulo 256. */
#define PREDICT(left, above, corner) ((left) + (above)-MEDIAN(left, above, corner))

/* The residuals of R, G, B and A, as the bytes of the four planes: R - G, G, B - G and A. */
FUNCTION uint decorrelate(uint residual)
{
    uint green = residual >> 8 & 255U;
    uint red_and_blue = (residual & 0x00ff00ffU) | 0x01000100U; /* with a bit to borrow from */
    return (residual & 0xff00ff00U) | ((red_and_blue - green * 0x10001U) & 0x00ff00ffU);
}

/* Only rows that are a multiple of this decide whether a tile is smooth. */
#define SMOOTHNESS_ROW_STEP 16

/* 1 for a soft change between neighbours, -1 for a hard one, and 0 for none. */
FUNCTION int smoothness_of(uint pixel, uint left)
{
    uint green = pixel >> 8 & 255U;
    uint left_green = left >> 8 & 255U;
    bool hard = green >= left_green + 16U || left_green >= green + 16U;
    return hard ? -1 : pixel != left ? 1 : 0;
}

/*
 * Where hard edges outnumber soft ones, as in text, repeats save more than prediction does. But
 * text has blank rows between its lines; without any, as in a map, there is little to repeat.
 */
#define PREFERS_PLANAR(has_repeated_row, smoothness) (!(has_repeated_row) || (smoothness) > 0)

#endif
