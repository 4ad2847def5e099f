/* Writes paints, and the shaders and filters in them. read_effects.c mirrors this file. */
#include "codec/paint/model/equal.h"
#include "codec/paint/wire/output.h"

static uint32_t entry_id(struct pwr_output *output, enum pwr_entry_kind kind, const void *object)
{
    if (!output->callbacks->transfer || output->error.code != PWR_OK)
        return 0;
    return output->callbacks->transfer(output->user, kind, object, &output->error);
}

void pwr_put_entry(struct pwr_output *output, enum pwr_entry_kind kind, const void *object)
{
    uint32_t id = entry_id(output, kind, object);
    if (!id)
        pwr_fail(&output->error, PWR_ERROR_UNKNOWN_ID, "the %s has no place in the transfer cache",
                 pwr_entry_kind_name(kind));
    pwr_put_id(output, PWR_REFERENCE_ENTRY, id);
}

void pwr_put_matrix(struct pwr_output *output, const struct pwr_matrix *matrix)
{
    bool identity = pwr_matrix_equal(matrix, &PWR_MATRIX_IDENTITY);
    pwr_put_word(output, identity ? PWR_MATRIX_FORM_IDENTITY : PWR_MATRIX_FORM_AFFINE);
    if (!identity)
        PWR_PUT(output, *matrix);
}

void pwr_put_sampling(struct pwr_output *output, const struct pwr_sampling *sampling)
{
    pwr_put_word(output, sampling->filter | sampling->mipmap << 8);
    if (sampling->filter == PWR_TEXEL_CUBIC) {
        PWR_PUT(output, sampling->cubic_b);
        PWR_PUT(output, sampling->cubic_c);
    }
}

static void put_gradient(struct pwr_output *output, const struct pwr_gradient *gradient)
{
    PWR_PUT(output, gradient->start);
    PWR_PUT(output, gradient->end);
    PWR_PUT(output, gradient->start_radius);
    PWR_PUT(output, gradient->end_radius);
    PWR_PUT(output, gradient->start_angle);
    PWR_PUT(output, gradient->end_angle);
    pwr_put_word(output, gradient->premultiplied);
    pwr_put_word(output, gradient->stop_count);
    pwr_put(output, gradient->stops, gradient->stop_count * sizeof *gradient->stops);
}

static void put_shader_data(struct pwr_output *output, const struct pwr_shader *shader)
{
    pwr_put_word(output, shader->kind | shader->tile_x << 8 | shader->tile_y << 16);
    if (shader->kind == PWR_SHADER_COLOR) {
        PWR_PUT(output, shader->color);
        return;
    }
    pwr_put_matrix(output, &shader->matrix);
    if (pwr_shader_is_gradient(shader)) {
        put_gradient(output, &shader->gradient);
        return;
    }
    pwr_put_sampling(output, &shader->sampling);
    if (shader->kind == PWR_SHADER_IMAGE) {
        pwr_put_entry(output, PWR_ENTRY_IMAGE, shader->image);
    } else {
        pwr_put_id(output, PWR_REFERENCE_RECORD, shader->record.link.id);
        PWR_PUT(output, shader->record.cell);
    }
}

void pwr_write_shader(GByteArray *bytes, const struct pwr_shader *shader)
{
    static const struct pwr_writer_callbacks no_caches;
    struct pwr_output output = {.array = bytes, .length = bytes->len, .callbacks = &no_caches};
    put_shader_data(&output, shader);
    g_byte_array_set_size(bytes, output.length);
}

static void put_shader(struct pwr_output *output, const struct pwr_shader *shader)
{
    uint32_t id = pwr_shader_is_gradient(shader) ? entry_id(output, PWR_ENTRY_SHADER, shader) : 0;
    pwr_put_word(output, id);
    if (!id)
        put_shader_data(output, shader);
}

/* The innermost step goes first, after the count of steps. */
static void put_color_steps(struct pwr_output *output, const struct pwr_color_filter *step,
                            uint32_t outer_count)
{
    if (!step) {
        pwr_put_word(output, outer_count);
        return;
    }
    put_color_steps(output, step->inner, outer_count + 1);
    pwr_put_word(output, step->kind);
    if (step->kind == PWR_COLOR_FILTER_MATRIX) {
        PWR_PUT(output, step->matrix);
    } else if (step->kind == PWR_COLOR_FILTER_BLEND) {
        PWR_PUT(output, step->blend.color);
        pwr_put_word(output, step->blend.mode);
    } else if (step->kind == PWR_COLOR_FILTER_TABLE) {
        PWR_PUT(output, step->table);
    }
}

static void put_turbulence(struct pwr_output *output, const struct pwr_turbulence *noise)
{
    PWR_PUT(output, noise->frequency);
    PWR_PUT(output, noise->tile);
    pwr_put_word(output, noise->octaves);
    PWR_PUT(output, noise->seed);
    pwr_put_word(output, noise->fractal);
}

static void put_light(struct pwr_output *output, const struct pwr_light *light)
{
    pwr_put_word(output, light->kind);
    pwr_put_word(output, light->specular);
    PWR_PUT(output, light->color);
    PWR_PUT(output, light->position);
    PWR_PUT(output, light->direction);
    PWR_PUT(output, light->depth);
    PWR_PUT(output, light->cone_cosine);
    PWR_PUT(output, light->focus);
    PWR_PUT(output, light->shininess);
}

static void put_convolution(struct pwr_output *output, const struct pwr_convolution *kernel)
{
    PWR_PUT(output, kernel->width);
    PWR_PUT(output, kernel->height);
    PWR_PUT(output, kernel->center_x);
    PWR_PUT(output, kernel->center_y);
    PWR_PUT(output, kernel->gain);
    PWR_PUT(output, kernel->bias);
    pwr_put_word(output, kernel->convolve_alpha);
    pwr_put(output, kernel->weights, sizeof(float) * kernel->width * kernel->height);
}

static void put_filter_fields(struct pwr_output *output, const struct pwr_image_filter *filter)
{
    switch (filter->kind) {
    case PWR_FILTER_BLUR:
        PWR_PUT(output, filter->sigma);
        break;
    case PWR_FILTER_COLOR:
        put_color_steps(output, filter->color, 0);
        break;
    case PWR_FILTER_COMPOSE:
    case PWR_FILTER_MERGE:
        break;
    case PWR_FILTER_MATRIX:
        pwr_put_matrix(output, &filter->transform.matrix);
        pwr_put_sampling(output, &filter->transform.sampling);
        break;
    case PWR_FILTER_DILATE:
    case PWR_FILTER_ERODE:
        PWR_PUT(output, filter->radius);
        break;
    case PWR_FILTER_BLEND:
        pwr_put_word(output, filter->blend_mode);
        break;
    case PWR_FILTER_ARITHMETIC:
        PWR_PUT(output, filter->arithmetic.k);
        pwr_put_word(output, filter->arithmetic.clamp_to_alpha);
        break;
    case PWR_FILTER_CONVOLUTION:
        put_convolution(output, &filter->convolution);
        break;
    case PWR_FILTER_DISPLACEMENT:
        pwr_put_word(output, filter->displacement.x_channel);
        pwr_put_word(output, filter->displacement.y_channel);
        PWR_PUT(output, filter->displacement.scale);
        break;
    case PWR_FILTER_CROP:
        PWR_PUT(output, filter->crop.rect);
        pwr_put_word(output, filter->crop.mode);
        break;
    case PWR_FILTER_SHADER:
        put_shader(output, filter->shader);
        break;
    case PWR_FILTER_RECORD:
        pwr_put_id(output, PWR_REFERENCE_RECORD, filter->record.id);
        break;
    case PWR_FILTER_TURBULENCE:
        put_turbulence(output, &filter->turbulence);
        break;
    case PWR_FILTER_LIGHTING:
        put_light(output, &filter->light);
        break;
    }
}

static uint32_t node_number(GHashTable *numbers, const struct pwr_image_filter *filter)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, filter));
}

/* Writes each node once, after its inputs. Nodes are numbered from 1, and 0 is the source. */
static void put_filter_node(struct pwr_output *output, const struct pwr_image_filter *filter,
                            GHashTable *numbers)
{
    if (!filter || node_number(numbers, filter))
        return;
    for (uint32_t i = 0; i < filter->input_count; i++)
        put_filter_node(output, filter->inputs[i], numbers);
    pwr_put_word(output, filter->kind);
    pwr_put_word(output, filter->input_count);
    for (uint32_t i = 0; i < filter->input_count; i++)
        pwr_put_word(output, node_number(numbers, filter->inputs[i]));
    put_filter_fields(output, filter);
    g_hash_table_insert(numbers, (void *)filter, GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
}

void pwr_put_filter(struct pwr_output *output, const struct pwr_image_filter *filter)
{
    size_t count_offset = output->length;
    pwr_put_word(output, 0);
    if (!filter)
        return;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    put_filter_node(output, filter, numbers);
    uint32_t count = g_hash_table_size(numbers);
    memcpy(output->array->data + count_offset, &count, sizeof count);
}

/* Returns false if bytes would lose some of the colour. */
static bool color_to_bytes(struct pwr_color color, uint32_t *rgba)
{
    const float channels[] = {color.red, color.green, color.blue, color.alpha};
    *rgba = 0;
    for (int i = 0; i < 4; i++)
        *rgba |= (uint32_t)(pwr_clampf(channels[i], 0, 1) * 510 + 1) / 2 << 8 * i;
    struct pwr_color back = pwr_color_from_bytes(*rgba);
    return back.red == color.red && back.green == color.green && back.blue == color.blue &&
           back.alpha == color.alpha;
}

static uint32_t paint_word(const struct pwr_op *op)
{
    const struct pwr_paint *paint = &op->paint;
    const struct pwr_stroke *stroke = &paint->stroke;
    return paint->blend_mode | paint->style << PWR_PAINT_STYLE_SHIFT |
           stroke->cap << PWR_PAINT_CAP_SHIFT | stroke->join << PWR_PAINT_JOIN_SHIFT |
           paint->mask_blur.style << PWR_PAINT_BLUR_STYLE_SHIFT |
           (paint->antialias ? PWR_PAINT_ANTIALIAS : 0) | (paint->dither ? PWR_PAINT_DITHER : 0) |
           (stroke->width != 0 ? PWR_PAINT_HAS_WIDTH : 0) |
           (stroke->miter_limit != PWR_PAINT_DEFAULT.stroke.miter_limit ? PWR_PAINT_HAS_MITER_LIMIT
                                                                        : 0) |
           (paint->mask_blur.sigma != 0 ? PWR_PAINT_HAS_BLUR : 0) |
           (op->shadow.color.alpha != 0 ? PWR_PAINT_HAS_SHADOW : 0) |
           (stroke->dash ? PWR_PAINT_HAS_DASH : 0) | (paint->shader ? PWR_PAINT_HAS_SHADER : 0) |
           (paint->color_filter ? PWR_PAINT_HAS_COLOR_FILTER : 0) |
           (op->filter ? PWR_PAINT_HAS_FILTER : 0) |
           (stroke->screen_units ? PWR_PAINT_SCREEN_STROKE : 0);
}

void pwr_put_paint(struct pwr_output *output, const struct pwr_op *op)
{
    const struct pwr_paint *paint = &op->paint;
    const struct pwr_dash *dash = paint->stroke.dash;
    uint32_t rgba;
    uint32_t word =
        paint_word(op) | (color_to_bytes(paint->color, &rgba) ? 0 : PWR_PAINT_FLOAT_COLOR);
    pwr_put_word(output, word);
    if (word & PWR_PAINT_FLOAT_COLOR)
        PWR_PUT(output, paint->color);
    else
        pwr_put_word(output, rgba);
    if (word & PWR_PAINT_HAS_WIDTH)
        PWR_PUT(output, paint->stroke.width);
    if (word & PWR_PAINT_HAS_MITER_LIMIT)
        PWR_PUT(output, paint->stroke.miter_limit);
    if (word & PWR_PAINT_HAS_BLUR)
        PWR_PUT(output, paint->mask_blur.sigma);
    if (word & PWR_PAINT_HAS_SHADOW)
        PWR_PUT(output, op->shadow);
    if (dash) {
        PWR_PUT(output, dash->phase);
        pwr_put_word(output, dash->count);
        pwr_put(output, dash->intervals, dash->count * sizeof(float));
    }
    if (paint->shader)
        put_shader(output, paint->shader);
    if (paint->color_filter)
        put_color_steps(output, paint->color_filter, 0);
    if (op->filter)
        pwr_put_filter(output, op->filter);
}
