#include "codec/paint/model/index.h"
#include "tests/support/test.h"

#define ITEM_COUNT 40000
#define EXTENT 10000

typedef struct pwr_rect layout(GRand *random, uint32_t item);

static struct pwr_rect square_somewhere(GRand *random, float side)
{
    float x = (float)g_rand_double_range(random, 0, EXTENT);
    float y = (float)g_rand_double_range(random, 0, EXTENT);
    return (struct pwr_rect){x, y, x + side, y + side};
}

static struct pwr_rect scattered(GRand *random, G_GNUC_UNUSED uint32_t item)
{
    return square_somewhere(random, 10);
}

static struct pwr_rect lines_of_a_document(GRand *random, uint32_t item)
{
    return (struct pwr_rect){0, 20.0F * item, (float)g_rand_double_range(random, 0, EXTENT),
                             20.0F * item + 16};
}

static struct pwr_rect with_backgrounds_and_strays(GRand *random, uint32_t item)
{
    if (item == 0)
        return PWR_RECT_EVERYTHING;
    if (item == 1)
        return (struct pwr_rect){1e12F, 1e12F, 1e12F, 1e12F};
    return square_somewhere(random, item % 100 ? 10 : EXTENT / 2);
}

static struct pwr_rect item_bounds(const void *items, uint32_t item)
{
    return ((const struct pwr_rect *)items)[item];
}

/* Returns how many that it found do not touch the area. */
static size_t check_query(const struct pwr_index *index, const struct pwr_rect *items,
                          uint32_t count, struct pwr_rect area)
{
    pwr_item_list found = {0};
    pwr_index_query(index, area, &found);
    size_t next = 0;
    size_t extra = 0;
    for (uint32_t item = 0; item < count; item++) {
        bool listed = next < found.count && found.items[next] == item;
        bool touches = pwr_rect_touches(items[item], area);
        if (touches && !listed)
            fail_msg("item %u is missing or out of order", item);
        next += listed;
        extra += listed && !touches;
    }
    assert_int_equal(next, found.count);
    g_free(found.items);
    return extra;
}

/* Returns the mean number of needless items in a query of a tile's size. */
static size_t check_layout(layout *place, uint32_t count)
{
    const int query_count = 50;
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    g_autofree struct pwr_rect *items = g_new(struct pwr_rect, count);
    for (uint32_t item = 0; item < count; item++)
        items[item] = place(random, item);
    g_autofree void *memory = g_malloc(pwr_index_size(count));
    const struct pwr_index *index = pwr_index_build(memory, items, count, item_bounds);

    size_t extra = 0;
    for (int query = 0; query < query_count; query++) {
        extra += check_query(index, items, count, square_somewhere(random, 256));
        check_query(index, items, count, square_somewhere(random, (float)(query * query * 4)));
    }
    check_query(index, items, count, PWR_RECT_EVERYTHING);
    return extra / query_count;
}

static void a_query_agrees_with_a_scan_at_any_size(G_GNUC_UNUSED void **state)
{
    const uint32_t counts[] = {1, 2, 15, 16, 17, 255, 256, 257, 4097};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        check_layout(scattered, counts[i]);
        check_layout(with_backgrounds_and_strays, counts[i]);
    }
}

static void items_in_random_order_are_found_with_few_others(G_GNUC_UNUSED void **state)
{
    assert_in_range(check_layout(scattered, ITEM_COUNT), 0, 120);
}

static void lines_of_a_document_are_found_with_few_others(G_GNUC_UNUSED void **state)
{
    assert_in_range(check_layout(lines_of_a_document, ITEM_COUNT), 0, 120);
}

static void huge_and_far_items_do_not_spoil_the_rest(G_GNUC_UNUSED void **state)
{
    assert_in_range(check_layout(with_backgrounds_and_strays, ITEM_COUNT), 0, 240);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_agrees_with_a_scan_at_any_size),
        cmocka_unit_test(items_in_random_order_are_found_with_few_others),
        cmocka_unit_test(lines_of_a_document_are_found_with_few_others),
        cmocka_unit_test(huge_and_far_items_do_not_spoil_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
