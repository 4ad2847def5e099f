/*
 * An event loop for WebSockets to the sessions of one server. One thread at a time, which also
 * makes every callback, from inside pwr_dialer_serve.
 */
#pragma once

#include "client/transport/address.h"
#include "client/transport/socket.h"

struct pwr_dialer;

/*
 * OpenSSL's trusted certificates vouch for a secure server. The address's name is not used.
 * Without a `loop`, it is for one socket at a time. With one, it is for any number, and the caller
 * runs that loop over the dialer's context in place of pwr_dialer_serve.
 */
struct pwr_dialer *pwr_dialer_create(const struct pwr_address *address, struct ev_loop *loop,
                                     struct pwr_error *error);
struct lws_context *pwr_dialer_context(const struct pwr_dialer *dialer);

/* Close its sockets and stop its timers first. */
void pwr_dialer_destroy(struct pwr_dialer *dialer);

/* Handles what has happened. With `wait`, it sleeps until a socket is ready or it is woken. */
void pwr_dialer_serve(struct pwr_dialer *dialer, bool wait);

/* Any thread. Timers fire just before the loop sleeps, so one that ends a wait must call this. */
void pwr_dialer_wake(struct pwr_dialer *dialer);

/* HOST:PORT, for messages. */
const char *pwr_dialer_authority(const struct pwr_dialer *dialer);

/* Zero it and fill in the first fields. */
struct pwr_dialer_timer {
    struct pwr_dialer *dialer;
    void (*fire)(void *user);
    void *user;
    lws_sorted_usec_list_t entry;
};

/* Fires once, after `microseconds`, in place of any earlier setting. */
void pwr_dialer_timer_set(struct pwr_dialer_timer *timer, int64_t microseconds);
void pwr_dialer_timer_stop(struct pwr_dialer_timer *timer);

struct pwr_client_socket;

/* Any of these may close the socket. */
struct pwr_client_events {
    void (*opened)(void *user);
    void (*received)(void *user, GBytes *message);            /* borrowed */
    void (*ended)(void *user, const struct pwr_error *error); /* the last; also if it never opens */
};

/* Borrows `events`. Close the socket even after it has ended. */
struct pwr_client_socket *pwr_client_socket_open(struct pwr_dialer *dialer, const char *session,
                                                 const struct pwr_client_events *events,
                                                 void *user);

/* No event follows, and what is unsent is lost. Accepts NULL. */
void pwr_client_socket_close(struct pwr_client_socket *self);

/* Retains `message`, and queues it without limit. */
void pwr_client_socket_send(struct pwr_client_socket *self, GBytes *message);

/* The library's, or NULL once it has ended. */
struct lws *pwr_client_socket_handle(const struct pwr_client_socket *self);

/* True until the system has taken all that was sent, or the socket has ended. */
bool pwr_client_socket_is_sending(const struct pwr_client_socket *self);
