/* A Skia picture: its ops, and the tables that they name by index. Each becomes one record. */
#pragma once

#include "client/skp/stream/reader.h"

/* These differ only in the runtime image filter, which is refused in both. */
#define PWR_SKP_OLDEST_VERSION 109
#define PWR_SKP_NEWEST_VERSION 110

/* A picture that has been sent. */
struct pwr_skp_picture {
    struct pwr_object object;
    uint32_t record;
    struct pwr_rect cull;
};

enum pwr_skp_table {
    PWR_SKP_PAINTS,   /* struct pwr_skp_paint */
    PWR_SKP_PATHS,    /* struct pwr_path */
    PWR_SKP_BLOBS,    /* struct pwr_skp_blob */
    PWR_SKP_MESHES,   /* struct pwr_skp_mesh */
    PWR_SKP_IMAGES,   /* struct pwr_image */
    PWR_SKP_PICTURES, /* struct pwr_skp_picture */
    PWR_SKP_TABLE_COUNT,
};

struct pwr_skp_contents {
    struct pwr_skp_reader ops;
    GPtrArray *tables[PWR_SKP_TABLE_COUNT];
};

/* These return NULL on failure. A picture inside an effect has a form of its own. */
const struct pwr_skp_picture *pwr_skp_read_file(struct pwr_skp_importer *importer, GBytes *file);
const struct pwr_skp_picture *pwr_skp_read_embedded_picture(struct pwr_skp_reader *reader);

const struct pwr_image *pwr_skp_read_image(struct pwr_skp_reader *reader);
