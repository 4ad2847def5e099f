/* Sends scenes through one producer, and remembers which display lists the server has. */
#pragma once

#include "client/canvas/display_list.h"
#include "client/producer/producer.h"
#include "codec/axes/axes.h"

struct pwr_frozen_layer {
    struct pwr_commit_layer placement; /* without records */
    GPtrArray *lists;
};

/* What one commit shows. Counted and immutable; its serial orders it among the others. */
struct pwr_frozen_scene {
    struct pwr_object object;
    struct pwr_commit fields; /* without layers or axes */
    struct pwr_axes axes;
    size_t layer_count;
    struct pwr_frozen_layer layers[]; /* back to front */
};

/* Retains what `fields` points to. The caller fills in the layers. */
struct pwr_frozen_scene *pwr_frozen_scene_create(const struct pwr_commit *fields,
                                                 size_t layer_count);

/* One thread at a time. */
struct pwr_sender {
    struct pwr_producer *producer; /* borrowed */
    GHashTable *records;           /* from each list, which it retains, to its id */
    GPtrArray *bundles;            /* sent since the last collection, and held by `records` */
};

void pwr_sender_init(struct pwr_sender *sender, struct pwr_producer *producer);
/* Accepts a zeroed one. */
void pwr_sender_finish(struct pwr_sender *sender);

/* Returns the id of the list's record, which it sends unless the server has it. */
uint32_t pwr_sender_send_list(struct pwr_sender *sender, const struct pwr_display_list *list);

/* Does not wait for the server. */
bool pwr_sender_commit(struct pwr_sender *sender, const struct pwr_frozen_scene *scene,
                       struct pwr_error *error);

/* Deletes the records whose lists nobody else holds, and those that are now in bundles. */
void pwr_sender_collect(struct pwr_sender *sender);
