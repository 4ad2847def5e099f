/* Publishes the example scenes to a server, and keeps the dashboard live while that runs. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "examples/c/demo/scenes.h"

enum {
    CONNECT_ATTEMPTS = 50,
    CONNECT_PAUSE = 100 * 1000
};

/* Waits a few seconds for a server that is just starting. */
static paintwire_session *connect_patiently(const char *server, const char *name)
{
    char address[1024];
    bool has_slash = *server && server[strlen(server) - 1] == '/';
    snprintf(address, sizeof address, "%s%ss/%s", server, has_slash ? "" : "/", name);
    const paintwire_options options = {.reconnect_seconds = 0.1}; /* it ends with its server */
    for (int attempt = 1;; attempt++) {
        paintwire_session *session = paintwire_connect(address, &options);
        if (session || paintwire_error_code() != PAINTWIRE_ERROR_SYSTEM ||
            attempt == CONNECT_ATTEMPTS)
            return session;
        usleep(CONNECT_PAUSE);
    }
}

static bool publish(const char *server, const char *name,
                    paintwire_status (*draw)(paintwire_session *session))
{
    paintwire_session *session = connect_patiently(server, name);
    if (!session)
        return false;
    draw(session);
    return paintwire_close(session) == PAINTWIRE_OK;
}

/* Returns true if it was the server's stop that ended it. */
static bool show_dashboard(const char *server)
{
    paintwire_session *session = connect_patiently(server, "dashboard");
    if (!session)
        return false;
    paintwire_status status = run_dashboard(session);
    paintwire_disconnect(session);
    return status == PAINTWIRE_ERROR_SYSTEM || status == PAINTWIRE_ERROR_DRAINING;
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-') {
        fputs("usage: paintwire-demo ws://HOST:PORT\n", stderr);
        return 2;
    }
    bool done = publish(argv[1], "plot", draw_plot) && publish(argv[1], "drawing", draw_gasket) &&
                show_dashboard(argv[1]);
    if (!done)
        fprintf(stderr, "paintwire-demo: %s\n", paintwire_error_message());
    return done ? 0 : 1;
}
