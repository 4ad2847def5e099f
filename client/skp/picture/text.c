#include "client/skp/picture/text.h"

#include <fribidi.h>

#include "client/skp/font/characters.h"
#include "client/skp/font/syllables.h"
#include "client/skp/picture/color_glyph.h"

#define FONT_SIZE_IS_BYTE (1U << 31)
#define FONT_HAS_SCALE (1U << 30)
#define FONT_HAS_SKEW (1U << 29)
#define FONT_HAS_TYPEFACE (1U << 28)
#define FONT_EMBOLDEN (1U << 8)
#define FONT_SUBPIXEL (1U << 6)
#define FONT_ANTIALIASED (3U << 2)

#define RUN_HAS_TEXT 0xFF00U
#define OBLIQUE_SKEW (-0.25F)
/* No font has this id. It carries the text of colour glyphs, which are drawn as records. */
#define BLANK_GLYPH UINT16_MAX

enum positioning {
    BY_ADVANCE,
    BY_X,
    BY_POINT,
    BY_ROTATION
};

struct color_glyph {
    const struct pwr_skp_font *font;
    uint16_t id;
    struct pwr_matrix matrix; /* from ems to the blob's units */
};

struct pwr_skp_blob {
    struct pwr_object object;
    struct pwr_text_blob *plain; /* outlines, bitmaps and text; may be NULL */
    GArray *color_glyphs;        /* may be NULL */
};

static void finish_blob(void *object)
{
    struct pwr_skp_blob *blob = object;
    pwr_release(blob->plain);
    g_clear_pointer(&blob->color_glyphs, g_array_unref);
}

/* Returns NULL for text without a typeface, which draws nothing. */
static struct pwr_skp_font *read_font(struct pwr_skp_reader *reader, struct pwr_font *font)
{
    uint32_t bits = pwr_skp_read_word(reader);
    font->size = bits & FONT_SIZE_IS_BYTE ? (float)(bits >> 16 & 0xFF) : pwr_skp_read_float(reader);
    font->scale_x = bits & FONT_HAS_SCALE ? pwr_skp_read_float(reader) : 1;
    font->skew_x = bits & FONT_HAS_SKEW ? pwr_skp_read_float(reader) : 0;
    font->embolden = bits & FONT_EMBOLDEN;
    font->subpixel = bits & FONT_SUBPIXEL;
    font->aliased = !(bits & FONT_ANTIALIASED);

    const GPtrArray *fonts = reader->names->fonts;
    uint32_t index = bits & FONT_HAS_TYPEFACE ? pwr_skp_read_word(reader) : 0;
    if (index > INT32_MAX)
        return pwr_skp_refuse(reader->importer, "a typeface in an application's own encoding");
    if (!pwr_skp_expect(reader, index <= fonts->len, "text names a missing font") || index == 0)
        return NULL;
    struct pwr_skp_font *source = fonts->pdata[index - 1];
    font->typeface = source->typeface;
    font->embolden |= source->synthetic_bold;
    font->skew_x += source->synthetic_oblique ? OBLIQUE_SKEW : 0;
    return source;
}

/* A run as the file has it. Its readers step from glyph to glyph. */
struct stored_run {
    enum positioning positioning;
    struct pwr_point offset; /* by advance, the pen */
    struct pwr_font font;
    struct pwr_skp_font *source;
    struct pwr_skp_reader glyphs, positions;
};

static struct stored_run read_stored_run(struct pwr_skp_reader *reader)
{
    uint32_t bits = pwr_skp_read_word(reader);
    struct stored_run run = {.positioning = bits & 3};
    if (bits & RUN_HAS_TEXT)
        pwr_skp_read_word(reader);
    run.offset = pwr_skp_read_point(reader);
    run.source = read_font(reader, &run.font);
    run.glyphs = pwr_skp_take_array(reader);
    run.positions = pwr_skp_take_array(reader);
    if (bits & RUN_HAS_TEXT) {
        pwr_skp_take_array(reader); /* clusters */
        pwr_skp_take_array(reader);
    }
    return run;
}

static float advance_of(const struct stored_run *run, uint16_t glyph)
{
    float advance = pwr_skp_font_advance(run->source, glyph) * run->font.size * run->font.scale_x;
    return pwr_clampf(advance, -PWR_FAR, PWR_FAR);
}

static struct pwr_point next_position(struct stored_run *run, uint16_t glyph)
{
    struct pwr_point position = run->offset;
    if (run->positioning == BY_ADVANCE) {
        run->offset.x += advance_of(run, glyph);
        return position;
    }
    position.x += pwr_skp_read_float(&run->positions);
    if (run->positioning != BY_X)
        position.y += pwr_skp_read_float(&run->positions);
    return position;
}

static void add_color_glyph(struct pwr_skp_blob *blob, const struct stored_run *run, uint16_t id,
                            struct pwr_point position, struct pwr_point rotation)
{
    const struct pwr_font *font = &run->font;
    struct color_glyph glyph = {
        run->source, id,
        pwr_matrix_multiply(&(struct pwr_matrix){rotation.x, rotation.y, -rotation.y, rotation.x,
                                                 position.x, position.y},
                            &(struct pwr_matrix){font->size * font->scale_x, 0,
                                                 font->size * font->skew_x, font->size, 0, 0})};
    if (!blob->color_glyphs)
        blob->color_glyphs = g_array_new(false, false, sizeof glyph);
    g_array_append_val(blob->color_glyphs, glyph);
}

/* A browser draws its spaces, so a gap of up to an em within a run is letter spacing. */
static float spaced_advance(const struct stored_run *stored, uint16_t glyph, float step)
{
    float advance = advance_of(stored, glyph);
    bool is_spaced = stored->positioning != BY_ROTATION && advance > 0 && step > advance &&
                     step <= advance + stored->font.size;
    return is_spaced ? step : advance;
}

/* Gives each glyph its characters and its advance. `sources` are their ids in the font. */
static struct pwr_run_text describe_run(const struct stored_run *stored, const uint16_t *sources,
                                        const struct pwr_point *positions, uint32_t count)
{
    GString *text = g_string_new(NULL);
    uint16_t *lengths = g_new(uint16_t, count);
    float *advances = g_new(float, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *said = pwr_skp_font_glyph_text(stored->source, sources[i]);
        float step = i + 1 < count ? positions[i + 1].x - positions[i].x : 0;
        /* Soft hyphens and joiners are drawn as spaces without width. A real one leaves a gap. */
        if (*said == ' ' && step == 0)
            said = "";
        g_string_append(text, said);
        lengths[i] = (uint16_t)strlen(said);
        /* A glyph that says nothing must not widen the one before it. */
        advances[i] = *said ? spaced_advance(stored, sources[i], step) : 0;
    }
    pwr_skp_reorder_syllables(text->str, lengths, count);
    uint32_t size = text->len;
    return (struct pwr_run_text){g_string_free(text, size == 0), size, lengths, advances};
}

/* The result owns its arrays. */
static struct pwr_glyph_run convert_run(struct stored_run *stored, struct pwr_skp_blob *blob)
{
    struct pwr_skp_importer *importer = stored->glyphs.importer;
    uint32_t count = pwr_skp_left(&stored->glyphs) / sizeof(uint16_t);
    uint16_t *sources = g_new(uint16_t, count);
    uint16_t *glyphs = g_new(uint16_t, count);
    struct pwr_point *positions = g_new(struct pwr_point, count);
    struct pwr_point *rotations =
        stored->positioning == BY_ROTATION ? g_new(struct pwr_point, count) : NULL;

    for (uint32_t i = 0; i < count; i++) {
        pwr_skp_read(&stored->glyphs, &sources[i], sizeof *sources);
        struct pwr_point rotation = {1, 0};
        if (rotations)
            rotation = rotations[i] = pwr_skp_read_point(&stored->positions);
        positions[i] = next_position(stored, sources[i]);
        bool has_color = pwr_skp_is_color_glyph(importer, stored->source, sources[i]);
        if (has_color)
            add_color_glyph(blob, stored, sources[i], positions[i], rotation);
        glyphs[i] = has_color ? BLANK_GLYPH : sources[i];
        pwr_skp_font_load_glyph(importer, stored->source, glyphs[i]);
    }
    struct pwr_run_text text = describe_run(stored, sources, positions, count);
    g_free(sources);
    return (struct pwr_glyph_run){.font = stored->font,
                                  .count = count,
                                  .glyphs = glyphs,
                                  .positions = positions,
                                  .rotations = rotations,
                                  .text = text};
}

static void free_run(void *data)
{
    struct pwr_glyph_run *run = data;
    g_free((void *)run->glyphs);
    g_free((void *)run->positions);
    g_free((void *)run->rotations);
    g_free((void *)run->text.utf8);
    g_free((void *)run->text.lengths);
    g_free((void *)run->text.advances);
}

static bool has_right_to_left(const struct pwr_run_text *text)
{
    for (const char *at = text->utf8; at && *at; at = g_utf8_next_char(at)) {
        if ((uint8_t)*at >= 0x80 && FRIBIDI_IS_RTL(fribidi_get_bidi_type(g_utf8_get_char(at))))
            return true;
    }
    return false;
}

/* A blob has one direction, and in right-to-left text a bracket is drawn as its mirror image. */
static void unmirror(const struct pwr_glyph_run *runs, size_t count)
{
    bool is_mirrored = false;
    for (size_t i = 0; i < count; i++)
        is_mirrored |= has_right_to_left(&runs[i].text);
    for (size_t i = 0; is_mirrored && i < count; i++) {
        for (char *at = (char *)runs[i].text.utf8; at && *at; at = g_utf8_next_char(at)) {
            gunichar mirror;
            if (g_unichar_get_mirror_char(g_utf8_get_char(at), &mirror) &&
                g_unichar_to_utf8(mirror, NULL) == g_utf8_next_char(at) - at)
                g_unichar_to_utf8(mirror, at);
        }
    }
}

const struct pwr_skp_blob *pwr_skp_read_blob(struct pwr_skp_reader *reader)
{
    struct pwr_skp_importer *importer = reader->importer;
    struct pwr_skp_blob *blob = pwr_skp_own(importer, pwr_object_create(sizeof *blob, finish_blob));
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(struct pwr_glyph_run));
    g_array_set_clear_func(runs, free_run);

    pwr_skp_take(reader, sizeof(struct pwr_rect)); /* its bounds */
    while (pwr_skp_read_word(reader) > 0) {        /* the run's glyph count */
        struct stored_run stored = read_stored_run(reader);
        if (!stored.source || stored.font.size <= 0)
            continue;
        struct pwr_glyph_run run = convert_run(&stored, blob);
        if (run.count > 0)
            g_array_append_val(runs, run);
        else
            free_run(&run);
    }
    unmirror((const void *)runs->data, runs->len);
    if (runs->len > 0 && !pwr_skp_failed(importer))
        blob->plain = pwr_text_blob_create(&g_array_index(runs, struct pwr_glyph_run, 0), runs->len,
                                           NULL, importer->error);
    return blob;
}

static void draw_color_glyphs(struct pwr_skp_canvas *canvas, const GArray *glyphs,
                              struct pwr_point origin, const struct pwr_paint *paint)
{
    /* Of the paint, they take what an image would. */
    struct pwr_op layer = {.type = PWR_OP_SAVE_LAYER, .paint = pwr_skp_layer_paint(paint)};
    float sigma = paint->mask_blur.sigma;
    if (sigma > 0)
        layer.filter = pwr_skp_own(canvas->importer,
                                   pwr_image_filter_blur((struct pwr_point){sigma, sigma}, NULL));
    bool needs_layer = layer.filter || paint->color.alpha < 1 || paint->color_filter ||
                       paint->blend_mode != PWR_BLEND_SOURCE_OVER;
    if (needs_layer)
        pwr_skp_open(canvas, &layer);

    struct pwr_color color = paint->color;
    color.alpha = 1;
    struct pwr_matrix outer = pwr_skp_current_matrix(canvas);
    bool unscaled = pwr_matrix_is_upright(&outer) && outer.a == 1 && outer.d == 1;
    for (guint i = 0; i < glyphs->len; i++) {
        struct color_glyph glyph = g_array_index(glyphs, struct color_glyph, i);
        glyph.matrix.e += origin.x;
        glyph.matrix.f += origin.y;
        if (unscaled) { /* Skia rounds x to a quarter pixel, and then drops the fraction */
            glyph.matrix.e = floor(glyph.matrix.e + outer.e + 0.125) - outer.e;
            glyph.matrix.f = floor(glyph.matrix.f + outer.f + 0.5) - outer.f;
        }
        pwr_skp_draw_record(
            canvas, pwr_skp_color_glyph_record(canvas->importer, glyph.font, glyph.id, color),
            glyph.matrix);
    }
    if (needs_layer)
        pwr_skp_restore(canvas);
}

void pwr_skp_draw_blob(struct pwr_skp_canvas *canvas, const struct pwr_skp_blob *blob,
                       struct pwr_point origin, const struct pwr_skp_paint *paint)
{
    struct pwr_op op = {.type = PWR_OP_DRAW_TEXT_BLOB, .text = {blob->plain, origin}};
    if (!blob->color_glyphs) {
        if (blob->plain)
            pwr_skp_draw(canvas, &op, paint);
        return;
    }
    const struct pwr_skp_paint *inner = pwr_skp_begin_group(canvas, paint);
    /* These come first, or they would hide their own text. */
    draw_color_glyphs(canvas, blob->color_glyphs, origin, &inner->paint);
    if (blob->plain)
        pwr_skp_draw(canvas, &op, inner);
    pwr_skp_end_group(canvas, paint);
}
