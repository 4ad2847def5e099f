/* Describes a Huffman code as a zstd block does: section 4.2.1 of RFC 8878. */
#pragma once

#include <stdint.h>

/*
 * `lengths` has 256 entries of at most 11 bits, or 0 for an unused symbol, which make a complete
 * code of two symbols or more. Writes at most 128 bytes, and returns their end.
 */
uint8_t *pwr_huffman_table_write(const uint8_t *lengths, uint8_t *out);
