/*
 * The shape of the implicit tree over a chunk's items. A leaf summarizes a run of items, and each
 * node above it a run of nodes. The nodes lie in one array, level by level from the leaves up.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#define PWR_MAX_CHUNK_ITEMS (1U << 23)

#define PWR_LEAF_BITS 6
#define PWR_LEAF_ITEMS (1U << PWR_LEAF_BITS)
#define PWR_FAN_OUT_BITS 3
#define PWR_MAX_TREE_LEVELS 7

_Static_assert(PWR_LEAF_ITEMS << PWR_FAN_OUT_BITS * (PWR_MAX_TREE_LEVELS - 1) >=
                   PWR_MAX_CHUNK_ITEMS,
               "the largest chunk has one root");

struct pwr_chunk_tree {
    uint32_t item_count;
    uint32_t level_count;                     /* 0 without items */
    uint32_t starts[PWR_MAX_TREE_LEVELS + 1]; /* of each level's nodes, and then their end */
};

struct pwr_chunk_node {
    uint32_t level, index;
};

struct pwr_chunk_range {
    uint32_t first, end;
};

static inline struct pwr_chunk_tree pwr_chunk_tree_make(uint32_t item_count)
{
    struct pwr_chunk_tree tree = {.item_count = item_count};
    for (uint32_t width = item_count, bits = PWR_LEAF_BITS; width > (tree.level_count > 0);
         bits = PWR_FAN_OUT_BITS) {
        width = ((width - 1) >> bits) + 1;
        tree.starts[tree.level_count + 1] = tree.starts[tree.level_count] + width;
        tree.level_count++;
    }
    return tree;
}

static inline uint32_t pwr_chunk_tree_node_count(const struct pwr_chunk_tree *tree)
{
    return tree->starts[tree->level_count];
}

static inline uint32_t pwr_chunk_tree_width(const struct pwr_chunk_tree *tree, uint32_t level)
{
    return tree->starts[level + 1] - tree->starts[level];
}

/* Only for a tree that has items. */
static inline struct pwr_chunk_node pwr_chunk_tree_root(const struct pwr_chunk_tree *tree)
{
    return (struct pwr_chunk_node){tree->level_count - 1, 0};
}

/* Its place in the array of nodes. */
static inline uint32_t pwr_chunk_tree_slot(const struct pwr_chunk_tree *tree,
                                           struct pwr_chunk_node node)
{
    return tree->starts[node.level] + node.index;
}

static inline struct pwr_chunk_range pwr_chunk_tree_items(const struct pwr_chunk_tree *tree,
                                                          struct pwr_chunk_node node)
{
    uint32_t bits = PWR_LEAF_BITS + PWR_FAN_OUT_BITS * node.level;
    return (struct pwr_chunk_range){node.index << bits,
                                    MIN((node.index + 1) << bits, tree->item_count)};
}

/* Their indices on the level below. Not for a leaf. */
static inline struct pwr_chunk_range pwr_chunk_tree_children(const struct pwr_chunk_tree *tree,
                                                             struct pwr_chunk_node node)
{
    return (struct pwr_chunk_range){
        node.index << PWR_FAN_OUT_BITS,
        MIN((node.index + 1) << PWR_FAN_OUT_BITS, pwr_chunk_tree_width(tree, node.level - 1))};
}
