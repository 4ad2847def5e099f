#include "raster/prepare/plots/decimate.h"

#define COLUMNS_PER_PIXEL 2

/* Further gaps within one column are bridged, which bounds its cost. */
#define MAX_COLUMN_GAPS 8

struct decimator {
    struct pwr_matrix matrix;
    pwr_vector corner;
    struct pwr_envelope *envelope;
    double first_column, last_column; /* that can touch the envelope */

    /* The samples that have yet to be added. They are in one column, or all outside those. */
    bool has_span;
    struct pwr_sample_span span;
    double column;
    int gaps; /* in that column so far */
    bool is_done;
};

/* Columns belong to the layer, so that all tiles reduce the line alike. */
static double column_of(const struct decimator *decimator, double x)
{
    double column = (decimator->matrix.a * x + decimator->matrix.e) * COLUMNS_PER_PIXEL;
    return floor(pwr_clamp(column, decimator->first_column - 1, decimator->last_column + 1));
}

static void add_point(const struct decimator *decimator, double x, double y)
{
    const struct pwr_matrix *m = &decimator->matrix;
    pwr_envelope_add(decimator->envelope,
                     (pwr_vector){m->a * x + m->e, m->d * y + m->f} - decimator->corner);
}

static void flush(struct decimator *decimator)
{
    if (!decimator->has_span)
        return;
    decimator->has_span = false;
    struct pwr_series_sample first = decimator->span.first;
    struct pwr_series_sample last = decimator->span.last;
    if (isnan(first.y))
        pwr_envelope_end_contour(decimator->envelope);
    else
        add_point(decimator, first.x, first.y);
    if (!(decimator->span.low == first.y || decimator->span.low == last.y))
        add_point(decimator, first.x / 2 + last.x / 2, decimator->span.low);
    if (!(decimator->span.high == first.y || decimator->span.high == last.y))
        add_point(decimator, first.x / 2 + last.x / 2, decimator->span.high);
    if (isnan(last.y))
        pwr_envelope_end_contour(decimator->envelope);
    else if (last.x != first.x || last.y != first.y)
        add_point(decimator, last.x, last.y);
}

static void enter_column(struct decimator *decimator, double column)
{
    if (column == decimator->column)
        return;
    flush(decimator);
    decimator->column = column;
    decimator->gaps = 0;
}

/* It lies within the present column. */
static void add_span(struct decimator *decimator, const struct pwr_sample_span *span)
{
    if (span->low > span->high) {
        decimator->gaps += decimator->has_span;
        if (decimator->gaps > MAX_COLUMN_GAPS && decimator->has_span) {
            pwr_sample_span_extend(&decimator->span, span);
        } else {
            flush(decimator);
            pwr_envelope_end_contour(decimator->envelope);
        }
    } else if (decimator->has_span) {
        pwr_sample_span_extend(&decimator->span, span);
    } else {
        decimator->span = *span;
        decimator->has_span = true;
    }
}

/* Returns false if it has to be added in parts. */
static bool add_whole(struct decimator *decimator, const struct pwr_sample_span *span)
{
    double last_column = column_of(decimator, span->last.x);
    if (last_column < decimator->first_column) {
        decimator->span = pwr_sample_span_of(span->last);
        decimator->has_span = !decimator->span.has_gaps;
        return true;
    }
    /* Samples come in order, so what ends in the present column also starts in it. */
    double column =
        last_column == decimator->column ? last_column : column_of(decimator, span->first.x);
    enter_column(decimator, column);
    if (column > decimator->last_column) {
        if (!isnan(span->first.y))
            add_point(decimator, span->first.x, span->first.y);
        decimator->is_done = true;
        return true;
    }
    bool hides_gaps =
        span->has_gaps && span->low <= span->high && decimator->gaps < MAX_COLUMN_GAPS;
    if (column != last_column || hides_gaps)
        return false;
    add_span(decimator, span);
    return true;
}

static void visit(struct decimator *decimator, const struct pwr_series_chunk *chunk,
                  struct pwr_chunk_node node)
{
    if (add_whole(decimator, &chunk->spans[pwr_chunk_tree_slot(&chunk->tree, node)]))
        return;
    struct pwr_chunk_range parts = node.level > 0 ? pwr_chunk_tree_children(&chunk->tree, node)
                                                  : pwr_chunk_tree_items(&chunk->tree, node);
    for (uint32_t i = parts.first; i < parts.end && !decimator->is_done; i++) {
        if (node.level > 0) {
            visit(decimator, chunk, (struct pwr_chunk_node){node.level - 1, i});
        } else {
            struct pwr_sample_span span = pwr_sample_span_of(chunk->items[i]);
            add_whole(decimator, &span);
        }
    }
}

void pwr_decimate_series(const struct pwr_series *series, const struct pwr_matrix *matrix,
                         pwr_vector corner, struct pwr_envelope *envelope)
{
    double reach = ceil(envelope->radius) + 1;
    struct decimator decimator = {
        *matrix, corner, envelope, (corner[X] - reach) * COLUMNS_PER_PIXEL,
        .last_column = (corner[X] + envelope->width + reach) * COLUMNS_PER_PIXEL};
    decimator.column = decimator.first_column - 1;
    for (uint32_t i = 0; i < series->chunk_count && !decimator.is_done; i++)
        if (series->chunks[i]->count > 0)
            visit(&decimator, series->chunks[i], pwr_chunk_tree_root(&series->chunks[i]->tree));
    flush(&decimator);
    pwr_envelope_end_contour(envelope);
}
