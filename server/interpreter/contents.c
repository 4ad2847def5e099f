#include "server/interpreter/contents.h"

static bool check_count(const char *noun, size_t kept, size_t added, size_t available,
                        uint64_t limit, struct pwr_error *error)
{
    if (kept > available)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "it keeps %zu %s, but had only %zu", kept, noun,
                        available);
    return kept + added <= limit ||
           pwr_fail(error, PWR_ERROR_LIMIT, "%zu %s are over the limit of %" G_GUINT64_FORMAT,
                    kept + added, noun, limit);
}

static bool check_text(const char *text, struct pwr_error *error)
{
    return g_utf8_validate(text, -1, NULL) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "its text is not UTF-8");
}

static bool read_page(struct pwr_page *page, const Pwr__Page *wire, const struct pwr_limits *limits,
                      struct pwr_error *error)
{
    *page = (struct pwr_page){wire->x, wire->y, wire->width, wire->height, wire->label};
    if (!(page->x >= 0 && page->y >= 0 && page->width > 0 && page->height > 0))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "%g by %g at %g, %g is no part of a scene",
                        page->width, page->height, page->x, page->y);
    if (MAX(page->x + page->width, page->y + page->height) > (double)limits->scene_extent)
        return pwr_fail(error, PWR_ERROR_LIMIT, "it reaches past the limit of %" G_GUINT64_FORMAT,
                        limits->scene_extent);
    return check_text(page->label, error);
}

static bool read_pages(struct pwr_page *pages, const Pwr__Contents *wire,
                       const struct pwr_limits *limits, struct pwr_error *error)
{
    for (size_t i = 0, at = wire->kept_pages; i < wire->n_pages; i++, at++)
        if (!read_page(&pages[at], wire->pages[i], limits, error))
            return pwr_error_prefix(error, "page %zu", at + 1);
    return true;
}

static bool read_item(struct pwr_outline_item *item, const Pwr__OutlineItem *wire,
                      uint32_t max_depth, struct pwr_error *error)
{
    *item = (struct pwr_outline_item){wire->title, wire->link, wire->depth};
    if (item->depth > max_depth)
        return pwr_fail(error, PWR_ERROR_MALFORMED, "its depth of %u has no parent", item->depth);
    return check_text(item->title, error) && check_text(item->link, error);
}

static bool read_items(struct pwr_outline_item *items, const Pwr__Contents *wire,
                       struct pwr_error *error)
{
    for (size_t i = 0, at = wire->kept_items; i < wire->n_items; i++, at++)
        if (!read_item(&items[at], wire->items[i], at ? items[at - 1].depth + 1 : 0, error))
            return pwr_error_prefix(error, "outline item %zu", at + 1);
    return true;
}

static bool check_text_bytes(const struct pwr_contents_params *params, uint64_t limit,
                             struct pwr_error *error)
{
    size_t bytes = 0;
    for (size_t i = 0; i < params->page_count; i++)
        bytes += strlen(params->pages[i].label);
    for (size_t i = 0; i < params->item_count; i++)
        bytes += strlen(params->items[i].title) + strlen(params->items[i].link);
    return bytes <= limit || pwr_fail(error, PWR_ERROR_LIMIT,
                                      "%zu bytes of text in pages and the outline are over the "
                                      "limit of %" G_GUINT64_FORMAT,
                                      bytes, limit);
}

const struct pwr_contents *pwr_contents_of_commit(const struct pwr_resource_table *resources,
                                                  const Pwr__Contents *wire,
                                                  const struct pwr_contents *before,
                                                  struct pwr_error *error)
{
    static const struct pwr_contents none;
    const struct pwr_contents *old = before ? before : &none;
    const struct pwr_limits *limits = resources->limits;
    if (!check_count("pages", wire->kept_pages, wire->n_pages, old->page_count, limits->pages,
                     error) ||
        !check_count("outline items", wire->kept_items, wire->n_items, old->item_count,
                     limits->outline_items, error))
        return NULL;
    if (before && wire->n_pages + wire->n_items == 0 && wire->kept_pages == old->page_count &&
        wire->kept_items == old->item_count)
        return pwr_retain(before);

    size_t page_count = wire->kept_pages + wire->n_pages;
    size_t item_count = wire->kept_items + wire->n_items;
    struct pwr_page *pages = g_new0(struct pwr_page, page_count + 1);
    struct pwr_outline_item *items = g_new0(struct pwr_outline_item, item_count + 1);
    for (size_t i = 0; i < wire->kept_pages; i++)
        pages[i] = old->pages[i];
    for (size_t i = 0; i < wire->kept_items; i++)
        items[i] = old->items[i];

    struct pwr_contents_params params = {page_count, item_count, pages, items};
    bool is_valid = read_pages(pages, wire, limits, error) && read_items(items, wire, error) &&
                    check_text_bytes(&params, limits->contents_bytes, error);
    const struct pwr_contents *contents =
        is_valid ? pwr_contents_create(&params, resources->budget, error) : NULL;
    g_free(items);
    g_free(pages);
    return contents;
}
