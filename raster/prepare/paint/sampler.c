#include "raster/prepare/paint/sampler.h"

static_assert(TEXEL_NEAREST == PWR_TEXEL_NEAREST && TEXEL_LINEAR == PWR_TEXEL_LINEAR &&
                  TEXEL_CUBIC == PWR_TEXEL_CUBIC,
              "the kernel numbers texel filters as the paint does");

/* With the kernel's own limit, this keeps fixed-point texels within 32 bits. */
#define MAX_BASE 4e6

/* One direction of a sampler. */
struct axis {
    double offset;    /* the texel at the canvas's corner */
    double low, high; /* the texels that the painted pixels' centres map to */
    int32_t extent;
    enum pwr_tile_mode tile;
    int32_t base;
};

union pwr_word *pwr_window_write(struct pwr_canvas *canvas, const struct pwr_bitmap *bitmap,
                                 int32_t x, int32_t y, uint32_t size, uint32_t *payload)
{
    union pwr_word *words = pwr_canvas_payload(canvas, size, payload);
    words[WINDOW_BUFFER].bits = pwr_canvas_use_buffer(canvas, bitmap->buffer);
    words[WINDOW_OFFSET].integer = bitmap->offset - y * bitmap->stride - x;
    words[WINDOW_STRIDE].integer = bitmap->stride;
    return words;
}

struct pwr_shading pwr_shading_bitmap(struct pwr_canvas *canvas, const struct pwr_bitmap *bitmap,
                                      int32_t x, int32_t y)
{
    if (!bitmap->buffer)
        return pwr_shading_flat(pwr_color_from_bytes(bitmap->color));
    struct pwr_command command = pwr_command_make(OP_SOURCE_COPY, 0, 0);
    pwr_window_write(canvas, bitmap, x, y, WINDOW_WORDS, &command.a);
    return pwr_shading_single(command);
}

static bool stays_inside(const struct axis *axis, double reach)
{
    return axis->low - reach > 0 && axis->high + reach < axis->extent;
}

/* Splits off the whole texels of the offset, and drops a tile mode that no pixel would notice. */
static void simplify_axis(struct axis *axis, double reach)
{
    double whole = floor(axis->offset);
    double base = pwr_clamp(whole, -MAX_BASE, MAX_BASE);
    if (axis->tile == PWR_TILE_REPEAT || axis->tile == PWR_TILE_MIRROR) {
        double period = axis->extent * (axis->tile == PWR_TILE_MIRROR ? 2.0 : 1.0);
        double laps = floor(axis->low / period) * period;
        base = pwr_clamp(whole - laps, -MAX_BASE, MAX_BASE);
        axis->low -= laps;
        axis->high -= laps;
        axis->offset -= laps;
    }
    axis->base = (int32_t)base;
    axis->offset -= base;
    if (stays_inside(axis, reach))
        axis->tile = PWR_TILE_CLAMP;
}

static void write_axis(union pwr_word *words, const struct axis *axis)
{
    words[AXIS_BASE].integer = axis->base;
    words[AXIS_EXTENT].integer = axis->extent;
    words[AXIS_TILE].bits = axis->tile;
}

struct pwr_shading pwr_shading_sampled(struct pwr_canvas *canvas, const struct pwr_bitmap *bitmap,
                                       const struct pwr_sampler *sampler)
{
    if (!bitmap->buffer)
        return pwr_shading_bitmap(canvas, bitmap, 0, 0);
    struct pwr_matrix matrix = sampler->to_texels;
    struct pwr_sampling sampling = sampler->sampling;
    bool direct = pwr_matrix_is_whole_shift(&matrix) &&
                  (sampling.filter != PWR_TEXEL_CUBIC || sampling.cubic_b == 0);
    if (direct) {
        matrix = (struct pwr_matrix){1, 0, 0, 1, rint(matrix.e), rint(matrix.f)};
        sampling.filter = PWR_TEXEL_NEAREST;
    }

    static const double reaches[] = {
        [PWR_TEXEL_NEAREST] = 0.01, [PWR_TEXEL_LINEAR] = 0.51, [PWR_TEXEL_CUBIC] = 1.51};
    struct pwr_box used =
        pwr_box_map(&matrix, pwr_box_outset(pwr_box_of_pixels(sampler->pixels), -0.5, -0.5));
    struct axis x = {matrix.e, used.left, used.right, bitmap->width, sampler->tile_x, 0};
    struct axis y = {matrix.f, used.top, used.bottom, bitmap->height, sampler->tile_y, 0};
    simplify_axis(&x, reaches[sampling.filter]);
    simplify_axis(&y, reaches[sampling.filter]);
    if (direct && stays_inside(&x, 0) && stays_inside(&y, 0) && x.offset == 0 && y.offset == 0)
        return pwr_shading_bitmap(canvas, bitmap, -x.base, -y.base);

    struct pwr_command command = pwr_command_make(OP_SOURCE_IMAGE, 0, FRACTION_ONE);
    if (pwr_matrix_is_upright(&matrix) && matrix.a > 0 && matrix.a <= 2 &&
        x.tile == PWR_TILE_CLAMP && y.tile != PWR_TILE_DECAL)
        command.flags = FLAG_ASCENDING;
    union pwr_word *words = pwr_window_write(canvas, bitmap, 0, 0, IMAGE_WORDS, &command.a);
    matrix.e = x.offset;
    matrix.f = y.offset;
    pwr_matrix_write(words + IMAGE_MATRIX, &matrix);
    write_axis(words + IMAGE_X, &x);
    write_axis(words + IMAGE_Y, &y);
    words[IMAGE_FILTER].bits = sampling.filter;
    words[IMAGE_CUBIC].real = sampling.cubic_b;
    words[IMAGE_CUBIC + 1].real = sampling.cubic_c;
    canvas->needs_full_kernel |= sampling.filter == PWR_TEXEL_CUBIC;
    return pwr_shading_single(command);
}

static struct pwr_shading sample_level(struct pwr_canvas *canvas, const struct pwr_image *image,
                                       int level, const struct pwr_irect *subset,
                                       struct pwr_sampler sampler)
{
    int32_t width = pwr_image_level_extent(image->width, level);
    int32_t height = pwr_image_level_extent(image->height, level);
    struct pwr_irect texels = subset ? *subset : (struct pwr_irect){0, 0, width, height};
    struct pwr_bitmap bitmap = {(struct pwr_buffer *)pwr_image_level(image, level),
                                .offset = texels.top * width + texels.left, .stride = width,
                                .width = texels.right - texels.left,
                                .height = texels.bottom - texels.top};
    sampler.to_texels =
        pwr_matrix_shifted(pwr_matrix_scaled(sampler.to_texels, (double)width / image->width,
                                             (double)height / image->height),
                           -texels.left, -texels.top);
    return pwr_shading_sampled(canvas, &bitmap, &sampler);
}

/* Skia's choice leans half a level toward the sharper one. Only a blend of two has a fraction. */
static double mipmap_level(const struct pwr_image *image, const struct pwr_matrix *to_texels,
                           enum pwr_mipmap_mode mode)
{
    pwr_vector steps = pwr_matrix_axis_scales(to_texels);
    double level = mode == PWR_MIPMAP_COVERING ? floor(log2(MIN(steps[X], steps[Y])) + 1e-6)
                                               : log2(MAX(steps[X], steps[Y])) - 0.5;
    level = pwr_clamp(level, 0, g_bit_storage((gulong)MAX(image->width, image->height)) - 1);
    return mode == PWR_MIPMAP_NEAREST ? pwr_round(level) : level;
}

struct pwr_shading pwr_shading_image(struct pwr_canvas *canvas, const struct pwr_image *image,
                                     const struct pwr_irect *subset,
                                     const struct pwr_sampler *sampler)
{
    if (!image->levels[0])
        return (struct pwr_shading){0};
    enum pwr_mipmap_mode mode = subset ? PWR_MIPMAP_NONE : sampler->sampling.mipmap;
    double level = mode == PWR_MIPMAP_NONE ? 0 : mipmap_level(image, &sampler->to_texels, mode);
    int lower = pwr_floor(level);
    struct pwr_shading source = sample_level(canvas, image, lower, subset, *sampler);

    int32_t weight = pwr_round((level - lower) * FRACTION_ONE);
    if (weight > 0) {
        struct pwr_shading upper = sample_level(canvas, image, lower + 1, NULL, *sampler);
        upper.stages[0].b = (uint32_t)weight;
        source.stages[source.stage_count++] = upper.stages[0];
    }
    source.opaque =
        image->opaque && sampler->tile_x != PWR_TILE_DECAL && sampler->tile_y != PWR_TILE_DECAL;
    return source;
}
