#include "server/text/extraction/lines.h"

#include <xxhash.h>

#include "server/text/extraction/bidi.h"

/* In ems. */
#define MAX_BASELINE_SHIFT 0.55 /* as of a superscript */
#define MIN_WORD_GAP 0.14
#define MAX_TRACKING 0.4
#define MAX_SPACE_WIDTH 1.5
#define MIN_FILLABLE_GAP 0.6
#define MAX_OVERPRINT_SHIFT 0.18 /* of a halo, a shadow or a second strike for bold */
#define MAX_OVERPRINT_DROP 0.35  /* the same, across the line */

#define MIN_STRAIGHT 0.999 /* cosines of the turn from one cluster to the next */
#define MIN_CURVED 0.7
#define MAX_LINE_CLUSTERS 4096
#define MAX_OVERPRINT_DISTANCE 256 /* clusters */
#define ADDED_LINE_BYTES 32

/* Clusters that were drawn from left to right. */
struct pwr_line_piece {
    uint32_t start, end;
    double along;
};

static bool continues_line(const struct pwr_cluster *last, const struct pwr_cluster *next)
{
    pwr_vector step = next->origin - last->origin;
    double em = MAX(last->em, next->em);
    double straightness = pwr_vector_dot(last->direction, next->direction);
    if (!pwr_text_spaces_meet(&last->space, &next->space) ||
        fabs(pwr_vector_cross(last->direction, step)) > MAX_BASELINE_SHIFT * em)
        return false;
    return straightness > MIN_STRAIGHT ||
           (straightness > MIN_CURVED && pwr_vector_length(step) < last->advance + em);
}

/*
 * The words of a skewed scan are level, each a little lower than the last, so a line can end at the
 * height at which the next one starts.
 */
static bool starts_next_line(const struct pwr_line_builder *builder, const struct pwr_cluster *next)
{
    const struct pwr_cluster *first = builder->drawn.items;
    const struct pwr_cluster *last = pwr_array_last(&builder->drawn);
    pwr_vector from_first = next->origin - first->origin;
    pwr_vector from_last = next->origin - last->origin;
    return pwr_vector_dot(from_first, from_first) < pwr_vector_dot(from_last, from_last) &&
           fabs(pwr_vector_cross(first->direction, from_first)) >
               MAX_BASELINE_SHIFT * MAX(first->em, last->em);
}

static bool is_overprint(const struct pwr_line_builder *builder, const struct pwr_cluster *cluster)
{
    double tolerance = MIN(MAX_OVERPRINT_SHIFT * cluster->em, cluster->advance / 2);
    if (cluster->along > builder->furthest + tolerance)
        return false;
    uint32_t count = MIN(builder->drawn.count, MAX_OVERPRINT_DISTANCE);
    pwr_text_work_spend(builder->work, count);
    for (const struct pwr_cluster *other = pwr_array_last(&builder->drawn); count-- > 0; other--) {
        if (fabs(other->along - cluster->along) <= tolerance && other->size == cluster->size &&
            memcmp(other->text, cluster->text, cluster->size) == 0 &&
            fabs(pwr_vector_cross(other->direction, cluster->origin - other->origin)) <=
                MAX_OVERPRINT_DROP * MIN(other->em, cluster->em))
            return true;
    }
    return false;
}

/* TeX draws an accent as a character of its own. Returns the mark that it stands for, or NULL. */
static const char *combining_form(const struct pwr_cluster *cluster)
{
    static const char *const forms[][2] = {
        {"`", "\u0300"}, {"´", "\u0301"}, {"ˆ", "\u0302"}, {"˜", "\u0303"}, {"¯", "\u0304"},
        {"˘", "\u0306"}, {"˙", "\u0307"}, {"¨", "\u0308"}, {"˚", "\u030a"}, {"˝", "\u030b"},
        {"ˇ", "\u030c"}, {"¸", "\u0327"}, {"˛", "\u0328"},
    };
    if (cluster->size != 2 && *cluster->text != '`')
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (strncmp(forms[i][0], cluster->text, cluster->size) == 0)
            return forms[i][1];
    }
    return NULL;
}

/* If the accent lies over the letter, it becomes a mark at the letter's end. */
static bool attach_accent(struct pwr_cluster *accent, const struct pwr_cluster *letter)
{
    double middle = accent->along + accent->advance / 2 - letter->along;
    const char *mark = middle > 0 && middle < letter->advance ? combining_form(accent) : NULL;
    if (!mark || letter->is_space)
        return false;
    *accent = *letter;
    accent->text = mark;
    accent->size = strlen(mark);
    accent->origin += letter->direction * letter->advance;
    accent->along += letter->advance;
    accent->advance = 0;
    return true;
}

static void attach_accents(struct pwr_cluster *clusters, uint32_t count)
{
    for (struct pwr_cluster *second = clusters + 1; second < clusters + count; second++) {
        struct pwr_cluster first = second[-1];
        if (attach_accent(&first, second)) {
            second[-1] = *second;
            *second = first;
        } else {
            attach_accent(second, &first);
        }
    }
}

static int compare_pieces(const void *first, const void *second)
{
    const struct pwr_line_piece *a = first;
    const struct pwr_line_piece *b = second;
    if (a->along != b->along)
        return a->along < b->along ? -1 : 1;
    return a->start < b->start ? -1 : 1;
}

static bool steps_back(const struct pwr_cluster *last, const struct pwr_cluster *next)
{
    bool is_mark =
        (next->advance == 0 || last->advance == 0) && next->along > last->along - next->em;
    return next->along < last->along && !is_mark;
}

/* Equation editors draw a font at a time, and leave gaps for the symbols of the others. */
static bool leaves_gap(const struct pwr_cluster *last, const struct pwr_cluster *next)
{
    return last->advance > 0 &&
           next->along - last->along - last->advance > MIN_FILLABLE_GAP * last->em;
}

/* Whole pieces move, so that two texts that were printed over each other are not shuffled. */
static void sort_from_left(struct pwr_line_builder *builder)
{
    struct pwr_cluster *drawn = builder->drawn.items;
    uint32_t count = builder->drawn.count;
    bool is_sorted = true;
    builder->pieces.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_back = i > 0 && steps_back(&drawn[i - 1], &drawn[i]);
        is_sorted &= !is_back;
        if (i == 0 || is_back || leaves_gap(&drawn[i - 1], &drawn[i]))
            *pwr_array_push(&builder->pieces) = (struct pwr_line_piece){i, i, drawn[i].along};
        pwr_array_last(&builder->pieces)->end++;
    }
    if (is_sorted)
        return;
    qsort(builder->pieces.items, builder->pieces.count, sizeof *builder->pieces.items,
          compare_pieces);
    memcpy(pwr_array_reset(&builder->ordered, count), drawn, count * sizeof *drawn);
    for (uint32_t i = 0; i < builder->pieces.count; i++) {
        struct pwr_line_piece piece = builder->pieces.items[i];
        memcpy(drawn, builder->ordered.items + piece.start,
               (piece.end - piece.start) * sizeof *drawn);
        drawn += piece.end - piece.start;
    }
}

/* In ems: the gap that a letter-spaced line has between all of its letters, or 0. */
static double find_tracking(const struct pwr_cluster *clusters, uint32_t count)
{
    double least = INFINITY;
    double greatest = 0;
    bool has_spaces = false;
    for (uint32_t i = 1; i < count && least > 0; i++) {
        const struct pwr_cluster *last = &clusters[i - 1];
        double gap = (clusters[i].along - last->along - last->advance) / last->em;
        least = MIN(least, gap);
        greatest = MAX(greatest, gap);
        has_spaces |= last->is_space;
    }
    /* Even, wide gaps are more likely those between single digits or symbols. */
    bool has_words = has_spaces || greatest > least + MIN_WORD_GAP || least < MAX_TRACKING / 2;
    return count >= 4 && least > 0 && least < MAX_TRACKING && has_words ? least : 0;
}

/* Fills `ordered`, with one space between words whether or not any was drawn. */
static void separate_words(struct pwr_line_builder *builder)
{
    const struct pwr_cluster *drawn = builder->drawn.items;
    double min_gap = MIN_WORD_GAP + find_tracking(drawn, builder->drawn.count);
    const struct pwr_cluster *last = NULL;
    builder->ordered.count = 0;
    for (const struct pwr_cluster *next = drawn; next < drawn + builder->drawn.count; next++) {
        if (next->is_space)
            continue;
        double gap = last ? next->along - last->along - last->advance : 0;
        if (last && (next[-1].is_space || gap > min_gap * MAX(last->em, next->em) ||
                     gap < -MAX(last->em, next->em))) {
            struct pwr_cluster *space = pwr_array_push(&builder->ordered);
            *space = *last;
            space->text = " ";
            space->size = 1;
            space->origin += last->direction * last->advance;
            /* Before another column, it ends so far short that a new span starts there. */
            double widest = MAX_SPACE_WIDTH * MIN(last->em, next->em);
            space->advance = gap > widest ? widest / 2 : MAX(gap, 0);
        }
        *pwr_array_push(&builder->ordered) = *next;
        /* A mark may lie back over its letter, from whose end the next gap counts. */
        if (!last || next->advance > 0)
            last = next;
    }
}

static void *key_of(uint64_t text_hash, pwr_vector place, double cell)
{
    pwr_vector floored = {floor(place[X] / cell) + 0.0, floor(place[Y] / cell) + 0.0};
    return (void *)(uintptr_t)XXH3_64bits_withSeed(&floored, sizeof floored, text_hash); // NOLINT
}

/* Notes the line. Returns false if it was there already, as when all halos are drawn first. */
static bool note_line(struct pwr_line_builder *builder)
{
    const struct pwr_cluster *first = builder->ordered.items;
    const struct pwr_text_space *space = &first->space;
    double identity[] = {space->is_pinned, space->pin[X], space->pin[Y], space->zooms.min,
                         space->zooms.max};
    uint64_t hash = XXH3_64bits(identity, sizeof identity);
    for (const struct pwr_cluster *at = first; at < first + builder->ordered.count; at++) {
        for (uint32_t i = 0; i < at->size; i++)
            hash = hash * 131 + (uint8_t)at->text[i];
    }
    if (!builder->added)
        builder->added = g_hash_table_new(NULL, NULL);
    double reach = MAX_OVERPRINT_SHIFT * first->em;
    for (int corner = 0; corner < 4; corner++) {
        pwr_vector shift = {corner & 1 ? reach : -reach, corner & 2 ? reach : -reach};
        if (g_hash_table_contains(builder->added, key_of(hash, first->origin + shift, 2 * reach)))
            return false;
    }
    return pwr_budget_charge(builder->work->budget, ADDED_LINE_BYTES, &builder->work->error) &&
           g_hash_table_add(builder->added, key_of(hash, first->origin, 2 * reach));
}

static void end_line(struct pwr_line_builder *builder)
{
    if (builder->drawn.count == 0)
        return;
    attach_accents(builder->drawn.items, builder->drawn.count);
    sort_from_left(builder);
    separate_words(builder);
    builder->drawn.count = 0;
    if (!pwr_text_work_spend(builder->work, 100) || !note_line(builder))
        return;
    pwr_clusters_to_reading_order(builder->ordered.items, builder->ordered.count);
    pwr_text_chunk_add_line(builder->chunk, builder->ordered.items, builder->ordered.count,
                            builder->work);
}

static bool is_word_joiner(const struct pwr_cluster *cluster)
{
    static const char joiner[] = "\u2060";
    return cluster->size == strlen(joiner) && memcmp(cluster->text, joiner, cluster->size) == 0;
}

/* A word joiner says nothing itself, but widens the cluster before it up to its own end. */
static void widen(struct pwr_cluster *last, const struct pwr_cluster *joiner)
{
    double start = pwr_vector_dot(joiner->origin - last->origin, last->direction);
    if (start < last->advance + last->em)
        last->advance = MAX(last->advance, start + joiner->advance);
}

void pwr_line_builder_add(struct pwr_line_builder *builder, const struct pwr_cluster *cluster)
{
    struct pwr_cluster *last = builder->drawn.count ? pwr_array_last(&builder->drawn) : NULL;
    if (is_word_joiner(cluster)) {
        if (last && continues_line(last, cluster))
            widen(last, cluster);
        return;
    }
    struct pwr_cluster next = *cluster;
    if (last && builder->drawn.count < MAX_LINE_CLUSTERS && continues_line(last, cluster) &&
        !starts_next_line(builder, cluster)) {
        next.along = last->along + pwr_vector_dot(next.origin - last->origin, last->direction);
        if (is_overprint(builder, &next))
            return;
        builder->furthest = MAX(builder->furthest, next.along);
    } else if (cluster->is_space) {
        return;
    } else {
        end_line(builder);
        next.along = builder->furthest = 0;
    }
    *pwr_array_push(&builder->drawn) = next;
}

void pwr_line_builder_finish(struct pwr_line_builder *builder)
{
    end_line(builder);
    if (builder->added)
        pwr_budget_refund(builder->work->budget,
                          (size_t)g_hash_table_size(builder->added) * ADDED_LINE_BYTES);
    g_clear_pointer(&builder->added, g_hash_table_unref);
    g_free(builder->drawn.items);
    g_free(builder->ordered.items);
    g_free(builder->pieces.items);
}
