/* The calls that describe the scene as a whole, for the next commit. */
#include "client/session/session.h"
#include "codec/axes/wire.h"
#include "codec/scene/contents.h"

G_STATIC_ASSERT((int)PAINTWIRE_AXIS_TIME == PWR_AXIS_TIME);
G_STATIC_ASSERT((int)PAINTWIRE_ZOOM_Y == PWR_ZOOM_Y);

#define REQUIRE(session, condition, ...)                                                           \
    if (!(condition))                                                                              \
    return pwr_report_misuse(&(session)->host.error, __func__, __VA_ARGS__)

void paintwire_clear_error(paintwire_session *session)
{
    if (session)
        session->host.error = (struct pwr_error){0};
}

paintwire_status paintwire_set_size(paintwire_session *session, double width, double height)
{
    PWR_REQUIRE_HANDLE(session);
    REQUIRE(session, pwr_drawing_host_allows_size(&session->host, width, height), PWR_BAD_SIZE,
            width, height, session->host.limits.scene_extent);
    session->fields.width = width;
    session->fields.height = height;
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_background(paintwire_session *session, uint32_t color)
{
    PWR_REQUIRE_HANDLE(session);
    session->fields.background = pwr_color_from_hex(color);
    return PAINTWIRE_OK;
}

static struct pwr_contents_params contents_of(const paintwire_session *session)
{
    const struct pwr_contents *now = session->fields.contents;
    return now ? (struct pwr_contents_params){now->page_count, now->item_count, now->pages,
                                              now->items}
               : (struct pwr_contents_params){0};
}

static paintwire_status set_contents(paintwire_session *session, const char *call,
                                     const struct pwr_contents_params *params)
{
    struct pwr_error error = {0};
    if (!pwr_contents_check(params, &session->host.limits, &error))
        return pwr_report_misuse(&session->host.error, call, "%s", error.message);
    const struct pwr_contents *before = session->fields.contents;
    session->fields.contents =
        params->page_count || params->item_count ? pwr_contents_create(params, NULL, &error) : NULL;
    pwr_release(before);
    return PAINTWIRE_OK;
}

paintwire_status paintwire_set_pages(paintwire_session *session, const paintwire_page *pages,
                                     size_t count)
{
    PWR_REQUIRE_HANDLE(session);
    REQUIRE(session, pages || !count, "the pages are NULL");
    REQUIRE(session, count <= session->host.limits.pages,
            "%zu pages are over the limit of %" G_GUINT64_FORMAT, count,
            session->host.limits.pages);
    g_autofree struct pwr_page *copies = g_new(struct pwr_page, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = (struct pwr_page){pages[i].x, pages[i].y, pages[i].width, pages[i].height,
                                      pages[i].label};
    struct pwr_contents_params params = contents_of(session);
    params.pages = copies;
    params.page_count = count;
    return set_contents(session, __func__, &params);
}

paintwire_status paintwire_set_outline(paintwire_session *session,
                                       const paintwire_outline_entry *entries, size_t count)
{
    PWR_REQUIRE_HANDLE(session);
    REQUIRE(session, entries || !count, "the entries are NULL");
    REQUIRE(session, count <= session->host.limits.outline_items,
            "%zu entries are over the limit of %" G_GUINT64_FORMAT, count,
            session->host.limits.outline_items);
    g_autofree struct pwr_outline_item *items = g_new(struct pwr_outline_item, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct pwr_outline_item){entries[i].title, entries[i].link, entries[i].depth};
    struct pwr_contents_params params = contents_of(session);
    params.items = items;
    params.item_count = count;
    return set_contents(session, __func__, &params);
}

/* For g_free. A name that is NULL counts as empty. */
static char *join_categories(const paintwire_axis *axis)
{
    GString *joined = g_string_new(NULL);
    size_t count = axis && axis->categories ? axis->category_count : 0;
    for (size_t i = 0; i < count && joined->len < PWR_AXIS_CATEGORIES_SIZE; i++) {
        size_t start = joined->len;
        g_string_append(joined, axis->categories[i] ? axis->categories[i] : "");
        g_strdelimit(joined->str + start, "\n", ' ');
        g_string_append_c(joined, '\n');
    }
    return g_string_free(joined, false);
}

static Pwr__Axis *describe_axis(const paintwire_axis *axis, const char *categories, Pwr__Axis *wire)
{
    if (!axis)
        return NULL;
    *wire = (Pwr__Axis)PWR_MESSAGE(
        axis, .start = axis->start, .end = axis->end, .type = (Pwr__Axis__Type)axis->type,
        .label = (char *)(axis->label ? axis->label : ""), .categories = (char *)categories);
    return wire;
}

/* Through their message, so that the server's own reader checks them. */
static bool import_axes(const paintwire_axes *given, struct pwr_axes *axes, struct pwr_error *error)
{
    Pwr__Axis x;
    Pwr__Axis y;
    Pwr__Axes__Frame frame;
    g_autofree char *x_names = join_categories(given->x);
    g_autofree char *y_names = join_categories(given->y);
    struct pwr_axes_box box = {given->frame.x, given->frame.y, given->frame.width,
                               given->frame.height};
    Pwr__Axes wire = PWR_MESSAGE(
        axes, .x = describe_axis(given->x, x_names, &x), .y = describe_axis(given->y, y_names, &y),
        .zoom = (Pwr__Axes__Zoom)given->zoom, .frame = pwr_axes_describe_frame(box, &frame));
    return pwr_axes_read(axes, &wire, error);
}

paintwire_status paintwire_set_axes(paintwire_session *session, const paintwire_axes *axes)
{
    PWR_REQUIRE_HANDLE(session);
    struct pwr_error error = {0};
    struct pwr_axes imported = {0};
    REQUIRE(session, !axes || import_axes(axes, &imported, &error), "%s", error.message);
    session->axes = imported;
    return PAINTWIRE_OK;
}
