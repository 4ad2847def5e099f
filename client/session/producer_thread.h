/*
 * A thread that keeps one producer connected. It sends the newest scene, answers pings, keeps
 * viewers' events, and after a break connects again and replays. The calls are for any thread.
 */
#pragma once

#include "client/include/paintwire.h"
#include "client/session/sender.h"

struct pwr_producer_thread;

/* Returns once the server has taken the producer, and gives the limits that it announced. */
struct pwr_producer_thread *pwr_producer_thread_start(const char *address,
                                                      const paintwire_options *options,
                                                      struct pwr_limits *limits,
                                                      struct pwr_error *error);

/* Breaks off whatever is under way. Accepts NULL. */
void pwr_producer_thread_destroy(struct pwr_producer_thread *self);

paintwire_state pwr_producer_thread_state(struct pwr_producer_thread *self);

/* Retains `scene`, in place of one that has not been sent yet. Fails if the session has. */
bool pwr_producer_thread_commit(struct pwr_producer_thread *self,
                                const struct pwr_frozen_scene *scene, struct pwr_error *error);

/*
 * Returns true once the server has accepted the last scene. It is false with no error after
 * `seconds`, which is negative for no limit.
 */
bool pwr_producer_thread_wait(struct pwr_producer_thread *self, double seconds,
                              struct pwr_error *error);

typedef bool pwr_request(struct pwr_sender *sender, void *user, struct pwr_error *error);

/* Runs `request` on the thread once all scenes are answered, and again if the connection breaks. */
bool pwr_producer_thread_call(struct pwr_producer_thread *self, pwr_request *request, void *user,
                              struct pwr_error *error);

/* Waits in the same way for a Pwr__InputEvent, which the caller releases. */
struct pwr_unpacked *pwr_producer_thread_next_event(struct pwr_producer_thread *self,
                                                    double seconds, struct pwr_error *error);

/* Readable while that call would not wait. */
int pwr_producer_thread_event_fd(const struct pwr_producer_thread *self);
