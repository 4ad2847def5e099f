/* A Skia picture, imported into a session and drawn. */
#include "client/producer/producer.h"
#include "client/skp/picture/picture.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"

/* The feature tests of `./dev test` leave there the pictures that Skia recorded for them. */
void fuzz_make_seeds(void)
{
    fuzz_add_seed_files("build/features", ".skp");
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    /* A picture's header, and each of its strings, leaves the words after it out of step. */
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t skipped = MIN(seed % sizeof(uint32_t), size / 2);
    return skipped + mutate_words(data + skipped, size - skipped, max_size - skipped, random);
}

static void import(G_GNUC_UNUSED struct pwr_hub *hub, struct pwr_link *link, GBytes *file,
                   struct pwr_error *error)
{
    struct pwr_producer *producer =
        pwr_producer_create(&(struct pwr_producer_params){.link = link}, error);
    struct pwr_skp_importer importer;
    pwr_skp_importer_init(&importer, producer, NULL, error);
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
