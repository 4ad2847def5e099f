/*
 * The passes of one tile, or of one slice of a heavy tile, with all that they need to run later.
 * A stream fills a job; then the queue's threads have it, one after the other.
 *
 * Its dispatches are numbered by level: a dispatch depends only on those of lower levels, so a
 * batch can shade one level of all its jobs at once.
 */
#pragma once

#include <glib.h>

#include "raster/pass/pass.h"

/* Bytes of each kind of memory: what a job takes, or what a batch has. */
struct pwr_batch_sizes {
    size_t staged;   /* uploaded for this batch alone */
    size_t scratch;  /* targets and slots */
    size_t readback; /* packed strips and bodies */
    size_t resident; /* immutable buffers */
};

/* Every piece of staged or scratch memory starts on a multiple of this, for whole transactions. */
#define PWR_JOB_ALIGNMENT 128

static inline size_t pwr_job_align(size_t bytes)
{
    return (bytes + PWR_JOB_ALIGNMENT - 1) / PWR_JOB_ALIGNMENT * PWR_JOB_ALIGNMENT;
}

struct pwr_job_buffer {
    struct pwr_buffer *buffer; /* retained */
    size_t resident_size;      /* the bytes that must be resident; 0 if it lives in scratch */
    size_t strips;             /* its size in scratch */
    bool uploaded;             /* in scratch, starting from the host's contents */
    bool read_back;
    struct pwr_irect area;      /* the blocks to read back, or empty for all */
    uint32_t drawn_by, used_by; /* the levels after the last write, and after the last use */

    uint32_t address, before; /* set by the batch: where it is, and where the host's copy is */
};

struct pwr_job_pass {
    struct pwr_pass pass; /* with arrays of its own */
    uint32_t level;       /* of its first dispatch */
};

struct pwr_job {
    GArray *passes;      /* of struct pwr_job_pass */
    GPtrArray *buffers;  /* of struct pwr_job_buffer */
    GHashTable *indexed; /* the same, by their pwr_buffer */
    struct pwr_batch_sizes needs;
    size_t item_bytes; /* of its flat runs, which nothing else may be holding */
    uint64_t work;     /* as in a pass */

    const void *stream, *owner; /* only compared */

    struct pwr_tile_body *body; /* NULL, or to be encoded from `encoded` */
    struct pwr_job_buffer *encoded;

    /* `done` is NULL for a slice. */
    struct pwr_tile_result result;
    void (*done)(void *user, const struct pwr_tile_result *result);
    void *user;
};

struct pwr_job *pwr_job_create(void);
void pwr_job_destroy(struct pwr_job *job);

/* NULL if no pass of the job uses `buffer`. */
struct pwr_job_buffer *pwr_job_find(const struct pwr_job *job, const struct pwr_buffer *buffer);

/* Copies `pass`. Returns false, and changes nothing, if the job would outgrow `capacity`. */
bool pwr_job_add(struct pwr_job *job, const struct pwr_pass *pass,
                 const struct pwr_batch_sizes *capacity);

/*
 * Each ends a job, by choosing what is read back: `pixels`, or every target that something else
 * still holds. They return false if that is nothing, so that the job need not run. The job's `body`
 * takes the place of the pixels if it fits, and is set to NULL if not.
 */
bool pwr_job_end_tile(struct pwr_job *job, const struct pwr_buffer *pixels,
                      const struct pwr_batch_sizes *capacity);
bool pwr_job_end_slice(struct pwr_job *job);
