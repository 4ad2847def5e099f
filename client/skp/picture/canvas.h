/* Writes one record with Skia's rules for saves, matrices, paints and layers. */
#pragma once

#include "client/skp/picture/effect.h"

/* Skia's matrices have a z axis, which counts until something is drawn. */
struct pwr_skp_matrix {
    double columns[4][4];
};

struct pwr_skp_canvas {
    struct pwr_skp_importer *importer;
    uint32_t record;
    struct pwr_skp_state {
        struct pwr_skp_matrix matrix;
        bool matrix_written;
        bool clipped;
    } state;
    GArray *saved; /* struct pwr_skp_state */
};

void pwr_skp_canvas_begin(struct pwr_skp_canvas *canvas, struct pwr_skp_importer *importer);

/* Closes what is still open, and returns the record's id. */
uint32_t pwr_skp_canvas_end(struct pwr_skp_canvas *canvas);

/* Any op but a save, a restore or a matrix, as it is. */
void pwr_skp_write(struct pwr_skp_canvas *canvas, const struct pwr_op *op);

/* A save or a layer, as it is. */
void pwr_skp_open(struct pwr_skp_canvas *canvas, const struct pwr_op *op);
void pwr_skp_save(struct pwr_skp_canvas *canvas);
void pwr_skp_restore(struct pwr_skp_canvas *canvas);

/* Each pointer may be NULL. */
void pwr_skp_save_layer(struct pwr_skp_canvas *canvas, const struct pwr_rect *bounds,
                        const struct pwr_skp_paint *paint, const struct pwr_image_filter *backdrop);

/* The parts of `paint` that apply to a layer. */
struct pwr_paint pwr_skp_layer_paint(const struct pwr_paint *paint);

/* What it does to the plane z = 0. Fails the import if that has perspective. */
struct pwr_matrix pwr_skp_current_matrix(const struct pwr_skp_canvas *canvas);

void pwr_skp_concat(struct pwr_skp_canvas *canvas, struct pwr_matrix matrix);
void pwr_skp_concat_3d(struct pwr_skp_canvas *canvas, const struct pwr_skp_matrix *matrix);
void pwr_skp_set_matrix(struct pwr_skp_canvas *canvas, const struct pwr_skp_matrix *matrix);
void pwr_skp_reset_matrix(struct pwr_skp_canvas *canvas);

/* Fills in the op's paint and filter, and writes it. */
void pwr_skp_draw(struct pwr_skp_canvas *canvas, struct pwr_op *op,
                  const struct pwr_skp_paint *paint);

void pwr_skp_draw_record(struct pwr_skp_canvas *canvas, uint32_t record, struct pwr_matrix matrix);

/*
 * Brackets the draws that stand for one of Skia's, whose image filter applies to them together.
 * They use the paint that is returned.
 */
const struct pwr_skp_paint *pwr_skp_begin_group(struct pwr_skp_canvas *canvas,
                                                const struct pwr_skp_paint *paint);
void pwr_skp_end_group(struct pwr_skp_canvas *canvas, const struct pwr_skp_paint *paint);
