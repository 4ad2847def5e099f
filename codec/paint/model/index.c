/*
 * A packed R-tree. Items are sorted by size class and then along a Hilbert curve, and each node
 * holds the bounds of a run of 16 below it. Items keep no bounds of their own, so one costs about
 * five bytes.
 */
#include "codec/paint/model/index.h"

#define FANOUT_BITS 4
#define FANOUT (1U << FANOUT_BITS)
#define MAX_LEVELS (32 / FANOUT_BITS)
#define AXIS_BITS 15 /* of a key; the two bits above both axes are the size class */
#define SHORT_SORT 48

struct pwr_index {
    uint32_t count;
    int level_count;
    struct level {
        struct pwr_rect *nodes;
        uint32_t count;
    } levels[MAX_LEVELS]; /* from the leaves up to the root */
    uint32_t *items;
};

struct source {
    const void *items;
    pwr_item_bounds *bounds;
};

union float_bits {
    float value;
    uint32_t bits;
};

static uint32_t parent_count(uint32_t count)
{
    return (count - 1) / FANOUT + 1;
}

size_t pwr_index_size(uint32_t count)
{
    size_t size = sizeof(struct pwr_index) + count * sizeof(uint32_t);
    do {
        count = parent_count(count);
        size += count * sizeof(struct pwr_rect);
    } while (count > 1);
    return size;
}

size_t pwr_index_scratch_size(uint32_t count)
{
    return 2 * sizeof(uint64_t) * count;
}

/* Sorts by the high 32 bits, and is stable. `spare` is as long as `entries`. */
static void sort_entries(uint64_t *entries, uint64_t *spare, uint32_t count)
{
    uint32_t starts[4][256] = {0};
    for (uint32_t i = 0; i < count; i++)
        for (int digit = 0; digit < 4; digit++)
            starts[digit][entries[i] >> (32 + 8 * digit) & 255]++;
    for (int digit = 0; digit < 4; digit++) {
        for (uint32_t value = 0, start = 0; value < 256; value++) {
            uint32_t size = starts[digit][value];
            starts[digit][value] = start;
            start += size;
        }
        const uint64_t *from = digit % 2 ? spare : entries;
        uint64_t *to = digit % 2 ? entries : spare;
        for (uint32_t i = 0; i < count; i++)
            to[starts[digit][from[i] >> (32 + 8 * digit) & 255]++] = from[i];
    }
}

/*
 * The curve as a state machine that takes three bits of x and y at a time. A state says whether
 * the square is transposed (bit 0) and turned by half (bit 1). An entry is distance << 2 | state.
 */
static uint8_t hilbert_steps[4][8][8];

static void *fill_hilbert_steps(void *unused)
{
    for (unsigned entry = 0; entry < sizeof hilbert_steps; entry++) {
        unsigned state = entry >> 6;
        unsigned distance = 0;
        for (int bit = 2; bit >= 0; bit--) {
            unsigned x = (entry >> (state & 1 ? bit : bit + 3) ^ state >> 1) & 1;
            unsigned y = (entry >> (state & 1 ? bit + 3 : bit) ^ state >> 1) & 1;
            distance = distance << 2 | ((3 * x) ^ y);
            if (y == 0)
                state ^= 1 | x << 1;
        }
        hilbert_steps[entry >> 6][entry >> 3 & 7][entry & 7] = distance << 2 | state;
    }
    return unused;
}

static uint32_t hilbert_distance(uint32_t x, uint32_t y)
{
    uint32_t distance = 0;
    uint32_t step = 0;
    for (int shift = AXIS_BITS - 3; shift >= 0; shift -= 3) {
        step = hilbert_steps[step & 3][x >> shift & 7][y >> shift & 7];
        distance = distance << 6 | step >> 2;
    }
    return distance;
}

static struct pwr_rect finite_bounds(const struct source *source, uint32_t item)
{
    struct pwr_rect bounds = source->bounds(source->items, item);
    return (struct pwr_rect){
        pwr_clampf(bounds.left, -PWR_FAR, PWR_FAR), pwr_clampf(bounds.top, -PWR_FAR, PWR_FAR),
        pwr_clampf(bounds.right, -PWR_FAR, PWR_FAR), pwr_clampf(bounds.bottom, -PWR_FAR, PWR_FAR)};
}

/* Gives each entry a key within the square that holds them all. Entries are key << 32 | item. */
static void assign_keys(const struct source *source, uint64_t *entries, uint64_t *spare,
                        uint32_t count)
{
    /* Asking for bounds is slow, so the size waits in the key's place, and the centre in `spare`.
     */
    struct pwr_rect all = PWR_RECT_NOTHING;
    for (uint32_t i = 0; i < count; i++) {
        struct pwr_rect box = finite_bounds(source, (uint32_t)entries[i]);
        all = pwr_rect_join(all, box);
        struct pwr_point center = {(box.left + box.right) / 2, (box.top + box.bottom) / 2};
        union float_bits size = {pwr_maxf(box.right - box.left, box.bottom - box.top)};
        memcpy(&spare[i], &center, sizeof center);
        entries[i] = (uint64_t)size.bits << 32 | (uint32_t)entries[i];
    }
    const float last_cell = (1 << AXIS_BITS) - 1;
    float side = pwr_maxf(all.right - all.left, all.bottom - all.top);
    float scale = last_cell / pwr_maxf(side, 1 / PWR_FAR);

    for (uint32_t i = 0; i < count; i++) {
        struct pwr_point center;
        memcpy(&center, &spare[i], sizeof center);
        float x = pwr_clampf((center.x - all.left) * scale, 0, last_cell);
        float y = pwr_clampf((center.y - all.top) * scale, 0, last_cell);

        /* A large item would make every query visit the small ones that share its leaf. */
        float size = (union float_bits){.bits = entries[i] >> 32}.value;
        uint64_t size_class = (size > side / 256) + (size > side / 32) + (size > side / 4);
        uint64_t key = size_class << 2 * AXIS_BITS | hilbert_distance((uint32_t)x, (uint32_t)y);
        entries[i] = key << 32 | (uint32_t)entries[i];
    }
}

/*
 * One far or huge item squeezes all the others into a few cells, so a crowded cell is sorted again
 * on a grid of its own. The range of a float allows only so many rounds of that.
 */
static void sort_spatially(const struct source *source, uint64_t *entries, uint64_t *spare,
                           uint32_t count, int rounds)
{
    assign_keys(source, entries, spare, count);
    sort_entries(entries, spare, count);
    for (uint32_t start = 0, end = 0; start < count && rounds > 1; start = end) {
        while (end < count && entries[end] >> 32 == entries[start] >> 32)
            end++;
        if (end - start > 4 * FANOUT && end - start < count)
            sort_spatially(source, entries + start, spare, end - start, rounds - 1);
    }
}

static void sort_items(const struct source *source, uint32_t *items, uint32_t count,
                       uint64_t *entries)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, fill_hilbert_steps, NULL);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = i;
    sort_spatially(source, entries, entries + count, count, 8);
    for (uint32_t i = 0; i < count; i++)
        items[i] = (uint32_t)entries[i];
}

/* Visits the items as they lie in memory, since the leaves fit a cache where the items do not. */
static void fill_leaves(const struct source *source, const struct pwr_index *index,
                        struct pwr_rect *leaves, uint32_t *leaf_of)
{
    for (uint32_t i = 0; i < index->count; i++)
        leaf_of[index->items[i]] = i / FANOUT;
    for (uint32_t i = 0; i < parent_count(index->count); i++)
        leaves[i] = PWR_RECT_NOTHING;
    for (uint32_t item = 0; item < index->count; item++) {
        struct pwr_rect bounds = source->bounds(source->items, item);
        leaves[leaf_of[item]] = pwr_rect_join(leaves[leaf_of[item]], bounds);
    }
}

const struct pwr_index *pwr_index_build(void *memory, const void *items, uint32_t count,
                                        pwr_item_bounds *bounds)
{
    struct pwr_index *index = memory;
    *index = (struct pwr_index){.count = count, .items = (uint32_t *)(index + 1)};
    const struct source source = {items, bounds};
    g_autofree void *scratch = g_malloc(pwr_index_scratch_size(count));
    sort_items(&source, index->items, count, scratch);

    struct level level = {(struct pwr_rect *)(index->items + count), parent_count(count)};
    fill_leaves(&source, index, level.nodes, scratch);
    index->levels[index->level_count++] = level;
    while (level.count > 1) {
        struct pwr_rect *parents = level.nodes + level.count;
        for (uint32_t i = 0; i < level.count; i++)
            parents[i / FANOUT] =
                i % FANOUT ? pwr_rect_join(parents[i / FANOUT], level.nodes[i]) : level.nodes[i];
        level = (struct level){parents, parent_count(level.count)};
        index->levels[index->level_count++] = level;
    }
    return index;
}

const uint32_t *pwr_index_items(const struct pwr_index *index)
{
    return index->items;
}

struct pwr_rect pwr_index_bounds(const struct pwr_index *index)
{
    return index->levels[index->level_count - 1].nodes[0];
}

struct query {
    const struct pwr_index *index;
    struct pwr_rect area;
    pwr_item_list *found;
    int64_t steps; /* that are left */
};

static void collect(struct query *query, int level, uint32_t node)
{
    const struct pwr_index *index = query->index;
    if (level == 0 || pwr_rect_contains(query->area, index->levels[level].nodes[node])) {
        int64_t span = 1LL << FANOUT_BITS * (level + 1);
        uint32_t count = (uint32_t)MIN(MIN(span, query->steps), index->count - node * span);
        memcpy(pwr_array_extend(query->found, count), index->items + node * span,
               count * sizeof *index->items);
        query->steps -= count;
        return;
    }
    query->steps--;
    const struct level *below = &index->levels[level - 1];
    for (uint32_t child = node * FANOUT; child < MIN((node + 1) * FANOUT, below->count); child++)
        if (pwr_rect_touches(query->area, below->nodes[child]) && query->steps > 0)
            collect(query, level - 1, child);
}

static void sort_by_insertion(uint32_t *items, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        uint32_t item = items[i];
        uint32_t place = i;
        for (; place > 0 && items[place - 1] > item; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_bitset(uint32_t *items, uint32_t count, uint32_t first, uint32_t word_count)
{
    uint64_t *words = g_new0(uint64_t, word_count);
    for (uint32_t i = 0; i < count; i++)
        words[(items[i] - first) / 64] |= 1ULL << (items[i] - first) % 64;
    for (uint32_t word = 0; word < word_count; word++)
        for (uint64_t bits = words[word]; bits; bits &= bits - 1)
            *items++ = first + word * 64 + __builtin_ctzll(bits);
    g_free(words);
}

static void sort_by_radix(uint32_t *items, uint32_t count)
{
    g_autofree uint64_t *entries = g_malloc(pwr_index_scratch_size(count));
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (uint64_t)items[i] << 32;
    sort_entries(entries, entries + count, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = entries[i] >> 32;
}

static void sort_found(uint32_t *items, uint32_t count)
{
    if (count <= SHORT_SORT) {
        sort_by_insertion(items, count);
        return;
    }
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    for (uint32_t i = 0; i < count; i++) {
        first = MIN(first, items[i]);
        last = MAX(last, items[i]);
    }
    uint32_t word_count = (last - first) / 64 + 1;
    if (word_count / 8 <= count)
        sort_by_bitset(items, count, first, word_count);
    else
        sort_by_radix(items, count);
}

int64_t pwr_index_query_limited(const struct pwr_index *index, struct pwr_rect area,
                                pwr_item_list *found, int64_t steps)
{
    struct query query = {index, area, found, steps};
    unsigned start = found->count;
    if (pwr_rect_touches(area, pwr_index_bounds(index)) && steps > 0)
        collect(&query, index->level_count - 1, 0);
    if (found->count > start)
        sort_found(found->items + start, found->count - start);
    return steps - query.steps;
}

void pwr_index_query(const struct pwr_index *index, struct pwr_rect area, pwr_item_list *found)
{
    pwr_index_query_limited(index, area, found, INT64_MAX);
}
