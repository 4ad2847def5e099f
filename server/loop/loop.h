/*
 * An event loop for thousands of libwebsockets connections, on libev and epoll. A turn costs what
 * is ready, however many are connected. One thread at a time, which also makes every callback.
 */
#pragma once

#include <ev.h>

#include "client/transport/socket.h"

struct pwr_loop;

/* `woken` is called after one or more calls of pwr_loop_wake. Returns NULL on failure. */
struct pwr_loop *pwr_loop_create(void (*woken)(void *user), void *user, struct pwr_error *error);

/* Destroy its context first. Accepts NULL. */
void pwr_loop_destroy(struct pwr_loop *loop);

/* For pwr_socket_context_create. */
struct ev_loop *pwr_loop_handle(const struct pwr_loop *loop);

/* Serves the context that was made for it, until a callback stops it. */
void pwr_loop_run(struct pwr_loop *loop, struct lws_context *context);
void pwr_loop_stop(struct pwr_loop *loop);

/* From any thread, or from a signal handler. It makes a system call only if the loop sleeps. */
void pwr_loop_wake(struct pwr_loop *loop);

/*
 * Use this for what each connection has one of: setting one of the library's timers walks a list
 * of them all. Zero it and fill in the first fields.
 */
struct pwr_timer {
    struct pwr_loop *loop;
    void (*fire)(void *user);
    void *user;
    ev_timer watcher;
};

/* Fires once, after `microseconds`, in place of any earlier setting. */
void pwr_timer_set(struct pwr_timer *timer, int64_t microseconds);
void pwr_timer_stop(struct pwr_timer *timer);

/* Fires on each turn while a descriptor is readable. Zero it and fill in the first fields. */
struct pwr_watch {
    struct pwr_loop *loop;
    void (*fire)(void *user);
    void *user;
    ev_io watcher;
};

void pwr_watch_start(struct pwr_watch *watch, int descriptor);
void pwr_watch_stop(struct pwr_watch *watch);

/*
 * Asks for an open WebSocket's WRITEABLE callback. A socket nearly always has room, so the loop
 * calls before it next waits, and spares the three system calls that it would take to find out.
 * Zero it and fill in the first fields.
 */
struct pwr_write_request {
    struct pwr_loop *loop;
    struct lws *socket;
    GList link; /* in the loop's queue, if its data is set */
};

void pwr_write_request_submit(struct pwr_write_request *request);
void pwr_write_request_cancel(struct pwr_write_request *request);
