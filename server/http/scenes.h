/* The routes that wait for the folder of stored scenes before they answer. Service thread only. */
#pragma once

#include "server/http/exchange.h"
#include "server/session/hub.h"

/* Answers with the scenes that the exchange's token may view, as JSON. */
void pwr_scenes_answer_list(struct pwr_exchange *exchange, struct pwr_hub *hub);

/* Answers with a picture or a search of a session, loaded if need be. `route` follows "/s/NAME/".
 */
void pwr_scenes_answer_route(struct pwr_exchange *exchange, struct pwr_hub *hub, const char *name,
                             const char *route);
