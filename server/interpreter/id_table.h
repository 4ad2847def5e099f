/* Counted objects by the ids that a producer gave them. One thread at a time. */
#pragma once

#include <glib.h>

#include "codec/paint/model/op.h"

struct pwr_id_table {
    const char *noun; /* static; for messages */
    GHashTable *objects;
    uint32_t last_id;
};

/* A GHashTable whose keys are ids in pointers. A client cannot choose ids that collide in it. */
GHashTable *pwr_id_hash_table_create(GDestroyNotify destroy_value);

void pwr_id_table_init(struct pwr_id_table *table, const char *noun);
void pwr_id_table_finish(struct pwr_id_table *table);

/* Ids must rise, so that none is ever used twice. */
bool pwr_id_table_claim(struct pwr_id_table *table, uint32_t id, struct pwr_error *error);

/* Takes over the caller's reference. */
void pwr_id_table_insert(struct pwr_id_table *table, uint32_t id, const void *object);

/* The object is borrowed. The first returns NULL quietly, the second with an error. */
void *pwr_id_table_peek(const struct pwr_id_table *table, uint32_t id);
void *pwr_id_table_find(const struct pwr_id_table *table, uint32_t id, struct pwr_error *error);

bool pwr_id_table_delete(struct pwr_id_table *table, uint32_t id, struct pwr_error *error);
