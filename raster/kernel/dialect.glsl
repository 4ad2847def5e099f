/*
 * The kernel's dialect, in GLSL; dialect.h explains the names. A workgroup shades a block, and
 * each invocation owns SLOTS pixels of one row.
 *
 * The includer declares `uint arena[]`, which an Address indexes, FULL_KERNEL and SLOTS.
 */
#extension GL_EXT_control_flow_attributes : require

#include "raster/kernel/commands.h"

#define LANES 1
#define INVOCATIONS_PER_ROW (BLOCK_SIZE / SLOTS)

#define Float float
#define Int int
#define Word uint
#define Mask bool
#define Address int
#define Buffers int /* the Address of a table of Addresses */

#define STRUCT(name) struct name
#define FUNCTION
#define LARGE_FUNCTION
#define INOUT inout
#define PRECISE precise

#define slot_row(slot) int(gl_LocalInvocationIndex / INVOCATIONS_PER_ROW)
#define row_center(slot) (float(slot_row(slot)) + 0.5)
#define slot_columns(slot) (int(gl_LocalInvocationIndex % INVOCATIONS_PER_ROW) * SLOTS + (slot))

#define FOR_EACH_SLOT(slot) [[unroll]] for (int slot = 0; slot < SLOTS; slot++)
#define FOR_ROWS(slot, first, end) if (slot_row(0) >= (first) && slot_row(0) < (end)) FOR_EACH_SLOT(slot)

#define ROW_VALUES 1
#define FOR_EACH_ROW_SLOT(rows)
#define row_centers(rows) row_center(0)
#define row_value(values, slot) values[0]
#define load_row_values(values, rows) values[0]
#define store_row_values(values, rows, value) values[0] = (value)

#define FLOAT float
#define INT int
#define UINT uint
#define floats float
#define ints int
#define words uint
#define to_float float
#define to_int int
#define as_int int
#define as_word uint

#define both(a, b) ((a) && (b))
#define either(a, b) ((a) || (b))
#define select(mask, yes, no) mix(float(no), float(yes), mask)
#define select_int(mask, yes, no) mix(int(no), int(yes), mask)
#define keep_where(mask, value) mix(0u, value, mask)
#define min_int min
#define max_int max
#define floor_to_int(value) int(floor(value))
#define round_to_int(value) int(roundEven(value))
#define min_lane(value) (value)

uint max_bytes(uint a, uint b)
{
    uvec4 channels = uvec4(0xffu, 0xff00u, 0xff0000u, 0xff000000u);
    uvec4 larger = max(a & channels, b & channels);
    return larger.r | larger.g | larger.b | larger.a;
}

#define pair_factor(factor) (factor)
#define coverage_factor(value) (value)
#define alpha_factor(pixel) ((pixel) >> 24)
#define add_pairs(a, b) ((a) + (b))
#define multiply_pair(pair, factor) ((pair) * (factor))
#define high_pair(value) (((value) >> 8) & 0x00ff00ffu)

uint divide_biased_pair(uint products)
{
    return high_pair(products + high_pair(products));
}

#define alpha_pair(pixel) (((pixel) >> 24) * 0x10001u)

uint multiply_halves(uint a, uint b)
{
    return (a & 0xffffu) * (b & 0xffffu) + (a & 0xffff0000u) * (b >> 16);
}

uint min_halves(uint a, uint b)
{
    return min(a & 0xffffu, b & 0xffffu) | min(a & 0xffff0000u, b & 0xffff0000u);
}

#define buffer_address(buffers, index) int(arena[(buffers) + int(index)])
#define advance(address, count) ((address) + int(count))
#define load(address, index) arena[(address) + int(index)]
#define load_float(address, index) uintBitsToFloat(load(address, index))
#define load_row(address, index, slot) load(address, (index) + slot_columns(slot))
#define store_row(address, index, slot, value) load_row(address, index, slot) = (value)
#define prefetch_right(address, index)
#define gather load
#define gather_ascending(address, row, column) load(address, (row) + (column))

uint load_byte_row(int address, int byte_index, int slot)
{
    int index = byte_index + slot_columns(slot);
    return bitfieldExtract(arena[address + (index >> 2)], (index & 3) * 8, 8);
}

/* Only the CPU back end has these shortcuts. */
#define gradient_shortcut(command, ramp, t, source) false
#define image_shortcut(command, image, source) false
#define narrow_rect_shortcut(command, first, end, height, pixels) false
#define narrow_mask_shortcut(command, masks, stride, left, right, pixels) false
