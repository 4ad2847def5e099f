#include "client/skp/picture/canvas.h"

#include "client/producer/producer.h"

static const struct pwr_skp_matrix identity = {
    {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

void pwr_skp_canvas_begin(struct pwr_skp_canvas *canvas, struct pwr_skp_importer *importer)
{
    *canvas = (struct pwr_skp_canvas){
        .importer = importer,
        .record = pwr_producer_begin_record(importer->producer),
        .state = {.matrix = identity, .matrix_written = true},
        .saved = g_array_new(false, false, sizeof(struct pwr_skp_state)),
    };
    g_array_append_val(importer->records, canvas->record);
}

uint32_t pwr_skp_canvas_end(struct pwr_skp_canvas *canvas)
{
    while (canvas->saved->len > 0)
        pwr_skp_restore(canvas);
    g_array_unref(canvas->saved);
    pwr_producer_end_record(canvas->importer->producer, canvas->record);
    return canvas->record;
}

static void send(struct pwr_skp_canvas *canvas, const struct pwr_op *op)
{
    struct pwr_skp_importer *importer = canvas->importer;
    if (pwr_skp_failed(importer)) {
        /* The import may recover, so the record must stay well formed. */
        static const struct pwr_op save = {.type = PWR_OP_SAVE};
        if (op->type == PWR_OP_SAVE_LAYER)
            op = &save;
        else if (op->type != PWR_OP_SAVE && op->type != PWR_OP_RESTORE)
            return;
    }
    if (!pwr_producer_write(importer->producer, canvas->record, op))
        pwr_producer_check(importer->producer, importer->error);
}

struct pwr_matrix pwr_skp_current_matrix(const struct pwr_skp_canvas *canvas)
{
    static const int kept[3] = {0, 1, 3};
    double rows[9];
    for (int i = 0; i < 9; i++)
        rows[i] = canvas->state.matrix.columns[kept[i % 3]][kept[i / 3]];
    struct pwr_matrix matrix = PWR_MATRIX_IDENTITY;
    pwr_matrix_from_rows(rows, &matrix, canvas->importer->error);
    return matrix;
}

void pwr_skp_write(struct pwr_skp_canvas *canvas, const struct pwr_op *op)
{
    if (!canvas->state.matrix_written)
        send(canvas,
             &(struct pwr_op){.type = PWR_OP_SET_MATRIX, .matrix = pwr_skp_current_matrix(canvas)});
    canvas->state.matrix_written = true;
    canvas->state.clipped |= op->type >= PWR_OP_CLIP_PATH && op->type <= PWR_OP_CLIP_RRECT;
    send(canvas, op);
}

void pwr_skp_open(struct pwr_skp_canvas *canvas, const struct pwr_op *op)
{
    if (op->type == PWR_OP_SAVE)
        send(canvas, op);
    else
        pwr_skp_write(canvas, op);
    g_array_append_val(canvas->saved, canvas->state);
}

void pwr_skp_save(struct pwr_skp_canvas *canvas)
{
    pwr_skp_open(canvas, &(struct pwr_op){.type = PWR_OP_SAVE});
}

void pwr_skp_restore(struct pwr_skp_canvas *canvas)
{
    guint depth = canvas->saved->len;
    if (depth == 0)
        return;
    canvas->state = g_array_index(canvas->saved, struct pwr_skp_state, depth - 1);
    g_array_set_size(canvas->saved, depth - 1);
    send(canvas, &(struct pwr_op){.type = PWR_OP_RESTORE});
}

struct pwr_paint pwr_skp_layer_paint(const struct pwr_paint *paint)
{
    struct pwr_paint layer = PWR_PAINT_DEFAULT;
    layer.color.alpha = paint->color.alpha;
    layer.blend_mode = paint->blend_mode;
    layer.color_filter = paint->color_filter;
    return layer;
}

void pwr_skp_save_layer(struct pwr_skp_canvas *canvas, const struct pwr_rect *bounds,
                        const struct pwr_skp_paint *paint, const struct pwr_image_filter *backdrop)
{
    struct pwr_op op = {.type = PWR_OP_SAVE_LAYER,
                        .paint = paint ? pwr_skp_layer_paint(&paint->paint) : PWR_PAINT_DEFAULT,
                        .filter = paint ? paint->filter : NULL,
                        .layer = {.backdrop = backdrop}};
    /* Skia ignores the bounds of a layer that reaches the whole clip anyway. */
    bool fills_clip =
        backdrop || (!op.filter && (pwr_blend_mode_is_unbounded(op.paint.blend_mode) ||
                                    pwr_color_filter_is_unbounded(op.paint.color_filter)));
    if (bounds && !fills_clip) {
        op.layer.bounded = true;
        op.layer.bounds = *bounds;
    }
    op.filter = pwr_skp_fit_filter(canvas->importer, op.filter,
                                   op.layer.bounded ? op.layer.bounds : PWR_RECT_EVERYTHING);
    op.layer.backdrop = pwr_skp_fit_filter(canvas->importer, backdrop, PWR_RECT_EVERYTHING);
    pwr_skp_open(canvas, &op);
}

/* True if it only moves the plane z = 0 within itself. */
static bool is_planar_translation(const struct pwr_skp_matrix *matrix)
{
    for (int i = 0; i < 16; i++) {
        bool is_offset = i == 12 || i == 13;
        if (!is_offset && matrix->columns[i / 4][i % 4] != identity.columns[i / 4][i % 4])
            return false;
    }
    return true;
}

void pwr_skp_concat_3d(struct pwr_skp_canvas *canvas, const struct pwr_skp_matrix *matrix)
{
    struct pwr_skp_matrix product = {0};
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 4; row++) {
            for (int i = 0; i < 4; i++)
                product.columns[column][row] +=
                    canvas->state.matrix.columns[i][row] * matrix->columns[column][i];
        }
    }
    canvas->state.matrix = product;

    /* Anything else waits for a draw: a product can be flat where its factors are not. */
    if (canvas->state.matrix_written && is_planar_translation(matrix))
        send(canvas, &(struct pwr_op){.type = PWR_OP_TRANSLATE,
                                      .vector = {matrix->columns[3][0], matrix->columns[3][1]}});
    else
        canvas->state.matrix_written = false;
}

void pwr_skp_concat(struct pwr_skp_canvas *canvas, struct pwr_matrix matrix)
{
    pwr_skp_concat_3d(canvas, &(struct pwr_skp_matrix){{{matrix.a, matrix.b, 0, 0},
                                                        {matrix.c, matrix.d, 0, 0},
                                                        {0, 0, 1, 0},
                                                        {matrix.e, matrix.f, 0, 1}}});
}

void pwr_skp_set_matrix(struct pwr_skp_canvas *canvas, const struct pwr_skp_matrix *matrix)
{
    canvas->state.matrix = *matrix;
    canvas->state.matrix_written = false;
}

void pwr_skp_reset_matrix(struct pwr_skp_canvas *canvas)
{
    pwr_skp_set_matrix(canvas, &identity);
}

/* The shader's colour filter comes before the paint's alpha, so the alpha joins the chain. */
static void fold_shader_filter(struct pwr_skp_importer *importer, struct pwr_paint *paint,
                               const struct pwr_color_filter *filter)
{
    if (paint->color.alpha < 1) {
        struct pwr_color_filter fade = {.kind = PWR_COLOR_FILTER_BLEND,
                                        .inner = filter,
                                        .blend = {paint->color, PWR_BLEND_DESTINATION_IN}};
        filter = pwr_skp_own(importer, pwr_color_filter_create(&fade));
        paint->color.alpha = 1;
    }
    paint->color_filter =
        pwr_skp_own(importer, pwr_color_filter_compose(paint->color_filter, filter));
}

/* The draw becomes a mask, through which an image filter shows the blended shaders. */
static void draw_through_filter(struct pwr_skp_canvas *canvas, struct pwr_op *op,
                                const struct pwr_skp_paint *paint)
{
    struct pwr_skp_importer *importer = canvas->importer;
    if (op->type == PWR_OP_DRAW_VERTICES || pwr_blend_mode_is_unbounded(op->paint.blend_mode)) {
        pwr_skp_refuse(importer, "a blend shader on vertices, or under a mode that erases,");
        return;
    }
    struct pwr_skp_shader whole = {.generator = paint->shader->generator,
                                   .destination = paint->shader->destination,
                                   .source = paint->shader->source,
                                   .blend_mode = paint->shader->blend_mode,
                                   .color_filter = op->paint.color_filter};
    op->paint.color_filter = NULL;
    op->filter = pwr_skp_blend(importer, PWR_BLEND_SOURCE_IN, NULL,
                               pwr_skp_shader_as_filter(importer, &whole));
    const struct pwr_skp_paint *inner = pwr_skp_begin_group(canvas, paint);
    op->paint.blend_mode = inner->paint.blend_mode;
    pwr_skp_write(canvas, op);
    pwr_skp_end_group(canvas, paint);
}

/* The bounds of a draw that reaches them. Any other has a transparent margin, as if it had none. */
static struct pwr_rect edges_of(const struct pwr_op *op)
{
    if (op->type == PWR_OP_DRAW_IMAGE_RECT)
        return op->image.destination;
    if (op->paint.style != PWR_STYLE_FILL || op->paint.mask_blur.sigma > 0)
        return PWR_RECT_EVERYTHING;
    if (op->type == PWR_OP_DRAW_RECT || op->type == PWR_OP_DRAW_OVAL)
        return pwr_rect_sorted(op->rect);
    if (op->type == PWR_OP_DRAW_RRECT || op->type == PWR_OP_DRAW_DRRECT)
        return op->rrect.rect;
    bool is_plain_path = op->type == PWR_OP_DRAW_PATH && op->path &&
                         op->path->outline.fill_rule <= PWR_FILL_EVEN_ODD;
    return is_plain_path ? op->path->bounds : PWR_RECT_EVERYTHING;
}

void pwr_skp_draw(struct pwr_skp_canvas *canvas, struct pwr_op *op,
                  const struct pwr_skp_paint *paint)
{
    op->paint = paint->paint;
    op->filter =
        paint->filter ? pwr_skp_fit_filter(canvas->importer, paint->filter, edges_of(op)) : NULL;
    if (paint->blur_ignores_matrix) {
        struct pwr_matrix m = pwr_skp_current_matrix(canvas);
        double scale = sqrt(hypot(m.a, m.b) * hypot(m.c, m.d));
        op->paint.mask_blur.sigma /= scale > 0 ? (float)scale : 1;
    }

    const struct pwr_skp_shader *shader = paint->shader;
    if (op->type == PWR_OP_DRAW_IMAGE_RECT && op->image.image->format != PWR_IMAGE_ALPHA)
        shader = NULL;
    if (shader && (shader->color_filter || (!shader->leaf && op->paint.color_filter)))
        fold_shader_filter(canvas->importer, &op->paint, shader->color_filter);
    op->paint.shader = shader ? shader->leaf : NULL;
    if (shader && !shader->leaf)
        draw_through_filter(canvas, op, paint);
    else
        pwr_skp_write(canvas, op);
}

void pwr_skp_draw_record(struct pwr_skp_canvas *canvas, uint32_t record, struct pwr_matrix matrix)
{
    pwr_skp_save(canvas);
    pwr_skp_concat(canvas, matrix);
    pwr_skp_write(canvas, &(struct pwr_op){.type = PWR_OP_DRAW_RECORD, .record = {.id = record}});
    pwr_skp_restore(canvas);
}

const struct pwr_skp_paint *pwr_skp_begin_group(struct pwr_skp_canvas *canvas,
                                                const struct pwr_skp_paint *paint)
{
    if (!paint->filter)
        return paint;
    struct pwr_op layer = {
        .type = PWR_OP_SAVE_LAYER,
        .paint = PWR_PAINT_DEFAULT,
        .filter = pwr_skp_fit_filter(canvas->importer, paint->filter, PWR_RECT_EVERYTHING)};
    layer.paint.blend_mode = paint->paint.blend_mode;
    pwr_skp_open(canvas, &layer);

    struct pwr_skp_paint *inner = pwr_skp_copy_paint(canvas->importer, paint);
    inner->paint.blend_mode = PWR_BLEND_SOURCE_OVER;
    inner->filter = NULL;
    return inner;
}

void pwr_skp_end_group(struct pwr_skp_canvas *canvas, const struct pwr_skp_paint *paint)
{
    if (paint->filter)
        pwr_skp_restore(canvas);
}
