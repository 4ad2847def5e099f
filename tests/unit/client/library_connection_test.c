/* libpaintwire's sessions, against the `paintwire` program on loopback, and its recordings. */
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <spng.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "client/transport/socket_link.h"
#include "server/access/token.h"
#include "tests/support/client/library.h"

#define KEY "kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk"
#define ARGUMENTS(...) ((const char *[]){__VA_ARGS__, NULL})

enum {
    TIMEOUT_SECONDS = 60
};

static const uint32_t red = 0xFF0000FF, green = 0x00FF00FF;
static char *folder;

struct server {
    GPid pid;
    FILE *log;
    int port;
    char address[64]; /* of a session */
};

static void end_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* On a free port, unless it has had one. It starts with no scenes. */
static void start_server(struct server *server, const char *const *options)
{
    g_autofree char *listen = g_strdup_printf("--listen=127.0.0.1:%d", server->port);
    g_autofree char *state = g_strdup_printf("--state-dir=%s/%u", folder, g_random_int());
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, PAINTWIRE_PROGRAM, "serve", "--backend=cpu", listen, state,
                            NULL);
    if (options)
        g_strv_builder_addv(builder, (const char **)options);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int log;
    assert_true(g_spawn_async_with_pipes(
        NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
        end_with_parent, NULL, &server->pid, NULL, NULL, &log, NULL));
    server->log = fdopen(log, "r");
    char line[1024] = "";
    while (!strstr(line, "Listening on"))
        assert_non_null(fgets(line, sizeof line, server->log));
    server->port = (int)strtol(strstr(line, "127.0.0.1:") + strlen("127.0.0.1:"), NULL, 10);
    snprintf(server->address, sizeof server->address, "%s://127.0.0.1:%d/s/test",
             strstr(line, "https") ? "wss" : "ws", server->port);
}

static void kill_server(struct server *server)
{
    kill(server->pid, SIGKILL);
    waitpid(server->pid, NULL, 0);
    fclose(server->log);
}

static void run(const char *const *command)
{
    int status;
    g_autofree char *log = NULL;
    assert_true(g_spawn_sync(folder, (char **)command, NULL,
                             G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                             &log, &status, NULL));
    if (status != 0)
        fail_msg("%s failed: %s", command[1], log);
}

/* The top left pixel of what the program's `command` makes of `input`, as 0xRRGGBBAA. */
static uint32_t first_pixel(const char *command, const char *input)
{
    run(ARGUMENTS(PAINTWIRE_PROGRAM, command, input, "-o", "picture.png"));
    g_autofree char *path = g_build_filename(folder, "picture.png", NULL);
    g_autofree char *file = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &file, &size, NULL));
    uint32_t pixels[CLIENT_EXTENT * CLIENT_EXTENT];
    spng_ctx *decoder = spng_ctx_new(0);
    spng_set_png_buffer(decoder, file, size);
    assert_int_equal(spng_decode_image(decoder, pixels, sizeof pixels, SPNG_FMT_RGBA8, 0), 0);
    spng_ctx_free(decoder);
    return GUINT32_SWAP_LE_BE(pixels[0]);
}

/* Through an image, and beside text, since a replay must send those again. */
static void paint(paintwire_canvas *canvas, uint32_t color)
{
    uint32_t pixel = GUINT32_SWAP_LE_BE(color);
    paintwire_image *image = paintwire_image_create(&pixel, 1, 1, 0, PAINTWIRE_PIXELS_RGBA);
    paintwire_draw_image(canvas, image, NULL, 0, 0, CLIENT_EXTENT, CLIENT_EXTENT);
    paintwire_image_release(image);
    paintwire_fill_text(canvas, "Text", 10, 40);
}

static paintwire_canvas *show(paintwire_session *session, uint32_t color)
{
    paintwire_canvas *canvas = paintwire_canvas_create(session, CLIENT_EXTENT, CLIENT_EXTENT);
    paint(canvas, color);
    assert_ok(paintwire_commit(session));
    return canvas;
}

static void await_state(paintwire_session *session, paintwire_state state)
{
    int64_t deadline = g_get_monotonic_time() + TIMEOUT_SECONDS * G_TIME_SPAN_SECOND;
    while (paintwire_get_state(session) != state) {
        assert_true(g_get_monotonic_time() < deadline);
        g_usleep(1000);
    }
}

/* Counts the connections in `user`. */
static bool give_token(void *user, char *token, size_t size)
{
    g_atomic_int_inc((int *)user);
    g_autofree char *claims =
        g_strdup_printf("{\"session\":\"test\",\"role\":\"draw\",\"exp\":%ld}", time(NULL) + 600);
    g_autofree char *fresh = pwr_token_sign("{\"alg\":\"HS256\"}", claims, KEY);
    return g_strlcpy(token, fresh, size) < size;
}

static void an_idle_program_keeps_its_connection_over_tls_with_a_token(void **state)
{
    (void)state;
    run(ARGUMENTS("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                  "-addext", "subjectAltName=IP:127.0.0.1", "-out", "cert", "-keyout", "key"));
    g_autofree char *key = g_build_filename(folder, "key", NULL);
    struct server server = {0};
    start_server(&server, ARGUMENTS("--tls-cert", g_getenv("SSL_CERT_FILE"), "--tls-key", key,
                                    "--secret", KEY, "--idle-time=1s"));
    assert_null(paintwire_connect(server.address, NULL));
    assert_int_equal(paintwire_error_code(), PAINTWIRE_ERROR_UNAUTHENTICATED);

    int connections = 0;
    paintwire_session *session = paintwire_connect(
        server.address, &(paintwire_options){.get_token = give_token, .user = &connections});
    g_usleep(3 * G_USEC_PER_SEC / 2);
    show(session, green);
    assert_ok(paintwire_close(session));
    assert_int_equal(connections, 1);

    char token[1024];
    give_token(&connections, token, sizeof token);
    g_autofree char *address = g_strconcat(server.address, "#token=", token, NULL);
    assert_int_equal(first_pixel("snapshot", address), green);
    kill_server(&server);
}

static void a_new_server_gets_the_scene_with_no_call_from_the_program(void **state)
{
    (void)state;
    struct server server = {0};
    start_server(&server, NULL);
    paintwire_session *session = paintwire_connect(server.address, NULL);
    paintwire_canvas *canvas = show(session, red);
    kill_server(&server);
    await_state(session, PAINTWIRE_STATE_RECONNECTING);
    start_server(&server, NULL);
    await_state(session, PAINTWIRE_STATE_OPEN);
    uint32_t pixel; /* a request waits for the replay */
    assert_ok(paintwire_read_pixels(canvas, 1, 1, 1, &pixel));
    assert_int_equal(first_pixel("snapshot", server.address), red);

    kill_server(&server);
    paint(canvas, green);
    assert_ok(paintwire_commit_async(session, 0));
    assert_int_equal(paintwire_wait(session, 0.01), PAINTWIRE_PENDING);
    start_server(&server, NULL);
    assert_ok(paintwire_close(session));
    assert_int_equal(first_pixel("snapshot", server.address), green);
    kill_server(&server);
}

static void a_dead_server_is_an_error_with_its_address(void **state)
{
    (void)state;
    struct server server = {0};
    start_server(&server, NULL);
    signal(SIGPIPE, SIG_DFL);
    paintwire_session *session =
        paintwire_connect(server.address, &(paintwire_options){.reconnect_seconds = 0.05});
    assert_true(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    paintwire_canvas *canvas = show(session, red);
    kill_server(&server);
    paint(canvas, green);
    assert_status(paintwire_commit(session), PAINTWIRE_ERROR_SYSTEM, "no connection for 0.05 s");
    assert_int_equal(poll(&(struct pollfd){paintwire_event_fd(session), POLLIN, 0}, 1, 0), 1);
    assert_status(paintwire_close(session), PAINTWIRE_ERROR_SYSTEM, "127.0.0.1");

    session = paintwire_connect(server.address, NULL);
    assert_status(paintwire_commit(session), PAINTWIRE_ERROR_ARGUMENT, "is the server running");
    assert_null(paintwire_connect("127.0.0.1", NULL));
    assert_int_equal(paintwire_error_code(), PAINTWIRE_ERROR_MALFORMED);
}

static void a_newer_producer_keeps_the_session(void **state)
{
    (void)state;
    struct server server = {0};
    start_server(&server, NULL);
    paintwire_session *older = paintwire_connect(server.address, NULL);
    paintwire_session *newer = paintwire_connect(server.address, NULL);
    await_state(older, PAINTWIRE_STATE_FAILED);
    assert_int_equal(paintwire_close(older), PAINTWIRE_ERROR_REPLACED);
    show(newer, green);
    assert_ok(paintwire_close(newer));
    kill_server(&server);
}

static void a_forked_child_gets_an_error_and_leaves_the_connection_alone(void **state)
{
    (void)state;
    struct server server = {0};
    start_server(&server, NULL);
    paintwire_session *session = paintwire_connect(server.address, NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(TIMEOUT_SECONDS);
        _exit(paintwire_wait(session, -1));
    }
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(WEXITSTATUS(status), PAINTWIRE_ERROR_UNSUPPORTED);
    show(session, green);
    assert_ok(paintwire_close(session));
    kill_server(&server);
}

static void a_smaller_scene_can_follow_one_that_did_not_fit(void **state)
{
    (void)state;
    const int side = 2048;
    struct server server = {0};
    start_server(&server, ARGUMENTS("--session-memory=8M"));
    paintwire_session *session = paintwire_connect(server.address, NULL);
    paintwire_canvas *canvas = show(session, red);
    uint32_t *pixels = g_new0(uint32_t, (size_t)side * side);
    paintwire_image *large = paintwire_image_create(pixels, side, side, 0, PAINTWIRE_PIXELS_RGBA);
    g_free(pixels);
    paintwire_draw_image(canvas, large, NULL, 0, 0, 1, 1);
    paintwire_image_release(large);
    assert_int_equal(paintwire_commit(session), PAINTWIRE_ERROR_BUDGET);
    assert_int_equal(first_pixel("snapshot", server.address), red);

    paintwire_clear(canvas);
    paint(canvas, green);
    assert_ok(paintwire_commit(session));
    assert_ok(paintwire_close(session));
    assert_int_equal(first_pixel("snapshot", server.address), green);
    kill_server(&server);
}

static struct pwr_link *join_as_viewer(const struct server *server)
{
    struct pwr_error error = {0};
    struct pwr_address address;
    pwr_address_parse(&address, server->address, &error);
    struct pwr_link *link = pwr_socket_link_connect(&address, &error);
    pwr_address_finish(&address);
    Pwr__Hello hello = PWR_MESSAGE(hello, .version = PWR_PROTOCOL_VERSION, .viewer = true);
    Pwr__ClientEnvelope envelope = PWR_MESSAGE(
        client_envelope, .body_case = PWR__CLIENT_ENVELOPE__BODY_HELLO, .hello = &hello);
    assert_true(link && pwr_link_send(link, &envelope, &error));
    return link;
}

static void send_request(struct pwr_link *viewer, Pwr__ViewRequest request)
{
    Pwr__ClientEnvelope envelope = PWR_MESSAGE(
        client_envelope, .body_case = PWR__CLIENT_ENVELOPE__BODY_VIEW, .view = &request);
    assert_true(pwr_link_send(viewer, &envelope, &(struct pwr_error){0}));
}

/* Waits for a Pwr__ServerEnvelope with an update, and acknowledges it. */
static struct pwr_unpacked *next_update(struct pwr_link *viewer)
{
    for (;;) {
        struct pwr_unpacked *message = pwr_link_receive(viewer, true, &(struct pwr_error){0});
        assert_non_null(message);
        const Pwr__ServerEnvelope *envelope = message->message;
        if (envelope->body_case == PWR__SERVER_ENVELOPE__BODY_VIEW) {
            send_request(viewer, (Pwr__ViewRequest)PWR_MESSAGE(
                                     view_request, .acknowledged = envelope->view->sequence));
            return message;
        }
        pwr_release(message);
    }
}

/* Returns once the viewer has had a frame. */
static void look(struct pwr_link *viewer, Pwr__Viewport viewport)
{
    send_request(viewer, (Pwr__ViewRequest)PWR_MESSAGE(view_request, .viewport = &viewport));
    for (bool has_frame = false; !has_frame;) {
        struct pwr_unpacked *message = next_update(viewer);
        has_frame = ((const Pwr__ServerEnvelope *)message->message)->view->frame != NULL;
        pwr_release(message);
    }
}

static const paintwire_event *await_event(paintwire_session *session, paintwire_event_type type)
{
    const paintwire_event *event;
    do
        assert_int_equal(paintwire_next_event(session, TIMEOUT_SECONDS, &event), PAINTWIRE_OK);
    while (event->type != type);
    return event;
}

static void a_click_names_its_canvas_and_its_region(void **state)
{
    (void)state;
    struct server server = {0};
    start_server(&server, NULL);
    paintwire_session *session = paintwire_connect(server.address, NULL);
    show(session, red);
    paintwire_canvas *panel = paintwire_canvas_create(session, 10, 10);
    paintwire_layer_set_position(panel, 20, 30);
    paintwire_layer_set_scale(panel, 2);
    paintwire_annotate(panel, 0, 0, 5, 5, NULL, "A button", 7);
    assert_ok(paintwire_commit(session));
    const paintwire_event *event;
    struct pollfd waiting = {paintwire_event_fd(session), POLLIN, 0};
    assert_int_equal(paintwire_next_event(session, 0, &event), PAINTWIRE_PENDING);
    assert_int_equal(poll(&waiting, 1, 0), 0);

    struct pwr_link *viewer = join_as_viewer(&server);
    look(viewer, (Pwr__Viewport)PWR_MESSAGE(viewport, .scale = 1, .width = CLIENT_EXTENT,
                                            .height = CLIENT_EXTENT));
    Pwr__InputEvent click = PWR_MESSAGE(input_event, .kind = PWR__INPUT_EVENT__KIND__CLICK, .x = 24,
                                        .y = 36, .modifiers = PAINTWIRE_SHIFT);
    Pwr__InputEvent key =
        PWR_MESSAGE(input_event, .kind = PWR__INPUT_EVENT__KIND__KEY_DOWN, .key = "é");
    send_request(viewer,
                 (Pwr__ViewRequest)PWR_MESSAGE(view_request, .n_events = 2,
                                               .events = (Pwr__InputEvent *[]){&click, &key}));
    assert_int_equal(poll(&waiting, 1, TIMEOUT_SECONDS * 1000), 1);
    event = await_event(session, PAINTWIRE_EVENT_CLICK);
    assert_ptr_equal(event->canvas, panel);
    assert_true(event->canvas_x == 2 && event->canvas_y == 3);
    assert_true(event->region_id == 7 && event->modifiers == PAINTWIRE_SHIFT);
    assert_string_equal(await_event(session, PAINTWIRE_EVENT_KEY_DOWN)->key, "é");

    pwr_link_destroy(viewer);
    paintwire_disconnect(session);
    kill_server(&server);
}

/* Fails unless a click there gives the program `id`, and the viewer `tooltip`. */
static void assert_picked(paintwire_session *session, struct pwr_link *viewer, double x, double y,
                          uint32_t id, const char *tooltip)
{
    Pwr__InputEvent click =
        PWR_MESSAGE(input_event, .kind = PWR__INPUT_EVENT__KIND__CLICK, .x = x, .y = y);
    send_request(viewer, (Pwr__ViewRequest)PWR_MESSAGE(view_request, .n_events = 1,
                                                       .events = (Pwr__InputEvent *[]){&click}));
    assert_int_equal(await_event(session, PAINTWIRE_EVENT_CLICK)->region_id, id);
    for (bool is_answered = false; !is_answered;) {
        struct pwr_unpacked *message = next_update(viewer);
        const Pwr__Hit *hit = ((const Pwr__ServerEnvelope *)message->message)->view->hit;
        is_answered = hit && hit->clicked;
        if (is_answered)
            assert_string_equal(hit->tooltip, tooltip);
        pwr_release(message);
    }
}

static void a_click_picks_a_path_by_its_shape_and_an_instance_by_its_id(void **state)
{
    (void)state;
    struct server server = {0};
    start_server(&server, NULL);
    paintwire_session *session = paintwire_connect(server.address, NULL);
    paintwire_canvas *canvas = paintwire_canvas_create(session, CLIENT_EXTENT, CLIENT_EXTENT);
    paintwire_move_to(canvas, 0, 0);
    paintwire_line_to(canvas, 30, 0);
    paintwire_line_to(canvas, 0, 30);
    paintwire_annotate_path(canvas, NULL, NULL, "Triangle", 1);
    paintwire_path *dot = paintwire_path_create_circle(3);
    paintwire_draw_markers(
        canvas, dot,
        &(paintwire_markers){NUMBERS(NAN, 10, 30, 33), NUMBERS(50, 50, 50, 50),
                             .styles = {.fill_colors = {&red, 1, .type = PAINTWIRE_U32},
                                        .stroke_colors = {&green, 1, .type = PAINTWIRE_U32}},
                             .ids = NUMBERS(2, 3, 4, UINT32_MAX),
                             .tooltips = (const char *[]){"Lost", "Été", NULL, "Last"}});
    paintwire_path_release(dot);
    assert_ok(paintwire_commit(session));

    struct pwr_link *viewer = join_as_viewer(&server);
    look(viewer, (Pwr__Viewport)PWR_MESSAGE(viewport, .scale = 1, .width = CLIENT_EXTENT,
                                            .height = CLIENT_EXTENT));
    assert_picked(session, viewer, 10, 10, 1, "Triangle");
    assert_picked(session, viewer, 20, 20, 0, "");
    assert_picked(session, viewer, 10, 50, 3, "Été");
    assert_picked(session, viewer, 28, 50, 4, "");
    assert_picked(session, viewer, 34, 50, UINT32_MAX, "Last");
    pwr_link_destroy(viewer);
    paintwire_disconnect(session);
    kill_server(&server);
}

static void the_program_hears_where_a_viewer_looks_and_when_it_goes(void **state)
{
    (void)state;
    struct server server = {0};
    start_server(&server, NULL);
    paintwire_session *session = paintwire_connect(server.address, NULL);
    show(session, red);
    struct pwr_link *viewer = join_as_viewer(&server);
    look(viewer, (Pwr__Viewport)PWR_MESSAGE(viewport, .scale = 8, .pixel_ratio = 2, .x = 80,
                                            .y = 16, .width = 160, .height = 40));
    const paintwire_event *event = await_event(session, PAINTWIRE_EVENT_VIEW);
    assert_memory_equal(&event->view, &((paintwire_rect){10, 2, 20, 5}), sizeof event->view);
    assert_true(event->zoom_x == 4 && event->zoom_y == 4 && event->pixel_ratio == 2);
    uint32_t viewer_id = event->viewer_id;
    pwr_link_destroy(viewer);
    assert_int_equal(await_event(session, PAINTWIRE_EVENT_VIEW_END)->viewer_id, viewer_id);
    paintwire_disconnect(session);
    kill_server(&server);
}

static void a_recording_replaces_its_file_only_when_it_is_whole(void **state)
{
    (void)state;
    g_autofree char *path = g_build_filename(folder, "scene.pwr", NULL);
    paintwire_session *session = paintwire_record(path);
    paint(show(session, red), green);
    assert_ok(paintwire_commit(session));
    assert_ok(paintwire_close(session));

    session = paintwire_record(path);
    show(session, red);
    paintwire_disconnect(session);
    session = paintwire_record(path);
    paint(paintwire_canvas_create(session, 8, 8), red);
    assert_status(paintwire_close(session), PAINTWIRE_ERROR_PROTOCOL, "never committed");
    assert_int_equal(first_pixel("render", path), green);

    assert_null(paintwire_record("/no/such/folder/scene.pwr"));
    assert_status(paintwire_error_code(), PAINTWIRE_ERROR_SYSTEM, "/no/such/folder");
}

static void a_forked_child_that_exits_leaves_a_recording_whole(void **state)
{
    (void)state;
    g_autofree char *path = g_build_filename(folder, "forked.pwr", NULL);
    fflush(NULL);
    paintwire_session *session = paintwire_record(path);
    show(session, green);
    pid_t child = fork();
    if (child == 0)
        _exit(fflush(NULL)); /* as exit() would, but without the sanitizers' reports */
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_ok(paintwire_close(session));
    assert_int_equal(first_pixel("render", path), green);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_idle_program_keeps_its_connection_over_tls_with_a_token),
        cmocka_unit_test(a_new_server_gets_the_scene_with_no_call_from_the_program),
        cmocka_unit_test(a_dead_server_is_an_error_with_its_address),
        cmocka_unit_test(a_newer_producer_keeps_the_session),
        cmocka_unit_test(a_forked_child_gets_an_error_and_leaves_the_connection_alone),
        cmocka_unit_test(a_smaller_scene_can_follow_one_that_did_not_fit),
        cmocka_unit_test(a_click_names_its_canvas_and_its_region),
        cmocka_unit_test(a_click_picks_a_path_by_its_shape_and_an_instance_by_its_id),
        cmocka_unit_test(the_program_hears_where_a_viewer_looks_and_when_it_goes),
        cmocka_unit_test(a_recording_replaces_its_file_only_when_it_is_whole),
        cmocka_unit_test(a_forked_child_that_exits_leaves_a_recording_whole),
    };
    folder = g_dir_make_tmp("paintwire-library-XXXXXX", NULL);
    g_autofree char *certificate = g_build_filename(folder, "cert", NULL);
    g_setenv("SSL_CERT_FILE", certificate, true);
    g_setenv("XDG_STATE_HOME", folder, true);
    g_unsetenv("PAINTWIRE_TOKEN");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_tree(folder);
    g_free(folder);
    return failures;
}
