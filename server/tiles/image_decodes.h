/* One session's image decodes, each a task that is started once. Service thread only. */
#pragma once

#include "server/tiles/engine.h"
#include "server/tiles/tree.h"

/* A counted object, which its tasks keep alive. */
struct pwr_image_decodes;

/* `decoded` is called after each decode, whether it worked or not. */
struct pwr_image_decodes *pwr_image_decodes_create(struct pwr_task_namespace *tasks,
                                                   void (*decoded)(void *user), void *user);

/* Cancels the decodes that have not begun, stops the callback, and releases it. */
void pwr_image_decodes_close(struct pwr_image_decodes *decodes);

/* The images that the cell still waits for, or NULL. One that failed is left out of the picture. */
GPtrArray *pwr_image_decodes_find(const struct pwr_image_decodes *decodes,
                                  const struct pwr_tree *tree, size_t layer,
                                  const struct pwr_cell *cell);

/* Starts the decode, or hurries it if it has been started with less urgency. */
struct pwr_task *pwr_image_decodes_start(struct pwr_image_decodes *decodes,
                                         const struct pwr_image *image,
                                         enum pwr_task_category category, uint32_t priority);

/* True if a tile that someone is looking at should not wait for it. */
bool pwr_image_is_slow(const struct pwr_image *image);
