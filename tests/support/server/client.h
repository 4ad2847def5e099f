/* Producers that talk to a hub in this process, over a link that a test can watch. */
#pragma once

#include "client/producer/channel.h"
#include "client/producer/producer.h"
#include "server/session/hub.h"
#include "tests/support/codec/random_ops.h"
#include "tests/support/scenes.h"
#include "tests/support/test.h"

#define CLIENT_EXTENT 64 /* of the scenes that these helpers commit */

/* What is 0 takes its default. */
struct pwr_hub *hub_create(struct pwr_settings settings);

/* Fails unless every byte that was charged has been refunded. */
void hub_destroy(struct pwr_hub *hub);

/* Waits until no task is left, timers included. */
void hub_drain(const struct pwr_hub *hub);

/* NULL if there is no such session. */
struct pwr_session *hub_session(const struct pwr_hub *hub, const char *name);

/* A scene of the usual extent, as the hub draws it. */
GBytes *hub_draw(const struct pwr_hub *hub, const char *name);
uint32_t hub_pixel(const struct pwr_hub *hub, const char *name, int x, int y);

struct client {
    struct pwr_link link;
    struct pwr_link *inner;
    bool distant;    /* replies arrive only when it waits for them */
    GPtrArray *sent; /* of GBytes: every envelope */

    struct pwr_producer *producer; /* or else it speaks through `channel` */
    struct pwr_channel channel;
    GString *heard; /* the channel's replies and anyone's events, such as "purged 1;" */
    struct pwr_error error;
};

/* With a producer, with a channel, and with neither: before the handshake. */
struct client *client_create(struct pwr_hub *hub, const char *name);
struct client *client_create_raw(struct pwr_hub *hub, const char *name);
struct client *client_create_mute(struct pwr_hub *hub, const char *name);
void client_destroy(struct client *client);

/* These three take any producer. The layer covers the usual extent. */
uint32_t produce_record(struct pwr_producer *producer, const struct pwr_op *ops, size_t count);
void produce_commit(struct pwr_producer *producer, uint32_t record, uint64_t sync_point);

/* Commits a scene of these ops alone, and gives up the record's id. */
void produce_frame(struct pwr_producer *producer, const struct pwr_op *ops, size_t count);

/* Waits for the server. Returns false, and sets the client's error, if anything was refused. */
bool client_sync(struct client *client);

/* A frame, and then a wait that must succeed. */
void client_show(struct client *client, const struct pwr_op *ops, size_t count);

/* Fails unless the server refuses what the client has sent. */
void client_assert_refused(struct client *client, enum pwr_error_code code, const char *words);

/* Returns the bytes sent since the last call. */
size_t client_take_sent(struct client *client);

/* For a raw client. */
void client_command(struct client *client, Pwr__Command command);
void client_ids(struct client *client, Pwr__Command__ActionCase action, uint32_t id);
void client_send_image(struct client *client, uint32_t id, uint32_t side, bool again);

/* A record of one op, which names each object by `id` and expects the server to have it. */
void client_send_record(struct client *client, uint32_t record, struct pwr_op op, uint32_t id);

#define ACTION(name) PWR__COMMAND__ACTION_##name

struct pwr_op cover(uint32_t color);

/* Opaque noise. */
struct pwr_image *noise_image(int32_t side, uint32_t seed);
struct pwr_path *noise_path(uint32_t points, uint32_t seed);

/* Its glyphs, from 0 to 99, are noise. */
struct pwr_typeface *noise_typeface(void);
struct pwr_text_blob *noise_blob(const struct pwr_typeface *typeface, float size,
                                 uint16_t first_glyph, uint32_t count);

struct pwr_op path_op(const struct pwr_path *path);
struct pwr_op blob_op(const struct pwr_text_blob *blob);
