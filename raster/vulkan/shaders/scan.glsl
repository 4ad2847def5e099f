/*
 * Scan conversion of one block by its workgroup. Nothing is sorted beforehand: the invocations
 * share out all of a polygon's edges, and add the pieces that land in the block to cells in shared
 * memory. Integer atomics make the order irrelevant, and no buffer depends on the input.
 */
#include "raster/coverage/lanes.glsl"

#include "raster/coverage/arithmetic.h"

/* The edges of one item, as this block sees them. */
struct Window {
    Address points, crossings;
    int point_count, crossing_count;
    int width, height;
    int left, top; /* of the block, in the window's pixels */
    uint style;
};

/*
 * For each pixel: its width, area and ends. Then, for an overlap: the changes at its first sample,
 * and at each sample the windings by which it differs from the first, in 16 bits. All of this is
 * zeros between items.
 */
#define CELL_WORDS (1 + SAMPLES / 2)
#define CELL_WIDTH 0
#define CELL_AREA 1
#define CELL_ENDS 2
shared int cells[CELL_WORDS][BLOCK_PIXELS];
shared int top_changes[BLOCK_SIZE + 2]; /* as in struct pwr_scanner */
shared uint overlaps[BLOCK_PIXELS / 32];

/* A bit for each invocation. Two sets take turns, so that one can be cleared without a barrier. */
shared uint near_edges[2][RUN_INVOCATIONS / 32];
int edge_turn = 0;

void clear_scanner()
{
    [[unroll]] for (int word = 0; word < CELL_WORDS; word++) {
        FOR_EACH_SLOT (slot)
            cells[word][LANE * SLOTS + slot] = 0;
    }
    if (LANE < BLOCK_SIZE + 2)
        top_changes[LANE] = 0;
    if (LANE < BLOCK_PIXELS / 32)
        overlaps[LANE] = 0u;
    if (LANE < 2 * RUN_INVOCATIONS / 32)
        near_edges[LANE % 2][LANE / 2] = 0u;
}

Window open_edges(Command command)
{
    Address fields = payload_of(command);
    int corner = load_int(fields, EDGES_CORNER);
    int size = load_int(fields, EDGES_SIZE);
    int point_count = load_int(fields, EDGES_POINT_COUNT);
    return Window(fields + EDGES_POINTS, fields + EDGES_POINTS + 2 * point_count, point_count,
                  load_int(fields, EDGES_CROSSING_COUNT), size & 0xffff, size >> 16,
                  command.left - ((corner & 0xffff) - 1) * BLOCK_SIZE,
                  command.top - ((corner >> 16) - 1) * BLOCK_SIZE, load(fields, EDGES_STYLE));
}

bool has_style(Window window, uint flag)
{
    return (window.style & flag) != 0u;
}

/* The ends of the edge that starts at a point, as x, y, x, y. The third is negative if none does. */
ivec4 load_ends(Window window, int index)
{
    Address from = advance(window.points, 2 * index);
    ivec4 ends = ivec4(load_int(from, 0), load_int(from, 1), load_int(from, 2), load_int(from, 3));
    ends.x ^= ends.x >> 31;
    return ends;
}

Edge edge_between(ivec4 ends, int diagonal_bias)
{
    return make_edge(ends.x, ends.y, ends.z - ends.x, ends.w - ends.y, diagonal_bias);
}

/* Left, top, right and bottom, from the block's corner. */
ivec4 bounds_in_block(Window window, ivec4 ends)
{
    return ivec4(min(ends.xy, ends.zw), max(ends.xy, ends.zw)) -
           ivec2(window.left, window.top).xyxy * PWR_EDGE_ONE;
}

/* Changes the winding that enters the block everywhere to the right of `x`. */
void add_crossing(Window window, int x, int change)
{
    x = clamp(x - window.left * PWR_EDGE_ONE, 0, BLOCK_SIZE * PWR_EDGE_ONE);
    int part = x & (PWR_EDGE_ONE - 1);
    atomicAdd(top_changes[x >> PWR_EDGE_BITS], change * (PWR_EDGE_ONE - part));
    atomicAdd(top_changes[(x >> PWR_EDGE_BITS) + 1], change * part);
}

/* The widths of the pieces above a block add up to just this, so they need not be cut. */
void add_span_above(Window window, int from, int to)
{
    bool exact = has_style(window, EDGES_ANTIALIAS);
    add_crossing(window, exact ? from : PWR_SNAP_TO_COLUMN(from), 1);
    add_crossing(window, exact ? to : PWR_SNAP_TO_COLUMN(to), -1);
}

void add_to_cell(Window window, Piece piece, int x, int y)
{
    Cell cell = has_style(window, EDGES_ANTIALIAS) ? measure_area(piece.from, piece.to)
                                                   : measure_center(piece.from, piece.to);
    if (y < 0) {
        atomicAdd(top_changes[x], cell.width);
        atomicAdd(top_changes[x + 1], -cell.width);
    } else {
        atomicAdd(cells[CELL_WIDTH][y * BLOCK_SIZE + x], cell.width);
        atomicAdd(cells[CELL_AREA][y * BLOCK_SIZE + x], cell.area);
        atomicAdd(cells[CELL_ENDS][y * BLOCK_SIZE + x], cell.ends);
    }
}

bool is_overlap(int pixel)
{
    return (overlaps[pixel / 32] >> pixel % 32 & 1u) != 0u;
}

void add_to_samples(Piece piece, int pixel)
{
    SampledPiece sampled = begin_sampling(piece.from, piece.to);
    int first = sample_change(0, sampled);
    atomicAdd(cells[0][pixel], first);
    [[unroll]] for (int pair = 0; pair < SAMPLES / 2; pair++) {
        int low = sample_change(2 * pair, sampled) - first;
        int high = sample_change(2 * pair + 1, sampled) - first;
        atomicAdd(cells[1 + pair][pixel], (low >> PWR_EDGE_BITS) + (high << (16 - PWR_EDGE_BITS)));
    }
}

void add_piece(Window window, Edge edge, Piece piece, bool sampling)
{
    int x = (edge.steep ? piece.v : piece.u) - window.left;
    int y = (edge.steep ? piece.u : piece.v) - window.top;
    if (x < 0 || x >= BLOCK_SIZE || y >= BLOCK_SIZE)
        return;
    if (!sampling)
        add_to_cell(window, piece, x, y);
    else if (y >= 0 && is_overlap(y * BLOCK_SIZE + x))
        add_to_samples(piece, y * BLOCK_SIZE + x);
}

/* Takes at most BLOCK_SIZE steps: those in the block's rows, or in its columns. */
void add_edge(Window window, Edge edge, bool sampling)
{
    int start = edge.steep ? window.top : window.left;
    int skipped = start - (edge.first_u >> PWR_EDGE_BITS);
    if (!sampling && edge.steep && skipped > 0) {
        int x = minor_at(edge, min(start * PWR_EDGE_ONE, edge.last_u));
        add_span_above(window, edge.reversed ? x : edge.first_v, edge.reversed ? edge.first_v : x);
    }
    int end = min(count_steps(edge), skipped + BLOCK_SIZE);
    for (int number = max(skipped, 0); number < end; number++) {
        StepPieces pieces = cut_step(edge, step_of(edge, number), window.width, window.height);
        add_piece(window, edge, pieces.first, sampling);
        if (pieces.has_second)
            add_piece(window, edge, pieces.second, sampling);
    }
}

void add_edges(Window window, bool sampling)
{
    for (int index = LANE; index + 1 < window.point_count; index += RUN_INVOCATIONS) {
        ivec4 ends = load_ends(window, index);
        ivec4 bounds = bounds_in_block(window, ends);
        if (ends.z < 0 || bounds.z < 0 || max(bounds.x, bounds.y) > BLOCK_SIZE * PWR_EDGE_ONE)
            continue;
        if (bounds.w >= 0)
            add_edge(window, edge_between(ends, 0), sampling);
        else if (!sampling)
            add_span_above(window, ends.x, ends.z);
    }
}

/* Replaces the widths in one column by the windings that enter its pixels. */
void sweep_column(int x)
{
    int winding = 0;
    [[unroll]] for (int column = 0; column < BLOCK_SIZE; column++)
        winding += column <= x ? top_changes[column] : 0;
    [[unroll]] for (int y = 0; y < BLOCK_SIZE; y++) {
        int width = cells[CELL_WIDTH][y * BLOCK_SIZE + x];
        cells[CELL_WIDTH][y * BLOCK_SIZE + x] = winding;
        winding += width;
    }
}

int take_cell(int word, int pixel)
{
    int value = cells[word][pixel];
    cells[word][pixel] = 0;
    return value;
}

int resolve_overlap(int pixel, int entering, int by_area, bool even_odd, int flip)
{
    int first = entering + take_cell(0, pixel);
    SampleTally tally = {0, false, false};
    [[unroll]] for (int pair = 0; pair < SAMPLES / 2; pair++) {
        int halves = take_cell(1 + pair, pixel);
        int low = bitfieldExtract(halves, 0, 16);
        tally = tally_samples(tally, first + low * PWR_EDGE_ONE, first, even_odd);
        tally = tally_samples(tally, first + (halves - low >> 16) * PWR_EDGE_ONE, first, even_odd);
    }
    return resolve_samples(tally, by_area, flip);
}

bool has_overlaps()
{
    uint bits = 0u;
    [[unroll]] for (int i = 0; i < BLOCK_PIXELS / 32; i++)
        bits |= overlaps[i];
    return bits != 0u;
}

void scan_fill(Window window, out uint coverage[SLOTS])
{
    for (int index = LANE; index < window.crossing_count; index += RUN_INVOCATIONS) {
        int crossing = load_int(window.crossings, index);
        add_crossing(window, crossing >> 1, 1 - 2 * (crossing & 1));
    }
    add_edges(window, false);
    barrier();
    if (LANE < BLOCK_SIZE)
        sweep_column(LANE);
    barrier();

    bool even_odd = has_style(window, EDGES_EVEN_ODD);
    int flip = has_style(window, EDGES_INVERSE) ? 255 : 0;
    int entering[SLOTS];
    uint own_overlaps = 0u;
    FOR_EACH_SLOT (slot) {
        int pixel = LANE * SLOTS + slot;
        entering[slot] = take_cell(CELL_WIDTH, pixel);
        int area = bitfieldExtract(take_cell(CELL_AREA, pixel), 0, AREA_BITS);
        coverage[slot] = uint(coverage_of(entering[slot] + area, even_odd) ^ flip);
        if (take_cell(CELL_ENDS, pixel) >= ends_of_overlap(entering[slot], even_odd))
            own_overlaps |= 1u << slot;
    }
    if (has_style(window, EDGES_CONVEX))
        own_overlaps = 0u;
    if (own_overlaps != 0u)
        atomicOr(overlaps[LANE * SLOTS / 32], own_overlaps << LANE * SLOTS % 32);
    if (LANE < BLOCK_SIZE + 2)
        top_changes[LANE] = 0;
    barrier();
    if (!has_overlaps())
        return;

    add_edges(window, true);
    barrier();
    FOR_EACH_SLOT (slot) {
        if ((own_overlaps >> slot & 1u) != 0u)
            coverage[slot] = uint(resolve_overlap(LANE * SLOTS + slot, entering[slot],
                                                  int(coverage[slot]), even_odd, flip));
    }
    if (LANE < BLOCK_PIXELS / 32)
        overlaps[LANE] = 0u;
    barrier();
}

/* An edge has at most one step for a pixel, so each invocation finds those for its own. */
void plot_edge(Window window, Edge edge, inout uint coverage[SLOTS])
{
    FOR_EACH_SLOT (slot) {
        ivec2 pixel = ivec2(window.left + slot_columns(slot), window.top + slot_row(slot));
        pixel = edge.steep ? pixel.yx : pixel;
        int number = pixel.x - (edge.first_u >> PWR_EDGE_BITS);
        Mark mark = mark_step(edge, step_of(edge, number), window.width, window.height,
                              int(window.style >> 8), has_style(window, EDGES_ANTIALIAS));
        int amount = pixel.y == mark.v ? mark.first : pixel.y == mark.v + 1 ? mark.second : 0;
        if (number >= 0 && number < count_steps(edge))
            coverage[slot] = uint(add_mark(int(coverage[slot]), amount));
    }
}

/* Marks depend on their order, so the invocations first find the near edges, and then all plot. */
void scan_hairlines(Window window, out uint coverage[SLOTS])
{
    const int reach = 2 * PWR_EDGE_ONE;
    FOR_EACH_SLOT (slot)
        coverage[slot] = 0u;
    for (int first = 0; first + 1 < window.point_count; first += RUN_INVOCATIONS) {
        ivec4 ends = load_ends(window, min(first + LANE, window.point_count - 2));
        ivec4 bounds = bounds_in_block(window, ends);
        if (first + LANE + 1 < window.point_count && ends.z >= 0 &&
            min(bounds.z, bounds.w) > -reach &&
            max(bounds.x, bounds.y) < BLOCK_SIZE * PWR_EDGE_ONE + reach)
            atomicOr(near_edges[edge_turn][LANE / 32], 1u << LANE % 32);
        barrier();
        uvec2 near = uvec2(near_edges[edge_turn][0], near_edges[edge_turn][1]);
        while (near != uvec2(0u)) {
            ends = load_ends(window, first + take_first_lane(near));
            plot_edge(window, edge_between(ends, DIAGONAL_BIAS), coverage);
        }
        barrier();
        if (LANE < RUN_INVOCATIONS / 32)
            near_edges[edge_turn][LANE] = 0u;
        edge_turn ^= 1;
    }
}
