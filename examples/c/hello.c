/* cc hello.c $(pkg-config --cflags --libs paintwire) && ./a.out ws://127.0.0.1:7878/s/hello */
#include <paintwire.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: hello ws://HOST:PORT/s/NAME\n", stderr);
        return 2;
    }
    paintwire_session *session = paintwire_connect(argv[1], NULL);
    paintwire_canvas *canvas = paintwire_canvas_create(session, 800, 400);

    const paintwire_color_stop stops[] = {{0, 0x1D4ED8FF}, {1, 0x9333EAFF}};
    paintwire_pattern *sky =
        paintwire_linear_gradient(0, 0, 800, 400, stops, 2, PAINTWIRE_EXTEND_PAD);
    paintwire_set_fill_pattern(canvas, sky);
    paintwire_fill_round_rect(canvas, 20, 20, 760, 360, 32);
    paintwire_pattern_release(sky);

    paintwire_set_fill_color(canvas, 0xFFFFFFFF);
    paintwire_set_text_align(canvas, PAINTWIRE_ALIGN_CENTER);
    paintwire_set_font(canvas, NULL, 72);
    paintwire_fill_text(canvas, "Hello from C", 400, 190);
    paintwire_set_font(canvas, NULL, 32);
    paintwire_fill_text(canvas, "Γειά σου · Привет · שלום · مرحبا · 👋", 400, 270);

    /* A failure above makes these fail too, so one check is enough. */
    paintwire_commit(session);
    if (paintwire_close(session) != PAINTWIRE_OK) {
        fprintf(stderr, "hello: %s\n", paintwire_error_message());
        return 1;
    }
    return 0;
}
