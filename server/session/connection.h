/*
 * The server's end of one connection, without its socket: envelopes in and envelopes out. It
 * shakes hands, and is then a producer, a viewer or both. Service thread only.
 */
#pragma once

#include "server/session/hub.h"

struct pwr_connection;

struct pwr_connection_params {
    struct pwr_hub *hub;
    const char *name;        /* of the session; valid, and copied */
    const char *const *keys; /* for tokens; borrowed. NULL admits anybody */

    /* There is something to send, or room to receive again. Must not call back in. May be NULL. */
    void (*wake)(void *user);
    void *user;
};

struct pwr_connection *pwr_connection_create(const struct pwr_connection_params *params);
void pwr_connection_destroy(struct pwr_connection *connection);

/* Takes one encoded ClientEnvelope. */
void pwr_connection_receive(struct pwr_connection *connection, const void *data, size_t size);

/* Ends the conversation with this error, unless it has ended. */
void pwr_connection_refuse(struct pwr_connection *connection, const struct pwr_error *error);

/* Ends it with PWR_ERROR_DRAINING, once the commands that have arrived are done and answered. */
void pwr_connection_drain(struct pwr_connection *connection);

/* Appends the next encoded ServerEnvelope to `bytes`, or returns false until the next wake. */
bool pwr_connection_next(struct pwr_connection *connection, GByteArray *bytes);

bool pwr_connection_is_established(const struct pwr_connection *connection);

/* False again once it has been replaced or refused. */
bool pwr_connection_is_producer(const struct pwr_connection *connection);

/* What pays for a message that is arriving. A viewer's never draw on the producers' memory. */
struct pwr_budget *pwr_connection_budget(const struct pwr_connection *connection);

/* What its token allows: nothing before the handshake. The caller enforces the expiry. */
const struct pwr_grant *pwr_connection_grant(const struct pwr_connection *connection);

/* The size of the longest message that it would take now. */
size_t pwr_connection_max_bytes(const struct pwr_connection *connection);

/* While this is true, stop reading. */
bool pwr_connection_is_full(const struct pwr_connection *connection);

/* The error that ended the conversation, or NULL. Close once nothing is left to send. */
const struct pwr_error *pwr_connection_error(const struct pwr_connection *connection);
