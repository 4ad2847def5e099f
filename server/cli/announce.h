/* What `serve` logs as it starts. */
#pragma once

#include "server/cli/options.h"
#include "server/listener/listener.h"

void pwr_announce_hub(const struct pwr_hub *hub, enum pwr_backend_kind asked);

/* `names` are those of the sessions that were given as inputs. */
void pwr_announce_listener(const struct pwr_listener *listener,
                           const struct pwr_arguments *arguments, const GPtrArray *names,
                           bool has_tokens);
