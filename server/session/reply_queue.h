/*
 * Keeps a producer's replies, frames and errors in the order of its commands. Service thread only.
 *
 * No reply overtakes a decode, so an acknowledgement means that the images are sound. Nor does a
 * frame, so viewers never see a commit that a damaged image then fails. An image that tolerates
 * damage gets a reply in place of the error, and so need not hold frames back.
 */
#pragma once

#include "server/interpreter/interpreter.h"
#include "server/session/ingest.h"

struct pwr_image_decodes;

/* Zeroed is empty. */
struct pwr_reply_queue {
    GQueue items;
    int held_frames;    /* among those */
    bool has_committed; /* it has shown a scene */
};

/* Drops the items. */
void pwr_reply_queue_clear(struct pwr_reply_queue *queue);

/* Takes over `reply`. */
void pwr_reply_queue_add(struct pwr_reply_queue *queue, GBytes *reply);

void pwr_reply_queue_add_damage(struct pwr_reply_queue *queue, uint32_t id, const char *message);

void pwr_reply_queue_add_error(struct pwr_reply_queue *queue, const struct pwr_error *error);

/* Moves them out of `outcome`, and starts the images' decodes. */
void pwr_reply_queue_take_images_and_frames(struct pwr_reply_queue *queue,
                                            struct pwr_image_decodes *decodes,
                                            struct pwr_outcome *outcome);

/* Passes on the frames and replies that wait for nothing. Returns false if one has failed. */
bool pwr_reply_queue_flush(struct pwr_reply_queue *queue, struct pwr_session *session,
                           struct pwr_image_decodes *decodes, const struct pwr_ingest_peer *peer,
                           struct pwr_error *error);

/* True while an image that may be in the scene has yet to be decoded. */
bool pwr_reply_queue_has_unchecked_images(const struct pwr_reply_queue *queue);
