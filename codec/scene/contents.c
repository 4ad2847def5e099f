#include "codec/scene/contents.h"

#include <xxhash.h>

/* Adds the size of `text`, which may be NULL, to `bytes`. */
static bool check_text(const char *text, size_t *bytes, struct pwr_error *error)
{
    *bytes += text ? strlen(text) : 0;
    return !text || g_utf8_validate(text, -1, NULL) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "its text is not UTF-8");
}

static bool check_page(const struct pwr_page *page, uint64_t extent, struct pwr_error *error)
{
    if (!(page->x >= 0 && page->y >= 0 && page->width > 0 && page->height > 0))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "%g by %g at %g, %g is no part of a scene",
                        page->width, page->height, page->x, page->y);
    return MAX(page->x + page->width, page->y + page->height) <= (double)extent ||
           pwr_fail(error, PWR_ERROR_LIMIT, "it reaches past the limit of %" G_GUINT64_FORMAT,
                    extent);
}

static bool check_depth(const struct pwr_outline_item *items, size_t index, struct pwr_error *error)
{
    return items[index].depth <= (index ? items[index - 1].depth + 1 : 0) ||
           pwr_fail(error, PWR_ERROR_MALFORMED, "its depth of %u has no parent",
                    items[index].depth);
}

bool pwr_contents_check(const struct pwr_contents_params *params, const struct pwr_limits *limits,
                        struct pwr_error *error)
{
    size_t bytes = 0;
    for (size_t i = 0; i < params->page_count; i++)
        if (!check_page(&params->pages[i], limits->scene_extent, error) ||
            !check_text(params->pages[i].label, &bytes, error))
            return pwr_error_prefix(error, "page %zu", i + 1);
    for (size_t i = 0; i < params->item_count; i++)
        if (!check_depth(params->items, i, error) ||
            !check_text(params->items[i].title, &bytes, error) ||
            !check_text(params->items[i].link, &bytes, error))
            return pwr_error_prefix(error, "outline item %zu", i + 1);
    return bytes <= limits->contents_bytes ||
           pwr_fail(error, PWR_ERROR_LIMIT,
                    "%zu bytes of text in pages and the outline are over the limit of "
                    "%" G_GUINT64_FORMAT,
                    bytes, limits->contents_bytes);
}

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
