#include "server/tasks/graph.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codec/base/object.h"
#include "tests/support/test.h"

#define AN_HOUR (3600LL * G_USEC_PER_SEC)

struct named_task {
    struct pwr_task task;
    struct fixture *fixture;
    char name;
    int runs;
};

struct fixture {
    struct pwr_task_graph *graph;
    struct pwr_task_namespace *spaces[2];
    struct named_task tasks[6]; /* named a, b, c and so on */
    GString *ran, *finished;    /* their names, in order */
    sem_t started;
    atomic_bool stop;
};

static void note_run(struct pwr_task *task)
{
    struct named_task *named = task->user;
    g_string_append_c(named->fixture->ran, named->name);
}

static void note_finish(struct pwr_task *task)
{
    struct named_task *named = task->user;
    g_string_append_c(named->fixture->finished, named->name);
}

static struct fixture *create_fixture(int threads)
{
    struct fixture *fixture = g_new0(struct fixture, 1);
    fixture->graph = pwr_task_graph_create(&(struct pwr_task_graph_params){.threads = threads});
    for (int i = 0; i < 2; i++)
        fixture->spaces[i] = pwr_task_namespace_create(fixture->graph, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fixture->tasks); i++)
        fixture->tasks[i] = (struct named_task){
            .task = {.run = note_run, .finish = note_finish, .user = &fixture->tasks[i]},
            .fixture = fixture,
            .name = (char)('a' + i)};
    fixture->ran = g_string_new(NULL);
    fixture->finished = g_string_new(NULL);
    sem_init(&fixture->started, 0, 0);
    return fixture;
}

static struct pwr_task *task(struct fixture *fixture, char name)
{
    return &fixture->tasks[name - 'a'].task;
}

static void submit(struct fixture *fixture, int space, const char *names)
{
    for (; *names; names++)
        pwr_task_submit(fixture->spaces[space], task(fixture, *names));
}

/* Runs what is left, checks the order, and frees the fixture. */
static void expect(struct fixture *fixture, const char *ran, const char *finished)
{
    while (fixture->graph && pwr_task_graph_wait(fixture->graph))
        continue;
    assert_string_equal(fixture->ran->str, ran);
    assert_string_equal(fixture->finished->str, finished);

    pwr_task_graph_destroy(fixture->graph);
    for (int i = 0; i < 2; i++)
        pwr_release(fixture->spaces[i]);
    g_string_free(fixture->ran, true);
    g_string_free(fixture->finished, true);
    sem_destroy(&fixture->started);
    g_free(fixture);
}

static void tasks_go_by_category_then_priority_then_age(void **state)
{
    (void)state;
    struct fixture *fixture = create_fixture(0);
    task(fixture, 'a')->category = task(fixture, 'e')->category = PWR_TASK_BACKGROUND;
    task(fixture, 'b')->priority = 9;
    task(fixture, 'c')->priority = task(fixture, 'd')->priority = 5;
    submit(fixture, 0, "abcde");
    pwr_task_reprioritize(task(fixture, 'e'), PWR_TASK_FOREGROUND, 7);
    expect(fixture, "cdeba", "cdeba");
}

static void a_task_waits_for_its_prerequisites(void **state)
{
    (void)state;
    struct fixture *fixture = create_fixture(0);
    task(fixture, 'a')->category = task(fixture, 'b')->category = PWR_TASK_BACKGROUND;
    submit(fixture, 0, "ab");
    pwr_task_depend(task(fixture, 'c'), task(fixture, 'a'));
    pwr_task_depend(task(fixture, 'c'), task(fixture, 'b'));
    submit(fixture, 0, "c");
    expect(fixture, "abc", "abc");
}

static void a_cancelled_task_finishes_without_running(void **state)
{
    (void)state;
    struct fixture *fixture = create_fixture(0);
    submit(fixture, 0, "ca");
    pwr_task_submit_after(fixture->spaces[0], task(fixture, 'b'), AN_HOUR);
    pwr_task_cancel(task(fixture, 'a'));
    pwr_task_cancel(task(fixture, 'b'));
    expect(fixture, "c", "abc");
}

static void a_timer_never_fires_early(void **state)
{
    (void)state;
    struct fixture *fixture = create_fixture(1);
    int64_t start = g_get_monotonic_time();
    pwr_task_submit_after(fixture->spaces[0], task(fixture, 'a'), 20000);
    expect(fixture, "a", "a");
    assert_true(g_get_monotonic_time() - start >= 20000);
}

static void a_light_namespace_overtakes_a_long_queue(void **state)
{
    (void)state;
    struct fixture *fixture = create_fixture(0);
    submit(fixture, 0, "abcde");
    submit(fixture, 1, "f");
    expect(fixture, "afbcde", "afbcde");
}

static void run_until_stopped(struct pwr_task *endless)
{
    struct fixture *fixture = ((struct named_task *)endless->user)->fixture;
    sem_post(&fixture->started);
    while (!fixture->stop && pwr_task_keep_going(endless))
        g_usleep(100);
}

static void stop_the_other(struct pwr_task *stopper)
{
    ((struct named_task *)stopper->user)->fixture->stop = true;
}

/* The only thread is busy with `a`, which goes on until `b` has run. */
static struct fixture *create_busy_fixture(enum pwr_task_category category)
{
    struct fixture *fixture = create_fixture(1);
    task(fixture, 'a')->run = run_until_stopped;
    task(fixture, 'a')->category = category;
    task(fixture, 'b')->run = stop_the_other;
    submit(fixture, 0, "a");
    sem_wait(&fixture->started);
    return fixture;
}

static void a_running_task_gives_way_to_another_namespace(void **state)
{
    (void)state;
    struct fixture *fixture = create_busy_fixture(PWR_TASK_FOREGROUND);
    submit(fixture, 1, "b");
    expect(fixture, "", "ba");
}

static void run_without_yielding(struct pwr_task *stubborn)
{
    struct fixture *fixture = ((struct named_task *)stubborn->user)->fixture;
    sem_post(&fixture->started);
    while (!fixture->stop)
        g_usleep(100);
    note_run(stubborn);
}

static void a_task_that_never_yields_holds_up_only_its_own_namespace(void **state)
{
    (void)state;
    struct fixture *fixture = create_fixture(1);
    task(fixture, 'a')->run = run_without_yielding;
    submit(fixture, 0, "a");
    sem_wait(&fixture->started);
    submit(fixture, 0, "c");
    submit(fixture, 1, "d");
    pwr_task_graph_wait(fixture->graph);
    fixture->stop = true;
    expect(fixture, "dac", "dac");
}

static void a_running_background_task_gives_way_to_the_foreground(void **state)
{
    (void)state;
    struct fixture *fixture = create_busy_fixture(PWR_TASK_BACKGROUND);
    submit(fixture, 0, "b");
    expect(fixture, "", "ba");
}

static void a_task_that_never_yields_does_not_hold_up_another_lane(G_GNUC_UNUSED void **state)
{
    struct fixture *fixture = create_fixture(1);
    pwr_release(fixture->spaces[1]);
    fixture->spaces[1] = pwr_task_lane_create(fixture->spaces[0]);
    task(fixture, 'a')->run = run_without_yielding;
    task(fixture, 'b')->run = stop_the_other;
    submit(fixture, 0, "a");
    sem_wait(&fixture->started);
    submit(fixture, 1, "b");
    while (pwr_task_graph_wait(fixture->graph))
        continue;
    g_string_truncate(fixture->finished, 0);
    expect(fixture, "a", "");
}

static void a_background_task_runs_beside_endless_foreground_work(G_GNUC_UNUSED void **state)
{
    struct fixture *fixture = create_busy_fixture(PWR_TASK_FOREGROUND);
    task(fixture, 'b')->category = PWR_TASK_BACKGROUND;
    submit(fixture, 0, "b");
    expect(fixture, "", "ba");
}

/* Returns only once the other of `a` and `b` is queued, so that an urgent task is always ready. */
static void run_until_relieved(struct pwr_task *urgent)
{
    struct fixture *fixture = ((struct named_task *)urgent->user)->fixture;
    while (!fixture->stop &&
           pwr_task_graph_counters(fixture->graph).queued[PWR_TASK_FOREGROUND] < 2)
        g_usleep(100);
}

static void submit_until_stopped(struct pwr_task *urgent)
{
    struct fixture *fixture = ((struct named_task *)urgent->user)->fixture;
    if (!fixture->stop)
        pwr_task_submit(fixture->spaces[0], urgent);
}

static void a_task_runs_though_more_urgent_ones_keep_coming(G_GNUC_UNUSED void **state)
{
    struct fixture *fixture = create_fixture(1);
    for (const char *name = "ab"; *name; name++) {
        task(fixture, *name)->run = run_until_relieved;
        task(fixture, *name)->finish = submit_until_stopped;
    }
    task(fixture, 'c')->run = stop_the_other;
    task(fixture, 'c')->priority = 1;
    submit(fixture, 0, "abc");
    expect(fixture, "", "c");
}

static void destroying_the_graph_stops_and_finishes_every_task(void **state)
{
    (void)state;
    struct fixture *fixture = create_busy_fixture(PWR_TASK_FOREGROUND);
    pwr_task_depend(task(fixture, 'c'), task(fixture, 'a'));
    pwr_task_submit_after(fixture->spaces[0], task(fixture, 'c'), AN_HOUR);
    pwr_task_graph_destroy(g_steal_pointer(&fixture->graph));
    expect(fixture, "", "ac");
}

static void suspend_once(struct pwr_task *suspender)
{
    struct named_task *named = suspender->user;
    note_run(suspender);
    if (named->runs++ == 0)
        pwr_task_suspend(suspender);
}

static void a_suspended_task_runs_again_when_resumed_even_if_cancelled(void **state)
{
    (void)state;
    struct fixture *fixture = create_fixture(0);
    task(fixture, 'a')->run = suspend_once;
    submit(fixture, 0, "ab");
    while (pwr_task_graph_step(fixture->graph))
        continue;
    pwr_task_cancel(task(fixture, 'a'));
    assert_false(pwr_task_graph_step(fixture->graph));
    pwr_task_resume(task(fixture, 'a'));
    expect(fixture, "aba", "ba");
}

#if (defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)) && !defined(PWR_CHECK_THREADS)
#error "sanitizer builds must check the service thread"
#endif

static void cancel_from_worker(struct pwr_task *running)
{
    pwr_task_cancel(running);
}

static void a_worker_that_acts_as_the_service_thread_aborts(G_GNUC_UNUSED void **state)
{
#ifndef PWR_CHECK_THREADS
    skip();
#endif
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        struct fixture *fixture = create_fixture(1);
        task(fixture, 'a')->run = cancel_from_worker;
        submit(fixture, 0, "a");
        pwr_task_graph_wait(fixture->graph);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_go_by_category_then_priority_then_age),
        cmocka_unit_test(a_task_waits_for_its_prerequisites),
        cmocka_unit_test(a_cancelled_task_finishes_without_running),
        cmocka_unit_test(a_timer_never_fires_early),
        cmocka_unit_test(a_light_namespace_overtakes_a_long_queue),
        cmocka_unit_test(a_running_task_gives_way_to_another_namespace),
        cmocka_unit_test(a_task_that_never_yields_holds_up_only_its_own_namespace),
        cmocka_unit_test(a_running_background_task_gives_way_to_the_foreground),
        cmocka_unit_test(a_task_that_never_yields_does_not_hold_up_another_lane),
        cmocka_unit_test(a_background_task_runs_beside_endless_foreground_work),
        cmocka_unit_test(a_task_runs_though_more_urgent_ones_keep_coming),
        cmocka_unit_test(destroying_the_graph_stops_and_finishes_every_task),
        cmocka_unit_test(a_suspended_task_runs_again_when_resumed_even_if_cancelled),
        cmocka_unit_test(a_worker_that_acts_as_the_service_thread_aborts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
