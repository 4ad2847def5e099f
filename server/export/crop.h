/* The scale and the rect of a picture, as people type them on a command line or in an address. */
#pragma once

#include "codec/scene/view.h"

struct pwr_crop {
    double scale;
    bool has_rect; /* or else the whole scene */
    struct pwr_scene_rect rect;
};

/* Either may be NULL, for its default. `rect` is X,Y,W,H. */
bool pwr_crop_parse(struct pwr_crop *crop, const char *scale, const char *rect,
                    struct pwr_error *error);

bool pwr_crop_view(const struct pwr_crop *crop, const struct pwr_scene *scene,
                   struct pwr_view *view, struct pwr_error *error);
