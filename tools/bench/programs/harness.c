#include "tools/bench/programs/harness.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "client/transport/socket_link.h"
#include "codec/protocol/handshake.h"

#define DEADLINE (120 * G_TIME_SPAN_SECOND)

void bench_check(const struct pwr_error *error)
{
    if (error->code) {
        fprintf(stderr, "The benchmark failed: %s\n", error->message);
        exit(1);
    }
}

void bench_require(bool condition, const char *complaint)
{
    struct pwr_error error = {0};
    if (!condition)
        pwr_fail(&error, PWR_ERROR_SYSTEM, "%s", complaint);
    bench_check(&error);
}

double bench_now(void)
{
    return (double)g_get_monotonic_time() / 1000;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(fraction * (double)(count - 1))];
}

static void end_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

GPid bench_spawn(const char *const *arguments, int *log)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *program = g_build_filename(folder, "paintwire", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    GPid pid = 0;
    bench_require(g_spawn_async_with_pipes(NULL, command, NULL,
                                           G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                                           end_with_parent, NULL, &pid, NULL, NULL, log, NULL),
                  "paintwire could not be started");
    return pid;
}

struct server server_start(void)
{
    static const char announcement[] = "http://127.0.0.1:";
    int log = -1;
    struct server server = {.state_directory = g_dir_make_tmp("paintwire-bench-XXXXXX", NULL)};
    bench_require(server.state_directory, "no temporary folder could be made");
    server.pid = bench_spawn((const char *[]){"serve", "--listen", "127.0.0.1:0", "--state-dir",
                                              server.state_directory, NULL},
                             &log);
    server.log = fdopen(log, "r");
    for (char line[256]; !server.port && fgets(line, sizeof line, server.log);) {
        const char *address = strstr(line, announcement);
        if (address)
            server.port = (int)strtol(address + strlen(announcement), NULL, 10);
    }
    bench_require(server.port > 0, "the server did not listen");
    return server;
}

void server_stop(struct server *server)
{
    kill(server->pid, SIGTERM);
    while (fgetc(server->log) != EOF)
        continue;
    fclose(server->log);
    waitpid(server->pid, NULL, 0);
    g_spawn_sync(NULL, (char *[]){"rm", "-r", "--", server->state_directory, NULL}, NULL,
                 G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
    g_free(server->state_directory);
}

double server_cpu_milliseconds(const struct server *server)
{
    clockid_t clock;
    struct timespec time = {0};
    bench_require(clock_getcpuclockid(server->pid, &clock) == 0 && clock_gettime(clock, &time) == 0,
                  "the server's CPU time could not be read");
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double read_memory(const struct server *server, const char *field)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", server->pid);
    g_autofree char *status = NULL;
    bench_require(g_file_get_contents(path, &status, NULL, NULL),
                  "the server's memory could not be read");
    return strtod(strstr(status, field) + strlen(field), NULL) * 1024;
}

double server_resident_bytes(const struct server *server)
{
    return read_memory(server, "VmRSS:");
}

double server_peak_bytes(const struct server *server)
{
    return read_memory(server, "VmHWM:");
}

static struct pwr_link *connect_to(const struct server *server, const char *session)
{
    struct pwr_error error = {0};
    struct pwr_link *link = pwr_socket_link_connect(
        &(struct pwr_address){.host = "127.0.0.1", .port = server->port, .name = (char *)session},
        &error);
    bench_check(&error);
    pwr_socket_link_set_deadline(link, DEADLINE);
    return link;
}

struct publisher publisher_connect(const struct server *server, const char *session)
{
    struct pwr_error error = {0};
    struct publisher publisher = {.link = connect_to(server, session)};
    publisher.producer = pwr_producer_create(
        &(struct pwr_producer_params){.link = publisher.link, .compress = true}, &error);
    bench_check(&error);
    publisher.session = pwr_session_over_producer(publisher.producer);
    return publisher;
}

paintwire_canvas *publisher_add_canvas(struct publisher *publisher, double width, double height)
{
    paintwire_set_background(publisher->session, 0xFFFFFFFF);
    return paintwire_canvas_create(publisher->session, width, height);
}

void publisher_commit(struct publisher *publisher)
{
    bench_require(paintwire_commit_async(publisher->session, 0) == PAINTWIRE_OK,
                  paintwire_error_message());
}

void publisher_close(struct publisher *publisher)
{
    struct pwr_error error = {0};
    pwr_producer_finish(publisher->producer, &error);
    bench_check(&error);
    paintwire_disconnect(publisher->session);
    pwr_producer_destroy(publisher->producer);
    pwr_link_destroy(publisher->link);
}

static void send_request(struct bench_viewer *viewer, Pwr__ViewRequest *request)
{
    Pwr__ClientEnvelope envelope = PWR__CLIENT_ENVELOPE__INIT;
    envelope.body_case = PWR__CLIENT_ENVELOPE__BODY_VIEW;
    envelope.view = request;
    struct pwr_error error = {0};
    pwr_link_send(viewer->link, &envelope, &error);
    bench_check(&error);
}

struct bench_viewer bench_viewer_connect(const struct server *server, const char *session,
                                         bool decode, uint32_t tile_limit)
{
    struct bench_viewer viewer = {.link = connect_to(server, session),
                                  .display = decode ? pwr_display_create() : NULL};
    Pwr__Hello hello = PWR__HELLO__INIT;
    hello.viewer = true;
    struct pwr_limits limits = pwr_default_limits;
    struct pwr_error error = {0};
    pwr_handshake(viewer.link, hello, &limits, &error);
    bench_check(&error);

    Pwr__ViewerSettings settings = PWR__VIEWER_SETTINGS__INIT;
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    settings.tile_limit = tile_limit;
    settings.lossless = true;
    request.settings = &settings;
    send_request(&viewer, &request);
    return viewer;
}

void bench_viewer_close(struct bench_viewer *viewer)
{
    pwr_display_destroy(viewer->display);
    pwr_link_destroy(viewer->link);
}

void bench_viewer_set_view(struct bench_viewer *viewer, struct pwr_view view)
{
    Pwr__Viewport viewport = pwr_viewport_of_view(&view, ++viewer->sequence);
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.viewport = &viewport;
    viewer->commit = 0;
    send_request(viewer, &request);
}

void bench_viewer_point(struct bench_viewer *viewer, struct pwr_point at, size_t events)
{
    Pwr__InputEvent move = PWR__INPUT_EVENT__INIT;
    move.kind = PWR__INPUT_EVENT__KIND__POINTER_MOVE;
    move.x = at.x;
    move.y = at.y;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    while (list->len < events)
        g_ptr_array_add(list, &move);
    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.n_events = events;
    request.events = (Pwr__InputEvent **)list->pdata;
    send_request(viewer, &request);
}

static void receive(struct bench_viewer *viewer)
{
    struct pwr_error error = {0};
    struct pwr_unpacked *unpacked = pwr_link_receive(viewer->link, true, &error);
    bench_check(&error);
    const Pwr__ServerEnvelope *envelope = unpacked->message;
    bench_require(envelope->body_case == PWR__SERVER_ENVELOPE__BODY_VIEW, "a viewer got no update");
    const Pwr__ViewUpdate *update = envelope->view;
    if (viewer->display)
        pwr_display_apply(viewer->display, update, &error);
    bench_check(&error);
    viewer->bytes += protobuf_c_message_get_packed_size(&envelope->base);
    if (update->frame && update->frame->complete && update->frame->viewport == viewer->sequence)
        viewer->commit = update->frame->commit;

    Pwr__ViewRequest request = PWR__VIEW_REQUEST__INIT;
    request.acknowledged = update->sequence;
    send_request(viewer, &request);
    pwr_release(unpacked);
}

void bench_viewer_await(struct bench_viewer *viewer, uint32_t commit)
{
    while (viewer->commit < commit)
        receive(viewer);
}
