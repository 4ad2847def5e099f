#include "server/tiles/atlas.h"

#include <pthread.h>

#include "raster/prepare/text/extracted_glyphs.h"

static_assert(PWR_GLYPH_PHASES == PWR_MASK_PHASES && BLOCK_SIZE == PWR_LOSSY_BLOCK,
              "the raster and the codec share their units");

/* Unused masks are swept out once the atlas has doubled, and has grown by this much more. */
#define SLACK_BYTES (2 << 20)

struct glyph {
    uint64_t identity;
    uint32_t id;
    uint16_t advance;
    const struct pwr_mask *phases[PWR_MASK_PHASES];
};

struct pwr_atlas {
    pthread_rwlock_t loans; /* held for reading while masks are lent, and for writing by a sweep */
    pthread_mutex_t mutex;  /* guards the rest */
    GHashTable *by_identity, *by_id;
    uint32_t last_id;
    size_t bytes, sweep_at;
};

static void free_glyph(void *data)
{
    struct glyph *glyph = data;
    for (int phase = 0; phase < PWR_MASK_PHASES; phase++)
        pwr_release(glyph->phases[phase]);
    g_free(glyph);
}

struct pwr_atlas *pwr_atlas_create(void)
{
    struct pwr_atlas *atlas = g_new0(struct pwr_atlas, 1);
    /* Busy workers would otherwise keep a sweep waiting for ever. */
    atlas->loans = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_mutex_init(&atlas->mutex, NULL);
    atlas->by_identity = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_glyph);
    atlas->by_id = g_hash_table_new(NULL, NULL);
    atlas->sweep_at = SLACK_BYTES;
    return atlas;
}

void pwr_atlas_destroy(struct pwr_atlas *atlas)
{
    g_hash_table_unref(atlas->by_identity);
    g_hash_table_unref(atlas->by_id);
    pthread_mutex_destroy(&atlas->mutex);
    pthread_rwlock_destroy(&atlas->loans);
    g_free(atlas);
}

/* The distance to the next glyph where it was first met, unless that is no sensible advance. */
static uint16_t guess_advance(const struct pwr_extracted_glyph *extracted)
{
    float width = (float)(extracted->mask->width * PWR_MASK_PHASES);
    float most = PWR_MASK_MAX_EXTENT * PWR_MASK_PHASES * 2;
    float advance =
        extracted->advance > 0 && extracted->advance < most ? extracted->advance : width;
    return (uint16_t)lroundf(advance * PWR_ADVANCE_PARTS);
}

static struct glyph *find_glyph(struct pwr_atlas *atlas,
                                const struct pwr_extracted_glyph *extracted)
{
    struct glyph *glyph = g_hash_table_lookup(atlas->by_identity, &extracted->mask->identity);
    if (glyph)
        return glyph;
    do
        atlas->last_id = atlas->last_id % PWR_MAX_GLYPH_ID + 1;
    while (g_hash_table_contains(atlas->by_id, GUINT_TO_POINTER(atlas->last_id)));
    glyph = g_new(struct glyph, 1);
    *glyph = (struct glyph){extracted->mask->identity, atlas->last_id,
                            .advance = guess_advance(extracted)};
    g_hash_table_add(atlas->by_identity, glyph);
    g_hash_table_insert(atlas->by_id, GUINT_TO_POINTER(glyph->id), glyph);
    return glyph;
}

static const struct pwr_mask *find_mask(struct pwr_atlas *atlas,
                                        const struct pwr_extracted_glyph *extracted)
{
    struct glyph *glyph = find_glyph(atlas, extracted);
    uint32_t phase = extracted->x & (PWR_MASK_PHASES - 1);
    if (glyph->phases[phase])
        return glyph->phases[phase];
    const struct pwr_glyph_mask *source = extracted->mask;
    struct pwr_mask *mask = pwr_mask_create((uint8_t)source->width, (uint8_t)source->height);
    mask->id = glyph->id * PWR_MASK_PHASES + phase;
    mask->advance = glyph->advance;
    mask->left = source->left;
    mask->top = source->top;
    memcpy(mask->coverage, (const uint8_t *)source->page->words + source->offset,
           (size_t)mask->width * mask->height);
    atlas->bytes += pwr_mask_bytes(mask);
    glyph->phases[phase] = mask;
    return mask;
}

void pwr_atlas_place(struct pwr_atlas *atlas, const struct pwr_glyph_extraction *extraction,
                     pwr_glyph_placements *placements)
{
    pthread_rwlock_rdlock(&atlas->loans);
    pthread_mutex_lock(&atlas->mutex);
    for (uint32_t i = 0; i < extraction->glyphs.count; i++) {
        const struct pwr_extracted_glyph *extracted = &extraction->glyphs.items[i];
        *pwr_array_push(placements) = (struct pwr_glyph_placement){
            find_mask(atlas, extracted), extracted->x, extracted->y, extracted->color};
    }
    pthread_mutex_unlock(&atlas->mutex);
}

static gboolean sweep_glyph(void *key, void *value, void *user)
{
    (void)key;
    struct pwr_atlas *atlas = user;
    struct glyph *glyph = value;
    size_t bytes = 0;
    for (int phase = 0; phase < PWR_MASK_PHASES; phase++) {
        const struct pwr_mask *mask = glyph->phases[phase];
        if (mask && pwr_object_is_shared(mask)) /* a tile names it, or a viewer holds it */
            return false;
        bytes += mask ? pwr_mask_bytes(mask) : 0;
    }
    atlas->bytes -= bytes;
    g_hash_table_remove(atlas->by_id, GUINT_TO_POINTER(glyph->id));
    return true;
}

void pwr_atlas_done(struct pwr_atlas *atlas)
{
    pthread_rwlock_unlock(&atlas->loans);
    pthread_mutex_lock(&atlas->mutex);
    bool due = atlas->bytes > atlas->sweep_at;
    pthread_mutex_unlock(&atlas->mutex);
    if (!due)
        return;
    pthread_rwlock_wrlock(&atlas->loans);
    pthread_mutex_lock(&atlas->mutex);
    g_hash_table_foreach_remove(atlas->by_identity, sweep_glyph, atlas);
    atlas->sweep_at = 2 * atlas->bytes + SLACK_BYTES;
    pthread_mutex_unlock(&atlas->mutex);
    pthread_rwlock_unlock(&atlas->loans);
}

const struct pwr_mask *pwr_atlas_find(struct pwr_atlas *atlas, uint32_t id)
{
    pthread_mutex_lock(&atlas->mutex);
    const struct glyph *glyph =
        g_hash_table_lookup(atlas->by_id, GUINT_TO_POINTER(id / PWR_MASK_PHASES));
    const struct pwr_mask *mask = glyph ? pwr_retain(glyph->phases[id % PWR_MASK_PHASES]) : NULL;
    pthread_mutex_unlock(&atlas->mutex);
    return mask;
}
