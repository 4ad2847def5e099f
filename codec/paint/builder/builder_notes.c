#include "codec/paint/builder/builder_state.h"
#include "codec/paint/model/bounds.h"

static void count_notes(struct pwr_record_builder *builder, uint64_t count)
{
    builder->storage->note_work += count;
    pwr_builder_check_limit(builder, builder->storage->note_work, builder->limits->record_notes,
                            "notes in one record");
}

/* Adds the item under the current clip and zooms. Returns false if that leaves nothing of it. */
static bool place(struct pwr_record_builder *builder, struct pwr_note_item item, double outset)
{
    const struct pwr_builder_state *state = &builder->state;
    if (pwr_builder_failed(builder) || pwr_bounds_are_nothing(item.bounds))
        return false;
    if (outset > UINT16_MAX)
        item.bounds = PWR_RECT_EVERYTHING;
    else
        item.outset = (uint16_t)ceil(outset);
    item.bounds = item.outset ? pwr_bounds_clamp(item.bounds, state->clip_bounds)
                              : pwr_bounds_intersect(item.bounds, state->clip_bounds);
    item.clip = state->clip;
    item.zooms = state->zooms;
    if (pwr_bounds_are_nothing(item.bounds))
        return false;
    struct pwr_note_item *added = pwr_storage_push(builder->storage, &builder->storage->notes);
    if (added)
        *added = item;
    return added != NULL;
}

static void add_shape(struct pwr_record_builder *builder, struct pwr_shape shape,
                      struct pwr_note note)
{
    const struct pwr_matrix *matrix = pwr_builder_drawing_matrix(builder);
    bool says_nothing = note.text ? !*note.text : !note.id;
    if (!matrix || says_nothing || !pwr_builder_store_shape(builder, &shape))
        return;
    if (note.text)
        note.text = pwr_storage_copy(builder->storage, note.text, strlen(note.text) + 1);
    struct pwr_rect bounds = pwr_bounds_of_shape(&shape, &PWR_PAINT_DEFAULT);
    struct pwr_note_item item = {.bounds = pwr_bounds_map(matrix, bounds),
                                 .kind = PWR_NOTE_ITEM_SHAPE,
                                 .matrix = matrix,
                                 .shape = shape,
                                 .note = note};
    if (place(builder, item, 0))
        count_notes(builder, 1);
}

void pwr_builder_add_note(struct pwr_record_builder *builder, const struct pwr_op *op)
{
    if (op->type == PWR_OP_ANNOTATE_PATH) {
        struct pwr_shape path = {PWR_SHAPE_PATH, .path = op->region.path};
        add_shape(builder, path, (struct pwr_note){PWR_NOTE_LINK, .text = op->region.link});
        add_shape(builder, path, (struct pwr_note){PWR_NOTE_TOOLTIP, .text = op->region.tooltip});
        add_shape(builder, path, (struct pwr_note){PWR_NOTE_CUSTOM_DATA, .id = op->region.id});
        return;
    }
    add_shape(builder, (struct pwr_shape){PWR_SHAPE_RECT, .rect = op->note.rect},
              op->type == PWR_OP_ANNOTATE
                  ? (struct pwr_note){op->note.kind, .text = op->note.text}
                  : (struct pwr_note){PWR_NOTE_CUSTOM_DATA, .id = op->note.id});
}

void pwr_builder_add_notes_of_draw(struct pwr_record_builder *builder, const struct pwr_draw *draw)
{
    struct pwr_note_item item = {.matrix = draw->matrix};
    if (draw->kind == PWR_DRAW_RECORD) {
        item.kind = PWR_NOTE_ITEM_RECORD;
        item.label = draw->label;
        item.list = &draw->record->storage->note_list;
        item.bounds = pwr_bounds_map(draw->matrix, item.list->bounds);
        if (place(builder, item, item.list->outset))
            count_notes(builder, 1 + draw->record->storage->note_work);
    } else if (draw->instances->ids || draw->instances->tooltips.starts) {
        item.kind = PWR_NOTE_ITEM_INSTANCES;
        item.instances = draw->instances;
        item.paint = draw->paint;
        item.bounds = draw->bounds;
        if (place(builder, item, draw->outset))
            count_notes(builder, 1);
    }
}

static struct pwr_rect item_bounds(const void *items, uint32_t item)
{
    return ((const struct pwr_note_item *)items)[item].bounds;
}

static struct pwr_note_list make_list(struct pwr_record_storage *storage,
                                      const struct pwr_note_item *items, uint32_t count)
{
    struct pwr_note_list list = {items, count,
                                 pwr_storage_index(storage, items, count, item_bounds),
                                 .bounds = PWR_RECT_NOTHING};
    for (uint32_t i = 0; i < count; i++) {
        list.bounds = pwr_rect_join(list.bounds, items[i].bounds);
        list.outset = MAX(list.outset, items[i].outset);
    }
    return list;
}

void pwr_builder_nest_notes(struct pwr_record_builder *builder, uint32_t first,
                            const struct pwr_draw *draw)
{
    struct pwr_record_storage *storage = builder->storage;
    uint32_t count = storage->notes.count - first;
    if (count == 0)
        return;
    storage->notes.count = first;
    const struct pwr_note_item *items =
        pwr_storage_copy(storage, storage->notes.items + first, count * sizeof *items);
    if (pwr_builder_failed(builder))
        return;
    struct pwr_note_list list = make_list(storage, items, count);
    struct pwr_note_item item = {.bounds = list.bounds,
                                 .kind = PWR_NOTE_ITEM_LAYER,
                                 .matrix = draw->matrix,
                                 .list = pwr_storage_copy(storage, &list, sizeof list)};
    double outset = list.outset;
    if (draw->kind == PWR_DRAW_PINNED) {
        item.kind = PWR_NOTE_ITEM_PINNED;
        item.label = draw->label;
        item.pin_x = draw->pinned->pin.x;
        item.pin_y = draw->pinned->pin.y;
        struct pwr_matrix at_pin = pwr_matrix_multiply(
            draw->matrix, &(struct pwr_matrix){1, 0, 0, 1, item.pin_x, item.pin_y});
        item.bounds = pwr_bounds_map(&at_pin, (struct pwr_rect){0});
        outset += pwr_bounds_radius(list.bounds);
    }
    place(builder, item, outset);
}

void pwr_builder_finish_notes(struct pwr_record_builder *builder)
{
    struct pwr_record_storage *storage = builder->storage;
    pwr_storage_resize(storage, &storage->notes, storage->notes.count);
    storage->note_list = make_list(storage, storage->notes.items, storage->notes.count);
}
