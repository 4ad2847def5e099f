/*
 * A producer's conversation with the server: commands go out in lists, and replies come back.
 * The producer and the player of recordings both stand on it. One thread at a time.
 */
#pragma once

#include "client/producer/identity.h"
#include "codec/protocol/limits.h"
#include "codec/protocol/link.h"
#include "codec/protocol/payload.h"

/* Commands go out once this many bytes wait, so that the server parses while we write. */
#define PWR_CHANNEL_FLUSH_BYTES (128 << 10)

/* A command that holds `value` in the member `field` of its action, whose case is `FIELD`. */
#define PWR_COMMAND(FIELD, field, value)                                                           \
    ((Pwr__Command)PWR_MESSAGE(command, .action_case = PWR__COMMAND__ACTION_##FIELD,               \
                               .field = (value)))

/* Zero it and set the first fields. After a failure, every call does nothing. */
struct pwr_channel {
    struct pwr_link *link; /* borrowed */
    enum pwr_compression compression;
    bool never_store, removes;
    struct pwr_producer_identity *identity; /* borrowed; may be NULL */
    bool restarts; /* its owner can go on after a refusal for want of memory */
    void (*reply)(void *user, const Pwr__Reply *reply);      /* all but acknowledgements */
    void (*input)(void *user, const Pwr__InputEvent *event); /* may be NULL */
    void *user;
    bool hears_views;

    struct pwr_error error;
    bool refused;             /* so the error is one that a restart clears */
    struct pwr_limits limits; /* the server's */
    uint64_t acknowledged;    /* the number that came back last */
    GByteArray *commands;     /* an encoded CommandList, not yet sent */
    struct pwr_payload_reader replies;
};

/* Shakes hands. Finish the channel even if this fails. */
bool pwr_channel_open(struct pwr_channel *channel, const char *token);
void pwr_channel_finish(struct pwr_channel *channel);

/* If it was `refused`: clears the error, and has the server take commands again, with new ids. */
bool pwr_channel_restart(struct pwr_channel *channel);

void pwr_channel_add(struct pwr_channel *channel, const Pwr__Command *command);

/* Adds a command whose action is a list of ids, unless `ids` (of uint32_t) is empty; empties it. */
void pwr_channel_add_ids(struct pwr_channel *channel, Pwr__Command__ActionCase action, GArray *ids);
void pwr_channel_add_id(struct pwr_channel *channel, Pwr__Command__ActionCase action, uint32_t id);

/* Adds a command whose action has no fields. */
void pwr_channel_add_empty(struct pwr_channel *channel, Pwr__Command__ActionCase action,
                           uint64_t acknowledge);

/* Sends the commands. */
void pwr_channel_send(struct pwr_channel *channel);

/* Sends the commands, and handles the replies that have arrived, with what those add. */
bool pwr_channel_flush(struct pwr_channel *channel);

/* Flushes, and handles replies until `number` comes back. In a file it only flushes. */
bool pwr_channel_await(struct pwr_channel *channel, uint64_t number);

/* Returns false, and sets `error` unless it is set, if the channel has failed. */
bool pwr_channel_check(const struct pwr_channel *channel, struct pwr_error *error);
