/*
 * Bytes to paint ops. This is where input is validated: what comes out meets every rule in the
 * headers of this folder. One thread at a time.
 */
#pragma once

#include "codec/paint/builder/record_builder.h"

/* The server's caches. */
struct pwr_reader_callbacks {
    /*
     * Returns the object, borrowed until the next callback, or NULL. Unless it sets `error`, NULL
     * is reported as an unknown id.
     */
    const void *(*find)(void *user, enum pwr_entry_kind kind, uint32_t id, struct pwr_error *error);

    /* Adds a PATH or a BLOB to the paint cache, which retains it. It is charged already. */
    bool (*store)(void *user, enum pwr_entry_kind kind, uint32_t id, const void *object,
                  struct pwr_error *error);
};

struct pwr_reader_params {
    const struct pwr_reader_callbacks *callbacks;
    void *user;
    const struct pwr_limits *limits; /* borrowed */
    struct pwr_budget *budget;       /* pays for the objects that it makes; may be NULL */
    uint32_t record_id;              /* for errors */
};

/* Reads one record, whose ops may come in any number of buffers. */
struct pwr_reader;

struct pwr_reader *pwr_reader_create(const struct pwr_reader_params *params);
void pwr_reader_destroy(struct pwr_reader *reader);

/* The op and what it points to last until this returns. To fail, it sets `error`. */
typedef bool pwr_op_visitor(void *user, const struct pwr_op *op, struct pwr_error *error);

/*
 * Reads a buffer of whole ops, with any alignment. An error, the visitor's too, gets the op's name,
 * the record's id and the op's offset in the record. After one, every call fails the same way.
 */
bool pwr_reader_visit(struct pwr_reader *reader, const uint8_t *bytes, size_t size,
                      pwr_op_visitor *visit, void *user, struct pwr_error *error);

/* The same, adding each op to `builder`. */
bool pwr_reader_read(struct pwr_reader *reader, const uint8_t *bytes, size_t size,
                     struct pwr_record_builder *builder, struct pwr_error *error);

/* A transfer cache entry, as writer.h makes it, charged to `budget`. */
struct pwr_shader *pwr_read_shader(const uint8_t *bytes, size_t size,
                                   const struct pwr_limits *limits, struct pwr_budget *budget,
                                   struct pwr_error *error);

/* The same for chunks, whose bytes are in their objects. These are indexed, for the raster. */
struct pwr_points *pwr_read_points(const uint8_t *bytes, size_t size,
                                   const struct pwr_limits *limits, struct pwr_budget *budget,
                                   struct pwr_error *error);
struct pwr_series_chunk *pwr_read_samples(const uint8_t *bytes, size_t size,
                                          const struct pwr_limits *limits,
                                          struct pwr_budget *budget, struct pwr_error *error);

/* Adds glyphs to `typeface`. One that it has already is an error. */
bool pwr_read_glyphs(struct pwr_typeface *typeface, const uint8_t *bytes, size_t size,
                     const struct pwr_limits *limits, struct pwr_budget *budget,
                     struct pwr_error *error);
