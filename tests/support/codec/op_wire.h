/* A writer joined to a reader, with plain tables for caches. An object's id is its serial. */
#pragma once

#include "codec/paint/wire/reader.h"
#include "codec/paint/wire/writer.h"

#define OP_WIRE_RECORD_ID 77

struct op_wire {
    GByteArray *bytes; /* all that has been written */
    struct pwr_limits limits;
    struct pwr_budget *budget; /* the reader's; may be NULL */
    bool cached; /* paths, blobs and gradients go through the caches, not in every op */
    GHashTable *sent, *entries;
};

typedef struct op_wire op_wire;
op_wire *op_wire_create(void);
void op_wire_destroy(op_wire *wire);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(op_wire, op_wire_destroy)

/* Lets the reader find the object, which is how records get there. Returns its id. */
uint32_t op_wire_add(op_wire *wire, const void *object);

/* A failure fails the test. */
void op_wire_write(op_wire *wire, const struct pwr_op *ops, size_t count);

struct pwr_reader *op_wire_create_reader(op_wire *wire);

/* Both read all of `bytes`. */
bool op_wire_visit(op_wire *wire, pwr_op_visitor *visit, void *user, struct pwr_error *error);
struct pwr_record *op_wire_read(op_wire *wire, struct pwr_error *error);
