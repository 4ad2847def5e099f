#include "server/viewer/held_masks.h"

struct held_mask {
    GList link;
    const struct pwr_mask *mask; /* retained, to predict its other phases from */
    bool sent;
};

static void free_held(void *held)
{
    pwr_release(((struct held_mask *)held)->mask);
    g_free(held);
}

void pwr_held_masks_init(struct pwr_held_masks *masks)
{
    *masks = (struct pwr_held_masks){.unknown = g_array_new(false, false, sizeof(uint32_t)),
                                     .lacking = g_ptr_array_new()};
    pwr_lru_init(&masks->by_id, NULL, NULL, free_held);
}

void pwr_held_masks_finish(struct pwr_held_masks *masks)
{
    pwr_lru_finish(&masks->by_id);
    g_array_unref(masks->unknown);
    g_ptr_array_unref(masks->lacking);
}

static struct held_mask *find(const struct pwr_held_masks *masks, uint32_t id)
{
    return g_hash_table_lookup(masks->by_id.entries, GUINT_TO_POINTER(id));
}

static bool holds(const struct pwr_held_masks *masks, uint32_t id)
{
    if (id / CHAR_BIT < sizeof masks->first_ids)
        return masks->first_ids[id / CHAR_BIT] >> id % CHAR_BIT & 1;
    return find(masks, id) != NULL;
}

/* Call when a mask is added, and when it is removed. */
static void flip_bit(struct pwr_held_masks *masks, uint32_t id)
{
    if (id / CHAR_BIT < sizeof masks->first_ids)
        masks->first_ids[id / CHAR_BIT] ^= 1 << id % CHAR_BIT;
}

static struct held_mask *add(struct pwr_held_masks *masks, const struct pwr_mask *mask)
{
    struct held_mask *held = g_new(struct held_mask, 1);
    *held = (struct held_mask){.mask = pwr_retain(mask)};
    pwr_lru_add(&masks->by_id, GUINT_TO_POINTER(mask->id), held);
    flip_bit(masks, mask->id);
    masks->bytes += pwr_mask_bytes(mask);
    return held;
}

void pwr_held_masks_provide(struct pwr_held_masks *masks, const struct pwr_encoding *encoding,
                            struct pwr_update *update)
{
    /* Keeping them in order of use is costly, and matters only as the limit comes near. */
    bool keeps_order = masks->bytes > masks->limit / 2;
    for (uint32_t i = 0; i < encoding->mask_count; i++) {
        const struct pwr_mask *mask = encoding->masks[i];
        if (!(keeps_order ? pwr_lru_use(&masks->by_id, GUINT_TO_POINTER(mask->id)) != NULL
                          : holds(masks, mask->id))) {
            g_ptr_array_add(masks->lacking, add(masks, mask));
            update->tile_bytes += pwr_mask_bytes(mask) / 3;
        }
    }
}

void pwr_held_masks_adopt(struct pwr_held_masks *masks, struct pwr_atlas *atlas, uint32_t id)
{
    const struct pwr_mask *mask = pwr_atlas_find(atlas, id);
    if (!mask)
        g_array_append_val(masks->unknown, id);
    else if (!find(masks, id))
        add(masks, mask)->sent = true;
    pwr_release(mask);
}

/* The nearest phase predicts best. */
static const struct pwr_mask *find_sibling(const struct pwr_held_masks *masks, uint32_t id)
{
    static const uint32_t shifts[] = {1, 3, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++) {
        const struct held_mask *held =
            find(masks, id - id % PWR_MASK_PHASES + (id - shifts[i]) % PWR_MASK_PHASES);
        if (held && held->sent)
            return held->mask;
    }
    return NULL;
}

static int compare_ids(const void *first, const void *second)
{
    uint32_t a = (*(const struct held_mask *const *)first)->mask->id;
    uint32_t b = (*(const struct held_mask *const *)second)->mask->id;
    return (a > b) - (a < b);
}

GArray *pwr_held_masks_take_lacking(struct pwr_held_masks *masks)
{
    guint count = masks->lacking->len;
    GArray *uploads = g_array_sized_new(false, false, sizeof(struct pwr_mask_upload), count);
    g_ptr_array_sort(masks->lacking, compare_ids);
    for (guint i = 0; i < count; i++) {
        struct held_mask *held = masks->lacking->pdata[i];
        struct pwr_mask_upload upload = {held->mask, find_sibling(masks, held->mask->id)};
        g_array_append_val(uploads, upload);
        held->sent = true;
    }
    g_ptr_array_set_size(masks->lacking, 0);
    return uploads;
}

void pwr_held_masks_trim(struct pwr_held_masks *masks, struct pwr_update *update)
{
    for (guint i = 0; i < masks->unknown->len; i++) {
        uint32_t id = g_array_index(masks->unknown, uint32_t, i);
        if (!find(masks, id))
            g_array_append_val(update->released_masks, id);
    }
    g_array_set_size(masks->unknown, 0);
    while (masks->bytes > masks->limit) {
        struct held_mask *oldest = pwr_lru_oldest(&masks->by_id);
        masks->bytes -= pwr_mask_bytes(oldest->mask);
        g_array_append_val(update->released_masks, oldest->mask->id);
        flip_bit(masks, oldest->mask->id);
        pwr_lru_remove(&masks->by_id, oldest);
    }
}
