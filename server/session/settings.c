#include "server/session/settings.h"

#include <sched.h>
#include <unistd.h>

#define MEBIBYTE ((size_t)1 << 20)
#define MIN_VIEWER_BYTES (8 * MEBIBYTE)
#define MIN_SCRATCH (32 * MEBIBYTE)

/* So that a tile can fill a path at the limit, or stroke it, with the usual amount. */
#define SCRATCH_PER_VERB 256

/* The word at `index` in a group's file. 0 if there is none, or it is "max" or -1. */
static uint64_t read_number(const char *group, const char *name, guint index)
{
    g_autofree char *path = g_build_filename(group, name, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    g_auto(GStrv) words = g_strsplit(g_strstrip(text), " ", 0);
    guint64 number = 0;
    if (index < g_strv_length(words))
        g_ascii_string_to_unsigned(words[index], 10, 1, UINT64_MAX, &number, NULL);
    return number;
}

/* The limit that the group in this folder sets itself, or 0. Version 2 is `unified`. */
typedef uint64_t limit_reader(const char *group, bool unified);

static uint64_t read_memory_limit(const char *group, bool unified)
{
    return read_number(group, unified ? "memory.max" : "memory.limit_in_bytes", 0);
}

static uint64_t read_processor_limit(const char *group, bool unified)
{
    uint64_t quota = read_number(group, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    uint64_t period = read_number(group, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return period ? (quota + period - 1) / period : 0;
}

static uint64_t min_limit(const char *membership, const char *root, const char *controller,
                          limit_reader *read_limit)
{
    uint64_t least = UINT64_MAX;
    g_auto(GStrv) lines = g_strsplit(membership, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* hierarchy, controllers, group */
        if (g_strv_length(fields) < 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", 0);
        bool unified = !*controllers;
        if (!unified && !g_strv_contains((const char *const *)controllers, controller))
            continue;
        /* The group's own limit, and then that of each group above it. */
        for (char *end = strchr(fields[2], '\0'); end; end = strrchr(fields[2], '/')) {
            *end = '\0';
            g_autofree char *group = g_build_filename(root, fields[1], fields[2], NULL);
            uint64_t limit = read_limit(group, unified);
            if (limit)
                least = MIN(least, limit);
        }
    }
    return least;
}

uint64_t pwr_cgroup_memory_limit(const char *membership, const char *root)
{
    return min_limit(membership, root, "memory", read_memory_limit);
}

uint64_t pwr_cgroup_processor_limit(const char *membership, const char *root)
{
    return min_limit(membership, root, "cpu", read_processor_limit);
}

/* As much of what the machine has as this process's control groups allow. */
static uint64_t usable(uint64_t machine, uint64_t (*cgroup_limit)(const char *, const char *))
{
    g_autofree char *membership = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL))
        return machine;
    uint64_t limit = cgroup_limit(membership, "/sys/fs/cgroup");
    return MIN(machine, limit);
}

static uint64_t usable_memory(void)
{
    return usable((uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                  pwr_cgroup_memory_limit);
}

/* A quarter is left even where a back end would take it all, since a budget of 0 means none. */
static uint64_t memory_beside(uint64_t backend_bytes)
{
    uint64_t memory = usable_memory();
    return memory - MIN(backend_bytes, memory / 4 * 3);
}

static int usable_processors(void)
{
    cpu_set_t set;
    int count =
        sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : (int)g_get_num_processors();
    return (int)usable(count, pwr_cgroup_processor_limit);
}

static uint64_t unless_set(uint64_t value, uint64_t otherwise)
{
    return value ? value : otherwise;
}

void pwr_settings_complete(struct pwr_settings *settings)
{
    if (!settings->threads)
        settings->threads = usable_processors();

    /* The last quarter is for scratch memory, and for what no budget sees, such as stacks. */
    settings->memory_bytes =
        unless_set(settings->memory_bytes, memory_beside(settings->backend_bytes) / 4 * 3);
    settings->scratch_bytes =
        unless_set(settings->scratch_bytes, MAX(settings->memory_bytes / 4, MIN_SCRATCH));
    size_t tiles = unless_set(settings->tile_bytes, settings->memory_bytes / 5);
    settings->tile_bytes = MIN(tiles, settings->memory_bytes / 2);
    settings->viewer_bytes =
        unless_set(settings->viewer_bytes, MAX(settings->memory_bytes / 20 * 3, MIN_VIEWER_BYTES));
    settings->session_tile_bytes =
        unless_set(settings->session_tile_bytes, MIN(settings->tile_bytes / 2, 128 * MEBIBYTE));

    struct pwr_limits *limits = &settings->limits;
    size_t session =
        unless_set(limits->session_bytes, (settings->memory_bytes - settings->tile_bytes) / 2);
    limits->session_bytes = session;
    limits->paint_cache_bytes = unless_set(limits->paint_cache_bytes,
                                           MIN(session / 16, pwr_default_limits.paint_cache_bytes));
    limits->transfer_cache_bytes = unless_set(
        limits->transfer_cache_bytes, MIN(session / 4, pwr_default_limits.transfer_cache_bytes));
    limits->path_verbs =
        unless_set(limits->path_verbs,
                   MIN(settings->scratch_bytes / SCRATCH_PER_VERB, pwr_default_limits.path_verbs));
    settings->strike_bytes = unless_set(settings->strike_bytes, MIN(session / 16, 32 * MEBIBYTE));
    settings->geometry_bytes =
        unless_set(settings->geometry_bytes, MIN(session / 16, 64 * MEBIBYTE));

#define COMPLETE(name, value) limits->name = unless_set(limits->name, value);
    PWR_LIMITS(COMPLETE)
#undef COMPLETE
}

struct pwr_tile_limits pwr_tile_limits_of(size_t bytes)
{
    return (struct pwr_tile_limits){.soft_bytes = bytes / 2, .hard_bytes = bytes};
}
