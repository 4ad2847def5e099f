/*
 * The ops of one record, kept so that any connection can send them, and send them again. An op that
 * names nothing is kept as its bytes. One that names an image, a typeface or another list is kept
 * as a value, since each connection has its own ids for those.
 *
 * Counted. One thread writes it, and once it is sealed any may read it.
 */
#pragma once

#include "codec/base/array.h"
#include "codec/paint/wire/writer.h"

struct pwr_display_item {
    void *data;  /* whole ops as bytes, or one struct pwr_op */
    size_t size; /* of the bytes; 0 for a struct */

    /* What the op's DrawRecord or record shader stands for; or NULL. */
    const struct pwr_display_list *nested;
};

struct pwr_display_list {
    struct pwr_object object;
    PWR_ARRAY(struct pwr_display_item) items;
    GPtrArray *objects;        /* counted ones that the items point to */
    struct pwr_writer *writer; /* until it is sealed */
    uint32_t depth;            /* of the lists inside it */
    uint32_t level;            /* above 0, it only bundles a canvas's lists of the level below */
    bool blends;               /* some op does more than paint over what is there */
};

struct pwr_display_list *pwr_display_list_create(void);

/* Borrows `op`, which names nothing. A path is copied. */
void pwr_display_list_write(struct pwr_display_list *list, const struct pwr_op *op);

/* Copies `op`, and retains its paint's effects, `object` and `nested`. Those two may be NULL. */
void pwr_display_list_keep(struct pwr_display_list *list, const struct pwr_op *op,
                           const void *object, const struct pwr_display_list *nested);

void pwr_display_list_seal(struct pwr_display_list *list);
