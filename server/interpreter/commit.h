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

/* About what is charged for the scene and for all that it uses. It visits every record. */
size_t pwr_scene_bytes(const struct pwr_scene *scene);
