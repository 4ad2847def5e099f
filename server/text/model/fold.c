#include "server/text/model/fold.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Lower-case characters that Unicode does not decompose, and that people type in this way. Sorted.
 */
static const struct spelling {
    gunichar character;
    const char *typed;
} spellings[] = {
    {0xad, "-"},    {0xb4, "'"},    {0xdf, "ss"},   {0xe6, "ae"},  {0xf0, "d"},   {0xf8, "o"},
    {0x111, "d"},   {0x127, "h"},   {0x131, "i"},   {0x142, "l"},  {0x153, "oe"}, {0x237, "j"},
    {0x2bc, "'"},   {0x3c2, "σ"},   {0x640, ""},    {0x2018, "'"}, {0x2019, "'"}, {0x201a, "'"},
    {0x201c, "\""}, {0x201d, "\""}, {0x201e, "\""}, {0x2032, "'"}, {0x2044, "/"}, {0x2212, "-"},
};

static int compare_spellings(const void *character, const void *spelling)
{
    return (int)*(const gunichar *)character - (int)((const struct spelling *)spelling)->character;
}

/* Marks that make another letter stay: Thai's, the voicing of kana, and most Indic vowels. */
static bool is_accent(gunichar c)
{
    bool is_selector = c >= 0xfe00 && c <= 0xfe0f;
    bool makes_letter = (c >= 0xe00 && c <= 0xeff) || c == 0x3099 || c == 0x309a;
    return is_selector || (g_unichar_combining_class(c) != 0 && !makes_letter);
}

static size_t fold_part(gunichar part, char *folded)
{
    gunichar lower = g_unichar_tolower(part);
    const struct spelling *spelling =
        bsearch(&lower, spellings, G_N_ELEMENTS(spellings), sizeof *spellings, compare_spellings);
    if (spelling) {
        size_t size = strlen(spelling->typed);
        memcpy(folded, spelling->typed, size); // NOLINT(bugprone-not-null-terminated-result)
        return size;
    }
    GUnicodeType type = g_unichar_type(lower);
    if (type == G_UNICODE_FORMAT || is_accent(lower))
        return 0;
    if (type == G_UNICODE_DASH_PUNCTUATION)
        lower = '-';
    return g_unichar_to_utf8(g_unichar_isspace(lower) ? ' ' : lower, folded);
}

size_t pwr_fold_character(gunichar character, char folded[PWR_MAX_FOLDED_BYTES])
{
    if (character < 0x80) {
        bool is_upper = character >= 'A' && character <= 'Z';
        *folded = (char)(is_upper ? character + 'a' - 'A' : MAX(character, ' '));
        return 1;
    }
    /* In parts, a Hangul syllable would match the start of a longer one. */
    if (character >= 0xac00 && character <= 0xd7a3)
        return g_unichar_to_utf8(character, folded);
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    size_t count = g_unichar_fully_decompose(character, true, parts, G_N_ELEMENTS(parts));
    /* An accent that stands alone decomposes into a space and a mark, which would leave nothing. */
    if (parts[0] == ' ' && g_unichar_type(character) == G_UNICODE_MODIFIER_SYMBOL)
        return fold_part(character, folded);
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += fold_part(parts[i], folded + size);
    return size;
}

char *pwr_fold_query(const char *query)
{
    g_autofree char *composed = g_utf8_normalize(query, -1, G_NORMALIZE_NFC);
    GString *result = g_string_new(NULL);
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        char folded[PWR_MAX_FOLDED_BYTES];
        size_t size = pwr_fold_character(g_utf8_get_char(at), folded);
        for (size_t i = 0; i < size; i++) {
            if (folded[i] != ' ' || (result->len > 0 && result->str[result->len - 1] != ' '))
                g_string_append_c(result, folded[i]);
        }
    }
    return g_strchomp(g_string_free(result, false));
}
