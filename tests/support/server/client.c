#include "tests/support/server/client.h"

#include "codec/paint/wire/writer.h"

#include "server/session/local_link.h"
#include "tests/support/server/harness.h"

struct pwr_hub *hub_create(struct pwr_settings settings)
{
    settings.threads = 2;
    struct pwr_hub *hub = pwr_hub_create(
        &(struct pwr_hub_params){.settings = settings, .backend.kind = PWR_BACKEND_CPU},
        &(struct pwr_error){0});
    assert_non_null(hub);
    return hub;
}

void hub_destroy(struct pwr_hub *hub)
{
    struct pwr_budget *budget = pwr_retain(pwr_hub_budget(hub));
    pwr_hub_destroy(hub);
    assert_int_equal(budget->used, 0);
    pwr_release(budget);
}

void hub_drain(const struct pwr_hub *hub)
{
    while (pwr_task_graph_wait(pwr_hub_graph(hub))) {
    }
}

struct pwr_session *hub_session(const struct pwr_hub *hub, const char *name)
{
    return pwr_hub_find_session(hub, name);
}

GBytes *hub_draw(const struct pwr_hub *hub, const char *name)
{
    const struct pwr_session *session = hub_session(hub, name);
    assert_true(session && session->scene);
    struct pwr_view view = {.scale = 1, .width = CLIENT_EXTENT, .height = CLIENT_EXTENT};
    pwr_view_fill_window(&view);
    return g_bytes_new_take(export_pixels(session->context, session->scene, view),
                            sizeof(uint32_t) * CLIENT_EXTENT * CLIENT_EXTENT);
}

uint32_t hub_pixel(const struct pwr_hub *hub, const char *name, int x, int y)
{
    g_autoptr(GBytes) picture = hub_draw(hub, name);
    return ((const uint32_t *)g_bytes_get_data(picture, NULL))[y * CLIENT_EXTENT + x];
}

static bool send_envelope(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    struct client *client = (struct client *)link;
    g_ptr_array_add(client->sent, g_bytes_ref(envelope));
    return client->inner->send(client->inner, envelope, error);
}

static GBytes *receive_envelope(struct pwr_link *link, bool wait, struct pwr_error *error)
{
    struct client *client = (struct client *)link;
    return client->distant && !wait ? NULL : client->inner->receive(client->inner, wait, error);
}

struct client *client_create_mute(struct pwr_hub *hub, const char *name)
{
    struct client *client = g_new0(struct client, 1);
    client->link = (struct pwr_link){.send = send_envelope, .receive = receive_envelope};
    client->inner = pwr_local_link_create(hub, name);
    client->sent = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    client->heard = g_string_new(NULL);
    return client;
}

static void hear_event(void *user, const Pwr__InputEvent *event)
{
    struct client *client = user;
    g_string_append_printf(client->heard, "event %d at %g,%g on %u;", event->kind, event->x,
                           event->y, event->custom_data);
}

struct client *client_create(struct pwr_hub *hub, const char *name)
{
    struct client *client = client_create_mute(hub, name);
    client->producer = pwr_producer_create(
        &(struct pwr_producer_params){.link = &client->link, .input = hear_event, .user = client},
        &client->error);
    assert_non_null(client->producer);
    return client;
}

static void hear_reply(void *user, const Pwr__Reply *reply)
{
    struct client *client = user;
    bool purged = reply->content_case == PWR__REPLY__CONTENT_PURGED;
    assert_true(purged || reply->content_case == PWR__REPLY__CONTENT_MISSING);
    const Pwr__Ids *ids = purged ? reply->purged : reply->missing;
    for (size_t i = 0; i < ids->n_ids; i++)
        g_string_append_printf(client->heard, "%s %u;", purged ? "purged" : "missing", ids->ids[i]);
}

struct client *client_create_raw(struct pwr_hub *hub, const char *name)
{
    struct client *client = client_create_mute(hub, name);
    client->channel =
        (struct pwr_channel){.link = &client->link, .reply = hear_reply, .user = client};
    assert_true(pwr_channel_open(&client->channel, NULL));
    return client;
}

void client_destroy(struct client *client)
{
    pwr_producer_destroy(client->producer);
    pwr_channel_finish(&client->channel);
    pwr_link_destroy(client->inner);
    g_ptr_array_unref(client->sent);
    g_string_free(client->heard, true);
    g_free(client);
}

uint32_t produce_record(struct pwr_producer *producer, const struct pwr_op *ops, size_t count)
{
    uint32_t record = pwr_producer_begin_record(producer);
    for (size_t i = 0; i < count; i++)
        pwr_producer_write(producer, record, &ops[i]);
    pwr_producer_end_record(producer, record);
    return record;
}

void produce_commit(struct pwr_producer *producer, uint32_t record, uint64_t sync_point)
{
    struct pwr_commit_layer layer = PWR_COMMIT_LAYER_DEFAULT;
    layer.width = layer.height = CLIENT_EXTENT;
    layer.records = &record;
    layer.record_count = 1;
    struct pwr_commit commit = {.layer_count = 1, .layers = &layer, .sync_point = sync_point};
    pwr_producer_commit(producer, &commit, &(struct pwr_error){0}); /* a failure sticks */
}

void produce_frame(struct pwr_producer *producer, const struct pwr_op *ops, size_t count)
{
    uint32_t record = produce_record(producer, ops, count);
    produce_commit(producer, record, 0);
    pwr_producer_delete_record(producer, record);
}

bool client_sync(struct client *client)
{
    if (client->producer)
        return pwr_producer_wait(client->producer, &client->error);
    uint64_t number = client->channel.acknowledged + 1;
    pwr_channel_add_empty(&client->channel, ACTION(WAIT), number);
    pwr_channel_await(&client->channel, number);
    return pwr_channel_check(&client->channel, &client->error);
}

void client_show(struct client *client, const struct pwr_op *ops, size_t count)
{
    produce_frame(client->producer, ops, count);
    if (!client_sync(client))
        fail_msg("%s", client->error.message);
}

void client_assert_refused(struct client *client, enum pwr_error_code code, const char *words)
{
    assert_false(client_sync(client));
    assert_error(&client->error, code, words);
}

size_t client_take_sent(struct client *client)
{
    size_t bytes = 0;
    for (guint i = 0; i < client->sent->len; i++)
        bytes += g_bytes_get_size(client->sent->pdata[i]);
    g_ptr_array_set_size(client->sent, 0);
    return bytes;
}

void client_command(struct client *client, Pwr__Command command)
{
    pwr_channel_add(&client->channel, &command);
}

void client_ids(struct client *client, Pwr__Command__ActionCase action, uint32_t id)
{
    pwr_channel_add_id(&client->channel, action, id);
}

void client_send_image(struct client *client, uint32_t id, uint32_t side, bool again)
{
    uint8_t *pixels = g_malloc0((size_t)side * side * 4);
    Pwr__Image image = PWR__IMAGE__INIT;
    image.format = PWR__IMAGE__FORMAT__FORMAT_RGBA_PREMULTIPLIED;
    image.width = image.height = side;
    image.data = (ProtobufCBinaryData){(size_t)side * side * 4, pixels};
    Pwr__Entry entry = PWR__ENTRY__INIT;
    entry.id = id;
    entry.content_case = PWR__ENTRY__CONTENT_IMAGE;
    entry.image = &image;
    client_command(client, again ? PWR_COMMAND(RESEND_ENTRY, resend_entry, &entry)
                                 : PWR_COMMAND(CREATE_ENTRY, create_entry, &entry));
    g_free(pixels);
}

struct claim {
    struct client *client;
    uint32_t record, id;
};

static enum pwr_inline_state claim_cached(void *user, enum pwr_entry_kind kind, const void *object,
                                          size_t size, uint32_t *id)
{
    (void)kind, (void)object, (void)size;
    *id = ((struct claim *)user)->id;
    return PWR_INLINE_CACHED;
}

static uint32_t claim_entry(void *user, enum pwr_entry_kind kind, const void *object,
                            struct pwr_error *error)
{
    (void)kind, (void)object, (void)error;
    return ((struct claim *)user)->id;
}

static uint32_t claim_typeface(void *user, const struct pwr_glyph_run *run, struct pwr_error *error)
{
    return claim_entry(user, PWR_ENTRY_TYPEFACE, run, error);
}

static bool send_ops(void *user, const uint8_t *ops, size_t size, struct pwr_error *error)
{
    struct claim *claim = user;
    (void)error;
    Pwr__Record record = PWR__RECORD__INIT;
    record.id = claim->record;
    record.begin = record.end = true;
    record.ops = (ProtobufCBinaryData){size, (uint8_t *)ops};
    client_command(claim->client, PWR_COMMAND(RECORD, record, &record));
    return true;
}

void client_send_record(struct client *client, uint32_t record, struct pwr_op op, uint32_t id)
{
    static const struct pwr_writer_callbacks callbacks = {claim_cached, claim_entry, claim_typeface,
                                                          send_ops};
    struct claim claim = {client, record, id};
    struct pwr_writer *writer =
        pwr_writer_create(&(struct pwr_writer_params){&callbacks, &claim, 0, NULL});
    assert_true(pwr_writer_write(writer, &op, &client->error));
    assert_true(pwr_writer_flush(writer, &client->error));
    pwr_writer_destroy(writer);
}

struct pwr_op cover(uint32_t color)
{
    return test_rect((struct pwr_rect){0, 0, CLIENT_EXTENT, CLIENT_EXTENT}, color);
}

struct pwr_image *noise_image(int32_t side, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t count = (size_t)side * side;
    uint32_t *pixels = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        pixels[i] = g_rand_int(random) | BLACK;
    g_autoptr(GBytes) data = g_bytes_new_take(pixels, count * sizeof *pixels);
    return pwr_image_create(
        &(struct pwr_image_params){PWR_IMAGE_RGBA_PREMULTIPLIED, side, side, data, UINT64_MAX},
        NULL, &(struct pwr_error){0});
}

static struct pwr_path *scribble(uint32_t points, uint32_t seed, double extent)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct pwr_path_builder builder = {0};
    for (uint32_t i = 0; i < points; i++) {
        float x = (float)g_rand_double_range(random, 0, extent);
        pwr_path_line(&builder,
                      (struct pwr_point){x, (float)g_rand_double_range(random, 0, extent)});
    }
    return pwr_path_builder_finish(&builder, PWR_FILL_NONZERO);
}

struct pwr_path *noise_path(uint32_t points, uint32_t seed)
{
    return scribble(points, seed, CLIENT_EXTENT);
}

struct pwr_typeface *noise_typeface(void)
{
    struct pwr_typeface *typeface = pwr_typeface_create();
    for (uint16_t id = 0; id < 100; id++) {
        struct pwr_glyph glyph = {.path = scribble(30, id, 1)};
        assert_true(pwr_typeface_add_glyph(typeface, id, &glyph, NULL, &(struct pwr_error){0}));
        pwr_release(glyph.path);
    }
    return typeface;
}

struct pwr_text_blob *noise_blob(const struct pwr_typeface *typeface, float size,
                                 uint16_t first_glyph, uint32_t count)
{
    g_autofree uint16_t *glyphs = g_new(uint16_t, count);
    g_autofree struct pwr_point *positions = g_new(struct pwr_point, count);
    for (uint32_t i = 0; i < count; i++) {
        glyphs[i] = first_glyph + i;
        positions[i] = (struct pwr_point){(float)(i * 13 % 50), (float)(i * 7 % 50)};
    }
    struct pwr_glyph_run run = {.font = {.typeface = typeface, .size = size, .scale_x = 1},
                                .count = count,
                                .glyphs = glyphs,
                                .positions = positions};
    return pwr_text_blob_create(&run, 1, NULL, &(struct pwr_error){0});
}

struct pwr_op path_op(const struct pwr_path *path)
{
    struct pwr_op op = {.type = PWR_OP_DRAW_PATH, .paint = PWR_PAINT_DEFAULT, .path = path};
    op.paint.color = (struct pwr_color){0, 0, 1, 0.3F};
    return op;
}

struct pwr_op blob_op(const struct pwr_text_blob *blob)
{
    return (struct pwr_op){
        .type = PWR_OP_DRAW_TEXT_BLOB, .paint = PWR_PAINT_DEFAULT, .text.blob = blob};
}
