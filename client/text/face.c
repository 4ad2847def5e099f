#include "client/text/face.h"

#include <hb-ot.h>

#include "codec/protocol/limits.h"

enum {
    INSTANCE_SHIFT = 16
};

struct pen {
    struct pwr_path_builder builder;
    float ems_per_unit;
};

static struct pwr_point to_ems(const struct pen *pen, float x, float y)
{
    return (struct pwr_point){x * pen->ems_per_unit, -y * pen->ems_per_unit};
}

/* What every drawing callback of HarfBuzz starts and ends with. */
#define PEN G_GNUC_UNUSED hb_draw_funcs_t *funcs, void *pen, G_GNUC_UNUSED hb_draw_state_t *state
#define USER G_GNUC_UNUSED void *user // NOLINT(bugprone-macro-parentheses): a parameter

static struct pwr_path_builder *builder_of(struct pen *pen)
{
    return &pen->builder;
}

static void move_to(PEN, float x, float y, USER)
{
    pwr_path_move(builder_of(pen), to_ems(pen, x, y));
}

static void line_to(PEN, float x, float y, USER)
{
    pwr_path_line(builder_of(pen), to_ems(pen, x, y));
}

static void quad_to(PEN, float control_x, float control_y, float x, float y, USER)
{
    pwr_path_quad(builder_of(pen), to_ems(pen, control_x, control_y), to_ems(pen, x, y));
}

static void cubic_to(PEN, float first_x, float first_y, float second_x, float second_y, float x,
                     float y, USER)
{
    pwr_path_cubic(builder_of(pen), to_ems(pen, first_x, first_y), to_ems(pen, second_x, second_y),
                   to_ems(pen, x, y));
}

static void close_path(PEN, USER)
{
    pwr_path_close(builder_of(pen));
}

static void *create_draw_funcs(USER)
{
    hb_draw_funcs_t *funcs = hb_draw_funcs_create();
    hb_draw_funcs_set_move_to_func(funcs, move_to, NULL, NULL);
    hb_draw_funcs_set_line_to_func(funcs, line_to, NULL, NULL);
    hb_draw_funcs_set_quadratic_to_func(funcs, quad_to, NULL, NULL);
    hb_draw_funcs_set_cubic_to_func(funcs, cubic_to, NULL, NULL);
    hb_draw_funcs_set_close_path_func(funcs, close_path, NULL, NULL);
    return funcs;
}

static struct pwr_glyph read_outline(const struct pwr_face *face, uint16_t id)
{
    static GOnce funcs = G_ONCE_INIT;
    struct pen pen = {.ems_per_unit = face->ems_per_unit};
#if HB_VERSION_ATLEAST(7, 0, 0)
    hb_font_draw_glyph(face->font, id, g_once(&funcs, create_draw_funcs, NULL), &pen);
#else
    hb_font_get_glyph_shape(face->font, id, g_once(&funcs, create_draw_funcs, NULL), &pen);
#endif
    return (struct pwr_glyph){.path = pwr_path_builder_finish(&pen.builder, PWR_FILL_NONZERO)};
}

/* Has no image unless the font has a colour bitmap for it. */
static struct pwr_glyph read_bitmap(const struct pwr_face *face, uint16_t id)
{
    hb_blob_t *png = hb_ot_color_glyph_reference_png(face->font, id);
    unsigned size;
    const char *bytes = hb_blob_get_data(png, &size);
    hb_glyph_extents_t box;
    struct pwr_glyph glyph = {0};
    if (size > 0 && hb_font_get_glyph_extents(face->font, id, &box)) {
        g_autoptr(GBytes) file = g_bytes_new(bytes, size);
        struct pwr_image_params params = {.format = PWR_IMAGE_ENCODED,
                                          .data = file,
                                          .max_pixels = pwr_default_limits.glyph_pixels};
        float unit = face->ems_per_unit;
        glyph.image = pwr_image_create(&params, NULL, &(struct pwr_error){0});
        glyph.bounds = (struct pwr_rect){box.x_bearing * unit, -box.y_bearing * unit,
                                         (box.x_bearing + box.width) * unit,
                                         -(box.y_bearing + box.height) * unit};
    }
    hb_blob_destroy(png);
    return glyph;
}

void pwr_face_load_glyphs(struct pwr_face *face, const uint16_t *glyphs, size_t count)
{
    pthread_mutex_lock(&face->mutex);
    for (size_t i = 0; i < count; i++) {
        if (pwr_typeface_glyph(face->typeface, glyphs[i]))
            continue;
        struct pwr_glyph glyph = read_bitmap(face, glyphs[i]);
        if (!glyph.image)
            glyph = read_outline(face, glyphs[i]);
        pwr_typeface_add_glyph(face->typeface, glyphs[i], &glyph, NULL, &(struct pwr_error){0});
        pwr_release(glyph.path);
        pwr_release(glyph.image);
    }
    pthread_mutex_unlock(&face->mutex);
}

bool pwr_face_has_character(const struct pwr_face *face, gunichar character)
{
    hb_codepoint_t glyph;
    return hb_font_get_nominal_glyph(face->font, character, &glyph);
}

static void finish_face(void *object)
{
    struct pwr_face *face = object;
    hb_font_destroy(face->font);
    pwr_release(face->typeface);
    pthread_mutex_destroy(&face->mutex);
}

static struct pwr_face *create_face(hb_face_t *tables, uint32_t instance)
{
    struct pwr_face *face = pwr_object_create(sizeof *face, finish_face);
    face->font = hb_font_create(tables);
    if (instance > 0)
        hb_font_set_var_named_instance(face->font, instance - 1);
    hb_font_make_immutable(face->font);
    face->ems_per_unit = 1.0F / (float)hb_face_get_upem(tables);
    face->glyph_count = hb_face_get_glyph_count(tables);
    hb_font_extents_t extents;
    hb_font_get_extents_for_direction(face->font, HB_DIRECTION_LTR, &extents);
    face->ascent = extents.ascender * face->ems_per_unit;
    face->descent = -extents.descender * face->ems_per_unit;
    face->typeface = pwr_typeface_create();
    pthread_mutex_init(&face->mutex, NULL);
    return face;
}

struct pwr_face *pwr_face_open(const char *path, uint32_t index, struct pwr_error *error)
{
    hb_blob_t *file = hb_blob_create_from_file_or_fail(path);
    if (!file)
        return pwr_fail_null(error, PWR_ERROR_NOT_FOUND, "cannot read the font %s", path);
    uint32_t count = hb_face_count(file);
    uint16_t number = (uint16_t)index;
    hb_face_t *tables = hb_face_create(file, number);
    struct pwr_face *face = NULL;
    if (count > 0 && number >= count)
        pwr_fail(error, PWR_ERROR_NOT_FOUND, "%s has no font with the index %u", path, number);
    else if (hb_face_get_glyph_count(tables) == 0)
        pwr_fail(error, PWR_ERROR_MALFORMED, "%s is not a TrueType or OpenType font", path);
    else
        face = create_face(tables, index >> INSTANCE_SHIFT);
    hb_face_destroy(tables);
    hb_blob_destroy(file);
    return face;
}
