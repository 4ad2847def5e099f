#include "codec/paint/notes/pick.h"

#include "codec/paint/model/bounds.h"
#include "codec/paint/model/record_storage.h"
#include "codec/paint/notes/candidates.h"
#include "codec/paint/notes/contains.h"

/* The point in some units, and how those lie on the screen. */
struct probe {
    double x, y;
    struct pwr_matrix to_screen; /* to CSS pixels, without a translation */
};

struct offset {
    double x, y;
};

/* `matrix` maps the new units to the probe's, and is invertible. */
static struct probe enter(const struct probe *outer, const struct pwr_matrix *matrix)
{
    const struct pwr_matrix *m = matrix;
    double x = outer->x - m->e;
    double y = outer->y - m->f;
    double determinant = m->a * m->d - m->b * m->c;
    struct pwr_matrix linear = {m->a, m->b, m->c, m->d, 0, 0};
    return (struct probe){(m->d * x - m->c * y) / determinant, (m->a * y - m->b * x) / determinant,
                          pwr_matrix_multiply(&outer->to_screen, &linear)};
}

/* From a point in the probe's units to the probe, in CSS pixels. */
static struct offset screen_offset(const struct probe *probe, double x, double y)
{
    const struct pwr_matrix *m = &probe->to_screen;
    return (struct offset){m->a * (probe->x - x) + m->c * (probe->y - y),
                           m->b * (probe->x - x) + m->d * (probe->y - y)};
}

/* Holds all that is within that many CSS pixels of the probe. */
static struct pwr_rect area_around(const struct probe *probe, double pixels)
{
    struct pwr_matrix from_screen = PWR_MATRIX_IDENTITY;
    if (pixels > 0 && !pwr_matrix_invert(&probe->to_screen, &from_screen))
        return PWR_RECT_NOTHING;
    from_screen.e = probe->x;
    from_screen.f = probe->y;
    float side = (float)pixels;
    return pwr_bounds_map(&from_screen, (struct pwr_rect){-side, -side, side, side});
}

static bool is_inside_clip(const struct pwr_clip *clip, const struct probe *probe, int64_t *steps)
{
    for (; clip; clip = clip->parent) {
        struct probe own = enter(probe, clip->matrix);
        if (pwr_shape_contains(&clip->shape, own.x, own.y, steps) == clip->difference)
            return false;
    }
    return *steps > 0;
}

static bool lacks(const struct pwr_picked *picked, enum pwr_note_kind kind)
{
    return kind == PWR_NOTE_CUSTOM_DATA ? !picked->id : !picked->texts[kind];
}

static void take_note(struct pwr_picked *picked, struct pwr_note note)
{
    if (note.kind == PWR_NOTE_CUSTOM_DATA)
        picked->id = note.id;
    else
        picked->texts[note.kind] = note.text;
}

/* What it has takes the place of what was found before only if it `overrides`. */
static void take_instance(struct pwr_picked *picked, const struct pwr_instances *set,
                          uint32_t instance, bool overrides)
{
    const struct pwr_tooltips *tooltips = &set->tooltips;
    const char *tooltip = tooltips->starts ? tooltips->text + tooltips->starts[instance] : "";
    if (set->ids && set->ids[instance] && (overrides || !picked->id))
        picked->id = set->ids[instance];
    if (*tooltip && (overrides || !picked->texts[PWR_NOTE_TOOLTIP]))
        picked->texts[PWR_NOTE_TOOLTIP] = tooltip;
    picked->has_instance = true;
}

/* An outlined marker counts within its bounds, since its thin line would be hard to hit. */
static bool instance_contains(const struct pwr_note_item *item, uint32_t instance,
                              const struct probe *probe, int64_t *steps)
{
    const struct pwr_instances *set = item->instances;
    struct pwr_point at = set->positions[instance];
    double size = set->sizes ? set->sizes[instance] : 1;
    struct offset own = set->screen_units ? screen_offset(probe, at.x, at.y)
                                          : (struct offset){probe->x - at.x, probe->y - at.y};
    if (size == 0)
        return false;
    if (item->paint->style == PWR_STYLE_FILL)
        return pwr_shape_contains(&set->shape, own.x / size, own.y / size, steps);

    double pixels_per_unit = set->screen_units ? 1 : pwr_matrix_largest_scale(&probe->to_screen);
    double outset = pwr_paint_strokes_in_screen_units(item->paint)
                        ? item->paint->stroke.width / (2 * size * pixels_per_unit)
                        : item->paint->stroke.width / 2;
    struct pwr_shape bounds = {
        PWR_SHAPE_RECT, .rect = pwr_bounds_outset(pwr_shape_bounds(&set->shape), outset, outset)};
    return pwr_shape_contains(&bounds, own.x / size, own.y / size, steps);
}

/* `reach` shrinks to the distance of the nearest so far. */
static void note_if_nearest(struct pwr_note_pick *pick, const struct pwr_instances *set,
                            uint32_t instance, const struct probe *probe)
{
    struct pwr_point at = set->positions[instance];
    struct offset offset = screen_offset(probe, at.x, at.y);
    double square = offset.x * offset.x + offset.y * offset.y;
    if (square < pick->reach * pick->reach && (!set->sizes || set->sizes[instance] > 0)) {
        pick->reach = sqrt(square);
        pick->nearest_set = set;
        pick->nearest = instance;
    }
}

static void pick_instance(const struct pwr_note_item *item, const struct probe *probe,
                          struct pwr_note_pick *pick)
{
    const struct pwr_instances *set = item->instances;
    /* A near miss yields to a region above it. */
    bool may_miss = !pick->picked.id && !pick->picked.texts[PWR_NOTE_TOOLTIP];
    struct pwr_candidates candidates = pwr_candidates_find(
        set->index, set->count, area_around(probe, item->outset + pick->reach), &pick->steps);
    for (uint32_t at; !pick->picked.has_instance && pwr_candidates_next(&candidates, &at);) {
        if (instance_contains(item, at, probe, &pick->steps))
            take_instance(&pick->picked, set, at, false);
        else if (may_miss)
            note_if_nearest(pick, set, at, probe);
    }
    g_free(candidates.found.items);
}

static void pick_in_list(const struct pwr_note_list *list, const struct probe *probe,
                         uint32_t first_label, struct pwr_note_pick *pick);

static void pick_in_item(const struct pwr_note_item *item, const struct probe *outer,
                         uint32_t first_label, struct pwr_note_pick *pick)
{
    struct probe probe = enter(outer, item->matrix);
    bool has_label = first_label != PWR_NO_LABEL && item->label != PWR_NO_LABEL;
    uint32_t label = has_label ? first_label + item->label : PWR_NO_LABEL;
    switch (item->kind) {
    case PWR_NOTE_ITEM_SHAPE:
        if (pwr_shape_contains(&item->shape, probe.x, probe.y, &pick->steps))
            take_note(&pick->picked, item->note);
        break;
    case PWR_NOTE_ITEM_INSTANCES:
        pick_instance(item, &probe, pick);
        break;
    case PWR_NOTE_ITEM_RECORD:
        pick_in_list(item->list, &probe, label, pick);
        break;
    case PWR_NOTE_ITEM_LAYER:
        pick_in_list(item->list, outer, first_label, pick);
        break;
    case PWR_NOTE_ITEM_PINNED:
        if (!has_label || !pick->shows_label || pick->shows_label(pick->user, label)) {
            struct offset own = screen_offset(&probe, item->pin_x, item->pin_y);
            pick_in_list(item->list, &(struct probe){own.x, own.y, PWR_MATRIX_IDENTITY},
                         PWR_NO_LABEL, pick);
        }
        break;
    }
}

static bool could_add(const struct pwr_note_item *item, const struct pwr_picked *picked)
{
    if (item->kind == PWR_NOTE_ITEM_SHAPE)
        return lacks(picked, item->note.kind);
    return item->kind != PWR_NOTE_ITEM_INSTANCES || !picked->has_instance;
}

static void pick_in_list(const struct pwr_note_list *list, const struct probe *probe,
                         uint32_t first_label, struct pwr_note_pick *pick)
{
    pick->steps--;
    if (list->count == 0)
        return;
    struct pwr_rect area = area_around(probe, list->outset + pick->reach);
    struct pwr_candidates candidates =
        pwr_candidates_find(list->index, list->count, area, &pick->steps);
    for (uint32_t at; pwr_candidates_next(&candidates, &at);) {
        const struct pwr_note_item *item = &list->items[at];
        if (pwr_rect_touches(item->bounds, area) && could_add(item, &pick->picked) &&
            pwr_zoom_range_contains(item->zooms, pick->zoom) &&
            is_inside_clip(item->clip, probe, &pick->steps))
            pick_in_item(item, probe, first_label, pick);
    }
    g_free(candidates.found.items);
}

void pwr_record_pick(const struct pwr_record *record, uint32_t first_label,
                     struct pwr_note_pick *pick)
{
    struct probe probe = {pick->x, pick->y, {pick->zoom_x, 0, 0, pick->zoom_y, 0, 0}};
    pick_in_list(&record->storage->note_list, &probe, first_label, pick);
}

void pwr_note_pick_finish(struct pwr_note_pick *pick)
{
    if (pick->nearest_set && !pick->picked.has_instance)
        take_instance(&pick->picked, pick->nearest_set, pick->nearest, true);
}
