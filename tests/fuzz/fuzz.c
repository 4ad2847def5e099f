#include "tests/fuzz/fuzz.h"

#include "codec/producer/producer.h"
#include "codec/protocol/recording.h"
#include "server/store/scene_file.h"
#include "server/tiles/export.h"
#include "tests/support/random_ops.h"

#define SCENE_EXTENT 64
#define LARGEST_SEED (64 << 10)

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
    g_autoptr(random_ops) scene =
        random_ops_create(&(struct random_ops_params){seed, 8, SCENE_EXTENT, RANDOM_RECORDS});
    uint32_t records[2] = {send_record(producer, scene->ops, scene->count)};
    struct pwr_image *rendered =
        pwr_producer_render_image(producer, records, 1, (struct pwr_image_window){16, 16, 0.25});
    struct pwr_animation *animation = pwr_animation_create(
        (struct pwr_point){9, 9}, &(struct pwr_record_link){.id = records[0]}, 1);
    records[1] = send_record(
        producer, OPS({.type = PWR_OP_DRAW_RECORD, .record.id = records[0]},
                      {.type = PWR_OP_DRAW_SKOTTIE, .skottie = {animation, {0, 0, 9, 9}, 0}},
                      {PWR_OP_DRAW_IMAGE, PWR_PAINT_DEFAULT, .image.image = rendered}));
    pwr_release(rendered);
    pwr_release(animation);

    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.width = layer.height = SCENE_EXTENT;
    layer.records = records;
    layer.record_count = G_N_ELEMENTS(records);
    pwr_producer_commit(producer, &(struct pwr_commit){.layer_count = 1, .layers = &layer}, error);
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

static void draw_corner(const struct pwr_session *session)
{
    struct pwr_export_params export = {.context = session->context, .scene = session->scene};
    struct pwr_error error = {0};
    if (pwr_view_of_rect(&export.view, (struct pwr_scene_rect){0, 0, 64, 64}, 0.5, &error))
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
    struct pwr_scene_file_params params = {&session->hub->settings.limits, keep_going, NULL};
    struct pwr_error error = {0};
    pwr_scene_file_write(&params, session->scene, stream, &error);
    fclose(stream);
    g_autoptr(GBytes) file = g_bytes_new_with_free_func(bytes, size, free, bytes);
    pwr_release(pwr_scene_file_read(&params, file, NULL, &error));
    if (error.code)
        g_error("an accepted scene cannot be stored and loaded: %s", error.message);
}

void fuzz_session(fuzz_producer *produce, const uint8_t *data, size_t size)
{
    struct pwr_hub_params params = {.settings = {.threads = 1,
                                                 .memory_bytes = 512 << 20,
                                                 .limits = {.payload_bytes = 1 << 24,
                                                            .hold_ms = 1,
                                                            .import_ms = 1,
                                                            .image_pixels = 1 << 20,
                                                            .record_work = 1 << 14}},
                                    .backend.kind = PWR_BACKEND_CPU};
    struct pwr_error error = {0};
    struct pwr_hub *hub = pwr_hub_create(&params, &error);
    struct pwr_budget *budget = pwr_retain(hub->budget);
    struct pwr_link *link = pwr_local_link_create(hub, "fuzz");
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    produce(link, input, &error);
    pwr_link_destroy(link);

    const struct pwr_session *session = g_hash_table_lookup(hub->sessions, "fuzz");
    if (session && session->scene) {
        draw_corner(session);
        store_and_load(session);
    }
    pwr_hub_destroy(hub);
    g_assert(budget->used == 0);
    pwr_release(budget);
}
