#include "codec/paint/model/equal.h"

/* For values without padding. Bits are compared, so 0 and -0 differ, which is only cautious. */
#define SAME(field) same_bytes(&a->field, &b->field, sizeof a->field)
#define SAME_ITEMS(field, count) same_bytes(a->field, b->field, (count) * sizeof *a->field)

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a == b || size == 0 || (a && b && memcmp(a, b, size) == 0);
}

bool pwr_matrix_equal(const struct pwr_matrix *a, const struct pwr_matrix *b)
{
    return same_bytes(a, b, sizeof *a);
}

static bool outline_equal(const struct pwr_outline *a, const struct pwr_outline *b)
{
    return SAME(fill_rule) && SAME(verb_count) && SAME_ITEMS(verbs, a->verb_count) &&
           SAME_ITEMS(points, a->point_count) && SAME_ITEMS(weights, a->weight_count);
}

bool pwr_path_equal(const struct pwr_path *a, const struct pwr_path *b)
{
    return a == b || (a && b && outline_equal(&a->outline, &b->outline));
}

bool pwr_shape_equal(const struct pwr_shape *a, const struct pwr_shape *b)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case PWR_SHAPE_EVERYTHING:
        return true;
    case PWR_SHAPE_RRECT:
    case PWR_SHAPE_RING:
        return SAME_ITEMS(rrect, a->kind == PWR_SHAPE_RING ? 2 : 1);
    case PWR_SHAPE_LINE:
        return SAME(line);
    case PWR_SHAPE_PATH:
        return pwr_path_equal(a->path, b->path);
    default:
        return SAME(rect);
    }
}

static bool image_equal(const struct pwr_image *a, const struct pwr_image *b)
{
    return a == b || (a && b && a->data && b->data && SAME(format) && SAME(width) &&
                      g_bytes_equal(a->data, b->data));
}

static bool font_equal(const struct pwr_font *a, const struct pwr_font *b)
{
    return SAME(size) && SAME(scale_x) && SAME(skew_x) && SAME(embolden) && SAME(subpixel) &&
           SAME(aliased);
}

static bool glyph_equal(const struct pwr_glyph *a, const struct pwr_glyph *b)
{
    return SAME(bounds) && pwr_path_equal(a->path, b->path) && image_equal(a->image, b->image);
}

static bool run_equal(const struct pwr_glyph_run *a, const struct pwr_glyph_run *b)
{
    if (!SAME(count) || !font_equal(&a->font, &b->font) || !SAME_ITEMS(glyphs, a->count) ||
        !SAME_ITEMS(positions, a->count) || !SAME_ITEMS(rotations, a->count))
        return false;
    if (!SAME(text.size) || !SAME_ITEMS(text.utf8, a->text.size) ||
        !SAME_ITEMS(text.lengths, a->count) || !SAME_ITEMS(text.advances, a->count))
        return false;
    for (uint32_t i = 0; i < a->count && a->font.typeface != b->font.typeface; i++)
        if (!glyph_equal(pwr_typeface_glyph(a->font.typeface, a->glyphs[i]),
                         pwr_typeface_glyph(b->font.typeface, b->glyphs[i])))
            return false;
    return true;
}

bool pwr_text_blob_equal(const struct pwr_text_blob *a, const struct pwr_text_blob *b)
{
    if (a == b || !a || !b || !SAME(run_count))
        return a == b;
    for (uint32_t i = 0; i < a->run_count; i++)
        if (!run_equal(&a->runs[i], &b->runs[i]))
            return false;
    return true;
}

static bool gradient_equal(const struct pwr_gradient *a, const struct pwr_gradient *b)
{
    return SAME(start) && SAME(end) && SAME(start_radius) && SAME(end_radius) &&
           SAME(start_angle) && SAME(end_angle) && SAME(premultiplied) && SAME(stop_count) &&
           SAME_ITEMS(stops, a->stop_count);
}

static bool shader_equal(const struct pwr_shader *a, const struct pwr_shader *b)
{
    if (a == b || !a || !b || !SAME(kind))
        return a == b;
    if (a->kind == PWR_SHADER_COLOR)
        return SAME(color);
    if (!SAME(matrix) || !SAME(tile_x))
        return false;
    if (pwr_shader_is_gradient(a))
        return gradient_equal(&a->gradient, &b->gradient);
    if (!SAME(tile_y) || !SAME(sampling))
        return false;
    if (a->kind == PWR_SHADER_IMAGE)
        return image_equal(a->image, b->image);
    return SAME(record.cell) && pwr_record_equal(a->record.link.record, b->record.link.record);
}

static bool color_filter_equal(const struct pwr_color_filter *a, const struct pwr_color_filter *b)
{
    if (a == b || !a || !b || !SAME(kind))
        return a == b;
    return (a->kind != PWR_COLOR_FILTER_MATRIX || SAME(matrix)) &&
           (a->kind != PWR_COLOR_FILTER_BLEND || SAME(blend)) &&
           (a->kind != PWR_COLOR_FILTER_TABLE || SAME(table)) &&
           color_filter_equal(a->inner, b->inner);
}

static bool dash_equal(const struct pwr_dash *a, const struct pwr_dash *b)
{
    return a == b || (a && b && SAME(phase) && SAME(count) && SAME_ITEMS(intervals, a->count));
}

bool pwr_paint_equal(const struct pwr_paint *a, const struct pwr_paint *b)
{
    if (a == b || !a || !b)
        return a == b;
    return SAME(color) && SAME(blend_mode) && SAME(style) && SAME(antialias) && SAME(dither) &&
           SAME(stroke.width) && SAME(stroke.miter_limit) && SAME(stroke.cap) &&
           SAME(stroke.join) && SAME(stroke.screen_units) && SAME(mask_blur) &&
           dash_equal(a->stroke.dash, b->stroke.dash) && shader_equal(a->shader, b->shader) &&
           color_filter_equal(a->color_filter, b->color_filter);
}

static bool convolution_equal(const struct pwr_convolution *a, const struct pwr_convolution *b)
{
    return SAME(width) && SAME(height) && SAME(center_x) && SAME(center_y) && SAME(gain) &&
           SAME(bias) && SAME(convolve_alpha) && SAME_ITEMS(weights, (size_t)a->width * a->height);
}

static bool filter_fields_equal(const struct pwr_image_filter *a, const struct pwr_image_filter *b)
{
    switch (a->kind) {
    case PWR_FILTER_BLUR:
        return SAME(sigma);
    case PWR_FILTER_COLOR:
        return color_filter_equal(a->color, b->color);
    case PWR_FILTER_MATRIX:
        return SAME(transform);
    case PWR_FILTER_DILATE:
    case PWR_FILTER_ERODE:
        return SAME(radius);
    case PWR_FILTER_BLEND:
        return SAME(blend_mode);
    case PWR_FILTER_ARITHMETIC:
        return SAME(arithmetic.k) && SAME(arithmetic.clamp_to_alpha);
    case PWR_FILTER_CONVOLUTION:
        return convolution_equal(&a->convolution, &b->convolution);
    case PWR_FILTER_DISPLACEMENT:
        return SAME(displacement.x_channel) && SAME(displacement.y_channel) &&
               SAME(displacement.scale);
    case PWR_FILTER_CROP:
        return SAME(crop);
    case PWR_FILTER_SHADER:
        return shader_equal(a->shader, b->shader);
    case PWR_FILTER_RECORD:
        return pwr_record_equal(a->record.record, b->record.record);
    case PWR_FILTER_TURBULENCE:
        return SAME(turbulence.frequency) && SAME(turbulence.tile) && SAME(turbulence.octaves) &&
               SAME(turbulence.seed) && SAME(turbulence.fractal);
    case PWR_FILTER_LIGHTING:
        return SAME(light.kind) && SAME(light.specular) && SAME(light.color) &&
               SAME(light.position) && SAME(light.direction) && SAME(light.depth) &&
               SAME(light.cone_cosine) && SAME(light.focus) && SAME(light.shininess);
    default:
        return true;
    }
}

bool pwr_image_filter_equal(const struct pwr_image_filter *a, const struct pwr_image_filter *b)
{
    if (a == b || !a || !b || !SAME(kind) || !SAME(input_count))
        return a == b;
    for (uint32_t i = 0; i < a->input_count; i++)
        if (!pwr_image_filter_equal(a->inputs[i], b->inputs[i]))
            return false;
    return filter_fields_equal(a, b);
}

static bool clip_equal(const struct pwr_clip *a, const struct pwr_clip *b)
{
    for (; a != b; a = a->parent, b = b->parent)
        if (!a || !b || !SAME(difference) || !SAME(antialias) ||
            !pwr_matrix_equal(a->matrix, b->matrix) || !pwr_shape_equal(&a->shape, &b->shape))
            return false;
    return true;
}

static bool image_draw_equal(const struct pwr_image_draw *a, const struct pwr_image_draw *b)
{
    return SAME(source) && SAME(destination) && SAME(sampling) && SAME(strict) &&
           image_equal(a->image, b->image);
}

static bool vertices_equal(const struct pwr_vertices *a, const struct pwr_vertices *b)
{
    return SAME(vertex_count) && SAME(index_count) && SAME(blend_mode) &&
           SAME_ITEMS(positions, a->vertex_count) && SAME_ITEMS(texture, a->vertex_count) &&
           SAME_ITEMS(colors, a->vertex_count) && SAME_ITEMS(indices, a->index_count);
}

static bool instances_equal(const struct pwr_instances *a, const struct pwr_instances *b)
{
    return SAME(count) && SAME(screen_units) && pwr_shape_equal(&a->shape, &b->shape) &&
           SAME_ITEMS(positions, a->count) && SAME_ITEMS(sizes, a->count) &&
           SAME_ITEMS(colors, a->count);
}

static bool layer_equal(const struct pwr_layer_draw *a, const struct pwr_layer_draw *b)
{
    return SAME(bounded) && SAME(bounds) && pwr_image_filter_equal(a->filter, b->filter) &&
           pwr_image_filter_equal(a->backdrop, b->backdrop);
}

static bool zooms_equal(struct pwr_zoom_range a, struct pwr_zoom_range b)
{
    return a.min == b.min && a.max == b.max;
}

static bool pin_equal(const struct pwr_pin *a, const struct pwr_pin *b)
{
    return SAME(x) && SAME(y) && SAME(is_label) && SAME(priority);
}

bool pwr_draw_equal_outside(const struct pwr_draw *a, const struct pwr_draw *b)
{
    if (!SAME(kind) || !zooms_equal(pwr_draw_zooms(a), pwr_draw_zooms(b)) ||
        !pwr_matrix_equal(a->matrix, b->matrix) || !pwr_paint_equal(a->paint, b->paint) ||
        !clip_equal(a->clip, b->clip))
        return false;
    switch (a->kind) {
    case PWR_DRAW_SHAPE:
        return pwr_shape_equal(&a->shape, &b->shape);
    case PWR_DRAW_IMAGE:
        return image_draw_equal(a->image, b->image);
    case PWR_DRAW_TEXT:
        return SAME(text.origin) && pwr_text_blob_equal(a->text.blob, b->text.blob);
    case PWR_DRAW_VERTICES:
        return vertices_equal(a->vertices, b->vertices);
    case PWR_DRAW_INSTANCES:
        return instances_equal(a->instances, b->instances);
    case PWR_DRAW_DENSITY:
        return pwr_density_equal(a->density, b->density);
    case PWR_DRAW_SERIES:
        return SAME(series.chunk_count) &&
               pwr_series_shared_chunks(&a->series, &b->series) == a->series.chunk_count;
    case PWR_DRAW_LAYER:
        return layer_equal(a->layer, b->layer);
    case PWR_DRAW_PINNED:
        return pin_equal(&a->pinned->pin, &b->pinned->pin);
    default:
        return true;
    }
}

static bool list_equal(const struct pwr_draw_list *a, const struct pwr_draw_list *b)
{
    if (a == b || !SAME(count) || !SAME(work))
        return a == b;
    for (uint32_t i = 0; i < a->count; i++)
        if (!pwr_draw_equal(&a->draws[i], &b->draws[i]))
            return false;
    return true;
}

bool pwr_record_equal(const struct pwr_record *a, const struct pwr_record *b)
{
    return a == b || (a && b && list_equal(&a->list, &b->list));
}

bool pwr_draw_equal(const struct pwr_draw *a, const struct pwr_draw *b)
{
    return SAME(bounds) && pwr_draw_equal_outside(a, b) &&
           list_equal(pwr_draw_inner_list(a), pwr_draw_inner_list(b));
}
