/* A drawing, committed at a steady rate. */
#include "client/session/session.h"
#include "tools/load/run/content.h"
#include "tools/load/scenes/drawing.h"

enum {
    POLL_TIME = 250 * 1000 /* how soon a quiet producer notices that its server has gone */
};

/* Keeps a drawing's canvases on one connection. */
struct painter {
    const struct drawing *drawing;
    struct pwr_producer *producer;
    paintwire_session *session;
    paintwire_canvas *layer, *parts[MAX_PARTS];
    uint32_t seed, versions[MAX_PARTS];
    struct pwr_error error; /* the first */
};

struct drawn_content {
    struct content content;
    struct pwr_link *link;
    struct painter painter; /* of references */
};

/* Keeps the library's last failure, unless the call `succeeded`. */
static bool painter_check(struct painter *painter, bool succeeded)
{
    return succeeded || pwr_fail(&painter->error, (enum pwr_error_code)paintwire_error_code(), "%s",
                                 paintwire_error_message());
}

/* Finish it even if this fails. */
static bool painter_init(struct painter *painter, const struct drawing *drawing,
                         const struct pwr_producer_params *params)
{
    *painter = (struct painter){.drawing = drawing};
    painter->producer = pwr_producer_create(params, &painter->error);
    if (!painter->producer)
        return false;
    painter->session = pwr_session_over_producer(painter->producer);
    paintwire_set_background(painter->session, drawing->background);
    painter->layer = paintwire_canvas_create(painter->session, drawing->size.x, drawing->size.y);
    /* A missing font should stop a run before it starts. */
    return painter_check(painter, painter->layer && drawing_font(false) && drawing_font(true));
}

static void painter_finish(struct painter *painter)
{
    paintwire_disconnect(painter->session);
    pwr_producer_destroy(painter->producer);
}

static bool painter_commit(struct painter *painter, uint32_t seed, uint32_t commit, uint64_t tag)
{
    const struct drawing *drawing = painter->drawing;
    paintwire_clear(painter->layer);
    for (int i = 0; i < drawing->part_count; i++) {
        uint32_t version = (commit + drawing->part_count - 1 - i) / drawing->part_count;
        if (!painter->parts[i] || version != painter->versions[i] || seed != painter->seed) {
            paintwire_canvas_destroy(painter->parts[i]);
            painter->parts[i] = paintwire_canvas_create_offscreen(painter->session, drawing->size.x,
                                                                  drawing->size.y);
            drawing->draw(painter->parts[i], seed, i, version);
            painter->versions[i] = version;
        }
        paintwire_draw_canvas(painter->layer, painter->parts[i], 0, 0);
    }
    painter->seed = seed;
    return painter_check(painter, paintwire_commit_async(painter->session, tag) == PAINTWIRE_OK);
}

static bool painter_wait(struct painter *painter)
{
    return painter_check(painter, paintwire_wait(painter->session, -1) == PAINTWIRE_OK);
}

static bool send_commit(struct painter *painter, const struct cursor *cursor)
{
    const struct stream *stream = cursor->stream;
    stream->run->stats->counters[COUNTER_COMMITS]++;
    return painter_commit(painter, stream->seed, cursor->commit,
                          stream_tag(stream, cursor->commit));
}

/* It never waits for the server's answer, so a late server does not get less to do. */
static void follow_schedule(struct painter *painter, struct cursor *cursor)
{
    for (int64_t now; !painter->error.code && (now = g_get_monotonic_time()) < cursor->until;) {
        int64_t due = stream_due(cursor->stream, cursor->commit + 1);
        if (due <= now) {
            cursor->commit++;
            send_commit(painter, cursor);
        } else if (pwr_producer_poll(painter->producer, &painter->error)) {
            run_sleep(cursor->stream->run, MIN(due, now + POLL_TIME));
        }
    }
}

static bool produce(const struct content *content, struct cursor *cursor, struct pwr_error *error)
{
    const struct drawn_content *self = (const struct drawn_content *)content;
    struct pwr_producer_params params = {.link = cursor->link,
                                         .token = cursor->stream->address.token,
                                         .compress = true,
                                         .never_store = true};
    struct painter painter;
    if (painter_init(&painter, self->painter.drawing, &params) && send_commit(&painter, cursor) &&
        (cursor->has_opened || painter_wait(&painter))) {
        cursor_note_opening(cursor);
        follow_schedule(&painter, cursor);
    }
    *error = painter.error;
    painter_finish(&painter);
    return !error->code;
}

static const struct pwr_scene *reference(struct content *content, uint32_t seed, uint32_t commit,
                                         struct pwr_error *error)
{
    struct painter *painter = &((struct drawn_content *)content)->painter;
    if (painter_commit(painter, seed, commit, 0) && painter_wait(painter))
        return content_session(content)->scene;
    *error = painter->error;
    return NULL;
}

static void finish(struct content *content)
{
    struct drawn_content *self = (struct drawn_content *)content;
    painter_finish(&self->painter);
    pwr_link_destroy(self->link);
}

struct content *drawn_content_create(const struct content *base, const struct settings *settings,
                                     struct pwr_error *error)
{
    const struct drawing *drawing = settings->scenario->drawing;
    struct drawn_content *self = g_new(struct drawn_content, 1);
    *self = (struct drawn_content){.content = *base, .link = content_connect(base)};
    struct content *content = &self->content;
    content->width = drawing->size.x;
    content->height = drawing->size.y;
    content->produce = produce;
    content->reference = reference;
    content->finish = finish;
    if (settings->rate > 0) {
        content->lap_time = llround(fmin(G_USEC_PER_SEC / settings->rate, settings->duration));
        g_array_append_vals(content->times, &(int64_t){0}, 1);
    }
    if (!painter_init(&self->painter, drawing, &(struct pwr_producer_params){.link = self->link}))
        *error = self->painter.error;
    return content;
}
