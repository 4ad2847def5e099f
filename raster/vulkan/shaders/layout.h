/*
 * The words that a batch writes for its shaders, and those that it gets back. Both C and GLSL
 * include this file. An address is the index of a word in the arena.
 */
#ifndef PAINTWIRE_VULKAN_LAYOUT_H
#define PAINTWIRE_VULKAN_LAYOUT_H

#include "codec/tile/body/layout.h"
#include "raster/kernel/commands.h"

#define BINDING_ARENA 0
#define BINDING_READBACK 1
#define CONSTANT_FULL_KERNEL 0

/*
 * Each shader's one push constant is the address of a list, of WORK_, STRIP_ or TILE_ items. Row y
 * of a dispatch's workgroups takes item y.
 */

/* Blocks for shade.comp or flat_run.comp, which give each a workgroup. */
#define WORK_PASS 0   /* an address */
#define WORK_BLOCKS 1 /* the address of their BLOCK_ words, or of the RUN_ ones */
#define WORK_BLOCK_COUNT 2
#define WORK_WORDS 3

/* Of 32, 64, 128 and 256, this shades fastest on an H100. */
#define SHADE_INVOCATIONS 64

/* In one item, but for a flat run. A dispatch is as wide as its largest. */
#define MAX_WORK_BLOCKS 256U

#define PASS_CODE 0
#define PASS_SLOTS 1
#define PASS_STRIDE 2
#define PASS_BUFFERS 3 /* the address of each, from here on */

/*
 * pack.comp reads back any buffer as if it had a tile's width, in strips one block high. For other
 * widths its blocks are no longer squares of the picture, which only makes fewer of them solid.
 */
#define STRIP_BLOCKS 16
#define STRIP_STRIDE (STRIP_BLOCKS * BLOCK_SIZE)
#define STRIP_PIXELS (STRIP_BLOCKS * BLOCK_PIXELS)

#define PACK_INVOCATIONS 64

#define STRIP_AFTER 0  /* the address of its pixels */
#define STRIP_BEFORE 1 /* of those that the host has, or NO_ADDRESS */
#define STRIP_WORDS 2
#define NO_ADDRESS 0xffffffffU

/* The readback buffer: a serial that the batch's last command writes, the strips, and the bodies.
 */
#define READBACK_SERIAL 0
#define READBACK_STRIPS 64

/* A packed strip. Each part has an entry for each block. */
#define PACKED_STATES 0
#define PACKED_COLORS STRIP_BLOCKS
#define PACKED_PIXELS 64 /* written only for STATE_MIXED */
#define PACKED_WORDS (PACKED_PIXELS + STRIP_PIXELS)

#define STATE_UNCHANGED 0U
#define STATE_SOLID 1U
#define STATE_MIXED 2U

/* A tile for the encoder: transform.comp, huffman.comp and emit.comp, in that order. */
#define TILE_PIXELS 0  /* an address; the stride is STRIP_STRIDE */
#define TILE_SCRATCH 1 /* the address of its ENCODER_ words, which start as zeros */
#define TILE_BODY 2    /* where its BODY_ words go in the readback buffer */
#define TILE_WIDTH 3
#define TILE_HEIGHT 4
#define TILE_MAY_CODE 5
#define TILE_WORDS 6

#define ENCODER_INVOCATIONS 256U
#define EMIT_WORKGROUPS 8 /* that share a tile */

#define ENCODER_MODE 0
#define ENCODER_ROW_COUNT 1 /* that are stored */
#define ENCODER_HEAD_BYTES 2
#define ENCODER_RESIDUAL_COUNT 3
#define ENCODER_PAIR_COUNT 4    /* about how many distinct pairs of a pixel and the one above */
#define ENCODER_CODED_BYTES 5   /* of all sections, in a frame */
#define ENCODER_MATCHED_BYTES 6 /* about how many of those zstd's matches would save */
#define ENCODER_CODES 8         /* as BODY_CODES */
#define ENCODER_PALETTE 256     /* sorted, and filled up with the greatest word */
#define ENCODER_BANDS                                                                              \
    512 /* by stored row, its band: top | rows - 1 << 8 | stored rows above << 16 */
#define ENCODER_HEAD 768
#define ENCODER_HEAD_WORDS 2080
#define ENCODER_PLANE_WORDS 16384
#define ENCODER_RESIDUALS (ENCODER_HEAD + ENCODER_HEAD_WORDS) /* a byte of each plane in a word */
#define ENCODER_STREAMS (ENCODER_RESIDUALS + 4 * ENCODER_PLANE_WORDS)
#define ENCODER_WORDS (ENCODER_STREAMS + ENCODER_HEAD_WORDS + 4 * ENCODER_PLANE_WORDS)

#endif
