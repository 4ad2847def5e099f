#include "codec/paint/builder/cost.h"

#include "codec/paint/model/inner_rect.h"

#define VERBS_PER_WORK 16

/* With the limit on work, this keeps the count of any pixel within 32 bits. */
#define POINTS_PER_WORK 16

/* A series costs by the columns of pixels that it crosses, however many samples it has. */
#define SERIES_WORK 256

static uint64_t shape_work(const struct pwr_shape *shape)
{
    return 1 +
           (shape->kind == PWR_SHAPE_PATH ? shape->path->outline.verb_count / VERBS_PER_WORK : 0);
}

static void add_filter_cost(struct pwr_draw_list *cost, const struct pwr_image_filter *filter)
{
    if (!filter)
        return;
    cost->work = MIN(cost->work, UINT32_MAX) * MAX(filter->source_uses, 1);
    cost->work = MIN(cost->work, UINT32_MAX) + filter->steps + filter->work;
    cost->depth += filter->depth;
}

struct pwr_draw_list pwr_draw_cost(const struct pwr_draw *draw)
{
    struct pwr_draw_list cost = {.work = 1};
    switch (draw->kind) {
    case PWR_DRAW_SHAPE:
        cost.work = shape_work(&draw->shape);
        break;
    case PWR_DRAW_IMAGE:
        break;
    case PWR_DRAW_TEXT:
        cost.work = draw->text.blob->glyph_count;
        cost.has_text = draw->text.blob->has_text;
        break;
    case PWR_DRAW_VERTICES:
        cost.work = draw->vertices->index_count / 3;
        break;
    case PWR_DRAW_INSTANCES:
        cost.work = draw->instances->count * shape_work(&draw->instances->shape);
        cost.follows_zoom = draw->instances->screen_units;
        break;
    case PWR_DRAW_DENSITY:
        cost.work +=
            draw->density->chunk_count + pwr_density_point_count(draw->density) / POINTS_PER_WORK;
        cost.follows_zoom = true;
        break;
    case PWR_DRAW_SERIES:
        cost.work = SERIES_WORK + draw->series.chunk_count;
        cost.follows_zoom = true;
        break;
    case PWR_DRAW_RECORD:
    case PWR_DRAW_PINNED:
        cost = *pwr_draw_inner_list(draw);
        cost.work++;
        cost.depth++;
        cost.follows_zoom |= draw->kind == PWR_DRAW_PINNED;
        cost.has_covers &= draw->kind == PWR_DRAW_RECORD;
        cost.has_labels |= draw->kind == PWR_DRAW_PINNED && draw->label != PWR_NO_LABEL;
        return cost;
    case PWR_DRAW_LAYER:
        cost = draw->layer->list;
        cost.work++;
        cost.depth++;
        cost.has_backdrop |= draw->layer->backdrop != NULL;
        add_filter_cost(&cost, draw->layer->backdrop);
        add_filter_cost(&cost, draw->layer->filter);
        break;
    }
    const struct pwr_record *pattern = pwr_shader_record(draw->paint->shader);
    if (pattern) {
        cost.work += pattern->list.work;
        cost.depth = MAX(cost.depth, pattern->list.depth + 1);
    }
    cost.follows_zoom |= pwr_paint_strokes_in_screen_units(draw->paint);
    cost.has_covers = pwr_draw_is_covering_rect(draw);
    cost.erases = pwr_blend_mode_erases(draw->paint->blend_mode);
    return cost;
}
