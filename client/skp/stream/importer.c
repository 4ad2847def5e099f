#include "client/skp/stream/importer.h"

#include "client/producer/producer.h"

static guint hash_content(gconstpointer content)
{
    return (guint)((const XXH128_hash_t *)content)->low64;
}

static gboolean is_same_content(gconstpointer a, gconstpointer b)
{
    return XXH128_isEqual(*(const XXH128_hash_t *)a, *(const XXH128_hash_t *)b);
}

void pwr_skp_importer_init(struct pwr_skp_importer *importer, struct pwr_producer *producer,
                           struct pwr_error *error)
{
    *importer = (struct pwr_skp_importer){
        .producer = producer,
        .error = error,
        .objects = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release),
        .by_content = g_hash_table_new_full(hash_content, is_same_content, g_free, NULL),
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
    return ++importer->last_scope;
}

void *pwr_skp_find_shared(const struct pwr_skp_importer *importer, XXH128_hash_t content)
{
    return g_hash_table_lookup(importer->by_content, &content);
}

void pwr_skp_add_shared(struct pwr_skp_importer *importer, XXH128_hash_t content,
                        const void *object)
{
    g_hash_table_insert(importer->by_content, g_memdup2(&content, sizeof content), (void *)object);
}

void pwr_skp_report_progress(const struct pwr_skp_importer *importer, double fraction)
{
    if (importer->progress)
        importer->progress(importer->progress_context,
                           MIN(importer->progress_start + fraction * importer->progress_span, 1));
}
