#include "server/text/excerpt.h"

#include "codec/paint/notes/find.h"
#include <xxhash.h>

#include "server/text/extraction/place.h"
#include "server/text/kept.h"

enum {
    MAX_AREA_CHARACTERS = 1 << 15,
    MAX_AREA_LINKS = 2048,
    MAX_AREA_LINK_BYTES = 1 << 18,
    MAX_LINK_STEPS = 1 << 18,
    MAX_COPY_CHARACTERS = 1 << 18,
};

static Pwr__TextSpan *describe_span(struct pwr_text_query *query,
                                    const struct pwr_text_block *block,
                                    const struct pwr_text_span *span, pwr_vector zoom)
{
    const char *text = pwr_text_span_at(block->chunk, span, 0);
    const char *end = pwr_text_span_at(block->chunk, span, span->length);
    const uint16_t *ends = block->chunk->ends.items + span->start;
    uint32_t *widths = pwr_text_query_allocate(query, span->length * sizeof *widths);
    for (uint32_t i = 0; i < span->length; i++)
        widths[i] = ends[i] - (i > 0 ? ends[i - 1] : 0);
    struct pwr_matrix to_scene = pwr_text_space_to_scene(&span->space, zoom);
    pwr_vector corner = pwr_vector_map(&to_scene, span->corner);
    Pwr__TextSpan message = PWR_MESSAGE(
        text_span, .start = block->start + span->start,
        .text = pwr_text_query_string(query, text, end - text), .x = corner[X], .y = corner[Y],
        .angle = (float)atan2(span->direction[Y], span->direction[X]),
        .height = (float)(span->height * to_scene.a), .n_widths = span->length, .widths = widths,
        .right_to_left = span->right_to_left, .ends_line = span->ends_line,
        .layer_id = block->layer_id, .pinned = span->space.is_pinned);
    return pwr_text_query_copy(query, &message, sizeof message);
}

/* A fixed layer is in view wherever the window is. */
static bool is_in_area(const struct pwr_text_query *query, bool fixed, struct pwr_box bounds)
{
    return fixed || pwr_box_touches(bounds, query->area);
}

static void add_spans(struct pwr_text_query *query, const struct pwr_text_index *index,
                      const struct pwr_scene *scene, struct pwr_text_work *work)
{
    g_autoptr(GPtrArray) spans = g_ptr_array_new();
    uint32_t characters = 0;
    pwr_vector zoom = pwr_text_query_zooms(query, scene, 1);
    for (uint32_t i = 0; i < index->blocks.count && !query->text.truncated; i++) {
        const struct pwr_text_block *block = &index->blocks.items[i];
        const struct pwr_text_chunk *chunk = block->chunk;
        pwr_vector reach = (double)chunk->outset / zoom;
        if (!pwr_text_query_sees(query, scene, block) ||
            !is_in_area(query, block->fixed,
                        pwr_box_outset(pwr_box_of(chunk->bounds), reach[X], reach[Y])))
            continue;
        for (uint32_t j = 0; j < chunk->spans.count && pwr_text_work_spend(work, 1); j++) {
            const struct pwr_text_span *span = &chunk->spans.items[j];
            if (!pwr_zooms_contain(span->space.zooms,
                                   pwr_text_query_zoom(query, scene, &span->space)) ||
                !is_in_area(query, block->fixed, pwr_text_span_in_scene(span, zoom)) ||
                !pwr_text_span_is_legible(span, query->access.max_scale))
                continue;
            characters += span->length;
            query->text.truncated = characters > MAX_AREA_CHARACTERS;
            if (query->text.truncated)
                break;
            g_ptr_array_add(spans, describe_span(query, block, span, zoom));
        }
    }
    query->text.n_spans = spans->len;
    query->text.spans = pwr_text_query_copy(query, spans->pdata, spans->len * sizeof(void *));
}

struct link_search {
    struct pwr_text_query *query;
    GPtrArray *links;
    size_t bytes;
    int64_t steps;
};

static void add_link(struct link_search *search, const struct pwr_layer *layer, const char *link,
                     struct pwr_box box)
{
    struct pwr_text_query *query = search->query;
    search->bytes += strlen(link);
    if (search->links->len == MAX_AREA_LINKS || search->bytes > MAX_AREA_LINK_BYTES) {
        search->steps = 0;
        return;
    }
    Pwr__TextLink message =
        PWR_MESSAGE(text_link, pwr_text_query_rect(query, box),
                    pwr_text_query_string(query, link, strlen(link)), layer->id);
    g_ptr_array_add(search->links, pwr_text_query_copy(query, &message, sizeof message));
}

static void add_layer_links(struct link_search *search, const struct pwr_layer *layer)
{
    struct pwr_matrix matrix = pwr_layer_to_scene(layer);
    struct pwr_matrix inverse;
    if (!pwr_text_layer_is_read(layer) || !pwr_layer_is_shown(layer, search->query->choices) ||
        !pwr_matrix_invert(&matrix, &inverse))
        return;
    struct pwr_box box = pwr_box_map(&inverse, search->query->area);
    struct pwr_rect area = {(float)box.left, (float)box.top, (float)box.right, (float)box.bottom};
    area = layer->fixed ? layer->clip : pwr_rect_intersect(area, layer->clip);
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(struct pwr_found_note));
    struct pwr_note_search found = {area, notes, search->steps, search->query->zoom};
    for (size_t i = layer->record_count; i-- > 0 && found.steps > 0 && !pwr_rect_is_empty(area);)
        pwr_record_find_notes(layer->records[i], &found);
    search->steps = found.steps;
    for (guint i = notes->len; i-- > 0;) {
        const struct pwr_found_note *link = &g_array_index(notes, struct pwr_found_note, i);
        struct pwr_rect rect = pwr_rect_intersect(link->bounds, layer->clip);
        if (link->note.kind == PWR_NOTE_LINK && !pwr_rect_is_empty(rect))
            add_link(search, layer, link->note.text, pwr_box_map(&matrix, pwr_box_of(rect)));
    }
}

static void add_links(struct pwr_text_query *query, const struct pwr_scene *scene)
{
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    struct link_search search = {query, links, .steps = MAX_LINK_STEPS};
    for (size_t i = 0; i < scene->layer_count && search.steps > 0; i++)
        add_layer_links(&search, &scene->layers[i]);
    query->text.truncated |= search.steps <= 0;
    query->text.n_links = links->len;
    query->text.links = pwr_text_query_copy(query, links->pdata, links->len * sizeof(void *));
}

static void describe_area(struct pwr_text_query *query, const struct pwr_text_index *index,
                          const struct pwr_scene *scene, struct pwr_text_work *work)
{
    if (index)
        add_spans(query, index, scene, work);
    add_links(query, scene);

    Pwr__TextResult content = query->text;
    content.id = 0;
    g_autoptr(GBytes) packed = pwr_message_pack(&content.base);
    query->text.digest =
        MAX(1, (uint32_t)XXH3_64bits(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed)));
}

/* Finding the held answer again spares the server from remembering what each viewer was sent. */
static void leave_out_held(struct pwr_text_query *query, const struct pwr_text_index *index,
                           const struct pwr_scene *scene, struct pwr_text_work *work)
{
    Pwr__TextResult answer = query->text;
    struct pwr_box area = query->area;
    query->text = (Pwr__TextResult)PWR__TEXT_RESULT__INIT;
    query->area = query->held_area;
    describe_area(query, index, scene, work);
    Pwr__TextResult held = query->text;
    query->text = answer;
    query->area = area;
    if (held.digest == query->digest)
        pwr_text_leave_out_held(query, &held);
}

void pwr_text_in_area(struct pwr_text_query *query, const struct pwr_text_index *index,
                      const struct pwr_scene *scene, struct pwr_text_work *work)
{
    describe_area(query, index, scene, work);
    Pwr__TextResult *result = &query->text;
    result->length = index ? index->length : 0;
    result->unchanged = result->digest == query->digest;
    if (result->unchanged)
        result->n_spans = result->n_links = 0;
    else if (query->has_held_area)
        leave_out_held(query, index, scene, work);
}

void pwr_text_between(struct pwr_text_query *query, const struct pwr_text_index *index,
                      const struct pwr_scene *scene, struct pwr_text_work *work)
{
    uint32_t wanted_end = MIN(query->end, index->length);
    uint32_t start = MIN(query->start, wanted_end);
    uint32_t end = MIN(wanted_end, start + MAX_COPY_CHARACTERS);
    g_autoptr(GString) text = g_string_new(NULL);
    struct pwr_text_cursor cursor = {.index = index};
    while (pwr_text_cursor_next(&cursor) && pwr_text_work_spend(work, 2)) {
        const struct pwr_text_span *span = cursor.span;
        uint32_t position = cursor.block->start + span->start;
        uint32_t length = span->length + span->ends_line;
        if (position >= end)
            break;
        if (position + length <= start || !pwr_text_query_sees(query, scene, cursor.block) ||
            !pwr_text_span_is_legible(span, query->access.max_scale))
            continue;
        const struct pwr_text_chunk *chunk = cursor.block->chunk;
        const char *from = pwr_text_span_at(chunk, span, MAX(start, position) - position);
        const char *to = pwr_text_span_at(chunk, span, MIN(end - position, length));
        g_string_append_len(text, from, to - from);
    }
    query->copy.text = pwr_text_query_string(query, text->str, text->len);
    query->copy.end = end;
    query->copy.more = end < wanted_end;
}
