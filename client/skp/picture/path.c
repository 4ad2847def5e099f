#include "client/skp/picture/path.h"

enum {
    PATH_VERSION = 5,
    PATH_GENERAL = 0,
    PATH_RRECT = 1,
    REGION_SENTINEL = INT32_MAX,
};

/* Skia numbers its verbs as we do. */
static void add_verb(struct pwr_path_builder *builder, uint8_t verb, struct pwr_skp_reader *points,
                     struct pwr_skp_reader *weights)
{
    static const int point_counts[] = {1, 1, 2, 2, 3, 0};
    if (!pwr_skp_expect(points, verb <= PWR_VERB_CLOSE, "a path has an unknown verb"))
        return;
    struct pwr_point p[3] = {0};
    for (int i = 0; i < point_counts[verb]; i++)
        p[i] = pwr_skp_read_point(points);

    switch (verb) {
    case PWR_VERB_MOVE:
        pwr_path_move(builder, p[0]);
        break;
    case PWR_VERB_LINE:
        pwr_path_line(builder, p[0]);
        break;
    case PWR_VERB_QUAD:
        pwr_path_quad(builder, p[0], p[1]);
        break;
    case PWR_VERB_CONIC: {
        float weight = pwr_skp_read_float(weights);
        if (weight > 0)
            pwr_path_conic(builder, p[0], p[1], weight);
        else
            pwr_path_line(builder, p[1]);
        break;
    }
    case PWR_VERB_CUBIC:
        pwr_path_cubic(builder, p[0], p[1], p[2]);
        break;
    default:
        pwr_path_close(builder);
    }
}

/*
 * Skia numbers the ends of the corners 0 to 7, clockwise from the left end of the top side. The
 * start and the direction matter to dashes and to winding.
 */
static void add_rrect(struct pwr_path_builder *builder, const struct pwr_rrect *rrect,
                      uint32_t start, bool clockwise)
{
    struct pwr_rect r = rrect->rect;
    const struct pwr_point *radii = rrect->radii;
    const struct pwr_point corners[4] = {
        {r.left, r.top}, {r.right, r.top}, {r.right, r.bottom}, {r.left, r.bottom}};
    const struct pwr_point ends[8] = {
        {r.left + radii[0].x, r.top},     {r.right - radii[1].x, r.top},
        {r.right, r.top + radii[1].y},    {r.right, r.bottom - radii[2].y},
        {r.right - radii[2].x, r.bottom}, {r.left + radii[3].x, r.bottom},
        {r.left, r.bottom - radii[3].y},  {r.left, r.top + radii[0].y}};

    pwr_path_move(builder, ends[start]);
    for (uint32_t step = 0, from = start; step < 8; step++) {
        uint32_t to = (from + (clockwise ? 1 : 7)) % 8;
        uint32_t later = clockwise ? to : from;
        if (ends[from].x != ends[to].x || ends[from].y != ends[to].y) {
            if (later % 2 == 0)
                pwr_path_conic(builder, corners[later / 2], ends[to], (float)M_SQRT1_2);
            else
                pwr_path_line(builder, ends[to]);
        }
        from = to;
    }
    pwr_path_close(builder);
}

/* The parts of a path in the file. */
struct stored_path {
    uint32_t head;
    struct pwr_skp_reader points, weights, verbs; /* a rounded rect is all in `points` */
};

static struct pwr_path *build_path(struct stored_path *stored)
{
    struct pwr_path_builder builder = {0};
    if (stored->head >> 28 == PATH_RRECT) {
        struct pwr_rrect rrect = pwr_skp_read_rrect(&stored->points);
        add_rrect(&builder, &rrect, pwr_skp_read_enum(&stored->points, 7),
                  (stored->head >> 26 & 3) == 0);
    } else {
        while (pwr_skp_left(&stored->verbs) > 0)
            add_verb(&builder, *stored->verbs.at++, &stored->points, &stored->weights);
    }
    return pwr_path_builder_finish(&builder, stored->head >> 8 & 3);
}

const struct pwr_path *pwr_skp_read_path(struct pwr_skp_reader *reader)
{
    struct pwr_skp_reader whole = *reader;
    struct stored_path stored = {.head = pwr_skp_read_word(reader)};
    if ((stored.head & 0xFF) != PATH_VERSION || stored.head >> 28 > PATH_RRECT)
        return pwr_skp_refuse(reader->importer, "a path of version %u and type %u",
                              stored.head & 0xFF, stored.head >> 28);
    if (stored.head >> 28 == PATH_GENERAL) {
        uint32_t counts[3];
        pwr_skp_read(reader, counts, sizeof counts);
        stored.points = pwr_skp_take(reader, counts[0] * sizeof(struct pwr_point));
        stored.weights = pwr_skp_take(reader, counts[1] * sizeof(float));
        stored.verbs = pwr_skp_take_padded(reader, counts[2]);
    } else {
        stored.points = pwr_skp_take(reader, sizeof(struct pwr_rrect) + sizeof(uint32_t));
    }

    whole.end = reader->at;
    XXH128_hash_t content = pwr_skp_hash(&whole, PWR_SKP_SCOPE_PATH);
    const struct pwr_path *path = pwr_skp_find_shared(reader->importer, content);
    if (!path) {
        path = pwr_skp_own(reader->importer, build_path(&stored));
        pwr_skp_add_shared(reader->importer, content, path);
    }
    return path;
}

static void add_rect(struct pwr_path_builder *builder, struct pwr_rect rect)
{
    add_rrect(builder, &(struct pwr_rrect){.rect = rect}, 0, true);
}

/* A top, then bands: each a bottom, a count, that many left and right pairs, and a sentinel. */
static void add_region_runs(struct pwr_path_builder *builder, struct pwr_skp_reader *runs)
{
    int32_t top = (int32_t)pwr_skp_read_word(runs);
    while (!pwr_skp_failed(runs->importer)) {
        int32_t bottom = (int32_t)pwr_skp_read_word(runs);
        if (bottom == REGION_SENTINEL)
            return;
        for (uint32_t count = pwr_skp_read_count(runs, 8); count > 0; count--) {
            int32_t sides[2];
            pwr_skp_read(runs, sides, sizeof sides);
            add_rect(builder,
                     pwr_irect_to_rect((struct pwr_irect){sides[0], top, sides[1], bottom}));
        }
        pwr_skp_read_word(runs);
        top = bottom;
    }
}

const struct pwr_path *pwr_skp_read_region(struct pwr_skp_reader *reader)
{
    struct pwr_path_builder builder = {0};
    int32_t run_count = (int32_t)pwr_skp_read_word(reader);
    if (run_count == 0) {
        add_rect(&builder, pwr_skp_read_irect(reader));
    } else if (run_count > 0) {
        pwr_skp_take(reader, sizeof(struct pwr_irect) + 2 * sizeof(uint32_t)); /* and totals */
        struct pwr_skp_reader runs = pwr_skp_take(reader, run_count * sizeof(uint32_t));
        add_region_runs(&builder, &runs);
    }
    return pwr_skp_own(reader->importer, pwr_path_builder_finish(&builder, PWR_FILL_NONZERO));
}

const struct pwr_path *pwr_skp_read_quadrilateral(struct pwr_skp_reader *reader)
{
    struct pwr_path_builder builder = {0};
    pwr_path_move(&builder, pwr_skp_read_point(reader));
    for (int i = 1; i < 4; i++)
        pwr_path_line(&builder, pwr_skp_read_point(reader));
    pwr_path_close(&builder);
    return pwr_skp_own(reader->importer, pwr_path_builder_finish(&builder, PWR_FILL_NONZERO));
}
