#include "client/skp/font/font.h"

#include FT_COLOR_H
#include FT_MULTIPLE_MASTERS_H
#include FT_TRUETYPE_TABLES_H

enum field {
    FIELD_FAMILY = 0x01,
    FIELD_FULL_NAME = 0x04,
    FIELD_POSTSCRIPT_NAME = 0x06,
    FIELD_WEIGHT = 0x10,
    FIELD_WIDTH = 0x11,
    FIELD_SLANT = 0x12,
    FIELD_ITALIC = 0x13,
    FIELD_SYNTHETIC_BOLD = 0xF6,
    FIELD_SYNTHETIC_OBLIQUE = 0xF7,
    FIELD_PALETTE = 0xF8,
    FIELD_PALETTE_OVERRIDES = 0xF9,
    FIELD_VARIATION = 0xFA,
    FIELD_BACK_END = 0xFC,
    FIELD_FACE_INDEX = 0xFD,
    FIELD_END = 0xFF,
};

struct descriptor {
    struct pwr_skp_reader family;
    struct pwr_skp_reader variation; /* each an axis tag and a float */
    struct pwr_skp_reader overrides; /* each a packed index and a colour */
    struct pwr_skp_reader file;
    uint32_t face_index, palette;
    bool synthetic_bold, synthetic_oblique;
};

static struct pwr_skp_reader take_overrides(struct pwr_skp_reader *reader)
{
    uint32_t count = pwr_skp_read_packed(reader);
    struct pwr_skp_reader overrides = *reader;
    for (; count > 0 && !pwr_skp_failed(reader->importer); count--) {
        pwr_skp_read_packed(reader);
        pwr_skp_read_word(reader);
    }
    overrides.end = reader->at;
    return overrides;
}

static void read_field(struct pwr_skp_reader *reader, uint32_t field, struct descriptor *descriptor)
{
    switch (field) {
    case FIELD_FAMILY:
        descriptor->family = pwr_skp_take(reader, pwr_skp_read_packed(reader));
        break;
    case FIELD_FULL_NAME:
    case FIELD_POSTSCRIPT_NAME:
        pwr_skp_take(reader, pwr_skp_read_packed(reader));
        break;
    case FIELD_WEIGHT:
    case FIELD_WIDTH:
    case FIELD_SLANT:
    case FIELD_ITALIC:
        pwr_skp_read_word(reader);
        break;
    case FIELD_SYNTHETIC_BOLD:
        descriptor->synthetic_bold = true;
        break;
    case FIELD_SYNTHETIC_OBLIQUE:
        descriptor->synthetic_oblique = true;
        break;
    case FIELD_PALETTE:
        descriptor->palette = pwr_skp_read_packed(reader);
        break;
    case FIELD_PALETTE_OVERRIDES:
        descriptor->overrides = take_overrides(reader);
        break;
    case FIELD_VARIATION:
        descriptor->variation = pwr_skp_take(reader, (size_t)pwr_skp_read_packed(reader) * 8);
        break;
    case FIELD_BACK_END:
        pwr_skp_read_packed(reader);
        break;
    case FIELD_FACE_INDEX:
        descriptor->face_index = pwr_skp_read_packed(reader);
        break;
    default:
        pwr_skp_refuse(reader->importer, "a font with the field 0x%X", field);
    }
}

static struct descriptor read_descriptor(struct pwr_skp_reader *reader)
{
    struct pwr_skp_reader none = pwr_skp_take(reader, 0);
    struct descriptor descriptor = {.family = none, .variation = none, .overrides = none};
    pwr_skp_read_packed(reader); /* the style, which the file itself has */
    for (uint32_t field; (field = pwr_skp_read_packed(reader)) != FIELD_END;) {
        if (pwr_skp_failed(reader->importer))
            break;
        read_field(reader, field, &descriptor);
    }
    descriptor.file = pwr_skp_take(reader, pwr_skp_read_packed(reader));
    return descriptor;
}

static void set_variation(struct pwr_skp_font *font, struct pwr_skp_reader *variation)
{
    FT_MM_Var *axes;
    if (pwr_skp_left(variation) == 0 || FT_Get_MM_Var(font->face, &axes) != FT_Err_Ok)
        return;
    FT_Fixed *values = g_new(FT_Fixed, axes->num_axis);
    FT_Get_Var_Design_Coordinates(font->face, axes->num_axis, values);
    while (pwr_skp_left(variation) > 0) {
        uint32_t tag = pwr_skp_read_word(variation);
        double value = 65536.0 * pwr_skp_read_float(variation);
        for (FT_UInt i = 0; i < axes->num_axis; i++) {
            const FT_Var_Axis *axis = &axes->axis[i];
            if (axis->tag != tag)
                continue;
            values[i] = lround(CLAMP(value, (double)axis->minimum, (double)axis->maximum));
            font->varied |= values[i] != axis->def;
        }
    }
    FT_Set_Var_Design_Coordinates(font->face, axes->num_axis, values);
    FT_Done_MM_Var(font->library, axes);
    g_free(values);
}

static void load_colors(struct pwr_skp_font *font, struct descriptor *descriptor)
{
    const FT_ULong tag = FT_MAKE_TAG('C', 'O', 'L', 'R');
    FT_ULong size = 0;
    FT_Palette_Data palettes;
    FT_Color *colors;
    if (FT_Load_Sfnt_Table(font->face, tag, 0, NULL, &size) ||
        FT_Palette_Data_Get(font->face, &palettes) ||
        FT_Palette_Select(font->face,
                          descriptor->palette < palettes.num_palettes ? descriptor->palette : 0,
                          &colors))
        return;
    FT_Byte *table = g_malloc0(size);
    FT_Load_Sfnt_Table(font->face, tag, 0, table, &size);
    font->color_table = g_bytes_new_take(table, size);

    for (int i = 0; i < palettes.num_palette_entries; i++) {
        FT_Color bytes = colors[i];
        struct pwr_color color = {(float)bytes.red / 255, (float)bytes.green / 255,
                                  (float)bytes.blue / 255, (float)bytes.alpha / 255};
        g_array_append_val(font->palette, color);
    }
    while (pwr_skp_left(&descriptor->overrides) > 0) {
        uint32_t index = pwr_skp_read_packed(&descriptor->overrides);
        struct pwr_color color = pwr_skp_unpack_color(pwr_skp_read_word(&descriptor->overrides));
        if (index < font->palette->len)
            g_array_index(font->palette, struct pwr_color, index) = color;
    }
}

static void select_largest_bitmaps(FT_Face face)
{
    int largest = 0;
    for (int i = 1; i < face->num_fixed_sizes; i++) {
        if (face->available_sizes[i].y_ppem > face->available_sizes[largest].y_ppem)
            largest = i;
    }
    FT_Select_Size(face, largest);
}

static void finish_font(void *object)
{
    struct pwr_skp_font *font = object;
    FT_Done_FreeType(font->library);
    pwr_release(font->typeface);
    g_free(font->family);
    g_bytes_unref(font->file);
    g_bytes_unref(font->color_table);
    g_array_unref(font->palette);
    g_clear_pointer(&font->glyph_texts, g_ptr_array_unref);
}

static struct pwr_skp_font *open_font(struct pwr_skp_importer *importer,
                                      struct descriptor *descriptor)
{
    struct pwr_skp_font *font = pwr_object_create(sizeof *font, finish_font);
    font->typeface = pwr_typeface_create();
    font->family = g_strdelimit(pwr_skp_read_text(&descriptor->family), "\r\n\033", ' ');
    font->synthetic_bold = descriptor->synthetic_bold;
    font->synthetic_oblique = descriptor->synthetic_oblique;
    font->file = pwr_skp_share(&descriptor->file);
    font->palette = g_array_new(false, false, sizeof(struct pwr_color));
    font->scope = pwr_skp_new_scope(importer);

    size_t size;
    const FT_Byte *bytes = g_bytes_get_data(font->file, &size);
    if (size == 0 && !*font->family)
        return font; /* Skia's empty typeface, which has no glyphs */
    if (FT_Init_FreeType(&font->library) ||
        FT_New_Memory_Face(font->library, bytes, (FT_Long)size, descriptor->face_index,
                           &font->face)) {
        pwr_fail(importer->error, PWR_ERROR_MALFORMED, "the font \"%s\" %s", font->family,
                 size ? "is damaged" : "was saved without its file");
        pwr_release(font);
        return NULL;
    }
    set_variation(font, &descriptor->variation);
    load_colors(font, descriptor);
    if (FT_HAS_FIXED_SIZES(font->face))
        select_largest_bitmaps(font->face);
    return font;
}

struct pwr_skp_font *pwr_skp_read_font(struct pwr_skp_reader *reader)
{
    struct pwr_skp_reader whole = *reader;
    struct descriptor descriptor = read_descriptor(reader);
    if (pwr_skp_failed(reader->importer))
        return NULL;
    whole.end = reader->at;
    XXH128_hash_t content = pwr_skp_hash(&whole, PWR_SKP_SCOPE_FONT);
    struct pwr_skp_font *font = pwr_skp_find_shared(reader->importer, content);
    if (font)
        return font;
    return pwr_skp_add_resource(reader->importer, content,
                                open_font(reader->importer, &descriptor));
}
