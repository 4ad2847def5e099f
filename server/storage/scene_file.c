#include "server/storage/scene_file.h"

#include "client/producer/producer.h"
#include "codec/protocol/recording.h"
#include "server/interpreter/interpreter.h"
#include "server/interpreter/record_source.h"

/*
 * All of a scene's records come from one connection, so they keep their ids, and no op that names
 * one has to change. They begin and end in their first order too: ids then rise, a record ends
 * before it is named, and no more are open at once than were then.
 */
struct writer {
    struct pwr_link link;
    const struct pwr_scene_file_params *params;
    struct pwr_link *recorder;
    struct pwr_producer *producer;
    uint32_t record; /* whose ops are being written */
};

static const struct pwr_record_source *source_of(const struct pwr_record *record)
{
    return record->source;
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t first = source_of(*(void *const *)a)->id;
    uint32_t second = source_of(*(void *const *)b)->id;
    return (first > second) - (first < second);
}

static int compare_ends(const void *a, const void *b)
{
    uint32_t first = source_of(*(void *const *)a)->ended;
    uint32_t second = source_of(*(void *const *)b)->ended;
    return (first > second) - (first < second);
}

static bool write_op(void *user, const struct pwr_op *op, struct pwr_error *error)
{
    struct writer *writer = user;
    (void)error;
    return pwr_producer_write(writer->producer, writer->record, op);
}

static bool write_ops(struct writer *writer, const struct pwr_record_source *source,
                      struct pwr_error *error)
{
    struct pwr_error refusal = {0};
    bool written = true;
    for (guint i = 0; written && i < source->chunks->len; i++) {
        const struct pwr_source_chunk *chunk =
            &g_array_index(source->chunks, struct pwr_source_chunk, i);
        if (chunk->uses_resource_ids)
            written = pwr_record_source_visit(source, chunk, writer->params->limits, write_op,
                                              writer, &refusal);
        else
            written = pwr_producer_write_encoded(writer->producer, writer->record, chunk->ops);
    }
    /* The producer's own error is more specific than the reader's. */
    return pwr_producer_check(writer->producer, error) &&
           (!refusal.code || pwr_fail(error, refusal.code, "%s", refusal.message));
}

static bool write_records(struct writer *writer, const struct pwr_scene *scene,
                          struct pwr_error *error)
{
    g_autoptr(GPtrArray) by_id = pwr_scene_list_records(scene);
    g_autoptr(GPtrArray) by_end = g_ptr_array_copy(by_id, NULL, NULL);
    g_ptr_array_sort(by_id, compare_ids);
    g_ptr_array_sort(by_end, compare_ends);

    guint begun = 0;
    for (guint i = 0; i < by_end->len; i++) {
        const struct pwr_record *record = by_end->pdata[i];
        writer->record = source_of(record)->id;
        while (begun < by_id->len && source_of(by_id->pdata[begun])->id <= writer->record)
            pwr_producer_begin_record_as(writer->producer, source_of(by_id->pdata[begun++])->id);

        if (!write_ops(writer, record->source, error))
            return false;
        pwr_producer_end_record(writer->producer, writer->record);
    }
    return true;
}

static bool write_commit(struct writer *writer, const struct pwr_scene *scene,
                         struct pwr_error *error)
{
    g_autofree struct pwr_commit_layer *layers = g_new(struct pwr_commit_layer, scene->layer_count);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < scene->layer_count; i++) {
        const struct pwr_layer *layer = &scene->layers[i];
        uint32_t *ids = g_new(uint32_t, layer->record_count);
        for (size_t j = 0; j < layer->record_count; j++)
            ids[j] = source_of(layer->records[j])->id;
        g_ptr_array_add(lists, ids);
        layers[i] = (struct pwr_commit_layer){
            .id = layer->id,
            .width = layer->width,
            .height = layer->height,
            .translation_x = layer->translation_x,
            .translation_y = layer->translation_y,
            .scale = layer->scale,
            .clip = layer->clip,
            .opacity = layer->opacity,
            .fixed = layer->fixed,
            .options = layer->options,
            .record_count = layer->record_count,
            .records = ids,
        };
    }
    return pwr_producer_commit(writer->producer,
                               &(struct pwr_commit){.layer_count = scene->layer_count,
                                                    .layers = layers,
                                                    .width = scene->width,
                                                    .height = scene->height,
                                                    .contents = scene->contents,
                                                    .axes = &scene->axes,
                                                    .background = scene->background},
                               error);
}

static bool write_envelope(struct pwr_link *link, GBytes *envelope, struct pwr_error *error)
{
    struct writer *writer = (struct writer *)link;
    return writer->recorder->send(writer->recorder, envelope, error) &&
           writer->params->keep_going(writer->params->user, error);
}

/* A file's payloads are split differently from the producer's, and may hold rendered images. */
static struct pwr_limits limits_for_file(const struct pwr_limits *limits)
{
    struct pwr_limits wider = *limits;
    wider.payload_bytes = G_MAXINT32;
    wider.paint_cache_bytes = UINT64_MAX; /* or else a shared path is written again and again */
    return wider;
}

bool pwr_scene_file_write(const struct pwr_scene_file_params *params, const struct pwr_scene *scene,
                          FILE *file, struct pwr_error *error)
{
    struct pwr_limits limits = limits_for_file(params->limits);
    struct writer writer = {
        .link.send = write_envelope, .params = params, .recorder = pwr_recorder_create(file)};
    writer.producer = pwr_producer_create(&(struct pwr_producer_params){.link = &writer.link,
                                                                        .compress = true,
                                                                        .skips_noise = true,
                                                                        .caches_shared_only = true,
                                                                        .limits = &limits},
                                          error);
    bool written =
        write_records(&writer, scene, error) && write_commit(&writer, scene, error) &&
        pwr_recorder_end_with_trailer(
            writer.recorder, (struct pwr_recording_trailer){scene->width, scene->height}, error);
    pwr_producer_destroy(writer.producer);
    pwr_link_destroy(writer.recorder);
    return written;
}

struct reader {
    const struct pwr_scene_file_params *params;
    struct pwr_interpreter *interpreter;
    struct pwr_error *error;
};

static bool keep_reading(void *user)
{
    struct reader *reader = user;
    return reader->params->keep_going(reader->params->user, reader->error);
}

static void read_envelope(struct reader *reader, GBytes *bytes)
{
    GQueue envelopes = G_QUEUE_INIT;
    struct pwr_unpacked *envelope = pwr_recording_unpack(bytes, reader->error);
    if (!envelope)
        return;
    g_queue_push_tail(&envelopes, envelope);
    pwr_interpreter_run(reader->interpreter, &envelopes, keep_reading, reader);
    g_queue_clear_full(&envelopes, (GDestroyNotify)pwr_release);

    const struct pwr_outcome *outcome = pwr_interpreter_outcome(reader->interpreter);
    if (outcome->error.code)
        pwr_fail(reader->error, outcome->error.code, "%s", outcome->error.message);
    else if (outcome->state != PWR_INTERPRETER_READY)
        pwr_fail(reader->error, PWR_ERROR_MALFORMED, "a command waits for a live producer");
}

/* Tiles decode the images when they need them. */
static const struct pwr_scene *read_scene(struct reader *reader,
                                          const struct pwr_recording *recording)
{
    for (size_t i = 0; i < pwr_recording_length(recording) && !reader->error->code; i++) {
        uint64_t time;
        g_autoptr(GBytes) envelope = pwr_recording_envelope(recording, i, &time);
        read_envelope(reader, envelope);
    }
    const GArray *frames = pwr_interpreter_outcome(reader->interpreter)->frames;
    if (frames->len == 0)
        pwr_fail(reader->error, PWR_ERROR_MALFORMED, "it commits no scene");
    return reader->error->code
               ? NULL
               : pwr_retain(g_array_index(frames, struct pwr_frame, frames->len - 1).scene);
}

static bool check_trailer(GBytes *file, struct pwr_error *error)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(file, &size);
    struct pwr_recording_trailer trailer;
    return (size >= PWR_RECORDING_TAIL_SIZE &&
            pwr_recording_trailer_read(&trailer, data + size - PWR_RECORDING_TAIL_SIZE)) ||
           pwr_fail(
               error, PWR_ERROR_MALFORMED,
               "it has no seal, so it is damaged or a plain recording, which needs publishing");
}

const struct pwr_scene *pwr_scene_file_read(const struct pwr_scene_file_params *params,
                                            GBytes *file, struct pwr_budget *budget,
                                            struct pwr_error *error)
{
    struct pwr_limits limits = limits_for_file(params->limits);
    struct reader reader = {
        .params = params,
        .interpreter = pwr_interpreter_create(
            &(struct pwr_interpreter_params){.limits = &limits, .budget = budget, .mailbox = ""}),
        .error = error,
    };
    struct pwr_recording *recording = pwr_recording_open(file, error);
    const struct pwr_scene *scene =
        recording && check_trailer(file, error) ? read_scene(&reader, recording) : NULL;
    pwr_recording_close(recording);
    pwr_release(reader.interpreter);
    return scene;
}
