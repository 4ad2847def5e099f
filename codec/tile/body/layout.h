/*
 * The words in which a GPU hands back a tile's body. Both C and GLSL include this file.
 *
 * A body has five sections: its head, which is all that comes before the pixels' own data, and
 * then the four planes. The palette and colour modes have their data in place of the first plane.
 * Each section, or each Huffman stream of one, starts on a word.
 */
#ifndef PAINTWIRE_TILE_BODY_LAYOUT_H
#define PAINTWIRE_TILE_BODY_LAYOUT_H

/* The first byte of a tile. These numbers travel on the wire; format.h has the others. */
#define MODE_SOLID 0U
#define MODE_PALETTE 1U
#define MODE_COLOR 2U
#define MODE_PLANAR 3U

#define SECTIONS 5

#define BODY_MODE 0
#define BODY_COLOR 1    /* of a solid tile */
#define BODY_IS_CODED 2 /* 1 if BODY_CODES apply; otherwise every section is plain */
#define BODY_SIZES 3    /* of each section, in bytes before coding */
#define BODY_CODES 8    /* a CODE_ for each section */
#define BODY_DATA 224
#define BODY_MAX_WORDS (BODY_DATA + 2080 + 65536)

/* How one section is coded. */
#define CODE_KIND 0
#define CODE_RUN 1          /* its first byte | every other byte << 8 */
#define CODE_STREAM_BYTES 2 /* of each of the four streams */
#define CODE_LENGTHS 6      /* four bits for each symbol, or 0 if it is not used */
#define CODE_WORDS 38

#define KIND_PLAIN 0U
#define KIND_RUN 1U
#define KIND_HUFFMAN 2U /* as the literals of a zstd block, in four streams */

#define HUFFMAN_STREAMS 4
#define HUFFMAN_MAX_LENGTH 11

/* The most that the headers and the table of a Huffman section take in a frame. */
#define HUFFMAN_MAX_OVERHEAD 144

#endif
