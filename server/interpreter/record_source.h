/*
 * What a record was made from: its ops as they arrived, and the objects that their ids meant. With
 * it, a live scene can be written out again after its producer and its ids are gone.
 */
#pragma once

#include "codec/paint/wire/reader.h"

/* A counted object. One thread at a time fills it; it is immutable once its record has it. */
struct pwr_record_source;

struct pwr_record_source *pwr_record_source_create(struct pwr_budget *budget,
                                                   struct pwr_error *error);

bool pwr_record_source_add_ops(struct pwr_record_source *source, const uint8_t *ops, size_t size,
                               struct pwr_error *error);

/* Retains `object`. Fails if the id has meant another object in the same record. */
bool pwr_record_source_bind(struct pwr_record_source *source, enum pwr_entry_kind kind, uint32_t id,
                            const void *object, struct pwr_error *error);

/* Where the record stood among its producer's. Whatever it names has ended before it. */
struct pwr_record_place {
    uint32_t id;
    uint32_t ended; /* how many records had ended before */
};

void pwr_record_source_end(struct pwr_record_source *source, struct pwr_record_place place);
struct pwr_record_place pwr_record_source_place(const struct pwr_record_source *source);

/*
 * Appends the records that its ops and their animations name, borrowed. It skips whatever is in the
 * set `seen`, and adds the rest to that.
 */
void pwr_record_source_list_records(const struct pwr_record_source *source, GHashTable *seen,
                                    GPtrArray *records);

/* The longest chain of records below it, drawn or not. Releasing it recurses that deep. */
uint32_t pwr_record_source_depth(const struct pwr_record_source *source);

/* Reads the ops again. The records that they link to have sources too. */
bool pwr_record_source_visit(const struct pwr_record_source *source,
                             const struct pwr_limits *limits, pwr_op_visitor *visit, void *user,
                             struct pwr_error *error);
