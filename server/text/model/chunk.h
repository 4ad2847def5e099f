/* The readable text of a record or of a page in one, in lines. A counted object; any thread. */
#pragma once

#include "codec/base/array.h"
#include "server/text/model/cluster.h"
#include "server/text/model/work.h"

/* Fainter text changes a pixel by no more than a few levels, and counts as hidden. */
#define PWR_MIN_TEXT_OPACITY 0.02F

#define PWR_UNITS_PER_HEIGHT 64
#define PWR_MAX_SPAN_LENGTH 256

/* As TextSpan in viewing.proto. Offsets are into the chunk's arrays. */
struct pwr_text_span {
    struct pwr_text_space space; /* of its lengths */
    pwr_vector corner, direction;
    struct pwr_rect bounds; /* rounded outward */
    float height;
    uint32_t start, length; /* characters, without the "\n" */
    uint32_t text_offset, folded_offset;
    bool right_to_left, ends_line;
};

struct pwr_text_chunk {
    struct pwr_object object;
    PWR_ARRAY(struct pwr_text_span) spans;
    PWR_ARRAY(char) text;
    PWR_ARRAY(char) folded;
    /* For each character, how far from its span's start it ends, in PWR_UNITS_PER_HEIGHT. */
    PWR_ARRAY(uint16_t) ends;
    struct pwr_rect bounds; /* in the scene; of pinned text, only its points */
    float outset;           /* CSS pixels by which pinned text reaches past those */
    bool follows_zoom;      /* some span does */
};

struct pwr_text_chunk *pwr_text_chunk_create(void);

/* Takes clusters in reading order, and charges the work's budget for them. */
void pwr_text_chunk_add_line(struct pwr_text_chunk *chunk, const struct pwr_cluster *clusters,
                             uint32_t count, struct pwr_text_work *work);

/* After the last line: frees the arrays' spare room. */
void pwr_text_chunk_seal(struct pwr_text_chunk *chunk);

struct pwr_rect pwr_text_round_outward(struct pwr_box box);

/* In the span's space, the bounds of its characters from `first` to before `end`, which is greater.
 */
struct pwr_box pwr_text_span_box(const struct pwr_text_chunk *chunk,
                                 const struct pwr_text_span *span, uint32_t first, uint32_t end);

/* `zoom` is the view's along x and y. */
static inline struct pwr_box pwr_text_span_in_scene(const struct pwr_text_span *span,
                                                    pwr_vector zoom)
{
    struct pwr_matrix to_scene = pwr_text_space_to_scene(&span->space, zoom);
    return pwr_box_map(&to_scene, pwr_box_of(span->bounds));
}

/* Where the span's character at `index` starts, or its last one ends. */
static inline const char *pwr_text_span_at(const struct pwr_text_chunk *chunk,
                                           const struct pwr_text_span *span, uint32_t index)
{
    return g_utf8_offset_to_pointer(chunk->text.items + span->text_offset, index);
}
