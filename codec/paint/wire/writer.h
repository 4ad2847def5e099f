/*
 * Paint ops to bytes. The writer checks no values: that is the reader's job, on arrival. One thread
 * at a time.
 */
#pragma once

#include "codec/paint/model/op.h"

/* The producer's caches. None of these may call back into the same writer. */
struct pwr_writer_callbacks {
    /*
     * The paint cache: says how a PATH or a BLOB of about `size` bytes travels, and sets `id` if it
     * is CACHED or STORED. If this is NULL, all are UNCACHED.
     */
    enum pwr_inline_state (*cache)(void *user, enum pwr_entry_kind kind, const void *object,
                                   size_t size, uint32_t *id);

    /*
     * The transfer cache: makes sure that the server has an IMAGE, a SHADER, an ANIMATION or
     * MEMORY, and returns its id. To fail, it sets `error`. For a SHADER, 0 means "write it in the
     * op".
     */
    uint32_t (*transfer)(void *user, enum pwr_entry_kind kind, const void *object,
                         struct pwr_error *error);

    /* Makes sure that the server has the run's glyphs, and returns the id of their typeface. */
    uint32_t (*typeface)(void *user, const struct pwr_glyph_run *run, struct pwr_error *error);

    /* Takes whole ops, in order. The bytes are the writer's again once this returns. */
    bool (*flush)(void *user, const uint8_t *bytes, size_t size, struct pwr_error *error);
};

/* What an id in the ops names. */
enum pwr_reference_kind {
    PWR_REFERENCE_RECORD,
    PWR_REFERENCE_ENTRY,
    PWR_REFERENCE_TYPEFACE,
};

struct pwr_writer_params {
    const struct pwr_writer_callbacks *callbacks;
    void *user;
    size_t flush_size; /* ops are handed over once this many bytes wait; 0 for only on request */

    /*
     * May be NULL. Gets a uint32_t for each such id: its byte offset in the ops that wait, plus its
     * kind. The `flush` callback empties it.
     */
    GArray *references;
};

struct pwr_writer;

struct pwr_writer *pwr_writer_create(const struct pwr_writer_params *params);
void pwr_writer_destroy(struct pwr_writer *writer);

/* Records are written as the ids in their links. After a failure, every call fails the same way. */
bool pwr_writer_write(struct pwr_writer *writer, const struct pwr_op *op, struct pwr_error *error);
/* The same for whole ops that another writer has made, and that use no ids. */
bool pwr_writer_append(struct pwr_writer *writer, const void *ops, size_t size,
                       struct pwr_error *error);
bool pwr_writer_flush(struct pwr_writer *writer, struct pwr_error *error);

/* Appends a transfer cache entry. Entries name no others, so it is a gradient or a colour. */
void pwr_write_shader(GByteArray *bytes, const struct pwr_shader *shader);

/* Appends one glyph. Any number of them, one after another, are read by pwr_read_glyphs. */
void pwr_write_glyph(GByteArray *bytes, uint16_t id, const struct pwr_glyph *glyph);
