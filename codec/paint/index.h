/* An immutable spatial index that answers in drawing order. Any thread may query it. */
#pragma once

#include <glib.h>

#include "codec/base/geometry.h"

struct pwr_index;

/*
 * Appends to `found` (of uint32_t), in ascending order, every item whose bounds touch `area`, and
 * possibly a few of their neighbours. The cost follows the number found, not the number indexed.
 */
void pwr_index_query(const struct pwr_index *index, struct pwr_rect area, GArray *found);
