#include "server/text/search.h"

#include "codec/scene/contents.h"
#include "server/text/model/fold.h"

/* Matches that are described together have at most so many rects, give or take the last one's. */
#define MAX_RECTS 8192

#define ZOOM_MARGIN 1.25

/* Bytes of the index's folded text. */
struct range {
    uint32_t start, end;
};

struct search {
    struct pwr_text_query *query;
    const struct pwr_text_index *index;
    const struct pwr_scene *scene;
    struct pwr_text_work *work;
    const char *words; /* folded */
    GArray *wanted;    /* of struct range */
};

static bool is_gap(char byte)
{
    return byte == ' ' || byte == '\n';
}

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (uint8_t)byte >= 0x80;
}

/* True for a character of a script whose lines can end in the middle of a word. */
static bool has_no_word_gaps(const char *character)
{
    if ((uint8_t)*character < 0xe0)
        return false;
    GUnicodeBreakType type = g_unichar_break_type(g_utf8_get_char(character));
    return type == G_UNICODE_BREAK_COMPLEX_CONTEXT || g_unichar_iswide(g_utf8_get_char(character));
}

/* Steps over what the text may have before `word`, which is not the first byte of the words. */
static const char *skip_break(const char *text, const char *word)
{
    /* A soft hyphen may be followed by the hyphen that is drawn for it. */
    size_t hyphens = text[0] == '-' ? 1 + (text[1] == '-') : 0;
    if (hyphens > 0 && text[hyphens] == '\n')
        return text + hyphens + 1;
    if (text[0] == '-')
        return text + (is_letter(word[-1]) && is_letter(*word));
    if (text[0] == '\n' && (word[-1] == '-' || word[-1] == '/'))
        return text + 1;
    return text +
           (is_gap(*text) && (has_no_word_gaps(word) || has_no_word_gaps(g_utf8_prev_char(word))));
}

/* The first byte matches already. Returns whether all do, and sets `*end` to where it stopped. */
static bool matches_at(const char *text, const char *words, const char **end)
{
    const char *word = words + 1;
    for (text++; *word; word++) {
        if (*word == ' ' && is_gap(*text)) {
            while (is_gap(*text))
                text++;
            continue;
        }
        if (*text != *word)
            text = skip_break(text, word);
        if (*text != *word)
            break;
        text++;
    }
    *end = text;
    return !*word;
}

/* Finds the next match from the end of `*match`. */
static bool find_next(const struct search *search, struct range *match)
{
    const char *text = search->index->folded;
    const char *limit = text + search->index->folded_size;
    for (const char *at = text + match->end, *end; (at = memchr(at, *search->words, limit - at));
         at++) {
        bool matched = matches_at(at, search->words, &end);
        if (!pwr_text_work_spend(search->work, 2 + end - at))
            return false;
        if (matched) {
            *match = (struct range){at - text, end - text};
            return true;
        }
    }
    return false;
}

static uint32_t folded_start(const struct pwr_text_cursor *cursor)
{
    return cursor->block->folded_offset + cursor->span->folded_offset;
}

/* Moves on to the next span if that starts before `end`. */
static bool advance_within(struct pwr_text_cursor *cursor, uint32_t end)
{
    struct pwr_text_cursor next = *cursor;
    if (!pwr_text_cursor_next(&next) || folded_start(&next) >= end)
        return false;
    *cursor = next;
    return true;
}

/* Moves on to the span that holds this byte. */
static void seek(struct pwr_text_cursor *cursor, uint32_t offset)
{
    while (advance_within(cursor, offset + 1))
        continue;
    g_assert(cursor->block && cursor->span);
}

struct extent {
    struct pwr_text_space space; /* with the zooms at which all of a match shows */
    double bottom;               /* its lowest edge, in the scene */
};

/*
 * `cursor` is at the match's first span. Returns false if the match is withheld, or runs from one
 * label into another.
 */
static bool measure(const struct search *search, struct pwr_text_cursor cursor, struct range match,
                    struct extent *extent)
{
    *extent = (struct extent){cursor.span->space, -INFINITY};
    const struct pwr_text_query *query = search->query;
    pwr_vector zoom = pwr_text_query_zooms(query, search->scene, 1);
    do {
        const struct pwr_text_span *span = cursor.span;
        if (!pwr_text_query_sees(query, search->scene, cursor.block) ||
            !pwr_text_span_is_legible(span, query->access.max_scale) ||
            !pwr_text_spaces_meet(&extent->space, &span->space))
            return false;
        extent->space.zooms = pwr_zooms_intersect(extent->space.zooms, span->space.zooms);
        extent->bottom = MAX(extent->bottom, pwr_text_span_in_scene(span, zoom).bottom);
    } while (advance_within(&cursor, match.end));
    return true;
}

/* `zoom` if it is in the range, or else one a little inside the nearer end. */
static double choose_zoom(const struct pwr_text_query *query, double zoom, struct pwr_zooms zooms)
{
    if (pwr_zooms_contain(zooms, zoom))
        return zoom;
    double max = zooms.max;
    if (query->access.max_scale > 0)
        max = MIN(max, query->access.max_scale);
    double margin = MIN(ZOOM_MARGIN, sqrt(max / zooms.min));
    return zoom < zooms.min ? zooms.min * margin : max / margin;
}

/* They are told in terms of the query's `zoom`. Returns the matrix for the match's rects. */
static struct pwr_matrix set_zooms(const struct search *search, const struct pwr_text_space *space,
                                   Pwr__SearchMatch *match)
{
    const struct pwr_text_query *query = search->query;
    double counted = pwr_text_query_zoom(query, search->scene, space);
    double chosen = choose_zoom(query, counted, space->zooms);
    double ratio = query->zoom / counted;
    match->zoom = chosen == counted ? query->zoom : chosen * ratio;
    match->min_zoom = space->zooms.min * ratio;
    match->max_zoom = isfinite(space->zooms.max) ? space->zooms.max * ratio : 0;
    return pwr_text_space_to_scene(space,
                                   pwr_text_query_zooms(query, search->scene, chosen / counted));
}

/* Counts the matches, and collects them from the first that is at `first` and below `top`. */
static void collect(struct search *search, uint32_t first, double top)
{
    Pwr__SearchResult *result = &search->query->search;
    uint32_t count = MIN(search->query->count, PWR_MAX_MATCHES);
    struct pwr_text_cursor cursor = {.index = search->index};
    const struct pwr_text_query *query = search->query;
    bool may_withhold = query->access.max_scale > 0 || search->index->follows_zoom ||
                        (query->choices && query->choices->hidden->len > 0);
    bool started = false;
    result->total = 0;
    result->first = first;
    for (struct range match = {0}; find_next(search, &match);) {
        struct extent extent = {.bottom = INFINITY};
        if (may_withhold || (!started && isfinite(top))) {
            seek(&cursor, match.start);
            if (!measure(search, cursor, match, &extent))
                continue;
        }
        if (!started && result->total >= first && extent.bottom > top) {
            started = true;
            result->first = result->total;
        }
        if (started && search->wanted->len < count)
            g_array_append_val(search->wanted, match);
        result->total++;
    }
    if (!started && isfinite(top))
        collect(search, 0, -INFINITY);
}

/* The characters of the cursor's span that the match touches, with any accents after them. */
static struct range characters_in(const struct pwr_text_cursor *cursor, struct range match)
{
    const char *text = pwr_text_span_at(cursor->block->chunk, cursor->span, 0);
    uint32_t offset = folded_start(cursor);
    struct range found = {0};
    for (; found.end < cursor->span->length; found.end++, text = g_utf8_next_char(text)) {
        char folded[PWR_MAX_FOLDED_BYTES];
        size_t size = pwr_fold_character(g_utf8_get_char(text), folded);
        if (offset >= match.end && size > 0)
            break;
        offset += size;
        found.start += offset <= match.start;
    }
    return found;
}

static size_t find_page(const struct pwr_contents *contents, const Pwr__SceneRect *rect)
{
    double x = rect->x + rect->width / 2;
    double y = rect->y + rect->height / 2;
    for (size_t i = 0; contents && i < contents->page_count; i++) {
        const struct pwr_page *page = &contents->pages[i];
        if (y >= page->y && y <= page->y + page->height && x >= page->x &&
            x <= page->x + page->width)
            return i + 1;
    }
    return 0;
}

/* `cursor` is at the match's first span. Appends what the scene says there to `text`. */
static Pwr__SearchMatch *describe(const struct search *search, struct pwr_text_cursor cursor,
                                  struct range range, const struct pwr_text_space *space,
                                  GString *text)
{
    struct pwr_text_query *query = search->query;
    Pwr__SearchMatch match =
        PWR_MESSAGE(search_match, .layer_id = cursor.block->layer_id, .pinned = space->is_pinned);
    struct pwr_matrix to_scene = set_zooms(search, space, &match);
    g_autoptr(GPtrArray) rects = g_ptr_array_new();
    struct pwr_box line = {0};
    bool starts_line = true;
    do {
        const struct pwr_text_chunk *chunk = cursor.block->chunk;
        const struct pwr_text_span *span = cursor.span;
        struct range part = characters_in(&cursor, range);
        if (part.start >= part.end)
            continue;
        struct pwr_box box = pwr_text_span_box(chunk, span, part.start, part.end);
        if (text->len == 0)
            match.start = cursor.block->start + span->start + part.start;
        else if (starts_line)
            g_string_append_c(text, '\n');
        match.end = cursor.block->start + span->start + part.end;
        const char *start = pwr_text_span_at(chunk, span, part.start);
        g_string_append_len(text, start, pwr_text_span_at(chunk, span, part.end) - start);

        if (rects->len > 0 && !starts_line &&
            pwr_box_touches(pwr_box_outset(line, span->height, 0), box)) {
            box = pwr_box_include(pwr_box_include(box, pwr_box_low(line)), pwr_box_high(line));
            g_ptr_array_set_size(rects, (int)rects->len - 1);
        }
        line = box;
        g_ptr_array_add(rects, pwr_text_query_rect(query, pwr_box_map(&to_scene, line)));
        starts_line = span->ends_line;
    } while (advance_within(&cursor, range.end));
    match.n_rects = rects->len;
    match.rects = pwr_text_query_copy(query, rects->pdata, rects->len * sizeof(void *));
    return pwr_text_query_copy(query, &match, sizeof match);
}

static void describe_all(const struct search *search)
{
    const struct pwr_scene *scene = search->scene;
    struct pwr_text_query *query = search->query;
    Pwr__SearchResult *result = &query->search;
    guint count = search->wanted->len;
    result->matches = pwr_text_query_allocate(query, count * sizeof(void *));
    query->details = pwr_text_query_allocate(query, count * sizeof *query->details);
    struct pwr_text_cursor cursor = {.index = search->index};
    g_autoptr(GString) text = g_string_new(NULL);
    size_t pages = scene->contents ? scene->contents->page_count : 0;
    for (guint i = 0, rects = 0;
         i < count && rects < MAX_RECTS && pwr_text_work_spend(search->work, 500 + pages); i++) {
        struct range range = g_array_index(search->wanted, struct range, i);
        seek(&cursor, range.start);
        struct extent extent;
        measure(search, cursor, range, &extent);
        Pwr__SearchMatch *match =
            describe(search, cursor, range, &extent.space, g_string_truncate(text, 0));
        result->matches[result->n_matches++] = match;
        rects += match->n_rects;
        if (query->describes)
            query->details[i] = (struct pwr_match_details){
                pwr_text_query_string(query, text->str, text->len),
                pwr_text_space_follows_zoom(&extent.space),
                match->n_rects ? find_page(scene->contents, match->rects[0]) : 0};
    }
}

void pwr_text_search(struct pwr_text_query *query, const struct pwr_text_index *index,
                     const struct pwr_scene *scene, struct pwr_text_work *work)
{
    g_autofree char *words = pwr_fold_query(query->words);
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(struct range));
    struct search search = {query, index, scene, work, words, wanted};
    if (!*words)
        return;
    collect(&search, query->has_area ? 0 : query->first,
            query->has_area ? query->area.top : -INFINITY);
    describe_all(&search);
}
