#include "client/canvas/regions.h"

#include "client/canvas/arrays.h"
#include "client/canvas/path.h"

#define REQUIRE_NOTES(canvas, link, tooltip)                                                       \
    PWR_DRAWING_REQUIRE(canvas, is_valid_note(canvas, link) && is_valid_note(canvas, tooltip),     \
                        "a link or a tooltip must be UTF-8 of at most %" G_GUINT64_FORMAT          \
                        " bytes",                                                                  \
                        (canvas)->host->limits.note_bytes)

static bool is_valid_note(const paintwire_canvas *canvas, const char *text)
{
    return !text ||
           (strlen(text) <= canvas->host->limits.note_bytes && g_utf8_validate(text, -1, NULL));
}

static void write_note(paintwire_canvas *canvas, struct pwr_rect rect, enum pwr_note_kind kind,
                       const char *text)
{
    if (text && *text)
        pwr_display_list_write(
            pwr_drawing_sync(canvas),
            &(struct pwr_op){.type = PWR_OP_ANNOTATE,
                             .note = {.kind = kind, .rect = rect, .text = text}});
}

paintwire_status paintwire_annotate(paintwire_canvas *canvas, double x, double y, double width,
                                    double height, const char *link, const char *tooltip,
                                    uint32_t id)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_NOTES(canvas, link, tooltip);
    struct pwr_rect rect;
    if (!pwr_rect_from_size(x, y, width, height, &rect))
        return PAINTWIRE_OK;
    rect = pwr_rect_sorted(rect);
    write_note(canvas, rect, PWR_NOTE_LINK, link);
    write_note(canvas, rect, PWR_NOTE_TOOLTIP, tooltip);
    if (id)
        pwr_display_list_write(
            pwr_drawing_sync(canvas),
            &(struct pwr_op){.type = PWR_OP_CUSTOM_DATA, .note = {.rect = rect, .id = id}});
    return PAINTWIRE_OK;
}

paintwire_status paintwire_annotate_path(paintwire_canvas *canvas, const paintwire_path *path,
                                         const char *link, const char *tooltip, uint32_t id)
{
    PWR_REQUIRE_HANDLE(canvas);
    REQUIRE_NOTES(canvas, link, tooltip);
    struct pwr_path borrowed = {.outline = path ? path->nonzero->outline
                                                : pwr_drawing_current_outline(canvas)};
    borrowed.outline.fill_rule = canvas->state.fill_rule;
    paintwire_status status = pwr_drawing_check_length(canvas, __func__, &borrowed);
    if (status == PAINTWIRE_OK && borrowed.outline.verb_count > 0)
        pwr_display_list_write(pwr_drawing_sync(canvas),
                               &(struct pwr_op){.type = PWR_OP_ANNOTATE_PATH,
                                                .region = {&borrowed, id, link, tooltip}});
    return status;
}

static bool check_ids(const paintwire_array *ids, struct pwr_error *error)
{
    for (size_t first = 0; first < ids->count; first += PWR_ARRAY_BLOCK) {
        double block[PWR_ARRAY_BLOCK];
        size_t count = MIN(ids->count - first, PWR_ARRAY_BLOCK);
        pwr_array_read_numbers(ids, first, count, block);
        for (size_t i = 0; i < count; i++)
            if (block[i] < 0 || block[i] > UINT32_MAX)
                return pwr_fail(error, PWR_ERROR_ARGUMENT,
                                "element %zu of ids is %.17g, but an id is from 0 to %u", first + i,
                                block[i], UINT32_MAX);
    }
    return true;
}

static bool check_tooltips(const paintwire_canvas *canvas, const char *const *tooltips,
                           size_t count, struct pwr_error *error)
{
    const struct pwr_limits *limits = &canvas->host->limits;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_valid_note(canvas, tooltips[i]))
            return pwr_fail(error, PWR_ERROR_ARGUMENT,
                            "tooltip %zu must be UTF-8 of at most %" G_GUINT64_FORMAT " bytes", i,
                            limits->note_bytes);
        bytes += tooltips[i] ? strlen(tooltips[i]) + 1 : 0;
    }
    return bytes <= limits->payload_bytes / 2 ||
           pwr_fail(error, PWR_ERROR_LIMIT,
                    "%" G_GUINT64_FORMAT " bytes of tooltips are too many for one call", bytes);
}

bool pwr_regions_check(const paintwire_canvas *canvas, const paintwire_array *ids,
                       const char *const *tooltips, size_t count, struct pwr_error *error)
{
    return pwr_array_check_optional(ids, "ids", PWR_ARRAY_NUMBERS, count, error) &&
           check_ids(ids, error) && (!tooltips || check_tooltips(canvas, tooltips, count, error));
}
