/* The producer, over a link that only counts what it is sent. */
#include "client/producer/producer.h"
#include "codec/paint/data/plot.h"
#include "codec/paint/model/op.h"
#include "tests/support/test.h"

struct counting_link {
    struct pwr_link link;
    size_t bytes;
};

static bool count_bytes(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    (void)error;
    ((struct counting_link *)link)->bytes += g_bytes_get_size(envelope);
    return true;
}

static void one_draw_can_name_more_data_than_a_payload_holds(void **state)
{
    (void)state;
    enum {
        CHUNKS = 8,
        SAMPLES = 1 << 14,
        CHUNK_BYTES = SAMPLES * sizeof(struct pwr_series_sample),
    };
    struct pwr_limits limits = pwr_default_limits;
    limits.payload_bytes = 2 * (uint64_t)CHUNK_BYTES;
    struct counting_link link = {.link.send = count_bytes};
    struct pwr_error error = {0};
    struct pwr_producer *producer = pwr_producer_create(
        &(struct pwr_producer_params){.link = &link.link, .limits = &limits}, &error);

    const struct pwr_series_chunk *chunks[CHUNKS];
    for (int i = 0; i < CHUNKS; i++)
        chunks[i] = pwr_series_chunk_create(SAMPLES);
    struct pwr_op op = {
        .type = PWR_OP_DRAW_SERIES, .paint = PWR_PAINT_DEFAULT, .series = {chunks, CHUNKS}};
    assert_true(pwr_producer_write(producer, pwr_producer_begin_record(producer), &op));
    assert_true(link.bytes >= (size_t)CHUNKS * CHUNK_BYTES);

    pwr_producer_destroy(producer);
    for (int i = 0; i < CHUNKS; i++)
        pwr_release(chunks[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_draw_can_name_more_data_than_a_payload_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
