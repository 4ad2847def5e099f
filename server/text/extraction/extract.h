/* Walks a record's draws for the text that people can read. Any thread. */
#pragma once

#include "server/text/extraction/place.h"
#include "server/text/model/chunk.h"

/* Returns NULL if the work fails. The chunk holds on to nothing of the scene. */
struct pwr_text_chunk *pwr_text_extract(const struct pwr_neighbourhood *around,
                                        struct pwr_text_work *work);
