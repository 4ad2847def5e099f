#include "tools/load/run/viewer.h"

#include "codec/protocol/link.h"
#include "tools/load/run/checker.h"
#include "tools/load/run/frame_reader.h"
#include "tools/load/run/motion.h"
#include "tools/load/run/stopwatch.h"

enum {
    CHECK_TIME = 1000 * 1000,  /* between a viewer's pictures that are checked */
    STATUS_TIME = 3000 * 1000, /* between asks for the status, as in a browser */
    MAX_VISIT = 4000 * 1000,
    NARROW_BYTES_PER_SECOND = 16000,
    FREEZE_PERIOD = 8000 * 1000,
    FREEZE_TIME = 6000 * 1000, /* long enough for the server to give up on it */
};

/* How a viewer reads. Where some are slow, viewers take these in turn. */
enum pace {
    PACE_PROMPT,
    PACE_NARROW,
    PACE_FREEZING,
};

struct connection {
    struct pwr_client_socket *socket; /* NULL between connections */
    struct pwr_timer greeting, next_ask;
    bool rests_long;             /* for more than STATUS_TIME, until it is next used */
    struct frame_reader *reader; /* from the greeting on */
    struct pwr_display *display; /* if the viewer decodes */
    GQueue inbox;                /* of GBytes, which a slow viewer has yet to read */
    int64_t carried_at;          /* when a narrow link has carried what was read */
    bool online;
    uint32_t viewport; /* the sequence of the last one sent */

    bool has_commit; /* its last frame was of this run */
    uint32_t commit;
    bool sharp, has_been_sharp;
    int64_t check_at;
};

struct viewer {
    struct viewer_params params;
    struct run *run;
    enum pace pace;
    GRand *random;
    struct motion motion;
    struct stopwatch stopwatch;
    struct pwr_timer timer;
    struct connection connection;

    int64_t connect_at;
    int64_t leave_offset; /* from the run's start */
    int failures;         /* since it last showed a picture */
    struct pwr_error last_failure;
    atomic_int *rests_in; /* the run's count that it is in while it waits for nothing, or NULL */
};

static void send_envelope(struct viewer *viewer, const Pwr__ClientEnvelope *envelope)
{
    g_autoptr(GBytes) bytes = pwr_message_pack(&envelope->base);
    pwr_client_socket_send(viewer->connection.socket, bytes);
}

static void ask_status(void *viewer)
{
    Pwr__Empty empty = PWR__EMPTY__INIT;
    Pwr__ClientEnvelope envelope = PWR__CLIENT_ENVELOPE__INIT;
    envelope.body_case = PWR__CLIENT_ENVELOPE__BODY_ASK_STATUS;
    envelope.ask_status = &empty;
    send_envelope(viewer, &envelope);
}

static void rest_before_asking(struct connection *connection, uint32_t seconds)
{
    int64_t rest = (int64_t)seconds * G_USEC_PER_SEC;
    connection->rests_long = rest > STATUS_TIME;
    pwr_timer_set(&connection->next_ask, MAX(rest, STATUS_TIME));
}

static void send_request(struct viewer *viewer, Pwr__ViewRequest *request)
{
    Pwr__ClientEnvelope envelope = PWR__CLIENT_ENVELOPE__INIT;
    envelope.body_case = PWR__CLIENT_ENVELOPE__BODY_VIEW;
    envelope.view = request;
    send_envelope(viewer, &envelope);
}

static void send_viewport(struct viewer *viewer)
{
    Pwr__Viewport viewport = motion_viewport(&viewer->motion, ++viewer->connection.viewport);
    Pwr__ViewerSettings settings = PWR__VIEWER_SETTINGS__INIT;
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.settings = viewport.sequence == 1 ? &settings : NULL;
    request.viewport = &viewport;
    viewer->connection.sharp = false;
    send_request(viewer, &request);
}

static void receive(void *user, GBytes *message);

static void greet(void *user)
{
    struct viewer *viewer = user;
    viewer->connection.reader =
        frame_reader_create(viewer->params.loop, viewer->connection.socket, receive, viewer);
    viewer->connection.next_ask =
        (struct pwr_timer){.loop = viewer->params.loop, .fire = ask_status, .user = viewer};
    Pwr__Hello hello = PWR__HELLO__INIT;
    hello.version = PWR_PROTOCOL_VERSION;
    hello.viewer = true;
    if (viewer->params.stream->address.token)
        hello.token = viewer->params.stream->address.token;
    Pwr__ClientEnvelope envelope = PWR__CLIENT_ENVELOPE__INIT;
    envelope.body_case = PWR__CLIENT_ENVELOPE__BODY_HELLO;
    envelope.hello = &hello;
    send_envelope(viewer, &envelope);
    send_viewport(viewer);
    viewer->connection.online = true;
    viewer->run->stats->online++;
}

/* A refusal may have come with the upgrade, and the library has a turn to pass that on. */
static void greet_soon(void *user)
{
    struct viewer *viewer = user;
    viewer->connection.greeting =
        (struct pwr_timer){.loop = viewer->params.loop, .fire = greet, .user = viewer};
    pwr_timer_set(&viewer->connection.greeting, 0);
}

static void disconnect(struct viewer *viewer)
{
    struct connection *connection = &viewer->connection;
    viewer->run->stats->online -= connection->online;
    pwr_timer_stop(&connection->greeting);
    pwr_timer_stop(&connection->next_ask);
    frame_reader_destroy(connection->reader);
    pwr_client_socket_close(connection->socket);
    pwr_display_destroy(connection->display);
    g_queue_clear_full(&connection->inbox, (GDestroyNotify)g_bytes_unref);
    *connection = (struct connection){0};
}

/* Of an outage only the start counts, since viewer_destroy counts one that never ends. */
static void fail(struct viewer *viewer, const struct pwr_error *error)
{
    int64_t now = g_get_monotonic_time();
    if (viewer->failures == 0) {
        run_note_loss(viewer->run, "a viewer", error);
        stopwatch_await_sharpness(&viewer->stopwatch, METRIC_RECOVERY, now);
    } else if (error->code == PWR_ERROR_MALFORMED || error->code == PWR_ERROR_UNKNOWN_ID ||
               error->code == PWR_ERROR_PROTOCOL) {
        run_note_loss(viewer->run, "a viewer", error); /* no outage explains bad bytes */
    }
    viewer->last_failure = *error;
    viewer->connect_at = now + retry_delay(viewer->failures++);
    disconnect(viewer);
}

static void check_picture(struct viewer *viewer, int64_t now)
{
    struct connection *connection = &viewer->connection;
    connection->check_at = now + CHECK_TIME;
    checker_add(viewer->run->checker, viewer->params.stream, connection->commit,
                connection->display, &viewer->motion.view);
}

static void note_frame(struct viewer *viewer, const Pwr__Frame *frame, int64_t now)
{
    struct connection *connection = &viewer->connection;
    connection->commit = (uint32_t)frame->tag;
    connection->has_commit = frame->tag == stream_tag(viewer->params.stream, connection->commit);
    connection->sharp = connection->has_commit && frame->complete &&
                        frame->viewport == connection->viewport &&
                        motion_is_at_rest(&viewer->motion);
    connection->has_been_sharp |= connection->sharp;

    /* A connection's first frames come ahead of their tiles. */
    if (connection->has_commit && connection->has_been_sharp)
        stopwatch_note_commit(&viewer->stopwatch, connection->commit, now);
    if (!connection->sharp)
        return;
    viewer->failures = 0;
    stopwatch_note_sharpness(&viewer->stopwatch, connection->commit, now);
    if (connection->display && now >= connection->check_at &&
        checker_backlog(viewer->run->checker) < viewer->run->settings->checkers)
        check_picture(viewer, now);
}

static void apply_update(struct viewer *viewer, const Pwr__ViewUpdate *update,
                         struct pwr_error *error)
{
    struct pwr_display *display = viewer->connection.display;
    if (display && !pwr_display_apply(display, update, error))
        return;
    if (viewer->connection.rests_long)
        rest_before_asking(&viewer->connection, 0);
    viewer->run->stats->counters[COUNTER_TILES] += update->n_tiles;
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.acknowledged = update->sequence;
    if (!update->acknowledgement_optional)
        send_request(viewer, &request);
    if (update->frame)
        note_frame(viewer, update->frame, g_get_monotonic_time());
}

static void read_message(struct viewer *viewer)
{
    g_autoptr(GBytes) bytes = g_queue_pop_head(&viewer->connection.inbox);
    viewer->run->stats->counters[COUNTER_BYTES] += g_bytes_get_size(bytes);
    struct pwr_error error = {0};
    struct pwr_unpacked *unpacked = pwr_server_envelope_unpack(bytes, &error);
    const Pwr__ServerEnvelope *envelope = unpacked ? unpacked->message : NULL;
    if (envelope && envelope->body_case == PWR__SERVER_ENVELOPE__BODY_VIEW)
        apply_update(viewer, envelope->view, &error);
    else if (envelope && envelope->body_case == PWR__SERVER_ENVELOPE__BODY_STATUS)
        rest_before_asking(&viewer->connection, envelope->status->rest_seconds);
    else if (envelope && envelope->body_case == PWR__SERVER_ENVELOPE__BODY_WELCOME &&
             envelope->welcome->answers_status)
        ask_status(viewer);
    pwr_release(unpacked);
    if (error.code)
        fail(viewer, &error);
}

/* When the next message may be read. Outside the measured time, nobody is slow. */
static int64_t read_due(const struct viewer *viewer, int64_t now)
{
    const struct run *run = viewer->run;
    const GList *next = viewer->connection.inbox.head;
    if (!next)
        return NEVER;
    if (viewer->pace == PACE_PROMPT || now < run->start)
        return now;
    int64_t due = now - (now - run->start) % FREEZE_PERIOD + FREEZE_TIME;
    if (viewer->pace == PACE_NARROW)
        due = viewer->connection.carried_at +
              (int64_t)g_bytes_get_size(next->data) * G_USEC_PER_SEC / NARROW_BYTES_PER_SECOND;
    return MIN(due, run->end);
}

static void receive(void *user, GBytes *message)
{
    struct viewer *viewer = user;
    if (g_queue_is_empty(&viewer->connection.inbox))
        viewer->connection.carried_at = g_get_monotonic_time();
    g_queue_push_tail(&viewer->connection.inbox, g_bytes_ref(message));
    viewer_advance(viewer);
}

static void lose_socket(void *user, const struct pwr_error *error)
{
    struct viewer *viewer = user;
    /* The server's reason may be among what a slow viewer has not read. */
    while (!g_queue_is_empty(&viewer->connection.inbox))
        read_message(viewer);
    if (viewer->connection.socket)
        fail(viewer, error);
    viewer_advance(viewer);
}

static void connect_now(struct viewer *viewer)
{
    static const struct pwr_client_events events = {greet_soon, receive, lose_socket};
    viewer->connect_at = NEVER;
    viewer->connection.display = viewer->params.decodes ? pwr_display_create() : NULL;
    viewer->connection.socket = pwr_client_socket_open(
        viewer->params.dialer, viewer->params.stream->address.name, &events, viewer);
}

static void leave_and_join(struct viewer *viewer, int64_t due)
{
    viewer->leave_offset += g_rand_int_range(viewer->random, 0, MAX_VISIT);
    disconnect(viewer);
    stopwatch_await_sharpness(&viewer->stopwatch, METRIC_JOIN, due);
    connect_now(viewer);
}

static void move(struct viewer *viewer, int64_t due)
{
    motion_step(&viewer->motion);
    if (viewer->connection.online)
        send_viewport(viewer);
    if (motion_is_at_rest(&viewer->motion))
        stopwatch_await_sharpness(&viewer->stopwatch, METRIC_MOVE, due);
}

/* Does one thing that is due, if any is, and returns when the earliest was or will be. */
static int64_t act(struct viewer *viewer, int64_t now)
{
    int64_t read_at = read_due(viewer, now);
    int64_t move_at = motion_due(&viewer->motion);
    int64_t leave_at = run_due(viewer->run, viewer->leave_offset);
    int64_t due = MIN(MIN(read_at, move_at), MIN(leave_at, viewer->connect_at));
    if (read_at <= now) {
        read_message(viewer);
        viewer->connection.carried_at = read_at;
    } else if (move_at <= now) {
        move(viewer, move_at);
    } else if (leave_at <= now) {
        leave_and_join(viewer, leave_at);
    } else if (viewer->connect_at <= now) {
        connect_now(viewer);
    }
    return due;
}

static void rest_in(struct viewer *viewer, atomic_int *count, int64_t now)
{
    if (count == viewer->rests_in)
        return;
    if (viewer->rests_in)
        --*viewer->rests_in;
    viewer->rests_in = count;
    /* The first picture and the last are always checked. */
    if (count && viewer->connection.display)
        check_picture(viewer, now);
    if (count)
        ++*count;
}

void viewer_advance(struct viewer *viewer)
{
    struct run *run = viewer->run;
    atomic_int *count = run->start == NEVER ? &run->ready : &run->settled;
    int64_t now = g_get_monotonic_time();
    int64_t due = now;
    while (due <= now)
        due = act(viewer, now);
    if (due == NEVER)
        pwr_timer_stop(&viewer->timer);
    else
        pwr_timer_set(&viewer->timer, due - now);

    const struct connection *connection = &viewer->connection;
    bool is_done = due == NEVER && connection->sharp &&
                   stream_due(viewer->params.stream, connection->commit + 1) == NEVER;
    rest_in(viewer, is_done ? count : NULL, now);
}

static void fire(void *viewer)
{
    viewer_advance(viewer);
}

struct viewer *viewer_create(const struct viewer_params *params)
{
    static const enum pace paces[] = {PACE_PROMPT, PACE_NARROW, PACE_PROMPT, PACE_FREEZING};
    struct run *run = params->stream->run;
    const struct scenario *scenario = run->settings->scenario;
    struct viewer *viewer = g_new(struct viewer, 1);
    *viewer = (struct viewer){
        .params = *params,
        .run = run,
        .pace = paces[scenario->has_slow_viewers ? params->index % G_N_ELEMENTS(paces) : 0],
        .random = g_rand_new_with_seed(params->index),
        .timer = {.loop = params->loop, .fire = fire, .user = viewer},
        .connect_at = params->join_at,
    };
    viewer->leave_offset =
        scenario->churns ? g_rand_int_range(viewer->random, 0, MAX_VISIT / 2) : NEVER;
    motion_init(&viewer->motion, run, viewer->random);
    stopwatch_init(&viewer->stopwatch, params->stream,
                   viewer->pace == PACE_PROMPT ? METRIC_COMMIT : METRIC_SLOW_COMMIT);
    stopwatch_await_sharpness(&viewer->stopwatch, METRIC_JOIN, params->join_at);
    return viewer;
}

void viewer_destroy(struct viewer *viewer)
{
    struct run *run = viewer->run;
    if (!viewer->rests_in && run->timed_out)
        run_stats_add_problem(
            run->stats, COUNTER_ERRORS, 1, "a viewer did not get its %s picture within %g s%s%s",
            run->start == NEVER ? "first" : "last", (double)run->settings->timeout / G_USEC_PER_SEC,
            viewer->failures ? ": " : "", viewer->failures ? viewer->last_failure.message : "");
    stopwatch_finish(&viewer->stopwatch);
    pwr_timer_stop(&viewer->timer);
    disconnect(viewer);
    g_rand_free(viewer->random);
    g_free(viewer);
}
