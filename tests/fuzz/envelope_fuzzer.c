/* The envelopes of one connection, from its hello on: a producer's, a viewer's, or both. */
#include "codec/protocol/message.h"
#include "server/tiles/display.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"

/* After each envelope. A viewport can want thousands of tiles. */
#define MOST_TASKS 24

static void add_envelope(GByteArray *list, Pwr__Wire__ClientEnvelope__BodyCase kind, void *body)
{
    Pwr__Wire__ClientEnvelope envelope = PWR__WIRE__CLIENT_ENVELOPE__INIT;
    envelope.body_case = kind;
    envelope.hello = body; /* they share the union's place */
    pwr_list_append(list, &envelope.base);
}

static void add_view_request(GByteArray *list, uint32_t seed, uint32_t sequence)
{
    Paintwire__ViewerSettings settings = PAINTWIRE__VIEWER_SETTINGS__INIT;
    settings.tile_limit = seed % 3;
    settings.stats = seed % 5 == 0;
    settings.snapshot = seed % 7 == 0;
    struct pwr_view view = {.scale = 1.0 / sequence, .width = 40, .height = 40};
    Paintwire__Viewport viewport = pwr_viewport_of_view(&view, sequence);
    viewport.gesture = seed % 4 == 0;
    viewport.velocity_x = (float)seed;
    Paintwire__InputEvent click = PAINTWIRE__INPUT_EVENT__INIT;
    click.kind = PAINTWIRE__INPUT_EVENT__KIND__CLICK;
    click.x = click.y = 20;

    Paintwire__ViewRequest request = PAINTWIRE__VIEW_REQUEST__INIT;
    request.settings = sequence == 1 ? &settings : NULL;
    request.viewport = &viewport;
    request.acknowledged = sequence - 1;
    request.n_returned_tiles = request.n_events = sequence - 1;
    request.returned_tiles = &(uint32_t){1};
    request.events = (Paintwire__InputEvent *[]){&click};
    add_envelope(list, PWR__WIRE__CLIENT_ENVELOPE__BODY_VIEW, &request);
}

void fuzz_make_seeds(void)
{
    for (uint32_t seed = 0; seed < 60; seed++) {
        Pwr__Wire__Hello hello = PWR__WIRE__HELLO__INIT;
        hello.version = PWR_PROTOCOL_VERSION;
        hello.producer = hello.viewer = true;
        g_autoptr(GBytes) recording = fuzz_make_recording(seed);
        g_autoptr(GByteArray) commands = fuzz_list_envelopes(recording);
        GByteArray *list = g_byte_array_new();
        add_envelope(list, PWR__WIRE__CLIENT_ENVELOPE__BODY_HELLO, &hello);
        add_view_request(list, seed, 1);
        g_byte_array_append(list, commands->data, commands->len);
        add_view_request(list, seed, 2);
        fuzz_take_seed(g_byte_array_free_to_bytes(list));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GBytes) list = g_bytes_new_static(data, size);
    g_autoptr(GByteArray) changed = envelope_list_mutate(list, random);
    if (seed % 16 == 0 || changed->len == 0 || changed->len > most_size)
        return LLVMFuzzerMutate(data, size, most_size);
    memcpy(data, changed->data, changed->len);
    return changed->len;
}

/* Whatever a client has said, the server's updates must make sense to a viewer. */
static bool hear(struct pwr_link *link, struct pwr_display *display, struct pwr_error *error)
{
    for (struct pwr_unpacked *unpacked; (unpacked = pwr_link_receive(link, false, error));) {
        const Pwr__Wire__ServerEnvelope *envelope = unpacked->message;
        if (envelope->body_case == PWR__WIRE__SERVER_ENVELOPE__BODY_VIEW &&
            !pwr_display_apply(display, envelope->view, error))
            g_error("a viewer cannot follow the server: %s", error->message);
        pwr_release(unpacked);
    }
    return !error->code;
}

static void converse(struct pwr_hub *hub, struct pwr_link *link, GBytes *list,
                     struct pwr_error *error)
{
    g_autoptr(GPtrArray) envelopes = envelope_list_split(list);
    struct pwr_display *display = pwr_display_create();
    for (guint i = 0; i < envelopes->len && link->send(link, envelopes->pdata[i], error); i++) {
        int tasks = 0;
        while (hear(link, display, error) && tasks++ < MOST_TASKS &&
               pwr_task_graph_step(hub->graph))
            continue;
    }
    pwr_display_destroy(display);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_session(converse, data, size);
    return 0;
}
