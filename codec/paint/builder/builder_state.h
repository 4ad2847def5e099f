/*
 * What the parts of the record builder share: record_builder.c keeps the saves, clips and
 * lists, builder_draws.c turns draw ops into draws, and builder_notes.c keeps the notes.
 *
 * A failure is left in `error`, and the pointers that it left NULL are never followed, since
 * nothing more is added to a list.
 */
#pragma once

#include "codec/paint/builder/record_builder.h"
#include "codec/paint/model/record_storage.h"

/* What Save saves. */
struct pwr_builder_state {
    struct pwr_matrix matrix;
    const struct pwr_matrix *stored_matrix; /* its copy in the record, once a draw has needed it */
    const struct pwr_clip *clip;
    struct pwr_rect clip_bounds; /* NOTHING if nothing can be drawn */
    struct pwr_zoom_range zooms;
    bool is_pinned; /* inside a pinned group */
};

#define PWR_RECENT_PAINT_BITS 6

struct pwr_record_builder {
    struct pwr_record *record;
    struct pwr_record_storage *storage;
    const struct pwr_limits *limits;
    struct pwr_error error;

    struct pwr_builder_state state;
    struct pwr_draw_list list; /* the open one, whose draws are the last in the storage */
    PWR_ARRAY(struct pwr_builder_state) saves;
    PWR_ARRAY(struct open_layer) layers;
    uint32_t first_note; /* of the open list */

    uint32_t held_depth; /* of the deepest record or filter that is kept, drawn or not */

    const struct pwr_matrix *last_matrix;
    const struct pwr_ranged_matrix *last_ranged_matrix;
    const struct pwr_paint *recent_paints[1 << PWR_RECENT_PAINT_BITS];
};

static inline bool pwr_builder_failed(const struct pwr_record_builder *builder)
{
    return builder->error.code != PWR_OK;
}

/* Fails the builder if the value is over the limit. `what` follows the limit in the message. */
bool pwr_builder_check_limit(struct pwr_record_builder *builder, uint64_t value, uint64_t limit,
                             const char *what);

/* Each returns the record's copy, which may be shared. A matrix that collapses gives NULL. */
const struct pwr_matrix *pwr_builder_store_matrix(struct pwr_record_builder *builder,
                                                  const struct pwr_matrix *matrix);
const struct pwr_paint *pwr_builder_store_paint(struct pwr_record_builder *builder,
                                                const struct pwr_paint *paint);

/* Keeps something that nests. It counts even if it is never drawn, since releasing it recurses. */
void pwr_builder_store_nested(struct pwr_record_builder *builder, const void *object,
                              uint32_t depth);

/* The current matrix, kept; NULL if nothing can be drawn with it and the current clip. */
const struct pwr_matrix *pwr_builder_drawing_matrix(struct pwr_record_builder *builder);

/* Sorts or simplifies the shape, and copies or retains its parts. False if there is none left. */
bool pwr_builder_store_shape(struct pwr_record_builder *builder, struct pwr_shape *shape);

/* Adds the draw, whose parts are kept and whose bounds are set, under the current clip and zooms.
 */
void pwr_builder_place(struct pwr_record_builder *builder, const struct pwr_draw *draw);

/* A layer of one draw, through `filter` under `matrix`. `inner` then blends source-over. */
struct pwr_draw pwr_builder_wrap(struct pwr_record_builder *builder, const struct pwr_draw *inner,
                                 const struct pwr_image_filter *filter,
                                 const struct pwr_matrix *matrix);

/* Takes the numbers for `count` labels, and returns the first; or PWR_NO_LABEL. */
uint32_t pwr_builder_number_labels(struct pwr_record_builder *builder, uint32_t count);

/* In builder_notes.c. The first takes Annotate, AnnotatePath and CustomData. */
void pwr_builder_add_note(struct pwr_record_builder *builder, const struct pwr_op *op);

/* For a RECORD, or for INSTANCES that are measured. */
void pwr_builder_add_notes_of_draw(struct pwr_record_builder *builder, const struct pwr_draw *draw);

/* Nests the notes from `first` on, which are those of a LAYER or a PINNED draw that has closed. */
void pwr_builder_nest_notes(struct pwr_record_builder *builder, uint32_t first,
                            const struct pwr_draw *draw);

void pwr_builder_finish_notes(struct pwr_record_builder *builder);

/* In builder_draws.c. */
void pwr_builder_add_draw(struct pwr_record_builder *builder, const struct pwr_op *op);
void pwr_builder_place_shadowed(struct pwr_record_builder *builder, const struct pwr_draw *draw,
                                const struct pwr_shadow *shadow);
