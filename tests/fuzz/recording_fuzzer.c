/* A .pwr file, loaded as a stored scene, and also played into a session. Both are drawn. */
#include "client/producer/player.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"

/* A sealed file, whose checksum is right. */
static GBytes *record(GByteArray *list)
{
    char *bytes;
    size_t size;
    FILE *file = open_memstream(&bytes, &size);
    struct pwr_link *recorder = pwr_recorder_create(file);
    struct pwr_error error = {0};
    g_autoptr(GBytes) joined = g_bytes_new_static(list->data, list->len);
    g_autoptr(GPtrArray) envelopes = envelope_list_split(joined);
    for (guint i = 0; i < envelopes->len; i++)
        recorder->send(recorder, envelopes->pdata[i], &error);
    pwr_recorder_end_with_trailer(recorder, (struct pwr_recording_trailer){1, 1}, &error);
    pwr_link_destroy(recorder);
    fclose(file);
    return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

void fuzz_make_seeds(void)
{
    for (uint32_t seed = 0; seed < 60; seed++) {
        g_autoptr(GBytes) file = fuzz_make_recording(seed);
        g_autoptr(GByteArray) list = fuzz_list_envelopes(file);
        fuzz_take_seed(seed % 2 ? g_bytes_ref(file) : record(list));
    }
    fuzz_add_seed_files("tests/fixtures", ".pwr");
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    GByteArray *list = seed % 8 ? fuzz_list_envelopes(file) : NULL;
    if (!list)
        return LLVMFuzzerMutate(data, size, max_size);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GBytes) before = g_byte_array_free_to_bytes(list);
    g_autoptr(GByteArray) after = envelope_list_mutate(before, random);
    g_autoptr(GBytes) changed = record(after);
    size = MIN(g_bytes_get_size(changed), max_size);
    memcpy(data, g_bytes_get_data(changed, NULL), size);
    return size;
}

static void play(struct pwr_hub *hub, struct pwr_link *link, GBytes *file, struct pwr_error *error)
{
    fuzz_load(hub, file, &(struct pwr_error){0});
    struct pwr_recording *recording = pwr_recording_open(file, error);
    if (recording)
        pwr_play(&(struct pwr_play_params){.recording = recording, .link = link}, error);
    pwr_recording_close(recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_session(play, data, size);
    return 0;
}
