/* Puts a plot's axes around the rows of a picture, as a viewer draws them. One thread at a time. */
#pragma once

#include "codec/image/png_writer.h"
#include "codec/scene/view.h"

struct pwr_axes_picture;

/*
 * For a picture of `view`, with the scene's `background` as a pixel. It does none of the slow work.
 * Fails if the scene has no axes, or if the view is too large or has values that no axis can show.
 */
struct pwr_axes_picture *pwr_axes_picture_create(const struct pwr_view *view,
                                                 const struct pwr_scene *scene, uint32_t background,
                                                 struct pwr_error *error);

/* Accepts NULL. */
void pwr_axes_picture_destroy(struct pwr_axes_picture *picture);

struct pwr_picture_size {
    int32_t width, height;
    size_t bytes; /* the memory that the axes take */
};

/* In these two, a NULL `picture` stands for the view without axes. */
struct pwr_picture_size pwr_axes_picture_size(const struct pwr_axes_picture *picture,
                                              const struct pwr_view *view);

/* Writes the view's next row, and after its last one the rows of the axis below. */
bool pwr_axes_picture_add_row(struct pwr_axes_picture *picture, struct pwr_png_writer *writer,
                              const uint32_t *pixels, struct pwr_error *error);
