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
    for (size_t i = 0; i < wire->n_pages; i++) {
        const Pwr__Page *page = wire->pages[i];
        pages[wire->kept_pages + i] =
            (struct pwr_page){page->x, page->y, page->width, page->height, page->label};
    }
    for (size_t i = 0; i < wire->kept_items; i++)
        items[i] = old->items[i];
    for (size_t i = 0; i < wire->n_items; i++) {
        const Pwr__OutlineItem *item = wire->items[i];
        items[wire->kept_items + i] =
            (struct pwr_outline_item){item->title, item->link, item->depth};
    }

    struct pwr_contents_params params = {page_count, item_count, pages, items};
    const struct pwr_contents *contents =
        pwr_contents_check(&params, limits, error)
            ? pwr_contents_create(&params, resources->budget, error)
            : NULL;
    g_free(items);
    g_free(pages);
    return contents;
}
