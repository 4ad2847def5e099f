/* Seeded random scenes that use every op and every effect. Any failure fails the test. */
#pragma once

#include "codec/paint/model/op_layout.h"

#include "codec/paint/builder/record_builder.h"
#include "tests/support/codec/random_parts.h"

struct random_ops_params {
    uint32_t seed;
    uint32_t count;   /* of ops, before the restores that close the scene */
    float extent;     /* of the square that most draws touch */
    unsigned without; /* of enum random_feature */
};

struct random_ops {
    struct pwr_op *ops; /* with their saves balanced */
    size_t count;
    struct random_source source; /* owns what the ops point to */
};

struct random_ops *random_ops_create(const struct random_ops_params *params);
void random_ops_destroy(struct random_ops *ops);
typedef struct random_ops random_ops;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(random_ops, random_ops_destroy)

/* `limits` and `budget` may be NULL. */
struct pwr_record *try_record(const struct pwr_op *ops, size_t count,
                              const struct pwr_limits *limits, struct pwr_budget *budget,
                              struct pwr_error *error);

/* The same, for ops that must be accepted. */
struct pwr_record *make_record(const struct pwr_op *ops, size_t count);

/* Expands to an array of ops and its length. */
#define OPS(...)                                                                                   \
    (struct pwr_op[]){__VA_ARGS__}, sizeof((struct pwr_op[]){__VA_ARGS__}) / sizeof(struct pwr_op)

static inline bool op_has_paint(enum pwr_op_type type)
{
    return pwr_op_layouts[type].fields[0].kind == PWR_FIELD_PAINT;
}
