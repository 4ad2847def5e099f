/* Builds a ViewUpdate in memory that is reused for the next one. */
#pragma once

#include "codec/protocol/message.h"
#include "server/tiles/store.h"

struct pwr_update {
    Pwr__ViewUpdate message;
    Pwr__Frame frame;
    Pwr__SceneLayout layout;
    Pwr__Hit hit;
    Pwr__ViewStats stats;
    size_t tile_bytes; /* with a guess for the masks */

    GArray *released, *released_masks; /* ids, which callers append */
    GArray *tiles, *changes;
    GPtrArray *data;    /* the GBytes of the tiles and of the masks */
    GPtrArray *objects; /* counted ones that the message points into, which callers append */
    GPtrArray *memory;  /* whatever else the message points to */
    const struct pwr_contents *contents; /* whose strings the message borrows */
};

struct pwr_update *pwr_update_create(void);
void pwr_update_destroy(struct pwr_update *update);

void pwr_update_begin(struct pwr_update *update);

/* Returns `memory`, and frees it when the next update begins. */
void *pwr_update_own(struct pwr_update *update, void *memory);

/* A form without a base stands alone. */
void pwr_update_add_tile(struct pwr_update *update, uint32_t id, struct pwr_delta form);

/* Takes over the reference to `batch`. */
void pwr_update_set_masks(struct pwr_update *update, GBytes *batch);
void pwr_update_set_hit(struct pwr_update *update, const Pwr__Hit *hit);

/* The update must own `change`, which may borrow from `contents`. */
void pwr_update_set_contents(struct pwr_update *update, Pwr__ContentsChange *change,
                             const struct pwr_contents *contents);

/* Each of these gives the update a frame. `quad` needs no place; NULL removes the cell's quad. */
void pwr_update_set_quad(struct pwr_update *update, const struct pwr_cell *cell,
                         const Pwr__Quad *quad);
void pwr_update_set_layout(struct pwr_update *update, const struct pwr_scene *scene);

/* Links the parts into `update->message`. */
void pwr_update_end(struct pwr_update *update);
