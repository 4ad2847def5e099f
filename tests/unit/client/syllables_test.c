#include <glib.h>
#include <string.h>

#include "client/skp/font/syllables.h"
#include "tests/support/test.h"

/* `drawn` has the text of each glyph from the left, with a bar between glyphs. */
static void assert_typed_as(const char *drawn, const char *typed)
{
    g_auto(GStrv) glyphs = g_strsplit(drawn, "|", -1);
    g_autofree char *text = g_strjoinv("", glyphs);
    uint32_t count = g_strv_length(glyphs);
    uint16_t *lengths = g_new(uint16_t, count);
    for (uint32_t i = 0; i < count; i++)
        lengths[i] = (uint16_t)strlen(glyphs[i]);
    pwr_skp_reorder_syllables(text, lengths, count);
    g_free(lengths);
    assert_string_equal(text, typed);
}

static void a_left_vowel_follows_the_consonants_that_it_is_drawn_before(void **state)
{
    (void)state;
    assert_typed_as("ि|क|त|ा|ब", "किताब");
    assert_typed_as("ि|स्|थ|ि|त", "स्थिति");
    assert_typed_as("िं|स|ह", "सिंह");
    assert_typed_as("ে|দ|শ", "দেশ");
    assert_typed_as("ெ|ச|ன்|ை|ன", "சென்னை");
}

static void a_reph_starts_the_syllable_that_it_is_drawn_on(void **state)
{
    (void)state;
    assert_typed_as("क|म|र्|च|ा|र|ी", "कर्मचारी");
    assert_typed_as("व|ष|ोर्ं", "वर्षों");
    assert_typed_as("आ|ि|थ|र्|क", "आर्थिक");
    assert_typed_as("आ|िर्|थ|क", "आर्थिक");
}

static void a_ra_beneath_a_consonant_is_no_reph(void **state)
{
    (void)state;
    assert_typed_as("ि|प्र|य", "प्रिय");
    assert_typed_as("ि|पर्|य", "प्रिय");
}

static void a_thai_tone_precedes_both_parts_of_its_vowel(void **state)
{
    (void)state;
    assert_typed_as("น|\u0e4d|\u0e49|า", "น\u0e49\u0e4dา");
}

static void stray_marks_stay_and_never_pass_other_characters(void **state)
{
    (void)state;
    assert_typed_as("ि|a|र्|é|ि", "िaर्éि");
    assert_typed_as("र्", "र्");
    assert_typed_as("ि|क|्", "कि्");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_left_vowel_follows_the_consonants_that_it_is_drawn_before),
        cmocka_unit_test(a_reph_starts_the_syllable_that_it_is_drawn_on),
        cmocka_unit_test(a_ra_beneath_a_consonant_is_no_reph),
        cmocka_unit_test(a_thai_tone_precedes_both_parts_of_its_vowel),
        cmocka_unit_test(stray_marks_stay_and_never_pass_other_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
