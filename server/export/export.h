/*
 * A picture of a scene, row by row from the top. The workers draw a few bands ahead of the reader,
 * so memory follows the picture's width and not its area. Images are decoded first: the picture
 * is always final. Service thread only, apart from `write_row`.
 */
#pragma once

#include "codec/scene/view.h"
#include "server/tiles/engine.h"

struct pwr_export_params {
    struct pwr_tile_context context;
    const struct pwr_scene *scene; /* retained */
    struct pwr_view view; /* from pwr_view_of_rect; its choices are read only at the start */

    /*
     * On a worker, one call at a time, with `view.width` premultiplied pixels. Returning false
     * ends the export. If NULL, the tiles are drawn and composited but not gathered into rows.
     */
    bool (*write_row)(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error);

    /*
     * After each few megabytes of rows, and never while `write_row` runs, so the two can share
     * data without a lock. Returning false holds further rows until pwr_export_resume. May be NULL.
     */
    bool (*wrote)(void *user, int32_t rows_so_far);

    /* Called once, last, even after a cancel; the export is then gone. `error` is NULL if whole. */
    void (*done)(void *user, const struct pwr_error *error);
    void *user;
};

struct pwr_export;

/* The most that an export of `view` holds at once, with one slice of its rows, in bytes. */
size_t pwr_export_bytes(const struct pwr_tile_engine *engine, const struct pwr_view *view);

/* Calls nothing back before it returns. */
struct pwr_export *pwr_export_start(const struct pwr_export_params *params);

/* Does nothing unless rows are held. */
void pwr_export_resume(struct pwr_export *export);

/* `wrote` is not called again, and `done` follows from a later drain. */
void pwr_export_cancel(struct pwr_export *export);

/*
 * Runs an export to its end, draining the graph on this thread. `done` is not used, and a `wrote`
 * that returns false cancels it.
 */
bool pwr_export_run(const struct pwr_export_params *params, struct pwr_error *error);
