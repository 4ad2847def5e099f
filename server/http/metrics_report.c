#include "server/http/metrics_report.h"

#include <sys/resource.h>
#include <unistd.h>

#include "codec/base/version.h"
#include "raster/vulkan/vulkan.h"
#include "server/metrics/exposition.h"
#include "server/program/heap.h"

/* Counts become doubles, as they do in Prometheus. */
#define EXPOSE(out, name, help, value) pwr_expose(out, "paintwire_" name, help, (double)(value))

/* A family with a sample for each of `count` values of its label. */
static void expose_counts(struct pwr_exposition *out, const char *name, const char *label,
                          const char *help, const char *const *label_values, const uint64_t *counts,
                          size_t count)
{
    pwr_expose_family(out, name, label, help);
    for (size_t i = 0; i < count; i++)
        pwr_expose_sample(out, label_values[i], (double)counts[i]);
}

static void report_clients(struct pwr_exposition *out, const struct pwr_service *service,
                           const struct pwr_hub_counters *totals)
{
    const struct pwr_hub *hub = service->hub;
    const struct pwr_limits *limits = &pwr_hub_settings(hub)->limits;
    pwr_expose_info(out, "paintwire_build_info", "The program, and what it draws on",
                    (const char *[]){"version", pwr_version(), "backend",
                                     pwr_backend_name(pwr_hub_backend(hub)), NULL});
    EXPOSE(out, "ready", "1, or 0 while it drains", service->state == PWR_SERVICE_READY);
    EXPOSE(out, "sessions", "Sessions in memory", totals->sessions);
    EXPOSE(out, "sessions_limit", "The most sessions in memory", limits->sessions);
    EXPOSE(out, "producers", "Connected producers", totals->producers);
    EXPOSE(out, "viewers", "Connected viewers", totals->viewers);
    EXPOSE(out, "connections", "WebSockets, and pictures under way", service->connections);
    EXPOSE(out, "connections_limit", "The most connections", limits->connections);
    EXPOSE(out, "commits_total", "Scenes shown", totals->commits);
    EXPOSE(out, "received_bytes_total", "Bytes of envelopes received", totals->bytes_received);
    EXPOSE(out, "sent_bytes_total", "Bytes of envelopes sent", totals->bytes_sent);

    pwr_expose_family(out, "paintwire_refusals_total", "reason",
                      "WebSockets and HTTP requests that ended in an error");
    for (int code = PWR_OK + 1; code < PWR_ERROR_CODES; code++)
        if (code != PWR_ERROR_DRAINING)
            pwr_expose_sample(out, pwr_error_name(code), (double)totals->refusals[code]);
    expose_counts(out, "paintwire_http_responses_total", "code",
                  "Responses, other than health checks and metrics",
                  (const char *[]){"2xx", "3xx", "4xx", "5xx"}, service->responses,
                  G_N_ELEMENTS(service->responses));
}

static void report_memory(struct pwr_exposition *out, const struct pwr_hub *hub,
                          const struct pwr_hub_counters *totals)
{
    static const char *const names[] = {[PWR_CACHE_PAINT] = "paint",
                                        [PWR_CACHE_TRANSFER] = "transfer",
                                        [PWR_CACHE_STRIKE] = "strike",
                                        [PWR_CACHE_GEOMETRY] = "geometry",
                                        [PWR_CACHE_TILE] = "tile"};
    const struct pwr_cache_counters *caches = totals->caches;
    EXPOSE(out, "memory_bytes", "Memory charged to sessions", pwr_hub_budget(hub)->used);
    EXPOSE(out, "memory_limit_bytes", "Memory that sessions may use", pwr_hub_budget(hub)->limit);
    const struct pwr_budget *viewers = pwr_hub_viewer_budget(hub);
    EXPOSE(out, "viewer_bytes", "Memory charged to viewers", viewers->used);
    EXPOSE(out, "viewer_limit_bytes", "Memory that viewers may use", viewers->limit);
    EXPOSE(out, "tile_bytes", "Memory held by tiles", caches[PWR_CACHE_TILE].bytes);
    EXPOSE(out, "tile_limit_bytes", "Memory that tiles may use", pwr_hub_settings(hub)->tile_bytes);

    pwr_expose_family(out, "paintwire_cache_hits_total", "cache", "Entries that were used again");
    for (int i = 0; i < PWR_CACHE_COUNT; i++)
        pwr_expose_sample(out, names[i], (double)caches[i].hits);
    pwr_expose_family(out, "paintwire_cache_misses_total", "cache",
                      "Entries that had to be sent or made");
    for (int i = 0; i < PWR_CACHE_COUNT; i++)
        pwr_expose_sample(out, names[i], (double)caches[i].misses);
    pwr_expose_family(out, "paintwire_cache_evictions_total", "cache",
                      "Entries dropped to make room");
    for (int i = 0; i < PWR_CACHE_COUNT; i++)
        pwr_expose_sample(out, names[i], (double)caches[i].purges);
    pwr_expose_family(out, "paintwire_cache_bytes", "cache", "Memory held by entries");
    for (int i = 0; i < PWR_CACHE_COUNT; i++)
        if (i != PWR_CACHE_PAINT) /* which the producer measures */
            pwr_expose_sample(out, names[i], (double)caches[i].bytes);
    EXPOSE(out, "transfer_resends_total", "Locks that crossed a purge, and held a producer up",
           totals->transfer_resends);
}

static void report_tiles(struct pwr_exposition *out, const struct pwr_hub_counters *totals)
{
    static const char *const modes[PWR_SENT_MODES] = {
        [PWR_CODING_SOLID] = "solid", [PWR_CODING_PALETTE] = "palette",
        [PWR_CODING_COLOR] = "color", [PWR_CODING_PLANAR] = "planar",
        [PWR_CODING_LOSSY] = "photo", [PWR_CODING_GLYPHS] = "glyphs",
        [PWR_CODING_DELTA] = "delta", [PWR_SENT_AS_REFERENCE] = "reference"};
    const struct pwr_delivery_counters *sent = &totals->deliveries;
    EXPOSE(out, "tiles_rasterized_total", "Tiles rasterized for viewers", totals->tiles_rasterized);
    expose_counts(out, "paintwire_tiles_sent_total", "mode", "Tiles sent to viewers", modes,
                  sent->tiles, PWR_SENT_MODES);
    expose_counts(out, "paintwire_tile_sent_bytes_total", "mode", "Bytes of those tiles", modes,
                  sent->tile_bytes, PWR_SENT_MODES);
    EXPOSE(out, "mask_sent_bytes_total", "Bytes of glyph masks sent to viewers", sent->mask_bytes);
    EXPOSE(out, "frames_sent_total", "Frames sent to viewers", totals->frames_sent);
    pwr_expose_histograms(out, "paintwire_frame_delay_seconds", NULL,
                          "From a commit until a viewer is sent the frame that shows it", NULL,
                          &sent->frame_delay, 1);
}

static void report_tasks(struct pwr_exposition *out, struct pwr_task_graph *graph)
{
    struct pwr_task_counters tasks = pwr_task_graph_counters(graph);
    EXPOSE(out, "workers", "Tasks that can run at once", pwr_task_graph_threads(graph));
    EXPOSE(out, "worker_busy_seconds_total", "Processor time of tasks",
           (double)tasks.processor_time / G_USEC_PER_SEC);
    EXPOSE(out, "service_busy_seconds_total",
           "Processor time of the one thread for sockets and frames",
           (double)pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) / 1e9);
    expose_counts(out, "paintwire_tasks_queued", "category", "Tasks that wait for a worker",
                  pwr_task_category_names, tasks.queued, PWR_TASK_CATEGORY_COUNT);
    pwr_expose_histograms(out, "paintwire_queue_delay_seconds", "category",
                          "How long tasks waited for a worker", pwr_task_category_names,
                          tasks.delays, PWR_TASK_CATEGORY_COUNT);
    pwr_expose_histograms(out, "paintwire_stage_seconds", "stage", "How long tasks ran",
                          pwr_task_stage_names, tasks.stages, PWR_STAGE_COUNT);
}

static void report_storage(struct pwr_exposition *out, const struct pwr_storage_counters *totals)
{
    EXPOSE(out, "scenes_stored_total", "Scenes written to the state folder", totals->stored);
    EXPOSE(out, "scenes_loaded_total", "Scenes loaded from the state folder", totals->loaded);
    EXPOSE(out, "storage_failures_total", "Scenes that could not be stored or loaded",
           totals->failures);
    pwr_expose_histograms(out, "paintwire_storage_seconds", "operation",
                          "How long it took to store or load a scene",
                          (const char *[]){"store", "load"},
                          (struct pwr_histogram[]){totals->store_time, totals->load_time}, 2);
}

static void report_gpu(struct pwr_exposition *out, struct pwr_backend *backend)
{
    struct pwr_vulkan_status status = {0};
    bool is_vulkan = pwr_vulkan_backend_status(backend, &status);
    const struct pwr_vulkan_counters *gpu = &status.counters;
    EXPOSE(out, "gpu_active", "1 while a hardware GPU is drawing", status.hardware && !status.lost);
    if (!is_vulkan)
        return;
    pwr_expose_family(out, "paintwire_gpu_seconds_total", "phase",
                      "Time on the device, by its own clock");
    pwr_expose_sample(out, "upload", (double)gpu->upload_ns / 1e9);
    pwr_expose_sample(out, "shade", (double)gpu->shade_ns / 1e9);
    pwr_expose_sample(out, "readback", (double)gpu->readback_ns / 1e9);
    EXPOSE(out, "gpu_batches_total", "Submits to the device", gpu->batches);
    EXPOSE(out, "gpu_tiles_total", "Tiles that the device shaded", gpu->tiles);
    EXPOSE(out, "gpu_coded_tiles_total", "Of those, the ones that it compressed too",
           gpu->coded_tiles);
    EXPOSE(out, "gpu_dispatches_total", "Dispatches that shaded tiles", gpu->dispatches);
    EXPOSE(out, "gpu_invocations_total", "Invocations of all shaders", gpu->invocations);
    EXPOSE(out, "gpu_uploaded_bytes_total", "Bytes sent to the device",
           gpu->staged_bytes + gpu->resident_bytes);
    EXPOSE(out, "gpu_read_back_bytes_total", "Bytes of tiles that came back from it",
           gpu->readback_bytes);
    EXPOSE(out, "gpu_evictions_total",
           "Images, glyphs and geometry dropped from the device's memory", gpu->evictions);
    EXPOSE(out, "gpu_rebuilds_total", "Times that a lost device was rebuilt", gpu->rebuilds);
    EXPOSE(out, "gpu_fallback_passes_total", "Passes that the processor drew in its place",
           gpu->native_passes);
}

static double open_descriptors(void)
{
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
    int count = -1; /* for the folder's own */
    while (folder && g_dir_read_name(folder))
        count++;
    return folder ? (double)count : NAN;
}

/* The names that every Prometheus client uses. */
static void report_process(struct pwr_exposition *out, const struct pwr_service *service)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    pwr_expose(out, "process_cpu_seconds_total", "Processor time",
               (double)pwr_clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / 1e9);
    pwr_expose(out, "process_resident_memory_bytes", "Resident memory",
               (double)pwr_resident_bytes());
    pwr_expose(out, "process_open_fds", "Open descriptors", open_descriptors());
    pwr_expose(out, "process_max_fds", "The most descriptors", (double)descriptors.rlim_cur);
    pwr_expose(out, "process_start_time_seconds", "When it began to serve, in Unix time",
               (double)service->started_at / G_USEC_PER_SEC);
}

GBytes *pwr_metrics_report(const struct pwr_service *service)
{
    const struct pwr_hub *hub = service->hub;
    struct pwr_hub_counters totals = pwr_hub_counters(hub);
    struct pwr_exposition out = {.text = g_string_new(NULL)};
    report_clients(&out, service, &totals);
    report_memory(&out, hub, &totals);
    report_tiles(&out, &totals);
    report_tasks(&out, pwr_hub_graph(hub));
    report_storage(&out, &totals.storage);
    report_gpu(&out, pwr_hub_backend(hub));
    report_process(&out, service);
    return g_string_free_to_bytes(out.text);
}
