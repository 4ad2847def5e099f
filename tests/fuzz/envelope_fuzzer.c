/* The envelopes of one connection, from its hello on: a producer's, a viewer's, or both. */
#include "client/producer/channel.h"
#include "client/viewer/display.h"
#include "codec/protocol/message.h"
#include "server/session/hub_private.h"
#include "server/viewer/viewer_private.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"
#include "tests/support/scenes.h"

/* After each envelope. A viewport can want thousands of tiles. */
#define MAX_TASKS 24

/* These stand for a mailbox's name and an epoch, which no fuzzer could guess. */
#define MAILBOX "m"
#define EPOCH 1

static void add_envelope(GByteArray *list, Pwr__ClientEnvelope__BodyCase kind, void *body)
{
    Pwr__ClientEnvelope envelope = PWR__CLIENT_ENVELOPE__INIT;
    envelope.body_case = kind;
    envelope.hello = body; /* they share the union's place */
    pwr_list_append(list, &envelope.base);
}

static void add_view_request(GByteArray *list, uint32_t seed, uint32_t sequence)
{
    Pwr__ViewerSettings settings = PWR__VIEWER_SETTINGS__INIT;
    settings.tile_limit = seed % 3;
    settings.epoch = seed % 2 ? EPOCH : 0;
    settings.n_kept_tiles = settings.n_kept_masks = seed % 2;
    settings.kept_tiles = settings.kept_masks = &(uint32_t){1};
    settings.stats = seed % 5 == 0;
    settings.snapshot = seed % 7 == 0;
    struct pwr_view view = {.scale = 1.0 / sequence, .width = 40, .height = 40};
    Pwr__Viewport viewport = pwr_viewport_of_view(&view, sequence);
    viewport.gesture = seed % 4 == 0;
    viewport.velocity_x = (float)seed;
    Pwr__InputEvent click = PWR__INPUT_EVENT__INIT;
    click.kind = PWR__INPUT_EVENT__KIND__CLICK;
    click.x = click.y = 20;

    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.settings = sequence == 1 ? &settings : NULL;
    request.viewport = &viewport;
    Pwr__SceneRect area = PWR_MESSAGE(scene_rect, .width = 40, .height = 40);
    Pwr__SearchRequest search =
        PWR_MESSAGE(search_request, .query = "x", .count = 2, .from = &area);
    Pwr__TextRequest text = PWR_MESSAGE(text_request, .area = &area);
    Pwr__CopyRequest copy = PWR_MESSAGE(copy_request, .start = 1, .end = seed);
    if (seed % 2 == 0) {
        request.search = &search;
        request.text = &text;
        request.copy = &copy;
    }
    request.acknowledged = sequence - 1;
    request.n_returned_tiles = request.n_events = sequence - 1;
    request.returned_tiles = &(uint32_t){1};
    request.events = (Pwr__InputEvent *[]){&click};
    add_envelope(list, PWR__CLIENT_ENVELOPE__BODY_VIEW, &request);
}

/* An entry is purged, locked and sent again; then another session's frame is imported and read. */
static void add_cache_commands(GByteArray *list, uint32_t seed)
{
    static uint8_t memory[2048];
    uint32_t id = 100;
    Pwr__Entry entry = PWR__ENTRY__INIT;
    entry.id = id;
    entry.content_case = PWR__ENTRY__CONTENT_MEMORY;
    entry.memory = (ProtobufCBinaryData){sizeof memory, memory};
    Pwr__Ids ids = PWR__IDS__INIT;
    ids.n_ids = 1;
    ids.ids = &id;

    Pwr__ImportedImage image = PWR__IMPORTED_IMAGE__INIT;
    image.mailbox = MAILBOX;
    image.sync_point = seed % 3;
    image.scale = image.width = image.height = 4;
    Pwr__Entry import = PWR__ENTRY__INIT;
    import.id = id + 1;
    import.content_case = PWR__ENTRY__CONTENT_IMPORTED;
    import.imported = &image;
    Pwr__ReadImage read = PWR__READ_IMAGE__INIT;
    read.id = import.id;

    const Pwr__Command commands[] = {
        PWR_COMMAND(CREATE_ENTRY, create_entry, &entry),
        PWR_COMMAND(UNLOCK_ENTRIES, unlock_entries, &ids),
        PWR_COMMAND(LOCK_ENTRIES, lock_entries, &ids),
        PWR_COMMAND(CREATE_ENTRY, create_entry, &import),
        PWR_COMMAND(RESEND_ENTRY, resend_entry, &entry),
        PWR_COMMAND(READ_IMAGE, read_image, &read),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        pwr_list_append(bytes, &commands[i].base);
        Pwr__Payload payload = PWR__PAYLOAD__INIT;
        payload.data = (ProtobufCBinaryData){bytes->len, bytes->data};
        add_envelope(list, PWR__CLIENT_ENVELOPE__BODY_COMMANDS, &payload);
    }
}

void fuzz_make_seeds(void)
{
    for (uint32_t seed = 0; seed < 60; seed++) {
        Pwr__Hello hello = PWR__HELLO__INIT;
        hello.version = PWR_PROTOCOL_VERSION;
        hello.producer = hello.viewer = true;
        g_autoptr(GBytes) recording = fuzz_make_recording(seed);
        g_autoptr(GByteArray) commands = fuzz_list_envelopes(recording);
        GByteArray *list = g_byte_array_new();
        add_envelope(list, PWR__CLIENT_ENVELOPE__BODY_HELLO, &hello);
        add_view_request(list, seed, 1);
        g_byte_array_append(list, commands->data, commands->len);
        add_view_request(list, seed, 2);
        if (seed % 4 == 0)
            add_cache_commands(list, seed);
        fuzz_take_seed(g_byte_array_free_to_bytes(list));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GBytes) list = g_bytes_new_static(data, size);
    g_autoptr(GByteArray) changed = envelope_list_mutate(list, random);
    if (seed % 16 == 0 || changed->len == 0 || changed->len > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(data, changed->data, changed->len);
    return changed->len;
}

static bool claims_kept_tiles(const struct pwr_session *session)
{
    const GList *link = pwr_compositor_viewers(session->compositor)->viewers.head;
    return link && ((const struct pwr_viewer *)link->data)->request.resumed;
}

/* Unless a client has lied about what it holds, the server's updates must make sense to a viewer.
 */
static bool hear(const struct pwr_session *session, struct pwr_link *link,
                 struct pwr_display *display, struct pwr_error *error)
{
    for (struct pwr_unpacked *unpacked; (unpacked = pwr_link_receive(link, false, error));) {
        const Pwr__ServerEnvelope *envelope = unpacked->message;
        if (envelope->body_case == PWR__SERVER_ENVELOPE__BODY_VIEW && !claims_kept_tiles(session) &&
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
    struct pwr_mailbox *mailbox = pwr_mailbox_create(FUZZ_SESSION ".exporter");
    struct pwr_scene *scene = test_page(8, 8);
    pwr_mailbox_post(mailbox, (struct pwr_frame){.scene = scene, .sync_point = 1});
    g_hash_table_insert(hub->mailboxes, MAILBOX, mailbox);
    struct pwr_session *session = pwr_session_open(hub, FUZZ_SESSION);
    pwr_compositor_viewers(session->compositor)->store->epoch = EPOCH;

    for (guint i = 0; i < envelopes->len && link->send(link, envelopes->pdata[i], error); i++) {
        int tasks = 0;
        while (hear(session, link, display, error) && tasks++ < MAX_TASKS &&
               pwr_task_graph_step(pwr_hub_graph(hub)))
            continue;
    }

    pwr_session_leave(session);
    g_hash_table_remove(hub->mailboxes, MAILBOX);
    pwr_release(mailbox);
    pwr_release(scene);
    pwr_display_destroy(display);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_session(converse, data, size);
    return 0;
}
