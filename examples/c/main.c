/* Publishes the example scenes to a server, and keeps the dashboard live while that runs. */
#include <signal.h>
#include <stdio.h>

#include "client/transport/socket_link.h"
#include "examples/c/scenes.h"

enum {
    CONNECT_ATTEMPTS = 50,
    CONNECT_PAUSE = 100 * 1000
};

/* Waits a few seconds for a server that is just starting. */
static struct pwr_link *connect_patiently(const struct pwr_address *address,
                                          struct pwr_error *error)
{
    for (int attempt = 1; attempt < CONNECT_ATTEMPTS; attempt++) {
        struct pwr_link *link = pwr_socket_link_connect(address, &(struct pwr_error){0});
        if (link)
            return link;
        g_usleep(CONNECT_PAUSE);
    }
    return pwr_socket_link_connect(address, error);
}

/* With no `draw`, it runs the dashboard. */
static bool publish(struct pen *pen, const char *server, const char *name,
                    bool (*draw)(struct pen *pen))
{
    g_autofree char *text = g_build_path("/", server, "s", name, NULL);
    struct pwr_address address;
    if (!pwr_address_parse(&address, text, &pen->error))
        return false;
    struct pointer pointer = {0};
    struct pwr_producer_params params = {.link = connect_patiently(&address, &pen->error),
                                         .token = address.token,
                                         .compress = true,
                                         .input = follow_pointer,
                                         .user = &pointer};
    pen->producer = params.link ? pwr_producer_create(&params, &pen->error) : NULL;
    if (pen->producer && !draw) {
        run_dashboard(pen, &pointer);
        /* The server has stopped, as it does in the end. */
        if (pen->error.code == PWR_ERROR_SYSTEM || pen->error.code == PWR_ERROR_DRAINING)
            pen->error = (struct pwr_error){0};
    } else if (pen->producer && draw(pen)) {
        pwr_producer_finish(pen->producer, &pen->error);
    }
    pwr_producer_destroy(pen->producer);
    pwr_link_destroy(params.link);
    pwr_address_finish(&address);
    return !pen->error.code;
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-') {
        fputs("usage: paintwire-demo ws://HOST:PORT\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    struct pen pen;
    bool done = pen_init(&pen) && publish(&pen, argv[1], "plot", draw_plot) &&
                publish(&pen, argv[1], "drawing", draw_gasket) &&
                publish(&pen, argv[1], "dashboard", NULL);
    if (!done)
        fprintf(stderr, "paintwire-demo: %s\n", pen.error.message);
    pen_finish(&pen);
    return done ? 0 : 1;
}
