#include "server/viewer/tile_state.h"

enum {
    SPARE_QUADS_PER_TILE = 2 /* solid and repeated quads need no tiles, but still need a bound */
};

void pwr_ledger_init(struct pwr_ledger *ledger, struct pwr_store *store)
{
    *ledger = (struct pwr_ledger){.store = store,
                                  .slots = g_hash_table_new(NULL, NULL),
                                  .holdings = g_hash_table_new(NULL, NULL)};
    pwr_held_masks_init(&ledger->masks);
}

static void shelve(struct pwr_ledger *ledger, struct pwr_holding *holding)
{
    if (holding->returned)
        g_queue_push_head_link(&ledger->unused, &holding->link);
    else
        g_queue_push_tail_link(&ledger->unused, &holding->link);
}

static struct pwr_holding *add_holding(struct pwr_ledger *ledger, struct pwr_resource *resource)
{
    struct pwr_holding *holding = g_new(struct pwr_holding, 1);
    *holding = (struct pwr_holding){.resource = resource, .link = {.data = holding}};
    pwr_resource_hold(resource);
    g_hash_table_insert(ledger->holdings, resource, holding);
    shelve(ledger, holding);
    return holding;
}

static void free_oldest_unused(struct pwr_ledger *ledger)
{
    struct pwr_holding *holding = g_queue_pop_head_link(&ledger->unused)->data;
    g_hash_table_remove(ledger->holdings, holding->resource);
    pwr_resource_let_go(ledger->store, holding->resource);
    g_free(holding);
}

static void clear_quad(struct pwr_ledger *ledger, struct pwr_quad *quad)
{
    if (quad->holding && --quad->holding->quads == 0)
        shelve(ledger, quad->holding);
    pwr_tile_release(quad->tile);
    *quad = (struct pwr_quad){0};
}

static void unlink_spare(struct pwr_ledger *ledger, struct pwr_slot *slot)
{
    if (slot->link.data)
        g_queue_unlink(&ledger->spare, &slot->link);
    slot->link.data = NULL;
}

/* For a slot that wants nothing and has nothing staged. */
static void free_slot(struct pwr_ledger *ledger, struct pwr_slot *slot)
{
    unlink_spare(ledger, slot);
    clear_quad(ledger, &slot->shown);
    g_hash_table_remove(ledger->slots, slot->cell);
    pwr_cell_release(slot->cell);
    g_free(slot);
}

void pwr_ledger_finish(struct pwr_ledger *ledger)
{
    for (GList *link = ledger->spare.head, *next; link; link = next) {
        next = link->next;
        free_slot(ledger, link->data);
    }
    while (ledger->unused.head)
        free_oldest_unused(ledger);
    pwr_held_masks_finish(&ledger->masks);
    g_hash_table_unref(ledger->slots);
    g_hash_table_unref(ledger->holdings);
}

struct pwr_slot *pwr_ledger_claim(struct pwr_ledger *ledger, struct pwr_cell *cell)
{
    struct pwr_slot *slot = g_hash_table_lookup(ledger->slots, cell);
    if (slot) {
        pwr_cell_release(cell);
        unlink_spare(ledger, slot);
        return slot;
    }
    slot = g_new0(struct pwr_slot, 1);
    slot->cell = cell;
    g_hash_table_insert(ledger->slots, cell, slot);
    return slot;
}

void pwr_ledger_retire(struct pwr_ledger *ledger, struct pwr_slot *slot)
{
    pwr_slot_want(slot, NULL, PWR_BIN_EVENTUALLY);
    clear_quad(ledger, &slot->staged);
    slot->required = slot->declined = false;
    if (!slot->shown.tile) {
        free_slot(ledger, slot);
        return;
    }
    slot->link.data = slot;
    g_queue_push_tail_link(&ledger->spare, &slot->link);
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
        pwr_tile_appraise(tile);
    }
    if (before)
        pwr_tile_appraise(before);
    pwr_tile_release(before);
}

static bool holds(const struct pwr_ledger *ledger, const struct pwr_resource *resource)
{
    return g_hash_table_contains(ledger->holdings, resource);
}

static bool is_smaller(const struct pwr_encoding *encoding, const struct pwr_encoding *other)
{
    return g_bytes_get_size(encoding->data) < g_bytes_get_size(other->data);
}

static struct pwr_delta smallest_exact_form(const struct pwr_ledger *ledger,
                                            const struct pwr_tile *tile)
{
    struct pwr_delta best = {0, tile->resource->encoding};
    for (const struct pwr_delta *delta = tile->deltas; delta < tile->deltas + PWR_MAX_DELTAS;
         delta++) {
        if (delta->encoding && is_smaller(delta->encoding, best.encoding) &&
            holds(ledger, pwr_store_find_resource(ledger->store, delta->base)))
            best = *delta;
    }
    return best;
}

static struct pwr_holding *hold(struct pwr_ledger *ledger, struct pwr_resource *resource,
                                struct pwr_delta form, struct pwr_update *update)
{
    struct pwr_holding *holding = g_hash_table_lookup(ledger->holdings, resource);
    if (!holding) {
        holding = add_holding(ledger, resource);
        pwr_held_masks_provide(&ledger->masks, form.encoding, update);
        pwr_update_add_tile(update, resource->id, form);
    }
    if (holding->quads++ == 0)
        g_queue_unlink(&ledger->unused, &holding->link);
    holding->returned = false;
    return holding;
}

static void send_pixels(struct pwr_ledger *ledger, struct pwr_slot *slot, struct pwr_update *update)
{
    const struct pwr_tile *tile = slot->wanted;
    struct pwr_quad *quad = &slot->staged;
    struct pwr_delta form = smallest_exact_form(ledger, tile);
    quad->lossy = tile->preview && !ledger->lossless && !slot->refining &&
                  !holds(ledger, tile->resource) &&
                  is_smaller(tile->preview->encoding, form.encoding);
    if (quad->lossy)
        form = (struct pwr_delta){0, tile->preview->encoding};
    quad->holding = hold(ledger, quad->lossy ? tile->preview : tile->resource, form, update);
}

void pwr_ledger_stage(struct pwr_ledger *ledger, struct pwr_slot *slot, struct pwr_update *update)
{
    struct pwr_tile *tile = slot->wanted;
    clear_quad(ledger, &slot->staged);
    slot->staged = (struct pwr_quad){.tile = pwr_tile_retain(tile), .color = tile->content.color};
    if (tile->resource)
        send_pixels(ledger, slot, update);
    slot->required = slot->refining = false;
    pwr_slot_want(slot, pwr_tile_retain(tile), slot->bin);
}

static bool is_provisional(const struct pwr_quad *quad)
{
    return quad->tile->draft || quad->lossy;
}

void pwr_ledger_show(struct pwr_ledger *ledger, struct pwr_slot *slot, struct pwr_update *update)
{
    const struct pwr_quad *before = &slot->shown;
    const struct pwr_quad *after = &slot->staged;
    if (!before->tile || before->holding != after->holding || before->color != after->color ||
        is_provisional(before) != is_provisional(after)) {
        Pwr__Quad quad = PWR__QUAD__INIT;
        quad.tile_id = after->holding ? after->holding->resource->id : 0;
        quad.color = after->color;
        quad.priority = (Pwr__Quad__Priority)slot->bin;
        quad.provisional = is_provisional(after);
        pwr_update_set_quad(update, slot->cell, &quad);
    }
    clear_quad(ledger, &slot->shown);
    slot->shown = slot->staged;
    slot->staged = (struct pwr_quad){0};
}

void pwr_ledger_hide(struct pwr_ledger *ledger, struct pwr_slot *slot, struct pwr_update *update)
{
    pwr_update_set_quad(update, slot->cell, NULL);
    if (slot->link.data)
        free_slot(ledger, slot);
    else
        clear_quad(ledger, &slot->shown);
}

bool pwr_ledger_adopt(struct pwr_ledger *ledger, uint32_t id)
{
    struct pwr_resource *resource = pwr_store_find_resource(ledger->store, id);
    if (resource && !g_hash_table_contains(ledger->holdings, resource))
        add_holding(ledger, resource);
    return resource != NULL;
}

void pwr_ledger_mark_returned(struct pwr_ledger *ledger, uint32_t id)
{
    struct pwr_holding *holding =
        g_hash_table_lookup(ledger->holdings, pwr_store_find_resource(ledger->store, id));
    if (!holding)
        return;
    holding->returned = true;
    if (holding->quads == 0) {
        g_queue_unlink(&ledger->unused, &holding->link);
        shelve(ledger, holding);
    }
}

static bool is_over_limit(const struct pwr_ledger *ledger)
{
    return g_hash_table_size(ledger->holdings) > ledger->tile_limit;
}

static bool has_tile_to_release(const struct pwr_ledger *ledger)
{
    const struct pwr_holding *oldest = ledger->unused.head ? ledger->unused.head->data : NULL;
    return oldest && (oldest->returned || is_over_limit(ledger));
}

static bool has_quad_to_remove(const struct pwr_ledger *ledger)
{
    return ledger->spare.length >
           (is_over_limit(ledger) ? 0 : SPARE_QUADS_PER_TILE * ledger->tile_limit);
}

bool pwr_ledger_needs_trim(const struct pwr_ledger *ledger, bool keep_quads)
{
    return has_tile_to_release(ledger) || (!keep_quads && has_quad_to_remove(ledger));
}

void pwr_ledger_trim(struct pwr_ledger *ledger, bool keep_quads, struct pwr_update *update)
{
    while (pwr_ledger_needs_trim(ledger, keep_quads)) {
        if (has_tile_to_release(ledger)) {
            const struct pwr_holding *oldest = ledger->unused.head->data;
            pwr_update_release_tile(update, oldest->resource->id);
            free_oldest_unused(ledger);
        } else {
            pwr_ledger_hide(ledger, ledger->spare.head->data, update);
        }
    }
}
