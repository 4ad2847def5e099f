#include "server/text/model/chunk.h"

#include "codec/paint/model/bounds.h"
#include "server/text/model/fold.h"

/* In ems: how far a cluster may be from a span's baseline, its size and its end. */
#define BASELINE_TOLERANCE 0.1
#define SIZE_TOLERANCE 0.1
#define END_TOLERANCE 0.6
#define MIN_SAME_DIRECTION 0.9999 /* a cosine */

#define CELL_HEIGHT (PWR_CELL_ASCENT + PWR_CELL_DESCENT)
/* extract.c splits longer text, and a ligature spells out as at most this many characters. */
#define MAX_CLUSTER_LENGTH 64

static void finish_chunk(void *object)
{
    struct pwr_text_chunk *chunk = object;
    g_free(chunk->spans.items);
    g_free(chunk->text.items);
    g_free(chunk->folded.items);
    g_free(chunk->ends.items);
}

struct pwr_text_chunk *pwr_text_chunk_create(void)
{
    struct pwr_text_chunk *chunk = pwr_object_create(sizeof *chunk, finish_chunk);
    chunk->bounds = PWR_RECT_NOTHING;
    return chunk;
}

static pwr_vector downward(pwr_vector direction)
{
    return (pwr_vector){-direction[Y], direction[X]};
}

struct pwr_box pwr_text_span_box(const struct pwr_text_chunk *chunk,
                                 const struct pwr_text_span *span, uint32_t first, uint32_t end)
{
    const uint16_t *ends = chunk->ends.items + span->start;
    double unit = span->height / PWR_UNITS_PER_HEIGHT;
    double near = first > 0 ? ends[first - 1] : 0;
    double far = ends[end - 1];
    double left = span->right_to_left ? ends[span->length - 1] - far : near;
    pwr_vector down = downward(span->direction);
    struct pwr_matrix to_space = {span->direction[X], span->direction[Y], down[X], down[Y],
                                  span->corner[X],    span->corner[Y]};
    return pwr_box_map(&to_space,
                       (struct pwr_box){left * unit, 0, (left + far - near) * unit, span->height});
}

/* The top of the cell, at the end from which it is read. */
static pwr_vector leading_corner(const struct pwr_cluster *cluster)
{
    double above = cluster->mirrored ? PWR_CELL_DESCENT : PWR_CELL_ASCENT;
    return cluster->origin - downward(cluster->direction) * above * cluster->em +
           cluster->direction * (cluster->level % 2 ? cluster->advance : 0);
}

/* While a span is open, its corner is the leading one. This is how far on a cluster starts. */
static double offset_in_span(const struct pwr_text_span *span, const struct pwr_cluster *cluster)
{
    double along = pwr_vector_dot(leading_corner(cluster) - span->corner, span->direction);
    return span->right_to_left ? -along : along;
}

static bool continues_span(const struct pwr_text_chunk *chunk, const struct pwr_text_span *span,
                           const struct pwr_cluster *cluster)
{
    double unit = span->height / PWR_UNITS_PER_HEIGHT;
    double offset = offset_in_span(span, cluster);
    double drop = pwr_vector_cross(span->direction, leading_corner(cluster) - span->corner);
    return span->length < PWR_MAX_SPAN_LENGTH && span->right_to_left == cluster->level % 2 &&
           pwr_zooms_equal(span->space.zooms, cluster->space.zooms) &&
           pwr_vector_dot(span->direction, cluster->direction) > MIN_SAME_DIRECTION &&
           fabs(drop) <= BASELINE_TOLERANCE * cluster->em &&
           fabs(span->height / CELL_HEIGHT - cluster->em) <= SIZE_TOLERANCE * cluster->em &&
           fabs(offset - *pwr_array_last(&chunk->ends) * unit) <= END_TOLERANCE * cluster->em &&
           offset + cluster->advance < UINT16_MAX * unit;
}

static struct pwr_text_span *open_span(struct pwr_text_chunk *chunk,
                                       const struct pwr_cluster *cluster)
{
    struct pwr_text_span *span = pwr_array_push(&chunk->spans);
    *span = (struct pwr_text_span){
        .space = cluster->space,
        .corner = leading_corner(cluster),
        .direction = cluster->direction,
        .height = (float)(cluster->em * CELL_HEIGHT),
        .start = chunk->ends.count,
        .text_offset = chunk->text.count,
        .folded_offset = chunk->folded.count,
        .right_to_left = cluster->level % 2,
    };
    return span;
}

struct pwr_rect pwr_text_round_outward(struct pwr_box box)
{
    return (struct pwr_rect){
        nextafterf((float)box.left, -INFINITY), nextafterf((float)box.top, -INFINITY),
        nextafterf((float)box.right, INFINITY), nextafterf((float)box.bottom, INFINITY)};
}

static void close_span(struct pwr_text_chunk *chunk, struct pwr_text_span *span)
{
    double width = (double)*pwr_array_last(&chunk->ends) * span->height / PWR_UNITS_PER_HEIGHT;
    if (span->right_to_left)
        span->corner -= span->direction * width;
    span->bounds = pwr_text_round_outward(pwr_text_span_box(chunk, span, 0, span->length));
    bool is_pinned = span->space.is_pinned;
    chunk->bounds =
        pwr_rect_join(chunk->bounds, is_pinned ? pwr_text_round_outward(pwr_box_at(span->space.pin))
                                               : span->bounds);
    if (is_pinned)
        chunk->outset = MAX(chunk->outset, (float)pwr_bounds_radius(span->bounds));
    chunk->follows_zoom |= pwr_text_space_follows_zoom(&span->space);
}

/* Presentation forms, such as U+FB01 for "fi", are spelled out, and controls become spaces. */
static size_t spell(const struct pwr_cluster *cluster, gunichar characters[MAX_CLUSTER_LENGTH])
{
    const size_t room = G_UNICHAR_MAX_DECOMPOSITION_LENGTH;
    size_t count = 0;
    for (const char *at = cluster->text;
         at < cluster->text + cluster->size && count + room <= MAX_CLUSTER_LENGTH;
         at = g_utf8_next_char(at)) {
        gunichar c = (uint8_t)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
        if ((c >= 0xfb00 && c <= 0xfdff) || (c >= 0xfe70 && c <= 0xfefc))
            count += g_unichar_fully_decompose(c, true, characters + count, room);
        else
            characters[count++] = c < ' ' || (c >= 0x7f && c < 0xa0) ? ' ' : c;
    }
    return count;
}

static void add_character(struct pwr_text_chunk *chunk, gunichar character, uint16_t end)
{
    char *folded = pwr_array_extend(&chunk->folded, PWR_MAX_FOLDED_BYTES);
    chunk->folded.count -= PWR_MAX_FOLDED_BYTES - pwr_fold_character(character, folded);
    if (character < 0x80) {
        *pwr_array_push(&chunk->text) = (char)character;
    } else {
        uint32_t size = g_unichar_to_utf8(character, NULL);
        g_unichar_to_utf8(character, pwr_array_extend(&chunk->text, size));
    }
    *pwr_array_push(&chunk->ends) = end;
}

/* The characters share what lies between the span's end and the cluster's. */
static void add_cluster(struct pwr_text_chunk *chunk, struct pwr_text_span *span,
                        const struct pwr_cluster *cluster)
{
    gunichar characters[MAX_CLUSTER_LENGTH];
    size_t count = spell(cluster, characters);
    size_t start = span->length > 0 ? *pwr_array_last(&chunk->ends) : 0;
    double reach = offset_in_span(span, cluster) + cluster->advance;
    size_t end = (size_t)pwr_clamp(reach * PWR_UNITS_PER_HEIGHT / span->height + 0.5, (double)start,
                                   UINT16_MAX);
    for (size_t i = 1; i <= count; i++)
        add_character(chunk, characters[i - 1],
                      (uint16_t)(i == count ? end : start + (end - start) * i / count));
    span->length += count;
}

static size_t size_of(const struct pwr_text_chunk *chunk)
{
    return chunk->spans.count * sizeof *chunk->spans.items + chunk->text.count +
           chunk->folded.count + chunk->ends.count * sizeof *chunk->ends.items;
}

void pwr_text_chunk_add_line(struct pwr_text_chunk *chunk, const struct pwr_cluster *clusters,
                             uint32_t count, struct pwr_text_work *work)
{
    size_t size_before = size_of(chunk);
    struct pwr_text_span *span = open_span(chunk, clusters);
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0 && !continues_span(chunk, span, &clusters[i])) {
            close_span(chunk, span);
            span = open_span(chunk, &clusters[i]);
        }
        add_cluster(chunk, span, &clusters[i]);
    }
    close_span(chunk, span);
    span->ends_line = true;
    *pwr_array_push(&chunk->text) = '\n';
    *pwr_array_push(&chunk->folded) = '\n';
    *pwr_array_push(&chunk->ends) = 0;

    /* A line is short, so it can be paid for afterwards. */
    if (size_of(chunk) > INT32_MAX)
        pwr_fail(&work->error, PWR_ERROR_LIMIT, "the scene has too much text to search");
    pwr_object_charge(chunk, work->budget, size_of(chunk) - size_before, &work->error);
}

#define TRIM(array)                                                                                \
    ((array).capacity = (array).count,                                                             \
     (array).items = g_realloc_n((array).items, (array).count, sizeof *(array).items))

void pwr_text_chunk_seal(struct pwr_text_chunk *chunk)
{
    TRIM(chunk->spans);
    TRIM(chunk->text);
    TRIM(chunk->folded);
    TRIM(chunk->ends);
}
