#include "server/text/index.h"

#include <xxhash.h>

#include "server/text/extraction/cover.h"
#include "server/text/extraction/extract.h"
#include "server/text/extraction/zoom_sweep.h"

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
    GHashTable *cover_ends;
    const struct pwr_layer *lowest_steady; /* of the steady layers up to the one being placed */
    uint64_t labels_key;                   /* of the record being added */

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
    return pwr_text_round_outward(((const struct pwr_placed_record *)records)[item].bounds);
}

/* What some draws of a layer's record can reach in the scene. */
static struct pwr_box reach_of(const struct build *build, const struct pwr_matrix *matrix,
                               struct pwr_rect bounds, uint16_t outset)
{
    double reach = outset / pwr_text_least_zoom(build->scene);
    return pwr_box_outset(pwr_box_map(matrix, pwr_box_of(bounds)), reach, reach);
}

/* True if what is drawn over the layer always has the same pixels of it beneath. */
static bool is_steady(const struct pwr_layer *layer)
{
    return layer->opacity >= PWR_OPAQUE_ALPHA && !layer->fixed && !layer->options.anchor &&
           !layer->options.name[0];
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
    const struct pwr_label *labels = layer->labels ? layer->labels->items : NULL;
    for (size_t i = 0; i < layer->record_count; i++) {
        const struct pwr_record *record = layer->records[i];
        struct pwr_box bounds = reach_of(build, &matrix, record->list.bounds, record->list.outset);
        if (record->list.count > 0 &&
            pwr_box_touches(bounds, pwr_box_map(&matrix, pwr_box_of(layer->clip))))
            build->records[build->count++] = (struct pwr_placed_record){
                layer, record, matrix, bounds, labels, layer->fixed ? layer : build->lowest_steady};
        labels = labels ? labels + record->label_count : NULL;
    }
}

/* A fixed layer slides over the others, and so hides nothing of them for good. */
static bool can_hide(const struct build *build, const struct pwr_placed_record *other,
                     const struct pwr_placed_record *own)
{
    if (other < own)
        return other->layer >= own->lowest_beneath &&
               (!other->record->list.has_labels ||
                pwr_cover_end(build->cover_ends, &other->record->list) > 0);
    return (other->layer == own->layer || (other->layer->fixed == own->layer->fixed &&
                                           other->layer->opacity >= PWR_OPAQUE_ALPHA)) &&
           pwr_cover_end(build->cover_ends, &other->record->list) > 0;
}

static void find_neighbours(struct build *build, const struct pwr_placed_record *own,
                            struct pwr_rect bounds, struct pwr_neighbourhood *around)
{
    around->bounds = reach_of(build, &own->matrix, bounds, own->record->list.outset);
    build->near.count = build->neighbours.count = 0;
    pwr_index_query(build->by_place, pwr_text_round_outward(around->bounds), &build->near);
    pwr_text_work_spend(build->work, 100 + 10 * (uint64_t)build->near.count);
    for (uint32_t i = 0; i < build->near.count; i++) {
        const struct pwr_placed_record *other = &build->records[build->near.items[i]];
        if (other == own)
            around->own = build->neighbours.count;
        if (other == own ||
            (pwr_box_touches(other->bounds, around->bounds) && can_hide(build, other, own)))
            *pwr_array_push(&build->neighbours) = other;
    }
    around->records = build->neighbours.items;
    around->count = build->neighbours.count;
}

/* Clips count only where they cut the text's draws, so that a scene can grow and keep its keys. */
static uint64_t key_of(const struct pwr_neighbourhood *around, uint64_t labels_key)
{
    struct pwr_box own = around->bounds;
    double least_zoom = pwr_text_least_zoom(around->scene);
    pwr_vector scene_end = pwr_vector_min((pwr_vector){around->scene->width, around->scene->height},
                                          pwr_box_high(own));
    uint64_t key = XXH3_64bits_withSeed(&scene_end, sizeof scene_end,
                                        ((uint64_t)around->first << 32 | around->own) ^ labels_key);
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
        if (placed->record->list.follows_zoom)
            key = XXH3_64bits_withSeed(&least_zoom, sizeof least_zoom, key);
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
    struct pwr_neighbourhood around = {build->scene, .first = first, .end = end,
                                       .cover_ends = build->cover_ends};
    find_neighbours(build, own, bounds, &around);
    struct pwr_text_block block = {.key = key_of(&around, build->labels_key),
                                   .start = index->length,
                                   .folded_offset = index->folded_size,
                                   .layer_id = layer->id,
                                   .layer_index = (uint32_t)(layer - build->scene->layers),
                                   .fixed = layer->fixed};
    const struct pwr_text_block *known = g_hash_table_lookup(build->known, &block.key);
    block.chunk = known ? pwr_retain(known->chunk) : pwr_text_extract(&around, work);
    if (!block.chunk)
        return;
    *pwr_array_push(&index->blocks) = block;
    index->follows_zoom |= block.chunk->follows_zoom;
    index->length += block.chunk->ends.count;
    index->folded_size += block.chunk->folded.count;
    if (MAX(index->length, index->folded_size) > INT32_MAX)
        pwr_fail(&work->error, PWR_ERROR_LIMIT, "the scene has too much text to search");
    pwr_object_charge(index, work->budget, 2 * sizeof block + block.chunk->folded.count,
                      &work->error);
}

static bool has_text(const struct pwr_draw *draw)
{
    const struct pwr_draw_list *inner = pwr_draw_inner_list(draw);
    return inner ? inner->has_text : draw->kind == PWR_DRAW_TEXT && draw->text.blob->has_text;
}

/* Other records' labels can change the zooms from which this one's show. */
static uint64_t hash_labels(const struct pwr_placed_record *placed)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; placed->labels && i < placed->record->label_count; i++)
        hash = XXH3_64bits_withSeed(&placed->labels[i].min_zoom, sizeof(float), hash);
    return hash;
}

/* A nested record clear of the text before it, as a page is, starts a block that changes apart. */
static void add_record(struct build *build, struct pwr_text_index *index,
                       const struct pwr_placed_record *own)
{
    const struct pwr_draw_list *list = &own->record->list;
    struct pwr_rect bounds = PWR_RECT_NOTHING;
    uint32_t first = list->count;
    build->labels_key = hash_labels(own);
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

static void add_blocks(struct build *build, struct pwr_text_index *index)
{
    struct pwr_placed_record *records = build->records;
    build->lowest_steady = build->scene->layers;
    for (size_t i = 0; i < build->scene->layer_count; i++) {
        const struct pwr_layer *layer = &build->scene->layers[i];
        place_records(build, layer);
        if (!is_steady(layer))
            build->lowest_steady = layer + 1;
    }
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
        g_autoptr(GHashTable) cover_ends = g_hash_table_new(NULL, NULL);
        struct pwr_placed_record *placed = g_new(struct pwr_placed_record, records);
        add_blocks(&(struct build){scene, work, placed, .known = known, .cover_ends = cover_ends},
                   index);
        g_free(placed);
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
    double pixels = span->height * (span->space.is_pinned ? 1 : max_scale);
    return max_scale == 0 || (span->space.zooms.min <= max_scale && pixels >= MIN_LEGIBLE_HEIGHT);
}
