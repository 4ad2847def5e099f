#include "server/text/kept.h"

/* From each item's bytes to its index. */
static GHashTable *index_items(void *const *items, size_t count)
{
    GHashTable *indices =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(indices, pwr_message_pack(items[i]), GSIZE_TO_POINTER(i));
    return indices;
}

static void keep_item(struct pwr_text_query *query, GPtrArray *runs, uint32_t from, uint32_t to)
{
    Pwr__KeptItems *last = runs->len > 0 ? runs->pdata[runs->len - 1] : NULL;
    if (last && last->from + last->count == from && last->to + last->count == to) {
        last->count++;
        return;
    }
    Pwr__KeptItems run = PWR_MESSAGE(kept_items, .from = from, .count = 1, .to = to);
    g_ptr_array_add(runs, pwr_text_query_copy(query, &run, sizeof run));
}

/* Takes the held ones out of `items`, and returns the runs that bring them back. */
static Pwr__KeptItems **take_out_held(struct pwr_text_query *query, void **items, size_t *count,
                                      void *const *held, size_t held_count, size_t *run_count)
{
    g_autoptr(GHashTable) indices = index_items(held, held_count);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    size_t sent = 0;
    for (size_t i = 0; i < *count; i++) {
        g_autoptr(GBytes) packed = pwr_message_pack(items[i]);
        void *from = NULL;
        if (g_hash_table_lookup_extended(indices, packed, NULL, &from))
            keep_item(query, runs, GPOINTER_TO_UINT(from), (uint32_t)i);
        else
            items[sent++] = items[i];
    }
    *count = sent;
    *run_count = runs->len;
    return pwr_text_query_copy(query, runs->pdata, runs->len * sizeof(void *));
}

void pwr_text_leave_out_held(struct pwr_text_query *query, const Pwr__TextResult *held)
{
    Pwr__TextResult *text = &query->text;
    text->kept_spans = take_out_held(query, (void **)text->spans, &text->n_spans,
                                     (void **)held->spans, held->n_spans, &text->n_kept_spans);
    text->kept_links = take_out_held(query, (void **)text->links, &text->n_links,
                                     (void **)held->links, held->n_links, &text->n_kept_links);
}
