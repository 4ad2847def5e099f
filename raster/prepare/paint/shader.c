#include "raster/prepare/paint/shader.h"

#include "raster/prepare/paint/gradient.h"
#include "raster/prepare/paint/pattern.h"
#include "raster/prepare/paint/sampler.h"

static struct pwr_shading image_source(struct pwr_canvas *canvas, const struct pwr_paint *paint,
                                       const struct pwr_sampler *sampler)
{
    const struct pwr_image *image = paint->shader->image;
    struct pwr_shading source = pwr_shading_image(canvas, image, NULL, sampler);
    if (image->format != PWR_IMAGE_ALPHA)
        return source;
    const float tint[VERTICES_WORDS] = {0, 0, paint->color.red,  0, 0, paint->color.green,
                                        0, 0, paint->color.blue, 0, 0, 1};
    return pwr_shading_planes(canvas, tint, &source, PWR_BLEND_MODULATE);
}

struct pwr_shading pwr_shading_paint(struct pwr_canvas *canvas, const struct pwr_paint *paint,
                                     const struct pwr_matrix *matrix, struct pwr_irect pixels)
{
    const struct pwr_shader *shader = paint->shader;
    if (!shader)
        return pwr_shading_flat(
            (struct pwr_color){paint->color.red, paint->color.green, paint->color.blue, 1});
    if (shader->kind == PWR_SHADER_COLOR)
        return pwr_shading_flat(pwr_color_premultiply(shader->color));

    struct pwr_matrix to_canvas = pwr_matrix_multiply(matrix, &shader->matrix);
    struct pwr_sampler sampler = {
        .tile_x = shader->tile_x, .tile_y = shader->tile_y, shader->sampling, pixels};
    if (!pwr_matrix_invert(&to_canvas, &sampler.to_texels))
        return (struct pwr_shading){0};
    if (shader->kind == PWR_SHADER_IMAGE)
        return image_source(canvas, paint, &sampler);
    if (shader->kind == PWR_SHADER_RECORD)
        return pwr_shading_pattern(canvas, shader, &to_canvas, sampler);
    return pwr_shading_gradient(canvas, shader, &sampler.to_texels, paint->dither);
}
