#include "raster/geometry/shape_outline.h"

struct builder {
    struct pwr_outline_storage *storage;
    struct pwr_outline outline;
};

static void add_point(struct builder *builder, struct pwr_point point)
{
    builder->storage->points[builder->outline.point_count++] = point;
}

static void add_verb(struct builder *builder, enum pwr_verb verb)
{
    builder->storage->verbs[builder->outline.verb_count++] = verb;
}

static void add_step(struct builder *builder, enum pwr_verb verb, struct pwr_point to)
{
    add_verb(builder, verb);
    add_point(builder, to);
}

static void add_quarter(struct builder *builder, struct pwr_point corner, struct pwr_point to)
{
    add_point(builder, corner);
    add_step(builder, PWR_VERB_CONIC, to);
    builder->storage->weights[builder->outline.weight_count++] = (float)M_SQRT1_2;
}

static void add_rect(struct builder *builder, struct pwr_rect rect)
{
    add_step(builder, PWR_VERB_MOVE, (struct pwr_point){rect.left, rect.top});
    add_step(builder, PWR_VERB_LINE, (struct pwr_point){rect.right, rect.top});
    add_step(builder, PWR_VERB_LINE, (struct pwr_point){rect.right, rect.bottom});
    add_step(builder, PWR_VERB_LINE, (struct pwr_point){rect.left, rect.bottom});
    add_verb(builder, PWR_VERB_CLOSE);
}

static void add_rrect(struct builder *builder, const struct pwr_rrect *rrect)
{
    float left = rrect->rect.left;
    float top = rrect->rect.top;
    float right = rrect->rect.right;
    float bottom = rrect->rect.bottom;
    const struct pwr_point *radii = rrect->radii;
    const struct pwr_point corners[4][3] = {
        {{left, top + radii[0].y}, {left, top}, {left + radii[0].x, top}},
        {{right - radii[1].x, top}, {right, top}, {right, top + radii[1].y}},
        {{right, bottom - radii[2].y}, {right, bottom}, {right - radii[2].x, bottom}},
        {{left + radii[3].x, bottom}, {left, bottom}, {left, bottom - radii[3].y}},
    };
    add_step(builder, PWR_VERB_MOVE, corners[3][2]);
    for (int i = 0; i < 4; i++) {
        add_step(builder, PWR_VERB_LINE, corners[i][0]);
        if (radii[i].x > 0)
            add_quarter(builder, corners[i][1], corners[i][2]);
    }
    add_verb(builder, PWR_VERB_CLOSE);
}

static void add_oval(struct builder *builder, struct pwr_rect rect)
{
    struct pwr_point radius = {rect.right / 2 - rect.left / 2, rect.bottom / 2 - rect.top / 2};
    struct pwr_point center = {rect.left + radius.x, rect.top + radius.y};
    const struct pwr_point quarters[4][2] = {
        {{rect.right, rect.top}, {rect.right, center.y}},
        {{rect.right, rect.bottom}, {center.x, rect.bottom}},
        {{rect.left, rect.bottom}, {rect.left, center.y}},
        {{rect.left, rect.top}, {center.x, rect.top}},
    };
    add_step(builder, PWR_VERB_MOVE, quarters[0][1]);
    for (int i = 1; i <= 4; i++)
        add_quarter(builder, quarters[i % 4][0], quarters[i % 4][1]);
    add_verb(builder, PWR_VERB_CLOSE);
}

struct pwr_outline pwr_shape_outline(const struct pwr_shape *shape,
                                     struct pwr_outline_storage *storage)
{
    struct builder builder = {
        storage, {.verbs = storage->verbs, .points = storage->points, .weights = storage->weights}};
    switch (shape->kind) {
    case PWR_SHAPE_PATH:
        return shape->path->outline;
    case PWR_SHAPE_EVERYTHING:
        builder.outline.fill_rule = PWR_FILL_INVERSE_NONZERO;
        break;
    case PWR_SHAPE_RECT:
        add_rect(&builder, shape->rect);
        break;
    case PWR_SHAPE_OVAL:
        add_oval(&builder, shape->rect);
        break;
    case PWR_SHAPE_RRECT:
        add_rrect(&builder, shape->rrect);
        break;
    case PWR_SHAPE_RING:
        add_rrect(&builder, &shape->rrect[0]);
        add_rrect(&builder, &shape->rrect[1]);
        builder.outline.fill_rule = PWR_FILL_EVEN_ODD;
        break;
    case PWR_SHAPE_LINE:
        add_step(&builder, PWR_VERB_MOVE, shape->line[0]);
        add_step(&builder, PWR_VERB_LINE, shape->line[1]);
        break;
    }
    return builder.outline;
}

struct pwr_box pwr_shape_box(const struct pwr_shape *shape, const struct pwr_matrix *matrix)
{
    if (pwr_shape_is_unbounded(shape))
        return PWR_BOX_EVERYTHING;
    return pwr_box_map(matrix, pwr_box_of(pwr_shape_bounds(shape)));
}
