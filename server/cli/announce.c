#include "server/cli/announce.h"

#include "codec/base/version.h"
#include "raster/vulkan/device/devices.h"
#include "raster/vulkan/device/diagnosis.h"
#include "raster/vulkan/vulkan.h"
#include "server/log/log.h"

/* The log never holds a token, so it tells how to make one. */
static void explain_tokens(const struct pwr_arguments *arguments, const char *scheme,
                           const char *address)
{
    const char *file = pwr_option_text(arguments, "secret-file");
    g_autofree char *path = g_shell_quote(file ? file : pwr_option_text(arguments, "state-dir"));
    g_autofree char *source =
        pwr_option_text(arguments, "secret")
            ? g_strdup(", with the same PAINTWIRE_SECRET")
            : g_strdup_printf(" --%s %s", file ? "secret-file" : "state-dir", path);
    bool is_wildcard = g_str_has_prefix(address, "0.0.0.0:") || g_str_has_prefix(address, "[::]:");
    g_autofree char *reachable =
        is_wildcard ? g_strconcat("localhost", strrchr(address, ':'), NULL) : g_strdup(address);
    pwr_log(PWR_EVENT(PWR_LOG_INFO, "tokens_required"),
            "Clients need a token. For a link, run: paintwire token '*' --link %s://%s%s", scheme,
            reachable, source);
}

static bool has_usable_gpu(void)
{
    struct pwr_error error = {0};
    g_autofree struct pwr_device_list *list = g_new0(struct pwr_device_list, 1);
    return pwr_device_list_read(list, &error) &&
           pwr_device_list_choose(list, NULL, true, &error) >= 0;
}

/* Otherwise a container that lacks one setting would be slow, and nobody would know why. */
static void explain_idle_gpu(const struct pwr_hub *hub)
{
    if (pwr_vulkan_backend_status(pwr_hub_backend(hub), &(struct pwr_vulkan_status){0}) ||
        !pwr_device_may_be_present())
        return;
    /* One that was too slow, or drew wrongly, has had its line already. */
    if (has_usable_gpu())
        return;
    g_autofree char *cause = pwr_diagnose_missing_gpu("");
    pwr_log(PWR_EVENT(PWR_LOG_WARNING, "gpu_unused"), "No GPU is drawing; %s", cause);
}

void pwr_announce_hub(const struct pwr_hub *hub, enum pwr_backend_kind asked)
{
    const struct pwr_settings *settings = pwr_hub_settings(hub);
    const char *backend = pwr_backend_name(pwr_hub_backend(hub));
    g_autofree char *memory = g_format_size_full(settings->memory_bytes, G_FORMAT_SIZE_IEC_UNITS);
    pwr_log(PWR_EVENT(PWR_LOG_INFO, "started",
                      {{"version", .text = pwr_version()},
                       {"backend", .text = backend},
                       {"threads", .number = settings->threads},
                       {"memory_bytes", .number = (double)settings->memory_bytes}}),
            "paintwire %s: back end %s, %d threads, %s of memory", pwr_version(), backend,
            settings->threads, memory);
    if (asked == PWR_BACKEND_AUTO)
        explain_idle_gpu(hub);
}

static void announce_url(const char *event, const char *words, const char *scheme,
                         const char *address, const char *path)
{
    g_autofree char *url = g_strconcat(scheme, "://", address, path, NULL);
    pwr_log(PWR_EVENT(PWR_LOG_INFO, event, {{"url", .text = url}}), "%s %s", words, url);
}

void pwr_announce_listener(const struct pwr_listener *listener,
                           const struct pwr_arguments *arguments, const GPtrArray *names,
                           bool has_tokens)
{
    const struct pwr_port *port = pwr_listener_port(listener);
    const char *metrics = pwr_listener_metrics_port(listener)->address;
    bool secure = pwr_option_text(arguments, "tls-key") != NULL;
    const char *scheme = secure ? "https" : "http";
    if (!secure && !port->is_loopback)
        pwr_log(PWR_EVENT(PWR_LOG_WARNING, "no_tls"),
                "Without --tls-cert or a proxy with TLS, tokens travel in the clear");
    if (metrics)
        announce_url("metrics_listening", "Metrics on", "http", metrics, "/metrics");
    announce_url("listening", "Listening on", scheme, port->address, "/");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_strconcat("/s/", names->pdata[i], NULL);
        announce_url("input_loaded", "Serving", scheme, port->address, path);
    }
    if (has_tokens)
        explain_tokens(arguments, scheme, port->address);
}
