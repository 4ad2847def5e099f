#include "client/skp/picture/canvas.h"
#include "client/skp/picture/picture.h"

#define BLEND_CUSTOM 0xFF
#define BLEND_ARITHMETIC 0x100

const struct pwr_image_filter *pwr_skp_recolor(struct pwr_skp_importer *importer,
                                               const struct pwr_color_filter *color,
                                               const struct pwr_image_filter *input)
{
    if (!color)
        return input;
    struct pwr_image_filter model = {.kind = PWR_FILTER_COLOR, .color = color};
    return pwr_skp_own(importer, pwr_image_filter_chain(&model, input));
}

const struct pwr_image_filter *pwr_skp_blend(struct pwr_skp_importer *importer,
                                             enum pwr_blend_mode mode,
                                             const struct pwr_image_filter *destination,
                                             const struct pwr_image_filter *source)
{
    const struct pwr_image_filter *inputs[] = {destination, source};
    struct pwr_image_filter model = {
        .kind = PWR_FILTER_BLEND, .input_count = 2, .inputs = inputs, .blend_mode = mode};
    return pwr_skp_own(importer, pwr_image_filter_create(&model));
}

static const struct pwr_image_filter *read_optional(struct pwr_skp_reader *reader)
{
    return pwr_skp_read_bool(reader) ? pwr_skp_read_image_filter(reader) : NULL;
}

/* Starts a model whose inputs go in `inputs`. */
static struct pwr_image_filter read_inputs(struct pwr_skp_reader *reader,
                                           enum pwr_image_filter_kind kind,
                                           const struct pwr_image_filter **inputs, uint32_t count)
{
    pwr_skp_expect(reader, pwr_skp_read_word(reader) == count,
                   "an image filter has the wrong number of inputs");
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = read_optional(reader);
    return (struct pwr_image_filter){.kind = kind, .input_count = count, .inputs = inputs};
}

static const struct pwr_image_filter *make(struct pwr_skp_reader *reader,
                                           const struct pwr_image_filter *model)
{
    if (pwr_skp_failed(reader->importer))
        return NULL;
    return pwr_skp_own(reader->importer, pwr_image_filter_create(model));
}

static const struct pwr_image_filter *crop(struct pwr_skp_importer *importer, struct pwr_rect rect,
                                           enum pwr_tile_mode mode,
                                           const struct pwr_image_filter *input)
{
    return pwr_skp_own(importer, pwr_image_filter_crop(rect, mode, input));
}

static const void *read_blur(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *input;
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_BLUR, &input, 1);
    model.sigma = pwr_skp_read_point(reader);
    enum pwr_tile_mode mode = pwr_skp_read_enum(reader, PWR_TILE_DECAL);
    if (mode != PWR_TILE_DECAL) /* see pwr_skp_fit_filter */
        input = crop(reader->importer, PWR_RECT_EVERYTHING, mode, input);
    return make(reader, &model);
}

static bool tiles_at_input_edges(const struct pwr_image_filter *filter)
{
    const struct pwr_image_filter *input =
        filter->kind == PWR_FILTER_BLUR ? filter->inputs[0] : NULL;
    return input && input->kind == PWR_FILTER_CROP && input->crop.mode != PWR_TILE_DECAL &&
           pwr_rect_contains(input->crop.rect, PWR_RECT_EVERYTHING);
}

static const struct pwr_image_filter *fit_blur(struct pwr_skp_importer *importer,
                                               const struct pwr_image_filter *blur,
                                               struct pwr_rect source)
{
    const struct pwr_image_filter *tiling = blur->inputs[0];
    const struct pwr_image_filter *input = pwr_skp_fit_filter(importer, tiling->inputs[0], source);
    struct pwr_rect edges = pwr_image_filter_bounds(input, source);
    if (pwr_rect_contains(edges, PWR_RECT_EVERYTHING) || pwr_rect_is_empty(edges))
        return pwr_skp_own(importer, pwr_image_filter_blur(blur->sigma, input));
    input = crop(importer, edges, tiling->crop.mode, input);
    return crop(importer, pwr_rect_outset(edges, 3 * blur->sigma.x, 3 * blur->sigma.y),
                PWR_TILE_DECAL, pwr_skp_own(importer, pwr_image_filter_blur(blur->sigma, input)));
}

const struct pwr_image_filter *pwr_skp_fit_filter(struct pwr_skp_importer *importer,
                                                  const struct pwr_image_filter *filter,
                                                  struct pwr_rect source)
{
    if (!filter)
        return NULL;
    if (tiles_at_input_edges(filter))
        return fit_blur(importer, filter, source);

    const struct pwr_image_filter **inputs =
        g_new(const struct pwr_image_filter *, filter->input_count);
    bool changed = false;
    for (uint32_t i = 0; i < filter->input_count; i++) {
        bool is_outer = filter->kind == PWR_FILTER_COMPOSE && i == 0;
        inputs[i] = pwr_skp_fit_filter(importer, filter->inputs[i],
                                       is_outer ? pwr_image_filter_bounds(filter->inputs[1], source)
                                                : source);
        changed |= inputs[i] != filter->inputs[i];
    }
    struct pwr_image_filter model = *filter;
    model.inputs = inputs;
    if (changed)
        filter = pwr_skp_own(importer, pwr_image_filter_create(&model));
    g_free(inputs);
    return filter;
}

static const void *read_color(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *input;
    read_inputs(reader, PWR_FILTER_COLOR, &input, 1);
    return pwr_skp_recolor(reader->importer, pwr_skp_read_color_filter(reader), input);
}

static const void *read_compose(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *inputs[2];
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_COMPOSE, inputs, 2);
    return make(reader, &model);
}

static const void *read_merge(struct pwr_skp_reader *reader)
{
    struct pwr_skp_reader peek = *reader;
    uint32_t count = pwr_skp_read_count(&peek, sizeof(uint32_t));
    const struct pwr_image_filter **inputs = g_new(const struct pwr_image_filter *, count);
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_MERGE, inputs, count);
    const struct pwr_image_filter *merge = make(reader, &model);
    g_free(inputs);
    return merge;
}

static const void *read_matrix(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *input;
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_MATRIX, &input, 1);
    model.transform.matrix = pwr_skp_read_matrix(reader);
    model.transform.sampling = pwr_skp_read_sampling(reader);
    return make(reader, &model);
}

static const struct pwr_image_filter *transform(struct pwr_skp_reader *reader,
                                                struct pwr_matrix matrix,
                                                const struct pwr_image_filter *input)
{
    struct pwr_image_filter model = {.kind = PWR_FILTER_MATRIX,
                                     .input_count = 1,
                                     .inputs = &input,
                                     .transform = {matrix, {.filter = PWR_TEXEL_LINEAR}}};
    return make(reader, &model);
}

/* The input works in other units: take the source there, and the result back. */
static const void *read_local_matrix(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *inputs[2];
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_COMPOSE, inputs, 1);
    struct pwr_matrix matrix = pwr_skp_read_matrix(reader);
    struct pwr_matrix inverse;
    if (!pwr_matrix_invert(&matrix, &inverse))
        return NULL;
    inputs[model.input_count++] = transform(reader, inverse, NULL);
    return transform(reader, matrix, make(reader, &model));
}

static const void *read_morphology(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *input;
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_ERODE, &input, 1);
    model.radius = pwr_skp_read_point(reader);
    if (pwr_skp_read_bool(reader))
        model.kind = PWR_FILTER_DILATE;
    return make(reader, &model);
}

static const void *read_blend(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *inputs[2];
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_BLEND, inputs, 2);
    uint32_t mode = pwr_skp_read_word(reader);
    if (mode == BLEND_CUSTOM)
        return pwr_skp_refuse(reader->importer, "an image filter with an SkSL blender");
    if (mode == BLEND_ARITHMETIC) {
        model.kind = PWR_FILTER_ARITHMETIC;
        pwr_skp_read_floats(reader, model.arithmetic.k, 4);
        model.arithmetic.clamp_to_alpha = pwr_skp_read_bool(reader);
    } else if (pwr_skp_expect(reader, mode < PWR_BLEND_MODE_COUNT, "a blend mode is unknown")) {
        model.blend_mode = mode;
    }
    return make(reader, &model);
}

static const void *read_convolution(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *input;
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_CONVOLUTION, &input, 1);
    struct pwr_convolution *kernel = &model.convolution;
    uint32_t width = pwr_skp_read_word(reader);
    uint32_t height = pwr_skp_read_word(reader);
    uint32_t count = pwr_skp_read_count(reader, sizeof(float));
    pwr_skp_expect(reader, count > 0 && count == (uint64_t)width * height,
                   "a convolution lacks weights");
    g_autofree float *weights = g_new(float, count);
    pwr_skp_read_floats(reader, weights, count);
    *kernel = (struct pwr_convolution){
        .width = (int32_t)width, .height = (int32_t)height, .weights = weights};
    kernel->gain = pwr_skp_read_float(reader);
    kernel->bias = pwr_skp_read_float(reader) / 255;
    kernel->center_x = (int32_t)pwr_skp_read_enum(reader, width - 1);
    kernel->center_y = (int32_t)pwr_skp_read_enum(reader, height - 1);
    kernel->convolve_alpha = pwr_skp_read_bool(reader);
    return make(reader, &model);
}

static const void *read_displacement(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *inputs[2];
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_DISPLACEMENT, inputs, 2);
    model.displacement.x_channel = (uint8_t)pwr_skp_read_enum(reader, 3);
    model.displacement.y_channel = (uint8_t)pwr_skp_read_enum(reader, 3);
    model.displacement.scale = pwr_skp_read_float(reader);
    return make(reader, &model);
}

static const void *read_lighting(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *input;
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_LIGHTING, &input, 1);
    struct pwr_light *light = &model.light;
    light->kind = pwr_skp_read_enum(reader, PWR_LIGHT_SPOT);
    struct pwr_color color = pwr_skp_unpack_color(pwr_skp_read_word(reader));
    pwr_skp_read_floats(reader, light->position, 3);
    pwr_skp_read_floats(reader, light->direction, 3);
    light->focus = pwr_clampf(pwr_skp_read_float(reader), 0, PWR_MAX_LIGHT_EXPONENT);
    light->cone_cosine = pwr_skp_read_float(reader);
    light->specular = pwr_skp_read_bool(reader);
    light->depth = pwr_skp_read_float(reader);
    float reflection = pwr_skp_read_float(reader);
    light->shininess = pwr_clampf(pwr_skp_read_float(reader), 0, PWR_MAX_LIGHT_EXPONENT);
    light->color[0] = color.red * reflection;
    light->color[1] = color.green * reflection;
    light->color[2] = color.blue * reflection;
    return make(reader, &model);
}

static const void *read_crop(struct pwr_skp_reader *reader)
{
    const struct pwr_image_filter *input;
    struct pwr_image_filter model = read_inputs(reader, PWR_FILTER_CROP, &input, 1);
    model.crop.rect = pwr_skp_read_rect(reader);
    model.crop.mode = pwr_skp_read_enum(reader, PWR_TILE_DECAL);
    if (input && input->kind == PWR_FILTER_LIGHTING) {
        /* A relief goes on level beyond the edges of the light's region. */
        const struct pwr_image_filter *relief =
            crop(reader->importer, model.crop.rect, PWR_TILE_CLAMP, input->inputs[0]);
        input = pwr_skp_own(reader->importer, pwr_image_filter_chain(input, relief));
    }
    return make(reader, &model);
}

static const void *make_empty(struct pwr_skp_reader *reader)
{
    return crop(reader->importer, (struct pwr_rect){0}, PWR_TILE_DECAL, NULL);
}

static const void *read_shader(struct pwr_skp_reader *reader)
{
    read_inputs(reader, PWR_FILTER_SHADER, NULL, 0);
    const struct pwr_skp_shader *shader = pwr_skp_read_shader(reader);
    pwr_skp_read_bool(reader); /* dither */
    return shader ? pwr_skp_shader_as_filter(reader->importer, shader) : make_empty(reader);
}

static const struct pwr_image_filter *make_record(struct pwr_skp_reader *reader, uint32_t record)
{
    return make(reader, &(struct pwr_image_filter){.kind = PWR_FILTER_RECORD, .record.id = record});
}

/* A draw, because a shader cannot keep its samples inside the source rect. */
static const void *read_image(struct pwr_skp_reader *reader)
{
    struct pwr_image_draw draw = {.sampling = pwr_skp_read_sampling(reader), .strict = true};
    draw.source = pwr_skp_read_rect(reader);
    draw.destination = pwr_skp_read_rect(reader);
    draw.image = pwr_skp_read_image(reader);
    if (!draw.image || pwr_rect_is_empty(draw.source) || pwr_rect_is_empty(draw.destination))
        return make_empty(reader);

    struct pwr_skp_canvas canvas;
    pwr_skp_canvas_begin(&canvas, reader->importer);
    pwr_skp_write(&canvas, &(struct pwr_op){.type = PWR_OP_DRAW_IMAGE_RECT,
                                            .paint = PWR_PAINT_DEFAULT,
                                            .image = draw});
    return make_record(reader, pwr_skp_canvas_end(&canvas));
}

static const void *read_picture(struct pwr_skp_reader *reader)
{
    const struct pwr_skp_picture *picture =
        pwr_skp_read_bool(reader) ? pwr_skp_read_embedded_picture(reader) : NULL;
    struct pwr_rect cull = pwr_skp_read_rect(reader);
    if (!picture)
        return make_empty(reader);
    return crop(reader->importer, cull, PWR_TILE_DECAL, make_record(reader, picture->record));
}

const struct pwr_image_filter *pwr_skp_read_image_filter(struct pwr_skp_reader *reader)
{
    static const struct pwr_skp_effect_class classes[] = {
        {read_blur, {"SkBlurImageFilter", "SkBlurImageFilterImpl"}},
        {read_color, {"SkColorFilterImageFilter", "SkColorFilterImageFilterImpl"}},
        {read_compose, {"SkComposeImageFilter", "SkComposeImageFilterImpl"}},
        {read_merge, {"SkMergeImageFilter", "SkMergeImageFilterImpl"}},
        {read_matrix, {"SkMatrixTransformImageFilter", "SkMatrixImageFilter"}},
        {read_local_matrix, {"SkLocalMatrixImageFilter"}},
        {read_morphology, {"SkMorphologyImageFilter", "SkMorphologyImageFilterImpl"}},
        {read_blend,
         {"SkBlendImageFilter", "SkXfermodeImageFilter_Base", "SkXfermodeImageFilterImpl"}},
        {read_convolution,
         {"SkMatrixConvolutionImageFilter", "SkMatrixConvolutionImageFilterImpl"}},
        {read_displacement,
         {"SkDisplacementMapImageFilter", "SkDisplacementMapEffect",
          "SkDisplacementMapEffectImpl"}},
        {read_lighting, {"SkLightingImageFilter"}},
        {read_crop, {"SkCropImageFilter"}},
        {read_shader, {"SkShaderImageFilter", "SkPaintImageFilter", "SkPaintImageFilterImpl"}},
        {read_image, {"SkImageImageFilter", "SkImageSourceImpl"}},
        {read_picture, {"SkPictureImageFilter", "SkPictureImageFilterImpl"}},
        {0},
    };
    return pwr_skp_read_effect(reader, "image filter", classes);
}
