/* The first exchange on a connection. */
#pragma once

#include "codec/protocol/limits.h"
#include "codec/protocol/link.h"

/*
 * The client's side. Sends `hello` with our version, and overwrites those of `limits` that the
 * server announces.
 */
bool pwr_handshake(struct pwr_link *link, Pwr__Hello hello, struct pwr_limits *limits,
                   struct pwr_error *error);

/* The server's side: an encoded ServerEnvelope. It adds the version and the limits to `welcome`. */
GBytes *pwr_welcome_envelope(Pwr__Welcome welcome, const struct pwr_limits *limits);
