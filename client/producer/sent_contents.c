#include "client/producer/sent_contents.h"

static void *own(GPtrArray *memory, void *block)
{
    g_ptr_array_add(memory, block);
    return block;
}

static void describe_pages(Pwr__Contents *wire, const struct pwr_contents *contents,
                           GPtrArray *memory)
{
    wire->n_pages = contents->page_count - wire->kept_pages;
    wire->pages = own(memory, g_new(Pwr__Page *, wire->n_pages));
    Pwr__Page *messages = own(memory, g_new(Pwr__Page, wire->n_pages));
    for (size_t i = 0; i < wire->n_pages; i++) {
        const struct pwr_page *page = &contents->pages[wire->kept_pages + i];
        messages[i] = (Pwr__Page)PWR_MESSAGE(page, .x = page->x, .y = page->y, .width = page->width,
                                             .height = page->height, .label = (char *)page->label);
        wire->pages[i] = &messages[i];
    }
}

Pwr__Contents *pwr_sent_contents_replace(struct pwr_sent_contents *sent,
                                         const struct pwr_contents *contents, GPtrArray *memory)
{
    struct pwr_sent_contents before = *sent;
    *sent = (struct pwr_sent_contents){0};
    if (!contents)
        return NULL;
    sent->pages = pwr_contents_mark(contents->page_digests, contents->page_count);
    sent->items = pwr_contents_mark(contents->item_digests, contents->item_count);

    Pwr__Contents *wire = own(memory, g_new(Pwr__Contents, 1));
    pwr__contents__init(wire);
    wire->kept_pages =
        pwr_contents_count_kept(contents->page_digests, contents->page_count, before.pages);
    wire->kept_items =
        pwr_contents_count_kept(contents->item_digests, contents->item_count, before.items);
    describe_pages(wire, contents, memory);
    wire->n_items = contents->item_count - wire->kept_items;
    wire->items = own(memory, pwr_contents_describe_items(contents, wire->kept_items));
    return wire;
}
