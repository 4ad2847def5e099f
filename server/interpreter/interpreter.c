#include "server/interpreter/interpreter.h"

#include "codec/image/runs.h"
#include "codec/protocol/payload.h"
#include "server/interpreter/commit.h"

#define ACTION(name) PWR__COMMAND__ACTION_##name

/* The part of a session's budget that a scene leaves for small messages and idle cache entries. */
enum {
    MESSAGE_ROOM_DIVISOR = 16,
    MAX_MESSAGE_ROOM = 8 << 20,
};

struct pwr_interpreter {
    struct pwr_object object;
    struct pwr_limits limits;
    struct pwr_budget *budget;
    size_t max_scene_bytes;
    struct pwr_resource_table resources;

    struct pwr_payload_reader payloads;
    GQueue lists;        /* of struct pwr_unpacked; more than one only while held */
    size_t next;         /* command in the first of them */
    guint scanned_lists; /* lists whose locks are all expected */

    const struct pwr_scene *scene; /* of the last commit */
    bool has_committed;            /* a scene that has not been removed */
    uint64_t sync_point;
    const struct pwr_image *render; /* supplied for the next command */
    bool stopped;                   /* at the next command, for the owner to do its part */

    GByteArray *replies;              /* an encoded ReplyList */
    struct pwr_object *pixels_charge; /* for the images in it; may be NULL */
    struct pwr_outcome outcome;
};

static void clear_frame(void *element)
{
    struct pwr_frame *frame = element;
    pwr_release(frame->scene);
}

static void finish_interpreter(void *object)
{
    struct pwr_interpreter *interpreter = object;
    g_array_unref(interpreter->outcome.frames);
    g_queue_clear_full(&interpreter->outcome.replies, (GDestroyNotify)g_bytes_unref);
    pwr_release(interpreter->outcome.render.scene);
    g_byte_array_unref(interpreter->replies);
    pwr_release(interpreter->pixels_charge);
    pwr_release(interpreter->render);
    pwr_release(interpreter->scene);
    g_queue_clear_full(&interpreter->lists, (GDestroyNotify)pwr_release);
    pwr_payload_reader_finish(&interpreter->payloads);
    pwr_resource_table_finish(&interpreter->resources);
    pwr_release(interpreter->budget);
}

struct pwr_interpreter *pwr_interpreter_create(const struct pwr_interpreter_params *params)
{
    struct pwr_interpreter *self = pwr_object_create(sizeof *self, finish_interpreter);
    *self = (struct pwr_interpreter){
        .object = self->object,
        .limits = *params->limits,
        .budget = pwr_retain(params->budget),
        .max_scene_bytes = params->max_scene_bytes,
        .has_committed = params->has_committed,
        .sync_point = params->sync_point,
        .payloads = {&pwr__command_list__descriptor, params->limits->payload_bytes, params->budget,
                     NULL},
        .replies = g_byte_array_new(),
        .outcome.frames = g_array_new(false, false, sizeof(struct pwr_frame)),
    };
    g_array_set_clear_func(self->outcome.frames, clear_frame);
    g_strlcpy(self->outcome.mailbox, params->mailbox, sizeof self->outcome.mailbox);
    pwr_resource_table_init(&self->resources, &self->limits, self->budget);
    self->outcome.images = self->resources.undecoded;
    return self;
}

struct pwr_outcome *pwr_interpreter_outcome(struct pwr_interpreter *interpreter)
{
    return &interpreter->outcome;
}

/* A reply that holds `value` in the member `field` of its content, whose case is `FIELD`. */
#define REPLY(FIELD, field, value)                                                                 \
    ((Pwr__Reply)PWR_MESSAGE(reply, .content_case = PWR__REPLY__CONTENT_##FIELD, .field = (value)))

static void reply(struct pwr_interpreter *self, const Pwr__Reply *message)
{
    pwr_list_append(self->replies, &message->base);
}

static Pwr__Ids ids_of(const GArray *array)
{
    return (Pwr__Ids)PWR_MESSAGE(ids, .n_ids = array->len, .ids = (uint32_t *)array->data);
}

static void report_cache_changes(struct pwr_interpreter *self)
{
    struct pwr_transfer_cache *cache = &self->resources.transfers;
    Pwr__Ids purged = ids_of(cache->purged);
    Pwr__Ids missing = ids_of(cache->missing);
    if (purged.n_ids > 0)
        reply(self, &REPLY(PURGED, purged, &purged));
    if (missing.n_ids > 0)
        reply(self, &REPLY(MISSING, missing, &missing));
    self->outcome.paint = self->resources.paint_counters;
    self->outcome.transfer.purges += purged.n_ids;
    self->outcome.transfer.misses += missing.n_ids;
    self->outcome.transfer.bytes = cache->bytes;
    self->outcome.resends += missing.n_ids;
    g_array_set_size(cache->purged, 0);
    g_array_set_size(cache->missing, 0);
}

/*
 * It has to fit an empty session as it arrives, and beside a copy of itself in twice the limit,
 * which is what a server has by default.
 */
static bool can_be_sent_again(struct pwr_scene_cost cost, size_t limit)
{
    size_t arriving =
        cost.bytes + cost.working_bytes + MIN(limit / MESSAGE_ROOM_DIVISOR, MAX_MESSAGE_ROOM);
    return arriving <= pwr_room_for_scene(limit) && (cost.bytes + arriving) / 2 <= limit;
}

/*
 * The budget grows to hold a scene and the one that replaces it, so it alone would accept a scene
 * that could not be sent again. This check depends on the scene alone, which is measured only when
 * the answer is in doubt.
 */
static bool check_scene_bytes(const struct pwr_interpreter *self, struct pwr_frame *frame,
                              struct pwr_error *error)
{
    size_t limit = self->max_scene_bytes;
    struct pwr_scene_cost cost = {self->budget ? self->budget->used : 0,
                                  self->resources.max_working_bytes};
    if (limit && !can_be_sent_again(cost, limit))
        cost = pwr_scene_measure(frame->scene);
    frame->bytes = cost.bytes;
    return !limit || can_be_sent_again(cost, limit) ||
           pwr_fail(error, PWR_ERROR_BUDGET,
                    "a scene of %zu bytes, which needs %zu more while it arrives, is too large for "
                    "the session's memory budget of %zu",
                    cost.bytes, cost.working_bytes, limit);
}

static bool commit(struct pwr_interpreter *self, const Pwr__Commit *wire, struct pwr_error *error)
{
    if (wire->sync_point && wire->sync_point <= self->sync_point)
        return pwr_fail(error, PWR_ERROR_PROTOCOL,
                        "sync point %" G_GUINT64_FORMAT " does not follow %" G_GUINT64_FORMAT,
                        wire->sync_point, self->sync_point);
    struct pwr_frame frame = {.scene =
                                  pwr_scene_of_commit(&self->resources, wire, self->scene, error),
                              .sync_point = wire->sync_point,
                              .mailbox_only = wire->mailbox_only};
    if (!frame.scene || !check_scene_bytes(self, &frame, error)) {
        pwr_release(frame.scene);
        return pwr_error_prefix(error, "commit");
    }
    frame.images_before = self->outcome.images->len;
    self->sync_point = MAX(self->sync_point, frame.sync_point);
    pwr_release(self->scene);
    self->scene = pwr_retain(frame.scene);
    self->has_committed |= !frame.mailbox_only;

    /* A superseded frame matters only for its sync point, or if a later image is damaged. */
    GArray *frames = self->outcome.frames;
    const struct pwr_frame *last =
        frames->len > 0 ? &g_array_index(frames, struct pwr_frame, frames->len - 1) : NULL;
    if (last && !last->sync_point && !frame.mailbox_only &&
        last->images_before == frame.images_before)
        g_array_set_size(frames, frames->len - 1);
    g_array_append_val(frames, frame);
    if (frames->len >= PWR_MAILBOX_FRAMES)
        self->outcome.state = PWR_INTERPRETER_PAUSED;
    return true;
}

static bool set_window(struct pwr_interpreter *self, uint32_t width, uint32_t height, double scale,
                       struct pwr_error *error)
{
    if (width == 0 || height == 0)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "the image has no pixels");
    if (MAX(width, height) > PWR_VIEW_MAX_EXTENT ||
        (uint64_t)width * height > self->limits.image_pixels)
        return pwr_fail(error, PWR_ERROR_LIMIT,
                        "%u by %u is over the limit of %" G_GUINT64_FORMAT " pixels, %d on a side",
                        width, height, self->limits.image_pixels, PWR_VIEW_MAX_EXTENT);
    if (!(scale >= PWR_VIEW_MIN_SCALE && scale <= PWR_LAYER_MAX_SCALE))
        return pwr_fail(error, PWR_ERROR_LIMIT, "a scale of %g is not between %g and %g", scale,
                        PWR_VIEW_MIN_SCALE, PWR_LAYER_MAX_SCALE);
    self->outcome.render.view =
        (struct pwr_view){.scale = scale, .width = (int32_t)width, .height = (int32_t)height};
    pwr_view_fill_window(&self->outcome.render.view);
    return true;
}

static bool request_render(struct pwr_interpreter *self, const Pwr__Entry *entry,
                           struct pwr_error *error)
{
    struct pwr_image_render_request *request = &self->outcome.render;
    self->outcome.state = PWR_INTERPRETER_NEEDS_IMAGE;
    if (entry->content_case == PWR__ENTRY__CONTENT_IMPORTED) {
        const Pwr__ImportedImage *imported = entry->imported;
        request->imported = imported;
        request->entry_id = entry->id;
        return set_window(self, imported->width, imported->height, imported->scale, error);
    }
    const Pwr__RenderedImage *rendered = entry->rendered;
    request->scene = pwr_scene_of_records(&self->resources, rendered, error);
    return request->scene &&
           set_window(self, rendered->width, rendered->height, rendered->scale, error);
}

void pwr_interpreter_supply(struct pwr_interpreter *interpreter, const struct pwr_image *image)
{
    pwr_release(interpreter->outcome.render.scene);
    interpreter->outcome.render = (struct pwr_image_render_request){0};
    interpreter->outcome.state = PWR_INTERPRETER_READY;
    interpreter->render = image;
}

/* The owner charges for the image on the service thread, which cannot wait for memory. */
static bool await_room_for_render(struct pwr_interpreter *self, struct pwr_error *error)
{
    const struct pwr_view *view = &self->outcome.render.view;
    size_t with_mipmaps = (size_t)view->width * view->height * sizeof(uint32_t) / 3 * 4;
    if (!pwr_budget_charge(self->budget, with_mipmaps, error))
        return false;
    pwr_budget_refund(self->budget, with_mipmaps);
    return true;
}

static bool create_entry(struct pwr_interpreter *self, const Pwr__Entry *entry,
                         struct pwr_error *error)
{
    pwr_transfer_cache_trim(&self->resources.transfers, false);
    if (entry->content_case != PWR__ENTRY__CONTENT_RENDERED &&
        entry->content_case != PWR__ENTRY__CONTENT_IMPORTED)
        return pwr_resource_table_create_entry(&self->resources, entry, error);
    if (self->render)
        return pwr_transfer_cache_create(&self->resources.transfers, entry->id, PWR_ENTRY_IMAGE,
                                         g_steal_pointer(&self->render), false, error);
    return (request_render(self, entry, error) && await_room_for_render(self, error)) ||
           pwr_error_prefix(error, "transfer cache entry %u", entry->id);
}

static bool read_image(struct pwr_interpreter *self, const Pwr__ReadImage *request,
                       struct pwr_error *error)
{
    const struct pwr_image *image =
        pwr_transfer_cache_find(&self->resources.transfers, PWR_ENTRY_IMAGE, request->id, error);
    if (!image || !pwr_image_decode(image, error))
        return false;
    Pwr__Image wire = PWR_MESSAGE(image, .format = PWR__IMAGE__FORMAT__FORMAT_RGBA_PREMULTIPLIED,
                                  .width = image->width, .height = image->height);
    wire.data.data = (uint8_t *)pwr_image_level(image, 0)->words;
    wire.data.len = (size_t)image->width * image->height * sizeof(uint32_t);
    /* Once for the list and once for its envelopes, which last until the producer reads them. */
    if (!self->pixels_charge)
        self->pixels_charge = pwr_object_create(sizeof *self->pixels_charge, NULL);
    if (!pwr_object_charge(self->pixels_charge, self->budget, 2 * wire.data.len, error))
        return false;
    Pwr__Pixels pixels = PWR_MESSAGE(pixels, .id = request->id, .image = &wire);
    struct pwr_runs runs = {0};
    if (request->runs) {
        runs = pwr_runs_find((uint32_t *)wire.data.data, wire.data.len / sizeof(uint32_t));
        wire.data.data = (uint8_t *)runs.pixels->data;
        wire.data.len = runs.pixels->len * sizeof(uint32_t);
        pixels.runs = (uint32_t *)runs.lengths->data;
        pixels.n_runs = runs.lengths->len;
    }
    reply(self, &REPLY(PIXELS, pixels, &pixels));
    pwr_runs_finish(&runs);
    return true;
}

static bool restore_mailbox(struct pwr_interpreter *self, const char *name, struct pwr_error *error)
{
    if (strlen(name) != PWR_MAILBOX_NAME_LENGTH || name[strspn(name, "0123456789abcdef")])
        return pwr_fail(error, PWR_ERROR_MALFORMED,
                        "no mailbox has had the name that is to be restored");
    g_strlcpy(self->outcome.mailbox, name, sizeof self->outcome.mailbox);
    return true;
}

/* Returns false if any is missing. */
static bool expect_locks(struct pwr_interpreter *self, const Pwr__Command *command)
{
    bool present = true;
    if (command->action_case == ACTION(LOCK_ENTRIES))
        for (size_t i = 0; i < command->lock_entries->n_ids; i++)
            present &= pwr_transfer_cache_expect(&self->resources.transfers,
                                                 command->lock_entries->ids[i]);
    return present;
}

/* Asks for all that the held commands lack in one round trip, and pins the rest. */
static void look_ahead(struct pwr_interpreter *self)
{
    GList *link = g_queue_peek_nth_link(&self->lists, self->scanned_lists);
    for (; link; link = link->next, self->scanned_lists++) {
        const Pwr__CommandList *list = ((struct pwr_unpacked *)link->data)->message;
        for (size_t i = link->prev ? 0 : self->next; i < list->n_commands; i++)
            expect_locks(self, list->commands[i]);
    }
}

static bool apply_to_id(struct pwr_resource_table *resources, Pwr__Command__ActionCase action,
                        uint32_t id, struct pwr_error *error)
{
    switch (action) {
    case ACTION(DELETE_RECORDS):
        return pwr_id_table_delete(&resources->records, id, error);
    case ACTION(DELETE_TYPEFACES):
        return pwr_id_table_delete(&resources->typefaces, id, error);
    case ACTION(PURGE_PAINT_CACHE):
        return pwr_resource_table_purge_paint(resources, id, error);
    case ACTION(LOCK_ENTRIES):
        return pwr_transfer_cache_lock(&resources->transfers, id, error);
    case ACTION(UNLOCK_ENTRIES):
        return pwr_transfer_cache_unlock(&resources->transfers, id, error);
    default:
        return pwr_transfer_cache_delete(&resources->transfers, id, error);
    }
}

static bool apply(struct pwr_interpreter *self, const Pwr__Command *command,
                  struct pwr_error *error)
{
    switch (command->action_case) {
    case ACTION(RECORD):
        return pwr_resource_table_add_record(&self->resources, command->record, error);
    case ACTION(COMMIT):
        return commit(self, command->commit, error);
    case ACTION(CREATE_ENTRY):
        return create_entry(self, command->create_entry, error);
    case ACTION(READ_IMAGE):
        return read_image(self, command->read_image, error);
    case ACTION(ADD_GLYPHS):
        return pwr_resource_table_add_glyphs(&self->resources, command->add_glyphs, error);
    case ACTION(CLEAR_PAINT_CACHE):
        pwr_resource_table_clear_paint(&self->resources);
        return true;
    case ACTION(EXPORT_MAILBOX):
        reply(self, &REPLY(MAILBOX, mailbox, self->outcome.mailbox));
        return true;
    case ACTION(RESTORE_MAILBOX):
        return restore_mailbox(self, command->restore_mailbox, error);
    case ACTION(REMOVE):
        pwr_release(g_steal_pointer(&self->scene));
        self->has_committed = false;
        return true;
    case ACTION(FINISH):
        if (!self->scene)
            reply(self, &REPLY(NO_SCENE, no_scene, &(Pwr__Empty)PWR__EMPTY__INIT));
        return true;
    case ACTION(WAIT):
    case ACTION(RESEND_ENTRY): /* was taken on arrival */
        return true;
    case ACTION(DELETE_RECORDS):
    case ACTION(DELETE_TYPEFACES):
    case ACTION(PURGE_PAINT_CACHE):
    case ACTION(LOCK_ENTRIES):
    case ACTION(UNLOCK_ENTRIES):
    case ACTION(DELETE_ENTRIES): {
        const Pwr__Ids *ids = command->delete_entries; /* they share one place in the union */
        for (size_t i = 0; i < ids->n_ids; i++)
            if (!apply_to_id(&self->resources, command->action_case, ids->ids[i], error))
                return false;
        return true;
    }
    default:
        return pwr_fail(error, PWR_ERROR_UNSUPPORTED, "a command is of an unknown kind");
    }
}

/* True the first time that it meets a command which the owner carries out. */
static bool stop_for_owner(struct pwr_interpreter *self, const Pwr__Command *command)
{
    bool saves = command->action_case == ACTION(FINISH) && self->has_committed;
    self->stopped = !self->stopped && (saves || command->action_case == ACTION(REMOVE));
    if (self->stopped)
        self->outcome.state = saves ? PWR_INTERPRETER_SAVE : PWR_INTERPRETER_REMOVE;
    return self->stopped;
}

/* Returns false if the command has to be tried again. */
static bool step(struct pwr_interpreter *self, const Pwr__Command *command)
{
    struct pwr_outcome *outcome = &self->outcome;
    if (!expect_locks(self, command)) {
        outcome->state = PWR_INTERPRETER_HELD;
        look_ahead(self);
        return false;
    }
    if (stop_for_owner(self, command) || !apply(self, command, &outcome->error) ||
        outcome->state == PWR_INTERPRETER_NEEDS_IMAGE)
        return false;
    outcome->commands++;
    outcome->transfer.misses += command->action_case == ACTION(CREATE_ENTRY);
    if (command->action_case == ACTION(LOCK_ENTRIES))
        outcome->transfer.hits += command->lock_entries->n_ids;
    if (command->acknowledge)
        reply(self, &REPLY(ACKNOWLEDGED, acknowledged, command->acknowledge));
    if (self->replies->len >= PWR_PAYLOAD_PART_BYTES)
        outcome->state = PWR_INTERPRETER_PAUSED;
    return true;
}

static void take_envelope(struct pwr_interpreter *self, struct pwr_unpacked *envelope)
{
    struct pwr_error *error = &self->outcome.error;
    struct pwr_unpacked *unpacked;
    pwr_transfer_cache_trim(&self->resources.transfers, false);
    pwr_payload_reader_add(&self->payloads, ((Pwr__ClientEnvelope *)envelope->message)->commands,
                           &unpacked, error);
    pwr_release(envelope);
    if (!unpacked)
        return;
    g_queue_push_tail(&self->lists, unpacked);
    const Pwr__CommandList *list = unpacked->message;
    for (size_t i = 0; i < list->n_commands && !error->code; i++)
        if (list->commands[i]->action_case == ACTION(RESEND_ENTRY))
            pwr_resource_table_restore_entry(&self->resources, list->commands[i]->resend_entry,
                                             error);
}

/* NULL if every command that has arrived is done. */
static const Pwr__Command *next_command(struct pwr_interpreter *self)
{
    for (struct pwr_unpacked *unpacked; (unpacked = g_queue_peek_head(&self->lists));) {
        const Pwr__CommandList *list = unpacked->message;
        if (self->next < list->n_commands)
            return list->commands[self->next];
        pwr_release(g_queue_pop_head(&self->lists));
        self->next = 0;
        self->scanned_lists -= self->scanned_lists > 0;
    }
    return NULL;
}

struct charged_envelope {
    GBytes *bytes;
    struct pwr_object *charge;
};

static void free_charged(void *user)
{
    struct charged_envelope *envelope = user;
    g_bytes_unref(envelope->bytes);
    pwr_release(envelope->charge);
    g_free(envelope);
}

static void pack_replies(struct pwr_interpreter *self)
{
    report_cache_changes(self);
    for (size_t offset = 0; offset < self->replies->len;) {
        struct charged_envelope *envelope = g_new(struct charged_envelope, 1);
        *envelope = (struct charged_envelope){
            pwr_payload_pack(PWR_PAYLOAD_REPLIES, self->replies, &offset, PWR_COMPRESS_ALWAYS),
            pwr_retain(self->pixels_charge)};
        g_queue_push_tail(&self->outcome.replies,
                          g_bytes_new_with_free_func(g_bytes_get_data(envelope->bytes, NULL),
                                                     g_bytes_get_size(envelope->bytes),
                                                     free_charged, envelope));
    }
    g_free(g_byte_array_steal(self->replies, NULL));
    pwr_release(g_steal_pointer(&self->pixels_charge));
}

void pwr_interpreter_run(struct pwr_interpreter *interpreter, GQueue *envelopes,
                         bool (*keep_going)(void *user), void *user)
{
    struct pwr_outcome *outcome = &interpreter->outcome;
    outcome->state = PWR_INTERPRETER_READY;
    while (outcome->state == PWR_INTERPRETER_READY && !outcome->error.code && keep_going(user)) {
        const Pwr__Command *command = next_command(interpreter);
        if (command && step(interpreter, command)) {
            interpreter->next++;
        } else if (outcome->state == PWR_INTERPRETER_NEEDS_IMAGE || interpreter->stopped ||
                   outcome->error.code || g_queue_is_empty(envelopes)) {
            break;
        } else {
            outcome->state = PWR_INTERPRETER_READY;
            take_envelope(interpreter, g_queue_pop_head(envelopes));
        }
    }
    if (outcome->error.code)
        outcome->state = PWR_INTERPRETER_FAILED;
    pwr_transfer_cache_trim(&interpreter->resources.transfers, false);
    pack_replies(interpreter);
}
