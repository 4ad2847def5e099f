/* Publishes the example scenes to a server, and keeps the dashboard live while that runs. */
#include <signal.h>
#include <stdio.h>

#include "client/transport/socket_link.h"
#include "examples/c/demo/scenes.h"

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
static void draw_scene(struct pwr_producer *producer, bool (*draw)(struct pwr_graphics *graphics),
                       const struct pointer *pointer, struct pwr_error *error)
{
    struct pwr_graphics graphics;
    pwr_graphics_init(&graphics, producer);
    if (!draw)
        run_dashboard(&graphics, pointer);
    else if (draw(&graphics))
        pwr_producer_finish(producer, &graphics.error);
    /* The dashboard goes on until the server stops, as that does in the end. */
    bool has_stopped =
        graphics.error.code == PWR_ERROR_SYSTEM || graphics.error.code == PWR_ERROR_DRAINING;
    if (draw || !has_stopped)
        *error = graphics.error;
    pwr_graphics_finish(&graphics);
}

static bool publish(const char *server, const char *name,
                    bool (*draw)(struct pwr_graphics *graphics), struct pwr_error *error)
{
    g_autofree char *text = g_build_path("/", server, "s", name, NULL);
    struct pwr_address address;
    if (!pwr_address_parse(&address, text, error))
        return false;
    struct pointer pointer = {0};
    struct pwr_producer_params params = {.link = connect_patiently(&address, error),
                                         .token = address.token,
                                         .compress = true,
                                         .input = follow_pointer,
                                         .user = &pointer};
    struct pwr_producer *producer = params.link ? pwr_producer_create(&params, error) : NULL;
    if (producer)
        draw_scene(producer, draw, &pointer, error);
    pwr_producer_destroy(producer);
    pwr_link_destroy(params.link);
    pwr_address_finish(&address);
    return !error->code;
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-') {
        fputs("usage: paintwire-demo ws://HOST:PORT\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    struct pwr_error error = {0};
    bool done = publish(argv[1], "plot", draw_plot, &error) &&
                publish(argv[1], "drawing", draw_gasket, &error) &&
                publish(argv[1], "dashboard", NULL, &error);
    if (!done)
        fprintf(stderr, "paintwire-demo: %s\n", error.message);
    return done ? 0 : 1;
}
