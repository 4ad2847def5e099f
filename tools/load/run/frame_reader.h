/*
 * Reads a WebSocket's frames in place of libwebsockets, whose client takes them a byte at a time
 * and would cost the harness more than a viewer costs the server. Only on its loop's thread.
 */
#pragma once

#include "client/transport/dialer.h"
#include "server/loop/loop.h"

struct frame_reader;

/*
 * For an open socket, while the server has nothing to say. `received` may destroy the reader. The
 * socket still reports its own end. Destroy the reader before closing the socket.
 */
struct frame_reader *frame_reader_create(struct pwr_loop *loop, struct pwr_client_socket *socket,
                                         void (*received)(void *user, GBytes *message), void *user);

/* Accepts NULL. */
void frame_reader_destroy(struct frame_reader *reader);
