#include "server/export/axes_record.h"

#include "client/text/line.h"
#include "codec/paint/builder/record_builder.h"

#define FONT_FAMILIES "Arial, sans-serif" /* as in the viewer */
#define FONT_WEIGHT 400

struct recorder {
    struct pwr_record_builder *builder;
    const struct paintwire_font *font;
    float font_size;
    struct pwr_error *error;
};

static struct pwr_paint paint_of(uint32_t color)
{
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.color = (struct pwr_color){(float)(color & 255) / 255, (float)(color >> 8 & 255) / 255,
                                     (float)(color >> 16 & 255) / 255, 1};
    return paint;
}

/* A failure stays with the builder, which reports it again when it finishes. */
static void add(struct recorder *recorder, const struct pwr_op *op)
{
    pwr_record_builder_add(recorder->builder, op, recorder->error);
}

static void fill(void *user, double x, double y, double width, double height, uint32_t color)
{
    add(user,
        &(struct pwr_op){PWR_OP_DRAW_RECT, paint_of(color),
                         .rect = {(float)x, (float)y, (float)(x + width), (float)(y + height)}});
}

static void write_text(void *user, const char *text, double x, double y, enum pwr_text_align align,
                       double max_width, uint32_t color)
{
    struct recorder *recorder = user;
    double width;
    struct pwr_text_blob *blob =
        pwr_line_shape(recorder->font, recorder->font_size, text, &width, recorder->error);
    if (!blob)
        return;
    double squeeze = width > max_width ? max_width / width : 1;
    struct pwr_matrix matrix = align == PWR_ALIGN_UPWARD
                                   ? (struct pwr_matrix){0, -squeeze, 1, 0, x, y}
                                   : (struct pwr_matrix){squeeze, 0, 0, 1, x, y};
    struct pwr_point origin = {(float)(align == PWR_ALIGN_RIGHT ? -width : -width / 2), 0};
    add(recorder, &(struct pwr_op){PWR_OP_SAVE, .paint = PWR_PAINT_DEFAULT});
    add(recorder, &(struct pwr_op){PWR_OP_CONCAT, .matrix = matrix});
    add(recorder, &(struct pwr_op){PWR_OP_DRAW_TEXT_BLOB, paint_of(color), .text = {blob, origin}});
    add(recorder, &(struct pwr_op){PWR_OP_RESTORE, .paint = PWR_PAINT_DEFAULT});
    pwr_release(blob);
}

struct pwr_record *pwr_axes_record_create(const struct pwr_axes_frame *frame,
                                          struct pwr_error *error)
{
    struct paintwire_font *font = pwr_font_find(FONT_FAMILIES, FONT_WEIGHT, false, error);
    if (!font)
        return NULL;
    struct recorder recorder = {pwr_record_builder_create(NULL, NULL), font,
                                (float)(PWR_AXES_FONT_SIZE * frame->pixel_ratio), error};
    pwr_axes_frame_draw(frame, &(struct pwr_axes_painter){fill, write_text, &recorder});
    pwr_release(font);
    return pwr_record_builder_finish(recorder.builder, error);
}
