/*
 * A small cell is drawn once and sampled as an image, as in Skia. A large one, of which a tile
 * sees only a part, is drawn in place, so that it stays sharp and cheap at any zoom.
 */
#include "raster/prepare/paint/pattern.h"

#include "raster/prepare/canvas/bitmap_cache.h"
#include "raster/prepare/canvas/rasterizer.h"

#define SMALL_CELL_PIXELS (384.0 * 384)
#define MAX_CELLS_IN_PLACE 1024

/* For a large cell that has to be sampled all the same. */
#define MAX_SAMPLED_PIXELS (2048.0 * 2048)
#define MAX_SAMPLED_EXTENT 8192

static pwr_vector cell_size(const struct pwr_shader *shader)
{
    struct pwr_box cell = pwr_box_of(shader->record.cell);
    return (pwr_vector){cell.right - cell.left, cell.bottom - cell.top};
}

static struct pwr_shading sample_cell(struct pwr_canvas *canvas, const struct pwr_shader *shader,
                                      pwr_vector pixels, struct pwr_sampler sampler)
{
    double shrink = MIN(sqrt(MAX_SAMPLED_PIXELS / (pixels[X] * pixels[Y])), 1);
    struct pwr_canvas_params params = {
        CLAMP(pwr_ceil(pixels[X] * shrink - 1e-3), 1, MAX_SAMPLED_EXTENT),
        CLAMP(pwr_ceil(pixels[Y] * shrink - 1e-3), 1, MAX_SAMPLED_EXTENT),
        .reduction = canvas->params.reduction};
    pwr_vector size = cell_size(shader);
    struct pwr_matrix matrix =
        pwr_matrix_scaled(pwr_matrix_shifted(PWR_MATRIX_IDENTITY, -shader->record.cell.left,
                                             -shader->record.cell.top),
                          params.width / size[X], params.height / size[Y]);

    const struct pwr_record *record = shader->record.link.record;
    struct pwr_bitmap_key key = {record->object.serial, matrix, params.width, params.height, 0};
    struct pwr_bitmap bitmap;
    if (!pwr_bitmap_cache_find(canvas->rasterizer, &key, &bitmap)) {
        struct pwr_canvas *cell = pwr_canvas_create(canvas->rasterizer, &params);
        canvas->rasterizer->walk_list(cell, &record->list, &matrix, record->object.serial);
        bitmap = pwr_canvas_finish_pixels(cell);
        pwr_bitmap_cache_add(canvas->rasterizer, &key, &bitmap);
    }
    sampler.to_texels = pwr_matrix_scaled(sampler.to_texels, matrix.a, matrix.d);
    struct pwr_shading source = pwr_shading_sampled(canvas, &bitmap, &sampler);
    pwr_release(bitmap.buffer);
    return source;
}

/* The cells that lie between two places along one axis. Returns how many, if any. */
static double cell_range(enum pwr_tile_mode mode, double low, double high, double *first)
{
    *first = mode == PWR_TILE_DECAL ? 0 : floor(low);
    return mode == PWR_TILE_DECAL ? 1 : floor(high) + 1 - *first;
}

/* Where cell `index` puts a coordinate of the record: at scale * coordinate + offset. */
static void place_cell(enum pwr_tile_mode mode, double index, double start, double size,
                       double *scale, double *offset)
{
    bool mirrored = mode == PWR_TILE_MIRROR && fmod(index, 2) != 0;
    *scale = mirrored ? -1 : 1;
    *offset = (index + mirrored) * size - *scale * start;
}

static void draw_cell(struct pwr_canvas *canvas, const struct pwr_shader *shader,
                      const struct pwr_matrix *to_canvas, double column, double row)
{
    struct pwr_rect cell = shader->record.cell;
    pwr_vector size = cell_size(shader);
    struct pwr_matrix place = {0};
    place_cell(shader->tile_x, column, cell.left, size[X], &place.a, &place.e);
    place_cell(shader->tile_y, row, cell.top, size[Y], &place.d, &place.f);
    place = pwr_matrix_multiply(to_canvas, &place);

    /* Aliased, so that neighbours share no pixel and show no seam. */
    struct pwr_clip clip = {.matrix = &PWR_MATRIX_IDENTITY, {PWR_SHAPE_RECT, .rect = cell}};
    const struct pwr_record *record = shader->record.link.record;
    struct pwr_draw draw = {cell, PWR_DRAW_RECORD, .matrix = clip.matrix, &clip, .record = record};
    canvas->rasterizer->walk_list(canvas, &(struct pwr_draw_list){&draw, .count = 1}, &place,
                                  record->object.serial);
}

struct pwr_shading pwr_shading_pattern(struct pwr_canvas *canvas, const struct pwr_shader *shader,
                                       const struct pwr_matrix *to_canvas,
                                       struct pwr_sampler sampler)
{
    if (pwr_rect_is_empty(shader->record.cell))
        return (struct pwr_shading){0};
    pwr_vector size = cell_size(shader);
    pwr_vector scales = pwr_matrix_axis_scales(to_canvas);
    pwr_vector pixels = {size[X] * scales[X], size[Y] * scales[Y]};
    struct pwr_irect region = sampler.pixels;
    struct pwr_matrix to_cells = pwr_matrix_scaled(sampler.to_texels, 1 / size[X], 1 / size[Y]);
    struct pwr_box seen = pwr_box_map(&to_cells, pwr_box_of_pixels(region));
    double first[2];
    double columns = cell_range(shader->tile_x, seen.left, seen.right, &first[X]);
    double rows = cell_range(shader->tile_y, seen.top, seen.bottom, &first[Y]);
    bool clamped = (shader->tile_x == PWR_TILE_CLAMP && (seen.left < 0 || seen.right > 1)) ||
                   (shader->tile_y == PWR_TILE_CLAMP && (seen.top < 0 || seen.bottom > 1));
    if (pixels[X] * pixels[Y] <= SMALL_CELL_PIXELS || !(columns * rows <= MAX_CELLS_IN_PLACE) ||
        clamped)
        return sample_cell(canvas, shader, pixels, sampler);

    struct pwr_canvas *part = pwr_canvas_create_over(canvas, region);
    struct pwr_matrix to_part = pwr_matrix_shifted(*to_canvas, -region.left, -region.top);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            draw_cell(part, shader, &to_part, first[X] + column, first[Y] + row);
    struct pwr_bitmap bitmap = pwr_canvas_finish(part);
    struct pwr_shading source = pwr_shading_bitmap(canvas, &bitmap, region.left, region.top);
    pwr_release(bitmap.buffer);
    return source;
}
