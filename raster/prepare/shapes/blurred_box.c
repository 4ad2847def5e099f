#include "raster/prepare/shapes/blurred_box.h"

/* In sigmas: the largest corner that is a staircase of bands. Larger ones go by distance. */
#define MAX_BANDED_RADIUS 4

/* Nested rects whose steps follow the corner, each crossing it at its middle. */
static struct pwr_command add_bands(struct pwr_canvas *canvas, struct pwr_box box, double radius,
                                    double sigma)
{
    uint32_t count = radius > 0 ? 2 + (uint32_t)(0.7 * radius / sigma) : 1;
    struct pwr_command command = pwr_command_make(OP_COVER_BLURRED_BANDS, 0, count);
    union pwr_word *words = pwr_canvas_payload(canvas, BLURRED_BANDS + 2 * count, &command.a);
    words[BLURRED_INVERSE_REACH].real = (float)(1 / (3 * sigma));
    words[BLURRED_SHAPE + RRECT_CENTER_X].real = (float)((box.left + box.right) / 2);
    words[BLURRED_SHAPE + RRECT_CENTER_Y].real = (float)((box.top + box.bottom) / 2);
    double step = M_PI_2 / (count - 0.5);
    for (uint32_t i = 0; i < count; i++) {
        union pwr_word *half_size = words + BLURRED_BANDS + 2 * i;
        half_size[0].real = (float)((box.right - box.left) / 2 - radius * (1 - cos(i * step)));
        half_size[1].real =
            (float)((box.bottom - box.top) / 2 - radius * (1 - sin((i + 0.5) * step)));
    }
    return command;
}

static struct pwr_command add_by_distance(struct pwr_canvas *canvas,
                                          const struct pwr_round_box *round, double sigma)
{
    struct pwr_command command = pwr_command_make(OP_COVER_BLURRED_RRECT, 0, 0);
    union pwr_word *words = pwr_canvas_payload(canvas, BLURRED_SHAPE + RRECT_WORDS, &command.a);
    words[BLURRED_INVERSE_REACH].real = (float)(1 / (3 * sigma));
    pwr_round_box_write(words + BLURRED_SHAPE, round);
    return command;
}

static struct pwr_round_box inset_round_box(struct pwr_round_box round, double inset)
{
    round.box = pwr_box_outset(round.box, -inset, -inset);
    return round;
}

bool pwr_cover_blurred_box(struct pwr_blitter *blitter, const struct pwr_round_box *round,
                           double sigma)
{
    /* Skia blurs the antialiased shape, and a pixel's own width has this variance. */
    sigma = sqrt(sigma * sigma + 1.0 / 12);
    const double *radii = round->radii;
    double least = MIN(MIN(radii[0], radii[1]), MIN(radii[2], radii[3]));
    double most = MAX(MAX(radii[0], radii[1]), MAX(radii[2], radii[3]));
    bool by_distance = least > MAX_BANDED_RADIUS * sigma;
    if (!by_distance && most - least > 0.1)
        return false;

    double reach = 3 * sigma;
    struct pwr_irect blocks = pwr_blitter_set_bounds(
        blitter, pwr_box_round_out(pwr_box_outset(round->box, reach, reach)));
    struct pwr_command side = add_bands(blitter->canvas, round->box, 0, sigma);
    struct pwr_command corner = by_distance ? add_by_distance(blitter->canvas, round, sigma)
                                            : add_bands(blitter->canvas, round->box, least, sigma);
    struct pwr_round_box solid = inset_round_box(*round, reach);
    struct pwr_box straight = inset_round_box(solid, most).box;
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            struct pwr_box block = pwr_block_box(column, row);
            bool beside = (block.left >= straight.left && block.right <= straight.right) ||
                          (block.top >= straight.top && block.bottom <= straight.bottom);
            if (pwr_round_box_contains(&solid, block))
                pwr_blit_whole_blocks(blitter, column, column + 1, row);
            else
                pwr_blit_block(blitter, column, row, beside ? side : corner);
        }
    }
    return true;
}
