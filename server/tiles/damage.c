#include "server/tiles/damage.h"

#include "codec/scene/labels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MAX_MERGES = 1 << 14, /* after which the damage is too scattered to be worth its detail */

    /* Nesting lets a few bytes stand for billions of draws. Past these, the bounds will do. */
    MAX_DRAWS = 1 << 23,
    MAX_NESTED_WORK = 1 << 21,
    DRAWS_PER_LIST = 32, /* what it costs to begin on one */

    STEPS_PER_SLICE = 1 << 12,
};

struct comparison {
    struct pwr_damage *damage;
    struct pwr_task *task;
    uint32_t merges, steps;
    uint64_t draws, nested_work; /* compared so far */
    struct pwr_matrix matrix;    /* from the units of the lists being compared to the layer's */
};

/* Elements are records or draws. */
struct sequence {
    const void *const *items;
    size_t count;
};

struct element_kind {
    bool (*equal)(struct comparison *comparison, const void *a, const void *b);
    gpointer (*key)(const void *element); /* the same for equal elements */
    void (*differ)(struct comparison *comparison, struct sequence before, struct sequence after);
};

/* Lets other sessions have the thread now and then. */
static void count_step(struct comparison *comparison)
{
    if (++comparison->steps % STEPS_PER_SLICE == 0 && comparison->task &&
        !pwr_task_keep_going(comparison->task))
        comparison->draws = MAX_DRAWS;
}

static double half_perimeter(struct pwr_rect rect)
{
    return ((double)rect.right - rect.left) + ((double)rect.bottom - rect.top);
}

static uint32_t nearest_rect(const struct pwr_damage *damage, struct pwr_rect rect)
{
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < damage->count; i++) {
        double growth = half_perimeter(pwr_rect_join(damage->rects[i], rect)) -
                        half_perimeter(damage->rects[i]);
        if (growth < least) {
            least = growth;
            nearest = i;
        }
    }
    return nearest;
}

static void add_rect(struct comparison *comparison, struct pwr_rect rect)
{
    struct pwr_damage *damage = comparison->damage;
    if (!(rect.left <= rect.right && rect.top <= rect.bottom))
        return;
    rect = pwr_matrix_map_bounds(&comparison->matrix, rect);
    if (damage->count > 0 && pwr_rect_contains(damage->rects[damage->count - 1], rect))
        return;
    if (damage->count < PWR_DAMAGE_MAX_RECTS) {
        damage->rects[damage->count++] = rect;
        return;
    }
    uint32_t index =
        comparison->merges++ < MAX_MERGES ? nearest_rect(damage, rect) : damage->count - 1;
    damage->rects[index] = pwr_rect_join(damage->rects[index], rect);
}

static void add_outset_rect(struct comparison *comparison, struct pwr_rect rect, uint16_t outset)
{
    comparison->damage->outset = MAX(comparison->damage->outset, outset);
    add_rect(comparison, rect);
}

static void add_draw(struct comparison *comparison, const struct pwr_draw *draw)
{
    add_outset_rect(comparison, draw->bounds, draw->outset);
}

static struct sequence slice(struct sequence sequence, size_t start, size_t count)
{
    return (struct sequence){sequence.items + start, count};
}

/*
 * Finds how much of each to skip to reach the nearest element that both have, in time that follows
 * the distance. If there is none, that is all of both.
 */
static void find_common(struct comparison *comparison, const struct element_kind *kind,
                        const struct sequence sides[2], size_t skips[2])
{
    if (MIN(sides[0].count, sides[1].count) > 1 &&
        kind->equal(comparison, sides[0].items[1], sides[1].items[1])) {
        skips[0] = skips[1] = 1;
        return;
    }
    skips[0] = sides[0].count;
    skips[1] = sides[1].count;
    GHashTable *seen[2] = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    for (size_t step = 0; step < 2 * MAX(sides[0].count, sides[1].count); step++) {
        size_t side = step % 2;
        size_t index = step / 2;
        if (index >= sides[side].count)
            continue;
        count_step(comparison);
        const void *element = sides[side].items[index];
        gpointer key = kind->key(element);
        const void *const *match = g_hash_table_lookup(seen[!side], key);
        if (match && kind->equal(comparison, *match, element)) {
            skips[side] = index;
            skips[!side] = match - sides[!side].items;
            break;
        }
        g_hash_table_insert(seen[side], key, (gpointer)&sides[side].items[index]);
    }
    g_hash_table_unref(seen[0]);
    g_hash_table_unref(seen[1]);
}

/* Any elements that both have in the same order may be left out; the rest is damage. */
static void compare(struct comparison *comparison, const struct element_kind *kind,
                    struct sequence before, struct sequence after)
{
    while (before.count > 0 && after.count > 0 &&
           kind->equal(comparison, before.items[before.count - 1], after.items[after.count - 1])) {
        before.count--;
        after.count--;
    }
    while (before.count > 0 && after.count > 0) {
        size_t skips[2] = {1, 1};
        if (!kind->equal(comparison, before.items[0], after.items[0])) {
            find_common(comparison, kind, (struct sequence[]){before, after}, skips);
            kind->differ(comparison, slice(before, 0, skips[0]), slice(after, 0, skips[1]));
        }
        before = slice(before, skips[0], before.count - skips[0]);
        after = slice(after, skips[1], after.count - skips[1]);
    }
    kind->differ(comparison, before, after);
}

static void compare_lists(struct comparison *comparison, struct sequence before,
                          struct sequence after);

static void compare_nested(struct comparison *comparison, const struct pwr_draw_list *before,
                           const struct pwr_draw_list *after, const struct pwr_matrix *matrix)
{
    struct pwr_matrix outer = comparison->matrix;
    comparison->matrix = pwr_matrix_multiply(&outer, matrix);
    compare_lists(comparison, (struct sequence){(const void *[]){before}, 1},
                  (struct sequence){(const void *[]){after}, 1});
    comparison->matrix = outer;
}

/* True if a change inside the layer changes the picture only in the same place. */
static bool is_plain_layer(const struct pwr_draw *draw)
{
    return !draw->layer->filter && !draw->layer->backdrop && !draw->paint->color_filter &&
           draw->paint->blend_mode == PWR_BLEND_SOURCE_OVER;
}

/* If two groups differ only in what they hold, compares that instead. */
static bool descend(struct comparison *comparison, const struct pwr_draw *before,
                    const struct pwr_draw *after)
{
    bool record = before->kind == PWR_DRAW_RECORD;
    bool layer = before->kind == PWR_DRAW_LAYER && is_plain_layer(before);
    if (!(record || layer) || !pwr_draw_equal_outside(before, after))
        return false;
    if (record)
        compare_nested(comparison, &before->record->list, &after->record->list, before->matrix);
    else
        compare_nested(comparison, &before->layer->list, &after->layer->list, &PWR_MATRIX_IDENTITY);
    return true;
}

/*
 * If two series start with the same chunks, only the rest is damage. There is no such rule for a
 * density, since any new point can change the scale of colours, and the size of lone points.
 */
static bool compare_series(struct comparison *comparison, const struct pwr_draw *before,
                           const struct pwr_draw *after)
{
    if (before->kind != PWR_DRAW_SERIES || after->kind != PWR_DRAW_SERIES)
        return false;
    struct pwr_draw restyled = *before;
    restyled.series = after->series;
    if (!pwr_draw_equal_outside(&restyled, after))
        return false;
    uint32_t shared = pwr_series_shared_chunks(&before->series, &after->series);
    add_outset_rect(comparison, pwr_series_bounds(&before->series, shared, before->matrix),
                    before->outset);
    add_outset_rect(comparison, pwr_series_bounds(&after->series, shared, after->matrix),
                    after->outset);
    return true;
}

/* What it takes to compare the contents of two draws that may be groups. */
static uint64_t nested_work(const struct pwr_draw *a, const struct pwr_draw *b)
{
    const struct pwr_draw_list *first = pwr_draw_inner_list(a);
    const struct pwr_draw_list *second = pwr_draw_inner_list(b);
    return first && second && first != second ? MIN(first->work, second->work) : 0;
}

static bool draws_equal(struct comparison *comparison, const void *a, const void *b)
{
    uint64_t work = nested_work(a, b);
    count_step(comparison);
    if (comparison->nested_work + work > MAX_NESTED_WORK)
        return false;
    comparison->nested_work += work;
    return pwr_draw_equal(a, b);
}

static gpointer draw_key(const void *element)
{
    const struct pwr_draw *draw = element;
    return GSIZE_TO_POINTER(XXH3_64bits(&draw->bounds, sizeof draw->bounds));
}

static void draws_differ(struct comparison *comparison, struct sequence before,
                         struct sequence after)
{
    for (size_t i = 0; i < MAX(before.count, after.count); i++) {
        const struct pwr_draw *gone = i < before.count ? before.items[i] : NULL;
        const struct pwr_draw *come = i < after.count ? after.items[i] : NULL;
        if (gone && come &&
            (descend(comparison, gone, come) || compare_series(comparison, gone, come)))
            continue;
        if (gone)
            add_draw(comparison, gone);
        if (come)
            add_draw(comparison, come);
    }
}

static size_t count_draws(struct sequence lists)
{
    size_t count = 0;
    for (size_t i = 0; i < lists.count; i++)
        count += ((const struct pwr_draw_list *)lists.items[i])->count;
    return count;
}

static void add_bounds(struct comparison *comparison, struct sequence lists)
{
    for (size_t i = 0; i < lists.count; i++) {
        const struct pwr_draw_list *list = lists.items[i];
        add_outset_rect(comparison, list->bounds, list->outset);
    }
}

static struct sequence list_draws(struct sequence lists)
{
    const void **draws = g_new(const void *, count_draws(lists) + 1);
    size_t count = 0;
    for (size_t i = 0; i < lists.count; i++) {
        const struct pwr_draw_list *list = lists.items[i];
        for (uint32_t j = 0; j < list->count; j++)
            draws[count++] = &list->draws[j];
    }
    return (struct sequence){draws, count};
}

/* Compares the draws of some lists, taken as one, with those of others. */
static void compare_lists(struct comparison *comparison, struct sequence before,
                          struct sequence after)
{
    static const struct element_kind draws = {draws_equal, draw_key, draws_differ};
    comparison->draws += DRAWS_PER_LIST + count_draws(before) + count_draws(after);
    if (comparison->draws > MAX_DRAWS) {
        add_bounds(comparison, before);
        add_bounds(comparison, after);
        return;
    }
    before = list_draws(before);
    after = list_draws(after);
    compare(comparison, &draws, before, after);
    g_free((void *)before.items);
    g_free((void *)after.items);
}

static bool same_list(struct comparison *comparison, const void *a, const void *b)
{
    count_step(comparison);
    return a == b;
}

static gpointer list_key(const void *list)
{
    return (gpointer)list;
}

static struct sequence list_records(const struct pwr_layer *layer)
{
    const void **lists = g_new(const void *, layer->record_count + 1);
    for (size_t i = 0; i < layer->record_count; i++)
        lists[i] = &layer->records[i]->list;
    return (struct sequence){lists, layer->record_count};
}

static bool reads_backdrop(const struct pwr_draw *draw)
{
    const struct pwr_draw_list *inner = pwr_draw_inner_list(draw);
    return inner &&
           (inner->has_backdrop || (draw->kind == PWR_DRAW_LAYER && draw->layer->backdrop));
}

/* A backdrop filter spreads whatever changed under it. */
static void add_backdrops(struct comparison *comparison, const struct pwr_draw_list *list)
{
    for (uint32_t i = 0; list->has_backdrop && i < list->count; i++) {
        count_step(comparison);
        if (reads_backdrop(&list->draws[i]))
            add_draw(comparison, &list->draws[i]);
    }
}

/* A label that is as it was may still show at other zooms, since its neighbours have changed. */
static void add_label(void *user, const struct pwr_label *label)
{
    struct comparison *comparison = user;
    struct pwr_matrix to_point = {1, 0, 0, 1, label->x, label->y};
    comparison->damage->appended = false;
    add_outset_rect(comparison,
                    label->outset == UINT16_MAX
                        ? PWR_RECT_EVERYTHING
                        : pwr_matrix_map_bounds(&to_point, (struct pwr_rect){0}),
                    label->outset);
}

/* The tiles along an edge that moved change their size. */
static void add_edges(struct comparison *comparison, const struct pwr_layer *before,
                      const struct pwr_layer *after)
{
    if (before->width != after->width)
        add_rect(comparison,
                 (struct pwr_rect){pwr_minf(before->width, after->width), 0, PWR_FAR, PWR_FAR});
    if (before->height != after->height)
        add_rect(comparison,
                 (struct pwr_rect){0, pwr_minf(before->height, after->height), PWR_FAR, PWR_FAR});
}

static bool only_appends(const struct pwr_layer *before, const struct pwr_layer *after)
{
    if (after->record_count < before->record_count || before->width != after->width ||
        before->height != after->height)
        return false;
    for (size_t i = 0; i < after->record_count; i++) {
        if (i < before->record_count ? after->records[i] != before->records[i]
                                     : after->records[i]->list.has_backdrop)
            return false;
    }
    return true;
}

void pwr_damage_compare(struct pwr_damage *damage, const struct pwr_layer *before,
                        const struct pwr_layer *after, struct pwr_task *task)
{
    static const struct element_kind records = {same_list, list_key, compare_lists};
    struct comparison comparison = {.damage = damage, .task = task, .matrix = PWR_MATRIX_IDENTITY};
    damage->count = damage->outset = 0;
    damage->appended = only_appends(before, after);

    struct sequence lists[2] = {list_records(before), list_records(after)};
    compare(&comparison, &records, lists[0], lists[1]);
    pwr_labels_compare(before->labels, after->labels, add_label, &comparison);
    for (size_t i = 0; damage->count > 0 && !damage->appended && i < lists[1].count; i++)
        add_backdrops(&comparison, lists[1].items[i]);
    add_edges(&comparison, before, after);
    g_free((void *)lists[0].items);
    g_free((void *)lists[1].items);
}
