/*
 * Frees memory for a producer that is short of it, by taking back what only serves viewing.
 * Service thread only.
 */
#pragma once

#include "server/session/session.h"
#include "server/tasks/memory_wait.h"

/* A picture under way, which holds its scene and its own memory until a producer needs them. */
struct pwr_download {
    const struct pwr_budget *session_budget; /* says whose scene it is */
    const struct pwr_scene *scene;
    void (*break_off)(struct pwr_download *download, const struct pwr_error *reason);

    /* The rest is the hub's. */
    struct pwr_hub *hub;
    GList link;
    size_t bytes;
    bool broken_off;
};

/* Charges `bytes` to the pictures' budget, and lists the download until it ends. */
bool pwr_download_begin(struct pwr_download *download, struct pwr_hub *hub, size_t bytes,
                        struct pwr_error *error);
void pwr_download_end(struct pwr_download *download);

/* One round for the producer of `session`, of the least harmful step that is left. */
bool pwr_session_reclaim(struct pwr_session *session, struct pwr_shortage *shortage);
