/* Parts of a scene's text: what lies in an area, and what lies between two positions. Any thread.
 */
#pragma once

#include "server/text/query.h"

/* `scene` is the index's. With no index, the answer has only links. */
void pwr_text_in_area(struct pwr_text_query *query, const struct pwr_text_index *index,
                      const struct pwr_scene *scene, struct pwr_text_work *work);

void pwr_text_between(struct pwr_text_query *query, const struct pwr_text_index *index,
                      const struct pwr_scene *scene, struct pwr_text_work *work);
