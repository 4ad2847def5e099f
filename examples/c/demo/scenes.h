/* The demo's scenes. Each draws into the session and commits. */
#pragma once

#include <paintwire.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct point {
    double x, y;
};

paintwire_status draw_plot(paintwire_session *session);
paintwire_status draw_gasket(paintwire_session *session);

/* Commits frames until that fails. */
paintwire_status run_dashboard(paintwire_session *session);
