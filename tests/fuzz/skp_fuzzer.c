/* A Skia picture, imported into a session and drawn. */
#include "codec/producer/producer.h"
#include "codec/skp/picture.h"
#include "tests/fuzz/fuzz.h"

/* Where the feature tests of `./dev test` leave the pictures that Skia recorded for them. */
#define PICTURE_FOLDER "build/features"
#define LARGEST_SEED (64 << 10)

void fuzz_make_seeds(void)
{
    g_autoptr(GDir) folder = g_dir_open(PICTURE_FOLDER, 0, NULL);
    if (!folder)
        g_printerr("There are no seeds in " PICTURE_FOLDER ": run ./dev test first\n");
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(PICTURE_FOLDER, name, NULL);
        g_autofree char *bytes = NULL;
        size_t size;
        if (g_str_has_suffix(name, ".skp") && g_file_get_contents(path, &bytes, &size, NULL) &&
            size <= LARGEST_SEED)
            fuzz_add_seed(bytes, size);
    }
}

static void import(struct pwr_link *link, GBytes *file, struct pwr_error *error)
{
    struct pwr_producer *producer =
        pwr_producer_create(&(struct pwr_producer_params){.link = link}, error);
    struct pwr_import_params params = {0};
    struct pwr_skp_importer importer;
    pwr_skp_importer_init(&importer, &params, producer, error);
    const struct pwr_skp_picture *picture = pwr_skp_read_file(&importer, file);
    if (picture) {
        struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
        layer.width = layer.height = 512;
        layer.scale = 0.125;
        layer.records = &picture->record;
        layer.record_count = 1;
        pwr_producer_commit(producer, &(struct pwr_commit){.layer_count = 1, .layers = &layer},
                            error);
        pwr_producer_wait(producer, error);
    }
    pwr_skp_importer_finish(&importer);
    pwr_producer_destroy(producer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_session(import, data, size);
    return 0;
}
