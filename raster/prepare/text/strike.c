#include "raster/prepare/text/strike.h"

#include <xxhash.h>

#include "raster/cache/cache.h"
#include "raster/prepare/canvas/rasterizer.h"
#include "raster/prepare/shapes/outline.h"
#include "raster/prepare/shapes/shape.h"

#define FIRST_SLOTS 32
#define FIRST_PAGE_BYTES 1024
#define MAX_PAGE_BYTES (256 * 1024)

static size_t table_bytes(uint32_t slot_count)
{
    return sizeof(struct pwr_mask_table) + slot_count * sizeof(struct pwr_glyph_mask);
}

static struct pwr_mask_table *create_table(uint32_t slot_count)
{
    struct pwr_mask_table *table = g_malloc0(table_bytes(slot_count));
    table->slot_mask = slot_count - 1;
    return table;
}

static void finish_strike(void *object)
{
    struct pwr_strike *strike = object;
    for (struct pwr_mask_table *table = strike->table, *next; table; table = next) {
        next = table->replaced;
        g_free(table);
    }
    g_ptr_array_unref(strike->pages);
    pthread_mutex_destroy(&strike->mutex);
}

static struct pwr_strike *find_or_create(struct pwr_object_cache *store,
                                         const struct pwr_strike_key *key)
{
    struct pwr_strike *strike = pwr_object_cache_find(store, key, sizeof *key);
    if (strike)
        return strike;
    strike = pwr_object_create(sizeof *strike, finish_strike);
    strike->key = *key;
    strike->table = create_table(FIRST_SLOTS);
    strike->pages = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    pthread_mutex_init(&strike->mutex, NULL);
    pwr_object_cache_add(store, key, sizeof *key, strike,
                         sizeof *strike + table_bytes(FIRST_SLOTS));
    return strike;
}

/* Threads that took the store's lock for every run would spend their time waiting on each other. */
struct pwr_strike *pwr_strike_acquire(struct pwr_rasterizer *rasterizer,
                                      const struct pwr_strike_key *key)
{
    struct pwr_strike **recent = rasterizer->recent_strikes;
    for (int i = 0; i < PWR_RECENT_STRIKES && recent[i]; i++)
        if (memcmp((const char *)&recent[i]->key, (const char *)key, sizeof *key) == 0)
            return pwr_retain(recent[i]);
    pwr_release(recent[PWR_RECENT_STRIKES - 1]);
    for (int i = PWR_RECENT_STRIKES - 1; i > 0; i--)
        recent[i] = recent[i - 1];
    recent[0] = find_or_create(rasterizer->tile->cache->strikes, key);
    return pwr_retain(recent[0]);
}

/* Draws the glyph in white, as any other path is drawn. Sets where the result lies in `mask`. */
static struct pwr_bitmap draw_glyph(struct pwr_rasterizer *rasterizer,
                                    const struct pwr_strike_key *key, const struct pwr_path *path,
                                    pwr_vector phase, struct pwr_glyph_mask *mask)
{
    struct pwr_matrix font = pwr_font_matrix(key->size, key->scale_x, key->skew_x);
    struct pwr_shape_style style = {
        key->style,
        {key->stroke_width, key->miter_limit, key->cap, key->join, .dash = NULL},
        key->antialias,
        .true_width = true,
        .placement = &font};
    struct pwr_matrix matrix = {key->matrix[0], key->matrix[1], key->matrix[2],
                                key->matrix[3], phase[X],       phase[Y]};
    bool stroked = key->style != PWR_STYLE_FILL;
    double reach = stroked ? pwr_stroke_reach(&style.stroke) : 0;
    struct pwr_box box = pwr_box_outset(pwr_box_map(&font, pwr_box_of(path->bounds)), reach, reach);
    struct pwr_irect pixels =
        pwr_box_round_out(pwr_box_outset(pwr_box_map(&matrix, box), stroked, stroked));
    if (pwr_irect_is_empty(pixels))
        return (struct pwr_bitmap){0};
    mask->left = (int16_t)pixels.left;
    mask->top = (int16_t)pixels.top;

    struct pwr_canvas *canvas = pwr_canvas_create(
        rasterizer, &(struct pwr_canvas_params){pixels.right - pixels.left,
                                                pixels.bottom - pixels.top, .reduction = 1});
    canvas->stream = rasterizer->native;
    struct pwr_brush white;
    pwr_brush_init_flat(&white, UINT32_MAX);
    struct pwr_blitter blitter = pwr_blitter_begin(canvas, canvas->area);
    blitter.brush = &white;
    matrix = pwr_matrix_shifted(matrix, -pixels.left, -pixels.top);
    pwr_cover_outline(&blitter, &(struct pwr_shape){PWR_SHAPE_PATH, .path = path}, &matrix, &style);
    return pwr_canvas_finish_pixels(canvas);
}

/* Control points and miters leave many empty rows, which would all be shaded. */
static struct pwr_irect find_covered_bounds(const struct pwr_bitmap *bitmap)
{
    struct pwr_irect bounds = {bitmap->width, bitmap->height, 0, 0};
    for (int32_t y = 0; y < bitmap->height; y++) {
        const uint32_t *row = bitmap->buffer->words + y * bitmap->stride;
        int32_t left = 0;
        int32_t right = bitmap->width;
        while (left < right && row[left] == 0)
            left++;
        while (left < right && row[right - 1] == 0)
            right--;
        if (left < right)
            bounds = (struct pwr_irect){MIN(bounds.left, left), MIN(bounds.top, y),
                                        MAX(bounds.right, right), y + 1};
    }
    return bounds;
}

/* Returns how many bytes the strike grew by. */
static size_t store_pixels(struct pwr_strike *strike, const struct pwr_bitmap *bitmap,
                           struct pwr_glyph_mask *mask)
{
    struct pwr_irect bounds = find_covered_bounds(bitmap);
    if (!bitmap->buffer || pwr_irect_is_empty(bounds))
        return 0;
    mask->left = (int16_t)(mask->left + bounds.left);
    mask->top = (int16_t)(mask->top + bounds.top);
    mask->width = (uint16_t)(bounds.right - bounds.left);
    mask->height = (uint16_t)(bounds.bottom - bounds.top);

    /* Whole words, so that a GPU's copy of the immutable part never ends inside one. */
    size_t size = ((size_t)mask->width * mask->height + 3) & ~(size_t)3;
    struct pwr_buffer *page =
        strike->pages->len ? strike->pages->pdata[strike->pages->len - 1] : NULL;
    size_t growth = 0;
    if (!page || page->immutable_size + size > page->size) {
        growth = MAX(size, page ? MIN(2 * page->size, MAX_PAGE_BYTES) : FIRST_PAGE_BYTES);
        page = pwr_buffer_create(growth);
        g_ptr_array_add(strike->pages, page);
    }
    mask->page = page;
    mask->offset = (uint32_t)page->immutable_size;
    uint8_t *bytes = (uint8_t *)page->words + mask->offset;
    for (int32_t y = bounds.top; y < bounds.bottom; y++)
        for (int32_t x = bounds.left; x < bounds.right; x++)
            *bytes++ = (uint8_t)(bitmap->buffer->words[y * bitmap->stride + x] >> 24);
    page->immutable_size += size;
    return growth;
}

static const struct pwr_glyph_mask *publish(struct pwr_mask_table *table, uint32_t key,
                                            const struct pwr_glyph_mask *mask)
{
    bool found;
    struct pwr_glyph_mask *slot = pwr_mask_table_probe(table, key, &found);
    const size_t start = offsetof(struct pwr_glyph_mask, offset);
    memcpy((char *)slot + start, (const char *)mask + start, sizeof *mask - start);
    atomic_store_explicit(&slot->key, key, memory_order_release);
    return slot;
}

/* Returns how many bytes the strike grew by. */
static size_t grow_table(struct pwr_strike *strike)
{
    struct pwr_mask_table *table = strike->table;
    uint32_t slot_count = table->slot_mask + 1;
    if (++strike->mask_count * 4 <= slot_count)
        return 0;
    struct pwr_mask_table *larger = create_table(2 * slot_count);
    larger->replaced = table;
    for (uint32_t i = 0; i < slot_count; i++)
        if (table->slots[i].key)
            publish(larger, table->slots[i].key, &table->slots[i]);
    strike->table = larger;
    return table_bytes(2 * slot_count);
}

/* By the outline, not the typeface, so that it outlasts the producer's connection. */
static uint64_t identify(struct pwr_strike_key key, const struct pwr_outline *outline,
                         uint32_t phase_y)
{
    key.typeface = outline->fill_rule * PWR_GLYPH_PHASES + phase_y;
    uint64_t hash = XXH3_64bits(&key, sizeof key);
    hash = XXH3_64bits_withSeed(outline->verbs, outline->verb_count, hash);
    hash = XXH3_64bits_withSeed(outline->weights, outline->weight_count * sizeof(float), hash);
    return XXH3_64bits_withSeed(outline->points, outline->point_count * sizeof *outline->points,
                                hash);
}

const struct pwr_glyph_mask *pwr_strike_add(struct pwr_strike *strike,
                                            struct pwr_rasterizer *rasterizer,
                                            const struct pwr_typeface *typeface, uint32_t key)
{
    const uint32_t phases = PWR_GLYPH_PHASES;
    const struct pwr_glyph *glyph = pwr_typeface_glyph(typeface, key / phases / phases - 1);
    const struct pwr_path *path = glyph->path;
    pwr_vector phase = {(double)(key % phases) / phases, (double)(key / phases % phases) / phases};
    struct pwr_glyph_mask drawn = {.is_image = glyph->image != NULL};
    struct pwr_bitmap bitmap = {0};
    if (path) {
        bitmap = draw_glyph(rasterizer, &strike->key, path, phase, &drawn);
        drawn.identity = identify(strike->key, &path->outline, key / phases % phases);
    }

    if (pwr_scratch_exhausted) { /* it may be incomplete, and other tiles would use it */
        static const struct pwr_glyph_mask blank;
        pwr_release(bitmap.buffer);
        return &blank;
    }

    pthread_mutex_lock(&strike->mutex);
    bool found;
    size_t growth = 0;
    const struct pwr_glyph_mask *mask = pwr_mask_table_probe(strike->table, key, &found);
    if (!found) {
        growth = store_pixels(strike, &bitmap, &drawn) + grow_table(strike);
        mask = publish(strike->table, key, &drawn);
    }
    pthread_mutex_unlock(&strike->mutex);

    pwr_release(bitmap.buffer);
    if (growth > 0)
        pwr_object_cache_grow(rasterizer->tile->cache->strikes, &strike->key, sizeof strike->key,
                              strike, growth);
    return mask;
}
