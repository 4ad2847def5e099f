#include "server/session/local_link.h"

#include "server/session/connection.h"

struct local_link {
    struct pwr_link link;
    struct pwr_task_graph *graph;
    struct pwr_connection *connection;
    GQueue received; /* of GBytes: taken early, since unread replies would stall the session */
};

static void collect(struct local_link *local)
{
    GByteArray *bytes = g_byte_array_new();
    for (; pwr_connection_next(local->connection, bytes); bytes = g_byte_array_new())
        g_queue_push_tail(&local->received, g_byte_array_free_to_bytes(bytes));
    g_byte_array_unref(bytes);
}

static bool wait_for_tasks(struct local_link *local, struct pwr_error *error)
{
    bool progressed = pwr_task_graph_wait(local->graph);
    collect(local);
    return progressed || pwr_fail(error, PWR_ERROR_PROTOCOL, "the session has nothing more to say");
}

static bool send_envelope(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    struct local_link *local = (struct local_link *)link;
    pwr_task_graph_drain(local->graph);
    collect(local);
    while (pwr_connection_is_full(local->connection))
        if (!wait_for_tasks(local, error))
            return false;
    pwr_connection_receive(local->connection, g_bytes_get_data(envelope, NULL),
                           g_bytes_get_size(envelope));
    return true;
}

static GBytes *receive_envelope(struct pwr_link *link, bool wait, struct pwr_error *error)
{
    struct local_link *local = (struct local_link *)link;
    pwr_task_graph_drain(local->graph);
    collect(local);
    while (wait && g_queue_is_empty(&local->received))
        if (!wait_for_tasks(local, error))
            return NULL;
    return g_queue_pop_head(&local->received);
}

static void destroy_link(struct pwr_link *link)
{
    struct local_link *local = (struct local_link *)link;
    pwr_connection_destroy(local->connection);
    g_queue_clear_full(&local->received, (GDestroyNotify)g_bytes_unref);
    g_free(local);
}

struct pwr_link *pwr_local_link_create(struct pwr_hub *hub, const char *name)
{
    struct local_link *local = g_new(struct local_link, 1);
    *local = (struct local_link){
        .link = {send_envelope, receive_envelope, destroy_link},
        .graph = pwr_hub_graph(hub),
        .connection =
            pwr_connection_create(&(struct pwr_connection_params){.hub = hub, .name = name}),
    };
    return &local->link;
}
