/* Sends a viewer what it lacks of its scene's pages and, once it asks, of the outline. */
#include "server/viewer/viewer_private.h"

static const struct pwr_contents *contents_of(const struct pwr_viewer *viewer)
{
    static const struct pwr_contents none;
    const struct pwr_contents *contents = viewer->target->scene->contents;
    return contents && !viewer->request.snapshot ? contents : &none;
}

static struct pwr_viewer_contents wanted_contents(const struct pwr_viewer *viewer)
{
    const struct pwr_contents *contents = contents_of(viewer);
    size_t item_count = viewer->request.outline ? contents->item_count : 0;
    return (struct pwr_viewer_contents){
        .pages = pwr_contents_mark(contents->page_digests, contents->page_count),
        .items = pwr_contents_mark(contents->item_digests, item_count),
        .has_outline = contents->item_count > 0,
    };
}

bool pwr_viewer_owes_contents(const struct pwr_viewer *viewer)
{
    if (viewer->state != PWR_VIEWER_ACTIVE)
        return false;
    struct pwr_viewer_contents wanted = wanted_contents(viewer);
    return wanted.pages.digest != viewer->contents.pages.digest ||
           wanted.items.digest != viewer->contents.items.digest ||
           wanted.has_outline != viewer->contents.has_outline;
}

/* Returns false, and leaves the run as it is, unless a viewer would work out exactly that page. */
static bool extend_run(Pwr__PageRun *run, const struct pwr_page *page)
{
    double step = run->count == 1 ? page->y - run->y : run->step;
    if (page->x != run->x || page->width != run->width || page->height != run->height ||
        page->y != run->y + run->count * step)
        return false;
    run->step = step;
    run->count++;
    return true;
}

static void describe_pages(struct pwr_update *update, Pwr__ContentsChange *change,
                           const struct pwr_page *pages, size_t count)
{
    Pwr__PageRun *runs = pwr_update_own(update, g_new(Pwr__PageRun, count));
    change->runs = pwr_update_own(update, g_new(Pwr__PageRun *, count));
    change->labels = pwr_update_own(update, g_new(char *, count));
    for (size_t i = 0; i < count; i++) {
        const struct pwr_page *page = &pages[change->kept_pages + i];
        change->labels[i] = (char *)page->label;
        if (*page->label)
            change->n_labels = i + 1;
        if (i > 0 && extend_run(&runs[change->n_runs - 1], page))
            continue;
        Pwr__PageRun *run = &runs[change->n_runs];
        *run = (Pwr__PageRun)PWR_MESSAGE(page_run, .x = page->x, .y = page->y, .width = page->width,
                                         .height = page->height, .count = 1);
        change->runs[change->n_runs++] = run;
    }
}

void pwr_viewer_send_contents(struct pwr_viewer *viewer, struct pwr_update *update)
{
    if (!pwr_viewer_owes_contents(viewer))
        return;
    const struct pwr_contents *contents = contents_of(viewer);
    struct pwr_viewer_contents sent = viewer->contents;
    viewer->contents = wanted_contents(viewer);

    Pwr__ContentsChange *change = pwr_update_own(update, g_new(Pwr__ContentsChange, 1));
    pwr__contents_change__init(change);
    change->has_outline = viewer->contents.has_outline;
    change->kept_pages =
        pwr_contents_count_kept(contents->page_digests, contents->page_count, sent.pages);
    describe_pages(update, change, contents->pages, contents->page_count - change->kept_pages);
    if (viewer->request.outline) {
        change->kept_items =
            pwr_contents_count_kept(contents->item_digests, contents->item_count, sent.items);
        change->n_items = contents->item_count - change->kept_items;
        change->items =
            pwr_update_own(update, pwr_contents_describe_items(contents, change->kept_items));
    }
    pwr_update_set_contents(update, change, viewer->target->scene->contents);
}
