/*
 * Paint ops to a record. The builder trusts an op's values, as the reader gives them, and checks
 * what spans ops: balanced saves, nesting, work and memory. One thread at a time.
 */
#pragma once

#include "codec/paint/model/op.h"
#include "codec/protocol/limits.h"

struct pwr_record_builder;

/* Borrows `limits`; NULL means the defaults. `budget` pays for the record, and may be NULL. */
struct pwr_record_builder *pwr_record_builder_create(const struct pwr_limits *limits,
                                                     struct pwr_budget *budget);
void pwr_record_builder_destroy(struct pwr_record_builder *builder);

/* Copies or retains what it needs of `op`. After a failure, every call fails the same way. */
bool pwr_record_builder_add(struct pwr_record_builder *builder, const struct pwr_op *op,
                            struct pwr_error *error);

/* Returns the record, or NULL if a save is still open. Either way it destroys the builder. */
struct pwr_record *pwr_record_builder_finish(struct pwr_record_builder *builder,
                                             struct pwr_error *error);
