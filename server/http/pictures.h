/* The routes that answer with a PNG of a session's scene. Workers draw and compress it. */
#pragma once

#include "server/http/exchange.h"
#include "server/session/session.h"

/* `route` follows "/s/NAME/". Returns false, and leaves the exchange alone, if it is not ours. */
bool pwr_pictures_answer(struct pwr_exchange *exchange, struct pwr_session *session,
                         const char *route);

/* The zoom level of the tile route at which a pixel is a scene unit. */
int pwr_native_zoom(double width, double height);
