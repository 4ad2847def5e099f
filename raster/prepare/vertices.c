#include "raster/prepare/vertices.h"

#include "raster/prepare/paint/shader.h"
#include "raster/prepare/shapes/polygon.h"

/* Maps (0, 0), (1, 0) and (0, 1) to the corners. */
static struct pwr_matrix triangle_frame(const pwr_vector corners[3])
{
    return (struct pwr_matrix){corners[1][X] - corners[0][X],
                               corners[1][Y] - corners[0][Y],
                               corners[2][X] - corners[0][X],
                               corners[2][Y] - corners[0][Y],
                               corners[0][X],
                               corners[0][Y]};
}

static void fit_planes(const uint32_t *colors, const uint32_t indices[3],
                       const struct pwr_matrix *to_frame, float planes[VERTICES_WORDS])
{
    float channels[3][4];
    for (int i = 0; i < 3; i++) {
        struct pwr_color color = pwr_color_premultiply(pwr_color_from_bytes(colors[indices[i]]));
        memcpy(channels[i], &color, sizeof color);
    }
    for (int i = 0; i < 4; i++) {
        double along_first = channels[1][i] - channels[0][i];
        double along_second = channels[2][i] - channels[0][i];
        planes[3 * i] = (float)(along_first * to_frame->a + along_second * to_frame->b);
        planes[3 * i + 1] = (float)(along_first * to_frame->c + along_second * to_frame->d);
        planes[3 * i + 2] =
            (float)(along_first * to_frame->e + along_second * to_frame->f + channels[0][i]);
    }
}

/* From the shader's draw space to the canvas. Returns false if the texture has no area. */
static bool texture_matrix(const struct pwr_point *texture, const uint32_t indices[3],
                           const struct pwr_matrix *frame, struct pwr_matrix *matrix)
{
    pwr_vector corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = pwr_vector_of(texture[indices[i]]);
    struct pwr_matrix texture_frame = triangle_frame(corners);
    struct pwr_matrix inverse;
    if (!pwr_matrix_invert(&texture_frame, &inverse))
        return false;
    *matrix = pwr_matrix_multiply(frame, &inverse);
    return true;
}

static void draw_triangle(const struct pwr_draw_context *context,
                          const struct pwr_vertices *vertices, const uint32_t indices[3])
{
    pwr_vector corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] =
            pwr_vector_map(&context->matrix, pwr_vector_of(vertices->positions[indices[i]]));
    struct pwr_box box =
        pwr_box_include(pwr_box_include(pwr_box_at(corners[0]), corners[1]), corners[2]);
    struct pwr_irect bounds = pwr_irect_intersect(pwr_box_round_out(box), context->bounds);
    if (pwr_irect_is_empty(bounds) || !pwr_canvas_slice(context->canvas))
        return;
    struct pwr_blitter blitter = pwr_blitter_begin(context->canvas, context->bounds);
    struct pwr_matrix frame = triangle_frame(corners);
    struct pwr_matrix to_frame;
    struct pwr_matrix matrix = context->matrix;
    bool shaded = context->paint->shader != NULL;
    if (!pwr_matrix_invert(&frame, &to_frame) ||
        (shaded && vertices->texture &&
         !texture_matrix(vertices->texture, indices, &frame, &matrix)))
        return;

    struct pwr_shading source = pwr_shading_paint(context->canvas, context->paint, &matrix, bounds);
    if (vertices->colors) {
        float planes[VERTICES_WORDS];
        fit_planes(vertices->colors, indices, &to_frame, planes);
        source = pwr_shading_planes(context->canvas, planes, shaded ? &source : NULL,
                                    vertices->blend_mode);
    }
    struct pwr_brush brush;
    pwr_brush_init(&brush, context->canvas, &source, context->paint);
    blitter.brush = &brush;
    struct pwr_polygon triangle = {corners, &(struct pwr_contour){0, 3, true}, .point_count = 3, 1};
    pwr_cover_polygon(&blitter, &triangle, &PWR_MATRIX_IDENTITY, &box,
                      &(struct pwr_scan_style){.rule = PWR_FILL_NONZERO});
}

void pwr_draw_vertices(const struct pwr_draw_context *context, const struct pwr_vertices *vertices)
{
    for (uint32_t i = 0; i < vertices->index_count; i += 3)
        draw_triangle(context, vertices, vertices->indices + i);
}
