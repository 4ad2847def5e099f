#include "client/skp/font/syllables.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The scripts from Devanagari to Malayalam have the same letters at the same places in their
 * blocks. */
enum {
    FIRST_INDIC = 0x900,
    LAST_INDIC = 0xd7f,
    BLOCK_SIZE = 0x80,
    KA = 0x15,
    RA = 0x30,
    HA = 0x39,
    NUKTA = 0x3c,
    VIRAMA = 0x4d,
    FIRST_NUKTA_FORM = 0x58,
    LAST_NUKTA_FORM = 0x5f,
};

enum {
    THAI_NIKHAHIT = 0xe4d,
    THAI_FIRST_TONE = 0xe48,
    THAI_LAST_TONE = 0xe4b,
};

#define MAX_SYLLABLE 16 /* characters */

struct character {
    gunichar code;
    bool shares_glyph; /* with the character before it */
};

/* 0 for a character of another script. */
static gunichar place_of(gunichar c)
{
    return c >= FIRST_INDIC && c <= LAST_INDIC ? c % BLOCK_SIZE : 0;
}

static bool is_consonant(gunichar c)
{
    gunichar place = place_of(c);
    return (place >= KA && place <= HA) || (place >= FIRST_NUKTA_FORM && place <= LAST_NUKTA_FORM);
}

static bool is_left_vowel(gunichar c)
{
    static const gunichar vowels[] = {0x93f, 0x9bf, 0x9c7, 0x9c8, 0xa3f, 0xabf, 0xb47,
                                      0xbc6, 0xbc7, 0xbc8, 0xd46, 0xd47, 0xd48};
    for (size_t i = 0; i < G_N_ELEMENTS(vowels); i++) {
        if (c == vowels[i])
            return true;
    }
    return false;
}

/* In Devanagari, Bengali, Gujarati and Oriya, this pair is drawn as a mark on the syllable that it
 * starts. */
static bool is_ra_virama(const struct character *at)
{
    gunichar ra = at->code;
    return (ra == 0x930 || ra == 0x9b0 || ra == 0xab0 || ra == 0xb30) &&
           at[1].code == ra - RA + VIRAMA;
}

static void move(struct character *from, struct character *to)
{
    struct character moved = *from;
    if (from < to)
        memmove(from, from + 1, (to - from) * sizeof moved);
    else
        memmove(to + 1, to, (from - to) * sizeof moved);
    *to = moved;
}

/* The last character of the consonants that are joined from `first` on. */
static struct character *end_of_conjunct(struct character *first)
{
    bool is_tamil = first->code / BLOCK_SIZE == 0xb80 / BLOCK_SIZE; /* which shows its viramas */
    struct character *last = first;
    for (;; last += 2) {
        last += place_of(last[1].code) == NUKTA;
        if (place_of(last[1].code) != VIRAMA || !is_consonant(last[2].code) ||
            (is_tamil && !last[1].shares_glyph))
            return last;
    }
}

/* The first consonant of the syllable that ends before `end`, or NULL. Left vowels have moved. */
static struct character *start_of_syllable(struct character *start, struct character *end)
{
    start = end - MIN(end - start, MAX_SYLLABLE);
    struct character *at = end;
    while (at > start && place_of(at[-1].code) && g_unichar_ismark(at[-1].code))
        at--;
    if (at == start || !is_consonant((--at)->code))
        return NULL;
    while (at - start >= 2 && place_of(at[-1].code) == VIRAMA && is_consonant(at[-2].code))
        at -= 2;
    return at;
}

/* Older fonts make the RA beneath a consonant from RA and a virama, which are typed the other way.
 */
static void restore_subjoined_ra(struct character *text)
{
    for (struct character *at = text; at->code; at++) {
        if (at->shares_glyph && is_ra_virama(at) &&
            (is_consonant(at[-1].code) || place_of(at[-1].code) == NUKTA))
            move(at, at + 1);
    }
}

/* A font may join the marks above a syllable to its left vowel, and those come last as well. */
static void restore_left_vowels(struct character *text)
{
    for (struct character *at = text; at->code; at++) {
        if (!is_left_vowel(at->code))
            continue;
        struct character *first = at + 1;
        first += is_ra_virama(first) && first->shares_glyph ? 2 : 0;
        first += place_of(first->code) && g_unichar_ismark(first->code);
        if (!is_consonant(first->code))
            continue;
        struct character *last = end_of_conjunct(first);
        for (ptrdiff_t left = first - at; left > 0; left--)
            move(at, last);
        at = last;
    }
}

static void restore_rephs(struct character *text)
{
    for (struct character *at = text; at->code; at++) {
        struct character *first = is_ra_virama(at) ? start_of_syllable(text, at) : NULL;
        if (first && place_of(at[-1].code) != VIRAMA) {
            move(at + 1, first);
            move(at + 1, first);
            at++;
        }
    }
}

/* SARA AM is drawn in two parts, of which the first goes under the tone mark that precedes it. */
static void restore_thai_tones(struct character *text)
{
    for (struct character *at = text; at->code; at++) {
        if (at->code == THAI_NIKHAHIT && at[1].code >= THAI_FIRST_TONE &&
            at[1].code <= THAI_LAST_TONE) {
            move(at, at + 1);
            at++;
        }
    }
}

void pwr_skp_reorder_syllables(char *text, const uint16_t *lengths, uint32_t count)
{
    const char first_byte = (char)0xe0; /* of all of these scripts */
    if (!strchr(text, first_byte))
        return;
    struct character *characters = g_new0(struct character, strlen(text) + 1);
    struct character *next = characters;
    const char *at = text;
    for (uint32_t i = 0; i < count; i++) {
        const struct character *first = next;
        for (const char *end = at + lengths[i]; at < end; at = g_utf8_next_char(at), next++)
            *next = (struct character){g_utf8_get_char(at), next > first};
    }
    restore_subjoined_ra(characters);
    restore_left_vowels(characters);
    restore_rephs(characters);
    restore_thai_tones(characters);
    for (next = characters; next->code; next++)
        text += g_unichar_to_utf8(next->code, text);
    g_free(characters);
}
