#include "raster/prepare/shapes/analytic.h"

/* Beyond this a float no longer places an edge to a fraction of a level. */
#define MAX_ROUND_BOX_EXTENT 16384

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
    if (MAX(width, round->box.bottom - round->box.top) > MAX_ROUND_BOX_EXTENT)
        return false;
    if (rounded)
        return pwr_matrix_is_upright(matrix) && map_radii(shape->rrect, matrix, round);
    if (shape->kind == PWR_SHAPE_RECT)
        return pwr_matrix_keeps_rects(matrix);

    pwr_vector scales = pwr_matrix_axis_scales(matrix);
    double radius = (box.right - box.left) * scales[X] / 2;
    pwr_vector center = {round->box.left + width / 2, (round->box.top + round->box.bottom) / 2};
    *round = (struct pwr_round_box){pwr_box_outset(pwr_box_at(center), radius, radius),
                                    {radius, radius, radius, radius}};
    return fabs((box.bottom - box.top) * scales[Y] / 2 - radius) <= ROUNDNESS &&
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

/* True if a corner cuts off the point that lies `inward` of it. */
static inline bool is_cut_off(double radius, pwr_vector inward)
{
    pwr_vector outward = pwr_vector_max(radius - inward, (pwr_vector){0, 0});
    return pwr_vector_dot(outward, outward) > radius * radius;
}

/* Each of the four points is `near` from the top left, `far` from the bottom right, or a mix. */
static inline bool is_any_cut_off(const double radii[4], pwr_vector near, pwr_vector far)
{
    return (int)is_cut_off(radii[0], near) | is_cut_off(radii[1], (pwr_vector){far[X], near[Y]}) |
           is_cut_off(radii[2], far) | is_cut_off(radii[3], (pwr_vector){near[X], far[Y]});
}

bool pwr_round_box_contains(const struct pwr_round_box *round, struct pwr_box box)
{
    return pwr_box_contains(round->box, box) &&
           !is_any_cut_off(round->radii, pwr_box_low(box) - pwr_box_low(round->box),
                           pwr_box_high(round->box) - pwr_box_high(box));
}

/* `box` overlaps the round box's bounds. */
static bool misses(const struct pwr_round_box *round, struct pwr_box box)
{
    return is_any_cut_off(round->radii, pwr_box_high(box) - pwr_box_low(round->box),
                          pwr_box_high(round->box) - pwr_box_low(box));
}

/* The part of `low` to `high` that lies in the block at `index`, as a command holds it. */
static inline uint32_t span_in_block(int32_t low, int32_t high, int32_t index)
{
    const int32_t size = BLOCK_SIZE * SUBPIXELS;
    return (uint16_t)MAX(low - index * size, 0) | (uint32_t)MIN(high - index * size, size) << 16;
}

/* The same for an item, which has `low` in its first block and `high` in its last. */
static inline uint32_t span_in_blocks(int32_t low, int32_t high, int32_t first, int32_t end)
{
    return (span_in_block(low, high, first) & 0xffff) |
           (span_in_block(low, high, end - 1) & 0xffff0000);
}

/* Paints one row of `blocks`, of a box in subpixels. Those of `inner` it spans from side to side.
 */
static inline void blit_box_row(const struct pwr_blitter *blitter, struct pwr_irect fine,
                                struct pwr_irect blocks, struct pwr_irect inner, int32_t row)
{
    uint32_t down = span_in_block(fine.top, fine.bottom, row);
    /* The blitter cuts whole blocks to whole rows of pixels. */
    bool crisp = (down & (SUBPIXELS - 1) * 0x10001) == 0 && !blitter->collected;
    bool whole = crisp || (row >= inner.top && row < inner.bottom);
    for (int32_t column = blocks.left; column < blocks.right; column++) {
        if (whole && column == inner.left && inner.left < inner.right) {
            pwr_blit_whole_blocks(blitter, inner.left, inner.right, row);
            column = inner.right - 1;
        } else {
            pwr_blit_block(blitter, column, row,
                           pwr_command_make(OP_COVER_RECT,
                                            span_in_block(fine.left, fine.right, column), down));
        }
    }
}

static void blit_box_blocks(const struct pwr_blitter *blitter, struct pwr_irect fine,
                            struct pwr_irect blocks)
{
    const int shift = BLOCK_BITS + SUBPIXEL_BITS;
    struct pwr_irect inner = {MAX(-(-fine.left >> shift), blocks.left), -(-fine.top >> shift),
                              MIN(fine.right >> shift, blocks.right), fine.bottom >> shift};
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        blit_box_row(blitter, fine, blocks, inner, row);
}

static inline struct pwr_irect pixels_of(struct pwr_irect fine)
{
    return (struct pwr_irect){fine.left >> SUBPIXEL_BITS, fine.top >> SUBPIXEL_BITS,
                              -(-fine.right >> SUBPIXEL_BITS), -(-fine.bottom >> SUBPIXEL_BITS)};
}

static inline void cover_subpixels(struct pwr_blitter *blitter, struct pwr_irect fine)
{
    if (pwr_irect_is_empty(fine))
        return;
    struct pwr_irect blocks = pwr_blitter_set_bounds(blitter, pixels_of(fine));
    if (blitter->run)
        pwr_blit_item(blitter, OP_COVER_RECT,
                      span_in_blocks(fine.left, fine.right, blocks.left, blocks.right),
                      span_in_blocks(fine.top, fine.bottom, blocks.top, blocks.bottom));
    else
        blit_box_blocks(blitter, fine, blocks);
}

void pwr_cover_box(struct pwr_blitter *blitter, struct pwr_box box)
{
    cover_subpixels(blitter, pwr_box_to_subpixels(box));
}

/* For a box that nothing clips, and that covers no block entirely. */
static inline void append_thin_box(struct pwr_canvas *canvas, struct pwr_irect fine, uint32_t color)
{
    struct pwr_irect blocks = pwr_blocks_of(pixels_of(fine));
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        uint32_t down = span_in_block(fine.top, fine.bottom, row);
        struct pwr_command cover = {OP_COVER_RECT,
                                    (down & 0xffff) >> SUBPIXEL_BITS,
                                    ((down >> 16) + SUBPIXELS - 1) >> SUBPIXEL_BITS,
                                    FLAG_DIRECT,
                                    color,
                                    0,
                                    down};
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            cover.a = span_in_block(fine.left, fine.right, column);
            pwr_canvas_append(canvas, pwr_canvas_block(canvas, column, row), cover);
        }
    }
}

void pwr_cover_flat_boxes(struct pwr_canvas *canvas, const struct pwr_flat_box *boxes, size_t count)
{
    struct pwr_brush brush;
    struct pwr_blitter blitter = pwr_blitter_begin(canvas, pwr_canvas_bounds(canvas));
    blitter.brush = &brush;
    const struct pwr_irect scissor = {
        blitter.scissor.left * SUBPIXELS, blitter.scissor.top * SUBPIXELS,
        blitter.scissor.right * SUBPIXELS, blitter.scissor.bottom * SUBPIXELS};
    bool only_scissored = !blitter.masks && !blitter.run && canvas->open_layers == 0;
    for (const struct pwr_flat_box *box = boxes; box < boxes + count; box++) {
        struct pwr_irect fine = pwr_irect_intersect(box->subpixels, scissor);
        if (pwr_irect_is_empty(fine))
            continue;
        if (only_scissored &&
            MIN(fine.right - fine.left, fine.bottom - fine.top) < BLOCK_SIZE * SUBPIXELS) {
            append_thin_box(canvas, fine, box->color);
        } else {
            pwr_brush_init_flat(&brush, box->color);
            cover_subpixels(&blitter, fine);
        }
    }
}

static inline uint32_t center_in_block(int32_t x, int32_t y, int32_t column, int32_t row)
{
    const int32_t block_size = BLOCK_SIZE * FRACTION_ONE;
    return (uint16_t)(x - column * block_size) | (uint32_t)(y - row * block_size) << 16;
}

void pwr_cover_circle(struct pwr_blitter *blitter, pwr_vector center, double radius)
{
    /* The kernel's edge, a pixel wide, adds pi / 12 to the area. A dot fades instead of shrinking.
     */
    double area = radius * radius;
    uint32_t gain = area < 1.0 / 3 ? (uint32_t)(area * 3 * 255 + 0.5) : 255;
    radius = sqrt(MAX(area - 1.0 / 12, 0.25));
    uint32_t size = (uint32_t)(radius * FRACTION_ONE + 0.5) | gain << 16;

    /* Only pixels whose centres are within half a pixel of the circle get anything. */
    struct pwr_irect blocks = pwr_blitter_set_bounds(
        blitter, pwr_box_round_out(pwr_box_outset(pwr_box_at(center), radius, radius)));
    int32_t x = pwr_round(center[X] * FRACTION_ONE);
    int32_t y = pwr_round(center[Y] * FRACTION_ONE);
    if (blitter->run) {
        pwr_blit_item(blitter, OP_COVER_CIRCLE, center_in_block(x, y, blocks.left, blocks.top),
                      size);
        return;
    }
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (int32_t column = blocks.left; column < blocks.right; column++)
            pwr_blit_block(
                blitter, column, row,
                pwr_command_make(OP_COVER_CIRCLE, center_in_block(x, y, column, row), size));
}

static bool has_even_corners(const struct pwr_round_box *round)
{
    const double *radii = round->radii;
    return radii[0] >= 1 && radii[1] == radii[0] && radii[2] == radii[0] && radii[3] == radii[0];
}

static uint32_t add_round_box(struct pwr_canvas *canvas, const struct pwr_round_box *round)
{
    uint32_t payload = NO_PAYLOAD;
    if (round)
        pwr_round_box_write(pwr_canvas_payload(canvas, RRECT_WORDS, &payload), round);
    return payload;
}

static void blit_rounded_block(const struct pwr_blitter *blitter, const struct pwr_round_box *round,
                               const struct pwr_round_box *hole, struct pwr_command command,
                               int32_t column, int32_t row)
{
    struct pwr_box block = pwr_block_box(column, row);
    if ((hole && pwr_round_box_contains(hole, block)) || misses(round, block))
        return;
    if (!(hole && pwr_box_touches(hole->box, block)) && pwr_round_box_contains(round, block))
        pwr_blit_whole_blocks(blitter, column, column + 1, row);
    else
        pwr_blit_block(blitter, column, row, command);
}

static void blit_rounded_blocks(const struct pwr_blitter *blitter,
                                const struct pwr_round_box *round, const struct pwr_round_box *hole,
                                struct pwr_command command, struct pwr_irect blocks)
{
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (int32_t column = blocks.left; column < blocks.right; column++)
            blit_rounded_block(blitter, round, hole, command, column, row);
}

/* The blocks that lie between the corners on both axes, which is all inside. May be inverted. */
static struct pwr_irect blocks_between_corners(const struct pwr_round_box *round)
{
    const double *radii = round->radii;
    return (struct pwr_irect){
        pwr_ceil((round->box.left + MAX(radii[0], radii[3])) / BLOCK_SIZE),
        pwr_ceil((round->box.top + MAX(radii[0], radii[1])) / BLOCK_SIZE),
        pwr_floor((round->box.right - MAX(radii[1], radii[2])) / BLOCK_SIZE),
        pwr_floor((round->box.bottom - MAX(radii[2], radii[3])) / BLOCK_SIZE)};
}

/* Paints only what `blocks` hold of the box, which lies within the blitter's focus. */
static inline void blit_part_of_box(const struct pwr_blitter *blitter, struct pwr_irect fine,
                                    struct pwr_irect blocks)
{
    struct pwr_blitter narrowed = *blitter;
    narrowed.area.top = MAX(blitter->area.top, fine.top >> SUBPIXEL_BITS);
    narrowed.area.bottom = MIN(blitter->area.bottom, -(-fine.bottom >> SUBPIXEL_BITS));
    blocks = pwr_irect_intersect(
        blocks, pwr_blocks_of(pwr_irect_intersect(pixels_of(fine), blitter->area)));
    if (!pwr_irect_is_empty(blocks) && !pwr_irect_is_empty(fine) &&
        narrowed.area.top < narrowed.area.bottom)
        blit_box_blocks(&narrowed, fine, blocks);
}

/* The straight parts are plain boxes. They lie in `middle`'s columns and rows of `all`. */
static void blit_sides(const struct pwr_blitter *blitter, struct pwr_irect outer,
                       const struct pwr_round_box *hole, struct pwr_irect all,
                       struct pwr_irect middle)
{
    struct pwr_irect parts[4] = {outer, outer, outer, outer};
    if (hole) {
        struct pwr_irect inner = pwr_box_to_subpixels(hole->box);
        parts[0].bottom = inner.top;
        parts[1].top = inner.bottom;
        parts[2].right = inner.left;
        parts[3].left = inner.right;
    }
    blit_part_of_box(blitter, parts[0],
                     (struct pwr_irect){middle.left, all.top, middle.right, middle.top});
    blit_part_of_box(blitter, parts[1],
                     (struct pwr_irect){middle.left, middle.bottom, middle.right, all.bottom});
    blit_part_of_box(
        blitter, parts[2],
        (struct pwr_irect){all.left, middle.top, hole ? middle.left : middle.right, middle.bottom});
    blit_part_of_box(blitter, parts[3],
                     (struct pwr_irect){middle.right, middle.top, all.right, middle.bottom});
}

void pwr_cover_round_box(struct pwr_blitter *blitter, const struct pwr_round_box *round,
                         const struct pwr_round_box *hole)
{
    struct pwr_irect fine = pwr_box_to_subpixels(round->box);
    struct pwr_irect all = pwr_blitter_set_bounds(blitter, pixels_of(fine));
    if (pwr_irect_is_empty(all))
        return;
    struct pwr_command command =
        pwr_command_make(OP_COVER_RRECT, add_round_box(blitter->canvas, round), 0);
    command.b = add_round_box(blitter->canvas, hole);
    command.flags =
        has_even_corners(round) && (!hole || has_even_corners(hole)) ? FLAG_EVEN_CORNERS : 0;

    struct pwr_irect middle = blocks_between_corners(round);
    if (hole)
        middle = pwr_irect_intersect(middle, blocks_between_corners(hole));
    if (middle.left > middle.right || middle.top > middle.bottom) {
        blit_rounded_blocks(blitter, round, hole, command, all);
        return;
    }
    const struct pwr_irect corners[] = {{all.left, all.top, middle.left, middle.top},
                                        {middle.right, all.top, all.right, middle.top},
                                        {all.left, middle.bottom, middle.left, all.bottom},
                                        {middle.right, middle.bottom, all.right, all.bottom}};
    for (int i = 0; i < 4; i++)
        blit_rounded_blocks(blitter, round, hole, command, pwr_irect_intersect(corners[i], all));
    blit_sides(blitter, fine, hole, all, middle);
}
