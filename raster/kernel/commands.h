/*
 * The words that prepare writes and the kernel reads. Both C and GLSL include this file.
 *
 * A draw reaches a block as a few commands that pass per-pixel values along in three registers:
 *
 *     cover  -> coverage ---------------------+
 *     source -> source -> colour filter -> blend -> pixels
 *
 * A cover command with FLAG_DIRECT blends a solid colour by itself, which is most draws.
 * A "payload" is the index of further words in the same pass, with the fields listed here.
 */
#ifndef PAINTWIRE_KERNEL_COMMANDS_H
#define PAINTWIRE_KERNEL_COMMANDS_H

#define BLOCK_BITS 4
#define BLOCK_SIZE 16
#define BLOCK_PIXELS 256

/* Rects are relative to their block, in 1/1024 of a pixel. */
#define SUBPIXEL_BITS 10
#define SUBPIXELS 1024

/* Circles, texel coordinates and weights are in 1/256. */
#define FRACTION_BITS 8
#define FRACTION_ONE 256

/* Where a block is, and what to run on it. */
#define BLOCK_POSITION 0 /* x | y << 16, in pixels of the target */
#define BLOCK_COMMANDS 1 /* the index of its first command's words */
#define BLOCK_COMMAND_COUNT 2
#define BLOCK_LOADS 3      /* 1 to start from the target's pixels, 0 to start from the background */
#define BLOCK_BACKGROUND 4 /* a pixel */
#define BLOCK_SLOTS 5      /* the index of its first slot; a slot saves one register */
#define BLOCK_WORDS 6

/* A command is: op | first row << 8 | end row << 16 | flags << 24, then `color`, `a` and `b`. */
#define COMMAND_WORDS 4

/* The ops are grouped by kind, and raster/pass/command.h depends on the order of the groups. */
#define OP_COVER_RECT 0   /* a: left | right << 16; b: top | bottom << 16, touching all its rows */
#define OP_COVER_MASK 1   /* a: byte offset of the block's corner; b: MASK_ fields */
#define OP_COVER_SCAN 2   /* a: byte offset, in the code, of a mask of 16 bytes a row */
#define OP_COVER_CIRCLE 3 /* a: signed centre x | y << 16; b: radius | gain << 16 */
#define OP_COVER_RRECT 4  /* a: RRECT_ payload; b: another one to cut out, or NO_PAYLOAD */
#define OP_COVER_BLURRED_BANDS 5 /* a: BLURRED_ payload; b: band count */
#define OP_COVER_BLURRED_RRECT 6 /* a: BLURRED_ payload, with an RRECT_ as its shape */
#define OP_COVER_BY_SOURCE 7     /* multiplies coverage by the source's alpha */
#define OP_CLIP 8                /* a: slot to multiply by, or NO_SLOT; b: left | right << 8 */
#define OP_STORE_CLIP 9          /* a: slot; b: the enclosing clip's slot, or NO_SLOT */
#define OP_BEGIN_LAYER 10        /* a: slot that takes the pixels, which become transparent */
#define OP_END_LAYER 11          /* a: that slot; the layer becomes the source */
#define OP_SOURCE_COLOR 12
#define OP_SOURCE_GRADIENT 13   /* a: GRADIENT_ payload; b: stop count */
#define OP_SOURCE_IMAGE 14      /* a: IMAGE_ payload; b: weight against the source so far */
#define OP_SOURCE_COPY 15       /* a: WINDOW_ payload */
#define OP_SOURCE_VERTICES 16   /* a: VERTICES_ payload; b: blend mode of the source onto them */
#define OP_SOURCE_BLUR 17       /* a: TAPS_ payload; b: taps on each side */
#define OP_SOURCE_DILATE 18     /* a: TAPS_ payload, without weights */
#define OP_SOURCE_CONVOLVE 19   /* a: CONVOLVE_ payload; b: width | height << 16 */
#define OP_SOURCE_DISPLACE 20   /* a: DISPLACE_ payload; the source so far is the map */
#define OP_SOURCE_TURBULENCE 21 /* a: NOISE_ payload; b: octaves */
#define OP_SOURCE_LIGHTING 22   /* a: LIGHT_ payload; b: the kind of light */
#define OP_FILTER_COLOR 23      /* color: alpha to apply first; a: STEP_s; b: their count */
#define OP_BLEND_COLOR 24       /* source-over of `color` */
#define OP_BLEND_SOURCE 25      /* source-over; a: alpha */
#define OP_BLEND_REPLACE 26
#define OP_BLEND_MODE 27       /* a: alpha; b: blend mode */
#define OP_BLEND_ARITHMETIC 28 /* a: payload of four floats */

#define NO_PAYLOAD 0xffffffffU
#define NO_SLOT 0xffffffffU

#define FLAG_DIRECT 1U       /* cover: blend `color` source-over, and leave the coverage alone */
#define FLAG_WHOLE 2U        /* readers of the coverage: take it to be full */
#define FLAG_INVERSE 2U      /* stored clip: the outside is covered. Dilate: erode. */
#define FLAG_EVEN_CORNERS 4U /* rounded rect: the radii of each are equal, and at least 1 */
#define FLAG_FLAT 4U         /* blend mode: the source is `color` */
#define FLAG_DITHER 4U       /* gradient */
#define FLAG_STRAIGHT 8U     /* gradient: its stops are not premultiplied. Convolve: keep alpha. */
#define FLAG_OPAQUE 16U      /* gradient */
#define FLAG_ASCENDING 4U    /* image: a row samples one row, stepping right by at most 2 texels */
#define FLAG_BLENDED 4U      /* vertices: there is a source to blend with */
#define FLAG_FRACTAL 4U      /* turbulence: sums the octaves, not their magnitudes */
#define FLAG_SPECULAR 4U     /* lighting */

/* Where a glyph's mask is: stride | left << 9 | right << 14 | buffer << 19. */
#define MASK_STRIDE_BITS 9
#define MASK_LEFT_SHIFT 9
#define MASK_RIGHT_SHIFT 14
#define MASK_BUFFER_SHIFT 19
#define MAX_BUFFERS 8192

/* Floats, in pixels of the target. No radius is over half a side. */
#define RRECT_CENTER_X 0
#define RRECT_CENTER_Y 1
#define RRECT_HALF_WIDTH 2
#define RRECT_HALF_HEIGHT 3
#define RRECT_RADII 4 /* clockwise from the top left */
#define RRECT_WORDS 8

/* Floats. The shape is an RRECT_, or its centre and then half a width and height for each band. */
#define BLURRED_INVERSE_REACH 0 /* 1 / (3 sigma) */
#define BLURRED_SHAPE 1
#define BLURRED_BANDS 3

/* Six floats, as in Canvas, that map a pixel's centre. */
#define MATRIX_WORDS 6

#define TILE_CLAMP 0U
#define TILE_REPEAT 1U
#define TILE_MIRROR 2U
#define TILE_DECAL 3U

#define GRADIENT_MATRIX 0
#define GRADIENT_KIND 6
#define GRADIENT_TILE 7
#define GRADIENT_DITHER_PHASE 8 /* the target's origin in the layer: x | y << 16 */
#define GRADIENT_SHAPE 9        /* three floats, by kind */
#define GRADIENT_FIRST_COLOR 12
#define GRADIENT_STOPS 16
#define GRADIENT_LINEAR 0U  /* t = x */
#define GRADIENT_RADIAL 1U  /* t = the distance from the origin */
#define GRADIENT_CONICAL 2U /* circles at (t shape[0], 0) with radius shape[1] + t shape[2] */
#define GRADIENT_SWEEP 3U   /* t = turns * shape[0] + shape[1] */
/* Floats: from `start`, over 1 / `rate` of t, the colour changes by `change`, in 0..255. */
#define STOP_START 0
#define STOP_RATE 1
#define STOP_CHANGE 2
#define STOP_WORDS 6

/* Pixels of a buffer that line up with the target's. */
#define WINDOW_BUFFER 0
#define WINDOW_OFFSET 1 /* signed: the index of the pixel under the target's corner */
#define WINDOW_STRIDE 2
#define WINDOW_WORDS 3

/* Starts as a WINDOW_ whose offset is that of texel (0, 0). */
#define IMAGE_MATRIX 3 /* to texels */
#define IMAGE_X 9      /* an AXIS_ */
#define IMAGE_Y 12
#define IMAGE_FILTER 15
#define IMAGE_CUBIC 16 /* floats B and C */
#define IMAGE_WORDS 18
#define AXIS_BASE 0 /* whole texels, added to what the matrix gives */
#define AXIS_EXTENT 1
#define AXIS_TILE 2
#define TEXEL_NEAREST 0U
#define TEXEL_LINEAR 1U
#define TEXEL_CUBIC 2U

/* For each premultiplied channel, floats a, b and c of a x + b y + c. */
#define VERTICES_WORDS 12

/* These four start as a WINDOW_. */
#define TAPS_STEP 3       /* words between taps */
#define TAPS_WEIGHTS 4    /* from the centre outward; all taps together make FRACTION_ONE */
#define CONVOLVE_CENTER 3 /* words from the first tap to the one on the output pixel */
#define CONVOLVE_BIAS 4
#define CONVOLVE_WEIGHTS 5
#define DISPLACE_CHANNELS 3 /* x | y << 8 */
#define DISPLACE_SCALE_X 4
#define DISPLACE_SCALE_Y 5
#define DISPLACE_WORDS 6
#define LIGHT_POSITION 3  /* three floats, in pixels of the target */
#define LIGHT_DIRECTION 6 /* a unit vector: toward a distant light, or along a spot */
#define LIGHT_COLOR 9
#define LIGHT_DEPTH 12
#define LIGHT_CONE 13
#define LIGHT_FOCUS 14 /* this exponent and the next are in 1/FRACTION_ONE */
#define LIGHT_SHININESS 15
#define LIGHT_WORDS 16
#define LIGHT_DISTANT 0U
#define LIGHT_SPOT 2U

/* Starts with an upright matrix, to the lattice of the first octave. */
#define LATTICE_SIZE 256
#define NOISE_PERIOD_X 6 /* in lines of that lattice, or 0 */
#define NOISE_PERIOD_Y 7
#define NOISE_SHUFFLE 8                                /* LATTICE_SIZE indexes */
#define NOISE_GRADIENTS (NOISE_SHUFFLE + LATTICE_SIZE) /* for each channel, as many x | y << 16 */
#define NOISE_WORDS (NOISE_GRADIENTS + 4 * LATTICE_SIZE)

/* A step of a colour filter is one of these words, and then its own. */
#define STEP_MATRIX 0U /* 20 floats */
#define STEP_BLEND 1U  /* a pixel and a mode */
#define STEP_TABLE 2U  /* 256 pixels */
#define STEP_LUMA 3U
#define STEP_TO_LINEAR 4U
#define STEP_TO_SRGB 5U
#define STEP_MATRIX_WORDS 20
#define STEP_BLEND_WORDS 2
#define STEP_TABLE_WORDS 256

/* The blend modes that the kernel tells apart by name; the numbers are pwr_blend_mode's. */
#define BLEND_PLUS 12U
#define BLEND_MODULATE 13U
#define BLEND_SCREEN 14U
#define BLEND_OVERLAY 15U
#define BLEND_DARKEN 16U
#define BLEND_LIGHTEN 17U
#define BLEND_COLOR_DODGE 18U
#define BLEND_COLOR_BURN 19U
#define BLEND_HARD_LIGHT 20U
#define BLEND_SOFT_LIGHT 21U
#define BLEND_DIFFERENCE 22U
#define BLEND_EXCLUSION 23U
#define BLEND_MULTIPLY 24U
#define BLEND_HUE 25U
#define BLEND_SATURATION 26U
#define BLEND_COLOR 27U
#define BLEND_LUMINOSITY 28U

#endif
