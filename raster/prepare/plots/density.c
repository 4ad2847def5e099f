#include "raster/prepare/plots/density.h"

#include <stdlib.h>

#include "codec/base/pixel.h"
#include "raster/prepare/paint/sampler.h"
#include "raster/prepare/plots/density_scale.h"
#include "raster/prepare/plots/layer_matrix.h"

/* In pixels, whatever the pixel ratio. */
#define MAX_RADIUS 32

#define MASK_CELLS 32

/* The opacity of categories at the bottom of the scale. */
#define MIN_CATEGORY_ALPHA 0.35

struct density_tile {
    const struct pwr_density_scale *scale;
    struct pwr_point_counts histogram;
    int32_t width, height;
    int32_t margin; /* from the histogram's corner to that of the pixels */
    uint32_t level_pixels[PWR_DENSITY_LEVELS];
    uint32_t *pixels;
};

static void interpolate_colors(const struct pwr_density *density,
                               uint32_t pixels[PWR_DENSITY_LEVELS])
{
    const uint32_t last = PWR_DENSITY_LEVELS - 1;
    for (uint32_t level = 0; level <= last; level++) {
        uint32_t stop = level * (density->color_count - 1) / last;
        uint32_t along = level * (density->color_count - 1) % last;
        uint32_t from = pwr_pixel_premultiply(density->colors[stop]);
        uint32_t to = pwr_pixel_premultiply(density->colors[stop + (along > 0)]);
        pixels[level] = 0;
        for (int shift = 0; shift < 32; shift += 8)
            pixels[level] |=
                ((from >> shift & 255) * (last - along) + (to >> shift & 255) * along + last / 2) /
                    last
                << shift;
    }
}

static uint8_t level_of_count(const struct pwr_density_scale *scale, uint32_t count)
{
    return count < PWR_TABULATED_COUNTS ? scale->count_levels[count]
                                        : pwr_density_scale_level(scale, count);
}

static uint32_t mix_categories(const double sums[4], uint32_t count, uint8_t level)
{
    double gain =
        (MIN_CATEGORY_ALPHA + level * ((1 - MIN_CATEGORY_ALPHA) / (PWR_DENSITY_LEVELS - 1))) /
        count;
    uint32_t pixel = 0;
    for (int i = 0; i < 4; i++)
        pixel |= (uint32_t)(sums[i] * gain + 0.5) << 8 * i;
    return pixel;
}

/* For a cell of the histogram that has points. */
static uint32_t color_of_cell(const struct density_tile *tile, size_t cell)
{
    const struct pwr_point_counts *histogram = &tile->histogram;
    uint32_t count = histogram->counts[cell];
    switch (histogram->density->aggregate) {
    case PWR_AGGREGATE_MEAN:
        return tile
            ->level_pixels[pwr_density_scale_level(tile->scale, histogram->sums[cell] / count)];
    case PWR_AGGREGATE_CATEGORIES:
        return mix_categories(histogram->sums + 4 * cell, count,
                              level_of_count(tile->scale, count));
    default:
        return tile->level_pixels[level_of_count(tile->scale, count)];
    }
}

static size_t cell_at(const struct density_tile *tile, int32_t x, int32_t y)
{
    return (size_t)(y + tile->margin) * tile->histogram.window.stride + (x + tile->margin);
}

static void color_pixels(const struct density_tile *tile)
{
    /* Whether a pixel is empty is hard to predict, so for counts that is a matter of the table too.
     */
    uint32_t table[PWR_TABULATED_COUNTS];
    uint32_t table_size =
        tile->histogram.density->aggregate == PWR_AGGREGATE_COUNT ? PWR_TABULATED_COUNTS : 1;
    table[0] = 0;
    for (uint32_t count = 1; count < table_size; count++)
        table[count] = tile->level_pixels[tile->scale->count_levels[count]];

    uint32_t *pixel = tile->pixels;
    const uint32_t *counts = tile->histogram.counts;
    for (int32_t y = 0; y < tile->height; y++)
        for (size_t cell = cell_at(tile, 0, y), end = cell + tile->width; cell < end; cell++)
            *pixel++ = G_LIKELY(counts[cell] < table_size) ? table[counts[cell]]
                                                           : color_of_cell(tile, cell);
}

struct spreader {
    int32_t reaches[MAX_RADIUS + 1]; /* of a dot to each side, in each row from its middle */
    uint32_t *strengths;             /* the count of the dot that each pixel has its colour from */
};

static void spread_point(const struct density_tile *tile, const struct spreader *spreader,
                         int32_t center_x, int32_t center_y)
{
    const uint32_t *center = tile->histogram.counts + cell_at(tile, center_x, center_y);
    ptrdiff_t stride = tile->histogram.window.stride;
    if (center[-1] && center[1] && center[-stride] && center[stride])
        return;
    uint32_t strength = *center;
    uint32_t color = color_of_cell(tile, center - tile->histogram.counts);
    int32_t radius = tile->scale->radius;
    for (int32_t y = MAX(center_y - radius, 0), bottom = MIN(center_y + radius + 1, tile->height);
         y < bottom; y++) {
        const uint32_t *counts = tile->histogram.counts + cell_at(tile, 0, y);
        uint32_t *strengths = spreader->strengths + (size_t)y * tile->width;
        uint32_t *pixels = tile->pixels + (size_t)y * tile->width;
        int32_t reach = spreader->reaches[abs(y - center_y)];
        for (int32_t x = MAX(center_x - reach, 0), right = MIN(center_x + reach + 1, tile->width);
             x < right; x++) {
            uint32_t taken = -(uint32_t)((counts[x] == 0) & (strengths[x] < strength));
            strengths[x] = MAX(strengths[x], strength);
            pixels[x] ^= (pixels[x] ^ color) & taken;
        }
    }
}

/* A bit for each, found without a branch that would be hard to predict. */
static uint32_t occupied_cells(const uint32_t *counts, int32_t cell_count)
{
    uint32_t bits = 0;
    if (cell_count < MASK_CELLS) {
        for (int32_t i = 0; i < cell_count; i++)
            bits |= (uint32_t)(counts[i] != 0) << i;
        return bits;
    }
    typedef uint32_t quad __attribute__((vector_size(16), aligned(4)));
    quad lanes = {0};
#pragma GCC unroll 8
    for (int i = 0; i < MASK_CELLS; i += 4)
        lanes |= (quad)(*(const quad *)(counts + i) != 0) & (quad){1, 2, 4, 8} << i;
    return lanes[0] | lanes[1] | lanes[2] | lanes[3];
}

/* Gives each empty pixel near some points the colour of the fullest pixel among them. */
static void spread_points(const struct density_tile *tile)
{
    int32_t radius = tile->scale->radius;
    struct spreader spreader = {.strengths = g_new0(uint32_t, (size_t)tile->width * tile->height)};
    for (int32_t y = 0; y <= radius; y++)
        spreader.reaches[y] = (int32_t)sqrt(radius * radius + radius - y * y);
    for (int32_t y = -radius; y < tile->height + radius; y++) {
        const uint32_t *counts = tile->histogram.counts + cell_at(tile, 0, y);
        for (int32_t x = -radius, end = tile->width + radius; x < end; x += MASK_CELLS)
            for (uint32_t bits = occupied_cells(counts + x, MIN(end - x, MASK_CELLS)); bits;
                 bits &= bits - 1)
                spread_point(tile, &spreader, x + __builtin_ctz(bits), y);
    }
    g_free(spreader.strengths);
}

static void count_points(struct pwr_point_counts *histogram, struct pwr_rasterizer *rasterizer)
{
    const struct pwr_density *density = histogram->density;
    size_t cells = (size_t)histogram->window.stride * histogram->window.rows;
    size_t channels = pwr_point_counts_channels(density);
    pwr_scratch_borrow(cells * (2 * sizeof(uint32_t) + channels * sizeof(double)));
    if (pwr_scratch_exhausted)
        return;
    histogram->counts = g_new0(uint32_t, cells);
    histogram->sums = g_new0(double, cells *channels);
    for (uint32_t i = 0; i < density->chunk_count && !pwr_rasterizer_is_stopped(rasterizer); i++) {
        pwr_point_counts_add(histogram, density->chunks[i]);
        pwr_rasterizer_yield(rasterizer);
    }
}

static struct pwr_bitmap make_bitmap(struct density_tile *tile)
{
    size_t size = (size_t)tile->width * tile->height * sizeof(uint32_t);
    struct pwr_buffer *buffer = pwr_buffer_create(size);
    pwr_scratch_hold(buffer, size);
    tile->pixels = buffer->words;
    interpolate_colors(tile->histogram.density, tile->level_pixels);
    color_pixels(tile);
    if (tile->scale->radius > 0)
        spread_points(tile);
    buffer->immutable_size = size;
    buffer->is_plot = true;
    return (struct pwr_bitmap){buffer, .stride = tile->width, .width = tile->width,
                               .height = tile->height};
}

static int32_t max_radius(const struct pwr_canvas *canvas, const struct pwr_density *density)
{
    pwr_vector radii =
        pwr_matrix_axis_scales(&canvas->screen.to_canvas) * (density->point_size / 2.0);
    return (int32_t)pwr_clamp(MIN(radii[X], radii[Y]) + 1e-6, 0, MAX_RADIUS);
}

/* The draw is blended as an image over these pixels of the canvas. */
static struct pwr_irect reached_pixels(const struct pwr_draw_context *context,
                                       const struct pwr_density *density)
{
    struct pwr_matrix matrix = pwr_layer_matrix(context);
    pwr_vector low = {INFINITY, INFINITY};
    pwr_vector high = -low;
    for (uint32_t i = 0; i < density->chunk_count; i++) {
        const struct pwr_points *chunk = density->chunks[i];
        if (chunk->header.count == 0)
            continue;
        struct pwr_matrix from_chunk = pwr_chunk_matrix(chunk, &matrix);
        struct pwr_box box =
            pwr_pixels_of_points(pwr_map_point_bounds(&from_chunk, pwr_points_root_bounds(chunk)));
        low = pwr_vector_min((pwr_vector){box.left, box.top}, low);
        high = pwr_vector_max((pwr_vector){box.right, box.bottom}, high);
    }
    double radius = max_radius(context->canvas, density);
    low -= context->canvas->params.origin + radius;
    high -= context->canvas->params.origin - radius - 1;
    return pwr_box_round_out((struct pwr_box){low[X], low[Y], high[X], high[Y]});
}

/* The density's pixels in `area` of the canvas. */
static struct pwr_bitmap rasterize(const struct pwr_draw_context *context,
                                   const struct pwr_density *density, struct pwr_irect area)
{
    const struct pwr_canvas *canvas = context->canvas;
    struct pwr_matrix matrix = pwr_layer_matrix(context);
    struct density_tile tile = {
        pwr_density_scale_find(canvas->rasterizer, density, &matrix, max_radius(canvas, density)),
        .width = area.right - area.left, .height = area.bottom - area.top};

    /* The points that spread into the area, their neighbours, and the border. */
    tile.margin = tile.scale->radius > 0 ? tile.scale->radius + 2 : 1;
    struct pwr_point_window window = {matrix, canvas->params.origin[X] + area.left - tile.margin,
                                      canvas->params.origin[Y] + area.top - tile.margin,
                                      tile.width + 2 * tile.margin, tile.height + 2 * tile.margin};
    tile.histogram = (struct pwr_point_counts){density, canvas->rasterizer->simd, .window = window};
    count_points(&tile.histogram, canvas->rasterizer);
    struct pwr_bitmap bitmap =
        tile.histogram.has_points ? make_bitmap(&tile) : (struct pwr_bitmap){0};
    g_free(tile.histogram.counts);
    g_free(tile.histogram.sums);
    pwr_release(tile.scale);
    return bitmap;
}

void pwr_draw_density(struct pwr_draw_context *context, const struct pwr_density *density)
{
    context->bounds = pwr_irect_intersect(context->bounds, reached_pixels(context, density));
    if (!pwr_draw_context_prepare(context))
        return;
    struct pwr_canvas *canvas = context->canvas;
    struct pwr_irect area = pwr_pixels_of(pwr_blocks_of(context->blitter.scissor));
    struct pwr_bitmap bitmap = rasterize(context, density, area);
    struct pwr_shading source = pwr_shading_bitmap(canvas, &bitmap, area.left, area.top);
    pwr_brush_init(&context->brush, canvas, &source, context->paint);
    pwr_blit_all(&context->blitter);
    canvas->bitmap_bytes += bitmap.buffer ? bitmap.buffer->size : 0;
    pwr_release(bitmap.buffer);
}
