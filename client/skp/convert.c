#include "client/skp/convert.h"

#include "client/producer/producer.h"
#include "client/skp/page/page.h"
#include "codec/protocol/recording.h"

#define MANIFEST_NAME "layers.json"
#define MAX_NAME_BYTES 255U
#define MAX_FILE_BYTES (1U << 31)

/* A size, and that many bytes. NULL at the end of the input. */
static GBytes *read_field(FILE *input, uint32_t max_size, struct pwr_error *error)
{
    uint32_t size;
    if (fread(&size, sizeof size, 1, input) != 1)
        return NULL;
    if (size > max_size)
        return pwr_fail_null(error, PWR_ERROR_MALFORMED, "the input is not a stream of pages");
    void *bytes = g_malloc(size);
    if (size == 0 || fread(bytes, size, 1, input) == 1)
        return g_bytes_new_take(bytes, size);
    g_free(bytes);
    return pwr_fail_null(error, PWR_ERROR_MALFORMED, "the input ends inside a file");
}

/* Returns true once `files` has a page's manifest, which comes last. */
static bool read_page(FILE *input, GHashTable *files, struct pwr_error *error)
{
    while (!g_hash_table_contains(files, MANIFEST_NAME)) {
        g_autoptr(GBytes) name = read_field(input, MAX_NAME_BYTES, error);
        GBytes *file = name ? read_field(input, MAX_FILE_BYTES, error) : NULL;
        if (!file)
            return (name || g_hash_table_size(files) > 0) &&
                   pwr_fail(error, PWR_ERROR_MALFORMED, "the input ends inside a page");
        size_t size;
        const char *text = g_bytes_get_data(name, &size);
        g_hash_table_insert(files, g_strndup(size ? text : "", size), file);
    }
    return true;
}

static GBytes *find_file(void *files, const char *name, struct pwr_error *error)
{
    GBytes *file = g_hash_table_lookup(files, name);
    return file ? g_bytes_ref(file)
                : pwr_fail_null(error, PWR_ERROR_NOT_FOUND, "the page lacks %s", name);
}

static void convert_page(GHashTable *files, struct pwr_producer *producer,
                         struct pwr_skp_cache *cache, struct pwr_error *error)
{
    struct pwr_skp_importer importer;
    pwr_skp_importer_init(&importer, producer, cache, error);
    struct pwr_skp_manifest manifest;
    if (pwr_skp_manifest_parse(&manifest, g_hash_table_lookup(files, MANIFEST_NAME), error))
        pwr_skp_send_page(&importer, &manifest, (struct pwr_skp_files){find_file, files});
    pwr_skp_manifest_finish(&manifest);
    pwr_skp_importer_finish(&importer);
    pwr_skp_cache_expire(cache);
}

bool pwr_convert_pages(FILE *input, FILE *output, struct pwr_error *error)
{
    struct pwr_link *recorder = pwr_recorder_create(output);
    struct pwr_producer *producer = pwr_producer_create(
        &(struct pwr_producer_params){.link = recorder, .relocatable = true}, error);
    struct pwr_skp_cache cache;
    pwr_skp_cache_init(&cache);
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    while (!error->code && read_page(input, files, error)) {
        convert_page(files, producer, &cache, error);
        g_hash_table_remove_all(files);
        fflush(output);
    }
    if (!error->code)
        pwr_recorder_end(recorder, error);
    pwr_skp_cache_finish(&cache);
    pwr_producer_destroy(producer);
    pwr_link_destroy(recorder);
    return !error->code;
}
