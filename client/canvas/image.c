#include "client/canvas/image.h"

struct pwr_sampling pwr_sampling_for(paintwire_smoothing smoothing)
{
    static const struct pwr_sampling samplings[] = {
        [PAINTWIRE_SMOOTHING_LINEAR] = {.filter = PWR_TEXEL_LINEAR, .mipmap = PWR_MIPMAP_LINEAR},
        [PAINTWIRE_SMOOTHING_NEAREST] = {.filter = PWR_TEXEL_NEAREST},
        [PAINTWIRE_SMOOTHING_CUBIC] = {PWR_TEXEL_CUBIC, PWR_MIPMAP_NONE, 1.0F / 3, 1.0F / 3},
    };
    return samplings[smoothing];
}

/* The server would end the session over a damaged file, so a copy is decoded here to check it. */
static bool is_intact(const struct pwr_image_params *params, struct pwr_error *error)
{
    struct pwr_image *trial = pwr_image_create(params, NULL, error);
    bool decodes = trial && pwr_image_decode(trial, error);
    pwr_release(trial);
    return decodes;
}

/* Takes the reference to the data. */
static paintwire_image *create(struct pwr_image_params params, const char *name)
{
    struct pwr_error error = {0};
    params.max_pixels = pwr_default_limits.image_pixels;
    struct pwr_image *image = params.format != PWR_IMAGE_ENCODED || is_intact(&params, &error)
                                  ? pwr_image_create(&params, NULL, &error)
                                  : NULL;
    g_bytes_unref(params.data);
    if (!image)
        pwr_error_prefix(&error, "%s", name);
    return pwr_report_if_null(image, &error);
}

paintwire_image *paintwire_image_create(const void *pixels, int32_t width, int32_t height,
                                        ptrdiff_t stride, paintwire_pixel_format format)
{
    static const enum pwr_image_format formats[] = {
        [PAINTWIRE_PIXELS_RGBA] = PWR_IMAGE_RGBA_STRAIGHT,
        [PAINTWIRE_PIXELS_RGBA_PREMULTIPLIED] = PWR_IMAGE_RGBA_PREMULTIPLIED,
        [PAINTWIRE_PIXELS_ALPHA] = PWR_IMAGE_ALPHA,
    };
    PWR_REQUIRE_OR_NULL(pixels, "the pixels are NULL");
    PWR_REQUIRE_OR_NULL((unsigned)format < G_N_ELEMENTS(formats), "%d is not a valid format",
                        (int)format);
    PWR_REQUIRE_OR_NULL(
        width > 0 && height > 0 && (uint64_t)width * height <= pwr_default_limits.image_pixels,
        "the size is %d by %d, but an image has from 1 to %" G_GUINT64_FORMAT " pixels", width,
        height, pwr_default_limits.image_pixels);
    ptrdiff_t row_size = (ptrdiff_t)width * (format == PAINTWIRE_PIXELS_ALPHA ? 1 : 4);
    PWR_REQUIRE_OR_NULL(stride == 0 || stride >= row_size || stride <= -row_size,
                        "the stride is %td bytes, but a row has %td", stride, row_size);
    char *copy = g_try_malloc_n(height, row_size);
    PWR_REQUIRE_OR_NULL(copy, "there is no memory for %d by %d pixels", width, height);
    for (int32_t y = 0; y < height; y++)
        memcpy(copy + y * row_size, (const char *)pixels + y * (stride ? stride : row_size),
               row_size);
    return create((struct pwr_image_params){.format = formats[format],
                                            .width = width,
                                            .height = height,
                                            .data = g_bytes_new_take(copy, height * row_size)},
                  __func__);
}

paintwire_image *paintwire_image_decode(const void *file, size_t size)
{
    PWR_REQUIRE_OR_NULL(file, "the file is NULL");
    PWR_REQUIRE_OR_NULL(size <= pwr_default_limits.payload_bytes, "%zu bytes are too many", size);
    return create(
        (struct pwr_image_params){.format = PWR_IMAGE_ENCODED, .data = g_bytes_new(file, size)},
        __func__);
}

paintwire_image *paintwire_image_load(const char *path)
{
    PWR_REQUIRE_OR_NULL(path, "the path is NULL");
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &cause);
    struct pwr_error error = {0};
    if (!file)
        pwr_fail(&error, PWR_ERROR_NOT_FOUND, "%s", cause->message);
    else if (g_mapped_file_get_length(file) > pwr_default_limits.payload_bytes)
        pwr_fail(&error, PWR_ERROR_LIMIT, "%s is too large for an image", path);
    if (error.code)
        return pwr_report_if_null(NULL, &error);
    /* A copy, since the file may change while the image lives. */
    GBytes *data = g_bytes_new(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return create((struct pwr_image_params){.format = PWR_IMAGE_ENCODED, .data = data}, path);
}

int32_t paintwire_image_width(const paintwire_image *image)
{
    return image ? pwr_image_unwrap(image)->width : 0;
}

int32_t paintwire_image_height(const paintwire_image *image)
{
    return image ? pwr_image_unwrap(image)->height : 0;
}

void paintwire_image_release(paintwire_image *image)
{
    pwr_release(image);
}

paintwire_status paintwire_draw_image(paintwire_canvas *canvas, const paintwire_image *image,
                                      const paintwire_rect *source, double x, double y,
                                      double width, double height)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, image);
    struct pwr_image_draw draw = {
        .image = pwr_image_unwrap(image),
        .source = {0, 0, (float)paintwire_image_width(image), (float)paintwire_image_height(image)},
        .sampling = pwr_sampling_for(canvas->state.smoothing),
        .strict = source != NULL,
    };
    if (!pwr_rect_from_size(x, y, width, height, &draw.destination) ||
        (source &&
         !pwr_rect_from_size(source->x, source->y, source->width, source->height, &draw.source)))
        return PAINTWIRE_OK;
    draw.source = pwr_rect_sorted(draw.source);
    draw.destination = pwr_rect_sorted(draw.destination);
    struct pwr_op op = {.type = PWR_OP_DRAW_IMAGE_RECT, .image = draw};
    pwr_drawing_paint(canvas, PWR_STYLE_FILL, &op);
    if (draw.image->format != PWR_IMAGE_ALPHA) {
        op.paint.shader = NULL;
        op.paint.color.alpha = canvas->state.alpha;
    }
    pwr_drawing_add(canvas, &op, image);
    return PAINTWIRE_OK;
}
