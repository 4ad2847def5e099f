#include "client/viewer/snapshot.h"

#include "client/viewer/display.h"
#include "codec/protocol/message.h"
#include "codec/tile/size.h"

enum {
    BAND_CELLS = 256, /* over all layers, unless one row of cells has more */
    WINDOW_BYTES = 4 << 20,
    STRIP_PIXELS = 1 << 17, /* composited at a time, to stay in cache */
};

struct pwr_snapshot {
    struct pwr_snapshot_params params;
    struct pwr_scene_rect rect;
    struct pwr_display *display;

    struct pwr_view picture; /* without area until the scene's layout is known */
    struct pwr_view band;
    uint32_t sequence; /* of the band's viewport */
    uint32_t asked;    /* the last sequence sent */
    bool done;

    Pwr__ViewRequest request;
    Pwr__ViewerSettings settings;
    Pwr__Viewport viewport;
    Pwr__Window window;
};

struct pwr_snapshot *pwr_snapshot_create(const struct pwr_snapshot_params *params)
{
    struct pwr_snapshot *snapshot = g_new0(struct pwr_snapshot, 1);
    snapshot->params = *params;
    if (params->rect) {
        snapshot->rect = *params->rect;
        snapshot->params.rect = &snapshot->rect;
    }
    snapshot->display = pwr_display_create();
    snapshot->band.scale = params->scale.x;
    snapshot->sequence = 1;

    snapshot->settings = (Pwr__ViewerSettings)PWR_MESSAGE(
        viewer_settings, .snapshot = true, .lossless = params->lossless, .tile_limit = BAND_CELLS,
        .window_bytes = WINDOW_BYTES);
    return snapshot;
}

void pwr_snapshot_destroy(struct pwr_snapshot *snapshot)
{
    if (!snapshot)
        return;
    pwr_display_destroy(snapshot->display);
    pwr_release(snapshot->picture.choices);
    g_free(snapshot);
}

const Pwr__ViewRequest *pwr_snapshot_request(struct pwr_snapshot *snapshot)
{
    Pwr__ViewRequest *request = &snapshot->request;
    pwr__view_request__init(request);
    request->acknowledged = pwr_display_status(snapshot->display).sequence;
    if (snapshot->asked != snapshot->sequence) {
        if (snapshot->asked <= 1) /* the layers to hide are known after the first answer */
            request->settings = &snapshot->settings;
        snapshot->asked = snapshot->sequence;
        snapshot->viewport = pwr_viewport_of_view(&snapshot->band, snapshot->sequence);
        struct pwr_irect window = pwr_view_window_bounds(&snapshot->band);
        snapshot->window = (Pwr__Window)PWR_MESSAGE(
            window, window.left, window.top, snapshot->picture.width, snapshot->picture.height);
        snapshot->viewport.window = snapshot->picture.width ? &snapshot->window : NULL;
        request->viewport = &snapshot->viewport;
    }
    return request;
}

static bool begin(struct pwr_snapshot *snapshot, const struct pwr_scene *scene,
                  struct pwr_error *error)
{
    const struct pwr_snapshot_params *params = &snapshot->params;
    struct pwr_scene_rect whole = {0, 0, scene->width, scene->height};
    if (!pwr_view_of_rect(&snapshot->picture, params->rect ? *params->rect : whole, params->scale,
                          error))
        return false;
    snapshot->picture.choices = pwr_layer_choices_parse(params->hide, params->show, scene, error);
    if (!snapshot->picture.choices)
        return false;
    pwr_layer_choices_describe(snapshot->picture.choices, &snapshot->settings);
    snapshot->band = snapshot->picture;
    snapshot->band.height = 0;
    struct pwr_snapshot_subject subject = {&snapshot->picture, scene,
                                           pwr_display_status(snapshot->display).background};
    return params->begin(params->user, &subject, error);
}

static bool write_band(struct pwr_snapshot *snapshot, struct pwr_error *error)
{
    const struct pwr_snapshot_params *params = &snapshot->params;
    struct pwr_view strip = snapshot->band;
    int64_t end = strip.top + strip.height;
    int32_t rows = MAX(STRIP_PIXELS / strip.width, 1);
    uint32_t *pixels = g_new(uint32_t, (size_t)rows * strip.width);
    bool written = true;
    for (; strip.top < end && written; strip.top += rows) {
        strip.height = (int32_t)MIN(rows, end - strip.top);
        pwr_display_draw(snapshot->display, &strip, pixels);
        for (int32_t y = 0; y < strip.height && written; y++)
            written =
                params->write_row(params->user, (int32_t)(strip.top - snapshot->picture.top) + y,
                                  pixels + (size_t)y * strip.width, error);
    }
    g_free(pixels);
    return written;
}

static int64_t count_cells(const struct pwr_view *view, const struct pwr_scene *scene)
{
    int64_t count = 0;
    for (size_t i = 0; i < scene->layer_count; i++) {
        struct pwr_placement placement = pwr_view_place(view, scene, &scene->layers[i]);
        struct pwr_irect cells =
            pwr_placement_cells(&placement, (struct pwr_irect){0, 0, view->width, view->height});
        count += (int64_t)(cells.right - cells.left) * (cells.bottom - cells.top);
    }
    return count;
}

static void next_band(struct pwr_snapshot *snapshot, const struct pwr_scene *scene)
{
    struct pwr_view *band = &snapshot->band;
    band->top += band->height;
    int64_t rest = snapshot->picture.top + snapshot->picture.height - band->top;
    snapshot->done = rest == 0;
    if (snapshot->done)
        return;
    int32_t rows = MAX(BAND_CELLS / (band->width / PWR_TILE_SIZE + 1), 1);
    do {
        band->height = (int32_t)MIN((int64_t)rows * PWR_TILE_SIZE, rest);
        rows /= 2;
    } while (rows > 0 && count_cells(band, scene) > BAND_CELLS);
    snapshot->sequence++;
}

bool pwr_snapshot_apply(struct pwr_snapshot *snapshot, const Pwr__ViewUpdate *update,
                        struct pwr_error *error)
{
    if (!pwr_display_apply(snapshot->display, update, error))
        return false;
    struct pwr_display_status status = pwr_display_status(snapshot->display);
    if (snapshot->done || !status.scene || !status.complete ||
        status.viewport != snapshot->sequence)
        return true;
    if (!(snapshot->picture.width == 0 ? begin(snapshot, status.scene, error)
                                       : write_band(snapshot, error)))
        return false;
    next_band(snapshot, status.scene);
    return true;
}

bool pwr_snapshot_is_done(const struct pwr_snapshot *snapshot)
{
    return snapshot->done;
}
