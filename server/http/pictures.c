#include "server/http/pictures.h"

#include "codec/image/png_writer.h"
#include "server/export/axes_picture.h"
#include "server/export/crop.h"
#include "server/export/export.h"
#include "server/session/hub.h"
#include "server/session/reclaim.h"

enum {
    THUMBNAIL_WIDTH = 480,
    THUMBNAIL_HEIGHT = 300,
    MAX_THUMBNAIL_ASPECT = 3, /* the height of a scene that shows whole, over its width */
    MAX_ZOOM = 30,
    MAX_TILE_RATIO = 4,
    MIN_PIECE_BYTES = 64 * 1024,
};

static const char content_type[] = "image/png";

struct stream {
    struct pwr_download download;
    struct pwr_exchange *exchange; /* NULL once the client has gone */
    struct pwr_export *export;
    struct pwr_error cancel_reason;

    /* A worker's during `write_row`. */
    struct pwr_axes_picture *axes; /* may be NULL */
    struct pwr_png_writer *writer;
    GByteArray *bytes;
};

static bool collect_bytes(void *context, const void *bytes, size_t size, struct pwr_error *error)
{
    struct stream *stream = context;
    (void)error;
    g_byte_array_append(stream->bytes, bytes, size);
    return true;
}

static bool write_row(void *user, int32_t y, const uint32_t *pixels, struct pwr_error *error)
{
    struct stream *stream = user;
    (void)y;
    return pwr_axes_picture_add_row(stream->axes, stream->writer, pixels, error);
}

static GBytes *take_bytes(struct stream *stream)
{
    size_t size;
    uint8_t *data = g_byte_array_steal(stream->bytes, &size);
    return g_bytes_new_take(data, size);
}

/* Holds the export until the client has taken what there is. */
static bool send_piece(void *user, int32_t rows_so_far)
{
    struct stream *stream = user;
    (void)rows_so_far;
    if (stream->bytes->len < MIN_PIECE_BYTES)
        return true;
    g_autoptr(GBytes) piece = take_bytes(stream);
    pwr_exchange_stream(stream->exchange, content_type, piece, false);
    return false;
}

static void resume(void *user)
{
    struct stream *stream = user;
    pwr_export_resume(stream->export);
}

static void cancel(struct pwr_download *download, const struct pwr_error *reason)
{
    struct stream *stream = (struct stream *)download;
    if (stream->cancel_reason.code)
        return;
    stream->cancel_reason = *reason;
    pwr_export_cancel(stream->export);
}

static void abandon(void *user)
{
    struct stream *stream = user;
    stream->exchange = NULL;
    cancel(&stream->download, &(struct pwr_error){.code = PWR_ERROR_SYSTEM});
}

static void finish(void *user, const struct pwr_error *error)
{
    struct stream *stream = user;
    struct pwr_exchange *exchange = stream->exchange;
    g_autoptr(GBytes) rest = take_bytes(stream);
    if (exchange && error)
        pwr_exchange_reply_error(exchange,
                                 stream->cancel_reason.code ? &stream->cancel_reason : error);
    else if (exchange && exchange->status)
        pwr_exchange_stream(exchange, content_type, rest, true);
    else if (exchange)
        pwr_exchange_reply(exchange, HTTP_STATUS_OK, content_type, rest);

    pwr_download_end(&stream->download);
    pwr_axes_picture_destroy(stream->axes);
    pwr_png_writer_destroy(stream->writer);
    g_byte_array_unref(stream->bytes);
    g_free(stream);
}

static bool start(struct pwr_exchange *exchange, struct pwr_session *session,
                  const struct pwr_view *view, bool with_axes, struct pwr_error *error)
{
    const struct pwr_scene *scene = session->scene;
    struct pwr_axes_picture *axes =
        with_axes ? pwr_axes_picture_create(view, scene, pwr_scene_background(scene), error) : NULL;
    if (with_axes && !axes)
        return false;
    struct pwr_picture_size size = pwr_axes_picture_size(axes, view);
    struct stream *stream = g_new(struct stream, 1);
    *stream = (struct stream){.download = {.session_budget = session->budget,
                                           .scene = session->scene,
                                           .break_off = cancel},
                              .exchange = exchange};
    if (!pwr_download_begin(&stream->download, session->hub,
                            pwr_export_bytes(session->context.engine, view) + size.bytes, error)) {
        pwr_axes_picture_destroy(axes);
        g_free(stream);
        return false;
    }
    stream->axes = axes;
    stream->bytes = g_byte_array_new();
    stream->writer = pwr_png_writer_create(
        &(struct pwr_png_writer_params){size.width, size.height, collect_bytes, stream});
    stream->export = pwr_export_start(&(struct pwr_export_params){
        .context = pwr_session_context(session, session->picture_lane),
        .scene = session->scene,
        .view = *view,
        .write_row = write_row,
        .wrote = send_piece,
        .done = finish,
        .user = stream,
    });
    exchange->drained = resume;
    exchange->abandoned = abandon;
    exchange->user = stream;
    return true;
}

static bool view_image(const struct pwr_exchange *exchange, const struct pwr_scene *scene,
                       struct pwr_view *view, bool *with_axes, struct pwr_error *error)
{
    g_autofree char *axes = pwr_exchange_parameter(exchange, "axes");
    *with_axes = g_strcmp0(axes, "1") == 0;
    if (axes && !*with_axes && !g_str_equal(axes, "0"))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "axes must be 1 or 0, not '%s'", axes);
    g_autofree char *scale = pwr_exchange_parameter(exchange, "scale");
    g_autofree char *rect = pwr_exchange_parameter(exchange, "rect");
    g_autofree char *ratio = pwr_exchange_parameter(exchange, "pixel-ratio");
    struct pwr_crop_text text = {.scale = scale, .pixel_ratio = ratio, .rect = rect};
    struct pwr_crop crop;
    return pwr_crop_parse(&crop, &text, error) && pwr_crop_view(&crop, scene, view, error);
}

/* The whole scene. A long page would be a sliver, so of that it is the width and the top. */
static struct pwr_view view_thumbnail(const struct pwr_scene *scene, double max_scale)
{
    double scale = THUMBNAIL_WIDTH / MAX(scene->width, THUMBNAIL_WIDTH);
    if (scene->height <= MAX_THUMBNAIL_ASPECT * scene->width)
        scale = MIN(scale, THUMBNAIL_HEIGHT / MAX(scene->height, THUMBNAIL_HEIGHT));
    if (max_scale > 0)
        scale = MIN(scale, max_scale);
    return (struct pwr_view){
        .scale = scale,
        .width = (int32_t)CLAMP(round(scene->width * scale), 1, THUMBNAIL_WIDTH),
        .height = (int32_t)CLAMP(round(scene->height * scale), 1, THUMBNAIL_HEIGHT),
    };
}

int pwr_native_zoom(double width, double height)
{
    int zoom = 0;
    while (ldexp(PWR_TILE_SIZE, zoom) < MAX(width, height))
        zoom++;
    return zoom;
}

/* Cuts an ending such as "@2x" from `row`, and returns its number. */
static int take_pixel_ratio(char *row)
{
    char *ending = strchr(row, '@');
    if (!ending || ending[1] < '1' || ending[1] > '0' + MAX_TILE_RATIO ||
        strcmp(ending + 2, "x") != 0)
        return 1;
    *ending = '\0';
    return ending[1] - '0';
}

/* `address` is "{z}/{x}/{y}.png" or "{z}/{x}/{y}@2x.png". */
static bool view_tile(const char *address, const struct pwr_scene *scene, struct pwr_view *view,
                      struct pwr_error *error)
{
    g_auto(GStrv) parts = g_strsplit_set(address, "/.", 0);
    guint64 zoom;
    guint64 column;
    guint64 row;
    int ratio = g_strv_length(parts) == 4 ? take_pixel_ratio(parts[2]) : 0;
    if (ratio == 0 || !g_str_has_suffix(address, ".png") ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, MAX_ZOOM, &zoom, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 10, 0, (1U << zoom) - 1, &column, NULL) ||
        !g_ascii_string_to_unsigned(parts[2], 10, 0, (1U << zoom) - 1, &row, NULL))
        return pwr_fail(error, PWR_ERROR_NOT_FOUND,
                        "a tile is tiles/Z/X/Y.png, with Z up to %d, and X and Y below 2^Z",
                        MAX_ZOOM);
    int32_t side = ratio * PWR_TILE_SIZE;
    if (ldexp(side, (int)zoom) > PWR_VIEW_MAX_OFFSET)
        return pwr_fail(error, PWR_ERROR_NOT_FOUND, "Z is too deep for a tile at @%dx", ratio);
    *view = (struct pwr_view){
        .scale = ldexp(ratio, (int)zoom - pwr_native_zoom(scene->width, scene->height)),
        .pixel_ratio = ratio,
        .left = (int64_t)column * side,
        .top = (int64_t)row * side,
        .width = side,
        .height = side,
    };
    return true;
}

static bool choose_layers(const struct pwr_exchange *exchange, const struct pwr_scene *scene,
                          struct pwr_view *view, struct pwr_error *error)
{
    g_autofree char *hide = pwr_exchange_parameter(exchange, "hide");
    g_autofree char *show = pwr_exchange_parameter(exchange, "show");
    view->choices = pwr_layer_choices_parse(hide, show, scene, error);
    return view->choices != NULL;
}

static bool revalidate(struct pwr_exchange *exchange, const struct pwr_session *session)
{
    g_autofree char *version = g_strdup_printf("%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x",
                                               session->epoch, (uint64_t)session->commits);
    return pwr_exchange_revalidate(exchange, version);
}

bool pwr_pictures_answer(struct pwr_exchange *exchange, struct pwr_session *session,
                         const char *route)
{
    struct pwr_error error = {0};
    struct pwr_view view = {0};
    bool with_axes = false;
    bool viewed = true;
    if (g_str_equal(route, "image.png"))
        viewed = view_image(exchange, session->scene, &view, &with_axes, &error);
    else if (g_str_equal(route, "thumbnail.png"))
        view = view_thumbnail(session->scene, exchange->grant.max_scale);
    else if (g_str_has_prefix(route, "tiles/"))
        viewed = view_tile(route + strlen("tiles/"), session->scene, &view, &error);
    else
        return false;

    if (!g_str_equal(route, "thumbnail.png"))
        viewed = viewed && pwr_grant_check_export(&exchange->grant, &error);
    viewed = viewed && pwr_grant_check_scale(&exchange->grant, pwr_view_scale(&view), &error);
    if (viewed && revalidate(exchange, session))
        return true;
    viewed = viewed && choose_layers(exchange, session->scene, &view, &error);
    if (viewed && exchange->headers_only) {
        g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
        pwr_exchange_stream(exchange, content_type, nothing, true);
    } else if (!viewed || !start(exchange, session, &view, with_axes, &error)) {
        pwr_exchange_reply_error(exchange, &error);
    }
    pwr_release(view.choices);
    return true;
}
