#include "server/viewer/tile_state.h"

#define SPARE_QUADS_PER_TILE                                                                       \
    2 /* solid and repeated quads need no tiles, but still need a bound                            \
       */

void pwr_tile_state_init(struct pwr_tile_state *state, struct pwr_tile_store *store)
{
    *state = (struct pwr_tile_state){.store = store,
                                     .slots = g_hash_table_new(NULL, NULL),
                                     .refs = g_hash_table_new(NULL, NULL),
                                     .unknown_tiles = g_array_new(false, false, sizeof(uint32_t))};
    pwr_held_masks_init(&state->masks);
}

static void mark_unused(struct pwr_tile_state *state, struct pwr_resource_ref *ref)
{
    if (ref->returned)
        g_queue_push_head_link(&state->unused, &ref->link);
    else
        g_queue_push_tail_link(&state->unused, &ref->link);
}

static struct pwr_resource_ref *add_ref(struct pwr_tile_state *state, struct pwr_resource *resource)
{
    struct pwr_resource_ref *ref = g_new(struct pwr_resource_ref, 1);
    *ref = (struct pwr_resource_ref){.resource = resource, .link = {.data = ref}};
    resource->holders++;
    g_hash_table_insert(state->refs, resource, ref);
    mark_unused(state, ref);
    return ref;
}

static void free_oldest_unused(struct pwr_tile_state *state)
{
    struct pwr_resource_ref *ref = g_queue_pop_head_link(&state->unused)->data;
    g_hash_table_remove(state->refs, ref->resource);
    pwr_resource_release(state->store, ref->resource);
    g_free(ref);
}

static void clear_quad(struct pwr_tile_state *state, struct pwr_quad *quad)
{
    if (quad->ref && --quad->ref->quads == 0)
        mark_unused(state, quad->ref);
    pwr_tile_release(quad->tile);
    *quad = (struct pwr_quad){0};
}

static void unlink_spare(struct pwr_tile_state *state, struct pwr_slot *slot)
{
    if (slot->link.data)
        g_queue_unlink(&state->spare, &slot->link);
    slot->link.data = NULL;
}

/* For a slot that wants nothing and has nothing staged. */
static void free_slot(struct pwr_tile_state *state, struct pwr_slot *slot)
{
    unlink_spare(state, slot);
    clear_quad(state, &slot->shown);
    g_hash_table_remove(state->slots, slot->cell);
    pwr_cell_release(slot->cell);
    g_free(slot);
}

void pwr_tile_state_finish(struct pwr_tile_state *state)
{
    for (GList *link = state->spare.head, *next; link; link = next) {
        next = link->next;
        free_slot(state, link->data);
    }
    while (state->unused.head)
        free_oldest_unused(state);
    pwr_held_masks_finish(&state->masks);
    g_hash_table_unref(state->slots);
    g_hash_table_unref(state->refs);
    g_array_unref(state->unknown_tiles);
}

struct pwr_slot *pwr_tile_state_acquire_slot(struct pwr_tile_state *state, struct pwr_cell *cell)
{
    struct pwr_slot *slot = g_hash_table_lookup(state->slots, cell);
    if (slot) {
        pwr_cell_release(cell);
        unlink_spare(state, slot);
        return slot;
    }
    slot = g_new0(struct pwr_slot, 1);
    slot->cell = cell;
    g_hash_table_insert(state->slots, cell, slot);
    return slot;
}

void pwr_tile_state_release_slot(struct pwr_tile_state *state, struct pwr_slot *slot)
{
    pwr_slot_want(slot, NULL, PWR_BIN_EVENTUALLY);
    clear_quad(state, &slot->staged);
    slot->required = slot->declined = false;
    if (!slot->shown.tile) {
        free_slot(state, slot);
        return;
    }
    slot->link.data = slot;
    g_queue_push_tail_link(&state->spare, &slot->link);
}

void pwr_slot_want(struct pwr_slot *slot, struct pwr_tile *tile, enum pwr_bin bin)
{
    struct pwr_tile *before = slot->wanted;
    if (before) {
        before->wants[slot->bin]--;
        before->awaited -= slot->awaiting;
    }
    slot->refining &= tile == before;
    slot->wanted = tile;
    slot->bin = bin;
    slot->awaiting = bin == PWR_BIN_NOW && pwr_slot_is_missing(slot);
    if (tile) {
        tile->wants[bin]++;
        tile->awaited += slot->awaiting;
        pwr_tile_update_eviction_priority(tile);
    }
    if (before)
        pwr_tile_update_eviction_priority(before);
    pwr_tile_release(before);
}

static bool holds(const struct pwr_tile_state *state, const struct pwr_resource *resource)
{
    return g_hash_table_contains(state->refs, resource);
}

static bool is_smaller(const struct pwr_encoding *encoding, const struct pwr_encoding *other)
{
    return g_bytes_get_size(encoding->data) < g_bytes_get_size(other->data);
}

static struct pwr_delta smallest_exact_form(const struct pwr_tile_state *state,
                                            const struct pwr_tile *tile)
{
    struct pwr_delta best = {0, tile->resource->encoding};
    for (const struct pwr_delta *delta = tile->deltas; delta < tile->deltas + PWR_MAX_DELTAS;
         delta++) {
        if (delta->encoding && is_smaller(delta->encoding, best.encoding) &&
            holds(state, pwr_tile_store_find_resource(state->store, delta->base)))
            best = *delta;
    }
    return best;
}

static struct pwr_resource_ref *hold(struct pwr_tile_state *state, struct pwr_resource *resource,
                                     struct pwr_delta form, struct pwr_update *update)
{
    struct pwr_resource_ref *ref = g_hash_table_lookup(state->refs, resource);
    if (!ref) {
        ref = add_ref(state, resource);
        pwr_held_masks_provide(&state->masks, form.encoding, update);
        pwr_update_add_tile(update, resource->id, form);
    }
    if (ref->quads++ == 0)
        g_queue_unlink(&state->unused, &ref->link);
    ref->returned = false;
    return ref;
}

static bool takes_preview(const struct pwr_tile_state *state, const struct pwr_slot *slot)
{
    return !state->lossless && !slot->refining && !holds(state, slot->wanted->resource);
}

bool pwr_tile_state_awaits_preview(const struct pwr_tile_state *state, const struct pwr_slot *slot)
{
    const struct pwr_tile *tile = slot->wanted;
    /* A tile that changes in small steps goes whole once, since a preview is no base for deltas. */
    return state->takes_rounded && tile->resource && !tile->preview && !tile->deltas[0].encoding &&
           tile->rounding != PWR_ROUNDING_DONE && takes_preview(state, slot) &&
           g_bytes_get_size(tile->resource->encoding->data) >= PWR_MIN_PREVIEW_BYTES;
}

static void send_pixels(struct pwr_tile_state *state, struct pwr_slot *slot,
                        struct pwr_update *update)
{
    const struct pwr_tile *tile = slot->wanted;
    struct pwr_quad *quad = &slot->staged;
    struct pwr_delta form = smallest_exact_form(state, tile);
    quad->lossy = tile->preview && takes_preview(state, slot) &&
                  (tile->rounding == PWR_ROUNDING_UNTRIED || state->takes_rounded) &&
                  is_smaller(tile->preview->encoding, form.encoding);
    if (quad->lossy)
        form = (struct pwr_delta){0, tile->preview->encoding};
    quad->ref = hold(state, quad->lossy ? tile->preview : tile->resource, form, update);
}

void pwr_tile_state_stage(struct pwr_tile_state *state, struct pwr_slot *slot,
                          struct pwr_update *update)
{
    struct pwr_tile *tile = slot->wanted;
    clear_quad(state, &slot->staged);
    slot->staged = (struct pwr_quad){.tile = pwr_tile_retain(tile), .color = tile->content.color};
    if (tile->resource)
        send_pixels(state, slot, update);
    slot->required = slot->refining = false;
    pwr_slot_want(slot, pwr_tile_retain(tile), slot->bin);
}

static bool is_provisional(const struct pwr_quad *quad)
{
    return quad->tile->checker_imaged || quad->lossy;
}

void pwr_tile_state_show(struct pwr_tile_state *state, struct pwr_slot *slot,
                         struct pwr_update *update)
{
    const struct pwr_quad *before = &slot->shown;
    const struct pwr_quad *after = &slot->staged;
    if (!before->tile || before->ref != after->ref || before->color != after->color ||
        is_provisional(before) != is_provisional(after)) {
        Pwr__Quad quad = PWR_MESSAGE(
            quad, .tile_id = after->ref ? after->ref->resource->id : 0, .color = after->color,
            .priority = (Pwr__Quad__Priority)slot->bin, .provisional = is_provisional(after));
        pwr_update_set_quad(update, slot->cell, &quad);
    }
    clear_quad(state, &slot->shown);
    slot->shown = slot->staged;
    slot->staged = (struct pwr_quad){0};
}

void pwr_tile_state_hide(struct pwr_tile_state *state, struct pwr_slot *slot,
                         struct pwr_update *update)
{
    pwr_update_set_quad(update, slot->cell, NULL);
    if (slot->link.data)
        free_slot(state, slot);
    else
        clear_quad(state, &slot->shown);
}

void pwr_tile_state_adopt(struct pwr_tile_state *state, uint32_t id)
{
    struct pwr_resource *resource = pwr_tile_store_find_resource(state->store, id);
    state->has_returns |= !resource;
    if (!resource)
        g_array_append_val(state->unknown_tiles, id);
    else if (!holds(state, resource))
        add_ref(state, resource);
}

void pwr_tile_state_mark_returned(struct pwr_tile_state *state, uint32_t id)
{
    struct pwr_resource_ref *ref =
        g_hash_table_lookup(state->refs, pwr_tile_store_find_resource(state->store, id));
    state->has_returns = true;
    if (!ref)
        return;
    ref->returned = true;
    if (ref->quads == 0) {
        g_queue_unlink(&state->unused, &ref->link);
        mark_unused(state, ref);
    }
}

void pwr_tile_state_finish_returns(struct pwr_tile_state *state, struct pwr_update *update)
{
    g_array_append_vals(update->released, state->unknown_tiles->data, state->unknown_tiles->len);
    g_array_set_size(state->unknown_tiles, 0);
    state->has_returns = false;
}

static bool is_over_limit(const struct pwr_tile_state *state)
{
    return g_hash_table_size(state->refs) > state->tile_limit;
}

static bool has_tile_to_release(const struct pwr_tile_state *state)
{
    const struct pwr_resource_ref *oldest = state->unused.head ? state->unused.head->data : NULL;
    return oldest && (oldest->returned || is_over_limit(state));
}

static bool has_quad_to_remove(const struct pwr_tile_state *state)
{
    return state->spare.length >
           (is_over_limit(state) ? 0 : SPARE_QUADS_PER_TILE * state->tile_limit);
}

bool pwr_tile_state_needs_trim(const struct pwr_tile_state *state, bool keep_quads)
{
    return has_tile_to_release(state) || (!keep_quads && has_quad_to_remove(state));
}

void pwr_tile_state_trim(struct pwr_tile_state *state, bool keep_quads, struct pwr_update *update)
{
    while (pwr_tile_state_needs_trim(state, keep_quads)) {
        if (has_tile_to_release(state)) {
            const struct pwr_resource_ref *oldest = state->unused.head->data;
            g_array_append_val(update->released, oldest->resource->id);
            free_oldest_unused(state);
        } else {
            pwr_tile_state_hide(state, state->spare.head->data, update);
        }
    }
}
