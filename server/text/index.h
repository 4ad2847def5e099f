/*
 * All the readable text of one scene. A counted, immutable object; any thread. It holds on to
 * nothing of the scene, so an old one can stay, to lend its chunks to the next.
 */
#pragma once

#include "codec/scene/scene.h"
#include "server/text/model/chunk.h"

struct pwr_text_block {
    const struct pwr_text_chunk *chunk; /* with a reference; may have no spans */
    uint64_t key;                       /* of all that decided what the chunk holds */
    uint32_t start, folded_offset;      /* of the chunk, in the whole text */
    uint32_t layer_id, layer_index;     /* the second is in the scene's array */
    bool fixed;
};

struct pwr_text_index {
    struct pwr_object object;
    uint64_t scene_serial;
    PWR_ARRAY(struct pwr_text_block) blocks; /* in reading order */
    uint32_t length;                         /* characters */
    char *folded;                            /* that of all blocks, and a NUL */
    uint32_t folded_size;
    bool follows_zoom; /* some chunk does */
};

/* Returns NULL if the work fails. It extracts only what `previous`, which may be NULL, lacks. */
struct pwr_text_index *pwr_text_index_create(const struct pwr_scene *scene,
                                             const struct pwr_text_index *previous,
                                             struct pwr_text_work *work);

/* Steps through the spans of an index. Zeroed, with `index` set, it stands before the first. */
struct pwr_text_cursor {
    const struct pwr_text_index *index;
    const struct pwr_text_block *block;
    const struct pwr_text_span *span;
};

/* Returns false, and leaves the cursor where it is, if there is no further span. */
bool pwr_text_cursor_next(struct pwr_text_cursor *cursor);

/* False if the text cannot be read within `max_scale`, which is 0 for any scale. */
bool pwr_text_span_is_legible(const struct pwr_text_span *span, double max_scale);

/* An anchored layer has no place in the scene to give for its text and links. */
static inline bool pwr_text_layer_is_read(const struct pwr_layer *layer)
{
    return layer->opacity >= PWR_MIN_TEXT_OPACITY && !layer->options.anchor &&
           !layer->options.hidden;
}
