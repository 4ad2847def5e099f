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
    *masks = (struct pwr_held_masks){.by_id = g_hash_table_new_full(NULL, NULL, NULL, free_held),
                                     .unknown = g_array_new(false, false, sizeof(uint32_t)),
                                     .lacking = g_ptr_array_new()};
}

void pwr_held_masks_finish(struct pwr_held_masks *masks)
{
    g_hash_table_unref(masks->by_id);
    g_array_unref(masks->unknown);
    g_ptr_array_unref(masks->lacking);
}

static struct held_mask *find(const struct pwr_held_masks *masks, uint32_t id)
{
    return g_hash_table_lookup(masks->by_id, GUINT_TO_POINTER(id));
}

static struct held_mask *add(struct pwr_held_masks *masks, const struct pwr_mask *mask)
{
    struct held_mask *held = g_new(struct held_mask, 1);
    *held = (struct held_mask){{.data = held}, .mask = pwr_retain(mask)};
    g_hash_table_insert(masks->by_id, GUINT_TO_POINTER(mask->id), held);
    g_queue_push_tail_link(&masks->by_use, &held->link);
    masks->bytes += pwr_mask_bytes(mask);
    return held;
}

void pwr_held_masks_provide(struct pwr_held_masks *masks, const struct pwr_encoding *encoding,
                            struct pwr_update *update)
{
    for (uint32_t i = 0; i < encoding->mask_count; i++) {
        const struct pwr_mask *mask = encoding->masks[i];
        struct held_mask *held = find(masks, mask->id);
        if (held) {
            g_queue_unlink(&masks->by_use, &held->link);
            g_queue_push_tail_link(&masks->by_use, &held->link);
        } else {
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

void pwr_held_masks_send(struct pwr_held_masks *masks, bool thorough, struct pwr_update *update)
{
    uint32_t count = masks->lacking->len;
    struct pwr_mask_parcel *parcels = g_new(struct pwr_mask_parcel, count);
    g_ptr_array_sort(masks->lacking, compare_ids);
    for (uint32_t i = 0; i < count; i++) {
        struct held_mask *held = masks->lacking->pdata[i];
        parcels[i] = (struct pwr_mask_parcel){held->mask, find_sibling(masks, held->mask->id)};
        held->sent = true;
    }
    pwr_update_set_masks(update, pwr_masks_encode(parcels, count, thorough));
    g_free(parcels);
    g_ptr_array_set_size(masks->lacking, 0);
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
        const struct held_mask *oldest = g_queue_pop_head_link(&masks->by_use)->data;
        masks->bytes -= pwr_mask_bytes(oldest->mask);
        g_array_append_val(update->released_masks, oldest->mask->id);
        g_hash_table_remove(masks->by_id, GUINT_TO_POINTER(oldest->mask->id));
    }
}
