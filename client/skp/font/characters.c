#include "client/skp/font/characters.h"

#include FT_TRUETYPE_TABLES_H
#include FT_TRUETYPE_TAGS_H

enum lookup_type {
    SINGLE = 1,
    MULTIPLE = 2,
    ALTERNATE = 3,
    LIGATURE = 4,
    EXTENSION = 7,
};

enum {
    MAX_GLYPH_TEXT = 64, /* bytes */
    MAX_PASSES = 3,      /* a substitution can take the result of a later one */
    MAX_READS = 1 << 23, /* offsets can share tables, so the size of a file bounds nothing */
};

struct reverser {
    const uint8_t *table; /* GSUB */
    size_t size;
    int64_t reads_left;
    GPtrArray *texts; /* by glyph; NULL while it is unknown */
    bool changed;
};

/* Past the table's end, or once the reads are used up, everything is 0. */
static uint16_t read_short(struct reverser *reverser, size_t offset)
{
    if (offset + 2 > reverser->size || reverser->reads_left-- <= 0)
        return 0;
    return (uint16_t)(reverser->table[offset] << 8 | reverser->table[offset + 1]);
}

/* Follows the offset that is stored `field` bytes into `table`. */
static size_t follow(struct reverser *reverser, size_t table, size_t field)
{
    return table + read_short(reverser, table + field);
}

static const char *text_of(const GPtrArray *texts, uint32_t glyph)
{
    return glyph < texts->len ? texts->pdata[glyph] : NULL;
}

/* A glyph keeps the first text that it is given. */
static void assign(struct reverser *reverser, uint32_t glyph, const char *text)
{
    if (glyph == 0 || glyph >= reverser->texts->len || reverser->texts->pdata[glyph])
        return;
    reverser->texts->pdata[glyph] = g_strdup(text);
    reverser->changed = true;
}

/* These share their glyphs with ordinary characters, which are the better guess. */
static bool is_lookalike(gunichar c)
{
    return c < ' ' || (c >= 0x2e80 && c <= 0x2fdf) || (c >= 0x3130 && c <= 0x318f);
}

/* Characters come in rising order, so a glyph that has several gets the most common one. */
static void reverse_character_map(struct reverser *reverser, FT_Face face, bool lookalikes)
{
    FT_UInt glyph;
    for (FT_ULong c = FT_Get_First_Char(face, &glyph); glyph && c <= 0x10ffff;
         c = FT_Get_Next_Char(face, c, &glyph)) {
        char text[8] = {0};
        g_unichar_to_utf8(c, text);
        /* Private characters, as of icons, mean nothing outside their font. */
        if (c > 0 && is_lookalike(c) == lookalikes && g_unichar_validate(c) &&
            g_unichar_type(c) != G_UNICODE_PRIVATE_USE)
            assign(reverser, glyph, text);
    }
}

static void reverse_ligature(struct reverser *reverser, size_t ligature, const char *first)
{
    char text[MAX_GLYPH_TEXT];
    g_strlcpy(text, first, sizeof text);
    size_t count = read_short(reverser, ligature + 2);
    for (size_t i = 1; i < count; i++) {
        const char *part = text_of(reverser->texts, read_short(reverser, ligature + 2 + 2 * i));
        if (!part || g_strlcat(text, part, sizeof text) >= sizeof text)
            return;
    }
    assign(reverser, read_short(reverser, ligature), text);
}

/* `index` is the glyph's in the subtable's coverage. */
static void reverse_rule(struct reverser *reverser, enum lookup_type type, size_t subtable,
                         uint32_t glyph, size_t index)
{
    const char *text = text_of(reverser->texts, glyph);
    uint16_t value = read_short(reverser, subtable + 4); /* a count, or a difference of ids */
    if (!text)
        return;
    if (type == SINGLE && read_short(reverser, subtable) == 1) {
        assign(reverser, (uint16_t)(glyph + value), text);
    } else if (type == SINGLE && index < value) {
        assign(reverser, read_short(reverser, subtable + 6 + 2 * index), text);
    } else if (index < value) {
        size_t set = follow(reverser, subtable, 6 + 2 * index);
        size_t count = read_short(reverser, set);
        for (size_t i = 0; i < (type == MULTIPLE ? MIN(count, 1) : count); i++) {
            if (reverser->reads_left <= 0)
                return;
            if (type == LIGATURE)
                reverse_ligature(reverser, follow(reverser, set, 2 + 2 * i), text);
            else
                assign(reverser, read_short(reverser, set + 2 + 2 * i), text);
        }
    }
}

static void reverse_subtable(struct reverser *reverser, enum lookup_type type, size_t subtable)
{
    if (type == EXTENSION) {
        type = read_short(reverser, subtable + 2);
        size_t high = read_short(reverser, subtable + 4);
        subtable += high << 16 | read_short(reverser, subtable + 6);
    }
    /* The other types only choose where these apply. */
    if (type < SINGLE || type > LIGATURE)
        return;
    size_t coverage = follow(reverser, subtable, 2);
    bool has_ranges = read_short(reverser, coverage) == 2;
    size_t count = read_short(reverser, coverage + 2);
    for (size_t i = 0; i < count && reverser->reads_left-- > 0; i++) {
        size_t entry = coverage + 4 + i * (has_ranges ? 6 : 2);
        uint32_t first = read_short(reverser, entry);
        uint32_t last = has_ranges ? read_short(reverser, entry + 2) : first;
        size_t index = has_ranges ? read_short(reverser, entry + 4) : i;
        for (uint32_t glyph = first; glyph <= last && reverser->reads_left-- > 0; glyph++)
            reverse_rule(reverser, type, subtable, glyph, index++);
    }
}

static void reverse_lookups(struct reverser *reverser)
{
    size_t list = follow(reverser, 0, 8);
    size_t count = read_short(reverser, list);
    for (size_t i = 0; i < count; i++) {
        size_t lookup = follow(reverser, list, 2 + 2 * i);
        size_t subtables = read_short(reverser, lookup + 4);
        for (size_t j = 0; j < subtables && reverser->reads_left-- > 0; j++)
            reverse_subtable(reverser, read_short(reverser, lookup),
                             follow(reverser, lookup, 6 + 2 * j));
    }
}

static void reverse_substitutions(struct reverser *reverser, FT_Face face)
{
    FT_ULong size = 0;
    if (FT_Load_Sfnt_Table(face, TTAG_GSUB, 0, NULL, &size) != FT_Err_Ok)
        return;
    FT_Byte *table = g_malloc0(size);
    FT_Load_Sfnt_Table(face, TTAG_GSUB, 0, table, &size);
    reverser->table = table;
    reverser->size = size;
    for (int pass = 0; pass < MAX_PASSES && reverser->changed; pass++) {
        reverser->changed = false;
        reverse_lookups(reverser);
    }
    reverser->table = NULL;
    g_free(table);
}

const char *pwr_skp_font_glyph_text(struct pwr_skp_font *font, uint16_t glyph)
{
    if (!font->face)
        return "";
    if (!font->glyph_texts) {
        font->glyph_texts = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_set_size(font->glyph_texts, (int)MIN(font->face->num_glyphs, UINT16_MAX));
        struct reverser reverser = {.reads_left = MAX_READS, .texts = font->glyph_texts};
        reverse_character_map(&reverser, font->face, false);
        reverse_character_map(&reverser, font->face, true);
        reverse_substitutions(&reverser, font->face);
    }
    const char *text = text_of(font->glyph_texts, glyph);
    return text ? text : "";
}
