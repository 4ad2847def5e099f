#include "server/loop/loop.h"

#include <dlfcn.h>
#include <errno.h>

enum {
    /* In one turn, each socket that is waiting gets one callback, and a few may get more. */
    EXTRA_WRITES_PER_TURN = 64,
};

struct pwr_loop {
    struct ev_loop *handle;
    void (*woken)(void *user);
    void *user;
    ev_async wakeup;

    /* While it runs. */
    struct lws_context *context;
    lws_dll2_owner_t *library_timers;
    ev_prepare before_wait;
    struct pwr_timer next_turn;

    GQueue write_requests;
};

/*
 * This takes the place of the library's function, which looks for its libev plugin only in the
 * folder that it was built for. The plugin is always beside the library, in the tarball too.
 */
int lws_plugins_init(struct lws_plugin **pplugin, const char *const *d, const char *_class,
                     const char *filter, each_plugin_cb_t each, void *each_user)
{
    __typeof__(lws_plugins_init) *original = dlsym(RTLD_NEXT, __func__);
    Dl_info library;
    g_autofree char *folder =
        dladdr(original, &library) ? g_path_get_dirname(library.dli_fname) : NULL;
    const char *const beside[] = {folder, NULL};
    return original(pplugin, folder ? beside : d, _class, filter, each, each_user);
}

static void handle_wakeup(struct ev_loop *handle, ev_async *watcher, int events)
{
    (void)handle, (void)events;
    struct pwr_loop *loop = watcher->data;
    loop->woken(loop->user);
}

struct pwr_loop *pwr_loop_create(void (*woken)(void *user), void *user, struct pwr_error *error)
{
    struct ev_loop *handle = ev_loop_new(EVBACKEND_EPOLL | EVFLAG_NOENV);
    if (!handle) {
        pwr_fail(error, PWR_ERROR_SYSTEM, "cannot make an event loop: %s", g_strerror(errno));
        return NULL;
    }
    struct pwr_loop *loop = g_new(struct pwr_loop, 1);
    *loop = (struct pwr_loop){handle, woken, user, .wakeup = {.data = loop, .cb = handle_wakeup}};
    ev_async_start(handle, &loop->wakeup);
    return loop;
}

void pwr_loop_destroy(struct pwr_loop *loop)
{
    if (!loop)
        return;
    ev_loop_destroy(loop->handle);
    g_free(loop);
}

struct ev_loop *pwr_loop_handle(const struct pwr_loop *loop)
{
    return loop->handle;
}

void pwr_loop_wake(struct pwr_loop *loop)
{
    ev_async_send(loop->handle, &loop->wakeup);
}

static void handle_timer(struct ev_loop *handle, ev_timer *watcher, int events)
{
    (void)handle, (void)events;
    struct pwr_timer *timer = watcher->data;
    if (timer->fire)
        timer->fire(timer->user);
}

void pwr_timer_set(struct pwr_timer *timer, int64_t microseconds)
{
    pwr_timer_stop(timer);
    timer->watcher = (ev_timer){
        .data = timer, .cb = handle_timer, .at = (double)MAX(microseconds, 0) / G_USEC_PER_SEC};
    ev_now_update(timer->loop->handle); /* or it would count from the start of the turn */
    ev_timer_start(timer->loop->handle, &timer->watcher);
}

void pwr_timer_stop(struct pwr_timer *timer)
{
    if (timer->loop)
        ev_timer_stop(timer->loop->handle, &timer->watcher);
}

static void handle_watch(struct ev_loop *handle, ev_io *watcher, int events)
{
    (void)handle, (void)events;
    struct pwr_watch *watch = watcher->data;
    watch->fire(watch->user);
}

void pwr_watch_start(struct pwr_watch *watch, int descriptor)
{
    pwr_watch_stop(watch);
    watch->watcher = (ev_io){.data = watch, .cb = handle_watch};
    ev_io_set(&watch->watcher, descriptor, EV_READ);
    ev_io_start(watch->loop->handle, &watch->watcher);
}

void pwr_watch_stop(struct pwr_watch *watch)
{
    if (watch->loop)
        ev_io_stop(watch->loop->handle, &watch->watcher);
}

void pwr_write_request_submit(struct pwr_write_request *request)
{
    if (request->link.data)
        return;
    request->link.data = request;
    g_queue_push_tail_link(&request->loop->write_requests, &request->link);
}

void pwr_write_request_cancel(struct pwr_write_request *request)
{
    if (g_steal_pointer(&request->link.data))
        g_queue_unlink(&request->loop->write_requests, &request->link);
}

static void serve_write_requests(struct pwr_loop *loop)
{
    GQueue *requests = &loop->write_requests;
    for (guint left = requests->length + EXTRA_WRITES_PER_TURN; left && requests->head; left--) {
        struct pwr_write_request *request = requests->head->data;
        struct lws *socket = request->socket;
        pwr_write_request_cancel(request);
        /* This reaches epoll only if the socket is full, or the library has a frame of its own. */
        lws_callback_on_writable(socket);
        if (!lws_partial_buffered(socket))
            lws_service_fd(loop->context,
                           &(struct lws_pollfd){lws_get_socket_fd(socket), POLLOUT, POLLOUT});
    }
}

/* True if the library holds input that no socket will announce. */
static bool has_buffered_input(const struct pwr_loop *loop)
{
    return lws_service_adjust_timeout(loop->context, 1, 0) == 0;
}

/*
 * The plugin of libwebsockets 4.1 sees to buffered input and to timers only when the loop is idle,
 * which a busy one never is, and it never brings its timer forward. So each turn ends with both.
 */
static void prepare_to_wait(struct ev_loop *handle, ev_prepare *watcher, int events)
{
    (void)handle, (void)events;
    struct pwr_loop *loop = watcher->data;
    if (has_buffered_input(loop))
        _lws_plat_service_forced_tsi(loop->context, 0);
    serve_write_requests(loop);
    lws_usec_t wait = __lws_sul_service_ripe(loop->library_timers, 1, lws_now_usecs());
    if (loop->write_requests.head || has_buffered_input(loop))
        pwr_timer_set(&loop->next_turn, 0);
    else if (wait > 0)
        pwr_timer_set(&loop->next_turn, wait);
}

static void never_fire(lws_sorted_usec_list_t *timer)
{
    (void)timer;
}

/* The library does not name its list of timers, but each of them points to it. */
static lws_dll2_owner_t *find_library_timers(struct lws_context *context)
{
    lws_sorted_usec_list_t timer = {0};
    lws_sul_schedule(context, 0, &timer, never_fire, 1);
    lws_dll2_owner_t *list = timer.list.owner;
    lws_sul_cancel(&timer);
    return list;
}

void pwr_loop_run(struct pwr_loop *loop, struct lws_context *context)
{
    loop->context = context;
    loop->library_timers = find_library_timers(context);
    loop->next_turn = (struct pwr_timer){.loop = loop};
    loop->before_wait = (ev_prepare){.data = loop, .cb = prepare_to_wait};
    ev_prepare_start(loop->handle, &loop->before_wait);
    ev_run(loop->handle, 0);
    ev_prepare_stop(loop->handle, &loop->before_wait);
    pwr_timer_stop(&loop->next_turn);
}

void pwr_loop_stop(struct pwr_loop *loop)
{
    ev_break(loop->handle, EVBREAK_ALL);
}
