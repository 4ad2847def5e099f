#include "server/session/settings.h"

#include <sched.h>
#include <unistd.h>

#define MEBIBYTE ((size_t)1 << 20)
#define MIN_SCRATCH (32 * MEBIBYTE)

/* So that a tile can fill a path at the limit, or stroke it, with the usual amount. */
#define SCRATCH_PER_VERB 256

/* UINT64_MAX if there is no such file, or it says "max". */
static uint64_t read_limit(const char *folder, const char *group, const char *name)
{
    g_autofree char *path = g_build_filename(folder, group, name, NULL);
    g_autofree char *text = NULL;
    guint64 limit;
    if (g_file_get_contents(path, &text, NULL, NULL) &&
        g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, UINT64_MAX, &limit, NULL))
        return limit;
    return UINT64_MAX;
}

static uint64_t min_limit_above(const char *folder, char *group, const char *name)
{
    uint64_t least = read_limit(folder, group, name);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        uint64_t limit = read_limit(folder, group, name);
        least = MIN(least, limit);
    }
    return least;
}

uint64_t pwr_cgroup_memory_limit(const char *membership, const char *root)
{
    uint64_t least = UINT64_MAX;
    g_auto(GStrv) lines = g_strsplit(membership, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* hierarchy, controllers, group */
        if (g_strv_length(fields) < 3)
            continue;
        bool unified = *fields[1] == '\0';
        if (!unified && !g_str_equal(fields[1], "memory"))
            continue;
        g_autofree char *folder = g_build_filename(root, fields[1], NULL);
        uint64_t limit =
            min_limit_above(folder, fields[2], unified ? "memory.max" : "memory.limit_in_bytes");
        least = MIN(least, limit);
    }
    return least;
}

static uint64_t usable_memory(void)
{
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    g_autofree char *membership = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL))
        return physical;
    uint64_t limit = pwr_cgroup_memory_limit(membership, "/sys/fs/cgroup");
    return MIN(physical, limit);
}

static int usable_processors(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                       : (int)g_get_num_processors();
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
    settings->memory_bytes = unless_set(settings->memory_bytes, usable_memory() / 4 * 3);
    settings->scratch_bytes =
        unless_set(settings->scratch_bytes, MAX(settings->memory_bytes / 4, MIN_SCRATCH));
    size_t tiles = unless_set(settings->tile_bytes, settings->memory_bytes / 5);
    settings->tile_bytes = MIN(tiles, settings->memory_bytes / 2);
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
