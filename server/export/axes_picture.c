#include "server/export/axes_picture.h"

#include <string.h>

#include "codec/scene/blend.h"
#include "raster/raster.h"
#include "server/export/axes_record.h"

enum {
    MAX_EXTENT = 16384, /* of the view, which bounds the ticks and the work of the last row */
    BAND_ROWS = 64,     /* of the margins, drawn at a time */
    CACHE_BYTES = 1 << 20,
};

struct pwr_axes_picture {
    struct pwr_axes_frame frame;
    struct pwr_axes_margins margins;
    int32_t next_row;

    /* From the first row on. The margins are small, so they are drawn natively, on this thread. */
    const struct pwr_record *record;
    struct pwr_backend *backend;
    struct pwr_rasterizer *rasterizer;
    struct pwr_raster_cache *cache;
    struct pwr_buffer *tile;
    uint32_t *band; /* BAND_ROWS whole rows */
};

/* Narrows `axis` to the part between two fractions of it, which may lie beyond its ends. */
static bool narrow(struct pwr_axis *axis, double from, double to, struct pwr_error *error)
{
    struct pwr_axis whole = *axis;
    if (!axis->present)
        return true;
    axis->start = pwr_axis_value_at(&whole, from);
    axis->end = pwr_axis_value_at(&whole, to);
    const char *fault = pwr_axis_find_fault(axis);
    return !fault || pwr_fail(error, PWR_ERROR_MALFORMED,
                              "an axis of the picture would run from %g to %g, but %s", axis->start,
                              axis->end, fault);
}

static bool find_shown_axes(struct pwr_axes *axes, const struct pwr_view *view,
                            const struct pwr_scene *scene, struct pwr_error *error)
{
    if (!scene->axes.present)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "the scene has no axes to draw");
    if (MAX(view->width, view->height) > MAX_EXTENT)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "a plot of %d by %d pixels is over the limit of %d on a side, with axes",
                        view->width, view->height, MAX_EXTENT);
    struct pwr_scale scale = pwr_view_scale(view);
    *axes = scene->axes;
    struct pwr_axes_box box = axes->frame;
    if (box.width == 0)
        box = (struct pwr_axes_box){0, 0, scene->width, scene->height};
    double left = (double)view->left - scale.x * box.x;
    double top = (double)view->top - scale.y * box.y;
    double width = scale.x * box.width;
    double height = scale.y * box.height;
    return narrow(&axes->x, left / width, (left + view->width) / width, error) &&
           narrow(&axes->y, 1 - (top + view->height) / height, 1 - top / height, error);
}

struct pwr_axes_picture *pwr_axes_picture_create(const struct pwr_view *view,
                                                 const struct pwr_scene *scene, uint32_t background,
                                                 struct pwr_error *error)
{
    struct pwr_axes_frame frame = {.pixel_ratio = pwr_view_scale(view).pixel_ratio,
                                   .background = background};
    if (!find_shown_axes(&frame.axes, view, scene, error))
        return NULL;
    struct pwr_axes_margins margins = pwr_axes_margins(&frame.axes, frame.pixel_ratio);
    frame.width = margins.left + view->width;
    frame.height = view->height + margins.bottom;
    struct pwr_axes_picture *picture = g_new(struct pwr_axes_picture, 1);
    *picture = (struct pwr_axes_picture){.frame = frame, .margins = margins};
    return picture;
}

void pwr_axes_picture_destroy(struct pwr_axes_picture *picture)
{
    if (!picture)
        return;
    g_clear_pointer(&picture->rasterizer, pwr_rasterizer_destroy);
    g_clear_pointer(&picture->backend, pwr_backend_destroy);
    pwr_release(picture->record);
    pwr_release(picture->cache);
    pwr_release(picture->tile);
    g_free(picture->band);
    g_free(picture);
}

struct pwr_picture_size pwr_axes_picture_size(const struct pwr_axes_picture *picture,
                                              const struct pwr_view *view)
{
    if (!picture)
        return (struct pwr_picture_size){view->width, view->height, 0};
    size_t band = sizeof *picture->band * BAND_ROWS * picture->frame.width;
    return (struct pwr_picture_size){picture->frame.width, picture->frame.height,
                                     band + PWR_TILE_BYTES + 2 * (size_t)CACHE_BYTES};
}

static bool begin(struct pwr_axes_picture *picture, struct pwr_error *error)
{
    picture->record = pwr_axes_record_create(&picture->frame, error);
    if (picture->record)
        picture->backend =
            pwr_backend_create(&(struct pwr_backend_params){.kind = PWR_BACKEND_CPU}, error);
    if (!picture->backend)
        return false;
    picture->rasterizer = pwr_rasterizer_create(picture->backend);
    picture->cache =
        pwr_raster_cache_create(&(struct pwr_raster_cache_params){CACHE_BYTES, CACHE_BYTES, NULL});
    picture->tile = pwr_buffer_create(PWR_TILE_BYTES);
    picture->band = g_new0(uint32_t, (size_t)BAND_ROWS * picture->frame.width);
    return true;
}

static void keep_result(void *user, const struct pwr_tile_result *result)
{
    *(struct pwr_tile_result *)user = *result;
}

/* Draws the band's part of one tile, which starts at `left`. */
static void draw_tile(struct pwr_axes_picture *picture, int32_t left)
{
    int32_t top = picture->next_row % PWR_TILE_SIZE;
    int32_t width = MIN(picture->frame.width - left, PWR_TILE_SIZE);
    struct pwr_tile_result result = {0};
    pwr_raster_tile(picture->rasterizer,
                    &(struct pwr_tile_params){.records = &picture->record,
                                              .record_count = 1,
                                              .cache = picture->cache,
                                              .scale = pwr_scale_uniform(1),
                                              .column = left / PWR_TILE_SIZE,
                                              .row = picture->next_row / PWR_TILE_SIZE,
                                              .area = {0, top, width, top + BAND_ROWS},
                                              .pixels = picture->tile,
                                              .done = keep_result,
                                              .user = &result});
    for (int32_t y = 0; y < BAND_ROWS; y++) {
        uint32_t *row = picture->band + (size_t)y * picture->frame.width + left;
        if (result.status == PWR_TILE_DRAWN)
            memcpy(row, picture->tile->words + (size_t)(top + y) * PWR_TILE_SIZE,
                   width * sizeof *row);
        else
            pwr_row_fill(row, width, result.color);
    }
}

/* The next row, with what the margins have in it. */
static uint32_t *take_row(struct pwr_axes_picture *picture)
{
    const struct pwr_axes_frame *frame = &picture->frame;
    int32_t y = picture->next_row % BAND_ROWS;
    bool reaches_bottom = picture->next_row + BAND_ROWS > frame->height - picture->margins.bottom;
    int32_t width = reaches_bottom ? frame->width : picture->margins.left;
    for (int32_t left = 0; y == 0 && left < width; left += PWR_TILE_SIZE)
        draw_tile(picture, left);
    picture->next_row++;
    return picture->band + (size_t)y * frame->width;
}

bool pwr_axes_picture_add_row(struct pwr_axes_picture *picture, struct pwr_png_writer *writer,
                              const uint32_t *pixels, struct pwr_error *error)
{
    if (!picture)
        return pwr_png_writer_add_rows(writer, pixels, 0, 1, error);
    if (!picture->band && !begin(picture, error))
        return false;
    const struct pwr_axes_frame *frame = &picture->frame;
    uint32_t *row = take_row(picture);
    uint32_t *plot = row + picture->margins.left;
    size_t width = frame->width - picture->margins.left;
    /* The margins are opaque, and their text would not suit every colour behind the plot. */
    memcpy(plot, pixels, width * sizeof *plot);
    pwr_row_over_color(plot, width, PWR_AXES_PAPER, 255);
    bool written = pwr_png_writer_add_rows(writer, row, 0, 1, error);
    while (written && picture->next_row >= frame->height - picture->margins.bottom &&
           picture->next_row < frame->height)
        written = pwr_png_writer_add_rows(writer, take_row(picture), 0, 1, error);
    return written;
}
