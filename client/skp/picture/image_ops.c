#include "client/skp/picture/image_ops.h"

#include "client/skp/picture/path.h"

enum cell_kind {
    CELL_IMAGE,
    CELL_TRANSPARENT,
    CELL_COLOR
};

static void draw_image(struct pwr_skp_player *player, const struct pwr_image_draw *draw,
                       const struct pwr_skp_paint *paint)
{
    if (draw->image && !pwr_rect_is_empty(draw->source) && !pwr_rect_is_empty(draw->destination))
        pwr_skp_draw(&player->canvas,
                     &(struct pwr_op){.type = PWR_OP_DRAW_IMAGE_RECT, .image = *draw}, paint);
}

static bool read_strict(struct pwr_skp_reader *op)
{
    return !pwr_skp_read_bool(op);
}

void pwr_skp_play_image(struct pwr_skp_player *player)
{
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    const struct pwr_image *image = pwr_skp_next_entry(player, PWR_SKP_IMAGES);
    struct pwr_point at = pwr_skp_read_point(&player->op);
    if (!image)
        return;
    float width = (float)image->width;
    float height = (float)image->height;
    draw_image(player,
               &(struct pwr_image_draw){.image = image,
                                        .source = {0, 0, width, height},
                                        .destination = {at.x, at.y, at.x + width, at.y + height},
                                        .sampling = pwr_skp_read_sampling(&player->op)},
               paint);
}

void pwr_skp_play_image_rect(struct pwr_skp_player *player)
{
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    struct pwr_image_draw draw = {.image = pwr_skp_next_entry(player, PWR_SKP_IMAGES)};
    draw.source = pwr_skp_read_rect(&player->op);
    draw.destination = pwr_skp_read_rect(&player->op);
    draw.sampling = pwr_skp_read_sampling(&player->op);
    draw.strict = read_strict(&player->op);
    draw_image(player, &draw, paint);
}

/* A lattice along one axis. Its spans alternate, fixed first, and the stretching ones share. */
struct axis {
    uint32_t span_count;
    float *source, *destination; /* the edges of the spans */
};

static struct axis read_axis(struct pwr_skp_reader *op)
{
    struct axis axis = {.span_count = pwr_skp_read_count(op, sizeof(int32_t)) + 1};
    axis.source = g_new0(float, 2 * ((size_t)axis.span_count + 1));
    axis.destination = axis.source + axis.span_count + 1;
    for (uint32_t i = 1; i < axis.span_count; i++)
        axis.source[i] = (float)(int32_t)pwr_skp_read_word(op);
    return axis;
}

static void stretch_axis(struct axis *axis, float source_start, float source_end, float start,
                         float end)
{
    axis->source[0] = source_start;
    axis->source[axis->span_count] = source_end;
    float lengths[2] = {0, 0}; /* fixed, stretching */
    for (uint32_t i = 0; i < axis->span_count; i++)
        lengths[i % 2] += axis->source[i + 1] - axis->source[i];

    /* Without room for the fixed spans, they shrink and the others vanish. */
    float spare = end - start - lengths[0];
    const float scales[2] = {spare >= 0 || lengths[0] == 0 ? 1 : (end - start) / lengths[0],
                             spare > 0 && lengths[1] > 0 ? spare / lengths[1] : 0};
    axis->destination[0] = start;
    for (uint32_t i = 0; i < axis->span_count; i++)
        axis->destination[i + 1] =
            axis->destination[i] + scales[i % 2] * (axis->source[i + 1] - axis->source[i]);
    axis->destination[axis->span_count] = end;
}

static void draw_color_cell(struct pwr_skp_player *player, struct pwr_rect rect,
                            struct pwr_color color, const struct pwr_skp_paint *model)
{
    struct pwr_skp_paint *paint = pwr_skp_copy_paint(player->canvas.importer, model);
    color.alpha *= paint->paint.color.alpha;
    paint->paint.color = color;
    paint->shader = NULL;
    pwr_skp_draw(&player->canvas, &(struct pwr_op){.type = PWR_OP_DRAW_RECT, .rect = rect}, paint);
}

struct lattice {
    struct axis x, y;
    struct pwr_skp_reader kinds, colors; /* empty, or one of each for every cell */
};

static void draw_cells(struct pwr_skp_player *player, struct lattice *lattice,
                       struct pwr_image_draw *draw, const struct pwr_skp_paint *paint)
{
    const struct axis *x = &lattice->x;
    const struct axis *y = &lattice->y;
    for (uint32_t j = 0; j < y->span_count && !pwr_skp_failed(player->canvas.importer); j++) {
        for (uint32_t i = 0; i < x->span_count; i++) {
            draw->source =
                (struct pwr_rect){x->source[i], y->source[j], x->source[i + 1], y->source[j + 1]};
            draw->destination = (struct pwr_rect){x->destination[i], y->destination[j],
                                                  x->destination[i + 1], y->destination[j + 1]};
            bool has_kind = pwr_skp_left(&lattice->kinds) > 0;
            enum cell_kind kind = has_kind ? *lattice->kinds.at++ : CELL_IMAGE;
            uint32_t color = has_kind ? pwr_skp_read_word(&lattice->colors) : 0;
            if (kind == CELL_IMAGE)
                draw_image(player, draw, paint);
            else if (kind == CELL_COLOR)
                draw_color_cell(player, draw->destination, pwr_skp_unpack_color(color), paint);
        }
    }
}

void pwr_skp_play_lattice(struct pwr_skp_player *player)
{
    struct pwr_skp_reader *op = &player->op;
    struct pwr_skp_paint *paint = pwr_skp_copy_paint(op->importer, pwr_skp_next_paint(player));
    paint->paint.style = PWR_STYLE_FILL;
    paint->paint.antialias = false; /* or the cells would show seams */
    paint->paint.mask_blur.sigma = 0;
    struct pwr_image_draw draw = {.image = pwr_skp_next_entry(player, PWR_SKP_IMAGES),
                                  .strict = true};

    struct lattice lattice = {.x = read_axis(op)};
    lattice.y = read_axis(op);
    lattice.kinds = pwr_skp_take_array(op);
    lattice.colors = pwr_skp_take(op, pwr_skp_left(&lattice.kinds) * sizeof(uint32_t));
    struct pwr_rect from = pwr_skp_read_irect(op);
    struct pwr_rect to = pwr_skp_read_rect(op);
    draw.sampling.filter = pwr_skp_read_enum(op, PWR_TEXEL_LINEAR);
    stretch_axis(&lattice.x, from.left, from.right, to.left, to.right);
    stretch_axis(&lattice.y, from.top, from.bottom, to.top, to.bottom);

    draw_cells(player, &lattice, &draw, pwr_skp_begin_group(&player->canvas, paint));
    pwr_skp_end_group(&player->canvas, paint);
    g_free(lattice.x.source);
    g_free(lattice.y.source);
}

/* What the entries of a set share. */
struct image_set {
    const struct pwr_skp_paint *paint;
    struct pwr_image_draw draw;
    struct pwr_skp_reader clips, matrices;
};

static void play_set_entry(struct pwr_skp_player *player, struct image_set *set)
{
    const size_t matrix_size = 9 * sizeof(float);
    struct pwr_skp_reader *op = &player->op;
    set->draw.image = pwr_skp_next_entry(player, PWR_SKP_IMAGES);
    set->draw.source = pwr_skp_read_rect(op);
    set->draw.destination = pwr_skp_read_rect(op);

    pwr_skp_save(&player->canvas);
    int32_t matrix_index = (int32_t)pwr_skp_read_word(op);
    if (matrix_index >= 0) {
        struct pwr_skp_reader matrices = set->matrices;
        pwr_skp_take(&matrices, matrix_index * matrix_size);
        pwr_skp_concat(&player->canvas, pwr_skp_read_matrix(&matrices));
    }
    struct pwr_skp_paint *paint = pwr_skp_copy_paint(op->importer, set->paint);
    paint->paint.color.alpha *= pwr_clampf(pwr_skp_read_float(op), 0, 1);
    paint->paint.antialias = pwr_skp_read_word(op) == PWR_SKP_ALL_EDGES;
    if (pwr_skp_read_bool(op))
        pwr_skp_write(&player->canvas,
                      &(struct pwr_op){.type = PWR_OP_CLIP_PATH,
                                       .clip = {.path = pwr_skp_read_quadrilateral(&set->clips),
                                                .antialias = paint->paint.antialias}});
    draw_image(player, &set->draw, paint);
    pwr_skp_restore(&player->canvas);
}

void pwr_skp_play_image_set(struct pwr_skp_player *player)
{
    const size_t entry_size = 13 * sizeof(uint32_t);
    struct pwr_skp_reader *op = &player->op;
    uint32_t count = pwr_skp_read_count(op, entry_size);
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    struct image_set set = {.draw.sampling = pwr_skp_read_sampling(op)};
    set.draw.strict = read_strict(op);

    struct pwr_skp_reader rest = *op;
    pwr_skp_take(&rest, count * entry_size);
    set.clips = pwr_skp_take(&rest, pwr_skp_read_word(&rest) * sizeof(struct pwr_point));
    set.matrices = pwr_skp_take(&rest, pwr_skp_read_word(&rest) * sizeof(float[9]));

    set.paint = pwr_skp_begin_group(&player->canvas, paint);
    for (uint32_t i = 0; i < count; i++)
        play_set_entry(player, &set);
    pwr_skp_end_group(&player->canvas, paint);
    *op = rest;
}
