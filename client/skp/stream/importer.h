/*
 * What the parts of the importer share during one import. The importer owns every object that they
 * make until it finishes, so they pass borrowed pointers around. The first failure sticks.
 */
#pragma once

#include "client/skp/stream/cache.h"
#include "codec/paint/model/op.h"

struct pwr_skp_importer {
    struct pwr_producer *producer;
    struct pwr_error *error;
    struct pwr_skp_cache *cache; /* NULL unless more imports follow */
    GPtrArray *objects;
    GHashTable *by_content; /* XXH128_hash_t to one of `objects` */
    GArray *records;        /* ids, which are given up when the import finishes */
    uint64_t last_scope;
    int depth; /* of the pictures and effects being read */

    void (*progress)(void *context, double fraction); /* may be NULL */
    void *progress_context;
    double progress_start, progress_span; /* the current file's share */
};

void pwr_skp_importer_init(struct pwr_skp_importer *importer, struct pwr_producer *producer,
                           struct pwr_skp_cache *cache, struct pwr_error *error);
void pwr_skp_importer_finish(struct pwr_skp_importer *importer);

static inline bool pwr_skp_failed(const struct pwr_skp_importer *importer)
{
    return importer->error->code != PWR_OK;
}

/* Clears a failure that only says that a picture cannot be expressed. False for any other. */
bool pwr_skp_recover(struct pwr_skp_importer *importer);

/* Fails with "<what> is not supported". Returns NULL. */
void *pwr_skp_refuse(struct pwr_skp_importer *importer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes the caller's reference to a counted object, or NULL, and returns it. */
void *pwr_skp_own(struct pwr_skp_importer *importer, void *object);

/*
 * Pictures repeat the bytes of an image, a font or an effect wherever they use it. The same bytes
 * must give the same object, which the producer then sends once. Bytes that hold indexes mean the
 * same only within one scope; the others have a fixed one.
 */
enum pwr_skp_scope {
    PWR_SKP_SCOPE_IMAGE,
    PWR_SKP_SCOPE_PATH,
    PWR_SKP_SCOPE_FONT,
    PWR_SKP_SCOPE_PICTURE,
    PWR_SKP_SCOPE_FIXED_COUNT,
};

uint64_t pwr_skp_new_scope(struct pwr_skp_importer *importer);
void *pwr_skp_find_shared(const struct pwr_skp_importer *importer, XXH128_hash_t content);
void pwr_skp_add_shared(struct pwr_skp_importer *importer, XXH128_hash_t content,
                        const void *object);

/* The same for an image or a font, which later imports share too. Takes the caller's reference. */
void *pwr_skp_add_resource(struct pwr_skp_importer *importer, XXH128_hash_t content, void *object);

/* `fraction` is of the current file. */
void pwr_skp_report_progress(const struct pwr_skp_importer *importer, double fraction);
