/* The route search.json. Service thread only. */
#pragma once

#include "server/http/exchange.h"
#include "server/session/session.h"

/* For a session that has a scene. The answer comes later, from a worker. */
void pwr_search_answer(struct pwr_exchange *exchange, struct pwr_session *session);
