#include "client/session/producer_thread.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "client/transport/socket_link.h"
#include "codec/base/lock.h"

enum {
    DEFAULT_RECONNECT_SECONDS = 60,
    HANDSHAKE_TIME = 20 * G_USEC_PER_SEC,
    FIRST_RETRY_TIME = 50 * 1000,
    MAX_RETRY_TIME = 2 * G_USEC_PER_SEC,
    MAX_SCENES_IN_FLIGHT = 8, /* hides a long link's latency, and bounds what a slow one holds */
    MAX_REQUEST_ATTEMPTS = 2, /* a request may itself be what breaks the connection */
    MAX_EVENTS = 4096,
    MAX_TOKEN_BYTES = 8192,
};

struct request {
    pwr_request *run;
    void *user;
    int attempts;
    struct pwr_error error;
};

struct sent_scene {
    const struct pwr_frozen_scene *scene;
    uint64_t number; /* that the server will acknowledge */
};

struct pwr_producer_thread {
    struct pwr_address address;
    paintwire_options options;
    pthread_t thread;
    bool has_thread;
    pid_t process;
    int event_fd;

    /* The thread's own. */
    struct pwr_producer_identity identity;
    struct pwr_sender sender; /* its producer is NULL between connections */
    GQueue in_flight;         /* of struct sent_scene, oldest first */
    uint64_t last_sent;       /* the serial of the newest scene that this server has had */
    int64_t outage_start;     /* 0 once a server has caught up */
    int64_t retry_time;

    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t changed;
    struct pwr_link *link; /* only the thread replaces it */
    struct pwr_limits limits;
    bool is_open, has_opened, stops;
    struct pwr_error failure;                /* for good */
    const struct pwr_frozen_scene *newest;   /* that has not been refused; may be NULL */
    const struct pwr_frozen_scene *accepted; /* may be NULL */
    struct pwr_error refusal;                /* of the last commit */
    struct request *request;
    GQueue events; /* of struct pwr_unpacked */
};

/* Call with the mutex. Returns false once the monotonic clock has reached `deadline`. */
static bool await_change(struct pwr_producer_thread *self, int64_t deadline)
{
    struct timespec time = {deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000};
    return pthread_cond_clockwait(&self->changed, &self->mutex, CLOCK_MONOTONIC, &time) == 0;
}

static void replace_scene(const struct pwr_frozen_scene **place,
                          const struct pwr_frozen_scene *scene)
{
    pwr_retain(scene);
    pwr_release(*place);
    *place = scene;
}

static void keep_event(void *user, const Pwr__InputEvent *event)
{
    struct pwr_producer_thread *self = user;
    g_autoptr(GBytes) bytes = pwr_message_pack(&event->base);
    struct pwr_unpacked *copy =
        pwr_message_unpack(event->base.descriptor, g_bytes_get_data(bytes, NULL),
                           g_bytes_get_size(bytes), NULL, &(struct pwr_error){0});
    if (!copy)
        return;
    PWR_LOCK(&self->mutex);
    if (self->events.length == MAX_EVENTS)
        pwr_release(g_queue_pop_head(&self->events));
    g_queue_push_tail(&self->events, copy);
    eventfd_write(self->event_fd, 1);
    pthread_cond_broadcast(&self->changed);
}

/* Within one machine, compressing takes longer than sending. */
static bool is_loopback(const char *host)
{
    return g_str_equal(host, "localhost") || g_str_equal(host, "::1") ||
           (g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host));
}

static bool open_link(struct pwr_producer_thread *self, struct pwr_error *error)
{
    struct pwr_link *link = pwr_socket_link_open(&self->address, error);
    PWR_LOCK(&self->mutex);
    self->link = link;
    if (link && self->stops)
        pwr_socket_link_abort(link);
    return link != NULL;
}

static bool dial(struct pwr_producer_thread *self, struct pwr_error *error)
{
    const paintwire_options *options = &self->options;
    char fresh_token[MAX_TOKEN_BYTES + 1] = "";
    if (options->get_token && !options->get_token(options->user, fresh_token, MAX_TOKEN_BYTES))
        return pwr_fail(error, PWR_ERROR_SYSTEM, "get_token gave no token");
    if (!open_link(self, error))
        return false;
    struct pwr_producer_params params = {
        .link = self->link,
        .token = options->get_token ? g_strstrip(fresh_token) : self->address.token,
        .compress = !is_loopback(self->address.host),
        .input = keep_event,
        .user = self,
        .hears_views = true,
        .caches_shared_only = true,
        .never_store = options->never_store,
        .identity = &self->identity,
    };
    pwr_socket_link_set_deadline(self->link, HANDSHAKE_TIME);
    struct pwr_producer *producer = pwr_producer_create(&params, error);
    if (!producer)
        return false;
    pwr_socket_link_set_deadline(self->link, 0);
    pwr_sender_init(&self->sender, producer);
    if (!pwr_producer_wait(producer, error)) /* the server may still refuse it after the welcome */
        return false;
    PWR_LOCK(&self->mutex);
    self->limits = *pwr_producer_limits(producer);
    self->is_open = self->has_opened = true;
    pthread_cond_broadcast(&self->changed);
    return true;
}

static void free_sent_scene(void *data)
{
    struct sent_scene *sent = data;
    pwr_release(sent->scene);
    g_free(sent);
}

static void hang_up(struct pwr_producer_thread *self)
{
    g_queue_clear_full(&self->in_flight, free_sent_scene);
    pwr_sender_finish(&self->sender);
    g_clear_pointer(&self->sender.producer, pwr_producer_destroy);
    self->last_sent = 0;
    PWR_LOCK(&self->mutex);
    g_clear_pointer(&self->link, pwr_link_destroy);
    self->is_open = false;
}

/* Returns true if the server has accepted more scenes. */
static bool note_acknowledgements(struct pwr_producer_thread *self)
{
    uint64_t acknowledged = pwr_producer_acknowledged(self->sender.producer);
    bool has_news = false;
    PWR_LOCK(&self->mutex);
    for (struct sent_scene *sent;
         (sent = g_queue_peek_head(&self->in_flight)) && sent->number <= acknowledged;) {
        replace_scene(&self->accepted, sent->scene);
        free_sent_scene(g_queue_pop_head(&self->in_flight));
        pthread_cond_broadcast(&self->changed);
        has_news = true;
    }
    return has_news;
}

/* After a refusal for want of memory the server keeps its last scene, and forgets all ids. */
static bool recover_from_refusal(struct pwr_producer_thread *self, struct pwr_error *error)
{
    struct pwr_producer *producer = self->sender.producer;
    note_acknowledgements(self);
    if (error->code != PWR_ERROR_BUDGET || !pwr_producer_restart(producer, &(struct pwr_error){0}))
        return false;
    const struct sent_scene *refused = g_queue_peek_head(&self->in_flight);
    PWR_LOCK(&self->mutex);
    if (refused && refused->scene == self->accepted)
        return false; /* a replay, so the program believes that this scene shows */
    if (refused && refused->scene == self->newest) {
        replace_scene(&self->newest, self->accepted);
        self->refusal = *error;
        pthread_cond_broadcast(&self->changed);
    }
    if (refused)
        self->last_sent = refused->scene->object.serial;
    g_queue_clear_full(&self->in_flight, free_sent_scene);
    pwr_sender_finish(&self->sender);
    pwr_sender_init(&self->sender, producer);
    *error = (struct pwr_error){0};
    return true;
}

static void send_scene(struct pwr_producer_thread *self, const struct pwr_frozen_scene *scene,
                       struct pwr_error *error)
{
    pwr_sender_commit(&self->sender, scene, error);
    struct sent_scene sent = {scene, pwr_producer_last_request(self->sender.producer)};
    g_queue_push_tail(&self->in_flight, g_memdup2(&sent, sizeof sent));
    self->last_sent = scene->object.serial;
}

static bool is_outage(const struct pwr_error *error)
{
    return error->code == PWR_ERROR_SYSTEM || error->code == PWR_ERROR_DRAINING ||
           error->code == PWR_ERROR_TIMEOUT;
}

/* Sets `error` only if the producer has failed too. */
static void run_request(struct pwr_producer_thread *self, struct request *request,
                        struct pwr_error *error)
{
    request->error = (struct pwr_error){0};
    request->run(&self->sender, request->user, &request->error);
    pwr_producer_check(self->sender.producer, error);
    bool may_reconnect = is_outage(error) || error->code == PWR_ERROR_UNAUTHENTICATED;
    if (may_reconnect && ++request->attempts < MAX_REQUEST_ATTEMPTS)
        return;
    PWR_LOCK(&self->mutex);
    self->request = NULL;
    pthread_cond_broadcast(&self->changed);
}

/* Does the next thing that there is to do, or sleeps until there may be one. */
static void step(struct pwr_producer_thread *self, struct pwr_error *error)
{
    if (!pwr_producer_poll(self->sender.producer, error))
        return;
    if (note_acknowledgements(self)) {
        self->outage_start = 0;
        pwr_sender_collect(&self->sender);
        return;
    }

    pthread_mutex_lock(&self->mutex);
    bool sends = self->newest && self->newest->object.serial > self->last_sent &&
                 self->in_flight.length < MAX_SCENES_IN_FLIGHT;
    const struct pwr_frozen_scene *scene = sends ? pwr_retain(self->newest) : NULL;
    struct request *request = self->request;
    pthread_mutex_unlock(&self->mutex);

    if (scene) {
        send_scene(self, scene, error);
    } else if (!g_queue_is_empty(&self->in_flight)) {
        pwr_socket_link_sleep(self->link);
    } else if (request) {
        run_request(self, request, error);
    } else {
        self->outage_start = 0;
        pwr_socket_link_sleep(self->link);
    }
}

/* Returns with the reason for which the connection ended. */
static void serve(struct pwr_producer_thread *self, struct pwr_error *error)
{
    while (!error->code || recover_from_refusal(self, error))
        step(self, error);
}

static int64_t deadline_after(int64_t start, double seconds)
{
    const double longest = 1e9;
    return seconds >= 0 && seconds < longest ? start + (int64_t)(seconds * G_USEC_PER_SEC)
                                             : G_MAXINT64;
}

/* Waits before the next attempt. Returns false, with the cause in `error`, if there is none. */
static bool pause_to_retry(struct pwr_producer_thread *self, bool was_open, struct pwr_error *error)
{
    bool has_expired =
        was_open && error->code == PWR_ERROR_UNAUTHENTICATED && self->options.get_token;
    bool is_full = !was_open && error->code == PWR_ERROR_BUDGET;
    PWR_LOCK(&self->mutex);
    if (!self->has_opened || !(is_outage(error) || has_expired || is_full))
        return false;

    int64_t now = g_get_monotonic_time();
    if (!self->outage_start) {
        self->outage_start = now;
        self->retry_time = FIRST_RETRY_TIME;
    }
    int64_t give_up = deadline_after(self->outage_start, self->options.reconnect_seconds);
    if (now >= give_up)
        return pwr_error_prefix(error, "no connection for %g s", self->options.reconnect_seconds);
    /* At a random moment, so that the producers of a restarted server do not come all at once. */
    int64_t until = MIN(now + g_random_int_range(self->retry_time / 2, self->retry_time), give_up);
    self->retry_time = MIN(2 * self->retry_time, MAX_RETRY_TIME);
    while (!self->stops && await_change(self, until))
        continue;
    return !self->stops;
}

static void *run(void *user)
{
    struct pwr_producer_thread *self = user;
    pthread_setname_np(pthread_self(), "pwr-session");
    struct pwr_error error;
    bool was_open;
    do {
        error = (struct pwr_error){0};
        was_open = dial(self, &error);
        if (was_open)
            serve(self, &error);
        hang_up(self);
    } while (pause_to_retry(self, was_open, &error));

    PWR_LOCK(&self->mutex);
    self->failure = error;
    eventfd_write(self->event_fd, 1);
    pthread_cond_broadcast(&self->changed);
    return NULL;
}

/* The thread takes no signals: those are the program's. */
static bool start(struct pwr_producer_thread *self, struct pwr_error *error)
{
    self->event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (self->event_fd < 0)
        return pwr_fail(error, PWR_ERROR_SYSTEM, "cannot open a descriptor: %s", g_strerror(errno));
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&self->thread, NULL, run, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    self->has_thread = cause == 0;
    return self->has_thread ||
           pwr_fail(error, PWR_ERROR_SYSTEM, "cannot start a thread: %s", g_strerror(cause));
}

/* Call with the mutex. */
static bool check(const struct pwr_producer_thread *self, struct pwr_error *error)
{
    if (self->failure.code)
        *error = self->failure;
    return !self->failure.code;
}

/* A child of fork() has no thread to wait for, and the mutex may be locked for ever. */
static bool check_process(const struct pwr_producer_thread *self, struct pwr_error *error)
{
    return self->process == getpid() ||
           pwr_fail(error, PWR_ERROR_UNSUPPORTED,
                    "the session belongs to the parent process; connect after the fork");
}

static bool await_opening(struct pwr_producer_thread *self, struct pwr_limits *limits,
                          struct pwr_error *error)
{
    PWR_LOCK(&self->mutex);
    while (!self->has_opened && check(self, error))
        pthread_cond_wait(&self->changed, &self->mutex);
    *limits = self->limits;
    return self->has_opened;
}

struct pwr_producer_thread *pwr_producer_thread_start(const char *address,
                                                      const paintwire_options *options,
                                                      struct pwr_limits *limits,
                                                      struct pwr_error *error)
{
    struct pwr_producer_thread *self = g_new(struct pwr_producer_thread, 1);
    *self = (struct pwr_producer_thread){.options = *options, .process = getpid(), .event_fd = -1};
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    if (options->reconnect_seconds == 0)
        self->options.reconnect_seconds = DEFAULT_RECONNECT_SECONDS;
    bool is_valid = pwr_address_parse(&self->address, address, error);
    if (options->token) {
        g_free(self->address.token);
        self->address.token = g_strstrip(g_strdup(options->token));
    }
    if (is_valid && start(self, error) && await_opening(self, limits, error))
        return self;
    pwr_producer_thread_destroy(self);
    return NULL;
}

static void stop(struct pwr_producer_thread *self)
{
    PWR_LOCK(&self->mutex);
    self->stops = true;
    if (self->link)
        pwr_socket_link_abort(self->link);
    pthread_cond_broadcast(&self->changed);
}

void pwr_producer_thread_destroy(struct pwr_producer_thread *self)
{
    if (!self || !check_process(self, &(struct pwr_error){0}))
        return;
    stop(self);
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    if (self->event_fd >= 0)
        close(self->event_fd);
    g_queue_clear_full(&self->events, (GDestroyNotify)pwr_release);
    pwr_release(self->newest);
    pwr_release(self->accepted);
    pwr_address_finish(&self->address);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->mutex);
    g_free(self);
}

paintwire_state pwr_producer_thread_state(struct pwr_producer_thread *self)
{
    if (!check_process(self, &(struct pwr_error){0}))
        return PAINTWIRE_STATE_FAILED;
    PWR_LOCK(&self->mutex);
    if (self->failure.code)
        return PAINTWIRE_STATE_FAILED;
    return self->is_open ? PAINTWIRE_STATE_OPEN : PAINTWIRE_STATE_RECONNECTING;
}

static void wake(struct pwr_producer_thread *self)
{
    if (self->link)
        pwr_socket_link_wake(self->link);
}

bool pwr_producer_thread_commit(struct pwr_producer_thread *self,
                                const struct pwr_frozen_scene *scene, struct pwr_error *error)
{
    if (!check_process(self, error))
        return false;
    PWR_LOCK(&self->mutex);
    replace_scene(&self->newest, scene);
    self->refusal = (struct pwr_error){0};
    wake(self);
    return check(self, error);
}

bool pwr_producer_thread_wait(struct pwr_producer_thread *self, double seconds,
                              struct pwr_error *error)
{
    int64_t deadline = deadline_after(g_get_monotonic_time(), seconds);
    if (!check_process(self, error))
        return false;
    PWR_LOCK(&self->mutex);
    while (check(self, error) && self->newest != self->accepted)
        if (!await_change(self, deadline))
            return false;
    if (!error->code)
        *error = self->refusal;
    return !error->code;
}

bool pwr_producer_thread_call(struct pwr_producer_thread *self, pwr_request *request, void *user,
                              struct pwr_error *error)
{
    struct request call = {.run = request, .user = user};
    if (!check_process(self, error))
        return false;
    PWR_LOCK(&self->mutex);
    self->request = &call;
    wake(self);
    while (self->request && check(self, error))
        pthread_cond_wait(&self->changed, &self->mutex);
    self->request = NULL;
    if (!error->code)
        *error = call.error;
    return !error->code;
}

struct pwr_unpacked *pwr_producer_thread_next_event(struct pwr_producer_thread *self,
                                                    double seconds, struct pwr_error *error)
{
    int64_t deadline = deadline_after(g_get_monotonic_time(), seconds);
    if (!check_process(self, error))
        return NULL;
    PWR_LOCK(&self->mutex);
    while (g_queue_is_empty(&self->events))
        if (!check(self, error) || !await_change(self, deadline))
            return NULL;
    if (self->events.length == 1 && !self->failure.code)
        eventfd_read(self->event_fd, &(eventfd_t){0});
    return g_queue_pop_head(&self->events);
}

int pwr_producer_thread_event_fd(const struct pwr_producer_thread *self)
{
    return self->event_fd;
}
