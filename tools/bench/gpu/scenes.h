/* The tile benchmark's scenes, each of one kind of draw. */
#pragma once

#include "codec/paint/model/record.h"

#define SCENE_COUNT 6

struct painter;

struct scene {
    const char *name;
    void (*draw)(struct painter *painter);
    int draws_per_tile;
};

extern const struct scene scenes[SCENE_COUNT];

/* Covers a square of `side` tiles. The caller releases it. */
struct pwr_record *scene_record(const struct scene *scene, int32_t side);
