#include "tools/load/run/publisher.h"

#include "client/producer/producer.h"
#include "client/transport/socket_link.h"
#include "tools/load/run/content.h"

enum {
    CHURN_TIME = 5000 * 1000,
    RECOVERY_TIME = 3000 * 1000, /* a server may accept a producer, and refuse it a second later */
    REMOVAL_TIME = 5000 * 1000,
};

struct publisher {
    GThread *thread;
    GMutex mutex; /* for changes to the turn's link */
    struct cursor cursor;
};

static void replace_link(struct publisher *publisher, struct pwr_link *link)
{
    g_mutex_lock(&publisher->mutex);
    pwr_link_destroy(publisher->cursor.link);
    publisher->cursor.link = link;
    g_mutex_unlock(&publisher->mutex);
}

/* Returns how long the connection lasted. */
static int64_t take_turn(struct publisher *publisher, struct pwr_error *error)
{
    struct cursor *cursor = &publisher->cursor;
    const struct run *run = cursor->stream->run;
    replace_link(publisher, pwr_socket_link_connect(&cursor->stream->address, error));
    int64_t start = g_get_monotonic_time();
    cursor->commit = stream_catch_up(cursor->stream, cursor->commit);
    cursor->until = run->settings->scenario->churns ? start + CHURN_TIME : NEVER;
    if (cursor->link && !run->stopped)
        run->content->produce(run->content, cursor, error);
    replace_link(publisher, NULL);
    return g_get_monotonic_time() - start;
}

/* A scene that is left goes by itself in the end, so a failure here is none of the run's. */
static void remove_session(const struct pwr_address *address)
{
    struct pwr_error error = {0};
    struct pwr_link *link = pwr_socket_link_connect(address, &error);
    if (!link)
        return;
    pwr_socket_link_set_deadline(link, REMOVAL_TIME);
    struct pwr_producer *producer = pwr_producer_create(
        &(struct pwr_producer_params){.link = link, .token = address->token}, &error);
    if (producer)
        pwr_producer_remove(producer, &error);
    pwr_producer_destroy(producer);
    pwr_link_destroy(link);
}

/* Of an outage only the start counts: if it never ends, the viewers will tell. */
static void *publish(void *user)
{
    struct publisher *publisher = user;
    struct run *run = publisher->cursor.stream->run;
    for (int failures = 0; !run->stopped;) {
        struct pwr_error error = {0};
        if (take_turn(publisher, &error) > RECOVERY_TIME || !error.code)
            failures = 0;
        if (!error.code || run->stopped)
            continue;
        /* It does not fight for a session that another producer has taken. */
        if (!publisher->cursor.has_opened || (error.code == PWR_ERROR_REPLACED && failures == 0)) {
            run_stats_add_problem(run->stats, COUNTER_ERRORS, 1, "a producer: %s", error.message);
            return NULL;
        }
        if (failures == 0)
            run_note_loss(run, "a producer", &error);
        run_sleep(run, g_get_monotonic_time() + retry_delay(failures++));
    }
    if (run->removes_sessions)
        remove_session(&publisher->cursor.stream->address);
    return NULL;
}

struct publisher *publisher_start(const struct stream *stream)
{
    struct publisher *publisher = g_new0(struct publisher, 1);
    publisher->cursor.stream = stream;
    g_mutex_init(&publisher->mutex);
    publisher->thread = g_thread_new("producer", publish, publisher);
    return publisher;
}

void publisher_interrupt(struct publisher *publisher)
{
    g_mutex_lock(&publisher->mutex);
    if (publisher->cursor.link)
        pwr_socket_link_abort(publisher->cursor.link);
    g_mutex_unlock(&publisher->mutex);
}

void publisher_destroy(struct publisher *publisher)
{
    g_thread_join(publisher->thread);
    g_mutex_clear(&publisher->mutex);
    g_free(publisher);
}
