#include "client/skp/picture/color_glyph.h"

#include "client/skp/picture/canvas.h"
#include "client/skp/picture/picture.h"

/* Where the header has each field. */
enum {
    HEADER_GLYPH_COUNT = 2,
    HEADER_GLYPHS = 4,
    HEADER_LAYERS = 8,
    HEADER_PAINTED_GLYPHS = 14,
    HEADER_PAINT_LAYERS = 18,
    HEADER_CLIPS = 22,
};

/* After each from SOLID to SKEW_AROUND, except GLYPH and COLOR_GLYPH, comes its variable form. */
enum format {
    LAYERS = 1,
    SOLID = 2,
    LINEAR = 4,
    RADIAL = 6,
    SWEEP = 8,
    GLYPH = 10,
    COLOR_GLYPH = 11,
    TRANSFORM = 12,
    TRANSLATE = 14,
    SCALE = 16,
    SCALE_AROUND = 18,
    UNIFORM_SCALE = 20,
    UNIFORM_SCALE_AROUND = 22,
    ROTATE = 24,
    ROTATE_AROUND = 26,
    SKEW = 28,
    SKEW_AROUND = 30,
    COMPOSITE = 32,
};

#define TEXT_COLOR_INDEX 0xFFFF
#define MAX_PAINTS 100000 /* in one glyph, whose graph may name a paint many times */

/* Offsets count from the start of the table. */
struct colr {
    struct pwr_skp_reader table;
    const struct pwr_skp_font *font;
    struct pwr_color text_color;
    struct pwr_skp_canvas canvas;
    uint32_t paint_count;
};

static struct colr open_colr(struct pwr_skp_importer *importer, const struct pwr_skp_font *font)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(font->color_table, &size);
    return (struct colr){.table = {bytes, bytes + size, importer, font->color_table, NULL},
                         .font = font};
}

static uint32_t integer(struct colr *colr, size_t at, size_t size)
{
    if (!pwr_skp_expect(&colr->table, at + size <= pwr_skp_left(&colr->table),
                        "a font's COLR table is too short"))
        return 0;
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | colr->table.at[at + i];
    return value;
}

static float fraction(struct colr *colr, size_t at)
{
    return (float)(int16_t)integer(colr, at, 2) / 16384;
}

/* Font units, with y up, become ems, with y down. So angles and matrices are mirrored too. */
static struct pwr_point point(struct colr *colr, size_t at)
{
    float em = colr->font->face->units_per_EM;
    return (struct pwr_point){(float)(int16_t)integer(colr, at, 2) / em,
                              (float)-(int16_t)integer(colr, at + 2, 2) / em};
}

/* The last of `count` sorted records that starts with a glyph id up to `glyph`, or else 0. */
static size_t search(struct colr *colr, size_t records, size_t count, size_t size, uint16_t glyph)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (integer(colr, records + middle * size, 2) <= glyph)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? records + (low - 1) * size : 0;
}

static size_t find_plain_layers(struct colr *colr, uint16_t glyph)
{
    size_t record = search(colr, integer(colr, HEADER_GLYPHS, 4),
                           integer(colr, HEADER_GLYPH_COUNT, 2), 6, glyph);
    return record && integer(colr, record, 2) == glyph ? record : 0;
}

static size_t find_paint(struct colr *colr, uint16_t glyph)
{
    size_t list = integer(colr, 0, 2) >= 1 ? integer(colr, HEADER_PAINTED_GLYPHS, 4) : 0;
    size_t record = list ? search(colr, list + 4, integer(colr, list, 4), 6, glyph) : 0;
    return record && integer(colr, record, 2) == glyph ? list + integer(colr, record + 2, 4) : 0;
}

static struct pwr_color palette_color(const struct colr *colr, uint32_t index, float alpha)
{
    const GArray *palette = colr->font->palette;
    struct pwr_color color = index == TEXT_COLOR_INDEX ? colr->text_color
                             : index < palette->len
                                 ? g_array_index(palette, struct pwr_color, index)
                                 : (struct pwr_color){0};
    color.alpha *= pwr_clampf(alpha, 0, 1);
    return color;
}

static enum format format_of(struct colr *colr, size_t paint)
{
    uint32_t format = integer(colr, paint, 1);
    if (format % 2 == 0 || format == LAYERS || format == COLOR_GLYPH)
        return format;
    if (colr->font->varied)
        pwr_skp_refuse(colr->table.importer, "a variable colour glyph off its default instance");
    return format - 1;
}

static size_t child_of(struct colr *colr, size_t paint)
{
    return paint + integer(colr, paint + 1, 3);
}

static struct pwr_matrix read_affine(struct colr *colr, size_t at)
{
    double v[6];
    for (size_t i = 0; i < 6; i++)
        v[i] = (int32_t)integer(colr, at + 4 * i, 4) / 65536.0;
    double em = colr->font->face->units_per_EM;
    return (struct pwr_matrix){v[0], -v[1], -v[2], v[3], v[4] / em, -v[5] / em};
}

static struct pwr_matrix read_transform(struct colr *colr, size_t paint, enum format format)
{
    size_t at = paint + 4;
    if (format == TRANSFORM)
        return read_affine(colr, paint + integer(colr, at, 3));
    if (format == TRANSLATE)
        return (struct pwr_matrix){1, 0, 0, 1, point(colr, at).x, point(colr, at).y};

    bool two_values = format <= SCALE_AROUND || format >= SKEW;
    double first = fraction(colr, at);
    double second = two_values ? fraction(colr, at + 2) : first;
    struct pwr_matrix m = {first, 0, 0, second, 0, 0};
    if (format >= SKEW)
        m = (struct pwr_matrix){1, -tan(second * M_PI), tan(first * M_PI), 1, 0, 0};
    else if (format >= ROTATE)
        m = (struct pwr_matrix){
            cos(first * M_PI), -sin(first * M_PI), sin(first * M_PI), cos(first * M_PI), 0, 0};
    if (format % 4 == SCALE_AROUND % 4) {
        struct pwr_point center = point(colr, at + (two_values ? 4 : 2));
        m.e = center.x - m.a * center.x - m.c * center.y;
        m.f = center.y - m.b * center.x - m.d * center.y;
    }
    return m;
}

static int compare_stops(const void *a, const void *b, void *unused)
{
    (void)unused;
    float first = ((const struct pwr_gradient_stop *)a)->position;
    float second = ((const struct pwr_gradient_stop *)b)->position;
    return (first > second) - (first < second);
}

/* Stops may lie anywhere. They are stretched over 0..1, and `range` says where they were. */
static void read_stops(struct colr *colr, size_t paint, struct pwr_shader *shader, float range[2])
{
    size_t line = child_of(colr, paint);
    size_t stop_size = integer(colr, paint, 1) % 2 ? 10 : 6;
    uint32_t count = MAX(integer(colr, line + 1, 2), 1);
    struct pwr_gradient_stop *stops = g_new(struct pwr_gradient_stop, count);
    for (size_t i = 0, at = line + 3; i < count; i++, at += stop_size)
        stops[i] = (struct pwr_gradient_stop){
            fraction(colr, at),
            palette_color(colr, integer(colr, at + 2, 2), fraction(colr, at + 4))};
    g_qsort_with_data(stops, (int)count, sizeof *stops, compare_stops, NULL);

    range[0] = stops[0].position;
    range[1] = stops[count - 1].position > range[0] ? stops[count - 1].position : range[0] + 1;
    for (size_t i = 0; i < count; i++)
        stops[i].position = (stops[i].position - range[0]) / (range[1] - range[0]);
    uint32_t extend = integer(colr, line, 1);
    shader->tile_x = extend <= PWR_TILE_MIRROR ? extend : PWR_TILE_CLAMP;
    shader->gradient = (struct pwr_gradient){.stop_count = count, .stops = stops};
}

static float mix(float from, float to, float t)
{
    return from + (to - from) * t;
}

static void set_ends(struct pwr_gradient *gradient, struct pwr_point from, struct pwr_point to,
                     const float range[2])
{
    gradient->start = (struct pwr_point){mix(from.x, to.x, range[0]), mix(from.y, to.y, range[0])};
    gradient->end = (struct pwr_point){mix(from.x, to.x, range[1]), mix(from.y, to.y, range[1])};
}

/* Lines of one colour are parallel to the one from `start` to `side`. */
static struct pwr_point linear_end(struct pwr_point start, struct pwr_point end,
                                   struct pwr_point side)
{
    struct pwr_point normal = {side.y - start.y, start.x - side.x};
    float square = normal.x * normal.x + normal.y * normal.y;
    if (square == 0)
        return end;
    float along = ((end.x - start.x) * normal.x + (end.y - start.y) * normal.y) / square;
    return (struct pwr_point){start.x + along * normal.x, start.y + along * normal.y};
}

static void place_sweep(struct colr *colr, size_t at, const float range[2],
                        struct pwr_shader *shader)
{
    struct pwr_gradient *gradient = &shader->gradient;
    float from = 180 * (fraction(colr, at + 4) + 1);
    float to = 180 * (fraction(colr, at + 6) + 1);
    gradient->start_angle = mix(from, to, range[to < from]);
    gradient->end_angle = mix(from, to, range[to >= from]);
    for (uint32_t i = 0, j = gradient->stop_count - 1; to < from && i <= j && j != UINT32_MAX;
         i++, j--) {
        struct pwr_gradient_stop low = gradient->stops[i];
        struct pwr_gradient_stop high = gradient->stops[j];
        gradient->stops[i] = (struct pwr_gradient_stop){1 - high.position, high.color};
        gradient->stops[j] = (struct pwr_gradient_stop){1 - low.position, low.color};
    }
    /* The font's angles go anticlockwise. */
    struct pwr_point center = point(colr, at);
    shader->matrix =
        pwr_matrix_multiply(&shader->matrix, &(struct pwr_matrix){1, 0, 0, -1, center.x, center.y});
}

static const struct pwr_shader *read_gradient(struct colr *colr, size_t paint, enum format format,
                                              struct pwr_matrix matrix)
{
    struct pwr_shader shader = {.matrix = matrix};
    struct pwr_gradient *gradient = &shader.gradient;
    float range[2];
    read_stops(colr, paint, &shader, range);
    size_t at = paint + 4;
    struct pwr_point start = point(colr, at);
    if (format == LINEAR) {
        shader.kind = PWR_SHADER_LINEAR;
        set_ends(gradient, start, linear_end(start, point(colr, at + 4), point(colr, at + 8)),
                 range);
    } else if (format == RADIAL) {
        shader.kind = PWR_SHADER_CONICAL;
        set_ends(gradient, start, point(colr, at + 6), range);
        float em = colr->font->face->units_per_EM;
        float from = (float)integer(colr, at + 4, 2) / em;
        float to = (float)integer(colr, at + 10, 2) / em;
        gradient->start_radius = pwr_maxf(mix(from, to, range[0]), 0);
        gradient->end_radius = pwr_maxf(mix(from, to, range[1]), 0);
    } else {
        shader.kind = PWR_SHADER_SWEEP;
        place_sweep(colr, at, range, &shader);
    }
    struct pwr_shader *result = pwr_skp_own(colr->table.importer, pwr_shader_create(&shader));
    g_free(gradient->stops);
    return result;
}

static bool is_transform(enum format format)
{
    return format >= TRANSFORM && format <= SKEW_AROUND;
}

/* True if the paint is a colour or a gradient, perhaps transformed. Offsets only go forward. */
static bool read_fill(struct colr *colr, size_t paint, struct pwr_paint *fill)
{
    struct pwr_matrix matrix = PWR_MATRIX_IDENTITY;
    enum format format = format_of(colr, paint);
    while (is_transform(format) && child_of(colr, paint) > paint) {
        struct pwr_matrix step = read_transform(colr, paint, format);
        matrix = pwr_matrix_multiply(&matrix, &step);
        paint = child_of(colr, paint);
        format = format_of(colr, paint);
    }
    *fill = PWR_PAINT_DEFAULT;
    if (format == SOLID)
        fill->color = palette_color(colr, integer(colr, paint + 1, 2), fraction(colr, paint + 3));
    else if (format >= LINEAR && format <= SWEEP)
        fill->shader = read_gradient(colr, paint, format, matrix);
    return format >= SOLID && format <= SWEEP;
}

static const struct pwr_path *outline(struct colr *colr, size_t at)
{
    struct pwr_skp_importer *importer = colr->table.importer;
    return pwr_skp_own(importer,
                       pwr_skp_font_outline(importer, colr->font, (uint16_t)integer(colr, at, 2)));
}

static void draw_paint(struct colr *colr, size_t paint);

static void draw_outline(struct colr *colr, size_t paint)
{
    struct pwr_op op = {.type = PWR_OP_DRAW_PATH, .path = outline(colr, paint + 4)};
    if (read_fill(colr, child_of(colr, paint), &op.paint)) {
        pwr_skp_write(&colr->canvas, &op);
        return;
    }
    pwr_skp_save(&colr->canvas);
    pwr_skp_write(&colr->canvas, &(struct pwr_op){.type = PWR_OP_CLIP_PATH,
                                                  .clip = {.path = op.path, .antialias = true}});
    draw_paint(colr, child_of(colr, paint));
    pwr_skp_restore(&colr->canvas);
}

static void draw_painted_glyph(struct colr *colr, uint16_t glyph)
{
    pwr_skp_save(&colr->canvas);
    size_t clips = integer(colr, HEADER_CLIPS, 4);
    size_t clip = clips ? search(colr, clips + 5, integer(colr, clips + 1, 4), 7, glyph) : 0;
    if (clip && glyph <= integer(colr, clip + 2, 2)) {
        size_t box = clips + integer(colr, clip + 4, 3);
        struct pwr_point low = point(colr, box + 1);
        struct pwr_point high = point(colr, box + 5);
        pwr_skp_write(
            &colr->canvas,
            &(struct pwr_op){.type = PWR_OP_CLIP_RECT,
                             .clip = {.rect = {low.x, high.y, high.x, low.y}, .antialias = true}});
    }
    size_t paint = find_paint(colr, glyph);
    if (paint)
        draw_paint(colr, paint);
    pwr_skp_restore(&colr->canvas);
}

static void draw_layers(struct colr *colr, size_t paint)
{
    size_t list = integer(colr, HEADER_PAINT_LAYERS, 4);
    size_t first = integer(colr, paint + 2, 4);
    for (size_t i = 0; i < integer(colr, paint + 1, 1); i++)
        draw_paint(colr, list + integer(colr, list + 4 + 4 * (first + i), 4));
}

static void draw_composite(struct colr *colr, size_t paint)
{
    struct pwr_op layer = {.type = PWR_OP_SAVE_LAYER, .paint = PWR_PAINT_DEFAULT};
    pwr_skp_open(&colr->canvas, &layer);
    draw_paint(colr, paint + integer(colr, paint + 5, 3));

    uint32_t mode = integer(colr, paint + 4, 1);
    mode += mode >= PWR_BLEND_MODULATE; /* which OpenType lacks */
    layer.paint.blend_mode = mode < PWR_BLEND_MODE_COUNT ? mode : PWR_BLEND_CLEAR;
    pwr_skp_open(&colr->canvas, &layer);
    draw_paint(colr, child_of(colr, paint));
    pwr_skp_restore(&colr->canvas);
    pwr_skp_restore(&colr->canvas);
}

static void draw_paint(struct colr *colr, size_t paint)
{
    if (!pwr_skp_expect(&colr->table, ++colr->paint_count <= MAX_PAINTS,
                        "a colour glyph has too many layers") ||
        !pwr_skp_enter(&colr->table))
        return;
    enum format format = format_of(colr, paint);
    struct pwr_op fill = {.type = PWR_OP_DRAW_COLOR};
    if (format == LAYERS) {
        draw_layers(colr, paint);
    } else if (format == GLYPH) {
        draw_outline(colr, paint);
    } else if (format == COLOR_GLYPH) {
        draw_painted_glyph(colr, (uint16_t)integer(colr, paint + 1, 2));
    } else if (format == COMPOSITE) {
        draw_composite(colr, paint);
    } else if (is_transform(format)) {
        pwr_skp_save(&colr->canvas);
        pwr_skp_concat(&colr->canvas, read_transform(colr, paint, format));
        draw_paint(colr, child_of(colr, paint));
        pwr_skp_restore(&colr->canvas);
    } else if (read_fill(colr, paint, &fill.paint)) {
        pwr_skp_write(&colr->canvas, &fill);
    } else {
        pwr_skp_refuse(colr->table.importer, "the COLR paint format %u", format);
    }
    pwr_skp_leave(&colr->table);
}

static void draw_plain_layers(struct colr *colr, size_t record)
{
    size_t layer = integer(colr, HEADER_LAYERS, 4) + (size_t)4 * integer(colr, record + 2, 2);
    for (size_t i = 0; i < integer(colr, record + 4, 2); i++, layer += 4) {
        struct pwr_op op = {
            .type = PWR_OP_DRAW_PATH, .paint = PWR_PAINT_DEFAULT, .path = outline(colr, layer)};
        op.paint.color = palette_color(colr, integer(colr, layer + 2, 2), 1);
        pwr_skp_write(&colr->canvas, &op);
    }
}

bool pwr_skp_is_color_glyph(struct pwr_skp_importer *importer, const struct pwr_skp_font *font,
                            uint16_t glyph)
{
    if (!font->color_table || !FT_IS_SCALABLE(font->face))
        return false;
    struct colr colr = open_colr(importer, font);
    return find_paint(&colr, glyph) || find_plain_layers(&colr, glyph);
}

uint32_t pwr_skp_color_glyph_record(struct pwr_skp_importer *importer,
                                    const struct pwr_skp_font *font, uint16_t glyph,
                                    struct pwr_color color)
{
    const float key[] = {glyph, color.red, color.green, color.blue, color.alpha};
    XXH128_hash_t content = XXH3_128bits_withSeed(key, sizeof key, font->scope);
    struct pwr_skp_picture *picture = pwr_skp_find_shared(importer, content);
    if (picture)
        return picture->record;

    struct colr colr = open_colr(importer, font);
    colr.text_color = color;
    pwr_skp_canvas_begin(&colr.canvas, importer);
    if (find_paint(&colr, glyph))
        draw_painted_glyph(&colr, glyph);
    else
        draw_plain_layers(&colr, find_plain_layers(&colr, glyph));

    picture = pwr_skp_own(importer, pwr_object_create(sizeof *picture, NULL));
    picture->record = pwr_skp_canvas_end(&colr.canvas);
    pwr_skp_add_shared(importer, content, picture);
    return picture->record;
}
