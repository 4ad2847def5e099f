/*
 * A batch of neighbouring characters, each sampled at a grid of 4 by 4 points over its ink, and
 * which of those points lie in a shape. Lengths are in the units of the batch's space.
 */
#pragma once

#include "codec/paint/model/record.h"
#include "raster/geometry/path_flattener.h"
#include "server/text/model/work.h"

#define PWR_MAX_SAMPLES 128
#define PWR_ALL_POINTS 0xffff

struct pwr_sample {
    pwr_vector corner, across, down; /* the ink is this parallelogram */
    struct pwr_box bounds;
    const struct pwr_color *color; /* NULL unless it is drawn in one flat colour */
};

/* For each character of a batch, a bit for each of its points. */
struct pwr_sample_masks {
    uint16_t of[PWR_MAX_SAMPLES];
};

/* The zoom at which a batch is tested, and what the test learns about other zooms. */
struct pwr_zoom_probe {
    float zoom;
    double pixel; /* a CSS pixel, in the batch's units */
    struct pwr_matrix from_scene;

    float steady_from; /* from this zoom up, no draw that matters comes or goes */
    bool varies;       /* some draws move against the text as the zoom changes */
};

/* Zeroed, with the first two fields set, is empty. */
struct pwr_samples {
    struct pwr_text_work *work;
    GHashTable *cover_ends; /* see pwr_cover_end */
    uint32_t count;
    struct pwr_sample items[PWR_MAX_SAMPLES];
    struct pwr_box bounds;
    double em; /* the smallest font size among them */

    struct pwr_zoom_probe probe;

    struct pwr_path_flattener flattener;
    PWR_ARRAY(pwr_vector) edges; /* in pairs */
};

void pwr_samples_finish(struct pwr_samples *samples);

struct pwr_sample_masks pwr_sample_masks_filled(uint16_t mask);
bool pwr_sample_masks_any(const struct pwr_samples *samples, const struct pwr_sample_masks *masks);

/*
 * Each of these clears the points of `masks` that lie outside something. `matrix` maps that to the
 * batch's units. A shape is stroked or filled as `paint` says, and filled if that is NULL.
 */
void pwr_samples_keep_in_rect(struct pwr_samples *samples, struct pwr_rect rect,
                              const struct pwr_matrix *matrix, struct pwr_sample_masks *masks);
void pwr_samples_keep_in_shape(struct pwr_samples *samples, const struct pwr_shape *shape,
                               const struct pwr_paint *paint, const struct pwr_matrix *matrix,
                               struct pwr_sample_masks *masks);
/* Here `matrix` is that of the clips' list. */
void pwr_samples_keep_in_clips(struct pwr_samples *samples, const struct pwr_clip *clip,
                               const struct pwr_matrix *matrix, struct pwr_sample_masks *masks);
/* Keeps the points on opaque texels. It decodes the image. */
void pwr_samples_keep_on_image(struct pwr_samples *samples, const struct pwr_image_draw *image,
                               const struct pwr_matrix *matrix, struct pwr_sample_masks *masks);

/* From this alpha up, people cannot read what lies beneath. */
#define PWR_OPAQUE_ALPHA 0.95F
