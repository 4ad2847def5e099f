/*
 * Gathers clusters into lines. Lines keep the order in which they were drawn, which is how
 * documents and browsers convey their reading order. Within a line, position decides.
 */
#pragma once

#include "server/text/model/chunk.h"

/* Zeroed, with the first two fields set, is ready for use. */
struct pwr_line_builder {
    struct pwr_text_chunk *chunk; /* gets the lines */
    struct pwr_text_work *work;

    PWR_ARRAY(struct pwr_cluster) drawn, ordered;
    PWR_ARRAY(struct pwr_line_piece) pieces;
    double furthest;   /* the greatest `along` in the line */
    GHashTable *added; /* the lines so far, by their text and place */
};

void pwr_line_builder_add(struct pwr_line_builder *builder, const struct pwr_cluster *cluster);

/* Ends the last line, and frees what the builder holds. */
void pwr_line_builder_finish(struct pwr_line_builder *builder);
