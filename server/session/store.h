/*
 * Everything that one producer can name by id: records, the paint cache, the transfer cache and
 * typefaces. Each connection has its own, so no id means anything to another. One thread at a time.
 */
#pragma once

#include "codec/protocol/limits.h"
#include "codec/protocol/message.h"
#include "server/session/transfer_cache.h"

struct pwr_store {
    const struct pwr_limits *limits; /* borrowed */
    struct pwr_budget *budget;       /* the session's; borrowed */
    struct pwr_id_table records, open_records;
    struct pwr_id_table paths, blobs;
    struct pwr_id_table typefaces;
    struct pwr_transfer_cache transfers;
    GPtrArray *undecoded; /* images that have arrived, retained for the owner to take */
};

void pwr_store_init(struct pwr_store *store, const struct pwr_limits *limits,
                    struct pwr_budget *budget);
void pwr_store_finish(struct pwr_store *store);

bool pwr_store_add_record(struct pwr_store *store, const Pwr__Wire__Record *stretch,
                          struct pwr_error *error);
bool pwr_store_add_glyphs(struct pwr_store *store, const Pwr__Wire__Glyphs *glyphs,
                          struct pwr_error *error);

/* For the entries that hold their own content: not for rendered and imported images. */
bool pwr_store_create_entry(struct pwr_store *store, const Pwr__Wire__Entry *entry,
                            struct pwr_error *error);

/* Does nothing unless the entry is missing. */
bool pwr_store_restore_entry(struct pwr_store *store, const Pwr__Wire__Entry *entry,
                             struct pwr_error *error);

bool pwr_store_purge_paint(struct pwr_store *store, uint32_t id, struct pwr_error *error);
void pwr_store_clear_paint(struct pwr_store *store);
