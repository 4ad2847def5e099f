/* The index of a scene's text: what it reuses and what it costs, and the service that keeps it. */
#include "server/text/service.h"

#include "tests/support/codec/op_samples.h"
#include "tests/support/server/harness.h"

enum {
    PAGE_HEIGHT = 100,
    PAGE_LETTERS = 300,
};

static const struct pwr_record *page_of(char letter)
{
    uint16_t ones[PAGE_LETTERS];
    float advances[PAGE_LETTERS];
    struct pwr_point positions[PAGE_LETTERS];
    char text[PAGE_LETTERS];
    for (int i = 0; i < PAGE_LETTERS; i++) {
        ones[i] = 1;
        advances[i] = 1;
        positions[i] = (struct pwr_point){(float)i, 0};
        text[i] = letter;
    }
    struct pwr_glyph_run run = {{sample_typeface(), .size = 0.1F, .scale_x = 1},
                                PAGE_LETTERS,
                                ones,
                                positions,
                                .text = {text, PAGE_LETTERS, ones, advances}};
    struct pwr_text_blob *blob = kept(pwr_text_blob_create(&run, 1, NULL, &(struct pwr_error){0}));
    return kept(test_record(&DRAW(TEXT_BLOB, .text = {blob, {0, 50}}), 1));
}

/* Two pages in one record. */
static const struct pwr_record *book(void)
{
    struct pwr_op ops[] = {OP(DRAW_RECORD, .record.record = page_of('a')),
                           OP(TRANSLATE, .vector = {0, PAGE_HEIGHT}),
                           OP(DRAW_RECORD, .record.record = page_of('b'))};
    return kept(test_record(ops, G_N_ELEMENTS(ops)));
}

/* `second` may be NULL. */
static struct pwr_scene *scene_of(const struct pwr_record *first, const struct pwr_record *second,
                                  float height)
{
    struct pwr_scene *scene = kept(pwr_scene_create(1));
    scene->width = PAGE_LETTERS;
    scene->height = height;
    scene->layers[0] = (struct pwr_layer){.scale = 1,
                                          .clip = {0, 0, PAGE_LETTERS, height},
                                          .opacity = 1,
                                          .record_count = second ? 2 : 1,
                                          .records = g_new(const struct pwr_record *, 2)};
    scene->layers[0].records[0] = pwr_retain(first);
    scene->layers[0].records[1] = pwr_retain(second);
    return scene;
}

static struct pwr_text_index *index_of(const struct pwr_scene *scene,
                                       const struct pwr_text_index *previous)
{
    return kept(
        pwr_text_index_create(scene, previous, &(struct pwr_text_work){.max_steps = UINT64_MAX}));
}

static void only_pages_under_a_change_are_read_again(G_GNUC_UNUSED void **state)
{
    const struct pwr_record *pages = book();
    const struct pwr_record *box = kept(test_record(&BOX(0, 140, 100, 160), 1));
    struct pwr_text_index *before = index_of(scene_of(pages, NULL, 200), NULL);
    struct pwr_text_index *after = index_of(scene_of(pages, box, 300), before);
    assert_int_equal(before->length, 2 * (PAGE_LETTERS + 1));
    assert_int_equal(after->length, before->length - 100);
    assert_ptr_equal(after->blocks.items[0].chunk, before->blocks.items[0].chunk);
    assert_int_equal(index_of(scene_of(pages, NULL, 100), before)->length, PAGE_LETTERS + 1);
}

static void an_index_fits_its_budget_or_fails_and_costs_nothing(G_GNUC_UNUSED void **state)
{
    const struct pwr_scene *scene = scene_of(book(), NULL, 200);
    struct pwr_text_index *index = NULL;
    size_t limit = 0;
    for (; !index; limit += 50) {
        struct pwr_text_work work = {.budget = kept(pwr_budget_create("test's", limit, NULL)),
                                     .max_steps = UINT64_MAX};
        index = pwr_text_index_create(scene, NULL, &work);
        assert_int_equal(work.error.code, index ? PWR_OK : PWR_ERROR_BUDGET);
        assert_true(index ? work.budget->used > 5 * (size_t)index->length : work.budget->used == 0);
    }
    pwr_release(index);
}

static void too_much_work_is_refused(G_GNUC_UNUSED void **state)
{
    struct pwr_text_work work = {.max_steps = 0};
    assert_null(pwr_text_index_create(scene_of(book(), NULL, 200), NULL, &work));
    assert_int_equal(work.error.code, PWR_ERROR_LIMIT);
}

static void count_answer(void *answers, G_GNUC_UNUSED struct pwr_text_query *query)
{
    ++*(int *)answers;
}

static struct pwr_text_query *search(struct pwr_text_service *service, const char *words,
                                     int *answers)
{
    struct pwr_text_query *query =
        kept(pwr_text_query_create(PWR_QUERY_SEARCH, 0, (struct pwr_text_access){0}));
    pwr_text_query_set_words(query, words);
    pwr_text_service_ask(service, query, count_answer, answers);
    return query;
}

static void each_query_is_answered_once_unless_it_is_abandoned(G_GNUC_UNUSED void **state)
{
    struct pwr_task_graph *graph =
        pwr_task_graph_create(&(struct pwr_task_graph_params){.threads = 2});
    struct pwr_task_namespace *tasks = pwr_task_namespace_create(graph, NULL);
    struct pwr_budget *budget = kept(pwr_budget_create("test's", SIZE_MAX, NULL));
    struct pwr_text_service *service = pwr_text_service_create(tasks, budget);
    pwr_text_service_set_scene(service, scene_of(book(), NULL, 200));
    int answers = 0;
    pwr_text_service_abandon(service, search(service, "a", &answers));
    pwr_text_service_abandon(service, search(service, "a", &answers));
    struct pwr_text_query *found = NULL;
    for (int i = 0; i < 100; i++)
        found = search(service, "BBB", &answers);
    while (pwr_task_graph_wait(graph))
        continue;
    assert_int_equal(answers, 100);
    assert_int_equal(found->search.total, PAGE_LETTERS / 3);
    assert_true(budget->used > 0);
    pwr_text_service_drop_index(service);
    assert_int_equal(budget->used, 0);

    search(service, "a", &answers);
    struct pwr_text_query *late = search(service, "a", &answers);
    pwr_text_service_destroy(service);
    pwr_release(tasks);
    pwr_task_graph_destroy(graph);
    assert_int_equal(answers, 102);
    assert_int_equal(late->error.code, PWR_ERROR_NOT_FOUND);
    assert_int_equal(budget->used, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING_TEST(only_pages_under_a_change_are_read_again),
        KEEPING_TEST(an_index_fits_its_budget_or_fails_and_costs_nothing),
        KEEPING_TEST(too_much_work_is_refused),
        KEEPING_TEST(each_query_is_answered_once_unless_it_is_abandoned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
