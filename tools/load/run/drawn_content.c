/* A drawing, committed at a steady rate. */
#include "tools/load/run/content.h"
#include "tools/load/scenes/drawing.h"

enum {
    POLL_TIME = 250 * 1000 /* how soon a quiet producer notices that its server has gone */
};

/* Keeps a drawing's records on one connection. */
struct painter {
    const struct drawing *drawing;
    struct pwr_graphics graphics;
    uint32_t seed;
    uint32_t records[MAX_PARTS], versions[MAX_PARTS];
};

struct drawn_content {
    struct content content;
    struct pwr_link *link;
    struct painter painter; /* of references */
};

/* Finish it even if this fails. Failures stay in `graphics`. */
static bool painter_init(struct painter *painter, const struct drawing *drawing,
                         const struct pwr_producer_params *params)
{
    *painter = (struct painter){.drawing = drawing};
    struct pwr_graphics *graphics = &painter->graphics;
    struct pwr_error error = {0};
    pwr_graphics_init(graphics, pwr_producer_create(params, &error));
    graphics->error = error;
    /* A missing font should stop a run before it starts. */
    return graphics->producer && pwr_graphics_set_font(graphics, 1, PWR_WEIGHT_REGULAR) &&
           pwr_graphics_set_font(graphics, 1, PWR_WEIGHT_BOLD);
}

static void painter_finish(struct painter *painter)
{
    pwr_producer_destroy(painter->graphics.producer);
    pwr_graphics_finish(&painter->graphics);
}

static bool painter_commit(struct painter *painter, uint32_t seed, uint32_t commit, uint64_t tag)
{
    const struct drawing *drawing = painter->drawing;
    struct pwr_graphics *graphics = &painter->graphics;
    for (int part = 0; part < drawing->part_count; part++) {
        uint32_t version = (commit + drawing->part_count - 1 - part) / drawing->part_count;
        if (painter->records[part] && version == painter->versions[part] && seed == painter->seed)
            continue;
        if (painter->records[part])
            pwr_producer_delete_record(graphics->producer, painter->records[part]);
        pwr_graphics_begin_record(graphics);
        drawing->draw(graphics, seed, part, version);
        painter->records[part] = pwr_graphics_end_record(graphics);
        painter->versions[part] = version;
    }
    painter->seed = seed;
    struct pwr_graphics_frame frame = {painter->records, drawing->part_count, drawing->size.x,
                                       drawing->size.y,  drawing->background, tag};
    return pwr_graphics_commit(graphics, &frame);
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
    struct pwr_graphics *graphics = &painter->graphics;
    for (int64_t now; !graphics->error.code && (now = g_get_monotonic_time()) < cursor->until;) {
        int64_t due = stream_due(cursor->stream, cursor->commit + 1);
        if (due <= now) {
            cursor->commit++;
            send_commit(painter, cursor);
        } else if (pwr_producer_poll(graphics->producer, &graphics->error)) {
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
        (cursor->has_opened || pwr_graphics_wait(&painter.graphics))) {
        cursor_note_opening(cursor);
        follow_schedule(&painter, cursor);
    }
    *error = painter.graphics.error;
    painter_finish(&painter);
    return !error->code;
}

static const struct pwr_scene *reference(struct content *content, uint32_t seed, uint32_t commit,
                                         struct pwr_error *error)
{
    struct painter *painter = &((struct drawn_content *)content)->painter;
    if (painter_commit(painter, seed, commit, 0) && pwr_graphics_wait(&painter->graphics))
        return content_session(content)->scene;
    *error = painter->graphics.error;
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
        *error = self->painter.graphics.error;
    return content;
}
