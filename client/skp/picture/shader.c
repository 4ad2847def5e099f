#include "client/skp/color/gradient.h"
#include "client/skp/picture/effect.h"
#include "client/skp/picture/picture.h"
#include "codec/paint/model/copy.h"

static struct pwr_skp_shader *copy_node(struct pwr_skp_importer *importer,
                                        const struct pwr_skp_shader *model)
{
    struct pwr_skp_shader *node = pwr_object_create(sizeof *node, NULL);
    pwr_object_copy_fields(node, model, sizeof *node);
    return pwr_skp_own(importer, node);
}

const struct pwr_skp_shader *pwr_skp_make_shader(struct pwr_skp_importer *importer,
                                                 struct pwr_shader *model)
{
    if (pwr_skp_failed(importer))
        return NULL;
    model->matrix = PWR_MATRIX_IDENTITY;
    const struct pwr_shader *leaf = pwr_skp_own(importer, pwr_shader_create(model));
    return copy_node(importer, &(struct pwr_skp_shader){.leaf = leaf});
}

static const void *read_empty(struct pwr_skp_reader *reader)
{
    return pwr_skp_make_shader(reader->importer, &(struct pwr_shader){.kind = PWR_SHADER_COLOR});
}

static const void *read_color(struct pwr_skp_reader *reader)
{
    return pwr_skp_make_shader(
        reader->importer,
        &(struct pwr_shader){.kind = PWR_SHADER_COLOR, .color = pwr_skp_read_color(reader)});
}

static const void *read_gradient(struct pwr_skp_reader *reader, enum pwr_shader_kind kind)
{
    struct pwr_shader model = {.kind = kind, .gradient = {.stops = NULL}};
    struct pwr_gradient *gradient = &model.gradient;
    pwr_skp_read_gradient_colors(reader, &model);
    gradient->start = pwr_skp_read_point(reader);
    if (kind == PWR_SHADER_LINEAR || kind == PWR_SHADER_CONICAL)
        gradient->end = pwr_skp_read_point(reader);
    if (kind == PWR_SHADER_CONICAL)
        gradient->start_radius = pwr_skp_read_float(reader);
    if (kind == PWR_SHADER_RADIAL || kind == PWR_SHADER_CONICAL)
        gradient->end_radius = pwr_skp_read_float(reader);
    if (kind == PWR_SHADER_SWEEP) { /* t = (turns + bias) scale */
        gradient->start_angle = -360 * pwr_skp_read_float(reader);
        gradient->end_angle = gradient->start_angle + 360 / pwr_skp_read_float(reader);
    }
    const void *node = pwr_skp_make_shader(reader->importer, &model);
    g_free(gradient->stops);
    return node;
}

static const void *read_linear(struct pwr_skp_reader *reader)
{
    return read_gradient(reader, PWR_SHADER_LINEAR);
}

static const void *read_radial(struct pwr_skp_reader *reader)
{
    return read_gradient(reader, PWR_SHADER_RADIAL);
}

static const void *read_conical(struct pwr_skp_reader *reader)
{
    return read_gradient(reader, PWR_SHADER_CONICAL);
}

static const void *read_sweep(struct pwr_skp_reader *reader)
{
    return read_gradient(reader, PWR_SHADER_SWEEP);
}

static const void *read_image(struct pwr_skp_reader *reader)
{
    struct pwr_shader model = {.kind = PWR_SHADER_IMAGE};
    model.tile_x = pwr_skp_read_enum(reader, PWR_TILE_DECAL);
    model.tile_y = pwr_skp_read_enum(reader, PWR_TILE_DECAL);
    model.sampling = pwr_skp_read_sampling(reader);
    model.image = pwr_skp_read_image(reader);
    if (pwr_skp_read_bool(reader))
        pwr_skp_refuse(reader->importer, "a raw image shader");
    return pwr_skp_make_shader(reader->importer, &model);
}

static const void *read_picture(struct pwr_skp_reader *reader)
{
    struct pwr_shader model = {.kind = PWR_SHADER_RECORD, .record = {.link = {0}}};
    model.tile_x = pwr_skp_read_enum(reader, PWR_TILE_DECAL);
    model.tile_y = pwr_skp_read_enum(reader, PWR_TILE_DECAL);
    model.record.cell = pwr_skp_read_rect(reader);
    model.sampling.filter = pwr_skp_read_enum(reader, PWR_TEXEL_LINEAR);
    const struct pwr_skp_picture *picture = pwr_skp_read_embedded_picture(reader);
    if (!picture || pwr_rect_is_empty(model.record.cell))
        return read_empty(reader);
    model.record.link.id = picture->record;
    return pwr_skp_make_shader(reader->importer, &model);
}

static const void *read_noise(struct pwr_skp_reader *reader)
{
    struct pwr_image_filter model = {.kind = PWR_FILTER_TURBULENCE};
    struct pwr_turbulence *noise = &model.turbulence;
    noise->fractal = !pwr_skp_read_bool(reader);
    noise->frequency = pwr_skp_read_point(reader);
    uint32_t octaves = pwr_skp_read_word(reader);
    noise->octaves = MIN(octaves, PWR_MAX_OCTAVES); /* the rest are too faint to show */
    double seed = pwr_skp_read_float(reader);
    noise->seed = (int32_t)CLAMP(seed, -INT32_MAX, INT32_MAX);
    float width = (float)pwr_skp_read_word(reader);
    float height = (float)pwr_skp_read_word(reader);
    if (width > 0 && height > 0)
        noise->tile = (struct pwr_point){width, height};
    return copy_node(reader->importer, &(struct pwr_skp_shader){
                                           .generator = pwr_skp_own(
                                               reader->importer, pwr_image_filter_create(&model))});
}

static const struct pwr_skp_shader *read_child(struct pwr_skp_reader *reader)
{
    const struct pwr_skp_shader *child = pwr_skp_read_shader(reader);
    pwr_skp_expect(reader, child != NULL, "a shader lacks its child");
    return child;
}

static const struct pwr_skp_shader *transform(struct pwr_skp_importer *importer,
                                              const struct pwr_skp_shader *shader,
                                              const struct pwr_matrix *matrix)
{
    struct pwr_skp_shader *node = copy_node(importer, shader);
    if (shader->leaf) {
        struct pwr_shader *leaf = pwr_shader_create(shader->leaf);
        leaf->matrix = pwr_matrix_multiply(matrix, &shader->leaf->matrix);
        node->leaf = pwr_skp_own(importer, leaf);
    } else if (shader->generator) {
        struct pwr_image_filter move = {.kind = PWR_FILTER_MATRIX,
                                        .transform = {*matrix, {.filter = PWR_TEXEL_LINEAR}}};
        node->generator = pwr_skp_own(importer, pwr_image_filter_chain(&move, shader->generator));
    } else {
        node->destination = transform(importer, shader->destination, matrix);
        node->source = transform(importer, shader->source, matrix);
    }
    return node;
}

static const void *read_local_matrix(struct pwr_skp_reader *reader)
{
    struct pwr_matrix matrix = pwr_skp_read_matrix(reader);
    const struct pwr_skp_shader *child = read_child(reader);
    return child ? transform(reader->importer, child, &matrix) : NULL;
}

static const void *read_filtered(struct pwr_skp_reader *reader)
{
    const struct pwr_skp_shader *child = read_child(reader);
    const struct pwr_color_filter *filter = pwr_skp_read_color_filter(reader);
    if (!child)
        return NULL;
    struct pwr_skp_shader *node = copy_node(reader->importer, child);
    node->color_filter =
        pwr_skp_own(reader->importer, pwr_color_filter_compose(filter, child->color_filter));
    return node;
}

static const void *read_blend(struct pwr_skp_reader *reader)
{
    struct pwr_skp_shader model = {.destination = read_child(reader)};
    model.source = read_child(reader);
    model.blend_mode = pwr_skp_read_blend_mode(reader);
    return copy_node(reader->importer, &model);
}

const struct pwr_skp_shader *pwr_skp_read_shader(struct pwr_skp_reader *reader)
{
    static const struct pwr_skp_effect_class classes[] = {
        {read_local_matrix, {"SkLocalMatrixShader"}},
        {read_linear, {"SkLinearGradient"}},
        {read_radial, {"SkRadialGradient"}},
        {read_conical, {"SkConicalGradient", "SkTwoPointConicalGradient"}},
        {read_sweep, {"SkSweepGradient"}},
        {read_image, {"SkImageShader"}},
        {read_picture, {"SkPictureShader"}},
        {read_noise, {"SkPerlinNoiseShader", "SkPerlinNoiseShaderImpl"}},
        {read_color, {"SkColorShader"}},
        {read_empty, {"SkEmptyShader"}},
        {read_filtered, {"SkColorFilterShader"}},
        {read_blend, {"SkBlendShader", "SkShader_Blend"}},
        {0},
    };
    return pwr_skp_read_effect(reader, "shader", classes);
}

const struct pwr_image_filter *pwr_skp_shader_as_filter(struct pwr_skp_importer *importer,
                                                        const struct pwr_skp_shader *shader)
{
    const struct pwr_image_filter *filter = shader->generator;
    if (shader->leaf)
        filter = pwr_skp_own(importer, pwr_image_filter_create(&(struct pwr_image_filter){
                                           .kind = PWR_FILTER_SHADER, .shader = shader->leaf}));
    else if (!filter)
        filter = pwr_skp_blend(importer, shader->blend_mode,
                               pwr_skp_shader_as_filter(importer, shader->destination),
                               pwr_skp_shader_as_filter(importer, shader->source));
    return pwr_skp_recolor(importer, shader->color_filter, filter);
}
