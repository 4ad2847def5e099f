/* Indic and Thai glyphs are drawn in another order than their characters are typed in. */
#pragma once

#include <stdint.h>

/*
 * Puts the characters of a run back into the order of typing, in place. `lengths` are the bytes of
 * `text` for each of `count` glyphs. Only characters of equal size change places, so they stay
 * valid.
 */
void pwr_skp_reorder_syllables(char *text, const uint16_t *lengths, uint32_t count);
