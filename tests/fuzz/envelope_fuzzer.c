/* One envelope, sent by a producer that has shaken hands. */
#include "codec/producer/producer.h"
#include "codec/protocol/recording.h"
#include "tests/fuzz/fuzz.h"

void fuzz_make_seeds(void)
{
    for (uint32_t seed = 0; seed < 30; seed++) {
        g_autoptr(GBytes) file = fuzz_make_recording(seed);
        struct pwr_recording *recording = pwr_recording_open(file, &(struct pwr_error){0});
        for (size_t i = 0; i < pwr_recording_length(recording); i++) {
            g_autoptr(GBytes) envelope = pwr_recording_envelope(recording, i, &(uint64_t){0});
            fuzz_add_seed(g_bytes_get_data(envelope, NULL), g_bytes_get_size(envelope));
        }
        pwr_recording_close(recording);
    }
}

static void send_envelope(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    struct pwr_producer *producer =
        pwr_producer_create(&(struct pwr_producer_params){.link = link}, error);
    if (link->send(link, envelope, error))
        pwr_producer_wait(producer, error);
    pwr_producer_destroy(producer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_session(send_envelope, data, size);
    return 0;
}
