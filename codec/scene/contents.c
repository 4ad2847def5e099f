#include "codec/scene/contents.h"

#include <xxhash.h>

static size_t string_bytes(const char *string)
{
    return (string ? strlen(string) : 0) + 1;
}

static size_t measure(const struct pwr_contents_params *params)
{
    size_t bytes = params->page_count * (sizeof *params->pages + sizeof(uint64_t)) +
                   params->item_count * (sizeof *params->items + sizeof(uint64_t));
    for (size_t i = 0; i < params->page_count; i++)
        bytes += string_bytes(params->pages[i].label);
    for (size_t i = 0; i < params->item_count; i++)
        bytes += string_bytes(params->items[i].title) + string_bytes(params->items[i].link);
    return bytes;
}

/* Copies it to `*next`, advances that, and adds the string to `*digest`. */
static const char *add_string(char **next, const char *string, uint64_t *digest)
{
    char *copy = *next;
    *next = g_stpcpy(copy, string ? string : "") + 1;
    *digest = XXH3_64bits_withSeed(copy, *next - copy, *digest);
    return copy;
}

static void copy_entries(struct pwr_contents *contents, const struct pwr_contents_params *params,
                         char *strings)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < params->page_count; i++) {
        struct pwr_page page = params->pages[i];
        double rect[] = {page.x, page.y, page.width, page.height};
        digest = XXH3_64bits_withSeed(rect, sizeof rect, digest);
        page.label = add_string(&strings, page.label, &digest);
        contents->pages[i] = page;
        contents->page_digests[i] = digest;
    }
    digest = 0;
    for (size_t i = 0; i < params->item_count; i++) {
        struct pwr_outline_item item = params->items[i];
        digest = XXH3_64bits_withSeed(&item.depth, sizeof item.depth, digest);
        item.title = add_string(&strings, item.title, &digest);
        item.link = add_string(&strings, item.link, &digest);
        contents->items[i] = item;
        contents->item_digests[i] = digest;
    }
}

static void finish_contents(void *object)
{
    struct pwr_contents *contents = object;
    g_free(contents->pages);
}

struct pwr_contents *pwr_contents_create(const struct pwr_contents_params *params,
                                         struct pwr_budget *budget, struct pwr_error *error)
{
    struct pwr_contents *contents = pwr_object_create(sizeof *contents, finish_contents);
    size_t bytes = measure(params);
    if (!pwr_object_charge(contents, budget, sizeof *contents + bytes, error)) {
        pwr_release(contents);
        return NULL;
    }
    /* One block holds the four arrays, and then the strings. */
    contents->page_count = params->page_count;
    contents->item_count = params->item_count;
    contents->pages = g_malloc(MAX(bytes, 1));
    contents->items = (void *)(contents->pages + params->page_count);
    contents->page_digests = (void *)(contents->items + params->item_count);
    contents->item_digests = contents->page_digests + params->page_count;
    copy_entries(contents, params, (char *)(contents->item_digests + params->item_count));
    return contents;
}

struct pwr_contents_mark pwr_contents_mark(const uint64_t *digests, size_t count)
{
    return (struct pwr_contents_mark){count, count ? digests[count - 1] : 0};
}

size_t pwr_contents_count_kept(const uint64_t *digests, size_t count, struct pwr_contents_mark sent)
{
    bool continues =
        sent.count <= count && pwr_contents_mark(digests, sent.count).digest == sent.digest;
    return continues ? sent.count : 0;
}

Pwr__OutlineItem **pwr_contents_describe_items(const struct pwr_contents *contents, size_t start)
{
    size_t count = contents->item_count - start;
    Pwr__OutlineItem **list = g_malloc_n(count, sizeof(void *) + sizeof(Pwr__OutlineItem));
    for (size_t i = 0; i < count; i++) {
        const struct pwr_outline_item *item = &contents->items[start + i];
        list[i] = (Pwr__OutlineItem *)(list + count) + i;
        *list[i] = (Pwr__OutlineItem)PWR_MESSAGE(outline_item, .title = (char *)item->title,
                                                 .link = (char *)item->link, .depth = item->depth);
    }
    return list;
}
