/*
 * Everything that one producer can name by id: records, the paint cache, the transfer cache and
 * typefaces. Each connection has its own, so no id means anything to another. One thread at a time.
 */
#pragma once

#include "codec/protocol/limits.h"
#include "codec/protocol/message.h"
#include "raster/raster.h"
#include "server/session/transfer_cache.h"

struct pwr_new_image {
    uint32_t id;
    const struct pwr_image *image; /* retained */
};

struct pwr_inventory {
    const struct pwr_limits *limits; /* borrowed */
    struct pwr_budget *budget;       /* the session's; borrowed */
    struct pwr_id_table records, open_records;
    uint32_t ended_records;
    struct pwr_id_table paths, blobs;
    struct pwr_id_table typefaces;
    struct pwr_transfer_cache transfers;
    struct pwr_cache_counters paint_counters; /* without the bytes */
    GArray *undecoded;                        /* of struct pwr_new_image, for the owner to take */
};

void pwr_inventory_init(struct pwr_inventory *inventory, const struct pwr_limits *limits,
                        struct pwr_budget *budget);
void pwr_inventory_finish(struct pwr_inventory *inventory);

bool pwr_inventory_add_record(struct pwr_inventory *inventory, const Pwr__Record *stretch,
                              struct pwr_error *error);
bool pwr_inventory_add_glyphs(struct pwr_inventory *inventory, const Pwr__Glyphs *glyphs,
                              struct pwr_error *error);

/* For the entries that hold their own content: not for rendered and imported images. */
bool pwr_inventory_create_entry(struct pwr_inventory *inventory, const Pwr__Entry *entry,
                                struct pwr_error *error);

/* Does nothing unless the entry is missing. */
bool pwr_inventory_restore_entry(struct pwr_inventory *inventory, const Pwr__Entry *entry,
                                 struct pwr_error *error);

bool pwr_inventory_purge_paint(struct pwr_inventory *inventory, uint32_t id,
                               struct pwr_error *error);
void pwr_inventory_clear_paint(struct pwr_inventory *inventory);
