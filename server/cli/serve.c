#include <signal.h>
#include <sys/resource.h>

#include "server/cli/announce.h"
#include "server/cli/commands.h"
#include "server/listener/listener.h"
#include "server/log/log.h"
#include "server/program/heap.h"
#include "server/program/input_file.h"
#include "server/session/stored_scenes.h"

enum {
    MAX_DESCRIPTORS = 1 << 16, /* libwebsockets makes tables of this size */
    MAX_SESSIONS = 1 << 24,
    NAME_SUFFIX_ROOM = 12,
    DEFAULT_DRAIN_SECONDS = 20,
    DEFAULT_KEEP_ALIVE_SECONDS = 620, /* balancers reuse a connection for up to 600 */
    CLEANUP_SECONDS = 3,              /* after the drain, in case a disk or a device hangs */
    SIGNAL_EXIT_BASE = 128,
};

static const char default_address[] = "127.0.0.1:7878";

static struct pwr_listener *_Atomic running;
static struct pwr_trace *_Atomic tracing;

/* The first process of a container ignores a signal that it has no handler for. */
static void handle_signal(int number)
{
    struct pwr_listener *listener = atomic_exchange(&running, NULL);
    if (!listener)
        _exit(SIGNAL_EXIT_BASE + number);
    pwr_listener_drain(listener, number == SIGINT);
}

static void request_trace(int number)
{
    struct pwr_trace *trace = tracing;
    (void)number;
    if (trace)
        pwr_trace_request_write(trace);
}

static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    action.sa_handler = request_trace;
    sigaction(SIGUSR1, &action, NULL);
}

/* Leaves the endpoint alone if there is neither the option nor a `fallback`. */
static bool parse_endpoint(const struct pwr_arguments *arguments, const char *name,
                           const char *fallback, struct pwr_endpoint *endpoint,
                           struct pwr_error *error)
{
    const char *text = pwr_option_text(arguments, name);
    if (!text && !fallback)
        return true;
    g_autofree char *address = g_strconcat("tcp://", text ? text : fallback, NULL);
    g_autofree char *path = NULL;
    return (g_uri_split(address, G_URI_FLAGS_NONE, NULL, NULL, &endpoint->host, &endpoint->port,
                        &path, NULL, NULL, NULL) &&
            endpoint->host && *endpoint->host && endpoint->port >= 0 && !*path) ||
           pwr_option_refuse(arguments, name, "HOST:PORT, such as 127.0.0.1:7878 or [::1]:7878",
                             error);
}

static bool parse_gpu(const struct pwr_arguments *arguments, struct pwr_backend_params *backend,
                      struct pwr_error *error)
{
    return pwr_option_switch(arguments, "require-gpu", &backend->requires_gpu, error) &&
           (!backend->requires_gpu || backend->kind != PWR_BACKEND_CPU ||
            pwr_option_refuse(arguments, "backend", "auto or vulkan when a GPU is required",
                              error));
}

static bool configure_log(const struct pwr_arguments *arguments, struct pwr_error *error)
{
    int format = PWR_LOG_TEXT;
    int level = PWR_LOG_INFO;
    bool parsed =
        pwr_option_choice(arguments, "log-format", pwr_log_format_names, &format, error) &&
        pwr_option_choice(arguments, "log-level", pwr_log_level_names, &level, error);
    if (parsed)
        pwr_log_configure(format, level);
    return parsed;
}

/* Makes each as a browser sends it: in lower case, and with no path. */
static bool parse_origins(const struct pwr_arguments *arguments, GStrv *origins,
                          struct pwr_error *error)
{
    const char *text = pwr_option_text(arguments, "allow-origin");
    g_autofree char *lower = g_ascii_strdown(text ? text : "", -1);
    *origins = g_strsplit(lower, ",", 0);
    for (char **origin = *origins; *origin; origin++) {
        if (g_str_has_suffix(g_strstrip(*origin), "/"))
            *strrchr(*origin, '/') = '\0';
        if (!g_regex_match_simple("^[a-z][a-z0-9+.-]*://[^/*?# ]+$", *origin, 0, 0))
            return pwr_option_refuse(arguments, "allow-origin",
                                     "a list of origins, such as http://localhost:5173", error);
    }
    return true;
}

static bool parse_tls(const struct pwr_arguments *arguments, struct pwr_tls_files *files,
                      struct pwr_error *error)
{
    *files = (struct pwr_tls_files){pwr_option_text(arguments, "tls-cert"),
                                    pwr_option_text(arguments, "tls-key")};
    return !files->certificate == !files->key ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "TLS needs both --tls-cert and --tls-key");
}

/* Returns how many the process may now have. */
static int raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MIN(limit.rlim_max, MAX_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &limit);
    return (int)limit.rlim_cur;
}

static bool parse_limits(const struct pwr_arguments *arguments, int descriptors,
                         struct pwr_limits *limits, struct pwr_error *error)
{
    /* The rest are for files, health checks and clients that are being refused. */
    int max_connections = descriptors / 4 * 3;
    int connections = MIN(max_connections, (int)pwr_default_limits.connections);
    int sessions = 0;
    if (!pwr_option_count(arguments, "connections", max_connections, &connections, error) ||
        !pwr_option_count(arguments, "sessions", MAX_SESSIONS, &sessions, error))
        return false;
    limits->connections = connections;
    limits->sessions = sessions;
    return pwr_option_milliseconds(arguments, "handshake-time", &limits->handshake_ms, error) &&
           pwr_option_milliseconds(arguments, "idle-time", &limits->idle_ms, error);
}

static bool parse_store(const struct pwr_arguments *arguments, struct pwr_scene_store_params *store,
                        struct pwr_error *error)
{
    return pwr_option_size(arguments, "disk", &store->disk_bytes, error) &&
           pwr_option_duration(arguments, "unload-after", &store->unload_after, error) &&
           pwr_option_duration(arguments, "store-every", &store->store_every, error) &&
           pwr_option_duration(arguments, "keep-unfinished", &store->keep_unfinished, error);
}

/* The file's name without its ending, made valid, and numbered if it is taken. */
static char *name_session(const char *path, const struct pwr_hub *hub)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    static const char *const endings[] = {"/layers.json", ".zst", ".skp", ".pwr"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(whole, endings[i]))
            whole[strlen(whole) - strlen(endings[i])] = '\0';
    g_autofree char *base = g_path_get_basename(whole);
    const char *start = g_strcanon(base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '-');
    start += strspn(start, "._-");
    g_autofree char *stem =
        g_strndup(*start ? start : "scene", PWR_MAX_SESSION_NAME - NAME_SUFFIX_ROOM);

    char *name = g_strdup(stem);
    for (int number = 2; pwr_hub_find_session(hub, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%d", stem, number);
    }
    return name;
}

static void serve(struct pwr_listener *listener, struct pwr_hub *hub, enum pwr_backend_kind asked,
                  struct pwr_arguments *arguments, const struct pwr_scene_store_params *store,
                  struct pwr_error *error)
{
    bool has_tokens = pwr_secret_is_given(arguments) || !pwr_listener_port(listener)->is_loopback;
    g_auto(GStrv) keys = has_tokens ? pwr_secret_keys(arguments, error) : NULL;
    if (has_tokens && !keys)
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < arguments->operand_count; i++) {
        g_ptr_array_add(names, name_session(arguments->operands[i], hub));
        if (!pwr_input_file_load(arguments->operands[i], hub, names->pdata[i], error))
            return;
    }
    if (!pwr_hub_open_store(hub, store, error))
        return;

    running = listener;
    pwr_announce_hub(hub, asked);
    pwr_announce_listener(listener, arguments, names, has_tokens);
    struct pwr_heap_trimmer *trimmer =
        pwr_heap_trimmer_start(pwr_hub_budget(hub), pwr_hub_settings(hub)->memory_bytes);
    pwr_listener_run(listener, hub, (const char *const *)keys, error);
    pwr_heap_trimmer_stop(trimmer);
    running = NULL;
    alarm(CLEANUP_SECONDS);
}

static void set_up(struct pwr_arguments *arguments, const struct pwr_listener_params *net,
                   struct pwr_hub_params *params, const struct pwr_scene_store_params *store,
                   struct pwr_error *error)
{
    const char *trace_path = pwr_option_text(arguments, "trace");
    struct pwr_listener *listener = params->user = pwr_listener_create(net, error);
    if (listener && trace_path)
        tracing = params->trace = pwr_trace_create(trace_path, PWR_TRACE_SPANS, error);
    struct pwr_hub *hub = error->code ? NULL : pwr_hub_create(params, error);
    if (hub)
        serve(listener, hub, params->backend.kind, arguments, store, error);
    pwr_hub_destroy(hub);
    pwr_listener_destroy(listener);
    alarm(0);
    pwr_trace_finish(atomic_exchange(&tracing, NULL), error);
}

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    struct pwr_hub_params params = {.wake = pwr_listener_wake};
    struct pwr_scene_store_params store = {.state_directory =
                                               pwr_options_state_directory(arguments)};
    struct pwr_listener_params net = {.keep_alive_time =
                                          DEFAULT_KEEP_ALIVE_SECONDS * G_TIME_SPAN_SECOND,
                                      .drain_time = DEFAULT_DRAIN_SECONDS * G_TIME_SPAN_SECOND};
    g_auto(GStrv) origins = NULL;
    bool parsed =
        configure_log(arguments, error) &&
        parse_endpoint(arguments, "listen", default_address, &net.endpoint, error) &&
        parse_endpoint(arguments, "metrics-listen", NULL, &net.metrics, error) &&
        parse_origins(arguments, &origins, error) && parse_tls(arguments, &net.tls, error) &&
        pwr_option_duration(arguments, "keep-alive-time", &net.keep_alive_time, error) &&
        pwr_option_delay(arguments, "drain-delay", &net.drain_delay, error) &&
        pwr_option_delay(arguments, "drain-time", &net.drain_time, error) &&
        parse_limits(arguments, raise_descriptor_limit(), &params.settings.limits, error) &&
        parse_store(arguments, &store, error) && pwr_options_hub(arguments, &params, error) &&
        parse_gpu(arguments, &params.backend, error);
    net.allowed_origins = (const char *const *)origins;

    catch_signals();
    if (parsed)
        set_up(arguments, &net, &params, &store, error);
    g_free(net.endpoint.host);
    g_free(net.metrics.host);
    return !parsed ? PWR_EXIT_USAGE : error->code ? PWR_EXIT_FAILURE : PWR_EXIT_SUCCESS;
}

static const struct pwr_option options[] = {
    {"listen", "HOST:PORT", "Where to listen (127.0.0.1:7878); port 0 takes a free one", true, 0},
    {"allow-origin", "ORIGIN,...", "Other sites whose pages may connect (none)", true, 0},
    {"tls-cert", "FILE", "Serve TLS with this PEM certificate, and its chain", true, 0},
    {"tls-key", "FILE", "The certificate's PEM key", true, 0},
    {"connections", "N", "The most WebSockets and HTTP pictures at once (16384)", true, 0},
    {"sessions", "N", "The most sessions in memory (16384)", true, 0},
    {"handshake-time", "TIME", "For each step of a client's opening (10s)", true, 0},
    {"idle-time", "TIME", "For a silent client to answer a ping (60s)", true, 0},
    {"keep-alive-time", "TIME", "For an HTTP connection between requests (620s)", true, 0},
    {"disk", "SIZE", "For all stored scenes (16G)", true, 0},
    {"unload-after", "TIME", "For a stored scene that nobody uses to stay in memory (60s)", true,
     0},
    {"store-every", "TIME", "The least time between stores of a live scene (10s)", true, 0},
    {"keep-unfinished", "TIME", "For a scene whose producer left without finishing (no limit)",
     true, 0},
    {"metrics-listen", "HOST:PORT", "Also serve the metrics and health checks here, to anybody",
     true, 0},
    {"drain-delay", "TIME", "After SIGTERM, for balancers to see that it is not ready (0)", true,
     0},
    {"drain-time", "TIME", "After that, for clients to leave and writes to finish (20s)", true, 0},
    {"log-format", "text|json", "For people, or for collectors (text)", true, 0},
    {"log-level", "LEVEL", "The least that is logged: debug, info, warning or error (info)", true,
     0},
    {"trace", "FILE", "Write the newest tasks' timings here, on SIGUSR1 and at the end", true, 0},
    {"require-gpu", NULL, "Refuse to start without a hardware GPU, and say what is missing", true,
     0},
    {0},
};

const struct pwr_subcommand pwr_serve_command = {
    .name = "serve",
    .usage = {.operands = "[INPUT...]",
              .summary = "Run the server",
              .details = PWR_INPUT_HELP
              "Each becomes a session, named after its file.\n"
              "Every option is also an environment variable: --listen is PAINTWIRE_LISTEN.",
              .max_operands = INT_MAX,
              .options = {options, pwr_secret_options, pwr_state_options, pwr_hub_options}},
    .run = run,
};
