/*
 * Decodes images as tasks: the only place that starts such a task. The tile manager, an export and
 * a producer's ingest each have a set, so that each can cancel its own. Service thread only.
 */
#pragma once

#include "codec/paint/model/image.h"
#include "codec/scene/scale.h"
#include "server/tasks/memory_wait.h"
#include "server/tiles/tree.h"

/* A counted object, which its tasks keep alive. */
struct pwr_image_decodes;

/* `did_decode`, which may be NULL, is called after each decode, whether it worked or not. */
struct pwr_image_decodes *pwr_image_decodes_create(struct pwr_task_namespace *tasks,
                                                   void (*did_decode)(void *user), void *user);

/* Before any starts: its decodes will wait for memory, and pass `reclaim` the same `user`. */
void pwr_image_decodes_wait_for_memory(struct pwr_image_decodes *decodes,
                                       pwr_reclaim_callback *reclaim);

/* Cancels the decodes that have not begun, stops the callback, and releases it. Accepts NULL. */
void pwr_image_decodes_close(struct pwr_image_decodes *decodes);

/* Starts the decode, or raises its priority. If it fails, the image's `failure` says why. */
struct pwr_task *pwr_image_decodes_start(struct pwr_image_decodes *decodes,
                                         const struct pwr_image *image,
                                         enum pwr_task_category category, uint32_t priority);
bool pwr_image_decodes_is_running(const struct pwr_image_decodes *decodes,
                                  const struct pwr_image *image);

/*
 * The undecoded images that one tile may show, borrowed from the layer, or NULL if there are none.
 * It skips those that have failed in `decodes`. That may be NULL, and any thread may then call it.
 */
GPtrArray *pwr_image_decodes_find(const struct pwr_image_decodes *decodes,
                                  const struct pwr_layer *layer, struct pwr_scale scale,
                                  int32_t column, int32_t row);

/* Any thread. */
bool pwr_layer_has_undecoded(const struct pwr_layer *layer);

/* True if a tile that someone is looking at should not wait for it. */
bool pwr_image_is_slow(const struct pwr_image *image);
