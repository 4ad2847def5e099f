#include "server/tiles/tiling.h"

#include "server/tiles/reach.h"

static const struct pwr_irect whole_tile = {0, 0, PWR_TILE_SIZE, PWR_TILE_SIZE};

static void finish_tiling_set(void *object)
{
    struct pwr_tiling_set *tiling_set = object;
    g_ptr_array_unref(tiling_set->tilings);
}

struct pwr_tiling_set *pwr_tiling_set_create(uint32_t layer_id, uint64_t serial)
{
    struct pwr_tiling_set *tiling_set = pwr_object_create(sizeof *tiling_set, finish_tiling_set);
    tiling_set->layer_id = layer_id;
    tiling_set->version = serial;
    tiling_set->tilings = g_ptr_array_new();
    return tiling_set;
}

static guint hash_cell(const void *key)
{
    const struct pwr_cell *cell = key;
    return (guint)cell->column * 0x9E3779B1U + (guint)cell->row;
}

static gboolean same_cell(const void *first, const void *second)
{
    const struct pwr_cell *a = first;
    const struct pwr_cell *b = second;
    return a->column == b->column && a->row == b->row;
}

static struct pwr_tiling *find_or_add_tiling(struct pwr_tile_store *store,
                                             struct pwr_tiling_set *tiling_set,
                                             struct pwr_scale scale)
{
    for (guint i = tiling_set->tilings->len; i-- > 0;) {
        struct pwr_tiling *tiling = tiling_set->tilings->pdata[i];
        if (pwr_scale_equal(tiling->scale, scale))
            return tiling;
    }
    struct pwr_tiling *tiling = g_new(struct pwr_tiling, 1);
    *tiling = (struct pwr_tiling){store, pwr_retain(tiling_set), scale,
                                  g_hash_table_new(hash_cell, same_cell)};
    g_ptr_array_add(tiling_set->tilings, tiling);
    return tiling;
}

static struct pwr_cell *find_cell(const struct pwr_tiling *tiling, int32_t column, int32_t row)
{
    return g_hash_table_lookup(tiling->cells, &(struct pwr_cell){.column = column, .row = row});
}

struct pwr_cell *pwr_cell_acquire(struct pwr_tile_store *store, struct pwr_tiling_set *tiling_set,
                                  struct pwr_scale scale, int32_t column, int32_t row)
{
    struct pwr_tiling *tiling = find_or_add_tiling(store, tiling_set, scale);
    struct pwr_cell *cell = find_cell(tiling, column, row);
    if (!cell) {
        cell = g_new(struct pwr_cell, 1);
        *cell = (struct pwr_cell){.column = column, .row = row, .tiling = tiling};
        g_hash_table_add(tiling->cells, cell);
    }
    cell->users++;
    return cell;
}

const struct pwr_tile *pwr_cell_find_base(const struct pwr_cell *cell, uint64_t serial)
{
    const struct pwr_tile *base = NULL;
    for (const struct pwr_tile *tile = cell->tiles; tile; tile = tile->next) {
        if (tile->ready && !tile->checker_imaged && tile->last < serial &&
            (!base || tile->last > base->last))
            base = tile;
    }
    return base;
}

/* True for a tile that a later viewer could show, or that the next raster could draw on. */
static bool may_be_needed(const struct pwr_tile *tile)
{
    const struct pwr_cell *cell = tile->cell;
    if (!tile->ready || cell->tiling->tiling_set->version == PWR_SERIAL_OPEN)
        return false;
    const struct pwr_tile *newest = pwr_cell_find_tile(cell, PWR_SERIAL_OPEN, false);
    if (newest && newest->ready)
        return tile == newest;
    return tile->last == PWR_SERIAL_OPEN || tile == pwr_cell_find_base(cell, PWR_SERIAL_OPEN);
}

static void free_cell(struct pwr_cell *cell)
{
    struct pwr_tiling *tiling = cell->tiling;
    g_hash_table_remove(tiling->cells, cell);
    g_free(cell);
    if (g_hash_table_size(tiling->cells) > 0)
        return;
    g_ptr_array_remove(tiling->tiling_set->tilings, tiling);
    pwr_release(tiling->tiling_set);
    g_hash_table_unref(tiling->cells);
    g_free(tiling);
}

/* Frees what is of no more use, which may be the cell itself. */
static void prune(struct pwr_cell *cell)
{
    PWR_ASSERT_SERVICE_THREAD();
    for (struct pwr_tile **link = &cell->tiles; *link;) {
        struct pwr_tile *tile = *link;
        if (tile->users > 0 || may_be_needed(tile)) {
            link = &tile->next;
            continue;
        }
        *link = tile->next;
        pwr_tile_clear(tile);
        g_free(tile);
    }
    if (!cell->tiles && cell->users == 0)
        free_cell(cell);
}

void pwr_cell_release(struct pwr_cell *cell)
{
    if (--cell->users == 0)
        prune(cell);
}

struct pwr_tile *pwr_cell_find_tile(const struct pwr_cell *cell, uint64_t serial,
                                    bool checker_imaged)
{
    struct pwr_tile *found = NULL;
    for (struct pwr_tile *tile = cell->tiles; tile; tile = tile->next) {
        if (tile->checker_imaged == checker_imaged && pwr_tile_is_valid_at(tile, serial) &&
            (!found || tile->last > found->last))
            found = tile;
    }
    return found;
}

struct pwr_tile *pwr_cell_acquire_tile(struct pwr_cell *cell, uint64_t version, uint64_t serial,
                                       bool checker_imaged)
{
    struct pwr_tile *tile = pwr_cell_find_tile(cell, serial, checker_imaged);
    if (!tile) {
        /* The damage of later commits has been applied and forgotten, so assume the worst. */
        bool current = version == cell->tiling->tiling_set->version;
        tile = g_new(struct pwr_tile, 1);
        *tile = (struct pwr_tile){.cell = cell,
                                  .next = cell->tiles,
                                  .first = version,
                                  .last = current ? PWR_SERIAL_OPEN : serial,
                                  .damage = current ? (struct pwr_irect){0} : whole_tile,
                                  .checker_imaged = checker_imaged};
        cell->tiles = tile;
    }
    return pwr_tile_retain(tile);
}

struct pwr_tile *pwr_tile_retain(struct pwr_tile *tile)
{
    tile->users++;
    return tile;
}

void pwr_tile_release(struct pwr_tile *tile)
{
    if (tile && --tile->users == 0)
        prune(tile->cell);
}

void pwr_tile_evict(struct pwr_tile *tile)
{
    pwr_tile_clear(tile);
    prune(tile->cell);
}

static struct pwr_irect join(struct pwr_irect a, struct pwr_irect b)
{
    if (pwr_irect_is_empty(a))
        return b;
    return (struct pwr_irect){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                              MAX(a.bottom, b.bottom)};
}

static void invalidate_cell(struct pwr_cell *cell, struct pwr_rect rect, uint16_t outset,
                            uint64_t serial, int64_t now)
{
    struct pwr_irect damage =
        pwr_reach_in_tile(rect, outset, cell->tiling->scale, cell->column, cell->row);
    if (pwr_irect_is_empty(damage))
        return;
    cell->damaged_at = now;
    for (struct pwr_tile *tile = cell->tiles; tile; tile = tile->next) {
        tile->last = MIN(tile->last, serial - 1);
        tile->damage = join(tile->damage, damage);
    }
}

/* Visits the cells under the rect or all that exist, whichever are fewer. */
static void invalidate_tiling(struct pwr_tiling *tiling, struct pwr_rect rect, uint16_t outset,
                              uint64_t serial, int64_t now)
{
    struct pwr_irect cells = pwr_reach_cells(rect, outset, tiling->scale);
    if ((int64_t)(cells.right - cells.left) * (cells.bottom - cells.top) >
        g_hash_table_size(tiling->cells)) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, tiling->cells);
        for (void *cell; g_hash_table_iter_next(&iterator, &cell, NULL);)
            invalidate_cell(cell, rect, outset, serial, now);
        return;
    }
    for (int32_t row = cells.top; cells.left < cells.right && row < cells.bottom; row++) {
        for (int32_t column = cells.left; column < cells.right; column++) {
            struct pwr_cell *cell = find_cell(tiling, column, row);
            if (cell)
                invalidate_cell(cell, rect, outset, serial, now);
        }
    }
}

void pwr_tiling_set_invalidate(struct pwr_tiling_set *tiling_set, const struct pwr_damage *damage,
                               uint64_t serial)
{
    int64_t now = g_get_monotonic_time();
    tiling_set->version = serial;
    for (guint i = 0; i < tiling_set->tilings->len; i++) {
        for (uint32_t j = 0; j < (damage ? damage->count : 1); j++)
            invalidate_tiling(tiling_set->tilings->pdata[i],
                              damage ? damage->rects[j] : PWR_RECT_EVERYTHING,
                              damage ? damage->outset : 0, serial, now);
    }
}

void pwr_tiling_set_remove(struct pwr_tiling_set *tiling_set, uint64_t serial)
{
    pwr_tiling_set_invalidate(tiling_set, NULL, serial);
    tiling_set->version = PWR_SERIAL_OPEN;
    /* Backwards, since a tiling goes with its last cell. */
    for (guint i = tiling_set->tilings->len; i-- > 0;) {
        const struct pwr_tiling *tiling = tiling_set->tilings->pdata[i];
        guint count;
        g_autofree void **cells = g_hash_table_get_keys_as_array(tiling->cells, &count);
        for (guint j = 0; j < count; j++)
            prune(cells[j]);
    }
}
