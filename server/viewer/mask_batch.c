#include "server/viewer/mask_batch.h"

/* Its task owns it. It is in the store's table for as long as it has requests. */
struct pwr_mask_batch {
    struct pwr_task task;
    struct pwr_tile_store *store;
    GQueue requests;
    GBytes *uploads; /* also its key: a retained mask has an address of its own */
    bool thorough;

    /* The worker's. */
    GBytes *bytes;
    int64_t nanoseconds;
};

static const struct pwr_mask_upload *uploads_of(const struct pwr_mask_batch *batch, size_t *count)
{
    const struct pwr_mask_upload *uploads = g_bytes_get_data(batch->uploads, count);
    *count /= sizeof *uploads;
    return uploads;
}

static void compress(struct pwr_task *task)
{
    struct pwr_mask_batch *batch = task->user;
    size_t count;
    const struct pwr_mask_upload *uploads = uploads_of(batch, &count);
    int64_t start = pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    batch->bytes = pwr_masks_encode(uploads, (uint32_t)count, batch->thorough);
    batch->nanoseconds = pwr_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void leave_batch(struct pwr_mask_request *request)
{
    struct pwr_mask_batch *batch = g_steal_pointer(&request->batch);
    g_queue_unlink(&batch->requests, &request->link);
    if (g_queue_is_empty(&batch->requests)) {
        g_hash_table_remove(batch->store->mask_batches[batch->thorough], batch->uploads);
        pwr_task_cancel(&batch->task);
    }
}

static void finish_batch(struct pwr_task *task)
{
    struct pwr_mask_batch *batch = task->user;
    if (!g_queue_is_empty(&batch->requests))
        batch->store->counters.encode_nanoseconds += batch->nanoseconds;
    for (struct pwr_mask_request *request; (request = g_queue_peek_head(&batch->requests));) {
        leave_batch(request);
        if (batch->bytes) { /* or else the graph is being destroyed */
            request->bytes = g_bytes_ref(batch->bytes);
            request->done(request->user);
        }
    }
    size_t count;
    const struct pwr_mask_upload *uploads = uploads_of(batch, &count);
    for (size_t i = 0; i < count; i++) {
        pwr_release(uploads[i].mask);
        pwr_release(uploads[i].sibling);
    }
    g_bytes_unref(batch->uploads);
    g_bytes_unref(batch->bytes);
    g_free(batch);
}

static struct pwr_mask_batch *start_batch(struct pwr_tile_store *store,
                                          struct pwr_task_namespace *tasks, GBytes *key,
                                          bool thorough)
{
    struct pwr_mask_batch *batch = g_new(struct pwr_mask_batch, 1);
    *batch = (struct pwr_mask_batch){
        .task = {.run = compress,
                 .finish = finish_batch,
                 .user = batch,
                 .priority = PWR_PRIORITY_MASKS,
                 .stage = PWR_STAGE_MASKS},
        .store = store,
        .uploads = g_bytes_ref(key),
        .thorough = thorough,
    };
    size_t count;
    const struct pwr_mask_upload *uploads = uploads_of(batch, &count);
    for (size_t i = 0; i < count; i++) {
        pwr_retain(uploads[i].mask);
        pwr_retain(uploads[i].sibling);
    }
    g_hash_table_insert(store->mask_batches[thorough], key, batch);
    pwr_task_submit(tasks, &batch->task);
    return batch;
}

void pwr_mask_request_start(struct pwr_mask_request *request, struct pwr_tile_store *store,
                            struct pwr_task_namespace *tasks, GArray *uploads, bool thorough)
{
    size_t size = uploads->len * sizeof(struct pwr_mask_upload);
    g_autoptr(GBytes) key = g_bytes_new_take(g_array_free(uploads, false), size);
    request->batch = g_hash_table_lookup(store->mask_batches[thorough], key);
    if (!request->batch)
        request->batch = start_batch(store, tasks, key, thorough);
    request->link.data = request;
    g_queue_push_tail_link(&request->batch->requests, &request->link);
}

void pwr_mask_request_finish(struct pwr_mask_request *request)
{
    if (request->batch)
        leave_batch(request);
    g_clear_pointer(&request->bytes, g_bytes_unref);
}
