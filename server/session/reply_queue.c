#include "server/session/reply_queue.h"

#include "codec/protocol/payload.h"
#include "server/session/hub_private.h"

struct pending_reply {
    GBytes *reply; /* or else it has an image, a frame or an error */
    uint32_t image_id;
    const struct pwr_image *image;
    bool passed;                          /* a later frame shows before the image is decoded */
    const struct pwr_scene *scene_before; /* what showed until then */
    struct pwr_frame frame;               /* its scene is NULL once it shows */
    struct pwr_error error;
};

static void destroy_pending_reply(struct pending_reply *item)
{
    g_bytes_unref(item->reply);
    pwr_release(item->image);
    pwr_release(item->scene_before);
    pwr_release(item->frame.scene);
    g_free(item);
}

void pwr_reply_queue_clear(struct pwr_reply_queue *queue)
{
    g_queue_clear_full(&queue->items, (GDestroyNotify)destroy_pending_reply);
    queue->held_frames = 0;
}

static void add_item(struct pwr_reply_queue *queue, struct pending_reply item)
{
    g_queue_push_tail(&queue->items, g_memdup2(&item, sizeof item));
}

static GBytes *report_damage(uint32_t id, char *message)
{
    Pwr__Damaged damaged = PWR_MESSAGE(damaged, .id = id, .message = message);
    Pwr__Reply reply =
        PWR_MESSAGE(reply, .content_case = PWR__REPLY__CONTENT_DAMAGED, .damaged = &damaged);
    g_autoptr(GByteArray) list = g_byte_array_new();
    pwr_list_append(list, &reply.base);
    return pwr_payload_pack(PWR_PAYLOAD_REPLIES, list, &(size_t){0}, PWR_COMPRESS_NEVER);
}

void pwr_reply_queue_add(struct pwr_reply_queue *queue, GBytes *reply)
{
    add_item(queue, (struct pending_reply){.reply = reply});
}

void pwr_reply_queue_add_damage(struct pwr_reply_queue *queue, uint32_t id, const char *message)
{
    pwr_reply_queue_add(queue, report_damage(id, (char *)message));
}

void pwr_reply_queue_add_error(struct pwr_reply_queue *queue, const struct pwr_error *error)
{
    add_item(queue, (struct pending_reply){.error = *error});
}

static void start_decodes(struct pwr_reply_queue *queue, struct pwr_image_decodes *decodes,
                          const GArray *images, guint start, guint end)
{
    for (guint i = start; i < end; i++) {
        const struct pwr_new_image *new = &g_array_index(images, struct pwr_new_image, i);
        add_item(queue,
                 (struct pending_reply){.image_id = new->id, .image = pwr_retain(new->image)});
        pwr_image_decodes_start(decodes, new->image, PWR_TASK_FOREGROUND, 0);
    }
}

void pwr_reply_queue_take_images_and_frames(struct pwr_reply_queue *queue,
                                            struct pwr_image_decodes *decodes,
                                            struct pwr_outcome *outcome)
{
    guint taken = 0;
    for (guint i = 0; i < outcome->frames->len; i++) {
        struct pwr_frame frame = g_array_index(outcome->frames, struct pwr_frame, i);
        start_decodes(queue, decodes, outcome->images, taken, frame.images_before);
        taken = frame.images_before;
        pwr_retain(frame.scene);
        add_item(queue, (struct pending_reply){.frame = frame});
        queue->held_frames++;
    }
    start_decodes(queue, decodes, outcome->images, taken, outcome->images->len);
    g_array_set_size(outcome->frames, 0);
    g_array_set_size(outcome->images, 0);
}

static bool holds_back_frames(struct pwr_image_decodes *decodes, const struct pwr_image *image)
{
    if (pwr_image_decodes_is_running(decodes, image))
        return !image->tolerates_damage;
    return image->failure.code != PWR_OK;
}

static void show_frames(struct pwr_reply_queue *queue, struct pwr_session *session,
                        struct pwr_image_decodes *decodes)
{
    for (GList *link = queue->items.head; queue->held_frames > 0; link = link->next) {
        struct pending_reply *item = link->data;
        if (item->image && holds_back_frames(decodes, item->image))
            return;
        if (item->image && item->image->tolerates_damage && !item->passed) {
            item->passed = true;
            item->scene_before = pwr_retain(session->scene);
        }
        if (item->frame.scene) {
            pwr_session_commit(session, item->frame);
            pwr_release(g_steal_pointer(&item->frame.scene));
            queue->held_frames--;
            queue->has_committed |= !item->frame.mailbox_only;
        }
    }
}

bool pwr_reply_queue_flush(struct pwr_reply_queue *queue, struct pwr_session *session,
                           struct pwr_image_decodes *decodes, const struct pwr_ingest_peer *peer,
                           struct pwr_error *error)
{
    show_frames(queue, session, decodes);
    for (struct pending_reply *item; (item = g_queue_peek_head(&queue->items));) {
        if (item->image) {
            if (pwr_image_decodes_is_running(decodes, item->image))
                break;
            item->error = item->image->failure;
            if (item->image->damage)
                item->reply = report_damage(item->image_id, item->image->damage);
        }
        if (item->error.code) {
            if (item->passed)
                pwr_session_revert(session, item->scene_before);
            *error = item->error;
            return false;
        }
        if (item->reply && peer->send)
            peer->send(peer->user, item->reply);
        destroy_pending_reply(g_queue_pop_head(&queue->items));
    }
    return true;
}

bool pwr_reply_queue_has_unchecked_images(const struct pwr_reply_queue *queue)
{
    for (const GList *link = queue->items.head; link; link = link->next) {
        if (((const struct pending_reply *)link->data)->passed)
            return true;
    }
    return false;
}
