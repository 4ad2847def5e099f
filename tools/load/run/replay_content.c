/* The user's input, at its recorded pace, over and over. Each lap is a connection of its own. */
#include "client/producer/player.h"
#include "server/program/input_file.h"
#include "tools/load/run/content.h"

enum {
    REST_TIME = 1000 * 1000, /* between laps */
    POLL_TIME = 100 * 1000,
    MAX_REFERENCES = 256, /* each keeps a scene in memory */
};

struct replay_content {
    struct content content;
    struct pwr_input_file input;
    int64_t duration;   /* of a run; the recording is cut there */
    int64_t first_time; /* of the first commit, in the recording */
    GPtrArray *scenes;  /* for each commit of a lap; most may be NULL */
    int64_t kept_time;  /* of the last commit that has one */
};

/* A replay must neither store over a scene nor remove one. */
static void disarm(Pwr__Command *command)
{
    if (command->action_case == PWR__COMMAND__ACTION_FINISH ||
        command->action_case == PWR__COMMAND__ACTION_REMOVE)
        command->action_case = PWR__COMMAND__ACTION_WAIT;
}

static bool is_commit(const Pwr__Command *command)
{
    return command->action_case == PWR__COMMAND__ACTION_COMMIT;
}

struct lap {
    const struct stream *stream;
    uint32_t length, sent; /* commits */
    uint32_t first;        /* the number of its first commit; 0 in the lap before the start */
};

static bool tag_commit(void *context, Pwr__Command *command, uint64_t time)
{
    struct lap *lap = context;
    (void)time;
    disarm(command);
    if (lap->sent == lap->length ||
        (lap->first && stream_due(lap->stream, lap->first + lap->sent) == NEVER))
        return false;
    if (!is_commit(command))
        return true;
    uint32_t index = lap->sent++;
    if (lap->first)
        command->commit->tag = stream_tag(lap->stream, lap->first + index);
    else
        command->commit->tag = lap->sent == lap->length ? stream_tag(lap->stream, 0) : 0;
    lap->stream->run->stats->counters[COUNTER_COMMITS]++;
    return true;
}

static bool produce(const struct content *content, struct cursor *cursor, struct pwr_error *error)
{
    const struct replay_content *self = (const struct replay_content *)content;
    const struct stream *stream = cursor->stream;
    struct lap lap = {.stream = stream, .length = content->times->len};
    if (cursor->commit > 0)
        lap.first = cursor->commit - (cursor->commit - 1) % lap.length;
    if (!pwr_play(
            &(struct pwr_play_params){.recording = self->input.recording,
                                      .link = cursor->link,
                                      .token = stream->address.token,
                                      .paced = lap.first > 0,
                                      .start = stream_due(stream, lap.first) - self->first_time,
                                      .edit = tag_commit,
                                      .context = &lap,
                                      .never_store = true},
            error))
        return false;
    cursor_note_opening(cursor);

    uint32_t next = lap.first ? lap.first + lap.length : 1;
    for (int64_t now, due; (now = g_get_monotonic_time()) < (due = stream_due(stream, next));) {
        pwr_release(pwr_link_receive(cursor->link, false, error));
        if (error->code || !run_sleep(stream->run, MIN(due, now + POLL_TIME)))
            break;
    }
    return !error->code;
}

static const struct pwr_scene *reference(struct content *content, uint32_t seed, uint32_t commit,
                                         struct pwr_error *error)
{
    const GPtrArray *scenes = ((struct replay_content *)content)->scenes;
    (void)seed, (void)error;
    return scenes->pdata[(commit + scenes->len - 1) % scenes->len];
}

static void finish(struct content *content)
{
    struct replay_content *self = (struct replay_content *)content;
    g_ptr_array_unref(self->scenes);
    pwr_input_file_close(&self->input);
}

/* Importing takes far longer than sending, so it is done once. */
static bool import(struct pwr_input_file *input, struct pwr_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    struct pwr_link *recorder = pwr_recorder_create(file);
    if (pwr_input_file_send(input, &(struct pwr_destination){.link = recorder}, error))
        pwr_recorder_end(recorder, error);
    pwr_link_destroy(recorder);
    fclose(file);
    input->file = g_bytes_new_take(bytes, size);
    input->recording = error->code ? NULL : pwr_recording_open(input->file, error);
    return input->recording != NULL;
}

static bool note_command(void *context, Pwr__Command *command, uint64_t recorded)
{
    struct replay_content *self = context;
    struct content *content = &self->content;
    disarm(command);
    int64_t time = (int64_t)MIN(recorded, INT64_MAX / 4);
    if (content->times->len == 0)
        self->first_time = time;
    time = CLAMP(time - self->first_time, content->lap_time, self->duration);
    content->lap_time = time;
    if (is_commit(command) && time < self->duration) {
        g_array_append_val(content->times, time);
        g_ptr_array_add(self->scenes, NULL);
        command->commit->tag = self->scenes->len;
    }
    return time < self->duration;
}

/* Waits for the hub to apply the last commit so far. */
static void keep_scene(struct replay_content *self)
{
    const struct pwr_session *session = content_session(&self->content);
    guint count = self->scenes->len;
    if (!session || count == 0 || self->scenes->pdata[count - 1])
        return;
    while (!session->scene || session->scene->tag != count)
        if (!pwr_task_graph_wait(pwr_hub_graph(self->content.hub)))
            return;
    self->scenes->pdata[count - 1] = pwr_retain(session->scene);
    self->kept_time = self->content.lap_time;
    self->content.width = session->scene->width;
    self->content.height = session->scene->height;
}

static void keep_some_scenes(void *context, double fraction)
{
    struct replay_content *self = context;
    (void)fraction;
    if (self->content.lap_time >= self->kept_time + self->duration / MAX_REFERENCES)
        keep_scene(self);
}

/* Plays it into the hub, to learn its commits' times and scenes. */
static void rehearse(struct replay_content *self, struct pwr_error *error)
{
    struct pwr_link *link = content_connect(&self->content);
    if (pwr_play(&(struct pwr_play_params){.recording = self->input.recording,
                                           .link = link,
                                           .edit = note_command,
                                           .progress = keep_some_scenes,
                                           .context = self},
                 error))
        keep_scene(self);
    pwr_link_destroy(link);
    if (self->scenes->len == 0)
        pwr_fail(error, PWR_ERROR_NOT_FOUND, "the recording commits no scene");
    if (error->code)
        pwr_error_prefix(error, "%s", self->input.path);
    self->content.lap_time += REST_TIME;
}

struct content *replay_content_create(const struct content *base, const struct settings *settings,
                                      struct pwr_error *error)
{
    struct replay_content *self = g_new(struct replay_content, 1);
    *self = (struct replay_content){
        .content = *base,
        .duration = settings->duration,
        .scenes = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release),
        .kept_time = -settings->duration,
    };
    self->content.produce = produce;
    self->content.reference = reference;
    self->content.finish = finish;
    if (pwr_input_file_open(&self->input, settings->input, error) &&
        (self->input.recording || import(&self->input, error)))
        rehearse(self, error);
    return &self->content;
}
