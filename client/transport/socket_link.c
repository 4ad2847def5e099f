#include "client/transport/socket_link.h"

#include "client/transport/dialer.h"

struct socket_link {
    struct pwr_link link;
    struct pwr_dialer *dialer;
    struct pwr_client_socket *socket;
    struct pwr_error failure;
    GQueue received; /* of GBytes */
    struct pwr_dialer_timer deadline;
    bool open, expired;
    atomic_bool aborted;
};

static void note_opening(void *user)
{
    ((struct socket_link *)user)->open = true;
}

static void keep_message(void *user, GBytes *message)
{
    g_queue_push_tail(&((struct socket_link *)user)->received, g_bytes_ref(message));
}

static void note_end(void *user, const struct pwr_error *error)
{
    struct socket_link *self = user;
    pwr_fail(&self->failure, error->code, "%s", error->message);
    pwr_dialer_wake(self->dialer);
}

static void expire(void *user)
{
    struct socket_link *self = user;
    self->expired = true;
    pwr_dialer_wake(self->dialer);
}

static void serve(struct socket_link *self, bool wait)
{
    pwr_dialer_serve(self->dialer, wait);
    if (self->aborted)
        pwr_fail(&self->failure, PWR_ERROR_SYSTEM, "gave up on %s",
                 pwr_dialer_authority(self->dialer));
}

static bool send_envelope(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    struct socket_link *self = (struct socket_link *)link;
    serve(self, false); /* writing to a socket that the server has left would lose its reason */
    pwr_client_socket_send(self->socket, envelope);
    while (!self->failure.code && pwr_client_socket_is_sending(self->socket))
        serve(self, true);

    /* What the server said before it hung up explains more, so let the caller read that. */
    if (self->failure.code && g_queue_is_empty(&self->received))
        return pwr_fail(error, self->failure.code, "%s", self->failure.message);
    return true;
}

static GBytes *receive_envelope(struct pwr_link *link, bool wait, struct pwr_error *error)
{
    struct socket_link *self = (struct socket_link *)link;
    while (g_queue_is_empty(&self->received) && !self->failure.code && !self->expired) {
        serve(self, wait);
        if (!wait)
            break;
    }
    if (!g_queue_is_empty(&self->received))
        return g_queue_pop_head(&self->received);
    if (self->failure.code)
        pwr_fail(error, self->failure.code, "%s", self->failure.message);
    else if (self->expired)
        pwr_fail(error, PWR_ERROR_TIMEOUT, "%s did not answer in time",
                 pwr_dialer_authority(self->dialer));
    return NULL;
}

static void destroy_link(struct pwr_link *link)
{
    struct socket_link *self = (struct socket_link *)link;
    pwr_dialer_timer_stop(&self->deadline);
    pwr_client_socket_close(self->socket);
    pwr_dialer_destroy(self->dialer);
    g_queue_clear_full(&self->received, (GDestroyNotify)g_bytes_unref);
    g_free(self);
}

void pwr_socket_link_set_deadline(struct pwr_link *link, int64_t microseconds)
{
    struct socket_link *self = (struct socket_link *)link;
    self->expired = false;
    if (microseconds)
        pwr_dialer_timer_set(&self->deadline, microseconds);
    else
        pwr_dialer_timer_stop(&self->deadline);
}

void pwr_socket_link_abort(struct pwr_link *link)
{
    struct socket_link *self = (struct socket_link *)link;
    self->aborted = true;
    pwr_dialer_wake(self->dialer);
}

void pwr_socket_link_sleep(struct pwr_link *link)
{
    struct socket_link *self = (struct socket_link *)link;
    if (g_queue_is_empty(&self->received) && !self->failure.code)
        serve(self, true);
}

void pwr_socket_link_wake(struct pwr_link *link)
{
    pwr_dialer_wake(((struct socket_link *)link)->dialer);
}

struct pwr_link *pwr_socket_link_open(const struct pwr_address *address, struct pwr_error *error)
{
    static const struct pwr_client_events events = {note_opening, keep_message, note_end};
    struct pwr_dialer *dialer = pwr_dialer_create(address, NULL, error);
    if (!dialer)
        return NULL;
    struct socket_link *self = g_new0(struct socket_link, 1);
    self->link = (struct pwr_link){send_envelope, receive_envelope, destroy_link};
    self->dialer = dialer;
    self->deadline = (struct pwr_dialer_timer){.dialer = dialer, .fire = expire, .user = self};
    self->socket = pwr_client_socket_open(dialer, address->name, &events, self);
    return &self->link;
}

struct pwr_link *pwr_socket_link_connect(const struct pwr_address *address, struct pwr_error *error)
{
    struct socket_link *self = (struct socket_link *)pwr_socket_link_open(address, error);
    if (!self)
        return NULL;
    while (!self->open && !self->failure.code)
        serve(self, true);
    if (self->open)
        return &self->link;
    pwr_fail(error, self->failure.code, "%s", self->failure.message);
    destroy_link(&self->link);
    return NULL;
}
