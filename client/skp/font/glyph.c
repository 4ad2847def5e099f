#include "client/skp/font/font.h"

#include FT_ADVANCES_H
#include FT_OUTLINE_H

struct outline_sink {
    struct pwr_path_builder builder;
    float ems_per_unit;
};

static struct pwr_point to_ems(const struct outline_sink *sink, const FT_Vector *point)
{
    return (struct pwr_point){(float)point->x * sink->ems_per_unit,
                              (float)-point->y * sink->ems_per_unit};
}

static int move(const FT_Vector *to, void *context)
{
    struct outline_sink *sink = context;
    if (sink->builder.open)
        pwr_path_close(&sink->builder);
    pwr_path_move(&sink->builder, to_ems(sink, to));
    return 0;
}

static int line(const FT_Vector *to, void *context)
{
    struct outline_sink *sink = context;
    pwr_path_line(&sink->builder, to_ems(sink, to));
    return 0;
}

static int quad(const FT_Vector *control, const FT_Vector *to, void *context)
{
    struct outline_sink *sink = context;
    pwr_path_quad(&sink->builder, to_ems(sink, control), to_ems(sink, to));
    return 0;
}

static int cubic(const FT_Vector *first, const FT_Vector *second, const FT_Vector *to,
                 void *context)
{
    struct outline_sink *sink = context;
    pwr_path_cubic(&sink->builder, to_ems(sink, first), to_ems(sink, second), to_ems(sink, to));
    return 0;
}

struct pwr_path *pwr_skp_font_outline(struct pwr_skp_importer *importer,
                                      const struct pwr_skp_font *font, uint16_t glyph)
{
    FT_Face face = font->face;
    if (!face || !FT_IS_SCALABLE(face) || glyph >= face->num_glyphs)
        return NULL;
    if (FT_Load_Glyph(face, glyph, FT_LOAD_NO_SCALE) != FT_Err_Ok)
        return pwr_fail_null(importer->error, PWR_ERROR_MALFORMED,
                             "glyph %u of the font \"%s\" is damaged", glyph, font->family);
    if (face->glyph->outline.n_contours == 0)
        return NULL;

    /* In half units, so that the points that TrueType implies between two others stay exact. */
    static const FT_Outline_Funcs steps = {move, line, quad, cubic, .shift = 1};
    struct outline_sink sink = {.ems_per_unit = 0.5F / (float)face->units_per_EM};
    FT_Outline_Decompose(&face->glyph->outline, &steps, &sink);
    pwr_path_close(&sink.builder);
    return pwr_path_builder_finish(&sink.builder, PWR_FILL_NONZERO);
}

static GBytes *copy_pixels(const FT_Bitmap *bitmap)
{
    bool color = bitmap->pixel_mode == FT_PIXEL_MODE_BGRA;
    GByteArray *pixels = g_byte_array_new();
    for (unsigned y = 0; y < bitmap->rows; y++) {
        const uint8_t *row = bitmap->buffer + (ptrdiff_t)y * bitmap->pitch;
        for (size_t x = 0; x < bitmap->width; x++) {
            if (color) {
                const uint8_t *bgra = row + 4 * x;
                g_byte_array_append(pixels, (uint8_t[]){bgra[2], bgra[1], bgra[0], bgra[3]}, 4);
            } else {
                bool bit = row[x / 8] >> (7 - x % 8) & 1;
                uint8_t alpha = bitmap->pixel_mode == FT_PIXEL_MODE_GRAY ? row[x] : bit * 255;
                g_byte_array_append(pixels, &alpha, 1);
            }
        }
    }
    return g_byte_array_free_to_bytes(pixels);
}

/* Leaves `glyph` alone if there is no bitmap, or if the font's outlines are better. */
static void load_bitmap(struct pwr_skp_importer *importer, FT_Face face, uint16_t id,
                        struct pwr_glyph *glyph)
{
    if (!FT_HAS_FIXED_SIZES(face) || (FT_IS_SCALABLE(face) && !FT_HAS_COLOR(face)) ||
        FT_Load_Glyph(face, id, FT_LOAD_COLOR) != FT_Err_Ok ||
        face->glyph->format != FT_GLYPH_FORMAT_BITMAP)
        return;
    const FT_Bitmap *bitmap = &face->glyph->bitmap;
    if (bitmap->width == 0 || bitmap->rows == 0 || face->size->metrics.y_ppem == 0)
        return;
    if (bitmap->pixel_mode == FT_PIXEL_MODE_GRAY2 || bitmap->pixel_mode == FT_PIXEL_MODE_GRAY4) {
        pwr_skp_refuse(importer, "a bitmap font with 2 or 4 bits a pixel");
        return;
    }

    g_autoptr(GBytes) pixels = copy_pixels(bitmap);
    struct pwr_image_params params = {
        bitmap->pixel_mode == FT_PIXEL_MODE_BGRA ? PWR_IMAGE_RGBA_PREMULTIPLIED : PWR_IMAGE_ALPHA,
        (int32_t)bitmap->width, (int32_t)bitmap->rows, pixels, UINT64_MAX};
    glyph->image = pwr_image_create(&params, NULL, importer->error);
    float em = face->size->metrics.y_ppem;
    float left = (float)face->glyph->bitmap_left;
    float top = (float)-face->glyph->bitmap_top;
    glyph->bounds = (struct pwr_rect){left / em, top / em, (left + (float)bitmap->width) / em,
                                      (top + (float)bitmap->rows) / em};
}

void pwr_skp_font_load_glyph(struct pwr_skp_importer *importer, struct pwr_skp_font *font,
                             uint16_t glyph)
{
    if (pwr_typeface_glyph(font->typeface, glyph))
        return;
    struct pwr_glyph loaded = {0};
    if (font->face)
        load_bitmap(importer, font->face, glyph, &loaded);
    if (!loaded.image)
        loaded.path = pwr_skp_font_outline(importer, font, glyph);
    pwr_typeface_add_glyph(font->typeface, glyph, &loaded, NULL, importer->error);
    pwr_release(loaded.path);
    pwr_release(loaded.image);
}

float pwr_skp_font_advance(const struct pwr_skp_font *font, uint16_t glyph)
{
    FT_Face face = font->face;
    if (!face)
        return 0;
    /* A font of bitmaps has only the pixels of its strike, in 16.16 fixed point. */
    bool has_units = face->units_per_EM > 0;
    float em = has_units ? (float)face->units_per_EM : 65536.0F * (float)face->size->metrics.x_ppem;
    FT_Fixed advance;
    if (em == 0 || FT_Get_Advance(face, glyph, has_units ? FT_LOAD_NO_SCALE : FT_LOAD_COLOR,
                                  &advance) != FT_Err_Ok)
        return 0;
    return (float)advance / em;
}
