#include "client/drawing/pen.h"

#include "client/skp/stream/importer.h"

enum {
    MOST_GLYPHS = 160
};

static const char font_folder[] = "/usr/share/fonts/truetype/liberation";

static bool open_font(struct pwr_skp_font *font, const char *name, struct pwr_error *error)
{
    g_autofree char *path = g_build_filename(font_folder, name, NULL);
    font->typeface = pwr_typeface_create();
    font->family = "Liberation Sans";
    return (FT_Init_FreeType(&font->library) == FT_Err_Ok &&
            FT_New_Face(font->library, path, 0, &font->face) == FT_Err_Ok) ||
           pwr_fail(error, PWR_ERROR_NOT_FOUND, "cannot open %s: install fonts-liberation", path);
}

bool pen_init(struct pen *pen)
{
    *pen = (struct pen){0};
    return open_font(&pen->regular, "LiberationSans-Regular.ttf", &pen->error) &&
           open_font(&pen->bold, "LiberationSans-Bold.ttf", &pen->error);
}

void pen_finish(struct pen *pen)
{
    pwr_release(pen->regular.typeface);
    pwr_release(pen->bold.typeface);
    FT_Done_FreeType(pen->regular.library);
    FT_Done_FreeType(pen->bold.library);
}

struct pwr_color color_of(uint32_t color)
{
    return (struct pwr_color){(float)(color >> 24) / 255, (float)(color >> 16 & 255) / 255,
                              (float)(color >> 8 & 255) / 255, (float)(color & 255) / 255};
}

uint32_t color_ramp(const uint32_t *colors, size_t count, double along)
{
    double position = CLAMP(along, 0, 1) * (double)(count - 1);
    size_t index = MIN((size_t)position, count - 2);
    double weight = position - (double)index;
    uint32_t mixed = 0;
    for (int shift = 0; shift < 32; shift += 8)
        mixed |= (uint32_t)lround((colors[index] >> shift & 255) * (1 - weight) +
                                  (colors[index + 1] >> shift & 255) * weight)
                 << shift;
    return mixed;
}

struct pwr_paint fill_of(uint32_t color)
{
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.color = color_of(color);
    return paint;
}

struct pwr_paint stroke_of(uint32_t color, float width)
{
    struct pwr_paint paint = fill_of(color);
    paint.style = PWR_STYLE_STROKE;
    paint.stroke.width = width;
    paint.stroke.join = PWR_JOIN_ROUND;
    return paint;
}

void pen_begin(struct pen *pen)
{
    pen->record = pwr_producer_begin_record(pen->producer);
}

uint32_t pen_end(struct pen *pen)
{
    pwr_producer_end_record(pen->producer, pen->record);
    return pen->record;
}

bool pen_send_commit(struct pen *pen, const uint32_t *records, size_t count, struct pwr_point size,
                     uint32_t background, uint64_t tag)
{
    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.width = size.x;
    layer.height = size.y;
    layer.records = records;
    layer.record_count = count;
    struct pwr_commit commit = {
        .layer_count = 1, .layers = &layer, .background = color_of(background), .tag = tag};
    return pwr_producer_commit(pen->producer, &commit, &pen->error);
}

bool pen_commit(struct pen *pen, const uint32_t *records, size_t count, struct pwr_point size,
                uint32_t background)
{
    return pen_send_commit(pen, records, count, size, background, 0) &&
           pwr_producer_wait(pen->producer, &pen->error);
}

void pen_op(struct pen *pen, const struct pwr_op *op)
{
    pwr_producer_write(pen->producer, pen->record, op);
}

void pen_box(struct pen *pen, struct pwr_rect rect, float radius, struct pwr_paint paint)
{
    struct pwr_point corner = {radius, radius};
    struct pwr_rrect rrect =
        pwr_rrect_make(rect, (struct pwr_point[]){corner, corner, corner, corner});
    pen_op(pen, &(struct pwr_op){.type = PWR_OP_DRAW_RRECT, .paint = paint, .rrect = rrect});
}

void pen_circle(struct pen *pen, struct pwr_point center, float radius, struct pwr_paint paint)
{
    struct pwr_rect point = {center.x, center.y, center.x, center.y};
    pen_op(pen, &(struct pwr_op){.type = PWR_OP_DRAW_OVAL,
                                 .paint = paint,
                                 .rect = pwr_rect_outset(point, radius, radius)});
}

void pen_line(struct pen *pen, struct pwr_point from, struct pwr_point to, struct pwr_paint paint)
{
    pen_op(pen, &(struct pwr_op){.type = PWR_OP_DRAW_LINE, .paint = paint, .line = {from, to}});
}

void pen_path(struct pen *pen, struct pwr_path_builder *builder, struct pwr_paint paint)
{
    struct pwr_path *path = pwr_path_builder_finish(builder, PWR_FILL_NONZERO);
    pen_op(pen, &(struct pwr_op){.type = PWR_OP_DRAW_PATH, .paint = paint, .path = path});
    pwr_release(path);
}

void pen_text(struct pen *pen, struct pwr_point baseline, struct text_style style,
              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    struct pwr_skp_font *font = style.bold ? &pen->bold : &pen->regular;
    uint16_t glyphs[MOST_GLYPHS];
    struct pwr_point positions[MOST_GLYPHS];
    struct pwr_glyph_run run = {
        .font = {.typeface = font->typeface, .size = style.size, .scale_x = 1, .subpixel = true},
        .glyphs = glyphs,
        .positions = positions,
    };
    float width = 0;
    for (const char *rest = text; *rest && run.count < MOST_GLYPHS; rest = g_utf8_next_char(rest)) {
        uint16_t glyph = FT_Get_Char_Index(font->face, g_utf8_get_char(rest));
        pwr_skp_font_load_glyph(&(struct pwr_skp_importer){.error = &pen->error}, font, glyph);
        glyphs[run.count] = glyph;
        positions[run.count++] = (struct pwr_point){width, 0};
        width += style.size * pwr_skp_font_advance(font, glyph);
    }
    struct pwr_text_blob *blob = pwr_text_blob_create(&run, 1, NULL, &pen->error);
    baseline.x -= style.anchor * width;
    pen_op(pen, &(struct pwr_op){.type = PWR_OP_DRAW_TEXT_BLOB,
                                 .paint = fill_of(style.color),
                                 .text = {blob, baseline}});
    pwr_release(blob);
}
