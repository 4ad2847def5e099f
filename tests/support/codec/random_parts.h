/* Seeded random values and objects that paint ops are made of. random_ops.h puts them together. */
#pragma once

#include "codec/paint/model/op.h"

/* What a test can leave out, where its property does not hold for it. */
enum random_feature {
    RANDOM_DITHER = 1 << 0,
    RANDOM_BLURS = 1 << 1,        /* mask blurs, shadows and the blur filter */
    RANDOM_FILTERS = 1 << 2,      /* image filters on draws and layers */
    RANDOM_BACKDROPS = 1 << 3,    /* backdrop filters */
    RANDOM_HARD_EDGES = 1 << 4,   /* aliasing, nearest texels, hard stops, meshes, steep effects */
    RANDOM_RECORDS = 1 << 5,      /* nested records, whose ids only op_wire.h knows */
    RANDOM_SCREEN_UNITS = 1 << 6, /* and pinned groups, zoom ranges, densities and series */
};

struct random_source {
    GRand *numbers;
    float extent;       /* geometry lies around the square from the origin to this */
    unsigned without;   /* of enum random_feature */
    GPtrArray *objects; /* owns all that has been made */
    GPtrArray *records; /* finished ones, which shaders, filters and ops may name */
};

bool random_allows(const struct random_source *source, enum random_feature feature);
bool random_one_in(struct random_source *source, int count);
uint32_t random_below(struct random_source *source, uint32_t end);
float random_between(struct random_source *source, float low, float high);

/* The source takes over the reference. Returns the object. */
void *random_keep(struct random_source *source, void *object);

/* Zeroed, and owned by the source. */
struct pwr_memory *random_memory(struct random_source *source, size_t size);

struct pwr_point random_point(struct random_source *source);
struct pwr_rect random_rect(struct random_source *source);
struct pwr_rrect random_rrect(struct random_source *source, struct pwr_rect rect);
struct pwr_matrix random_matrix(struct random_source *source);
struct pwr_sampling random_sampling(struct random_source *source);
enum pwr_blend_mode random_blend_mode(struct random_source *source);
struct pwr_color random_color(struct random_source *source);
struct pwr_paint random_paint(struct random_source *source);

/* A link's id is the record's serial. There must be a record. */
struct pwr_record_link random_record(struct random_source *source);

const struct pwr_path *random_path(struct random_source *source, struct pwr_rect within,
                                   enum pwr_fill_rule rule);
const struct pwr_image *random_image(struct random_source *source); /* decoded */
const struct pwr_shader *random_shader(struct random_source *source);
const struct pwr_text_blob *random_blob(struct random_source *source);

/* NULL, which is the source, at depth 0. */
const struct pwr_image_filter *random_filter(struct random_source *source, int depth);
