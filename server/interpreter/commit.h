/* Validates what a producer says about layers, and makes scenes of it. */
#pragma once

#include "codec/scene/scene.h"
#include "server/interpreter/resource_table.h"

/* `before` is the same producer's last scene, or NULL. */
struct pwr_scene *pwr_scene_of_commit(const struct pwr_resource_table *resources,
                                      const Pwr__Commit *commit, const struct pwr_scene *before,
                                      struct pwr_error *error);

/* A scene of one layer that holds the records of a rendered image, and has room for any window. */
struct pwr_scene *pwr_scene_of_records(const struct pwr_resource_table *resources,
                                       const Pwr__RenderedImage *rendered, struct pwr_error *error);

struct pwr_scene_cost {
    size_t bytes;         /* about what is charged for the scene and for all that it uses */
    size_t working_bytes; /* the most that any part of it takes besides, while it arrives */
};

/* It visits every record. */
struct pwr_scene_cost pwr_scene_measure(const struct pwr_scene *scene);
