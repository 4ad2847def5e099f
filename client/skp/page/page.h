/* A captured page's layers, as the layers of a scene. */
#pragma once

#include "client/skp/page/manifest.h"
#include "client/skp/stream/importer.h"

/* Where the files that a manifest names come from. A failure names the file. */
struct pwr_skp_files {
    GBytes *(*load)(void *user, const char *name, struct pwr_error *error);
    void *user;
};

/* Sends the records and commits the scene, unless the import fails. */
void pwr_skp_send_page(struct pwr_skp_importer *importer, const struct pwr_skp_manifest *manifest,
                       struct pwr_skp_files files);
