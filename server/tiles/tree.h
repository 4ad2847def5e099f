/*
 * A commit as the compositor holds it: a scene whose layers are tied to their tiling sets. A
 * counted object, released on the service thread only.
 */
#pragma once

#include "server/tiles/tiling.h"

struct pwr_tree_layer {
    struct pwr_tiling_set *tiling_set;
    uint64_t version;      /* the serial at which its content last changed */
    uint64_t append_since; /* since this serial, records have only been added to it */
    struct pwr_rect opaque;

    /* Between pwr_tree_compare and pwr_tree_inherit_tilings. */
    const struct pwr_tree_layer *previous; /* NULL for a new layer */
    bool changed;
    struct pwr_damage *damage; /* NULL if it is all damaged */
};

struct pwr_tree {
    struct pwr_object object;
    const struct pwr_scene *scene;
    struct pwr_task_namespace *tasks;
    uint64_t serial;
    uint32_t commit;
    int64_t arrived_at;
    uint64_t layout; /* the serial at which a layer last moved, or changed what it hides */
    bool undecoded;  /* some of its images were not decoded when it arrived */
    struct pwr_tree_layer layers[];
};

/* A large scene is freed by a task in `tasks`. */
struct pwr_tree *pwr_tree_create(const struct pwr_scene *scene, uint64_t serial, uint32_t commit,
                                 struct pwr_task_namespace *tasks);

/*
 * The slow half of replacing `previous`, which may be NULL; for a running `task`. Unless it
 * is to `find_damage`, a layer that changed at all counts as wholly damaged.
 */
void pwr_tree_compare(struct pwr_tree *tree, const struct pwr_tree *previous, bool find_damage,
                      struct pwr_task *task);

/* The other half: inherits the tiling sets and invalidates their tiles. */
void pwr_tree_inherit_tilings(struct pwr_tree *tree, const struct pwr_tree *previous);
