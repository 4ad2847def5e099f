/*
 * A viewer's side of the conversation, without sockets: the parent compositor that holds tiles and
 * quads and draws them. One thread at a time.
 */
#pragma once

#include "codec/protocol/viewing.pb-c.h"
#include "codec/scene/view.h"

struct pwr_display;

struct pwr_display *pwr_display_create(void);
void pwr_display_destroy(struct pwr_display *display);

/* Fails if the update is damaged or names a tile that the display does not hold. */
bool pwr_display_apply(struct pwr_display *display, const Pwr__ViewUpdate *update,
                       struct pwr_error *error);

struct pwr_display_status {
    const struct pwr_scene *scene; /* its layers have no records; NULL before the first frame */
    uint32_t sequence;             /* of the last update: the one to acknowledge */
    uint32_t background;           /* the scene's, as a pixel */
    uint32_t commit;
    uint32_t viewport; /* the sequence of the viewport that the last frame answered */
    bool complete;     /* and whether it completed it */
    size_t tiles;      /* held */
    GHashTable *masks; /* held, by id; borrowed */
};

struct pwr_display_status pwr_display_status(const struct pwr_display *display);

/* Fills `pixels`, in rows of `view->width`, from the tilings of the view's exact scale. */
void pwr_display_draw(const struct pwr_display *display, const struct pwr_view *view,
                      uint32_t *pixels);

/* The viewport that asks for `view`. */
Pwr__Viewport pwr_viewport_of_view(const struct pwr_view *view, uint32_t sequence);
