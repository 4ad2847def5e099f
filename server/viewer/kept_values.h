/*
 * A viewer that is zoomed in on a live plot keeps its values in the window, wherever a commit's
 * axes put them. It can ask for that place only after it has seen the commit, so the server moves
 * the view first. Otherwise each frame would lack the tiles that it needs.
 */
#pragma once

#include "codec/scene/view.h"

/* The axis that a view was made for. Zeroed for a direction whose values are not kept. */
struct pwr_axis_basis {
    double start, end;
    double length; /* scene units */
};

/* The view that shows the same values of `scene`, in each direction in which there is one. */
struct pwr_view pwr_view_keep_values(const struct pwr_view *view, struct pwr_axis_basis x,
                                     struct pwr_axis_basis y, const struct pwr_scene *scene);
