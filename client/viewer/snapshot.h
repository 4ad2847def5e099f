/*
 * Takes one picture of a session as a viewer, a band at a time, so that memory follows the
 * picture's width. The caller carries its requests and updates. One thread at a time.
 */
#pragma once

#include "codec/protocol/viewing.pb-c.h"
#include "codec/scene/view.h"

struct pwr_snapshot_subject {
    const struct pwr_view *view;   /* of the whole picture */
    const struct pwr_scene *scene; /* its layout and its axes */
    uint32_t background;           /* as a pixel */
};

struct pwr_snapshot_params {
    struct pwr_scale scale;
    const struct pwr_scene_rect *rect; /* copied; NULL for the whole scene */
    const char *hide, *show;           /* borrowed; as for pwr_layer_choices_parse */
    bool lossless;

    /* Called once, before the rows, when the picture's size is known. */
    bool (*begin)(void *user, const struct pwr_snapshot_subject *subject, struct pwr_error *error);
    bool (*write_row)(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error);
    void *user;
};

struct pwr_snapshot;

struct pwr_snapshot *pwr_snapshot_create(const struct pwr_snapshot_params *params);
void pwr_snapshot_destroy(struct pwr_snapshot *snapshot);

/* What to send: once at the start, and once after each update. Lasts until the next call. */
const Pwr__ViewRequest *pwr_snapshot_request(struct pwr_snapshot *snapshot);

bool pwr_snapshot_apply(struct pwr_snapshot *snapshot, const Pwr__ViewUpdate *update,
                        struct pwr_error *error);

/* True once the last row is written. */
bool pwr_snapshot_is_done(const struct pwr_snapshot *snapshot);
