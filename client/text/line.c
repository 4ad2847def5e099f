#include "client/text/line.h"

#include <fribidi.h>

#define OBLIQUE_SKEW (-0.25F)

enum {
    ZERO_WIDTH_JOINER = 0x200D,
    EMOJI_SELECTOR = 0xFE0F,
    TEXT_SELECTOR = 0xFE0E,
    FIRST_REGIONAL_INDICATOR = 0x1F1E6,
    LAST_REGIONAL_INDICATOR = 0x1F1FF,
    FIRST_SKIN_TONE = 0x1F3FB,
    LAST_SKIN_TONE = 0x1F3FF,
};

/* Characters that are shaped together. */
struct item {
    uint32_t start, end;
    FriBidiLevel level; /* odd for right to left */
    hb_script_t script;
    struct pwr_styled_face style;
};

/* A run under way, with the arrays that it will point to. */
struct run {
    struct pwr_glyph_run *wire;
    uint16_t *glyphs, *lengths;
    struct pwr_point *positions;
    float *advances;
};

static bool is_skin_tone(gunichar character)
{
    return character >= FIRST_SKIN_TONE && character <= LAST_SKIN_TONE;
}

/* True for what must come from the same face as the character before it. */
static bool continues_cluster(gunichar before, gunichar character)
{
    return g_unichar_iszerowidth(character) || g_unichar_ismark(character) ||
           is_skin_tone(character) ||
           (before == ZERO_WIDTH_JOINER && g_unichar_type(character) == G_UNICODE_OTHER_SYMBOL);
}

/* Unicode makes the symbols that are emoji by default wide. */
static bool is_emoji(gunichar character, gunichar next)
{
    return next == EMOJI_SELECTOR || is_skin_tone(next) ||
           (character >= FIRST_REGIONAL_INDICATOR && character <= LAST_REGIONAL_INDICATOR) ||
           (next != TEXT_SELECTOR && g_unichar_type(character) == G_UNICODE_OTHER_SYMBOL &&
            g_unichar_iswide(character));
}

static bool is_neutral(hb_script_t script)
{
    return script == HB_SCRIPT_COMMON || script == HB_SCRIPT_INHERITED ||
           script == HB_SCRIPT_UNKNOWN;
}

/* The caller frees them. */
static FriBidiLevel *find_levels(const gunichar *text, uint32_t length)
{
    FriBidiCharType *types = g_new(FriBidiCharType, length);
    FriBidiBracketType *brackets = g_new(FriBidiBracketType, length);
    FriBidiLevel *levels = g_new0(FriBidiLevel, length);
    FriBidiParType direction = FRIBIDI_PAR_ON;
    fribidi_get_bidi_types(text, length, types);
    fribidi_get_bracket_types(text, length, types, brackets);
    if (!fribidi_get_par_embedding_levels_ex(types, brackets, length, &direction, levels))
        memset(levels, 0, length);
    g_free(brackets);
    g_free(types);
    return levels;
}

static bool extend_item(struct item *item, const struct item *next)
{
    if (item->level != next->level || item->style.face != next->style.face ||
        !(item->script == next->script || is_neutral(item->script) || is_neutral(next->script)))
        return false;
    item->end = next->end;
    if (is_neutral(item->script))
        item->script = next->script;
    return true;
}

/* `text` ends with a 0. */
static GArray *itemize(const struct paintwire_font *font, const gunichar *text, uint32_t length)
{
    GArray *items = g_array_new(false, false, sizeof(struct item));
    FriBidiLevel *levels = find_levels(text, length);
    struct item *last = NULL;
    for (uint32_t i = 0; i < length; i++) {
        if (last && last->level == levels[i] && continues_cluster(text[i - 1], text[i])) {
            last->end++;
            continue;
        }
        struct item next = {i, i + 1, levels[i],
                            hb_unicode_script(hb_unicode_funcs_get_default(), text[i]),
                            pwr_font_face_for(font, text[i], is_emoji(text[i], text[i + 1]))};
        if (!last || !extend_item(last, &next)) {
            g_array_append_val(items, next);
            last = &g_array_index(items, struct item, items->len - 1);
        }
    }
    g_free(levels);
    return items;
}

static void reverse(struct item *items, uint32_t count)
{
    for (uint32_t i = 0; i < count / 2; i++) {
        struct item first = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = first;
    }
}

/* Rule L2 of the bidirectional algorithm. */
static void order_visually(struct item *items, uint32_t count)
{
    FriBidiLevel highest = 0;
    for (uint32_t i = 0; i < count; i++)
        highest = MAX(highest, items[i].level);
    for (FriBidiLevel level = highest; level > 0; level--) {
        for (uint32_t start = 0, end = 0; start < count; start = ++end) {
            while (end < count && items[end].level >= level)
                end++;
            reverse(items + start, end - start);
        }
    }
}

/* The arrays are zeroed, and go when `memory` does. */
static struct run begin_run(struct pwr_glyph_run *wire, struct pwr_styled_face style, float size,
                            uint32_t count, GPtrArray *memory)
{
    struct run run = {wire, g_new0(uint16_t, count), g_new0(uint16_t, count),
                      g_new0(struct pwr_point, count), g_new0(float, count)};
    g_ptr_array_add(memory, run.glyphs);
    g_ptr_array_add(memory, run.lengths);
    g_ptr_array_add(memory, run.positions);
    g_ptr_array_add(memory, run.advances);
    *wire = (struct pwr_glyph_run){
        .font = {.typeface = style.face->typeface,
                 .size = size,
                 .scale_x = 1,
                 .skew_x = style.oblique ? OBLIQUE_SKEW : 0,
                 .embolden = style.embolden,
                 .subpixel = true},
        .count = count,
        .glyphs = run.glyphs,
        .positions = run.positions,
    };
    return run;
}

static void attach_text(struct run *run, const char *utf8, size_t size)
{
    run->wire->text = (struct pwr_run_text){utf8, size, run->lengths, run->advances};
}

/* Gives the first glyph of each cluster the cluster's characters. Returns them all. */
static char *spell(struct run *run, const hb_glyph_info_t *infos, const struct item *item,
                   const gunichar *text)
{
    uint32_t count = run->wire->count;
    GString *utf8 = g_string_new(NULL);
    for (uint32_t first = 0, next = 0; first < count; first = next) {
        while (next < count && infos[next].cluster == infos[first].cluster)
            next++;
        uint32_t end = item->end;
        if (FRIBIDI_LEVEL_IS_RTL(item->level) ? first > 0 : next < count)
            end = infos[FRIBIDI_LEVEL_IS_RTL(item->level) ? first - 1 : next].cluster;
        size_t start = utf8->len;
        for (uint32_t i = infos[first].cluster; i < end && utf8->len - start < INT16_MAX; i++)
            g_string_append_unichar(utf8, text[i]);
        run->lengths[first] = utf8->len - start;
    }
    if (count > 0)
        attach_text(run, utf8->str, utf8->len);
    return g_string_free(utf8, false);
}

static hb_buffer_t *shape(const struct item *item, const gunichar *text, uint32_t length)
{
    hb_buffer_t *buffer = hb_buffer_create();
    hb_buffer_add_codepoints(buffer, text, length, item->start, item->end - item->start);
    hb_buffer_set_direction(buffer, FRIBIDI_LEVEL_IS_RTL(item->level) ? HB_DIRECTION_RTL
                                                                      : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, item->script);
    hb_shape(item->style.face->font, buffer, NULL, 0);
    return buffer;
}

/* Places the shaped glyphs from `x`, and returns where they end. */
static double place(struct run *run, hb_buffer_t *buffer, struct pwr_face *face, double x)
{
    const hb_glyph_info_t *infos = hb_buffer_get_glyph_infos(buffer, NULL);
    const hb_glyph_position_t *steps = hb_buffer_get_glyph_positions(buffer, NULL);
    double unit = (double)run->wire->font.size * face->ems_per_unit;
    for (uint32_t i = 0; i < run->wire->count; i++) {
        run->glyphs[i] = infos[i].codepoint;
        run->positions[i] = (struct pwr_point){(float)(x + steps[i].x_offset * unit),
                                               (float)(-steps[i].y_offset * unit)};
        run->advances[i] = (float)(MAX(steps[i].x_advance, 0) * unit);
        x += steps[i].x_advance * unit;
    }
    pwr_face_load_glyphs(face, run->glyphs, run->wire->count);
    return x;
}

struct pwr_text_blob *pwr_line_shape(const struct paintwire_font *font, float size,
                                     const char *text, double *width, struct pwr_error *error)
{
    glong length;
    g_autofree gunichar *characters = g_utf8_to_ucs4_fast(text, -1, &length);
    for (glong i = 0; i < length; i++)
        if (characters[i] < ' ') /* as in Canvas, a tab or a line break is a space */
            characters[i] = ' ';
    g_autoptr(GArray) items = itemize(font, characters, length);
    order_visually((struct item *)items->data, items->len);

    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    struct pwr_glyph_run *runs = g_new(struct pwr_glyph_run, items->len);
    g_ptr_array_add(memory, runs);
    *width = 0;
    for (guint i = 0; i < items->len; i++) {
        const struct item *item = &g_array_index(items, struct item, i);
        hb_buffer_t *buffer = shape(item, characters, length);
        struct run run =
            begin_run(&runs[i], item->style, size, hb_buffer_get_length(buffer), memory);
        *width = place(&run, buffer, item->style.face, *width);
        g_ptr_array_add(memory,
                        spell(&run, hb_buffer_get_glyph_infos(buffer, NULL), item, characters));
        hb_buffer_destroy(buffer);
    }
    return pwr_text_blob_create(runs, items->len, NULL, error);
}

/* Without the caller's clusters, the characters are dealt out to the glyphs evenly. */
static void deal_text(struct run *run, const char *text)
{
    uint64_t count = run->wire->count;
    uint64_t length = g_utf8_strlen(text, -1);
    const char *rest = text;
    for (uint64_t i = 0, dealt = 0; i < count; i++) {
        const char *start = rest;
        for (; dealt * count < (i + 1) * length && rest - start < INT16_MAX; dealt++)
            rest = g_utf8_next_char(rest);
        run->lengths[i] = rest - start;
    }
    attach_text(run, text, rest - text);
}

struct pwr_text_blob *pwr_line_place(const struct paintwire_font *font, float size,
                                     const paintwire_glyph *glyphs, uint32_t count,
                                     const char *text, struct pwr_error *error)
{
    struct pwr_face *face = font->primary.face;
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    struct pwr_glyph_run wire;
    struct run run = begin_run(&wire, font->primary, size, count, memory);
    for (uint32_t i = 0; i < count; i++) {
        run.glyphs[i] = glyphs[i].id;
        run.positions[i] = (struct pwr_point){(float)glyphs[i].x, (float)glyphs[i].y};
        run.advances[i] = size * face->ems_per_unit *
                          (float)hb_font_get_glyph_h_advance(face->font, glyphs[i].id);
    }
    pwr_face_load_glyphs(face, run.glyphs, count);
    if (text && *text && count > 0)
        deal_text(&run, text);
    return pwr_text_blob_create(&wire, 1, NULL, error);
}
