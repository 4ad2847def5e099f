#include "server/session/ingest.h"

#include "codec/protocol/payload.h"
#include "server/log/log.h"
#include "server/session/hub_private.h"
#include "server/session/image_render.h"
#include "server/session/reclaim.h"
#include "server/session/reply_queue.h"

enum {
    MAX_QUEUED_BYTES = 8 << 20,
    MIN_QUEUED_BYTES = 256 << 10,
    MAX_PENDING_REPLIES = 4096,
    MAX_HELD_FRAMES = 2,
    MAX_UNSHOWN_MICROSECONDS = 1000, /* of a run that has a commit to show */
};

/* A counted object: each of its tasks holds a reference, and so does the session. */
struct pwr_ingest {
    struct pwr_object object;
    struct pwr_hub *hub;
    struct pwr_session *session; /* NULL once it has ended */
    struct pwr_task_namespace *tasks;
    struct pwr_ingest_peer peer; /* zeroed once the producer has gone */
    struct pwr_grant grant;

    GQueue inbox;        /* of struct pwr_unpacked */
    size_t queued_bytes; /* there and in `batch` */
    size_t batch_bytes;

    /* These are the worker's while `parse` is pending. */
    struct pwr_task parse;
    struct pwr_interpreter *interpreter;
    GQueue batch;
    int64_t parse_began;
    bool interrupted; /* to show a commit */

    bool can_continue; /* the interpreter can go on without new envelopes */
    bool held;
    bool missed_view;         /* while the producer was behind with its reading */
    bool discarding;          /* from a refusal until the producer restarts */
    struct pwr_error refusal; /* until the worker has stopped, and the producer can be told */
    bool failed;              /* it ends once the replies before the error are sent */
    struct pwr_cache_counters paint, transfer; /* as last added to the hub's counters */
    uint64_t resends;                          /* likewise */
    struct pwr_task *hold_timer;
    uint64_t held_at; /* the count of commands when that timer started */
    struct pwr_image_render *render;
    enum pwr_io_task_kind io; /* that the commands wait for; it starts once every reply is sent */
    bool io_started;
    struct pwr_image_decodes *decodes;
    struct pwr_reply_queue replies;
    struct pwr_error close_reason; /* set while it drains */
};

static void advance(struct pwr_ingest *ingest);

static void finish_ingest(void *object)
{
    struct pwr_ingest *ingest = object;
    g_queue_clear_full(&ingest->inbox, (GDestroyNotify)pwr_release);
    g_queue_clear_full(&ingest->batch, (GDestroyNotify)pwr_release);
    pwr_reply_queue_clear(&ingest->replies);
    pwr_task_release(ingest->tasks, ingest->interpreter); /* it may own millions of objects */
    pwr_release(ingest->tasks);
    ingest->hub->ending_ingests--;
}

static void stop_hold_timer(struct pwr_ingest *ingest)
{
    if (ingest->hold_timer)
        pwr_task_cancel(g_steal_pointer(&ingest->hold_timer));
}

static void stop_work(struct pwr_ingest *ingest)
{
    stop_hold_timer(ingest);
    pwr_task_cancel(&ingest->parse);
    pwr_image_decodes_close(g_steal_pointer(&ingest->decodes));
    if (ingest->render)
        pwr_image_render_cancel(g_steal_pointer(&ingest->render));
}

static void end(struct pwr_ingest *ingest)
{
    stop_work(ingest);
    struct pwr_session *session = g_steal_pointer(&ingest->session);
    session->producer = NULL;
    session->producer_left_at = g_get_monotonic_time();
    session->hub->ending_ingests++;
    session->hub->counters.caches[PWR_CACHE_TRANSFER].bytes -= ingest->transfer.bytes;
    pwr_session_storage_did_lose_producer(session->storage);
    pwr_mailbox_unlink_all(session->mailbox);
    pwr_session_leave(session);
    pwr_release(ingest);
}

void pwr_ingest_abort(struct pwr_ingest *ingest, const struct pwr_error *error)
{
    if (ingest->peer.fail)
        ingest->peer.fail(ingest->peer.user, error);
    end(ingest);
}

/* For commands that have failed. Whoever calls it must return without touching the ingest. */
static void fail(struct pwr_ingest *ingest, const struct pwr_error *error)
{
    if (error->code != PWR_ERROR_BUDGET || !ingest->peer.restarts) {
        pwr_ingest_abort(ingest, error);
        return;
    }
    ingest->refusal = *error;
    stop_work(ingest);
    pwr_reply_queue_clear(&ingest->replies);
    advance(ingest);
}

/* Returns false if a command has failed. The ingest may then be gone. */
static bool send_replies(struct pwr_ingest *ingest)
{
    struct pwr_error error = {0};
    if (pwr_reply_queue_flush(&ingest->replies, ingest->session, ingest->decodes, &ingest->peer,
                              &error))
        return true;
    fail(ingest, &error);
    return false;
}

static void did_decode_image(void *ingest)
{
    if (send_replies(ingest))
        advance(ingest);
}

static void finish_hold_timer(struct pwr_task *timer)
{
    struct pwr_ingest *ingest = timer->user;
    if (ingest->hold_timer == timer) {
        ingest->hold_timer = NULL;
        struct pwr_error error = {0};
        pwr_fail(&error, PWR_ERROR_TIMEOUT,
                 "a purged transfer cache entry was not sent again within %" G_GUINT64_FORMAT " ms",
                 ingest->session->hub->settings.limits.hold_ms);
        pwr_ingest_abort(ingest, &error);
    }
    g_free(timer);
    pwr_release(ingest);
}

static void update_hold_timer(struct pwr_ingest *ingest, uint64_t commands)
{
    if (!ingest->held || commands != ingest->held_at)
        stop_hold_timer(ingest);
    if (!ingest->held || ingest->hold_timer)
        return;
    ingest->held_at = commands;
    ingest->hold_timer = g_new(struct pwr_task, 1);
    *ingest->hold_timer =
        (struct pwr_task){.finish = finish_hold_timer, .user = pwr_retain(ingest)};
    int64_t milliseconds = (int64_t)ingest->session->hub->settings.limits.hold_ms;
    pwr_task_submit_after(ingest->session->context.tasks, ingest->hold_timer,
                          milliseconds * G_TIME_SPAN_MILLISECOND);
}

static void finish_render(void *user, const struct pwr_image *image, const struct pwr_error *error)
{
    struct pwr_ingest *ingest = user;
    ingest->render = NULL;
    if (!image) {
        fail(ingest, error);
        return;
    }
    if (error->code) {
        uint32_t id = pwr_interpreter_outcome(ingest->interpreter)->render.entry_id;
        pwr_reply_queue_add_damage(&ingest->replies, id, error->message);
    }
    pwr_interpreter_supply(ingest->interpreter, image);
    ingest->can_continue = true;
    advance(ingest);
}

/* During a drain an import cannot finish, since its exporter is being disconnected too. */
static bool gives_up_import(const struct pwr_ingest *ingest)
{
    return ingest->close_reason.code &&
           pwr_interpreter_outcome(ingest->interpreter)->render.imported;
}

static void count_change(struct pwr_cache_counters *total, struct pwr_cache_counters *last,
                         struct pwr_cache_counters now)
{
    total->hits += now.hits - last->hits;
    total->misses += now.misses - last->misses;
    total->purges += now.purges - last->purges;
    total->bytes += now.bytes - last->bytes;
    *last = now;
}

static void take_outcome(struct pwr_ingest *ingest, struct pwr_outcome *outcome)
{
    struct pwr_session *session = ingest->session;
    struct pwr_hub_counters *counters = &session->hub->counters;
    count_change(&counters->caches[PWR_CACHE_PAINT], &ingest->paint, outcome->paint);
    count_change(&counters->caches[PWR_CACHE_TRANSFER], &ingest->transfer, outcome->transfer);
    counters->transfer_resends += outcome->resends - ingest->resends;
    ingest->resends = outcome->resends;

    if (!pwr_session_name_mailbox(session, outcome->mailbox, &outcome->error)) {
        outcome->state = PWR_INTERPRETER_FAILED;
        g_array_set_size(outcome->frames, 0);
        g_queue_clear_full(&outcome->replies, (GDestroyNotify)g_bytes_unref);
    }
    pwr_reply_queue_take_images_and_frames(&ingest->replies, ingest->decodes, outcome);
    for (GBytes *reply; (reply = g_queue_pop_head(&outcome->replies));)
        pwr_reply_queue_add(&ingest->replies, reply);

    ingest->can_continue = outcome->state == PWR_INTERPRETER_PAUSED || ingest->interrupted;
    ingest->held = outcome->state == PWR_INTERPRETER_HELD;
    update_hold_timer(ingest, outcome->commands);
    pwr_hub_unload_if_low_on_memory(session->hub);
    if (outcome->state == PWR_INTERPRETER_SAVE || outcome->state == PWR_INTERPRETER_REMOVE) {
        ingest->io = outcome->state == PWR_INTERPRETER_SAVE ? PWR_IO_SAVE : PWR_IO_REMOVE;
        ingest->can_continue = true;
    }
    if (gives_up_import(ingest))
        outcome->error = ingest->close_reason;
    else if (outcome->state == PWR_INTERPRETER_NEEDS_IMAGE)
        ingest->render = pwr_image_render_start(
            &(struct pwr_image_render_params){session, &outcome->render, finish_render, ingest,
                                              &ingest->grant},
            &outcome->error);
    if (outcome->error.code) {
        /* It fails in its turn, so that the replies before it still go out. */
        pwr_reply_queue_add_error(&ingest->replies, &outcome->error);
        ingest->failed = true;
    }
}

/* A commit is shown promptly, however many commands are queued behind it. */
static bool keep_parsing(void *user)
{
    struct pwr_ingest *ingest = user;
    ingest->interrupted = pwr_interpreter_outcome(ingest->interpreter)->frames->len > 0 &&
                          g_get_monotonic_time() - ingest->parse_began > MAX_UNSHOWN_MICROSECONDS;
    return !ingest->interrupted && pwr_task_keep_going(&ingest->parse);
}

static bool reclaim(void *user, struct pwr_shortage *shortage)
{
    struct pwr_ingest *ingest = user;
    if (shortage->task == &ingest->parse) {
        /* The worker sleeps, so its frames can be taken. Each frees the scene that it replaces. */
        pwr_reply_queue_take_images_and_frames(&ingest->replies, ingest->decodes,
                                               pwr_interpreter_outcome(ingest->interpreter));
        bool had_frames = ingest->replies.held_frames > 0;
        if (!send_replies(ingest))
            return false;
        if (had_frames)
            return true;
    }
    /* A scene of its own would stay alive through its ids, but an earlier producer's can go. */
    return pwr_session_reclaim(ingest->session, shortage) ||
           (!ingest->replies.has_committed && pwr_session_unload_scene(ingest->session));
}

static void run_parse(struct pwr_task *task)
{
    struct pwr_ingest *ingest = task->user;
    ingest->parse_began = g_get_monotonic_time();
    struct pwr_memory_wait wait;
    pwr_memory_wait_begin(&wait, task, reclaim, ingest);
    pwr_interpreter_run(ingest->interpreter, &ingest->batch, keep_parsing, ingest);
    pwr_memory_wait_end();
}

static void finish_parse(struct pwr_task *task)
{
    struct pwr_ingest *ingest = task->user;
    if (ingest->session) {
        bool was_full = ingest->queued_bytes >= MIN_QUEUED_BYTES; /* or may have been */
        ingest->queued_bytes -= ingest->batch_bytes;
        for (struct pwr_unpacked *unread; (unread = g_queue_pop_tail(&ingest->batch));) {
            g_queue_push_head(&ingest->inbox, unread);
            ingest->queued_bytes += unread->object.charge;
        }
        if (was_full && ingest->peer.has_room)
            ingest->peer.has_room(ingest->peer.user);
        if (!ingest->refusal.code)
            take_outcome(ingest, pwr_interpreter_outcome(ingest->interpreter));
        if (send_replies(ingest))
            advance(ingest);
    }
    pwr_release(ingest);
}

static void finish_io(void *user, const struct pwr_error *error)
{
    struct pwr_ingest *ingest = user;
    ingest->io = PWR_IO_NONE;
    ingest->io_started = false;
    if (error)
        pwr_ingest_abort(ingest, error);
    else
        advance(ingest);
}

/* Returns true if the commands can go on. A scene is stored only once its images are sound. */
static bool run_io(struct pwr_ingest *ingest)
{
    if (ingest->io && !ingest->io_started && g_queue_is_empty(&ingest->replies.items)) {
        ingest->io_started =
            pwr_session_storage_request(ingest->session->storage, ingest->io, finish_io, ingest);
        if (!ingest->io_started)
            ingest->io = PWR_IO_NONE;
    }
    return !ingest->io;
}

static void start_interpreter(struct pwr_ingest *ingest)
{
    const struct pwr_session *session = ingest->session;
    const struct pwr_limits *limits = &session->hub->settings.limits;
    ingest->decodes = pwr_image_decodes_create(ingest->tasks, did_decode_image, ingest);
    pwr_image_decodes_wait_for_memory(ingest->decodes, reclaim);
    ingest->interpreter = pwr_interpreter_create(&(struct pwr_interpreter_params){
        .limits = limits,
        .budget = session->budget,
        .mailbox = session->mailbox->name,
        .max_scene_bytes = limits->session_bytes,
        .has_committed = ingest->replies.has_committed && session->scene,
        .sync_point = session->mailbox->frames[0].sync_point,
    });
}

/* Drops all that the producer has sent but its last good scene, and tells it why. */
static void refuse_commands(struct pwr_ingest *ingest)
{
    const char *name = ingest->session->name;
    pwr_hub_count_refusal(ingest->hub, ingest->refusal.code);
    pwr_log(PWR_EVENT(PWR_LOG_WARNING, "commands_refused", {{"session", .text = name}}),
            "Refused the commands of session %s: %s", name, ingest->refusal.message);
    g_autoptr(GBytes) envelope = pwr_refusal_envelope(&ingest->refusal);
    ingest->refusal = (struct pwr_error){0};
    ingest->discarding = true;

    g_queue_clear_full(&ingest->inbox, (GDestroyNotify)pwr_release);
    ingest->queued_bytes = 0;
    ingest->failed = ingest->held = ingest->can_continue = false;
    ingest->io = PWR_IO_NONE;
    ingest->hub->counters.caches[PWR_CACHE_TRANSFER].bytes -= ingest->transfer.bytes;
    ingest->paint = ingest->transfer = (struct pwr_cache_counters){0};
    ingest->resends = 0;
    pwr_task_release(ingest->tasks, ingest->interpreter);
    start_interpreter(ingest);
    pwr_session_storage_allow_loads(ingest->session->storage);
    if (ingest->peer.send)
        ingest->peer.send(ingest->peer.user, envelope);
}

/* Starts the worker if it has something to do, or ends an ingest that will never have. */
static void advance(struct pwr_ingest *ingest)
{
    PWR_ASSERT_SERVICE_THREAD();
    if (pwr_task_is_pending(&ingest->parse))
        return;
    if (ingest->refusal.code)
        refuse_commands(ingest);
    if (ingest->failed || !run_io(ingest))
        return;
    if (ingest->render) {
        if (gives_up_import(ingest))
            pwr_ingest_abort(ingest, &ingest->close_reason);
        return;
    }
    bool attached = ingest->peer.send != NULL;
    if (!ingest->can_continue && g_queue_is_empty(&ingest->inbox)) {
        if ((!attached || ingest->close_reason.code) && g_queue_is_empty(&ingest->replies.items))
            pwr_ingest_abort(ingest, &ingest->close_reason);
        return;
    }
    if (ingest->replies.items.length >= MAX_PENDING_REPLIES ||
        ingest->replies.held_frames >= MAX_HELD_FRAMES ||
        (attached && ingest->peer.is_congested(ingest->peer.user)))
        return;

    ingest->batch = ingest->inbox;
    ingest->batch_bytes = ingest->queued_bytes;
    g_queue_init(&ingest->inbox);
    ingest->parse = (struct pwr_task){.run = run_parse,
                                      .finish = finish_parse,
                                      .user = pwr_retain(ingest),
                                      .stage = PWR_STAGE_VALIDATE};
    pwr_task_submit(ingest->tasks, &ingest->parse);
}

static void report_views(struct pwr_ingest *ingest)
{
    ingest->missed_view = false;
    pwr_viewer_group_report_views(pwr_compositor_viewers(ingest->session->compositor),
                                  ingest->peer.hears_views);
}

struct pwr_ingest *pwr_ingest_create(struct pwr_session *session,
                                     const struct pwr_ingest_peer *peer)
{
    pwr_session_join(session);
    if (session->producer) {
        struct pwr_error error = {0};
        pwr_fail(&error, PWR_ERROR_REPLACED,
                 peer->removes ? "session %s is being removed"
                               : "a newer producer has taken session %s",
                 session->name);
        pwr_ingest_abort(session->producer, &error);
    }
    pwr_mailbox_forget_sync_points(session->mailbox);

    struct pwr_ingest *ingest = pwr_object_create(sizeof *ingest, finish_ingest);
    ingest->hub = session->hub;
    ingest->session = session;
    ingest->tasks = pwr_retain(session->producer_lane);
    ingest->peer = *peer;
    if (peer->grant)
        ingest->grant = *peer->grant;
    start_interpreter(ingest);
    session->producer = ingest;
    report_views(ingest);
    ingest->io = PWR_IO_LOCK;
    run_io(ingest);
    return ingest;
}

void pwr_ingest_add(struct pwr_ingest *ingest, struct pwr_unpacked *envelope)
{
    if (ingest->close_reason.code || ingest->discarding) {
        pwr_release(envelope);
        return;
    }
    g_queue_push_tail(&ingest->inbox, envelope);
    ingest->queued_bytes += envelope->object.charge;
    advance(ingest);
}

bool pwr_ingest_restart(struct pwr_ingest *ingest)
{
    bool was_refused = ingest->discarding;
    ingest->discarding = false;
    return was_refused;
}

bool pwr_ingest_is_full(const struct pwr_ingest *ingest)
{
    /* When memory is short, many producers should wait their turn, and not be refused. */
    const struct pwr_budget *budget = ingest->session->hub->budget;
    return ingest->queued_bytes >=
           (budget->used > budget->limit / 2 ? MIN_QUEUED_BYTES : MAX_QUEUED_BYTES);
}

bool pwr_ingest_has_unchecked_images(const struct pwr_ingest *ingest)
{
    return pwr_reply_queue_has_unchecked_images(&ingest->replies);
}

void pwr_ingest_resume(struct pwr_ingest *ingest)
{
    if (ingest->missed_view)
        report_views(ingest);
    advance(ingest);
}

void pwr_ingest_forward(struct pwr_ingest *ingest, const Pwr__InputEvent *event)
{
    bool is_view = event->kind == PWR__INPUT_EVENT__KIND__VIEW;
    bool is_end = event->kind == PWR__INPUT_EVENT__KIND__VIEW_END;
    if (!ingest->peer.send || ((is_view || is_end) && !ingest->peer.hears_views))
        return;
    /* A view is told again later. Its end cannot be, and is too small to add much to the queue. */
    if (!is_end && ingest->peer.is_congested(ingest->peer.user)) {
        ingest->missed_view |= is_view;
        return;
    }
    Pwr__ServerEnvelope envelope =
        PWR_MESSAGE(server_envelope, .body_case = PWR__SERVER_ENVELOPE__BODY_INPUT,
                    .input = (Pwr__InputEvent *)event);
    g_autoptr(GBytes) bytes = pwr_message_pack(&envelope.base);
    ingest->peer.send(ingest->peer.user, bytes);
}

void pwr_ingest_drain(struct pwr_ingest *ingest, const struct pwr_error *reason)
{
    ingest->close_reason = *reason;
    advance(ingest);
}

void pwr_ingest_detach(struct pwr_ingest *ingest)
{
    ingest->peer = (struct pwr_ingest_peer){0};
    report_views(ingest);
    advance(ingest);
}
