/*
 * Everything that one producer can name by id: records, the paint cache, the transfer cache and
 * typefaces. Each connection has its own, so no id means anything to another. One thread at a time.
 */
#pragma once

#include "codec/protocol/limits.h"
#include "codec/protocol/message.h"
#include "raster/raster.h"
#include "server/interpreter/transfer_cache.h"

struct pwr_new_image {
    uint32_t id;
    const struct pwr_image *image; /* retained */
};

struct pwr_resource_table {
    const struct pwr_limits *limits; /* borrowed */
    struct pwr_budget *budget;       /* the session's; borrowed */
    struct pwr_id_table records, open_records;
    uint32_t ended_records;
    size_t max_working_bytes; /* of any of those records' sources */
    struct pwr_id_table paths, blobs;
    struct pwr_id_table typefaces;
    struct pwr_transfer_cache transfers;
    struct pwr_cache_counters paint_counters; /* without the bytes */
    GArray *undecoded;                        /* of struct pwr_new_image, for the owner to take */
};

void pwr_resource_table_init(struct pwr_resource_table *resources, const struct pwr_limits *limits,
                             struct pwr_budget *budget);
void pwr_resource_table_finish(struct pwr_resource_table *resources);

bool pwr_resource_table_add_record(struct pwr_resource_table *resources, const Pwr__Record *chunk,
                                   struct pwr_error *error);
bool pwr_resource_table_add_glyphs(struct pwr_resource_table *resources, const Pwr__Glyphs *glyphs,
                                   struct pwr_error *error);

/* For the entries that hold their own content: not for rendered and imported images. */
bool pwr_resource_table_create_entry(struct pwr_resource_table *resources, const Pwr__Entry *entry,
                                     struct pwr_error *error);

/* Does nothing unless the entry is missing. */
bool pwr_resource_table_restore_entry(struct pwr_resource_table *resources, const Pwr__Entry *entry,
                                      struct pwr_error *error);

bool pwr_resource_table_purge_paint(struct pwr_resource_table *resources, uint32_t id,
                                    struct pwr_error *error);
void pwr_resource_table_clear_paint(struct pwr_resource_table *resources);
