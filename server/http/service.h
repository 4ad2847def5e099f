/* The server's state, for the routes that report on it. Service thread only. */
#pragma once

#include "server/session/hub.h"

enum pwr_service_state {
    PWR_SERVICE_READY,
    PWR_SERVICE_UNREADY, /* it still serves, while balancers notice */
    PWR_SERVICE_CLOSING, /* the port is closed, and clients are leaving */
};

struct pwr_service {
    struct pwr_hub *hub;
    enum pwr_service_state state;
    uint64_t connections;  /* that count against the limit */
    uint64_t responses[4]; /* over HTTP, from 2xx to 5xx */
    int64_t started_at;    /* microseconds of Unix time */
};
