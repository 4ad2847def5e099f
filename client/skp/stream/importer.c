#include "client/skp/stream/importer.h"

#include "client/producer/producer.h"

/* An import reads only the layers that changed, so it says little about what is still in use. */
#define RESOURCE_LIFETIME_IMPORTS 16

void pwr_skp_importer_init(struct pwr_skp_importer *importer, struct pwr_producer *producer,
                           struct pwr_skp_cache *cache, struct pwr_error *error)
{
    *importer = (struct pwr_skp_importer){
        .producer = producer,
        .error = error,
        .cache = cache,
        .objects = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release),
        .by_content = pwr_skp_content_table_create(NULL),
        .records = g_array_new(false, false, sizeof(uint32_t)),
        .last_scope = PWR_SKP_SCOPE_FIXED_COUNT,
        .progress_span = 1,
    };
}

void pwr_skp_importer_finish(struct pwr_skp_importer *importer)
{
    for (guint i = 0; i < importer->records->len; i++)
        pwr_producer_delete_record(importer->producer,
                                   g_array_index(importer->records, uint32_t, i));
    g_array_unref(importer->records);
    g_hash_table_unref(importer->by_content);
    g_ptr_array_unref(importer->objects);
}

bool pwr_skp_recover(struct pwr_skp_importer *importer)
{
    enum pwr_error_code code = importer->error->code;
    if ((code != PWR_ERROR_UNSUPPORTED && code != PWR_ERROR_LIMIT) ||
        !pwr_producer_check(importer->producer, importer->error))
        return false;
    *importer->error = (struct pwr_error){0};
    g_hash_table_remove_all(importer->by_content); /* some may be half made */
    return true;
}

void *pwr_skp_refuse(struct pwr_skp_importer *importer, const char *format, ...)
{
    char what[sizeof importer->error->message];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    return pwr_fail_null(importer->error, PWR_ERROR_UNSUPPORTED, "%s is not supported", what);
}

void *pwr_skp_own(struct pwr_skp_importer *importer, void *object)
{
    if (object)
        g_ptr_array_add(importer->objects, object);
    return object;
}

uint64_t pwr_skp_new_scope(struct pwr_skp_importer *importer)
{
    /* Fonts have scopes, and outlast an import. */
    return importer->cache ? PWR_SKP_SCOPE_FIXED_COUNT + ++importer->cache->scope_count
                           : ++importer->last_scope;
}

void *pwr_skp_find_shared(const struct pwr_skp_importer *importer, XXH128_hash_t content)
{
    void *object = g_hash_table_lookup(importer->by_content, &content);
    return object || !importer->cache ? object : pwr_skp_cache_find(importer->cache, content);
}

void pwr_skp_add_shared(struct pwr_skp_importer *importer, XXH128_hash_t content,
                        const void *object)
{
    g_hash_table_insert(importer->by_content, g_memdup2(&content, sizeof content), (void *)object);
}

void *pwr_skp_add_resource(struct pwr_skp_importer *importer, XXH128_hash_t content, void *object)
{
    pwr_skp_add_shared(importer, content, pwr_skp_own(importer, object));
    if (object && importer->cache)
        pwr_skp_cache_add(importer->cache, content, object, RESOURCE_LIFETIME_IMPORTS);
    return object;
}

void pwr_skp_report_progress(const struct pwr_skp_importer *importer, double fraction)
{
    if (importer->progress)
        importer->progress(importer->progress_context,
                           MIN(importer->progress_start + fraction * importer->progress_span, 1));
}
