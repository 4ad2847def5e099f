#include "tests/fuzz/fuzz.h"

#include "client/producer/producer.h"
#include "codec/protocol/recording.h"
#include "server/export/export.h"
#include "server/storage/scene_file.h"
#include "tests/fuzz/mutate.h"
#include "tests/support/codec/random_ops.h"
#include "tests/support/scenes.h"

#define SCENE_EXTENT 64
#define LARGEST_SEED (64 << 10)

void fuzz_take_seed(GBytes *bytes)
{
    fuzz_add_seed(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_bytes_unref(bytes);
}

void fuzz_add_seed_files(const char *path, const char *ending)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_autofree char *bytes = NULL;
        size_t size;
        if (g_str_has_suffix(name, ending) && g_file_get_contents(file, &bytes, &size, NULL) &&
            size <= LARGEST_SEED)
            fuzz_add_seed(bytes, size);
    }
}

static uint32_t send_record(struct pwr_producer *producer, const struct pwr_op *ops, size_t count)
{
    uint32_t record = pwr_producer_begin_record(producer);
    for (size_t i = 0; i < count; i++)
        pwr_producer_write(producer, record, &ops[i]);
    pwr_producer_end_record(producer, record);
    return record;
}

static void send_scene(struct pwr_producer *producer, uint32_t seed, struct pwr_error *error)
{
    g_autoptr(random_ops) scene = random_ops_create(
        &(struct random_ops_params){seed, 1 + seed % 8, SCENE_EXTENT, RANDOM_RECORDS});
    uint32_t records[2] = {send_record(producer, scene->ops, scene->count)};
    /* Even seeds are like stored scenes: they render no image, and do not finish. */
    struct pwr_image *image =
        seed % 2 ? pwr_producer_render_image(producer, records, 1,
                                             (struct pwr_image_window){16, 16, 0.25})
                 : test_png(3, 3, RED, false);
    struct pwr_animation *animation = pwr_animation_create(
        (struct pwr_point){9, 9}, &(struct pwr_record_link){.id = records[0]}, 1);
    records[1] = send_record(
        producer, OPS({.type = PWR_OP_DRAW_RECORD, .record.id = records[0]},
                      {.type = PWR_OP_DRAW_SKOTTIE, .skottie = {animation, {0, 0, 9, 9}, 0}},
                      {PWR_OP_DRAW_IMAGE, PWR_PAINT_DEFAULT, .image.image = image}));
    pwr_release(image);
    pwr_release(animation);

    struct pwr_commit_layer layers[2];
    for (uint32_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        layers[i] = PWR_COMMIT_LAYER_DEFAULT;
        layers[i].id = i;
        layers[i].width = layers[i].height = SCENE_EXTENT;
        layers[i].records = records;
        layers[i].record_count = 1;
    }
    pwr_producer_commit(producer, &(struct pwr_commit){1 + seed / 2 % 2, layers, .sync_point = 1},
                        error);
    if (seed % 3 == 0)
        layers[0].records++;
    else
        layers[0].record_count++;
    pwr_producer_commit(producer, &(struct pwr_commit){1 + seed / 2 % 2, layers, .sync_point = 2},
                        error);
    pwr_producer_delete_record(producer, records[0]);
    pwr_producer_clear_paint_cache(producer);
    if (seed % 2)
        pwr_producer_finish(producer, error);
}

GBytes *fuzz_make_recording(uint32_t seed)
{
    char *bytes;
    size_t size;
    FILE *file = open_memstream(&bytes, &size);
    struct pwr_error error = {0};
    struct pwr_link *recorder = pwr_recorder_create(file);
    struct pwr_producer *producer =
        pwr_producer_create(&(struct pwr_producer_params){.link = recorder}, &error);
    send_scene(producer, seed, &error);
    pwr_producer_destroy(producer);
    pwr_recorder_end(recorder, &error);
    pwr_link_destroy(recorder);
    if (fclose(file) != 0 || error.code != PWR_OK)
        g_error("cannot record a seed: %s", error.message);
    return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

GByteArray *fuzz_list_envelopes(GBytes *recording)
{
    struct pwr_recording *opened = pwr_recording_open(recording, &(struct pwr_error){0});
    if (!opened)
        return NULL;
    GByteArray *list = g_byte_array_new();
    for (size_t i = 0; i < pwr_recording_length(opened); i++) {
        g_autoptr(GBytes) envelope = pwr_recording_envelope(opened, i, &(uint64_t){0});
        envelope_list_append(list, envelope);
    }
    pwr_recording_close(opened);
    return list;
}

static void draw_corner(const struct pwr_session *session, const struct pwr_scene *scene)
{
    struct pwr_export_params export = {.context = session->context, .scene = scene};
    struct pwr_error error = {0};
    if (pwr_view_of_rect(&export.view, (struct pwr_scene_rect){0, 0, 64, 64},
                         pwr_scale_uniform(0.5), &error))
        pwr_export_run(&export, &error);
}

static bool keep_going(G_GNUC_UNUSED void *user, G_GNUC_UNUSED struct pwr_error *error)
{
    return true;
}

static void store_and_load(const struct pwr_session *session)
{
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    struct pwr_scene_file_params params = {&pwr_hub_settings(session->hub)->limits, keep_going,
                                           NULL};
    struct pwr_error error = {0};
    pwr_scene_file_write(&params, session->scene, stream, &error);
    fclose(stream);
    g_autoptr(GBytes) file = g_bytes_new_with_free_func(bytes, size, free, bytes);
    pwr_release(pwr_scene_file_read(&params, file, NULL, &error));
    if (error.code)
        g_error("an accepted scene cannot be stored and loaded: %s", error.message);
}

void fuzz_load(struct pwr_hub *hub, GBytes *file, struct pwr_error *error)
{
    struct pwr_session *session = pwr_session_open(hub, FUZZ_SESSION);
    struct pwr_scene_file_params params = {&pwr_hub_settings(hub)->limits, keep_going, NULL};
    const struct pwr_scene *scene = pwr_scene_file_read(&params, file, session->budget, error);
    if (scene)
        draw_corner(session, scene);
    pwr_release(scene);
    pwr_session_leave(session);
}

void fuzz_session(fuzz_client *talk, const uint8_t *data, size_t size)
{
    struct pwr_hub_params params = {.settings = {.threads = PWR_NO_WORKERS,
                                                 .memory_bytes = 512 << 20,
                                                 .limits = {.payload_bytes = 1 << 24,
                                                            .transfer_cache_bytes = 1 << 10,
                                                            .hold_ms = 1,
                                                            .import_ms = 1,
                                                            .image_pixels = 1 << 20,
                                                            .record_work = 1 << 14}},
                                    .backend.kind = PWR_BACKEND_CPU};
    struct pwr_error error = {0};
    struct pwr_hub *hub = pwr_hub_create(&params, &error);
    struct pwr_budget *budget = pwr_retain(pwr_hub_budget(hub));
    struct pwr_link *link = pwr_local_link_create(hub, FUZZ_SESSION);
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    talk(hub, link, input, &error);
    pwr_link_destroy(link);

    const struct pwr_session *session = pwr_hub_find_session(hub, FUZZ_SESSION);
    if (session && session->scene) {
        draw_corner(session, session->scene);
        store_and_load(session);
    }
    pwr_hub_destroy(hub);
    g_assert(budget->used == 0);
    pwr_release(budget);
}
