#include "client/drawing/graphics.h"

#include "client/skp/stream/importer.h"

#define FONT_FOLDER "/usr/share/fonts/truetype/liberation/"

static const char *const font_files[PWR_WEIGHT_COUNT] = {
    [PWR_WEIGHT_REGULAR] = FONT_FOLDER "LiberationSans-Regular.ttf",
    [PWR_WEIGHT_BOLD] = FONT_FOLDER "LiberationSans-Bold.ttf",
};

struct pwr_color pwr_color_of_rgba(uint32_t color)
{
    return pwr_color_from_bytes(GUINT32_SWAP_LE_BE(color));
}

void pwr_graphics_init(struct pwr_graphics *graphics, struct pwr_producer *producer)
{
    *graphics = (struct pwr_graphics){.producer = producer};
}

void pwr_graphics_finish(struct pwr_graphics *graphics)
{
    pwr_release(pwr_path_builder_finish(&graphics->path, PWR_FILL_NONZERO));
    for (int weight = 0; weight < PWR_WEIGHT_COUNT; weight++) {
        pwr_release(graphics->fonts[weight].typeface);
        FT_Done_FreeType(graphics->fonts[weight].library);
    }
}

void pwr_graphics_begin_record(struct pwr_graphics *graphics)
{
    graphics->record = pwr_producer_begin_record(graphics->producer);
    graphics->paint = PWR_PAINT_DEFAULT;
    graphics->stroke = graphics->paint.stroke;
    graphics->stroke.width = 1;
    graphics->font_size = 10;
    graphics->weight = PWR_WEIGHT_REGULAR;
}

uint32_t pwr_graphics_end_record(struct pwr_graphics *graphics)
{
    pwr_producer_end_record(graphics->producer, graphics->record);
    return graphics->record;
}

bool pwr_graphics_commit(struct pwr_graphics *graphics, const struct pwr_graphics_frame *frame)
{
    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.width = frame->width;
    layer.height = frame->height;
    layer.records = frame->records;
    layer.record_count = frame->record_count;
    struct pwr_commit commit = {.layer_count = 1,
                                .layers = &layer,
                                .background = pwr_color_of_rgba(frame->background),
                                .tag = frame->tag};
    return !graphics->error.code &&
           pwr_producer_commit(graphics->producer, &commit, &graphics->error);
}

bool pwr_graphics_wait(struct pwr_graphics *graphics)
{
    return !graphics->error.code && pwr_producer_wait(graphics->producer, &graphics->error);
}

void pwr_graphics_set_color(struct pwr_graphics *graphics, uint32_t color)
{
    graphics->paint.color = pwr_color_of_rgba(color);
}

void pwr_graphics_set_blur(struct pwr_graphics *graphics, float sigma)
{
    graphics->paint.mask_blur.sigma = sigma;
}

void pwr_graphics_set_line_width(struct pwr_graphics *graphics, float width)
{
    graphics->stroke.width = width;
}

void pwr_graphics_set_line_join(struct pwr_graphics *graphics, enum pwr_join join)
{
    graphics->stroke.join = join;
}

/* Returns NULL on failure. */
static struct pwr_skp_font *current_font(struct pwr_graphics *graphics)
{
    struct pwr_skp_font *font = &graphics->fonts[graphics->weight];
    const char *path = font_files[graphics->weight];
    if (!font->typeface) {
        font->typeface = pwr_typeface_create();
        font->family = "Liberation Sans";
        if (FT_Init_FreeType(&font->library) != FT_Err_Ok ||
            FT_New_Face(font->library, path, 0, &font->face) != FT_Err_Ok)
            pwr_fail(&graphics->error, PWR_ERROR_NOT_FOUND,
                     "cannot open %s: install fonts-liberation", path);
    }
    return font->face ? font : NULL;
}

bool pwr_graphics_set_font(struct pwr_graphics *graphics, float size, enum pwr_font_weight weight)
{
    graphics->font_size = size;
    graphics->weight = weight;
    return current_font(graphics) != NULL;
}

void pwr_graphics_set_transform(struct pwr_graphics *graphics, struct pwr_matrix matrix)
{
    pwr_producer_write(graphics->producer, graphics->record,
                       &(struct pwr_op){.type = PWR_OP_SET_MATRIX, .matrix = matrix});
}

static void draw(struct pwr_graphics *graphics, enum pwr_style style, struct pwr_op *op)
{
    op->paint = graphics->paint;
    op->paint.style = style;
    if (style == PWR_STYLE_STROKE)
        op->paint.stroke = graphics->stroke;
    pwr_producer_write(graphics->producer, graphics->record, op);
}

void pwr_graphics_move_to(struct pwr_graphics *graphics, float x, float y)
{
    pwr_path_move(&graphics->path, (struct pwr_point){x, y});
}

void pwr_graphics_line_to(struct pwr_graphics *graphics, float x, float y)
{
    pwr_path_line(&graphics->path, (struct pwr_point){x, y});
}

void pwr_graphics_quad_to(struct pwr_graphics *graphics, float control_x, float control_y, float x,
                          float y)
{
    pwr_path_quad(&graphics->path, (struct pwr_point){control_x, control_y},
                  (struct pwr_point){x, y});
}

static void draw_path(struct pwr_graphics *graphics, enum pwr_style style)
{
    struct pwr_path *path = pwr_path_builder_finish(&graphics->path, PWR_FILL_NONZERO);
    draw(graphics, style, &(struct pwr_op){.type = PWR_OP_DRAW_PATH, .path = path});
    pwr_release(path);
}

void pwr_graphics_fill(struct pwr_graphics *graphics)
{
    draw_path(graphics, PWR_STYLE_FILL);
}

void pwr_graphics_stroke(struct pwr_graphics *graphics)
{
    draw_path(graphics, PWR_STYLE_STROKE);
}

void pwr_graphics_fill_rect(struct pwr_graphics *graphics, struct pwr_rect rect)
{
    draw(graphics, PWR_STYLE_FILL, &(struct pwr_op){.type = PWR_OP_DRAW_RECT, .rect = rect});
}

void pwr_graphics_fill_round_rect(struct pwr_graphics *graphics, struct pwr_rect rect, float radius)
{
    struct pwr_point corner = {radius, radius};
    struct pwr_rrect rrect =
        pwr_rrect_make(rect, (struct pwr_point[]){corner, corner, corner, corner});
    draw(graphics, PWR_STYLE_FILL, &(struct pwr_op){.type = PWR_OP_DRAW_RRECT, .rrect = rrect});
}

void pwr_graphics_fill_circle(struct pwr_graphics *graphics, float x, float y, float radius)
{
    struct pwr_rect bounds = pwr_rect_outset((struct pwr_rect){x, y, x, y}, radius, radius);
    draw(graphics, PWR_STYLE_FILL, &(struct pwr_op){.type = PWR_OP_DRAW_OVAL, .rect = bounds});
}

void pwr_graphics_fill_instances(struct pwr_graphics *graphics, const struct pwr_instances *set)
{
    draw(graphics, PWR_STYLE_FILL,
         &(struct pwr_op){.type = PWR_OP_DRAW_INSTANCES, .instances.set = *set});
}

void pwr_graphics_stroke_line(struct pwr_graphics *graphics, float from_x, float from_y, float to_x,
                              float to_y)
{
    draw(graphics, PWR_STYLE_STROKE,
         &(struct pwr_op){.type = PWR_OP_DRAW_LINE, .line = {{from_x, from_y}, {to_x, to_y}}});
}

/* Sets the glyphs side by side. Returns NULL if there are none, and on failure. */
static struct pwr_text_blob *lay_out(struct pwr_graphics *graphics, const char *text, float *width)
{
    struct pwr_skp_font *font = current_font(graphics);
    if (!font || !*text)
        return NULL;
    g_autofree uint16_t *glyphs = g_new(uint16_t, strlen(text));
    g_autofree struct pwr_point *positions = g_new(struct pwr_point, strlen(text));
    struct pwr_glyph_run run = {
        .font = {.typeface = font->typeface,
                 .size = graphics->font_size,
                 .scale_x = 1,
                 .subpixel = true},
        .glyphs = glyphs,
        .positions = positions,
    };
    *width = 0;
    for (const char *rest = text; *rest; rest = g_utf8_next_char(rest)) {
        uint16_t glyph = FT_Get_Char_Index(font->face, g_utf8_get_char(rest));
        pwr_skp_font_load_glyph(&(struct pwr_skp_importer){.error = &graphics->error}, font, glyph);
        glyphs[run.count] = glyph;
        positions[run.count++] = (struct pwr_point){*width, 0};
        *width += graphics->font_size * pwr_skp_font_advance(font, glyph);
    }
    return pwr_text_blob_create(&run, 1, NULL, &graphics->error);
}

void pwr_graphics_fill_text(struct pwr_graphics *graphics, float x, float y,
                            enum pwr_text_align align, const char *format, ...)
{
    static const float part_left_of_x[] = {
        [PWR_ALIGN_LEFT] = 0, [PWR_ALIGN_CENTER] = 0.5F, [PWR_ALIGN_RIGHT] = 1};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    float width;
    struct pwr_text_blob *blob = lay_out(graphics, text, &width);
    if (!blob)
        return;
    struct pwr_point origin = {x - part_left_of_x[align] * width, y};
    draw(graphics, PWR_STYLE_FILL,
         &(struct pwr_op){.type = PWR_OP_DRAW_TEXT_BLOB, .text = {blob, origin}});
    pwr_release(blob);
}
