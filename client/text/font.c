#include "client/text/font.h"

#include <fontconfig/fontconfig.h>

enum {
    REGULAR_WEIGHT = 400
};

struct pwr_font_fallback {
    FcPattern *request;
    FcFontSet *candidates; /* best first; sorted when first needed, which takes milliseconds */
};

/* Guards the lists of candidates, and the faces of the system, which stay open for good. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* NULL if HarfBuzz cannot read it, as with a bitmap or Type 1 font. */
static struct pwr_face *system_face(const FcPattern *match)
{
    static GHashTable *faces; /* by index and path */
    FcChar8 *path;
    int index = 0;
    if (FcPatternGetString(match, FC_FILE, 0, &path) != FcResultMatch)
        return NULL;
    FcPatternGetInteger(match, FC_INDEX, 0, &index);
    if (!faces)
        faces = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *key = g_strdup_printf("%d:%s", index, path);
    void *face;
    if (!g_hash_table_lookup_extended(faces, key, NULL, &face)) {
        face = pwr_face_open((const char *)path, index, &(struct pwr_error){0});
        g_hash_table_insert(faces, g_steal_pointer(&key), face);
    }
    return face;
}

static double number_of(const FcPattern *pattern, const char *property, double otherwise)
{
    FcPatternGetDouble(pattern, property, 0, &otherwise);
    return otherwise;
}

static struct pwr_styled_face style_match(const FcPattern *request, const FcPattern *match)
{
    FcBool has_color = FcFalse;
    FcPatternGetBool(match, FC_COLOR, 0, &has_color);
    return (struct pwr_styled_face){
        .face = system_face(match),
        .embolden = !has_color && number_of(request, FC_WEIGHT, 0) >= FC_WEIGHT_DEMIBOLD &&
                    number_of(match, FC_WEIGHT, FC_WEIGHT_BOLD) <= FC_WEIGHT_MEDIUM,
        .oblique = !has_color && number_of(request, FC_SLANT, 0) > number_of(match, FC_SLANT, 0),
    };
}

/* The best candidate that has `character`, or with 0 the best of all. Its face may be NULL. */
static struct pwr_styled_face search(struct pwr_font_fallback *fallback, gunichar character,
                                     bool needs_color)
{
    struct pwr_styled_face found = {0};
    pthread_mutex_lock(&mutex);
    if (!fallback->candidates)
        fallback->candidates = FcFontSort(NULL, fallback->request, FcFalse, NULL, &(FcResult){0});
    for (int i = 0; fallback->candidates && i < fallback->candidates->nfont && !found.face; i++) {
        const FcPattern *match = fallback->candidates->fonts[i];
        FcCharSet *characters;
        FcBool has_color = FcFalse;
        FcPatternGetBool(match, FC_COLOR, 0, &has_color);
        if (FcPatternGetCharSet(match, FC_CHARSET, 0, &characters) == FcResultMatch &&
            (!character || FcCharSetHasChar(characters, character)) && (has_color || !needs_color))
            found = style_match(fallback->request, match);
    }
    pthread_mutex_unlock(&mutex);
    return found;
}

static FcPattern *make_request(const char *families, int weight, bool italic)
{
    FcPattern *request = FcPatternCreate();
    g_auto(GStrv) names = g_strsplit(families, ",", -1);
    for (char **name = names; *name; name++)
        FcPatternAddString(request, FC_FAMILY,
                           (FcChar8 *)g_strstrip(g_strdelimit(*name, "\"'", ' ')));
    FcPatternAddInteger(request, FC_WEIGHT, FcWeightFromOpenType(weight));
    FcPatternAddInteger(request, FC_SLANT, italic ? FC_SLANT_ITALIC : FC_SLANT_ROMAN);
    FcConfigSubstitute(NULL, request, FcMatchPattern);
    FcDefaultSubstitute(request);
    return request;
}

static void finish_font(void *object)
{
    struct paintwire_font *font = object;
    pwr_release(font->primary.face);
    FcPatternDestroy(font->fallback->request);
    g_clear_pointer(&font->fallback->candidates, FcFontSetDestroy);
    g_free(font->fallback);
}

static struct paintwire_font *create_font(const char *families, int weight, bool italic)
{
    struct paintwire_font *font = pwr_object_create(sizeof *font, finish_font);
    font->fallback = g_new0(struct pwr_font_fallback, 1);
    font->fallback->request = make_request(families, weight, italic);
    return font;
}

struct paintwire_font *pwr_font_find(const char *families, int weight, bool italic,
                                     struct pwr_error *error)
{
    struct paintwire_font *font = create_font(families, weight, italic);
    font->primary = search(font->fallback, 0, false);
    if (pwr_retain(font->primary.face))
        return font;
    pwr_release(font);
    return pwr_fail_null(error, PWR_ERROR_NOT_FOUND,
                         "the system has no TrueType or OpenType font: install one, such as "
                         "fonts-liberation");
}

struct paintwire_font *pwr_font_load(const char *path, uint32_t index, struct pwr_error *error)
{
    struct pwr_face *face = pwr_face_open(path, index, error);
    if (!face)
        return NULL;
    struct paintwire_font *font = create_font("sans-serif", REGULAR_WEIGHT, false);
    font->primary.face = face;
    return font;
}

struct pwr_styled_face pwr_font_face_for(const struct paintwire_font *font, gunichar character,
                                         bool as_emoji)
{
    struct pwr_styled_face found = {0};
    if (as_emoji)
        found = search(font->fallback, character, true);
    if (!found.face && !pwr_face_has_character(font->primary.face, character))
        found = search(font->fallback, character, false);
    return found.face ? found : font->primary;
}
