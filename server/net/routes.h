/* What the server answers over plain HTTP. Service thread only. */
#pragma once

#include "server/net/exchange.h"
#include "server/session/hub.h"

/* True for the paths that tell nothing about any session. */
bool pwr_route_is_public(const char *path);

/* NAME, for the caller to free, if `path` starts with "/s/NAME". `*rest` is what follows. */
char *pwr_route_session_name(const char *path, const char **rest);

void pwr_route(struct pwr_exchange *exchange, struct pwr_hub *hub, const char *path);
