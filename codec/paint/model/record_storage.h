/*
 * The memory behind a record: an arena, growing arrays and the objects that its draws borrow. All
 * of it is charged before it is allocated. Private to codec/paint.
 *
 * A call that the budget refuses sets `error` and returns NULL or false.
 */
#pragma once

#include "codec/paint/model/record.h"

/* Notes nest as draws do, and have bounds and outsets as those have. */
struct pwr_note_list {
    const struct pwr_note_item *items;
    uint32_t count;
    const struct pwr_index *index; /* NULL for a list short enough to scan */
    struct pwr_rect bounds;
    uint16_t outset;
};

enum __attribute__((packed)) pwr_note_item_kind {
    PWR_NOTE_ITEM_SHAPE,
    PWR_NOTE_ITEM_INSTANCES, /* that have ids or tooltips */
    PWR_NOTE_ITEM_RECORD,
    PWR_NOTE_ITEM_LAYER, /* whose items' matrices still map to the record's units */
    PWR_NOTE_ITEM_PINNED,
};

struct pwr_note_item {
    struct pwr_rect bounds;
    enum pwr_note_item_kind kind;
    uint16_t outset;
    uint32_t label; /* of a RECORD or a PINNED item, as its draw has it */
    const struct pwr_matrix *matrix;
    const struct pwr_clip *clip; /* may be NULL */
    struct pwr_zoom_range zooms;
    union {
        struct {
            struct pwr_shape shape;
            struct pwr_note note;
        };
        struct {
            const struct pwr_instances *instances;
            const struct pwr_paint *paint;
        };
        struct {
            const struct pwr_note_list *list;
            double pin_x, pin_y;
        };
    };
};

#define PWR_RECENT_OBJECTS 16

struct pwr_record_storage {
    struct pwr_budget *budget;
    size_t charge, peak_charge;
    struct pwr_error *error; /* the builder's, while there is one */

    struct pwr_arena_block *blocks;
    uint8_t *free;
    size_t free_size, block_size;

    PWR_ARRAY(const void *) objects;
    const void *recent_objects[PWR_RECENT_OBJECTS];

    PWR_ARRAY(struct pwr_draw) draws;      /* the outermost list; while building, all open lists */
    PWR_ARRAY(struct pwr_note_item) notes; /* likewise */
    PWR_ARRAY(struct pwr_image_use) images;
    struct pwr_note_list note_list;
    uint64_t note_work; /* notes, with nested records expanded */
};

/* An empty record, with its storage. */
struct pwr_record *pwr_record_create(struct pwr_budget *budget, struct pwr_error *error);

bool pwr_storage_charge(struct pwr_record_storage *storage, size_t size);
void *pwr_storage_allocate(struct pwr_record_storage *storage, size_t size);

/* NULL stays NULL. */
void *pwr_storage_copy(struct pwr_record_storage *storage, const void *value, size_t size);

/* Retains `object`, which may be NULL, for as long as the record lives. */
void pwr_storage_retain(struct pwr_record_storage *storage, const void *object);

/* Sets the capacity of a PWR_ARRAY that the record pays for. Only these macros may grow one. */
#define pwr_storage_resize(storage, array, new_capacity)                                           \
    pwr_storage_reallocate(storage, (void **)&(array)->items, &(array)->capacity, new_capacity,    \
                           sizeof *(array)->items)
bool pwr_storage_reallocate(struct pwr_record_storage *storage, void **items, uint32_t *capacity,
                            size_t new_capacity, size_t item_size);

/* Returns the new last item, undefined. Earlier ones may move. */
#define pwr_storage_push(storage, array)                                                           \
    ((array)->count < (array)->capacity ||                                                         \
             pwr_storage_resize(storage, array, (size_t)(array)->count * 3 / 2 + 4)                \
         ? &(array)->items[(array)->count++]                                                       \
         : NULL)

/* Also NULL for so few items that a scan is as quick. */
const struct pwr_index *pwr_storage_index(struct pwr_record_storage *storage, const void *items,
                                          uint32_t count, pwr_item_bounds *bounds);

/* Fills in the record's `images` from its finished list. */
void pwr_record_collect_images(struct pwr_record *record);
