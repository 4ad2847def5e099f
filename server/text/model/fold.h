/* The form in which text is compared: lower case, without accents, and with ligatures spelled out.
 */
#pragma once

#include <glib.h>

/* What one character can become. */
#define PWR_MAX_FOLDED_BYTES (4 * G_UNICHAR_MAX_DECOMPOSITION_LENGTH)

/* Returns how many bytes of UTF-8 it wrote, which is 0 for an accent. Any space becomes ' '. */
size_t pwr_fold_character(gunichar character, char folded[PWR_MAX_FOLDED_BYTES]);

/* For valid UTF-8. It leaves one space between words, and none at the ends. */
char *pwr_fold_query(const char *query);
