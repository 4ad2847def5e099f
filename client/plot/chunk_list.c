#include "client/plot/chunk_list.h"

#include "client/canvas/arrays.h"

enum {
    MAX_MERGED_ITEMS = 1 << 20 /* bounds what one small append can cause to be sent again */
};

GPtrArray *pwr_chunk_list_create(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
}

/*
 * Each small chunk is kept over twice the size of the next. There are then few of them, and an
 * item is sent again only a logarithmic number of times.
 */
void pwr_chunk_list_append(GPtrArray *chunks, GPtrArray *added, const struct pwr_chunk_type *type)
{
    g_ptr_array_extend_and_steal(chunks, added);
    while (chunks->len >= 2) {
        void **pair = chunks->pdata + chunks->len - 2;
        uint32_t first = type->count(pair[0]);
        uint32_t second = type->count(pair[1]);
        if (first > 2 * second || first + second > MAX_MERGED_ITEMS)
            return;
        void *merged = type->merge(pair[0], pair[1]);
        g_ptr_array_set_size(chunks, (int)chunks->len - 2);
        g_ptr_array_add(chunks, merged);
    }
}

bool pwr_chunk_list_check(const paintwire_array *x, const paintwire_array *y,
                          struct pwr_error *error)
{
    if (!x || !y)
        return pwr_fail(error, PWR_ERROR_ARGUMENT, "x or y is NULL");
    if (x->count > pwr_default_limits.draw_chunks * pwr_default_limits.chunk_items)
        return pwr_fail(error, PWR_ERROR_LIMIT, "%zu elements are too many", x->count);
    return pwr_array_check(x, "x", PWR_ARRAY_NUMBERS, x->count, error) &&
           pwr_array_check(y, "y", PWR_ARRAY_NUMBERS, x->count, error);
}

static void finish_draw(void *object)
{
    g_ptr_array_unref(((struct pwr_plot_draw *)object)->chunks);
}

struct pwr_plot_draw *pwr_plot_draw_create(const paintwire_canvas *canvas, const GPtrArray *chunks,
                                           size_t color_count, struct pwr_error *error)
{
    if (chunks->len > canvas->host->limits.draw_chunks)
        return pwr_fail_null(error, PWR_ERROR_LIMIT,
                             "%u chunks of data are over the limit of %" G_GUINT64_FORMAT,
                             chunks->len, canvas->host->limits.draw_chunks);
    struct pwr_plot_draw *draw =
        pwr_object_create(sizeof *draw + color_count * sizeof *draw->colors, finish_draw);
    draw->chunks = pwr_chunk_list_create();
    for (guint i = 0; i < chunks->len; i++)
        g_ptr_array_add(draw->chunks, pwr_retain(chunks->pdata[i]));
    return draw;
}
