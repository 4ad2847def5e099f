#include "server/storage/io_task.h"

#include "server/storage/scene_file.h"

enum {
    DISK_THREADS = 4,
    MAX_STEPS = 3,
    SAVE_PRIORITY = INT32_MAX, /* after the tiles */

    /*
     * A scene can take more memory when it comes back than it did at first: a rendered image is
     * then held in two forms. One that was accepted must still load.
     */
    LOADED_BUDGET_FACTOR = 3,
};

/* Each step returns false if those after it are not to run. */

static bool look(struct pwr_errand *errand)
{
    return pwr_folder_look(errand->disk->folder, errand->name, &errand->version, &errand->error);
}

static bool lock(struct pwr_errand *errand)
{
    /* A file that cannot be opened can still be replaced. */
    return pwr_folder_lock(errand->disk->folder, errand->name, &errand->error) &&
           pwr_folder_look(errand->disk->folder, errand->name, &errand->version,
                           &(struct pwr_error){0});
}

static bool unlock(struct pwr_errand *errand)
{
    pwr_folder_unlock(errand->disk->folder, errand->name);
    return true;
}

static bool remove_file(struct pwr_errand *errand)
{
    return look(errand) && pwr_folder_remove(errand->disk->folder, errand->name, &errand->error);
}

static bool list(struct pwr_errand *errand)
{
    pwr_folder_list(errand->disk->folder, errand->seals);
    return true;
}

static bool keep_going(void *user, struct pwr_error *error)
{
    struct pwr_errand *errand = user;
    if (!pwr_task_keep_going(&errand->task))
        return pwr_fail(error, PWR_ERROR_SYSTEM, "the server is stopping");
    return !errand->draft || pwr_draft_count(errand->draft, error);
}

static bool read_if_changed(struct pwr_errand *errand)
{
    struct pwr_file_version known = errand->version;
    if (look(errand) && !pwr_file_version_equal(known, errand->version))
        errand->file = pwr_folder_read(errand->disk->folder, errand->name, errand->disk->budget,
                                       &errand->version, &errand->error);
    return errand->file != NULL;
}

static bool parse(struct pwr_errand *errand)
{
    const struct pwr_disk *disk = errand->disk;
    g_autoptr(GBytes) file = g_steal_pointer(&errand->file);
    struct pwr_budget *budget = pwr_budget_create(
        "stored scene's memory", LOADED_BUDGET_FACTOR * disk->limits->session_bytes, disk->budget);
    errand->scene =
        pwr_scene_file_read(&(struct pwr_scene_file_params){disk->limits, keep_going, errand}, file,
                            budget, &errand->error);
    pwr_release(budget);
    return true;
}

static bool begin_draft(struct pwr_errand *errand)
{
    errand->draft = pwr_draft_begin(errand->disk->folder, errand->name, &errand->error);
    return errand->draft != NULL;
}

static bool write_draft(struct pwr_errand *errand)
{
    pwr_scene_file_write(&(struct pwr_scene_file_params){errand->disk->limits, keep_going, errand},
                         errand->scene, pwr_draft_file(errand->draft), &errand->error);
    return true;
}

static bool end_draft(struct pwr_errand *errand)
{
    struct pwr_draft *draft = g_steal_pointer(&errand->draft);
    if (!errand->error.code)
        return pwr_draft_commit(draft, &errand->version, &errand->error);
    pwr_draft_discard(draft);
    return false;
}

static const struct step {
    bool (*run)(struct pwr_errand *errand); /* NULL ends the list */
    enum {
        ON_DISK_THREAD,
        ON_WORKER
    } place;
} steps[][MAX_STEPS + 1] = {
    [PWR_ERRAND_LOCK] = {{lock, ON_DISK_THREAD}},
    [PWR_ERRAND_UNLOCK] = {{unlock, ON_DISK_THREAD}},
    [PWR_ERRAND_LOAD] = {{read_if_changed, ON_DISK_THREAD}, {parse, ON_WORKER}},
    [PWR_ERRAND_SAVE] = {{begin_draft, ON_DISK_THREAD},
                         {write_draft, ON_WORKER},
                         {end_draft, ON_DISK_THREAD}},
    [PWR_ERRAND_REMOVE] = {{remove_file, ON_DISK_THREAD}},
    [PWR_ERRAND_LIST] = {{list, ON_DISK_THREAD}},
};

static void take_step(struct pwr_errand *errand)
{
    int index = errand->steps_begun - 1;
    if (!steps[errand->kind][index].run(errand))
        errand->steps_begun = MAX_STEPS;
}

static void run_on_disk_thread(void *data, void *user)
{
    struct pwr_errand *errand = data;
    (void)user;
    take_step(errand);
    pwr_task_resume(&errand->task);
}

static void run(struct pwr_task *task)
{
    struct pwr_errand *errand = (struct pwr_errand *)task;
    GThreadPool *threads = errand->disk->threads;
    for (const struct step *step; (step = &steps[errand->kind][errand->steps_begun])->run;) {
        errand->steps_begun++;
        if (step->place == ON_DISK_THREAD) {
            pwr_task_suspend(task);
            g_thread_pool_push(threads, errand, NULL);
            return;
        }
        take_step(errand);
    }
}

void pwr_errand_start(struct pwr_errand *errand, struct pwr_task_namespace *tasks,
                      int64_t delay_microseconds)
{
    errand->task.run = run;
    errand->task.stage = PWR_STAGE_STORE;
    errand->task.priority = errand->kind == PWR_ERRAND_SAVE ? SAVE_PRIORITY : 0;
    pwr_task_submit_after(tasks, &errand->task, delay_microseconds);
}

void pwr_disk_init(struct pwr_disk *disk, struct pwr_folder *folder,
                   const struct pwr_limits *limits, struct pwr_budget *budget)
{
    *disk =
        (struct pwr_disk){folder, limits, budget,
                          g_thread_pool_new(run_on_disk_thread, NULL, DISK_THREADS, true, NULL)};
}

void pwr_disk_finish(struct pwr_disk *disk)
{
    g_thread_pool_free(disk->threads, false, true);
    pwr_folder_close(disk->folder);
}
