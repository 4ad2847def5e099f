// The second stage of the tile encoder. Workgroup x codes section x of a planar body as the
// literals of a zstd block, and estimates what zstd's matches would have saved.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "raster/vulkan/shaders/encoder.glsl"

#define SYMBOLS 256u
#define LEVELS uint(HUFFMAN_MAX_LENGTH)
#define LANES_PER_STREAM (INVOCATIONS / HUFFMAN_STREAMS)

/* Shorter matches save next to nothing over their literals. */
#define MATCH_BYTES 12u
#define RECENT_BITS 11

uint section, size;

shared uint counts[SYMBOLS];
shared uint lengths[SYMBOLS];
shared uint codes[SYMBOLS];
shared uint matched_bits;

shared uint leaves[SYMBOLS];
#define packages running_sums /* not yet in use, and another array would pass 16 KiB */
shared uint merged[2u * SYMBOLS];
shared uint leaves_taken[LEVELS];

shared uint recent[1u << RECENT_BITS]; /* by hash: position + 1 << 15 | more bits of the hash */

/* How many of the first `count` entries of a sorted array are less than `value`. */
#define COUNT_LESS(result, array, count, value)                                                    \
    uint result = 0u;                                                                              \
    [[unroll]] for (uint step = SYMBOLS; step > 0u; step /= 2u) {                                  \
        if (result + step <= (count) && array[min(result + step, SYMBOLS) - 1u] < (value))         \
            result += step;                                                                        \
    }

/*
 * Package-merge gives the best code that is no longer than zstd allows. Each invocation has one
 * leaf and one package, and finds their places in the merged list by itself. Returns the length
 * of the leaf whose rank is LANE.
 */
uint package_merge(uint leaf_count)
{
    uint places[LEVELS];
    uint package_count = 0u;
    for (uint level = 0u; level < LEVELS; level++) {
        uint package = merged[2u * LANE] + merged[2u * LANE + 1u];
        packages[LANE] = package;
        barrier();
        COUNT_LESS(packages_before, packages, package_count, leaves[LANE]);
        COUNT_LESS(leaves_before, leaves, leaf_count, package + 1u);
        places[level] = LANE + packages_before;
        if (LANE < leaf_count)
            merged[places[level]] = leaves[LANE];
        if (LANE < package_count)
            merged[LANE + leaves_before] = package;
        barrier();
        package_count = (leaf_count + package_count) / 2u;
    }

    uint bits = 0u;
    uint taken = 2u * leaf_count - 2u;
    for (uint level = LEVELS; level-- > 0u;) {
        if (LANE < leaf_count && places[level] < taken) {
            bits++;
            atomicAdd(leaves_taken[level], 1u);
        }
        barrier();
        taken = 2u * (taken - leaves_taken[level]);
    }
    return bits;
}

/* zstd gives out codes from 0 up: to the longest first, and among equals by symbol. */
void build_code()
{
    uint count = counts[LANE];
    uint rank = 0u;
    uint leaf_count = 0u;
    for (uint other = 0u; other < SYMBOLS; other++) {
        leaf_count += uint(counts[other] > 0u);
        rank += uint(counts[other] > 0u && (counts[other] << 8 | other) < (count << 8 | LANE));
    }
    if (count > 0u)
        leaves[rank] = count;
    barrier();
    packages[LANE] = package_merge(leaf_count);
    barrier();
    uint bits = count > 0u ? packages[rank] : 0u;
    lengths[LANE] = bits;
    barrier();

    uint before = 0u;
    for (uint other = 0u; other < SYMBOLS; other++) {
        if (lengths[other] > bits || (lengths[other] == bits && other < LANE))
            before += 1u << (LEVELS - lengths[other]);
    }
    codes[LANE] = before >> (LEVELS - bits);
    barrier();
}

uint hash_at(uint at)
{
    uint hash = 0u;
    [[unroll]] for (uint i = 0u; i < MATCH_BYTES; i++)
        hash = (hash ^ hash >> 15 ^ section_byte(section, min(at + i, size - 1u))) * 0x9e3779b1u + i;
    return hash;
}

/* Whether an earlier turn had this hash. All invocations take a turn together. */
bool is_repeat(uint at, uint hash)
{
    uint slot = hash >> (32 - RECENT_BITS);
    uint tag = hash >> 6 & 0x7fffu;
    bool fits = at + MATCH_BYTES <= size;
    bool repeats = fits && recent[slot] != 0u && (recent[slot] & 0x7fffu) == tag;
    barrier();
    if (fits)
        atomicMax(recent[slot], (at + 1u) << 15 | tag);
    barrier();
    return repeats;
}

/* Adds up the bits of the bytes that start a repeat, taking one byte for each invocation a turn. */
void estimate_matches()
{
    const uint turns = 4u;
    uint bits = 0u;
    for (uint first = 0u; first < size; first += turns * INVOCATIONS) {
        uvec4 at = first + LANE + uvec4(0u, 1u, 2u, 3u) * INVOCATIONS;
        uvec4 hashes, costs;
        [[unroll]] for (uint i = 0u; i < turns; i++) {
            hashes[i] = hash_at(at[i]);
            costs[i] = lengths[section_byte(section, min(at[i], size - 1u))];
        }
        [[unroll]] for (uint i = 0u; i < turns; i++)
            bits += is_repeat(at[i], hashes[i]) ? costs[i] : 0u;
    }
    atomicAdd(matched_bits, bits);
    barrier();
}

uint bits_before(uint lane)
{
    return lane > 0u ? running_sums[lane - 1u] : 0u;
}

/* With the bit that marks its end. */
uint stream_bytes(uint stream)
{
    return (bits_before((stream + 1u) * LANES_PER_STREAM) -
            bits_before(stream * LANES_PER_STREAM)) / 8u + 1u;
}

/* A stream holds its bytes last first. Neighbours share a word, which starts as 0. */
void write_bits(uint first, uint end, uint stream)
{
    uint word = section_streams(section);
    [[unroll]] for (uint earlier = 0u; earlier < HUFFMAN_STREAMS; earlier++)
        word += earlier < stream ? words_for(stream_bytes(earlier)) : 0u;
    uint position = bits_before(LANE) - bits_before(stream * LANES_PER_STREAM);
    word += position / 32u;
    position %= 32u;
    uint pending = 0u;
    for (uint done = 0u; done < end - first; done += TURNS_A_LOAD) {
        uint symbols[] = section_bytes(section, size, end - 1u - done, -1);
        [[unroll]] for (uint i = 0u; i < TURNS_A_LOAD; i++) {
            uint code = done + i < end - first ? codes[symbols[i]] : 0u;
            uint bits = done + i < end - first ? lengths[symbols[i]] : 0u;
            pending |= code << position;
            position += bits;
            if (position >= 32u) {
                atomicOr(arena[word++], pending);
                position -= 32u;
                pending = code >> (bits - position);
            }
        }
    }
    bool ends_stream = LANE % LANES_PER_STREAM == LANES_PER_STREAM - 1u;
    atomicOr(arena[word], pending | uint(ends_stream) << position);
}

void write_code()
{
    uint code = section_code(section);
    atomicOr(arena[code + CODE_LENGTHS + LANE / 8u], lengths[LANE] << 4u * (LANE % 8u));
    if (LANE < HUFFMAN_STREAMS)
        arena[code + CODE_STREAM_BYTES + LANE] = stream_bytes(LANE);
    if (LANE == 0u)
        arena[code + CODE_KIND] = KIND_HUFFMAN;
}

/* Returns the section's size in a frame. It stays plain unless coding is sure to be smaller. */
uint code_section()
{
    uint stream = LANE / LANES_PER_STREAM;
    uint stream_size = (size + HUFFMAN_STREAMS - 1u) / HUFFMAN_STREAMS;
    uint share = (stream_size + LANES_PER_STREAM - 1u) / LANES_PER_STREAM;
    int stream_first = int(stream * stream_size);
    int stream_end = int(min((stream + 1u) * stream_size, size));
    uint end = uint(max(stream_end - int(LANE % LANES_PER_STREAM * share), stream_first));
    uint first = uint(max(int(end) - int(share), stream_first));
    uint bits = 0u;
    for (uint at = first; at < end; at += TURNS_A_LOAD) {
        uint symbols[] = section_bytes(section, size, at, 1);
        [[unroll]] for (uint i = 0u; i < TURNS_A_LOAD; i++)
            bits += at + i < end ? lengths[symbols[i]] : 0u;
    }
    sum_up(bits);

    uint bytes = bits_before(INVOCATIONS) / 8u + HUFFMAN_STREAMS;
    if (bytes + HUFFMAN_MAX_OVERHEAD >= size)
        return size;
    write_bits(first, end, stream);
    write_code();
    return bytes + HUFFMAN_MAX_OVERHEAD / 2u;
}

void count_symbols()
{
    for (uint at = LANE; at < size; at += TURNS_A_LOAD * INVOCATIONS) {
        uint symbols[] = section_bytes(section, size, at, int(INVOCATIONS));
        [[unroll]] for (uint i = 0u; i < TURNS_A_LOAD; i++) {
            if (at + i * INVOCATIONS < size)
                atomicAdd(counts[symbols[i]], 1u);
        }
    }
}

void main()
{
    load_tile();
    if (!may_code || arena[scratch + ENCODER_MODE] < MODE_COLOR)
        return;
    section = gl_WorkGroupID.x;
    size = section_size(section);
    counts[LANE] = 0u;
    [[unroll]] for (uint i = 0u; i < 1u << RECENT_BITS; i += INVOCATIONS)
        recent[i + LANE] = 0u;
    if (LANE < LEVELS)
        leaves_taken[LANE] = 0u;
    if (LANE == 0u)
        matched_bits = 0u;
    barrier();
    count_symbols();
    barrier();

    /* The tile has over 256 colours, so every section has more than a few bytes. */
    uint first = section_byte(section, 0u);
    uint last = section_byte(section, size - 1u);
    if (counts[last] + uint(first != last) == size) {
        if (LANE == 0u) {
            arena[section_code(section) + CODE_KIND] = KIND_RUN;
            arena[section_code(section) + CODE_RUN] = first | last << 8;
        }
        return;
    }
    build_code();
    estimate_matches();
    uint bytes = code_section();
    if (LANE == 0u) {
        atomicAdd(arena[scratch + ENCODER_CODED_BYTES], bytes);
        atomicAdd(arena[scratch + ENCODER_MATCHED_BYTES], matched_bits / 8u);
    }
}
