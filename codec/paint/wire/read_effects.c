/* Reads paints, and the shaders and filters in them. write_effects.c mirrors this file. */
#include "codec/paint/wire/input.h"

static struct pwr_color take_color(struct pwr_input *input)
{
    struct pwr_color color;
    color.red = pwr_take_fraction(input);
    color.green = pwr_take_fraction(input);
    color.blue = pwr_take_fraction(input);
    color.alpha = pwr_take_fraction(input);
    return color;
}

static struct pwr_point take_lengths(struct pwr_input *input)
{
    float x = pwr_take_length(input);
    return (struct pwr_point){x, pwr_take_length(input)};
}

static enum pwr_blend_mode take_blend_mode(struct pwr_input *input)
{
    return pwr_take_choice(input, PWR_BLEND_MODE_COUNT - 1, "blend mode");
}

static void take_gradient(struct pwr_input *input, struct pwr_gradient *gradient)
{
    PWR_TAKE(input, gradient->start);
    PWR_TAKE(input, gradient->end);
    gradient->start_radius = pwr_take_length(input);
    gradient->end_radius = pwr_take_length(input);
    PWR_TAKE(input, gradient->start_angle);
    PWR_TAKE(input, gradient->end_angle);
    gradient->premultiplied = pwr_take_bool(input);
    gradient->stop_count = pwr_take_word(input);
    pwr_input_require(input, gradient->stop_count > 0, "a gradient has no stops");
    pwr_input_within(input, gradient->stop_count, input->params.limits->gradient_stops,
                     "stops in a gradient");

    gradient->stops = (void *)input->next;
    float last = 0;
    for (uint32_t i = 0; i < gradient->stop_count && !pwr_input_failed(input); i++) {
        float position = pwr_take_fraction(input);
        pwr_input_require(input, position >= last, "a gradient's stops are out of order");
        last = position;
        take_color(input);
    }
}

static const void *take_shader_data(struct pwr_input *input)
{
    uint32_t word = pwr_take_word(input);
    struct pwr_shader model = {
        .kind = pwr_input_choice(input, word & 255, PWR_SHADER_RECORD, "shader kind"),
        .matrix = PWR_MATRIX_IDENTITY,
        .tile_x = pwr_input_choice(input, word >> 8 & 255, PWR_TILE_DECAL, "tile mode"),
        .tile_y = pwr_input_choice(input, word >> 16, PWR_TILE_DECAL, "tile mode")};
    size_t size = sizeof model;
    if (model.kind == PWR_SHADER_COLOR)
        model.color = take_color(input);
    else
        pwr_take_matrix(input, &model.matrix);

    if (pwr_shader_is_gradient(&model)) {
        take_gradient(input, &model.gradient);
        size += model.gradient.stop_count * sizeof *model.gradient.stops;
    } else if (model.kind == PWR_SHADER_IMAGE) {
        model.sampling = pwr_take_sampling(input);
        model.image = pwr_take_entry(input, PWR_ENTRY_IMAGE);
    } else if (model.kind == PWR_SHADER_RECORD) {
        model.sampling = pwr_take_sampling(input);
        model.record.link = pwr_take_record(input);
        PWR_TAKE(input, model.record.cell);
        pwr_input_require(input, !pwr_rect_is_empty(model.record.cell),
                          "a record shader's cell is empty");
    }
    return pwr_input_charge(input, size) ? pwr_input_hold(input, pwr_shader_create(&model), size)
                                         : NULL;
}

struct pwr_shader *pwr_read_shader(const uint8_t *bytes, size_t size,
                                   const struct pwr_limits *limits, struct pwr_budget *budget,
                                   struct pwr_error *error)
{
    if (size && (bytes[0] == PWR_SHADER_IMAGE || bytes[0] == PWR_SHADER_RECORD))
        return pwr_fail_null(error, PWR_ERROR_MALFORMED,
                             "an image or record shader belongs in its op");
    struct pwr_reader_params params = {.limits = limits, .budget = budget};
    return pwr_input_read_entry(bytes, size, &params, take_shader_data, error);
}

static const struct pwr_shader *take_shader(struct pwr_input *input)
{
    uint32_t id = pwr_take_word(input);
    return id ? pwr_input_find(input, PWR_ENTRY_SHADER, id) : take_shader_data(input);
}

static const struct pwr_color_filter *take_color_step(struct pwr_input *input,
                                                      const struct pwr_color_filter *inner)
{
    struct pwr_color_filter model = {.inner = inner};
    model.kind = pwr_take_choice(input, PWR_COLOR_FILTER_LINEAR_TO_SRGB, "colour filter kind");
    if (model.kind == PWR_COLOR_FILTER_MATRIX) {
        PWR_TAKE(input, model.matrix);
    } else if (model.kind == PWR_COLOR_FILTER_BLEND) {
        model.blend.color = take_color(input);
        model.blend.mode = take_blend_mode(input);
    } else if (model.kind == PWR_COLOR_FILTER_TABLE) {
        const void *table = pwr_take(input, sizeof model.table);
        if (table)
            memcpy(model.table, table, sizeof model.table);
    }
    if (!pwr_input_charge(input, sizeof model))
        return NULL;
    return pwr_input_hold(input, pwr_color_filter_create(&model), sizeof model);
}

static const struct pwr_color_filter *take_color_filter(struct pwr_input *input)
{
    uint32_t count = pwr_take_word(input);
    pwr_input_require(input, count > 0, "a colour filter has no steps");
    pwr_input_within(input, count, input->params.limits->color_filter_steps,
                     "steps in a colour filter");
    const struct pwr_color_filter *filter = NULL;
    for (uint32_t i = 0; i < count && !pwr_input_failed(input); i++)
        filter = take_color_step(input, filter);
    return filter;
}

/* Returns the number of taps. */
static uint64_t take_convolution(struct pwr_input *input, struct pwr_convolution *kernel)
{
    uint32_t width = pwr_take_word(input);
    uint32_t height = pwr_take_word(input);
    uint32_t center_x = pwr_take_word(input);
    uint32_t center_y = pwr_take_word(input);
    uint64_t taps = (uint64_t)width * height;
    pwr_input_require(input, center_x < width && center_y < height,
                      "a convolution's centre is outside its kernel");
    if (!pwr_input_within(input, taps, input->params.limits->convolution_taps,
                          "taps in a convolution"))
        return 0;
    *kernel = (struct pwr_convolution){
        .width = width, .height = height, .center_x = center_x, .center_y = center_y};
    PWR_TAKE(input, kernel->gain);
    PWR_TAKE(input, kernel->bias);
    kernel->convolve_alpha = pwr_take_bool(input);
    kernel->weights = (float *)pwr_take_floats(input, taps);
    return taps;
}

static void take_turbulence(struct pwr_input *input, struct pwr_turbulence *noise)
{
    noise->frequency = take_lengths(input);
    noise->tile = take_lengths(input);
    noise->octaves = pwr_take_word(input);
    pwr_input_within(input, noise->octaves, PWR_MAX_OCTAVES, "octaves of turbulence");
    noise->seed = (int32_t)pwr_take_word(input);
    noise->fractal = pwr_take_bool(input);
}

static void take_light(struct pwr_input *input, struct pwr_light *light)
{
    light->kind = pwr_take_choice(input, PWR_LIGHT_SPOT, "kind of light");
    light->specular = pwr_take_bool(input);
    PWR_TAKE(input, light->color);
    PWR_TAKE(input, light->position);
    PWR_TAKE(input, light->direction);
    PWR_TAKE(input, light->depth);
    PWR_TAKE(input, light->cone_cosine);
    light->focus = pwr_take_length(input);
    light->shininess = pwr_take_length(input);
    pwr_input_require(input, MAX(light->focus, light->shininess) <= PWR_MAX_LIGHT_EXPONENT,
                      "a light's exponent is over " G_STRINGIFY(PWR_MAX_LIGHT_EXPONENT));
}

/* Returns the bytes that the fields take outside the struct. */
static size_t take_filter_fields(struct pwr_input *input, struct pwr_image_filter *filter)
{
    switch (filter->kind) {
    case PWR_FILTER_BLUR:
        filter->sigma = take_lengths(input);
        break;
    case PWR_FILTER_COLOR:
        filter->color = take_color_filter(input);
        break;
    case PWR_FILTER_COMPOSE:
    case PWR_FILTER_MERGE:
        break;
    case PWR_FILTER_MATRIX:
        pwr_take_matrix(input, &filter->transform.matrix);
        filter->transform.sampling = pwr_take_sampling(input);
        break;
    case PWR_FILTER_DILATE:
    case PWR_FILTER_ERODE:
        filter->radius = take_lengths(input);
        break;
    case PWR_FILTER_BLEND:
        filter->blend_mode = take_blend_mode(input);
        break;
    case PWR_FILTER_ARITHMETIC:
        PWR_TAKE(input, filter->arithmetic.k);
        filter->arithmetic.clamp_to_alpha = pwr_take_bool(input);
        break;
    case PWR_FILTER_CONVOLUTION:
        return take_convolution(input, &filter->convolution) * sizeof(float);
    case PWR_FILTER_DISPLACEMENT:
        filter->displacement.x_channel = pwr_take_choice(input, 3, "channel");
        filter->displacement.y_channel = pwr_take_choice(input, 3, "channel");
        PWR_TAKE(input, filter->displacement.scale);
        break;
    case PWR_FILTER_CROP:
        PWR_TAKE(input, filter->crop.rect);
        filter->crop.mode = pwr_take_choice(input, PWR_TILE_DECAL, "tile mode");
        break;
    case PWR_FILTER_SHADER:
        filter->shader = take_shader(input);
        break;
    case PWR_FILTER_RECORD:
        filter->record = pwr_take_record(input);
        break;
    case PWR_FILTER_TURBULENCE:
        take_turbulence(input, &filter->turbulence);
        break;
    case PWR_FILTER_LIGHTING:
        take_light(input, &filter->light);
        break;
    }
    return 0;
}

static bool input_count_fits(enum pwr_image_filter_kind kind, uint32_t count)
{
    switch (kind) {
    case PWR_FILTER_SHADER:
    case PWR_FILTER_RECORD:
    case PWR_FILTER_TURBULENCE:
        return count == 0;
    case PWR_FILTER_COMPOSE:
    case PWR_FILTER_BLEND:
    case PWR_FILTER_ARITHMETIC:
    case PWR_FILTER_DISPLACEMENT:
        return count == 2;
    case PWR_FILTER_MERGE:
        return true;
    default:
        return count == 1;
    }
}

static bool within_steps(struct pwr_input *input, uint32_t steps)
{
    return pwr_input_within(input, steps, input->params.limits->filter_steps,
                            "steps in an image filter");
}

/* `nodes` holds NULL, for the source, and then the nodes before this one, which is `number`. */
static const struct pwr_image_filter *
take_filter_node(struct pwr_input *input, const struct pwr_image_filter **nodes, uint32_t number)
{
    struct pwr_image_filter model = {0};
    model.kind = pwr_take_choice(input, PWR_FILTER_LIGHTING, "image filter kind");
    model.input_count = pwr_take_word(input);
    pwr_input_require(input, input_count_fits(model.kind, model.input_count),
                      "an image filter has the wrong number of inputs");
    if (!within_steps(input, model.input_count))
        return NULL;
    const struct pwr_image_filter **inputs =
        g_new0(const struct pwr_image_filter *, model.input_count);
    for (uint32_t i = 0; i < model.input_count; i++) {
        uint32_t source = pwr_take_word(input);
        if (pwr_input_require(input, source < number, "an image filter's input comes after it"))
            inputs[i] = nodes[source];
    }
    model.inputs = inputs;
    size_t size =
        sizeof model + model.input_count * sizeof *inputs + take_filter_fields(input, &model);
    struct pwr_image_filter *filter =
        pwr_input_charge(input, size) ? pwr_image_filter_create(&model) : NULL;
    g_free(inputs);
    if (!filter)
        return NULL;
    within_steps(input, MAX(filter->steps, filter->source_uses));
    return pwr_input_hold(input, filter, size);
}

const struct pwr_image_filter *pwr_take_filter(struct pwr_input *input)
{
    uint32_t count = pwr_take_word(input);
    if (!count || !within_steps(input, count))
        return NULL;
    const struct pwr_image_filter **nodes =
        g_new0(const struct pwr_image_filter *, (size_t)count + 1);
    for (uint32_t number = 1; number <= count && !pwr_input_failed(input); number++)
        nodes[number] = take_filter_node(input, nodes, number);
    const struct pwr_image_filter *result = nodes[count];
    g_free(nodes);
    return result;
}

static const struct pwr_dash *take_dash(struct pwr_input *input)
{
    float phase;
    PWR_TAKE(input, phase);
    uint32_t count = pwr_take_word(input);
    pwr_input_require(input, count % 2 == 0, "a dash has an odd number of intervals");
    pwr_input_within(input, count, input->params.limits->dash_intervals, "intervals in a dash");
    const float *intervals = (const void *)input->next;
    float period = 0;
    for (uint32_t i = 0; i < count && !pwr_input_failed(input); i++)
        period += pwr_take_length(input);
    pwr_input_require(input, period > 0 && isfinite(period),
                      "a dash's intervals do not add up to a positive length");
    size_t size = sizeof(struct pwr_dash) + count * sizeof *intervals;
    if (!pwr_input_charge(input, size))
        return NULL;
    return pwr_input_hold(input, pwr_dash_create(intervals, count, phase), size);
}

static struct pwr_paint paint_from_word(struct pwr_input *input, uint32_t word)
{
    struct pwr_paint paint = PWR_PAINT_DEFAULT;
    paint.blend_mode = pwr_input_choice(input, word & 255, PWR_BLEND_MODE_COUNT - 1, "blend mode");
    paint.style = pwr_input_choice(input, word >> PWR_PAINT_STYLE_SHIFT & 3,
                                   PWR_STYLE_STROKE_AND_FILL, "style");
    paint.stroke.cap =
        pwr_input_choice(input, word >> PWR_PAINT_CAP_SHIFT & 3, PWR_CAP_SQUARE, "cap");
    paint.stroke.join =
        pwr_input_choice(input, word >> PWR_PAINT_JOIN_SHIFT & 3, PWR_JOIN_BEVEL, "join");
    paint.mask_blur.style = word >> PWR_PAINT_BLUR_STYLE_SHIFT & 3;
    paint.antialias = word & PWR_PAINT_ANTIALIAS;
    paint.stroke.screen_units = word & PWR_PAINT_SCREEN_STROKE;
    paint.dither = word & PWR_PAINT_DITHER;
    return paint;
}

void pwr_take_paint(struct pwr_input *input, struct pwr_op *op)
{
    struct pwr_paint *paint = &op->paint;
    uint32_t word = pwr_take_flags(input, PWR_PAINT_BITS);
    *paint = paint_from_word(input, word);
    paint->color = word & PWR_PAINT_FLOAT_COLOR ? take_color(input)
                                                : pwr_color_from_bytes(pwr_take_word(input));
    if (word & PWR_PAINT_HAS_WIDTH)
        paint->stroke.width = pwr_take_length(input);
    if (word & PWR_PAINT_HAS_MITER_LIMIT)
        paint->stroke.miter_limit = pwr_take_length(input);
    if (word & PWR_PAINT_HAS_BLUR)
        paint->mask_blur.sigma = pwr_take_length(input);
    if (word & PWR_PAINT_HAS_SHADOW) {
        op->shadow.color = take_color(input);
        PWR_TAKE(input, op->shadow.offset);
        op->shadow.sigma = pwr_take_length(input);
    }
    if (word & PWR_PAINT_HAS_DASH)
        paint->stroke.dash = take_dash(input);
    if (word & PWR_PAINT_HAS_SHADER)
        paint->shader = take_shader(input);
    if (word & PWR_PAINT_HAS_COLOR_FILTER)
        paint->color_filter = take_color_filter(input);
    if (word & PWR_PAINT_HAS_FILTER)
        op->filter = pwr_take_filter(input);
}
