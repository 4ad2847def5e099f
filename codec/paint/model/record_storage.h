/*
 * The memory behind a record: an arena, growing arrays and the objects that its draws borrow. All
 * of it is charged before it is allocated. Private to codec/paint.
 *
 * A call that the budget refuses sets `error` and returns NULL or false.
 */
#pragma once

#include "codec/paint/model/record.h"

/* A note, or a nested record that has some. */
struct pwr_note_item {
    struct pwr_note note;
    const struct pwr_record *record;
    const struct pwr_matrix *matrix; /* of `record` */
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

    PWR_ARRAY(struct pwr_draw) draws; /* the outermost list; while building, all open lists */
    PWR_ARRAY(struct pwr_image_use) images;
    PWR_ARRAY(struct pwr_note_item) notes;
    const struct pwr_index *note_index;
    struct pwr_rect note_bounds;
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
