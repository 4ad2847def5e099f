#include "server/storage/scene_store.h"

#include "server/log/log.h"
#include "server/storage/scene_file.h"

#define DEFAULT_DISK_BYTES ((uint64_t)16 << 30)
#define DEFAULT_STORE_EVERY (10 * G_TIME_SPAN_SECOND)

enum {
    MAX_STEPS = 3,
    SAVE_PRIORITY = INT32_MAX, /* after the tiles */

    /* Earlier releases stored scenes that need more than a session's budget to arrive. */
    LOADED_BUDGET_FACTOR = 3,
};

/* Each step returns false if those after it are not to run. */

static bool stat_file(struct pwr_io_task *io)
{
    return pwr_folder_stat(io->store->folder, io->name, &io->version, &io->error);
}

static bool lock(struct pwr_io_task *io)
{
    struct pwr_folder *folder = io->store->folder;
    if (!pwr_claim_check(&io->claim, folder, io->name, &io->error))
        return false;
    if (!pwr_folder_lock(folder, io->name, &io->error)) {
        if (io->error.code == PWR_ERROR_REPLACED)
            io->lock = pwr_folder_has_draft(folder, io->name) ? PWR_LOCK_WRITING : PWR_LOCK_BUSY;
        return false;
    }
    io->lock = PWR_LOCK_TAKEN;

    /* A file that cannot be opened can still be replaced. */
    pwr_folder_stat(folder, io->name, &io->version, &(struct pwr_error){0});

    /* On a full disk a producer can still draw, and remove. Each save tries the record again. */
    struct pwr_error error = {0};
    if (!pwr_claim_record(&io->claim, folder, io->name, &error) && error.code == PWR_ERROR_REPLACED)
        io->error = error;
    return true;
}

static bool unlock(struct pwr_io_task *io)
{
    pwr_folder_unlock(io->store->folder, io->name);
    return true;
}

static bool remove_file(struct pwr_io_task *io)
{
    return stat_file(io) && pwr_folder_remove(io->store->folder, io->name, &io->error);
}

static bool list(struct pwr_io_task *io)
{
    return pwr_scene_list_fill(io->list, io->store->folder, &io->error);
}

static bool sweep(struct pwr_io_task *io)
{
    pwr_folder_sweep(io->store->folder);
    return true;
}

static bool keep_going(void *user, struct pwr_error *error)
{
    struct pwr_io_task *io = user;
    if (!pwr_task_keep_going(&io->task))
        return pwr_fail(error, PWR_ERROR_SYSTEM, "the server is stopping");
    return !io->draft || pwr_draft_count(io->draft, error);
}

static bool read_if_changed(struct pwr_io_task *io)
{
    struct pwr_file_version skipped_version = io->version;
    if (stat_file(io) && !pwr_file_version_equal(skipped_version, io->version))
        io->file = pwr_folder_read(io->store->folder, io->name, io->store->budget, &io->version,
                                   &io->error);
    return io->file != NULL;
}

/* Starts the load again, if the fault lies in an unfinished file that may hide a finished one. */
static void pass_over_damage(struct pwr_io_task *io)
{
    bool is_temporary = io->error.code == PWR_ERROR_BUDGET || io->error.code == PWR_ERROR_SYSTEM;
    if (is_temporary || !io->version.unfinished ||
        !pwr_folder_mark_damaged(io->store->folder, io->name, io->version))
        return;
    pwr_log(PWR_EVENT(PWR_LOG_ERROR, "storage_failed", {{"session", .text = io->name}}),
            "cannot load the unfinished scene %s, so any finished one shows: %s", io->name,
            io->error.message);
    io->error = (struct pwr_error){0};
    io->version = PWR_UNKNOWN_FILE_VERSION;
    io->steps_begun = 0;
}

static bool parse(struct pwr_io_task *io)
{
    const struct pwr_scene_store *store = io->store;
    g_autoptr(GBytes) file = g_steal_pointer(&io->file);
    struct pwr_budget *budget =
        pwr_budget_create("stored scene's memory",
                          LOADED_BUDGET_FACTOR * store->limits->session_bytes, store->budget);
    io->scene = pwr_scene_file_read(&(struct pwr_scene_file_params){store->limits, keep_going, io},
                                    file, budget, &io->error);
    pwr_release(budget);
    if (io->error.code)
        pass_over_damage(io);
    return true;
}

static bool begin_draft(struct pwr_io_task *io)
{
    struct pwr_folder *folder = io->store->folder;
    if (io->version.unfinished && pwr_folder_touch(folder, io->name, &io->version))
        return false;
    io->draft = pwr_draft_begin(folder, io->name, io->kind == PWR_IO_CHECKPOINT, &io->error);
    return io->draft != NULL;
}

static bool write_draft(struct pwr_io_task *io)
{
    pwr_scene_file_write(&(struct pwr_scene_file_params){io->store->limits, keep_going, io},
                         io->scene, pwr_draft_file(io->draft), &io->error);
    return true;
}

/* The claim is checked again, since a network file system takes the locks of a server that hangs.
 */
static bool end_draft(struct pwr_io_task *io)
{
    const struct pwr_folder *folder = io->store->folder;
    bool committed = !io->error.code &&
                     pwr_claim_record(&io->claim, folder, io->name, &io->error) &&
                     pwr_claim_sync(folder, io->name, &io->error) &&
                     pwr_draft_commit(io->draft, &io->version, &io->error);
    bool starts_again = !committed && io->error.code == PWR_ERROR_SYSTEM &&
                        !pwr_task_is_cancelled(&io->task) &&
                        pwr_draft_make_room(io->draft, io->is_retry);
    pwr_draft_destroy(g_steal_pointer(&io->draft));
    if (starts_again) {
        io->is_retry = true;
        io->error = (struct pwr_error){0};
        io->steps_begun = 0;
    }
    return starts_again;
}

static const struct step {
    bool (*run)(struct pwr_io_task *io); /* NULL ends the list */
    enum {
        ON_DISK_THREAD,
        ON_WORKER
    } place;
} steps[][MAX_STEPS + 1] = {
    [PWR_IO_LOCK] = {{lock, ON_DISK_THREAD}},
    [PWR_IO_UNLOCK] = {{unlock, ON_DISK_THREAD}},
    [PWR_IO_LOAD] = {{read_if_changed, ON_DISK_THREAD}, {parse, ON_WORKER}},
    [PWR_IO_SAVE] = {{begin_draft, ON_DISK_THREAD},
                     {write_draft, ON_WORKER},
                     {end_draft, ON_DISK_THREAD}},
    [PWR_IO_CHECKPOINT] = {{begin_draft, ON_DISK_THREAD},
                           {write_draft, ON_WORKER},
                           {end_draft, ON_DISK_THREAD}},
    [PWR_IO_REMOVE] = {{remove_file, ON_DISK_THREAD}},
    [PWR_IO_LIST] = {{list, ON_DISK_THREAD}},
    [PWR_IO_SWEEP] = {{sweep, ON_DISK_THREAD}},
};

static void take_step(struct pwr_io_task *io)
{
    int index = io->steps_begun - 1;
    if (!steps[io->kind][index].run(io))
        io->steps_begun = MAX_STEPS;
}

/* The store itself, in place of a task, ends a thread. */
static void *run_disk_thread(void *user)
{
    struct pwr_scene_store *store = user;
    for (struct pwr_io_task *io; (io = g_async_queue_pop(store->disk_queue)) != user;) {
        take_step(io);
        if (steps[io->kind][io->steps_begun].run)
            pwr_task_resume(&io->task);
        else
            pwr_task_resume_as_done(&io->task);
    }
    return NULL;
}

static void run(struct pwr_task *task)
{
    struct pwr_io_task *io = (struct pwr_io_task *)task;
    GAsyncQueue *disk_queue = io->store->disk_queue;
    for (const struct step *step; (step = &steps[io->kind][io->steps_begun])->run;) {
        io->steps_begun++;
        if (step->place == ON_DISK_THREAD) {
            pwr_task_suspend(task);
            g_async_queue_push(disk_queue, io);
            return;
        }
        take_step(io);
    }
}

bool pwr_io_task_has_begun(const struct pwr_io_task *io)
{
    return io->steps_begun > 0;
}

void pwr_io_task_start(struct pwr_io_task *io, struct pwr_task_namespace *tasks,
                       int64_t delay_microseconds)
{
    io->task.run = run;
    io->task.stage = PWR_STAGE_STORE;
    io->task.priority =
        io->kind == PWR_IO_SAVE || io->kind == PWR_IO_CHECKPOINT ? SAVE_PRIORITY : 0;
    pwr_task_submit_after(tasks, &io->task, delay_microseconds);
}

struct pwr_scene_store *pwr_scene_store_open(const struct pwr_scene_store_params *params,
                                             const struct pwr_limits *limits,
                                             struct pwr_budget *budget, struct pwr_error *error)
{
    struct pwr_scene_store_params complete = {
        .disk_bytes = params->disk_bytes ? params->disk_bytes : DEFAULT_DISK_BYTES,
        .unload_after = params->unload_after ? params->unload_after : G_TIME_SPAN_MINUTE,
        .store_every = params->store_every ? params->store_every : DEFAULT_STORE_EVERY,
        .keep_unfinished = params->keep_unfinished,
    };
    g_autofree char *path = g_build_filename(params->state_directory, "scenes", NULL);
    struct pwr_folder *folder = pwr_folder_open(
        path, &(struct pwr_folder_params){complete.disk_bytes, complete.keep_unfinished}, error);
    if (!folder)
        return NULL;
    struct pwr_scene_store *store = g_new(struct pwr_scene_store, 1);
    *store = (struct pwr_scene_store){complete, folder, limits, budget,
                                      .disk_queue = g_async_queue_new()};
    for (int i = 0; i < PWR_DISK_THREADS; i++)
        store->disk_threads[i] = g_thread_new("pwr-disk", run_disk_thread, store);
    return store;
}

void pwr_scene_store_close(struct pwr_scene_store *store)
{
    if (!store)
        return;
    for (int i = 0; i < PWR_DISK_THREADS; i++)
        g_async_queue_push(store->disk_queue, store);
    for (int i = 0; i < PWR_DISK_THREADS; i++)
        g_thread_join(store->disk_threads[i]);
    g_async_queue_unref(store->disk_queue);
    pwr_folder_close(store->folder);
    g_free(store);
}
