#include "codec/paint/model/image_filter.h"

#include "codec/paint/model/bounds.h"
#include "codec/paint/model/copy.h"

static const struct pwr_sampling linear_sampling = {.filter = PWR_TEXEL_LINEAR};

/* The one object that a filter holds besides its inputs, or NULL. */
static const void *held_object(const struct pwr_image_filter *filter)
{
    switch (filter->kind) {
    case PWR_FILTER_COLOR:
        return filter->color;
    case PWR_FILTER_SHADER:
        return filter->shader;
    case PWR_FILTER_RECORD:
        return filter->record.record;
    default:
        return NULL;
    }
}

static void finish_filter(void *object)
{
    const struct pwr_image_filter *filter = object;
    for (uint32_t i = 0; i < filter->input_count; i++)
        pwr_release(filter->inputs[i]);
    pwr_release(held_object(filter));
}

static uint32_t saturate(uint64_t value)
{
    return (uint32_t)MIN(value, UINT32_MAX);
}

static void measure(struct pwr_image_filter *filter)
{
    static const struct pwr_image_filter source = {.source_uses = 1};
    const struct pwr_record *record = filter->kind == PWR_FILTER_RECORD ? filter->record.record
                                      : filter->kind == PWR_FILTER_SHADER
                                          ? pwr_shader_record(filter->shader)
                                          : NULL;
    uint64_t depth = record ? record->list.depth + 1 : 0;
    uint64_t work = record ? record->list.work : 0;
    uint64_t steps = 0;
    uint64_t source_uses = 0;
    for (uint32_t i = 0; i < filter->input_count; i++) {
        const struct pwr_image_filter *input = filter->inputs[i] ? filter->inputs[i] : &source;

        /* The inner half of a composition runs wherever the outer half reads its source. */
        bool inner = filter->kind == PWR_FILTER_COMPOSE && i == 1;
        uint64_t runs = inner ? MAX(source_uses, 1) : 1;
        depth = inner ? depth + input->depth : MAX(depth, input->depth);
        steps = saturate(steps + runs * input->steps);
        work = saturate(work + runs * input->work);
        source_uses = saturate((inner ? 0 : source_uses) + runs * input->source_uses);
    }
    filter->depth = saturate(depth + 1);
    filter->steps = saturate(steps + 1);
    filter->source_uses = saturate(source_uses);
    filter->work = saturate(work);
}

struct pwr_image_filter *pwr_image_filter_create(const struct pwr_image_filter *model)
{
    size_t inputs_size = model->input_count * sizeof *model->inputs;
    size_t weights_size = model->kind == PWR_FILTER_CONVOLUTION
                              ? sizeof(float) * model->convolution.width * model->convolution.height
                              : 0;
    struct pwr_image_filter *filter =
        pwr_object_create(sizeof *filter + inputs_size + weights_size, finish_filter);
    pwr_object_copy_fields(filter, model, sizeof *filter);
    filter->inputs = (void *)(filter + 1);
    for (uint32_t i = 0; i < model->input_count; i++)
        filter->inputs[i] = pwr_retain(model->inputs[i]);
    if (weights_size)
        filter->convolution.weights =
            memcpy(filter->inputs + filter->input_count, model->convolution.weights, weights_size);
    pwr_retain(held_object(filter));
    measure(filter);
    return filter;
}

struct pwr_image_filter *pwr_image_filter_chain(const struct pwr_image_filter *model,
                                                const struct pwr_image_filter *input)
{
    struct pwr_image_filter linked = {0};
    pwr_object_copy_fields(&linked, model, sizeof linked);
    linked.input_count = 1;
    linked.inputs = &input;
    return pwr_image_filter_create(&linked);
}

struct pwr_image_filter *pwr_image_filter_blur(struct pwr_point sigma,
                                               const struct pwr_image_filter *input)
{
    return pwr_image_filter_chain(
        &(struct pwr_image_filter){.kind = PWR_FILTER_BLUR, .sigma = sigma}, input);
}

struct pwr_image_filter *pwr_image_filter_crop(struct pwr_rect rect, enum pwr_tile_mode mode,
                                               const struct pwr_image_filter *input)
{
    return pwr_image_filter_chain(
        &(struct pwr_image_filter){.kind = PWR_FILTER_CROP, .crop = {rect, mode}}, input);
}

struct pwr_image_filter *pwr_image_filter_offset(struct pwr_point offset,
                                                 const struct pwr_image_filter *input)
{
    struct pwr_image_filter model = {.kind = PWR_FILTER_MATRIX,
                                     .transform.matrix = {1, 0, 0, 1, offset.x, offset.y}};
    return pwr_image_filter_chain(&model, input);
}

struct pwr_image_filter *pwr_image_filter_drop_shadow(struct pwr_point offset,
                                                      struct pwr_point sigma,
                                                      struct pwr_color color, bool shadow_only,
                                                      const struct pwr_image_filter *input)
{
    struct pwr_color_filter *tint = pwr_color_filter_create(&(struct pwr_color_filter){
        .kind = PWR_COLOR_FILTER_BLEND, .blend = {color, PWR_BLEND_SOURCE_IN}});
    struct pwr_image_filter *blurred = pwr_image_filter_blur(sigma, input);
    struct pwr_image_filter *tinted = pwr_image_filter_chain(
        &(struct pwr_image_filter){.kind = PWR_FILTER_COLOR, .color = tint}, blurred);

    /* Unlike a plain offset, a shadow moves by fractions of a pixel. */
    struct pwr_image_filter move = {
        .kind = PWR_FILTER_MATRIX,
        .transform = {{1, 0, 0, 1, offset.x, offset.y}, linear_sampling}};
    struct pwr_image_filter *shadow = pwr_image_filter_chain(&move, tinted);
    pwr_release(tint);
    pwr_release(blurred);
    pwr_release(tinted);
    if (shadow_only)
        return shadow;

    const struct pwr_image_filter *inputs[] = {shadow, input};
    struct pwr_image_filter *both = pwr_image_filter_create(
        &(struct pwr_image_filter){.kind = PWR_FILTER_MERGE, .input_count = 2, .inputs = inputs});
    pwr_release(shadow);
    return both;
}

static struct pwr_rect inputs_bounds(const struct pwr_image_filter *filter, struct pwr_rect source)
{
    struct pwr_rect bounds = PWR_RECT_NOTHING;
    for (uint32_t i = 0; i < filter->input_count; i++)
        bounds = pwr_rect_join(bounds, pwr_image_filter_bounds(filter->inputs[i], source));
    return bounds;
}

static struct pwr_rect crop_bounds(const struct pwr_image_filter *filter, struct pwr_rect input)
{
    struct pwr_rect kept = pwr_bounds_intersect(input, filter->crop.rect);
    if (pwr_rect_is_empty(filter->crop.rect) || pwr_bounds_are_nothing(kept))
        return PWR_RECT_NOTHING;
    return filter->crop.mode == PWR_TILE_DECAL ? kept : PWR_RECT_EVERYTHING;
}

/* In a filter or a pattern, a record's own units stand for CSS pixels. */
static struct pwr_rect bounds_as_picture(const struct pwr_draw_list *list)
{
    return pwr_bounds_outset(list->bounds, list->outset, list->outset);
}

struct pwr_rect pwr_image_filter_bounds(const struct pwr_image_filter *filter,
                                        struct pwr_rect source)
{
    if (!filter)
        return source;
    switch (filter->kind) {
    case PWR_FILTER_BLUR:
        return pwr_bounds_outset(inputs_bounds(filter, source),
                                 PWR_BLUR_REACH * (double)filter->sigma.x,
                                 PWR_BLUR_REACH * (double)filter->sigma.y);
    case PWR_FILTER_COLOR:
        return pwr_color_filter_is_unbounded(filter->color) ? PWR_RECT_EVERYTHING
                                                            : inputs_bounds(filter, source);
    case PWR_FILTER_COMPOSE:
        return pwr_image_filter_bounds(filter->inputs[0],
                                       pwr_image_filter_bounds(filter->inputs[1], source));
    case PWR_FILTER_MATRIX:
        return pwr_bounds_map(&filter->transform.matrix, inputs_bounds(filter, source));
    case PWR_FILTER_DILATE:
        return pwr_bounds_outset(inputs_bounds(filter, source), filter->radius.x, filter->radius.y);
    case PWR_FILTER_ARITHMETIC:
        return filter->arithmetic.k[3] > 0 ? PWR_RECT_EVERYTHING : inputs_bounds(filter, source);
    case PWR_FILTER_DISPLACEMENT: {
        float reach = fabsf(filter->displacement.scale) / 2;
        return pwr_bounds_outset(pwr_image_filter_bounds(filter->inputs[1], source), reach, reach);
    }
    case PWR_FILTER_CROP:
        return crop_bounds(filter, inputs_bounds(filter, source));
    case PWR_FILTER_RECORD:
        return filter->record.record ? bounds_as_picture(&filter->record.record->list)
                                     : PWR_RECT_EVERYTHING;
    case PWR_FILTER_CONVOLUTION: /* its reach is in device pixels, so it depends on the scale */
    case PWR_FILTER_SHADER:
    case PWR_FILTER_TURBULENCE:
    case PWR_FILTER_LIGHTING:
        return PWR_RECT_EVERYTHING;
    default:
        return inputs_bounds(filter, source);
    }
}
