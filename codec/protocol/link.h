/* A client's end of a connection: a socket, a .pwr file or a session in this process. */
#pragma once

#include "codec/protocol/message.h"

/* Blocking, and used by one thread at a time. Each kind of link starts with this struct. */
struct pwr_link {
    /* Sends one ClientEnvelope, waiting while the other end is behind. Retains it if need be. */
    bool (*send)(struct pwr_link *link, GBytes *envelope, struct pwr_error *error);

    /*
     * Returns the next ServerEnvelope, for the caller to unref. Without `wait`, NULL with no
     * error means that none has arrived. This function is NULL where nobody answers: in a file.
     */
    GBytes *(*receive)(struct pwr_link *link, bool wait, struct pwr_error *error);

    void (*destroy)(struct pwr_link *link);
};

void pwr_link_destroy(struct pwr_link *link);

bool pwr_link_send(struct pwr_link *link, const Pwr__ClientEnvelope *envelope,
                   struct pwr_error *error);

/* Unpacks a ServerEnvelope. The server's Error becomes `error`. */
struct pwr_unpacked *pwr_server_envelope_unpack(GBytes *bytes, struct pwr_error *error);

/* Like `receive`, but unpacks the envelope in that way. */
struct pwr_unpacked *pwr_link_receive(struct pwr_link *link, bool wait, struct pwr_error *error);
