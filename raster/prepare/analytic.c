#include "raster/prepare/analytic.h"

/* Beyond this a float no longer places an edge to a fraction of a level. */
#define LARGEST_ROUND_BOX 16384

/* Corners whose radii differ by less than this many pixels count as circular. */
#define ROUNDNESS 0.02

static bool is_similarity(const struct pwr_matrix *matrix)
{
    double size = fabs(matrix->a) + fabs(matrix->b);
    return fabs(matrix->a - matrix->d) + fabs(matrix->b + matrix->c) < 1e-6 * size;
}

static bool map_radii(const struct pwr_rrect *rrect, const struct pwr_matrix *matrix,
                      struct pwr_round_box *round)
{
    double most = MIN(round->box.right - round->box.left, round->box.bottom - round->box.top) / 2;
    for (int i = 0; i < 4; i++) {
        double x = fabs(rrect->radii[i].x * matrix->a);
        double y = fabs(rrect->radii[i].y * matrix->d);
        if (fabs(x - y) > ROUNDNESS || x > most + ROUNDNESS)
            return false;
        /* A mirror swaps the corners in pairs. */
        round->radii[i ^ (matrix->a < 0 ? 1 : 0) ^ (matrix->d < 0 ? 3 : 0)] = MIN(x, most);
    }
    return true;
}

bool pwr_round_box_of(const struct pwr_shape *shape, const struct pwr_matrix *matrix,
                      struct pwr_round_box *round)
{
    bool rounded = shape->kind == PWR_SHAPE_RRECT;
    if (!rounded && shape->kind != PWR_SHAPE_RECT && shape->kind != PWR_SHAPE_OVAL)
        return false;
    struct pwr_box box = pwr_box_of(rounded ? shape->rrect->rect : shape->rect);
    *round = (struct pwr_round_box){.box = pwr_box_map(matrix, box)};
    double width = round->box.right - round->box.left;
    if (MAX(width, round->box.bottom - round->box.top) > LARGEST_ROUND_BOX)
        return false;
    if (rounded)
        return pwr_matrix_is_upright(matrix) && map_radii(shape->rrect, matrix, round);
    if (shape->kind == PWR_SHAPE_RECT)
        return pwr_matrix_keeps_rects(matrix);

    struct pwr_vector scales = pwr_matrix_axis_scales(matrix);
    double radius = (box.right - box.left) * scales.x / 2;
    struct pwr_vector center = {round->box.left + width / 2,
                                (round->box.top + round->box.bottom) / 2};
    *round = (struct pwr_round_box){pwr_box_outset(pwr_box_at(center), radius, radius),
                                    {radius, radius, radius, radius}};
    return fabs((box.bottom - box.top) * scales.y / 2 - radius) <= ROUNDNESS &&
           (pwr_matrix_keeps_rects(matrix) || is_similarity(matrix));
}

void pwr_round_box_write(union pwr_word *words, const struct pwr_round_box *round)
{
    const struct pwr_box *box = &round->box;
    words[RRECT_CENTER_X].real = (float)((box->left + box->right) / 2);
    words[RRECT_CENTER_Y].real = (float)((box->top + box->bottom) / 2);
    words[RRECT_HALF_WIDTH].real = (float)((box->right - box->left) / 2);
    words[RRECT_HALF_HEIGHT].real = (float)((box->bottom - box->top) / 2);
    for (int i = 0; i < 4; i++)
        words[RRECT_RADII + i].real = (float)round->radii[i];
}

/* True if any of four points, each given by its distance in from one corner, is cut off by it. */
static bool is_cut_off(const struct pwr_round_box *round, double from_left, double from_top,
                       double from_right, double from_bottom)
{
    const double across[] = {from_left, from_right, from_right, from_left};
    const double down[] = {from_top, from_top, from_bottom, from_bottom};
    for (int i = 0; i < 4; i++) {
        double x = round->radii[i] - across[i];
        double y = round->radii[i] - down[i];
        if (x > 0 && y > 0 && x * x + y * y > round->radii[i] * round->radii[i])
            return true;
    }
    return false;
}

bool pwr_round_box_contains(const struct pwr_round_box *round, struct pwr_box box)
{
    const struct pwr_box *own = &round->box;
    return pwr_box_contains(*own, box) &&
           !is_cut_off(round, box.left - own->left, box.top - own->top, own->right - box.right,
                       own->bottom - box.bottom);
}

static bool misses(const struct pwr_round_box *round, struct pwr_box box)
{
    const struct pwr_box *own = &round->box;
    return is_cut_off(round, box.right - own->left, box.bottom - own->top, own->right - box.left,
                      own->bottom - box.top);
}

/* The part of `low` to `high` that lies in the block at `index`, as a command holds it. */
static inline uint32_t span_in_block(int32_t low, int32_t high, int32_t index)
{
    const int32_t size = BLOCK_SIZE * SUBPIXELS;
    return (uint32_t)(MAX(low - index * size, 0) | MIN(high - index * size, size) << 16);
}

static struct pwr_irect box_to_subpixels(struct pwr_box box)
{
    return pwr_box_round((struct pwr_box){box.left * SUBPIXELS, box.top * SUBPIXELS,
                                          box.right * SUBPIXELS, box.bottom * SUBPIXELS});
}

static void paint_box_edges(const struct pwr_painter *painter, struct pwr_irect fine,
                            int32_t column, int32_t end_column, int32_t row)
{
    uint32_t down = span_in_block(fine.top, fine.bottom, row);
    for (; column < end_column; column++)
        pwr_paint_block(
            painter, column, row,
            pwr_command_make(OP_COVER_RECT, span_in_block(fine.left, fine.right, column), down));
}

/* Paints one row of blocks, from `column` up to `end_column`, of a box in subpixels. */
static void paint_box_row(const struct pwr_painter *painter, struct pwr_irect fine, int32_t column,
                          int32_t end_column, int32_t row)
{
    const int shift = BLOCK_BITS + SUBPIXEL_BITS;
    int32_t first_whole = MAX(column, -(-fine.left >> shift));
    int32_t end_whole = MIN(end_column, fine.right >> shift);
    /* The painter cuts whole blocks to whole rows of pixels. */
    bool crisp = span_in_block(fine.top, fine.bottom, row) % SUBPIXELS == 0 &&
                 (span_in_block(fine.top, fine.bottom, row) >> 16) % SUBPIXELS == 0;
    bool full = fine.top <= row << shift && fine.bottom >= (row + 1) << shift;
    if (first_whole >= end_whole || !(full || (crisp && !painter->collected))) {
        paint_box_edges(painter, fine, column, end_column, row);
        return;
    }
    paint_box_edges(painter, fine, column, first_whole, row);
    pwr_paint_whole_blocks(painter, first_whole, end_whole, row);
    paint_box_edges(painter, fine, end_whole, end_column, row);
}

static struct pwr_irect focus_on_subpixels(struct pwr_painter *painter, struct pwr_irect fine)
{
    return pwr_painter_focus(painter, (struct pwr_irect){fine.left >> SUBPIXEL_BITS,
                                                         fine.top >> SUBPIXEL_BITS,
                                                         -(-fine.right >> SUBPIXEL_BITS),
                                                         -(-fine.bottom >> SUBPIXEL_BITS)});
}

void pwr_cover_box(struct pwr_painter *painter, struct pwr_box box)
{
    struct pwr_irect fine = box_to_subpixels(box);
    struct pwr_irect blocks = focus_on_subpixels(painter, fine);
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        paint_box_row(painter, fine, blocks.left, blocks.right, row);
}

void pwr_cover_circle(struct pwr_painter *painter, struct pwr_vector center, double radius)
{
    /* The kernel's edge, a pixel wide, adds pi / 12 to the area. A dot fades instead of shrinking.
     */
    double area = radius * radius;
    uint32_t gain = area < 1.0 / 3 ? (uint32_t)(area * 3 * 255 + 0.5) : 255;
    radius = sqrt(MAX(area - 1.0 / 12, 0.25));
    uint32_t size = (uint32_t)(radius * FRACTION_ONE + 0.5) | gain << 16;

    /* Only pixels whose centres are within half a pixel of the circle get anything. */
    struct pwr_irect blocks = pwr_painter_focus(
        painter, pwr_box_round_out(pwr_box_outset(pwr_box_at(center), radius, radius)));
    int32_t x = pwr_round(center.x * FRACTION_ONE);
    int32_t y = pwr_round(center.y * FRACTION_ONE);
    const int32_t block_size = BLOCK_SIZE * FRACTION_ONE;
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            uint32_t place = (uint16_t)(x - column * block_size) | (uint32_t)(y - row * block_size)
                                                                       << 16;
            pwr_paint_block(painter, column, row, pwr_command_make(OP_COVER_CIRCLE, place, size));
        }
    }
}

static uint32_t add_round_box(struct pwr_canvas *canvas, const struct pwr_round_box *round)
{
    uint32_t payload = NO_PAYLOAD;
    if (round)
        pwr_round_box_write(pwr_canvas_payload(canvas, RRECT_WORDS, &payload), round);
    return payload;
}

/* The blocks of a row that no corner reaches are those of a plain box. */
static struct pwr_irect straight_columns(const struct pwr_round_box *round, struct pwr_irect blocks,
                                         int32_t row)
{
    const double *radii = round->radii;
    double below_top = row * BLOCK_SIZE - round->box.top;
    double above_bottom = round->box.bottom - (row + 1) * BLOCK_SIZE;
    double left = MAX(below_top < radii[0] ? radii[0] : 0, above_bottom < radii[3] ? radii[3] : 0);
    double right = MAX(below_top < radii[1] ? radii[1] : 0, above_bottom < radii[2] ? radii[2] : 0);
    int32_t first = left > 0 ? pwr_ceil((round->box.left + left) / BLOCK_SIZE) : blocks.left;
    int32_t end = right > 0 ? pwr_floor((round->box.right - right) / BLOCK_SIZE) : blocks.right;
    first = CLAMP(first, blocks.left, blocks.right);
    return (struct pwr_irect){first, row, CLAMP(end, first, blocks.right), row + 1};
}

static void paint_round_blocks(const struct pwr_painter *painter, const struct pwr_round_box *round,
                               const struct pwr_round_box *hole, struct pwr_command command,
                               int32_t column, int32_t end_column, int32_t row)
{
    for (; column < end_column; column++) {
        struct pwr_box block = pwr_block_box(column, row);
        if ((hole && pwr_round_box_contains(hole, block)) || misses(round, block))
            continue;
        if (pwr_round_box_contains(round, block) && !(hole && pwr_box_touches(hole->box, block)))
            pwr_paint_whole_blocks(painter, column, column + 1, row);
        else
            pwr_paint_block(painter, column, row, command);
    }
}

void pwr_cover_round_box(struct pwr_painter *painter, const struct pwr_round_box *round,
                         const struct pwr_round_box *hole)
{
    struct pwr_irect fine = box_to_subpixels(round->box);
    struct pwr_irect blocks = focus_on_subpixels(painter, fine);
    if (pwr_irect_is_empty(blocks))
        return;
    struct pwr_command command =
        pwr_command_make(OP_COVER_RRECT, add_round_box(painter->canvas, round), 0);
    command.b = add_round_box(painter->canvas, hole);
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        struct pwr_irect straight = {blocks.right, row, blocks.right, row + 1};
        if (!hole)
            straight = straight_columns(round, blocks, row);
        paint_round_blocks(painter, round, hole, command, blocks.left, straight.left, row);
        paint_box_row(painter, fine, straight.left, straight.right, row);
        paint_round_blocks(painter, round, hole, command, straight.right, blocks.right, row);
    }
}
