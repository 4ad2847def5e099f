#include "raster/self_check.h"

#include "codec/tile/tile.h"
#include "raster/check_scene.h"
#include "raster/cpu/cpu.h"
#include "raster/raster.h"

enum {
    TOLERANCE = 2, /* in levels, as between the back ends everywhere */
    CACHE_BYTES = 16 << 20,
    TIMED_TILES = 40,
};

struct tile {
    GAsyncQueue *finished;
    struct pwr_buffer *pixels;
    struct pwr_tile_body body;
    struct pwr_tile_result result;
};

struct drawing {
    const struct pwr_record *scene;
    struct pwr_rasterizer *rasterizer;
    struct pwr_raster_cache *cache;
    struct pwr_tile_encoder *encoder;
    GAsyncQueue *finished; /* of struct tile */
};

static struct drawing begin_drawing(struct pwr_backend *backend)
{
    return (struct drawing){
        pwr_check_scene_create(), pwr_rasterizer_create(backend),
        pwr_raster_cache_create(&(struct pwr_raster_cache_params){CACHE_BYTES, CACHE_BYTES, NULL}),
        pwr_tile_encoder_create(), g_async_queue_new()};
}

static void end_drawing(const struct drawing *drawing)
{
    g_async_queue_unref(drawing->finished);
    pwr_tile_encoder_destroy(drawing->encoder);
    pwr_release(drawing->cache);
    pwr_rasterizer_destroy(drawing->rasterizer);
    pwr_release(drawing->scene);
}

static void tile_done(void *user, const struct pwr_tile_result *result)
{
    struct tile *tile = user;
    tile->result = *result;
    g_async_queue_push(tile->finished, tile);
}

static void start_tile(const struct drawing *drawing, int32_t column, bool encoded)
{
    struct tile *tile = g_new(struct tile, 1);
    *tile = (struct tile){drawing->finished, pwr_buffer_create(PWR_TILE_BYTES),
                          .body = {.width = PWR_TILE_SIZE, .height = PWR_TILE_SIZE}};
    pwr_raster_tile(drawing->rasterizer,
                    &(struct pwr_tile_params){.records = &drawing->scene,
                                              .record_count = 1,
                                              .cache = drawing->cache,
                                              .scale = pwr_scale_uniform(1),
                                              .column = column,
                                              .area = {0, 0, PWR_TILE_SIZE, PWR_TILE_SIZE},
                                              .pixels = tile->pixels,
                                              .body = encoded ? &tile->body : NULL,
                                              .done = tile_done,
                                              .user = tile});
}

/* Waits for the next tile, and returns its exact form, or NULL if it was said to be solid. */
static struct pwr_encoding *encode_next_tile(const struct drawing *drawing)
{
    struct tile *tile = g_async_queue_pop(drawing->finished);
    struct pwr_tile_source source = {
        {tile->pixels->words, PWR_TILE_SIZE, PWR_TILE_SIZE, PWR_TILE_SIZE},
        .body = tile->body.bytes ? &tile->body : NULL};
    struct pwr_encoding *encoding = tile->result.status == PWR_TILE_SOLID
                                        ? NULL
                                        : pwr_tile_encode(drawing->encoder, &source, 0);
    pwr_tile_body_finish(&tile->body);
    pwr_release(tile->pixels);
    g_free(tile);
    return encoding;
}

/* Gives the pixels that a viewer would decode. */
static bool draw_tile(const struct drawing *drawing, int32_t column, bool encoded, uint32_t *pixels,
                      struct pwr_error *error)
{
    start_tile(drawing, column, encoded);
    struct pwr_encoding *encoding = encode_next_tile(drawing);
    if (!encoding)
        return pwr_fail(error, PWR_ERROR_SYSTEM, "it drew a test scene in one colour");
    struct pwr_tile_decoder *decoder = pwr_tile_decoder_create();
    size_t size;
    const uint8_t *data = g_bytes_get_data(encoding->data, &size);
    bool decoded = pwr_tile_decode(decoder, data, size, (struct pwr_tile_references){0},
                                   &(struct pwr_tile_view){pixels, .stride = PWR_TILE_SIZE},
                                   &(struct pwr_error){0});
    pwr_tile_decoder_destroy(decoder);
    pwr_release(encoding);
    return decoded || pwr_fail(error, PWR_ERROR_SYSTEM, "it encoded a test scene wrongly");
}

static bool compare(const uint8_t *actual, const uint8_t *expected, struct pwr_error *error)
{
    int worst = 0;
    for (size_t i = 0; i < PWR_TILE_BYTES; i++)
        worst = MAX(worst, abs(actual[i] - expected[i]));
    return worst <= TOLERANCE || pwr_fail(error, PWR_ERROR_SYSTEM,
                                          "it drew a test scene wrongly, by up to %d/255", worst);
}

bool pwr_self_check(struct pwr_backend *backend, struct pwr_error *error)
{
    struct pwr_backend *native = pwr_cpu_backend_create(NULL, error);
    struct drawing reference = begin_drawing(native);
    struct drawing tested = begin_drawing(backend);
    void *expected = g_malloc0(PWR_TILE_BYTES);
    void *actual = g_malloc0(PWR_TILE_BYTES);
    bool right = true;
    for (int32_t i = 0; right && i < 2 * PWR_CHECK_TILES; i++)
        right = draw_tile(&reference, i / 2, false, expected, error) &&
                draw_tile(&tested, i / 2, i % 2, actual, error) && compare(actual, expected, error);
    g_free(actual);
    g_free(expected);
    end_drawing(&tested);
    end_drawing(&reference);
    pwr_backend_destroy(native);
    return right;
}

/* Each tile is prepared afresh, as in a first view. */
static double time_view(const struct drawing *drawing, int ahead)
{
    int64_t start = g_get_monotonic_time();
    for (int i = 0; i < TIMED_TILES + ahead; i++) {
        pwr_object_cache_clear(drawing->cache->geometry);
        if (i < TIMED_TILES)
            start_tile(drawing, 0, true);
        if (i >= ahead)
            pwr_release(encode_next_tile(drawing));
    }
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

double pwr_self_check_time(struct pwr_backend *backend)
{
    struct drawing drawing = begin_drawing(backend);
    int ahead = MIN(pwr_backend_tiles_in_flight(backend), TIMED_TILES);
    /* An idle GPU runs at a fraction of its speed, and batches start small. */
    double seconds = time_view(&drawing, ahead);
    seconds = fmin(seconds, time_view(&drawing, ahead));
    end_drawing(&drawing);
    return seconds;
}
