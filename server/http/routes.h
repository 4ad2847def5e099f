/* What the server answers over plain HTTP. Service thread only. */
#pragma once

#include "server/http/exchange.h"
#include "server/http/service.h"

/* True for the paths that tell nothing about any session. */
bool pwr_route_is_public(const char *path);

/* True for the health checks and the metrics. */
bool pwr_route_is_monitoring(const char *path);

/* True for the paths whose answer takes work and memory. */
bool pwr_route_reads_scene(const char *path);

/* Sets the exchange's grant from its token, and checks that it reaches this far. */
bool pwr_route_authorize(struct pwr_exchange *exchange, const char *const *keys, const char *path,
                         struct pwr_error *error);

/* Answers with the error, unless the address is mistyped, and no token would have helped. */
void pwr_route_refuse(struct pwr_exchange *exchange, const char *path,
                      const struct pwr_error *error);

void pwr_route(struct pwr_exchange *exchange, struct pwr_service *service, const char *path);

/* Only the health checks and the metrics. */
void pwr_route_monitoring(struct pwr_exchange *exchange, struct pwr_service *service,
                          const char *path);
