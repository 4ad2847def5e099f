/*
 * Answers queries about one session's text. It has one task at a time, in a lane of its own, which
 * first brings the index up to date. A commit therefore costs nothing until someone asks, except
 * that a large scene is indexed in the background once it has come to rest, or as it gains pages.
 * Service thread only.
 */
#pragma once

#include "server/text/query.h"

struct pwr_text_service;

/* `budget` pays for the index, and may be NULL. */
struct pwr_text_service *pwr_text_service_create(struct pwr_task_namespace *session_tasks,
                                                 struct pwr_budget *budget);

/* Its task is cancelled, and need not be waited for. Queries that are left fail. */
void pwr_text_service_destroy(struct pwr_text_service *service);

/* Retains `scene`. */
void pwr_text_service_set_scene(struct pwr_text_service *service, const struct pwr_scene *scene);

/* Frees the index, which is made again when it is next needed. */
void pwr_text_service_drop_index(struct pwr_text_service *service);

/* Retains the query, and calls `done` once it is answered, never from this call. */
void pwr_text_service_ask(struct pwr_text_service *service, struct pwr_text_query *query,
                          void (*done)(void *user, struct pwr_text_query *query), void *user);

/* For a query that was asked, whose `done` is then never called. It may be answered already. */
void pwr_text_service_abandon(struct pwr_text_service *service, struct pwr_text_query *query);
