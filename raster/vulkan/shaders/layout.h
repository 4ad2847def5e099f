/*
 * The words that a batch writes for its shaders, and those that it gets back. Both C and GLSL
 * include this file. An address is the index of a word in the arena.
 */
#ifndef PAINTWIRE_VULKAN_LAYOUT_H
#define PAINTWIRE_VULKAN_LAYOUT_H

#include "raster/kernel/commands.h"

#define BINDING_ARENA 0
#define BINDING_READBACK 1
#define CONSTANT_FULL_KERNEL 0
#define CONSTANT_SLOTS 1
#define CONSTANT_WORKGROUP_SIZE 2

/* Each shader's one push constant is the address of a list: of WORK_ items, or of STRIP_ ones. */

/* What one workgroup of shade.comp does. Both are addresses. */
#define WORK_PASS 0
#define WORK_BLOCK 1
#define WORK_WORDS 2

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

#define STRIP_AFTER 0  /* the address of its pixels */
#define STRIP_BEFORE 1 /* of those that the host has, or NO_ADDRESS */
#define STRIP_WORDS 2
#define NO_ADDRESS 0xffffffffU

/* The readback buffer: a serial that the batch's last command writes, then the packed strips. */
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

#endif
