#include "server/cli/options.h"

#include "server/access/keys.h"

#define MAX_THREADS 1024

const char *pwr_option_output(const struct pwr_arguments *parsed, const char *ending,
                              struct pwr_error *error)
{
    static const char *const formats[] = {"avif", "bmp", "gif",  "jpeg", "jpg",
                                          "json", "pdf", "png",  "pwr",  "skp",
                                          "svg",  "tif", "tiff", "webp", NULL};
    const char *path = pwr_option_text(parsed, "output");
    if (!path || !*path)
        return pwr_fail_null(error, PWR_ERROR_MALFORMED, "name the file to write with -o");
    const char *dot = strrchr(path, '.');
    g_autofree char *promised = g_ascii_strdown(dot ? dot + 1 : "", -1);
    if (g_str_equal(promised, ending) || !g_strv_contains(formats, promised))
        return path;
    return pwr_fail_null(error, PWR_ERROR_MALFORMED,
                         "this command writes only .%s files, but -o names %s", ending, path);
}

const struct pwr_option pwr_picture_options[] = {
    {"output", "OUT.png", "The file to write, or - for standard output", .letter = 'o'},
    {"scale", "S", .help = "Pixels per scene unit, or SXxSY if x and y differ (1)"},
    {"pixel-ratio", "R", .help = "Pixels per CSS pixel, so that the zoom is S / R (1)"},
    {"rect", "X,Y,W,H", .help = "The part to draw, in scene units (all of it)"},
    {"axes", .help = "Add a plot's axes, to its left and below it"},
    {"hide", "NAME,...", .help = "Layers to leave out, with commas between"},
    {"show", "NAME,...", .help = "Layers to draw although the scene hides them"},
    {0},
};

bool pwr_options_crop(const struct pwr_arguments *parsed, struct pwr_crop *crop,
                      struct pwr_error *error)
{
    struct pwr_crop_text text = {.scale = pwr_option_text(parsed, "scale"),
                                 .pixel_ratio = pwr_option_text(parsed, "pixel-ratio"),
                                 .rect = pwr_option_text(parsed, "rect")};
    return pwr_crop_parse(crop, &text, error);
}

const struct pwr_option pwr_state_options[] = {
    {"state-dir", "DIR", "For what outlives the server ($XDG_STATE_HOME/paintwire)", true, 0},
    {0},
};

const char *pwr_options_state_directory(struct pwr_arguments *parsed)
{
    const char *given = pwr_option_text(parsed, "state-dir");
    if (!given || !*given)
        g_hash_table_insert(parsed->values, "state-dir",
                            g_build_filename(g_get_user_state_dir(), "paintwire", NULL));
    return pwr_option_text(parsed, "state-dir");
}

const struct pwr_option pwr_hub_options[] = {
    {"backend", "auto|vulkan|cpu", "Where to rasterize (auto: a hardware GPU, or else cpu)", true,
     0},
    {"threads", "N", "Worker threads (one for each processor, within the CPU quota)", true, 0},
    {"instruction-set", "NAME", "For cpu: one that `paintwire devices` lists (the best)", true, 0},
    {"device", "DEVICE", "For vulkan: an index, a UUID or part of a name (the best)", true, 0},
    {"cache-dir", "DIR", "For the Vulkan pipeline cache ($XDG_CACHE_HOME/paintwire)", true, 0},
    {"memory", "SIZE", "For tiles and sessions (3/4 of the machine's or the cgroup's)", true, 0},
    {"tile-memory", "SIZE", "Of that, for tiles (1/5)", true, 0},
    {"scratch-memory", "SIZE", "Besides that, for the workers as they draw (1/4 of it)", true, 0},
    {"session-memory", "SIZE", "For one session's scene and caches (half of the rest)", true, 0},
    {"session-tile-memory", "SIZE", "For one session's tiles (128M)", true, 0},
    {"paint-cache", "SIZE", "For a session's paths and text blobs (4M)", true, 0},
    {"transfer-cache", "SIZE", "For a session's images and shaders (256M)", true, 0},
    {"strike-cache", "SIZE", "For a session's glyph masks (32M)", true, 0},
    {"geometry-cache", "SIZE", "For a session's flattened paths (64M)", true, 0},
    {0},
};

bool pwr_options_hub(struct pwr_arguments *parsed, struct pwr_hub_params *params,
                     struct pwr_error *error)
{
    static const char *const kinds[] = {[PWR_BACKEND_AUTO] = "auto",
                                        [PWR_BACKEND_VULKAN] = "vulkan",
                                        [PWR_BACKEND_CPU] = "cpu",
                                        NULL};
    int kind = PWR_BACKEND_AUTO;
    struct pwr_settings *settings = &params->settings;
    struct pwr_limits *limits = &settings->limits;
    if (!pwr_option_choice(parsed, "backend", kinds, &kind, error))
        return false;
    if (kind == PWR_BACKEND_CPU && pwr_option_text(parsed, "device"))
        return pwr_option_refuse(parsed, "backend", "auto or vulkan when a --device is given",
                                 error);
    if (!pwr_option_text(parsed, "cache-dir"))
        g_hash_table_insert(parsed->values, "cache-dir",
                            g_build_filename(g_get_user_cache_dir(), "paintwire", NULL));
    params->backend = (struct pwr_backend_params){
        .kind = kind,
        .instruction_set = pwr_option_text(parsed, "instruction-set"),
        .device = pwr_option_text(parsed, "device"),
        .cache_directory = pwr_option_text(parsed, "cache-dir"),
    };
    return pwr_option_count(parsed, "threads", MAX_THREADS, &settings->threads, error) &&
           pwr_option_size(parsed, "memory", &settings->memory_bytes, error) &&
           pwr_option_size(parsed, "scratch-memory", &settings->scratch_bytes, error) &&
           pwr_option_size(parsed, "tile-memory", &settings->tile_bytes, error) &&
           pwr_option_size(parsed, "session-memory", &limits->session_bytes, error) &&
           pwr_option_size(parsed, "session-tile-memory", &settings->session_tile_bytes, error) &&
           pwr_option_size(parsed, "paint-cache", &limits->paint_cache_bytes, error) &&
           pwr_option_size(parsed, "transfer-cache", &limits->transfer_cache_bytes, error) &&
           pwr_option_size(parsed, "strike-cache", &settings->strike_bytes, error) &&
           pwr_option_size(parsed, "geometry-cache", &settings->geometry_bytes, error);
}

const struct pwr_option pwr_secret_options[] = {
    {"secret-file", "FILE", "Keys for tokens; the first signs (secret, in the state folder)", true,
     0},
    {"secret", "KEYS", "The same as text; best given as PAINTWIRE_SECRET", true, 0},
    {0},
};

bool pwr_secret_is_given(const struct pwr_arguments *arguments)
{
    return pwr_option_text(arguments, "secret") || pwr_option_text(arguments, "secret-file");
}

GStrv pwr_secret_keys(struct pwr_arguments *arguments, struct pwr_error *error)
{
    const char *text = pwr_option_text(arguments, "secret");
    const char *file = pwr_option_text(arguments, "secret-file");
    if (text && file)
        return pwr_fail_null(error, PWR_ERROR_MALFORMED,
                             "give only one of --secret (PAINTWIRE_SECRET) and --secret-file");
    if (text || file)
        return text ? pwr_keys_parse(text, error) : pwr_keys_read(file, error);
    g_autofree char *own = g_build_filename(pwr_options_state_directory(arguments), "secret", NULL);
    return pwr_keys_ensure_file(own, error) ? pwr_keys_read(own, error) : NULL;
}
