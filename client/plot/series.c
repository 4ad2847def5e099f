/* A series: samples over sorted x, and the call that draws them. */
#include "client/canvas/arrays.h"
#include "client/plot/chunk_list.h"
#include "codec/paint/data/plot.h"

struct paintwire_series {
    GPtrArray *chunks; /* of struct pwr_series_chunk */
    double last_x;
};

paintwire_series *paintwire_series_create(void)
{
    paintwire_series *series = g_new(paintwire_series, 1);
    *series = (paintwire_series){pwr_chunk_list_create(), -INFINITY};
    return series;
}

void paintwire_series_destroy(paintwire_series *series)
{
    if (series)
        g_ptr_array_unref(series->chunks);
    g_free(series);
}

static uint32_t count_samples(const void *chunk)
{
    return ((const struct pwr_series_chunk *)chunk)->count;
}

static void *merge_samples(const void *first, const void *second)
{
    const struct pwr_series_chunk *a = first;
    const struct pwr_series_chunk *b = second;
    struct pwr_series_chunk *merged = pwr_series_chunk_create(a->count + b->count);
    memcpy(merged->items, a->items, a->count * sizeof *a->items);
    memcpy(merged->items + a->count, b->items, b->count * sizeof *b->items);
    return merged;
}

/* Fills `chunk` from the element `first` on, and advances `last_x`. */
static bool read_samples(const paintwire_array *x, const paintwire_array *y, size_t first,
                         struct pwr_series_chunk *chunk, double *last_x, struct pwr_error *error)
{
    double last = *last_x;
    for (size_t done = 0; done < chunk->count; done += PWR_ARRAY_BLOCK) {
        double xs[PWR_ARRAY_BLOCK];
        double ys[PWR_ARRAY_BLOCK];
        size_t size = MIN(chunk->count - done, PWR_ARRAY_BLOCK);
        pwr_array_read_numbers(x, first + done, size, xs);
        pwr_array_read_numbers(y, first + done, size, ys);
        for (size_t i = 0; i < size; i++) {
            chunk->items[done + i] = (struct pwr_series_sample){xs[i], ys[i]};
            if (!isfinite(xs[i]))
                continue;
            if (xs[i] < last)
                return pwr_fail(error, PWR_ERROR_ARGUMENT,
                                "x is not sorted: element %zu is less than the sample before it",
                                first + done + i);
            last = xs[i];
        }
    }
    *last_x = last;
    return true;
}

paintwire_status paintwire_series_append(paintwire_series *series, const paintwire_array *x,
                                         const paintwire_array *y)
{
    static const struct pwr_chunk_type type = {count_samples, merge_samples};
    PWR_REQUIRE_HANDLE(series);
    struct pwr_error error = {0};
    if (!pwr_chunk_list_check(x, y, &error))
        return pwr_report_from(__func__, &error);
    g_autoptr(GPtrArray) added = pwr_chunk_list_create();
    double last_x = series->last_x;
    for (size_t first = 0; first < x->count; first += PWR_MAX_CHUNK_ITEMS) {
        struct pwr_series_chunk *chunk =
            pwr_series_chunk_create(MIN(x->count - first, PWR_MAX_CHUNK_ITEMS));
        g_ptr_array_add(added, chunk);
        if (!read_samples(x, y, first, chunk, &last_x, &error))
            return pwr_report_from(__func__, &error);
    }
    series->last_x = last_x;
    pwr_chunk_list_append(series->chunks, g_steal_pointer(&added), &type);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_stroke_series(paintwire_canvas *canvas, const paintwire_series *series)
{
    PWR_REQUIRE_HANDLE(canvas);
    PWR_DRAWING_REQUIRE_HANDLE(canvas, series);
    struct pwr_error error = {0};
    struct pwr_plot_draw *draw = pwr_plot_draw_create(canvas, series->chunks, 0, &error);
    if (draw && draw->chunks->len > 0)
        pwr_drawing_draw(
            canvas, PWR_STYLE_STROKE,
            &(struct pwr_op){.type = PWR_OP_DRAW_SERIES,
                             .series = {(const struct pwr_series_chunk *const *)draw->chunks->pdata,
                                        draw->chunks->len}},
            draw);
    pwr_release(draw);
    return pwr_drawing_report(canvas, __func__, &error);
}
