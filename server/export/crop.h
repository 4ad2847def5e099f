/* The scale and the rect of a picture, as people type them on a command line or in an address. */
#pragma once

#include "codec/scene/view.h"

struct pwr_crop {
    struct pwr_scale scale;
    bool has_rect; /* or else the whole scene */
    struct pwr_scene_rect rect;
};

/* Any may be NULL, for its default. */
struct pwr_crop_text {
    const char *scale; /* S or SXxSY */
    const char *pixel_ratio;
    const char *rect; /* X,Y,W,H */
};

bool pwr_crop_parse(struct pwr_crop *crop, const struct pwr_crop_text *text,
                    struct pwr_error *error);

bool pwr_crop_view(const struct pwr_crop *crop, const struct pwr_scene *scene,
                   struct pwr_view *view, struct pwr_error *error);
