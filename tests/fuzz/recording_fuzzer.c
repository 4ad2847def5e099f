/* A .pwr file, played into a session and drawn. */
#include "codec/producer/player.h"
#include "tests/fuzz/fuzz.h"

void fuzz_make_seeds(void)
{
    for (uint32_t seed = 0; seed < 30; seed++) {
        g_autoptr(GBytes) file = fuzz_make_recording(seed);
        fuzz_add_seed(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    }
}

static void play(struct pwr_link *link, GBytes *file, struct pwr_error *error)
{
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
