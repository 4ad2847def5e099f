#include "server/session/connection.h"

#include "codec/base/version.h"
#include "codec/protocol/handshake.h"
#include "server/access/token.h"
#include "server/session/hub_private.h"
#include "server/session/status.h"

enum {
    MAX_UNSENT_BYTES = 1 << 20, /* of replies and events, before more are held back */
    MAX_EARLY_BYTES = 1 << 18,
    MAX_KEY_BYTES = 32,
};

struct pwr_connection {
    struct pwr_hub *hub;
    char *name;
    const char *const *keys;
    void (*wake)(void *user);
    void *user;

    struct pwr_session *session; /* from the handshake on */
    struct pwr_ingest *ingest;   /* while it is the session's producer */
    struct pwr_viewer *viewer;
    struct pwr_load_wait *wait; /* for the stored scene, before it is a viewer */
    GQueue early_views;         /* of struct pwr_unpacked: its requests meanwhile */
    size_t early_bytes;
    struct pwr_grant grant;
    bool takes_snapshot;
    bool has_asked_status;

    GQueue outbox; /* of GBytes */
    size_t unsent_bytes;
    struct pwr_error error;
};

struct pwr_connection *pwr_connection_create(const struct pwr_connection_params *params)
{
    struct pwr_connection *connection = g_new(struct pwr_connection, 1);
    *connection = (struct pwr_connection){.hub = params->hub,
                                          .name = g_strdup(params->name),
                                          .keys = params->keys,
                                          .wake = params->wake,
                                          .user = params->user};
    return connection;
}

void pwr_connection_destroy(struct pwr_connection *connection)
{
    if (!connection)
        return;
    connection->hub->status_askers -= connection->has_asked_status;
    pwr_load_wait_cancel(connection->wait);
    g_queue_clear_full(&connection->early_views, (GDestroyNotify)pwr_release);
    pwr_viewer_destroy(connection->viewer);
    if (connection->ingest)
        pwr_ingest_detach(connection->ingest);
    if (connection->session)
        pwr_session_leave(connection->session);
    g_queue_clear_full(&connection->outbox, (GDestroyNotify)g_bytes_unref);
    g_free(connection->name);
    g_free(connection);
}

static void wake(void *user)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct pwr_connection *connection = user;
    if (connection->wake)
        connection->wake(connection->user);
}

static void enqueue(void *user, GBytes *envelope)
{
    struct pwr_connection *connection = user;
    g_queue_push_tail(&connection->outbox, g_bytes_ref(envelope));
    connection->unsent_bytes += g_bytes_get_size(envelope);
    wake(connection);
}

static bool is_congested(void *user)
{
    const struct pwr_connection *connection = user;
    return connection->unsent_bytes >= MAX_UNSENT_BYTES;
}

void pwr_connection_refuse(struct pwr_connection *connection, const struct pwr_error *error)
{
    if (connection->error.code)
        return;
    connection->error = *error;
    pwr_hub_count_refusal(connection->hub, error->code);
    g_autoptr(GBytes) envelope = pwr_error_envelope(error);
    enqueue(connection, envelope);
    if (connection->ingest)
        pwr_ingest_detach(g_steal_pointer(&connection->ingest));
}

void pwr_connection_drain(struct pwr_connection *connection)
{
    struct pwr_error error = {0};
    pwr_fail(&error, PWR_ERROR_DRAINING, "the server is shutting down; connect again");
    if (connection->ingest)
        pwr_ingest_drain(connection->ingest, &error);
    else
        pwr_connection_refuse(connection, &error);
}

static void lose_ingest(void *user, const struct pwr_error *error)
{
    struct pwr_connection *connection = user;
    connection->ingest = NULL;
    pwr_connection_refuse(connection, error);
}

static bool become_producer(struct pwr_connection *connection, const Pwr__Hello *hello,
                            struct pwr_error *error)
{
    struct pwr_session *session = connection->session;
    if (hello->producer_key.len > MAX_KEY_BYTES)
        return pwr_fail(error, PWR_ERROR_LIMIT, "a producer's key is over the limit of %d bytes",
                        MAX_KEY_BYTES);
    struct pwr_producer_hello producer = {hello->producer_key.data, hello->producer_key.len,
                                          hello->reconnect, hello->never_store};
    if (!pwr_session_storage_admit(session->storage, &producer, error))
        return false;
    connection->ingest = pwr_ingest_create(
        session, &(struct pwr_ingest_peer){enqueue, is_congested, wake, lose_ingest, connection,
                                           &connection->grant, hello->restarts, hello->removes,
                                           hello->hears_views});
    return true;
}

static bool admit(struct pwr_connection *connection, const Pwr__Hello *hello,
                  struct pwr_error *error)
{
    enum pwr_role role = hello->producer ? PWR_ROLE_DRAW : PWR_ROLE_VIEW;
    return pwr_token_read(hello->token, connection->keys, pwr_grant_now(), &connection->grant,
                          error) &&
           pwr_grant_check(&connection->grant, role, connection->name, error);
}

static void send_status(struct pwr_connection *connection)
{
    g_autoptr(GBytes) status = pwr_session_status_pack(connection->session, connection->wait);
    if (!is_congested(connection))
        enqueue(connection, status);
}

static bool handle_view(struct pwr_connection *connection, Pwr__ViewRequest *request,
                        struct pwr_error *error);

static void become_viewer(void *user, const struct pwr_error *load_error)
{
    struct pwr_connection *connection = user;
    connection->wait = NULL;
    if (load_error && !connection->ingest) { /* a producer can replace a damaged scene */
        pwr_connection_refuse(connection, load_error);
        return;
    }
    connection->viewer = pwr_viewer_create(pwr_compositor_viewers(connection->session->compositor),
                                           wake, connection);
    for (struct pwr_unpacked *early; (early = g_queue_pop_head(&connection->early_views));) {
        struct pwr_error error = {0};
        const Pwr__ClientEnvelope *envelope = early->message;
        if (!connection->error.code && !handle_view(connection, envelope->view, &error))
            pwr_connection_refuse(connection, &error);
        pwr_release(early);
    }
    connection->early_bytes = 0;
    if (connection->has_asked_status && !connection->error.code)
        send_status(connection);
    wake(connection);
}

static bool handle_hello(struct pwr_connection *connection, const Pwr__Hello *hello,
                         struct pwr_error *error)
{
    if (hello->version < PWR_PROTOCOL_VERSION)
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED,
                        "the client speaks protocol version %u, but the server needs %d",
                        hello->version, PWR_PROTOCOL_VERSION);
    if (!hello->producer && !hello->viewer)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "the hello asks for no role");
    if (!admit(connection, hello, error) ||
        (!hello->producer && !pwr_viewer_check_room(connection->hub->engine, error)) ||
        !pwr_hub_make_room(connection->hub, connection->name, error))
        return false;

    connection->session = pwr_session_open(connection->hub, connection->name);
    if (hello->producer && !become_producer(connection, hello, error))
        return false;
    g_autofree char *server = g_strconcat("paintwire ", pwr_version(), NULL);
    const struct pwr_grant *grant = &connection->grant;
    Pwr__Welcome terms =
        PWR_MESSAGE(welcome, .server = server, .max_scale = grant->max_scale,
                    .no_text = grant->withholds_text, .no_export = grant->withholds_export);
    g_autoptr(GBytes) welcome = pwr_welcome_envelope(terms, &connection->hub->settings.limits);
    enqueue(connection, welcome);
    if (hello->viewer) {
        connection->wait =
            pwr_session_storage_await(connection->session->storage, become_viewer, connection);
        if (!connection->wait)
            become_viewer(connection, NULL);
    }
    return true;
}

static void cap_along(double max_scale, double *scale, double *start, uint32_t *length)
{
    if (!(*scale > max_scale))
        return;
    double ratio = max_scale / *scale;
    *scale = max_scale;
    *start = floor(*start * ratio);
    *length = *length ? (uint32_t)(*length * ratio) + 2 : 0;
}

/* A viewer stretches the tiles that it gets, but a snapshot would be wrong. */
static bool cap_scale(const struct pwr_connection *connection, Pwr__Viewport *viewport,
                      struct pwr_error *error)
{
    const struct pwr_grant *grant = &connection->grant;
    if (viewport->scale_y == 0)
        viewport->scale_y = viewport->scale;
    struct pwr_scale scale =
        pwr_view_scale(&(struct pwr_view){.scale = viewport->scale,
                                          .scale_y = viewport->scale_y,
                                          .pixel_ratio = viewport->pixel_ratio});
    if (connection->takes_snapshot && !pwr_grant_check_scale(grant, scale, error))
        return false;
    /* A gesture is answered at a nearby scale, which may be the larger. */
    viewport->gesture = viewport->gesture && 2 * fmax(scale.x, scale.y) <= grant->max_scale;
    /* To keep a plot's values may take any scale. */
    viewport->basis_x = viewport->basis_y = NULL;
    cap_along(grant->max_scale, &viewport->scale, &viewport->x, &viewport->width);
    cap_along(grant->max_scale, &viewport->scale_y, &viewport->y, &viewport->height);
    return true;
}

static bool handle_view(struct pwr_connection *connection, Pwr__ViewRequest *request,
                        struct pwr_error *error)
{
    uint64_t limit = connection->hub->settings.limits.request_events;
    if (request->n_events > limit)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "a request is over the limit of %" G_GUINT64_FORMAT " events", limit);
    if (request->settings)
        connection->takes_snapshot = request->settings->snapshot;
    if (connection->takes_snapshot && !pwr_grant_check_export(&connection->grant, error))
        return false;
    pwr_viewer_limit_text(
        connection->viewer,
        (struct pwr_text_access){connection->grant.withholds_text, connection->grant.max_scale});
    if (connection->grant.withholds_input)
        pwr_viewer_withhold_input(connection->viewer);
    bool is_capped = request->viewport && connection->grant.max_scale > 0;
    return (!is_capped || cap_scale(connection, request->viewport, error)) &&
           pwr_viewer_handle_request(connection->viewer, request, error);
}

static bool dispatch(struct pwr_connection *connection, struct pwr_unpacked *unpacked,
                     struct pwr_error *error)
{
    const Pwr__ClientEnvelope *envelope = unpacked->message;
    bool is_hello = envelope->body_case == PWR__CLIENT_ENVELOPE__BODY_HELLO;
    if (is_hello == pwr_connection_is_established(connection))
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "a hello must come first, and only once");

    switch (envelope->body_case) {
    case PWR__CLIENT_ENVELOPE__BODY_HELLO:
        return handle_hello(connection, envelope->hello, error);
    case PWR__CLIENT_ENVELOPE__BODY_COMMANDS:
        if (!connection->ingest)
            return pwr_fail(error, PWR_ERROR_PROTOCOL, "only a producer may send commands");
        pwr_ingest_add(connection->ingest, pwr_retain(unpacked));
        return true;
    case PWR__CLIENT_ENVELOPE__BODY_RESTART:
        return (connection->ingest && pwr_ingest_restart(connection->ingest)) ||
               pwr_fail(error, PWR_ERROR_PROTOCOL, "only a producer that was refused may restart");
    case PWR__CLIENT_ENVELOPE__BODY_VIEW:
        if (connection->wait) {
            g_queue_push_tail(&connection->early_views, pwr_retain(unpacked));
            connection->early_bytes += unpacked->object.charge;
            return true;
        }
        if (!connection->viewer)
            return pwr_fail(error, PWR_ERROR_PROTOCOL, "only a viewer may send view requests");
        return handle_view(connection, envelope->view, error);
    case PWR__CLIENT_ENVELOPE__BODY_ASK_STATUS:
        connection->hub->status_askers += !connection->has_asked_status;
        connection->has_asked_status = true;
        send_status(connection);
        return true;
    default:
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED, "an envelope is of an unknown kind");
    }
}

void pwr_connection_receive(struct pwr_connection *connection, const void *data, size_t size)
{
    PWR_ASSERT_SERVICE_THREAD();
    if (connection->error.code)
        return;
    connection->hub->counters.bytes_received += size;
    struct pwr_error error = {0};
    struct pwr_unpacked *unpacked = NULL;
    size_t limit = pwr_connection_max_bytes(connection);
    if (size > limit)
        pwr_fail(&error, PWR_ERROR_LIMIT, "a %s is over the limit of %zu bytes",
                 pwr_connection_is_established(connection) ? "message" : "hello", limit);
    else /* commands stay packed here, and the server's budget pays while they wait */
        unpacked =
            pwr_message_unpack(&pwr__client_envelope__descriptor, data, size,
                               connection->ingest ? connection->hub->message_budget : NULL, &error);
    if (!unpacked || !dispatch(connection, unpacked, &error))
        pwr_connection_refuse(connection, &error);
    pwr_release(unpacked);
}

static void append_queued(struct pwr_connection *connection, GByteArray *bytes)
{
    bool was_congested = is_congested(connection);
    g_autoptr(GBytes) envelope = g_queue_pop_head(&connection->outbox);
    g_byte_array_append(bytes, g_bytes_get_data(envelope, NULL), g_bytes_get_size(envelope));
    connection->unsent_bytes -= g_bytes_get_size(envelope);
    if (was_congested && connection->ingest)
        pwr_ingest_resume(connection->ingest);
}

static void append_update(struct pwr_connection *connection, GByteArray *bytes)
{
    if (!connection->viewer || connection->error.code)
        return;
    Pwr__ServerEnvelope envelope =
        PWR_MESSAGE(server_envelope, .body_case = PWR__SERVER_ENVELOPE__BODY_VIEW,
                    .view = (Pwr__ViewUpdate *)pwr_viewer_next_update(connection->viewer));
    if (envelope.view)
        pwr_message_append(bytes, &envelope.base);
}

bool pwr_connection_next(struct pwr_connection *connection, GByteArray *bytes)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct pwr_error error = {0};
    if (connection->viewer && !pwr_viewer_check(connection->viewer, &error))
        pwr_connection_refuse(connection, &error);
    guint start = bytes->len;
    if (g_queue_is_empty(&connection->outbox))
        append_update(connection, bytes);
    else
        append_queued(connection, bytes);
    connection->hub->counters.bytes_sent += bytes->len - start;
    return bytes->len > start;
}

bool pwr_connection_is_established(const struct pwr_connection *connection)
{
    return connection->session != NULL;
}

bool pwr_connection_is_producer(const struct pwr_connection *connection)
{
    return connection->ingest != NULL;
}

struct pwr_budget *pwr_connection_budget(const struct pwr_connection *connection)
{
    const struct pwr_hub *hub = connection->hub;
    return connection->ingest ? hub->message_budget : pwr_hub_viewer_budget(hub);
}

const struct pwr_grant *pwr_connection_grant(const struct pwr_connection *connection)
{
    return &connection->grant;
}

size_t pwr_connection_max_bytes(const struct pwr_connection *connection)
{
    const struct pwr_limits *limits = &connection->hub->settings.limits;
    return pwr_connection_is_established(connection) ? limits->message_bytes : limits->hello_bytes;
}

bool pwr_connection_is_full(const struct pwr_connection *connection)
{
    return connection->early_bytes >= MAX_EARLY_BYTES ||
           (connection->ingest && pwr_ingest_is_full(connection->ingest));
}

const struct pwr_error *pwr_connection_error(const struct pwr_connection *connection)
{
    return connection->error.code ? &connection->error : NULL;
}
