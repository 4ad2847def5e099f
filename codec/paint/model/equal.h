/*
 * Equality by content, so that objects which were sent twice still compare equal. Pointers may be
 * NULL, and one that is shared is equal at once. Any thread.
 */
#pragma once

#include "codec/paint/model/record.h"

bool pwr_matrix_equal(const struct pwr_matrix *a, const struct pwr_matrix *b);
bool pwr_shape_equal(const struct pwr_shape *a, const struct pwr_shape *b);
bool pwr_path_equal(const struct pwr_path *a, const struct pwr_path *b);
bool pwr_text_blob_equal(const struct pwr_text_blob *a, const struct pwr_text_blob *b);
bool pwr_paint_equal(const struct pwr_paint *a, const struct pwr_paint *b);
bool pwr_image_filter_equal(const struct pwr_image_filter *a, const struct pwr_image_filter *b);
bool pwr_record_equal(const struct pwr_record *a, const struct pwr_record *b);
