/* Blend2D's synchronous context, with compiled pipelines and its own calls for each shape. */
#include <blend2d/blend2d.h>
#include <glib.h>
#include <math.h>

#include "tools/bench/peers/peer.h"

/* Blend2D has no glyph cache, so the peer keeps one, as a program that draws much text would. */
#define SUBPIXEL_POSITIONS 4

struct glyph_mask {
    BLImageCore image;
    BLPointI offset; /* from the glyph's origin, in whole pixels */
};

struct placed_glyph {
    const BLImageCore *mask;
    BLPointI corner;
};

struct prepared {
    BLObjectCore style; /* a gradient or a pattern, if the mark has one */
    BLCompOp blend;
    BLPathCore path;
    GArray *glyphs; /* of struct placed_glyph */
};

static BLContextCore context;
static BLImageCore texture;
static BLFontFaceCore face;
static struct prepared *prepared;
static GHashTable *glyph_masks; /* NULL for a blank glyph */

static uint32_t to_argb(struct color color)
{
    return (uint32_t)color.alpha << 24 | color.red << 16 | color.green << 8 | color.blue;
}

static void make_path(const char *text, BLPathCore *path)
{
    bl_path_init(path);
    for (struct segment segment; segment_read(&text, &segment);) {
        const double *at = segment.numbers;
        if (segment.verb == 'M')
            bl_path_move_to(path, at[0], at[1]);
        else if (segment.verb == 'L')
            bl_path_line_to(path, at[0], at[1]);
        else if (segment.verb == 'C')
            bl_path_cubic_to(path, at[0], at[1], at[2], at[3], at[4], at[5]);
        else
            bl_path_close(path);
    }
}

static void make_gradient(const struct gradient *gradient, BLGradientCore *result)
{
    double x = gradient->x, y = gradient->y, radius = gradient->radius;
    BLLinearGradientValues linear = {x - radius, y, x + radius, y + radius};
    BLRadialGradientValues radial = {x, y, x, y, radius, 0};
    BLConicGradientValues conic = {x, y, 0, 1};
    BLExtendMode pad = BL_EXTEND_MODE_PAD;
    if (g_str_equal(gradient->kind, "linear"))
        bl_gradient_init_as(result, BL_GRADIENT_TYPE_LINEAR, &linear, pad, NULL, 0, NULL);
    else if (g_str_equal(gradient->kind, "radial"))
        bl_gradient_init_as(result, BL_GRADIENT_TYPE_RADIAL, &radial, pad, NULL, 0, NULL);
    else
        bl_gradient_init_as(result, BL_GRADIENT_TYPE_CONIC, &conic, pad, NULL, 0, NULL);
    for (int i = 0; i < GRADIENT_STOPS; i++)
        bl_gradient_add_stop_rgba32(result, i / (GRADIENT_STOPS - 1.0),
                                    to_argb(gradient->colors[i]));
}

static struct glyph_mask *draw_glyph(const BLFontCore *font, uint32_t glyph, int position)
{
    BLPathCore outline;
    BLBox box;
    BLMatrix2D shift = {.m = {1, 0, 0, 1, (double)position / SUBPIXEL_POSITIONS, 0}};
    bl_path_init(&outline);
    bl_font_get_glyph_outlines(font, glyph, &shift, &outline, NULL, NULL);
    if (bl_path_get_bounding_box(&outline, &box) || box.x0 >= box.x1)
        return NULL;
    struct glyph_mask *mask = g_new(struct glyph_mask, 1);
    mask->offset = (BLPointI){(int)floor(box.x0), (int)floor(box.y0)};
    bl_image_init_as(&mask->image, (int)ceil(box.x1) - mask->offset.x,
                     (int)ceil(box.y1) - mask->offset.y, BL_FORMAT_A8);
    BLContextCore painter;
    bl_context_init_as(&painter, &mask->image, NULL);
    bl_context_clear_all(&painter);
    bl_context_fill_path_d_rgba32(&painter, &(BLPoint){-mask->offset.x, -mask->offset.y}, &outline,
                                  UINT32_MAX);
    bl_context_destroy(&painter);
    return mask;
}

static const struct glyph_mask *find_glyph(const BLFontCore *font, uint32_t glyph, int position)
{
    char *key = g_strdup_printf("%f %u %d", bl_font_get_size(font), glyph, position);
    if (!g_hash_table_contains(glyph_masks, key))
        g_hash_table_insert(glyph_masks, key, draw_glyph(font, glyph, position));
    return g_hash_table_lookup(glyph_masks, key);
}

/* Without kerning, like the others. */
static GArray *place_glyphs(const struct mark *mark)
{
    BLFontCore font;
    BLFontMatrix scale;
    BLGlyphBufferCore buffer;
    bl_font_init(&font);
    bl_font_create_from_face(&font, &face, (float)mark->font_size);
    bl_font_get_matrix(&font, &scale);
    bl_glyph_buffer_init(&buffer);
    bl_glyph_buffer_set_text(&buffer, mark->text, SIZE_MAX, BL_TEXT_ENCODING_UTF8);
    bl_font_map_text_to_glyphs(&font, &buffer, NULL);

    GArray *placed = g_array_new(false, false, sizeof(struct placed_glyph));
    const uint32_t *glyphs = bl_glyph_buffer_get_content(&buffer);
    double x = mark->x;
    for (size_t i = 0; i < bl_glyph_buffer_get_size(&buffer); i++) {
        int position = (int)lround(x * SUBPIXEL_POSITIONS);
        const struct glyph_mask *mask = find_glyph(&font, glyphs[i], position % SUBPIXEL_POSITIONS);
        if (mask) {
            struct placed_glyph glyph = {&mask->image,
                                         {position / SUBPIXEL_POSITIONS + mask->offset.x,
                                          (int)lround(mark->y) + mask->offset.y}};
            g_array_append_val(placed, glyph);
        }
        BLGlyphPlacement placement;
        bl_font_get_glyph_advances(&font, &glyphs[i], sizeof *glyphs, &placement, 1);
        x += placement.advance.x * scale.m[0];
    }
    return placed;
}

static void prepare_mark(const struct mark *mark, struct prepared *result)
{
    if (mark->gradient.kind)
        make_gradient(&mark->gradient, (BLGradientCore *)&result->style);
    if (mark->pattern)
        bl_pattern_init_as((BLPatternCore *)&result->style, &texture, NULL, BL_EXTEND_MODE_REPEAT,
                           NULL);
    if (mark->blend)
        result->blend =
            g_str_equal(mark->blend, "Multiply") ? BL_COMP_OP_MULTIPLY : BL_COMP_OP_OVERLAY;
    if (mark->path)
        make_path(mark->path, &result->path);
    if (mark->text)
        result->glyphs = place_glyphs(mark);
}

void peer_prepare(const struct scene *scene, uint32_t *pixels)
{
    static BLImageCore target;
    bl_image_init_as_from_data(&target, scene->width, scene->height, BL_FORMAT_PRGB32, pixels,
                               4 * (intptr_t)scene->width, BL_DATA_ACCESS_RW, NULL, NULL);
    bl_image_init(&texture);
    bl_font_face_init(&face);
    glyph_masks = g_hash_table_new(g_str_hash, g_str_equal);
    const BLContextCreateInfo up_to_avx2 = {.flags = BL_CONTEXT_CREATE_FLAG_ISOLATED_JIT_RUNTIME |
                                                     BL_CONTEXT_CREATE_FLAG_OVERRIDE_CPU_FEATURES,
                                            .cpu_features = BL_RUNTIME_CPU_FEATURE_X86_AVX2};
    if (bl_context_init_as(&context, &target, scene->only_avx2 ? &up_to_avx2 : NULL) ||
        bl_image_read_from_file(&texture, scene->texture_file, NULL) ||
        bl_font_face_create_from_file(&face, scene->font_file, BL_FILE_READ_NO_FLAGS))
        g_error("Blend2D cannot make its context, or read the texture or the font");
    bl_context_set_stroke_miter_limit(&context, MITER_LIMIT);
    prepared = g_new0(struct prepared, scene->mark_count);
    for (size_t i = 0; i < scene->mark_count; i++)
        prepare_mark(&scene->marks[i], &prepared[i]);
}

static void draw_geometry(const struct mark *mark, const struct prepared *parts,
                          BLGeometryType type, const void *geometry)
{
    if (mark->stroke_width > 0) {
        bl_context_set_stroke_width(&context, mark->stroke_width);
        bl_context_set_stroke_join(&context,
                                   mark->round ? BL_STROKE_JOIN_ROUND : BL_STROKE_JOIN_MITER_BEVEL);
        bl_context_set_stroke_caps(&context,
                                   mark->round ? BL_STROKE_CAP_ROUND : BL_STROKE_CAP_BUTT);
        bl_context_stroke_geometry_rgba32(&context, type, geometry, to_argb(mark->color));
    } else if (mark->gradient.kind || mark->pattern) {
        bl_context_fill_geometry_ext(&context, type, geometry, &parts->style);
    } else {
        bl_context_fill_geometry_rgba32(&context, type, geometry, to_argb(mark->color));
    }
}

static void draw_shape(const struct mark *mark, const struct prepared *parts)
{
    BLRect rect = {mark->x, mark->y, mark->width, mark->height};
    switch (mark->shape) {
    case SHAPE_RECT:
        draw_geometry(mark, parts, BL_GEOMETRY_TYPE_RECTD, &rect);
        break;
    case SHAPE_ROUNDED_RECT:
        draw_geometry(mark, parts, BL_GEOMETRY_TYPE_ROUND_RECT,
                      &(BLRoundRect){rect.x, rect.y, rect.w, rect.h, mark->radius, mark->radius});
        break;
    case SHAPE_CIRCLE:
        draw_geometry(mark, parts, BL_GEOMETRY_TYPE_CIRCLE,
                      &(BLCircle){mark->x, mark->y, mark->radius});
        break;
    case SHAPE_PATH:
        draw_geometry(mark, parts, BL_GEOMETRY_TYPE_PATH, &parts->path);
        break;
    case SHAPE_TEXT:
        for (guint i = 0; i < parts->glyphs->len; i++) {
            const struct placed_glyph *glyph =
                &g_array_index(parts->glyphs, struct placed_glyph, i);
            bl_context_fill_mask_i_rgba32(&context, &glyph->corner, glyph->mask, NULL,
                                          to_argb(mark->color));
        }
        break;
    case SHAPE_IMAGE:
        bl_context_blit_scaled_image_d(&context, &rect, &texture, NULL);
        break;
    }
}

void peer_draw(const struct scene *scene)
{
    BLCompOp blend = BL_COMP_OP_SRC_OVER;
    bl_context_set_comp_op(&context, blend);
    if (!scene->is_opaque)
        bl_context_clear_all(&context);
    for (size_t i = 0; i < scene->mark_count; i++) {
        const struct mark *mark = &scene->marks[i];
        if (prepared[i].blend != blend) {
            blend = prepared[i].blend;
            bl_context_set_comp_op(&context, blend);
        }
        if (mark->transformed)
            bl_context_apply_transform_op(&context, BL_TRANSFORM_OP_ASSIGN, mark->matrix);
        draw_shape(mark, &prepared[i]);
        if (mark->transformed)
            bl_context_apply_transform_op(&context, BL_TRANSFORM_OP_RESET, NULL);
    }
    bl_context_flush(&context, BL_CONTEXT_FLUSH_SYNC);
}

const char *peer_version(void)
{
    return g_strdup_printf("%d.%d.%d", BL_VERSION >> 16, BL_VERSION >> 8 & 255, BL_VERSION & 255);
}
