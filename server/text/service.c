#include "server/text/service.h"

#include "codec/scene/contents.h"
#include "server/text/excerpt.h"
#include "server/text/search.h"

/* Some tens of seconds for an index, and a few for a query. */
#define MAX_INDEX_STEPS (1ULL << 33)
#define MAX_QUERY_STEPS (1ULL << 30)

enum {
    MAX_BATCH = 32,         /* queries that one task answers */
    MIN_EAGER_WORK = 50000, /* a smaller scene is indexed in a few milliseconds */
    REST_MICROSECONDS = 250000,
};

/* A counted object, which its tasks keep alive. */
struct pwr_text_service {
    struct pwr_object object;
    struct pwr_task_namespace *lane;
    struct pwr_budget *budget;
    const struct pwr_scene *scene;      /* the newest; NULL once it is destroyed */
    int64_t changed_at;                 /* of the last commit that did not add pages */
    const struct pwr_text_index *index; /* of that scene or an earlier one; may be NULL */
    bool index_dropped;                 /* since the task began */
    GQueue waiting;
    struct pwr_task task, timer;

    /* The task's, while it is pending. */
    struct {
        const struct pwr_scene *scene;
        const struct pwr_text_index *index;
        GPtrArray *queries;
    } batch;
    /* Also the task's: the last scene that was too much work, so as not to try it again. */
    uint64_t refused_serial;
    struct pwr_error refusal;
};

static void finish_service(void *object)
{
    struct pwr_text_service *service = object;
    g_ptr_array_unref(service->batch.queries);
    pwr_release(service->lane);
    pwr_release(service->budget);
}

/* Returns NULL, and sets `error`, if the index cannot be made. */
static const struct pwr_text_index *update_index(struct pwr_text_service *service,
                                                 struct pwr_error *error)
{
    const struct pwr_scene *scene = service->batch.scene;
    const struct pwr_text_index *previous = service->batch.index;
    if (previous && previous->scene_serial == scene->object.serial)
        return previous;
    if (service->refused_serial == scene->object.serial) {
        *error = service->refusal;
        return NULL;
    }
    struct pwr_text_work work = {&service->task, service->budget, .max_steps = MAX_INDEX_STEPS};
    service->batch.index = pwr_text_index_create(scene, previous, &work);
    pwr_release(previous);
    *error = service->refusal = work.error;
    service->refused_serial = work.error.code == PWR_ERROR_LIMIT ? scene->object.serial : 0;
    return service->batch.index;
}

static void answer(struct pwr_text_service *service, struct pwr_text_query *query)
{
    struct pwr_text_work work = {&service->task, .max_steps = MAX_QUERY_STEPS};
    const struct pwr_text_index *index =
        query->access.withheld ? NULL : update_index(service, &work.error);
    if (query->kind == PWR_QUERY_TEXT)
        pwr_text_in_area(query, index, service->batch.scene, &work);
    else if (!index)
        pwr_fail(&work.error, PWR_ERROR_FORBIDDEN, "the token withholds the scene's text");
    else if (query->kind == PWR_QUERY_SEARCH)
        pwr_text_search(query, index, service->batch.scene, &work);
    else
        pwr_text_between(query, index, service->batch.scene, &work);
    if (work.error.code)
        pwr_text_query_fail(query, &work.error);
}

static void run_batch(struct pwr_task *task)
{
    struct pwr_text_service *service = task->user;
    if (service->batch.queries->len == 0)
        update_index(service, &(struct pwr_error){0});
    for (guint i = 0; i < service->batch.queries->len; i++) {
        struct pwr_text_query *query = service->batch.queries->pdata[i];
        if (!query->abandoned && !query->error.code)
            answer(service, query);
    }
    /* This may be the last reference to a large scene, which is slow to free. */
    pwr_release(g_steal_pointer(&service->batch.scene));
}

static void start_batch(struct pwr_text_service *service)
{
    GPtrArray *queries = service->batch.queries;
    for (GList *link;
         queries->len < MAX_BATCH && (link = g_queue_pop_head_link(&service->waiting));)
        g_ptr_array_add(queries, g_steal_pointer(&link->data));
    service->batch.scene = pwr_retain(service->scene);
    service->batch.index = pwr_retain(service->index);
    service->index_dropped = false;
    service->task.category = queries->len > 0 ? PWR_TASK_FOREGROUND : PWR_TASK_BACKGROUND;
    pwr_retain(service);
    pwr_task_submit(service->lane, &service->task);
}

/* Takes over the reference to the query. */
static void deliver(struct pwr_text_query *query, bool closed)
{
    struct pwr_error error = {0};
    if (closed) {
        pwr_fail(&error, PWR_ERROR_NOT_FOUND, "the session has closed");
        pwr_text_query_fail(query, &error);
    }
    if (!query->abandoned)
        query->done(query->user, query);
    pwr_release(query);
}

static void finish_batch(struct pwr_task *task)
{
    struct pwr_text_service *service = task->user;
    pwr_release(g_steal_pointer(&service->batch.scene));
    pwr_release(service->index);
    service->index = g_steal_pointer(&service->batch.index);
    if (service->index_dropped)
        pwr_text_service_drop_index(service);

    size_t count;
    g_autofree void **queries = g_ptr_array_steal(service->batch.queries, &count);
    bool cancelled = pwr_task_is_cancelled(task);
    if (service->waiting.length > 0)
        start_batch(service);
    for (size_t i = 0; i < count; i++)
        deliver(queries[i], cancelled);
    pwr_release(service);
}

static void start_timer(struct pwr_text_service *service, int64_t microseconds)
{
    pwr_retain(service);
    pwr_task_submit_after(service->lane, &service->timer, microseconds);
}

static void finish_timer(struct pwr_task *task)
{
    struct pwr_text_service *service = task->user;
    bool wanted = !pwr_task_is_cancelled(task) && service->scene;
    if (wanted && (g_get_monotonic_time() < service->changed_at + REST_MICROSECONDS ||
                   pwr_task_is_pending(&service->task)))
        start_timer(service, REST_MICROSECONDS);
    else if (wanted)
        start_batch(service);
    pwr_release(service);
}

struct pwr_text_service *pwr_text_service_create(struct pwr_task_namespace *session_tasks,
                                                 struct pwr_budget *budget)
{
    struct pwr_text_service *service = pwr_object_create(sizeof *service, finish_service);
    service->lane = pwr_task_lane_create(session_tasks);
    service->budget = pwr_retain(budget);
    service->scene = pwr_scene_create(0);
    service->batch.queries = g_ptr_array_new();
    service->task = (struct pwr_task){
        .run = run_batch, .finish = finish_batch, .user = service, .stage = PWR_STAGE_TEXT};
    service->timer = (struct pwr_task){.finish = finish_timer, .user = service};
    return service;
}

void pwr_text_service_destroy(struct pwr_text_service *service)
{
    pwr_task_cancel(&service->task);
    pwr_task_cancel(&service->timer);
    pwr_release(g_steal_pointer(&service->scene));
    pwr_text_service_drop_index(service);
    for (GList *link; (link = g_queue_pop_head_link(&service->waiting));)
        deliver(g_steal_pointer(&link->data), true);
    pwr_release(service);
}

/* The work of drawing the records that have text. */
static uint64_t measure_text(const struct pwr_scene *scene)
{
    uint64_t work = 0;
    for (size_t i = 0; i < scene->layer_count; i++) {
        for (size_t j = 0; j < scene->layers[i].record_count && work < MIN_EAGER_WORK; j++) {
            const struct pwr_draw_list *list = &scene->layers[i].records[j]->list;
            work += list->has_text ? list->work : 0;
        }
    }
    return work;
}

static size_t count_pages(const struct pwr_scene *scene)
{
    return scene->contents ? scene->contents->page_count : 0;
}

void pwr_text_service_set_scene(struct pwr_text_service *service, const struct pwr_scene *scene)
{
    if (count_pages(scene) <= count_pages(service->scene))
        service->changed_at = g_get_monotonic_time();
    pwr_retain(scene);
    pwr_release(service->scene);
    service->scene = scene;
    uint64_t work = measure_text(scene);
    if (work == 0)
        pwr_text_service_drop_index(service);
    if (work >= MIN_EAGER_WORK && !pwr_task_is_pending(&service->timer))
        start_timer(service, REST_MICROSECONDS);
}

void pwr_text_service_drop_index(struct pwr_text_service *service)
{
    pwr_release(g_steal_pointer(&service->index));
    service->index_dropped = true;
}

void pwr_text_service_ask(struct pwr_text_service *service, struct pwr_text_query *query,
                          void (*done)(void *user, struct pwr_text_query *query), void *user)
{
    PWR_ASSERT_SERVICE_THREAD();
    query->done = done;
    query->user = user;
    query->link.data = pwr_retain(query);
    g_queue_push_tail_link(&service->waiting, &query->link);
    if (!pwr_task_is_pending(&service->task))
        start_batch(service);
    else if (service->task.category == PWR_TASK_BACKGROUND)
        pwr_task_reprioritize(&service->task, PWR_TASK_FOREGROUND, 0);
}

void pwr_text_service_abandon(struct pwr_text_service *service, struct pwr_text_query *query)
{
    query->abandoned = true;
    if (query->link.data) {
        g_queue_unlink(&service->waiting, &query->link);
        pwr_release(g_steal_pointer(&query->link.data));
    }
}
