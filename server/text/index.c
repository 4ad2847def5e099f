#include "server/text/index.h"

#include <xxhash.h>

#include "server/text/extraction/extract.h"
#include "server/text/extraction/visibility.h"

/* In pixels: the height of a line, below which its picture gives nothing away. */
#define MIN_LEGIBLE_HEIGHT 5

/* Less work than this is not worth a block of its own. */
#define MIN_PAGE_WORK 256

struct build {
    const struct pwr_scene *scene;
    struct pwr_text_work *work;
    struct pwr_placed_record *records; /* all that can show, from back to front */
    uint32_t count;
    const struct pwr_index *by_place;
    GHashTable *known; /* the previous index's blocks, by their keys */

    pwr_item_list near;
    PWR_ARRAY(const struct pwr_placed_record *) neighbours;
};

static void finish_index(void *object)
{
    struct pwr_text_index *index = object;
    for (uint32_t i = 0; i < index->blocks.count; i++)
        pwr_release(index->blocks.items[i].chunk);
    g_free(index->blocks.items);
    g_free(index->folded);
}

static struct pwr_rect bounds_of_placed(const void *records, uint32_t item)
{
    const struct pwr_placed_record *placed = (const struct pwr_placed_record *)records + item;
    return pwr_matrix_map_bounds(&placed->matrix, placed->record->list.bounds);
}

static void place_records(struct build *build, const struct pwr_layer *layer)
{
    if (!pwr_text_layer_is_read(layer))
        return;
    struct pwr_matrix matrix = pwr_layer_to_scene(layer);
    /* A fixed layer that is opaque all over, as a wall before a page is, never slides aside. */
    if (layer->fixed && layer->opacity >= PWR_OPAQUE_ALPHA && build->count > 0 &&
        pwr_layer_hides_scene(layer, build->scene, build->work))
        build->count = 0;
    for (size_t i = 0; i < layer->record_count; i++) {
        const struct pwr_record *record = layer->records[i];
        if (pwr_rect_touches(record->list.bounds, layer->clip))
            build->records[build->count++] = (struct pwr_placed_record){
                layer, record, matrix, pwr_box_map(&matrix, pwr_box_of(record->list.bounds))};
    }
}

/* A fixed layer slides over the others, and so hides nothing of them for good. */
static bool can_hide(const struct pwr_placed_record *other, const struct pwr_placed_record *own)
{
    return other->layer == own->layer || (other > own && other->layer->fixed == own->layer->fixed &&
                                          other->layer->opacity >= PWR_OPAQUE_ALPHA);
}

static void find_neighbours(struct build *build, const struct pwr_placed_record *own,
                            struct pwr_rect bounds, struct pwr_neighbourhood *around)
{
    around->bounds = pwr_box_map(&own->matrix, pwr_box_of(bounds));
    build->near.count = build->neighbours.count = 0;
    pwr_index_query(build->by_place, pwr_matrix_map_bounds(&own->matrix, bounds), &build->near);
    pwr_text_work_spend(build->work, 100 + 10 * (uint64_t)build->near.count);
    for (uint32_t i = 0; i < build->near.count; i++) {
        const struct pwr_placed_record *other = &build->records[build->near.items[i]];
        if (other == own)
            around->own = build->neighbours.count;
        if (other == own ||
            (pwr_box_touches(other->bounds, around->bounds) && can_hide(other, own)))
            *pwr_array_push(&build->neighbours) = other;
    }
    around->records = build->neighbours.items;
    around->count = build->neighbours.count;
}

/* Clips count only where they cut the text's draws, so that a scene can grow and keep its keys. */
static uint64_t key_of(const struct pwr_neighbourhood *around)
{
    struct pwr_box own = around->bounds;
    pwr_vector scene_end = pwr_vector_min((pwr_vector){around->scene->width, around->scene->height},
                                          pwr_box_high(own));
    uint64_t key = XXH3_64bits_withSeed(&scene_end, sizeof scene_end,
                                        (uint64_t)around->first << 32 | around->own);
    for (uint32_t i = 0; i < around->count; i++) {
        const struct pwr_placed_record *placed = around->records[i];
        struct pwr_box clip = pwr_box_map(&placed->matrix, pwr_box_of(placed->layer->clip));
        struct {
            uint64_t record, layer;
            struct pwr_matrix matrix;
            pwr_vector low, high;
        } facts = {placed->record->object.serial, placed->layer->id, placed->matrix,
                   pwr_vector_max(pwr_box_low(clip), pwr_box_low(own)),
                   pwr_vector_min(pwr_box_high(clip), pwr_box_high(own))};
        key = XXH3_64bits_withSeed(&facts, sizeof facts, key);
    }
    return key;
}

/* For the record's draws from `first` to before `end`, which have these bounds. */
static void add_block(struct build *build, struct pwr_text_index *index,
                      const struct pwr_placed_record *own, uint32_t first, uint32_t end,
                      struct pwr_rect bounds)
{
    struct pwr_text_work *work = build->work;
    const struct pwr_layer *layer = own->layer;
    struct pwr_neighbourhood around = {build->scene, .first = first, .end = end};
    find_neighbours(build, own, bounds, &around);
    struct pwr_text_block block = {.key = key_of(&around),
                                   .start = index->length,
                                   .folded_offset = index->folded_size,
                                   .layer_id = layer->id,
                                   .fixed = layer->fixed};
    const struct pwr_text_block *known = g_hash_table_lookup(build->known, &block.key);
    block.chunk = known ? pwr_retain(known->chunk) : pwr_text_extract(&around, work);
    if (!block.chunk)
        return;
    *pwr_array_push(&index->blocks) = block;
    index->length += block.chunk->ends.count;
    index->folded_size += block.chunk->folded.count;
    if (MAX(index->length, index->folded_size) > INT32_MAX)
        pwr_fail(&work->error, PWR_ERROR_LIMIT, "the scene has too much text to search");
    pwr_object_charge(index, work->budget, 2 * sizeof block + block.chunk->folded.count,
                      &work->error);
}

static bool has_text(const struct pwr_draw *draw)
{
    if (draw->kind == PWR_DRAW_TEXT)
        return draw->text.blob->has_text;
    return (draw->kind == PWR_DRAW_RECORD && draw->record->list.has_text) ||
           (draw->kind == PWR_DRAW_LAYER && draw->layer->list.has_text);
}

/* A nested record clear of the text before it, as a page is, starts a block that changes apart. */
static void add_record(struct build *build, struct pwr_text_index *index,
                       const struct pwr_placed_record *own)
{
    const struct pwr_draw_list *list = &own->record->list;
    struct pwr_rect bounds = PWR_RECT_NOTHING;
    uint32_t first = list->count;
    for (uint32_t i = 0; i < list->count && pwr_text_work_spend(build->work, 2); i++) {
        const struct pwr_draw *draw = &list->draws[i];
        if (!has_text(draw))
            continue;
        if (first < i && draw->kind == PWR_DRAW_RECORD &&
            draw->record->list.work >= MIN_PAGE_WORK &&
            pwr_rect_is_empty(pwr_rect_outset(pwr_rect_intersect(bounds, draw->bounds), -1, -1))) {
            add_block(build, index, own, first, i, bounds);
            bounds = PWR_RECT_NOTHING;
            first = i;
        }
        first = MIN(first, i);
        bounds = pwr_rect_join(bounds, draw->bounds);
    }
    if (first < list->count)
        add_block(build, index, own, first, list->count, bounds);
}

static void add_blocks(struct build *build, struct pwr_text_index *index, size_t max_records)
{
    g_autofree struct pwr_placed_record *records = g_new(struct pwr_placed_record, max_records);
    build->records = records;
    for (size_t i = 0; i < build->scene->layer_count; i++)
        place_records(build, &build->scene->layers[i]);
    if (build->count == 0)
        return;
    g_autofree void *memory = g_malloc(pwr_index_size(build->count));
    build->by_place = pwr_index_build(memory, records, build->count, bounds_of_placed);
    for (uint32_t i = 0; i < build->count && !build->work->error.code; i++) {
        if (records[i].record->list.has_text)
            add_record(build, index, &records[i]);
    }
    g_free(build->near.items);
    g_free(build->neighbours.items);
}

static void join_folded(struct pwr_text_index *index)
{
    index->folded = g_malloc(index->folded_size + 1);
    index->folded[index->folded_size] = '\0';
    for (uint32_t i = 0; i < index->blocks.count; i++) {
        const struct pwr_text_block *block = &index->blocks.items[i];
        if (block->chunk->folded.count > 0)
            memcpy(index->folded + block->folded_offset, block->chunk->folded.items,
                   block->chunk->folded.count);
    }
}

struct pwr_text_index *pwr_text_index_create(const struct pwr_scene *scene,
                                             const struct pwr_text_index *previous,
                                             struct pwr_text_work *work)
{
    struct pwr_text_index *index = pwr_object_create(sizeof *index, finish_index);
    index->scene_serial = scene->object.serial;
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; previous && i < previous->blocks.count; i++)
        g_hash_table_insert(known, &previous->blocks.items[i].key, &previous->blocks.items[i]);

    uint32_t records = 1;
    for (size_t i = 0; i < scene->layer_count; i++)
        records += scene->layers[i].record_count;
    size_t borrowed = records * sizeof(struct pwr_placed_record) + pwr_index_size(records) +
                      pwr_index_scratch_size(records);
    if (pwr_budget_charge(work->budget, borrowed, &work->error)) {
        add_blocks(&(struct build){.scene = scene, .work = work, .known = known}, index, records);
        pwr_budget_refund(work->budget, borrowed);
    }
    if (work->error.code) {
        pwr_release(index);
        return NULL;
    }
    join_folded(index);
    return index;
}

bool pwr_text_cursor_next(struct pwr_text_cursor *cursor)
{
    if (cursor->block && cursor->span != pwr_array_last(&cursor->block->chunk->spans)) {
        cursor->span++;
        return true;
    }
    const struct pwr_text_block *blocks = cursor->index->blocks.items;
    for (size_t i = cursor->block ? cursor->block - blocks + 1 : 0; i < cursor->index->blocks.count;
         i++) {
        if (blocks[i].chunk->spans.count > 0) {
            cursor->block = &blocks[i];
            cursor->span = blocks[i].chunk->spans.items;
            return true;
        }
    }
    return false;
}

bool pwr_text_span_is_legible(const struct pwr_text_span *span, double max_scale)
{
    return max_scale == 0 || span->height * max_scale >= MIN_LEGIBLE_HEIGHT;
}
