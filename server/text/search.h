/* Finds words in a scene's text. docs/reference/text.md says what matches. Any thread. */
#pragma once

#include "server/text/query.h"

#define PWR_MAX_MATCHES 1000 /* in one answer */

/* `scene` is the index's. */
void pwr_text_search(struct pwr_text_query *query, const struct pwr_text_index *index,
                     const struct pwr_scene *scene, struct pwr_text_work *work);
