#include "client/skp/picture/playback.h"

#include <string.h>

#include "client/skp/picture/image_ops.h"
#include "client/skp/picture/mesh.h"
#include "client/skp/picture/path.h"
#include "client/skp/picture/text.h"

#define OPCODE_FLUSH 63
#define LONG_OP_SIZE 0xFFFFFFU /* a word with the size follows */

enum {
    CLIP_INTERSECT = 1 << 0,
    CLIP_ANTIALIAS = 1 << 4,
};

enum {
    LAYER_HAS_BOUNDS = 1 << 0,
    LAYER_HAS_PAINT = 1 << 1,
    LAYER_HAS_BACKDROP = 1 << 2,
    LAYER_HAS_FLAGS = 1 << 3,
    LAYER_HAS_BACKDROP_SCALE = 1 << 6,
    LAYER_HAS_FILTERS = 1 << 7,
    LAYER_HAS_BACKDROP_TILE_MODE = 1 << 8,

    LAYER_FLAG_STARTS_AS_BACKDROP = 1 << 2,
};

enum point_mode {
    POINTS,
    LINES,
    POLYLINE
};

static const void *look_up(struct pwr_skp_player *player, enum pwr_skp_table table, uint32_t index)
{
    const GPtrArray *entries = player->contents->tables[table];
    return pwr_skp_expect(&player->op, index < entries->len,
                          "an op names something that is missing")
               ? entries->pdata[index]
               : NULL;
}

const void *pwr_skp_next_entry(struct pwr_skp_player *player, enum pwr_skp_table table)
{
    uint32_t first = table == PWR_SKP_IMAGES ? 0 : 1;
    return look_up(player, table, pwr_skp_read_word(&player->op) - first);
}

const struct pwr_skp_paint *pwr_skp_next_paint(struct pwr_skp_player *player)
{
    uint32_t index = pwr_skp_read_word(&player->op);
    const struct pwr_skp_paint *paint = index ? look_up(player, PWR_SKP_PAINTS, index - 1) : NULL;
    return paint ? paint : player->default_paint;
}

static void play_save(struct pwr_skp_player *player)
{
    pwr_skp_save(&player->canvas);
}

static void play_restore(struct pwr_skp_player *player)
{
    pwr_skp_restore(&player->canvas);
}

/* Skia draws the layer through each filter in turn, as for a Canvas layer and its shadow. */
static const struct pwr_skp_paint *merge_layer_filters(struct pwr_skp_player *player,
                                                       const struct pwr_skp_paint *model)
{
    struct pwr_skp_importer *importer = player->canvas.importer;
    uint32_t count = pwr_skp_read_count(&player->op, sizeof(uint32_t));
    g_autofree const struct pwr_image_filter **inputs =
        g_new(const struct pwr_image_filter *, count);
    struct pwr_skp_paint *paint = pwr_skp_copy_paint(importer, model);
    if (paint->paint.blend_mode != PWR_BLEND_SOURCE_OVER && count > 1)
        pwr_skp_refuse(importer, "a layer with several filters and a blend mode");

    struct pwr_color_filter fade = {.kind = PWR_COLOR_FILTER_BLEND,
                                    .blend = {paint->paint.color, PWR_BLEND_DESTINATION_IN}};
    const struct pwr_color_filter *color = pwr_skp_own(
        importer, pwr_color_filter_compose(paint->paint.color_filter,
                                           pwr_skp_own(importer, pwr_color_filter_create(&fade))));
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = pwr_skp_recolor(importer, color, pwr_skp_next_paint(player)->filter);
    paint->paint.color.alpha = 1;
    paint->paint.color_filter = NULL;
    struct pwr_image_filter merge = {
        .kind = PWR_FILTER_MERGE, .input_count = count, .inputs = inputs};
    paint->filter = pwr_skp_own(importer, pwr_image_filter_create(&merge));
    return paint;
}

static void play_save_layer(struct pwr_skp_player *player)
{
    struct pwr_skp_reader *op = &player->op;
    uint32_t has = pwr_skp_read_word(op);
    struct pwr_rect bounds = has & LAYER_HAS_BOUNDS ? pwr_skp_read_rect(op) : (struct pwr_rect){0};
    const struct pwr_skp_paint *paint = has & LAYER_HAS_PAINT ? pwr_skp_next_paint(player) : NULL;
    const struct pwr_image_filter *backdrop =
        has & LAYER_HAS_BACKDROP ? pwr_skp_next_paint(player)->filter : NULL;
    uint32_t flags = has & LAYER_HAS_FLAGS ? pwr_skp_read_word(op) : 0;
    if (flags & LAYER_FLAG_STARTS_AS_BACKDROP && !backdrop)
        backdrop = pwr_skp_own(op->importer, pwr_image_filter_offset((struct pwr_point){0}, NULL));
    if (has & LAYER_HAS_BACKDROP_SCALE)
        pwr_skp_read_float(op); /* only trades quality for speed */
    if (has & LAYER_HAS_FILTERS)
        paint = merge_layer_filters(player, paint);
    if (has & LAYER_HAS_BACKDROP_TILE_MODE)
        pwr_skp_read_word(op); /* for the edges of the screen, which a scene lacks */
    pwr_skp_save_layer(&player->canvas, has & LAYER_HAS_BOUNDS ? &bounds : NULL, paint, backdrop);
}

static void play_translate(struct pwr_skp_player *player)
{
    struct pwr_point by = pwr_skp_read_point(&player->op);
    pwr_skp_concat(&player->canvas, (struct pwr_matrix){1, 0, 0, 1, by.x, by.y});
}

static void play_scale(struct pwr_skp_player *player)
{
    struct pwr_point by = pwr_skp_read_point(&player->op);
    pwr_skp_concat(&player->canvas, (struct pwr_matrix){by.x, 0, 0, by.y, 0, 0});
}

static void play_concat(struct pwr_skp_player *player)
{
    pwr_skp_concat(&player->canvas, pwr_skp_read_matrix(&player->op));
}

static void play_set_matrix(struct pwr_skp_player *player)
{
    pwr_skp_reset_matrix(&player->canvas);
    play_concat(player);
}

static void play_concat_3d(struct pwr_skp_player *player)
{
    struct pwr_skp_matrix matrix;
    for (int i = 0; i < 16; i++)
        matrix.columns[i / 4][i % 4] = pwr_skp_read_float(&player->op);
    pwr_skp_concat_3d(&player->canvas, &matrix);
}

static void play_set_matrix_3d(struct pwr_skp_player *player)
{
    pwr_skp_reset_matrix(&player->canvas);
    play_concat_3d(player);
}

static void finish_clip(struct pwr_skp_player *player, struct pwr_op *clip)
{
    uint32_t bits = pwr_skp_read_word(&player->op);
    clip->clip.difference = !(bits & CLIP_INTERSECT);
    clip->clip.antialias = bits & CLIP_ANTIALIAS;
    pwr_skp_read_word(&player->op); /* where to skip to if nothing is left */
    pwr_skp_write(&player->canvas, clip);
}

static void play_clip_rect(struct pwr_skp_player *player)
{
    finish_clip(player, &(struct pwr_op){.type = PWR_OP_CLIP_RECT,
                                         .clip.rect = pwr_skp_read_rect(&player->op)});
}

static void play_clip_rrect(struct pwr_skp_player *player)
{
    finish_clip(player, &(struct pwr_op){.type = PWR_OP_CLIP_RRECT,
                                         .clip.rrect = pwr_skp_read_rrect(&player->op)});
}

static void play_clip_path(struct pwr_skp_player *player)
{
    finish_clip(player, &(struct pwr_op){.type = PWR_OP_CLIP_PATH,
                                         .clip.path = pwr_skp_next_entry(player, PWR_SKP_PATHS)});
}

/* The matrix does not apply to a region that clips. */
static void play_clip_region(struct pwr_skp_player *player)
{
    struct pwr_skp_matrix matrix = player->canvas.state.matrix;
    pwr_skp_reset_matrix(&player->canvas);
    finish_clip(player, &(struct pwr_op){.type = PWR_OP_CLIP_PATH,
                                         .clip.path = pwr_skp_read_region(&player->op)});
    pwr_skp_set_matrix(&player->canvas, &matrix);
}

static void play_reset_clip(struct pwr_skp_player *player)
{
    if (player->canvas.state.clipped)
        pwr_skp_refuse(player->canvas.importer, "the op resetClip, which would widen a clip,");
}

static void play_paint(struct pwr_skp_player *player)
{
    pwr_skp_draw(&player->canvas, &(struct pwr_op){.type = PWR_OP_DRAW_COLOR},
                 pwr_skp_next_paint(player));
}

/* The ops whose fields are a paint and then one shape. */
static void play_shape(struct pwr_skp_player *player, enum pwr_op_type type)
{
    struct pwr_skp_reader *reader = &player->op;
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    struct pwr_op op = {.type = type};
    if (type == PWR_OP_DRAW_PATH) {
        op.path = pwr_skp_next_entry(player, PWR_SKP_PATHS);
    } else if (type == PWR_OP_DRAW_RRECT) {
        op.rrect = pwr_skp_read_rrect(reader);
    } else if (type == PWR_OP_DRAW_DRRECT) {
        op.rrects[0] = pwr_skp_read_rrect(reader);
        op.rrects[1] = pwr_skp_read_rrect(reader);
    } else if (type == PWR_OP_DRAW_ARC) {
        op.arc.oval = pwr_skp_read_rect(reader);
        op.arc.start = pwr_skp_read_float(reader);
        op.arc.sweep = pwr_skp_read_float(reader);
        op.arc.use_center = pwr_skp_read_bool(reader);
    } else {
        op.rect = pwr_skp_read_rect(reader);
    }
    pwr_skp_draw(&player->canvas, &op, paint);
}

static void play_region(struct pwr_skp_player *player)
{
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    if (paint->paint.style != PWR_STYLE_FILL)
        pwr_skp_refuse(player->canvas.importer, "a stroked region");
    pwr_skp_draw(
        &player->canvas,
        &(struct pwr_op){.type = PWR_OP_DRAW_PATH, .path = pwr_skp_read_region(&player->op)},
        paint);
}

static void play_quad(struct pwr_skp_player *player)
{
    struct pwr_skp_reader *reader = &player->op;
    struct pwr_op op = {
        .type = PWR_OP_DRAW_RECT, .paint = PWR_PAINT_DEFAULT, .rect = pwr_skp_read_rect(reader)};
    op.paint.antialias = pwr_skp_read_word(reader) == PWR_SKP_ALL_EDGES;
    op.paint.color = pwr_skp_read_color(reader);
    op.paint.blend_mode = pwr_skp_read_blend_mode(reader);
    if (pwr_skp_read_bool(reader)) {
        op.type = PWR_OP_DRAW_PATH;
        op.path = pwr_skp_read_quadrilateral(reader);
    }
    pwr_skp_write(&player->canvas, &op);
}

static void draw_dots(struct pwr_skp_player *player, const struct pwr_point *points, uint32_t count,
                      struct pwr_skp_paint *paint)
{
    struct pwr_stroke *stroke = &paint->paint.stroke;
    float radius = (stroke->width > 0 ? stroke->width : 1) / 2;
    bool round = stroke->width > 0 && stroke->cap == PWR_CAP_ROUND;
    struct pwr_shape dot = {.kind = round ? PWR_SHAPE_OVAL : PWR_SHAPE_RECT,
                            .rect = {-radius, -radius, radius, radius}};
    paint->paint.style = PWR_STYLE_FILL;
    if (!paint->shader) {
        pwr_skp_draw(
            &player->canvas,
            &(struct pwr_op){.type = PWR_OP_DRAW_INSTANCES,
                             .instances.set = {.shape = dot, .count = count, .positions = points}},
            paint);
        return;
    }
    /* A shader would move with each instance. */
    for (uint32_t i = 0; i < count; i++) {
        struct pwr_rect at = {points[i].x, points[i].y, points[i].x, points[i].y};
        pwr_skp_draw(&player->canvas,
                     &(struct pwr_op){.type = round ? PWR_OP_DRAW_OVAL : PWR_OP_DRAW_RECT,
                                      .rect = pwr_rect_outset(at, radius, radius)},
                     paint);
    }
}

static void play_points(struct pwr_skp_player *player)
{
    struct pwr_skp_reader *op = &player->op;
    const struct pwr_skp_paint *outer = pwr_skp_next_paint(player);
    enum point_mode mode = pwr_skp_read_enum(op, POLYLINE);
    uint32_t count = pwr_skp_read_word(op);
    g_autofree struct pwr_point *points = pwr_skp_read_points(op, count);
    if (!points)
        return;

    struct pwr_skp_paint *paint =
        pwr_skp_copy_paint(op->importer, pwr_skp_begin_group(&player->canvas, outer));
    paint->paint.style = PWR_STYLE_STROKE;
    if (mode == POINTS)
        draw_dots(player, points, count, paint);
    for (uint32_t i = 1; mode != POINTS && i < count; i += mode == LINES ? 2 : 1)
        pwr_skp_draw(&player->canvas,
                     &(struct pwr_op){.type = PWR_OP_DRAW_LINE, .line = {points[i - 1], points[i]}},
                     paint);
    pwr_skp_end_group(&player->canvas, outer);
}

static void play_text(struct pwr_skp_player *player)
{
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    const struct pwr_skp_blob *blob = pwr_skp_next_entry(player, PWR_SKP_BLOBS);
    if (blob)
        pwr_skp_draw_blob(&player->canvas, blob, pwr_skp_read_point(&player->op), paint);
}

static void play_picture(struct pwr_skp_player *player)
{
    const struct pwr_skp_picture *picture = pwr_skp_next_entry(player, PWR_SKP_PICTURES);
    if (picture)
        pwr_skp_write(&player->canvas,
                      &(struct pwr_op){.type = PWR_OP_DRAW_RECORD, .record.id = picture->record});
}

static void play_placed_picture(struct pwr_skp_player *player)
{
    const struct pwr_skp_paint *paint = pwr_skp_next_paint(player);
    struct pwr_matrix matrix = pwr_skp_read_matrix(&player->op);
    const struct pwr_skp_picture *picture = pwr_skp_next_entry(player, PWR_SKP_PICTURES);
    if (!picture)
        return;
    struct pwr_rect bounds = pwr_matrix_map_bounds(&matrix, picture->cull);
    if (paint != player->default_paint)
        pwr_skp_save_layer(&player->canvas, &bounds, paint, NULL);
    pwr_skp_draw_record(&player->canvas, picture->record, matrix);
    if (paint != player->default_paint)
        pwr_skp_restore(&player->canvas);
}

/* Other keys, such as a PDF's tags and destinations, say nothing that a viewer shows. */
static void play_annotation(struct pwr_skp_player *player)
{
    struct pwr_skp_reader *op = &player->op;
    struct pwr_rect rect = pwr_skp_read_rect(op);
    struct pwr_skp_reader field = pwr_skp_take_padded(op, (size_t)pwr_skp_read_word(op) + 1);
    g_autofree char *key = pwr_skp_read_text(&field);
    field = pwr_skp_take_array(op);
    g_autofree char *value = pwr_skp_read_text(&field);

    bool is_fragment = strcmp(key, "SkAnnotationKey_Link_Named_Dest") == 0;
    if (!is_fragment && strcmp(key, "SkAnnotationKey_URL") != 0)
        return;
    g_autofree char *link = g_strconcat(is_fragment ? "#" : "", value, NULL);
    pwr_skp_write(&player->canvas, &(struct pwr_op){.type = PWR_OP_ANNOTATE,
                                                    .note = {PWR_NOTE_LINK, rect, link, 0}});
}

/* By Skia's opcode. An op has a player, or is one of our shapes, or has a name to be refused by. */
static const struct {
    void (*play)(struct pwr_skp_player *player);
    enum pwr_op_type shape;
    const char *refused;
} ops[256] = {
    [1] = {.play = play_clip_path},
    [2] = {.play = play_clip_region},
    [3] = {.play = play_clip_rect},
    [4] = {.play = play_clip_rrect},
    [5] = {.play = play_concat},
    [12] = {.shape = PWR_OP_DRAW_OVAL},
    [13] = {.play = play_paint},
    [14] = {.shape = PWR_OP_DRAW_PATH},
    [15] = {.play = play_picture},
    [16] = {.play = play_points},
    [21] = {.shape = PWR_OP_DRAW_RECT},
    [22] = {.shape = PWR_OP_DRAW_RRECT},
    [28] = {.play = play_restore},
    [30] = {.play = play_save},
    [32] = {.play = play_scale},
    [33] = {.play = play_set_matrix},
    [35] = {.play = play_translate},
    [40] = {.shape = PWR_OP_DRAW_DRRECT},
    [43] = {.play = pwr_skp_play_patch},
    [44] = {.play = play_placed_picture},
    [45] = {.play = play_text},
    [48] = {.play = pwr_skp_play_atlas},
    [52] = {.play = play_save_layer},
    [53] = {.play = play_annotation},
    [54] = {.refused = "drawDrawable"},
    [55] = {.refused = "drawDrawable"},
    [58] = {.refused = "drawShadow"},
    [60] = {.shape = PWR_OP_DRAW_ARC},
    [61] = {.play = play_region},
    [62] = {.play = pwr_skp_play_vertices},
    [65] = {.refused = "saveBehind"},
    [66] = {.play = play_quad},
    [67] = {.refused = "drawBehind"},
    [68] = {.play = play_concat_3d},
    [69] = {.refused = "clipShader"},
    [71] = {.play = play_set_matrix_3d},
    [72] = {.play = pwr_skp_play_image},
    [73] = {.play = pwr_skp_play_image_rect},
    [74] = {.play = pwr_skp_play_lattice},
    [75] = {.play = pwr_skp_play_image_set},
    [76] = {.play = play_reset_clip},
    [77] = {.refused = "drawSlug"},
};

/* Ops are read field by field, as Skia does: the size that some of them state is wrong. */
static void play_op(struct pwr_skp_player *player)
{
    uint32_t head = pwr_skp_read_word(&player->op);
    uint32_t opcode = head >> 24;
    if ((head & LONG_OP_SIZE) == LONG_OP_SIZE)
        pwr_skp_read_word(&player->op);

    if (ops[opcode].play)
        ops[opcode].play(player);
    else if (ops[opcode].shape)
        play_shape(player, ops[opcode].shape);
    else if (ops[opcode].refused)
        pwr_skp_refuse(player->canvas.importer, "the op %s", ops[opcode].refused);
    else if (opcode != OPCODE_FLUSH)
        pwr_skp_refuse(player->canvas.importer, "the op with code %u", opcode);
}

uint32_t pwr_skp_play(const struct pwr_skp_contents *contents)
{
    struct pwr_skp_importer *importer = contents->ops.importer;
    struct pwr_skp_player player = {.op = contents->ops,
                                    .contents = contents,
                                    .default_paint = pwr_skp_copy_paint(importer, NULL)};
    pwr_skp_canvas_begin(&player.canvas, importer);
    double size = (double)pwr_skp_left(&player.op);
    for (uint32_t count = 1; pwr_skp_left(&player.op) > 0; count++) {
        play_op(&player);
        if (count % 4096 == 0 && importer->depth == 1)
            pwr_skp_report_progress(importer, 1 - (double)pwr_skp_left(&player.op) / size);
    }
    return pwr_skp_canvas_end(&player.canvas);
}
