/* What viewers are told of a session's scene and its producer. Service thread only. */
#pragma once

#include "server/session/session.h"

/* The envelope. `is_loading` is for a viewer that still waits for the stored scene. */
GBytes *pwr_session_status_pack(const struct pwr_session *session, bool is_loading);
