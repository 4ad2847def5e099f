/* A client's link to a session in this process. It drains the hub's tasks whenever it is used. */
#pragma once

#include "codec/protocol/link.h"
#include "server/session/hub.h"

/* For the service thread. `name` is valid. */
struct pwr_link *pwr_local_link_create(struct pwr_hub *hub, const char *name);
