/* A scene as a compact recording: only what its last commit still uses. Any thread. */
#pragma once

#include <stdio.h>

#include "codec/protocol/limits.h"
#include "codec/scene/scene.h"

struct pwr_scene_file_params {
    const struct pwr_limits *limits;

    /* Called between slices of work. To stop, it sets `error` and returns false. */
    bool (*keep_going)(void *user, struct pwr_error *error);
    void *user;
};

/* The scene is one that a session made. Rendered and imported images are written as pixels. */
bool pwr_scene_file_write(const struct pwr_scene_file_params *params, const struct pwr_scene *scene,
                          FILE *file, struct pwr_error *error);

/* Validates the file like any producer's commands, and charges `budget` for the scene. */
const struct pwr_scene *pwr_scene_file_read(const struct pwr_scene_file_params *params,
                                            GBytes *file, struct pwr_budget *budget,
                                            struct pwr_error *error);
