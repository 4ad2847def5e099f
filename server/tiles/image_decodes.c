#include "server/tiles/image_decodes.h"

#include "server/tiles/reach.h"

#define MIN_SLOW_PIXELS (1 << 19) /* a few milliseconds */

struct pwr_image_decodes {
    struct pwr_object object;
    struct pwr_task_namespace *tasks;
    void (*did_decode)(void *user);
    pwr_reclaim_callback *reclaim; /* may be NULL */
    void *user;
    GHashTable *running; /* struct decode by image */
    GHashTable *failed;  /* the serials of images */
};

struct decode {
    struct pwr_task task;
    struct pwr_image_decodes *owner;
    const struct pwr_image *image;
    bool failed;
};

static void finish_decodes(void *object)
{
    struct pwr_image_decodes *decodes = object;
    g_hash_table_unref(decodes->running);
    g_hash_table_unref(decodes->failed);
    pwr_release(decodes->tasks);
}

struct pwr_image_decodes *pwr_image_decodes_create(struct pwr_task_namespace *tasks,
                                                   void (*did_decode)(void *user), void *user)
{
    struct pwr_image_decodes *decodes = pwr_object_create(sizeof *decodes, finish_decodes);
    decodes->tasks = pwr_retain(tasks);
    decodes->did_decode = did_decode;
    decodes->user = user;
    decodes->running = g_hash_table_new(NULL, NULL);
    decodes->failed = g_hash_table_new(NULL, NULL);
    return decodes;
}

void pwr_image_decodes_wait_for_memory(struct pwr_image_decodes *decodes,
                                       pwr_reclaim_callback *reclaim)
{
    decodes->reclaim = reclaim;
}

void pwr_image_decodes_close(struct pwr_image_decodes *decodes)
{
    if (!decodes)
        return;
    decodes->did_decode = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, decodes->running);
    for (void *decode; g_hash_table_iter_next(&iterator, NULL, &decode);)
        pwr_task_cancel(&((struct decode *)decode)->task);
    pwr_release(decodes);
}

static void run(struct pwr_task *task)
{
    struct decode *decode = task->user;
    struct pwr_memory_wait wait;
    pwr_memory_wait_begin(&wait, task, decode->owner->reclaim, decode->owner->user);
    decode->failed = !pwr_image_decode(decode->image, &(struct pwr_error){0});
    pwr_memory_wait_end();
}

static void finish(struct pwr_task *task)
{
    struct decode *decode = task->user;
    struct pwr_image_decodes *decodes = decode->owner;
    if (decode->failed)
        g_hash_table_add(decodes->failed, GSIZE_TO_POINTER(decode->image->object.serial));
    g_hash_table_remove(decodes->running, decode->image);
    pwr_release(decode->image);
    g_free(decode);
    if (decodes->did_decode)
        decodes->did_decode(decodes->user);
    pwr_release(decodes);
}

struct pwr_task *pwr_image_decodes_start(struct pwr_image_decodes *decodes,
                                         const struct pwr_image *image,
                                         enum pwr_task_category category, uint32_t priority)
{
    PWR_ASSERT_SERVICE_THREAD();
    struct decode *decode = g_hash_table_lookup(decodes->running, image);
    if (decode) {
        pwr_task_reprioritize(&decode->task, MIN(category, decode->task.category),
                              MIN(priority, decode->task.priority));
        return &decode->task;
    }
    decode = g_new(struct decode, 1);
    *decode = (struct decode){
        .task = {.run = run,
                 .finish = finish,
                 .user = decode,
                 .stage = PWR_STAGE_DECODE,
                 .category = category,
                 .priority = priority},
        .owner = pwr_retain(decodes),
        .image = pwr_retain(image),
    };
    g_hash_table_insert(decodes->running, (void *)image, decode);
    pwr_task_submit(decodes->tasks, &decode->task);
    return &decode->task;
}

bool pwr_image_is_slow(const struct pwr_image *image)
{
    return image->format == PWR_IMAGE_ENCODED &&
           (int64_t)image->width * image->height >= MIN_SLOW_PIXELS;
}

bool pwr_image_decodes_is_running(const struct pwr_image_decodes *decodes,
                                  const struct pwr_image *image)
{
    return g_hash_table_contains(decodes->running, image);
}

static bool is_undecoded(const struct pwr_image_use *use)
{
    return atomic_load(&use->image->levels[0]) == NULL;
}

bool pwr_layer_has_undecoded(const struct pwr_layer *layer)
{
    for (size_t i = 0; i < layer->record_count; i++) {
        for (uint32_t j = 0; j < layer->records[i]->image_count; j++) {
            if (is_undecoded(&layer->records[i]->images[j]))
                return true;
        }
    }
    return false;
}

GPtrArray *pwr_image_decodes_find(const struct pwr_image_decodes *decodes,
                                  const struct pwr_layer *layer, struct pwr_scale scale,
                                  int32_t column, int32_t row)
{
    GPtrArray *found = NULL;
    for (size_t i = 0; i < layer->record_count; i++) {
        const struct pwr_record *record = layer->records[i];
        for (uint32_t j = 0; j < record->image_count; j++) {
            const struct pwr_image_use *use = &record->images[j];
            if (!is_undecoded(use) ||
                pwr_irect_is_empty(pwr_reach_in_tile(use->bounds, 0, scale, column, row)) ||
                (decodes && g_hash_table_contains(decodes->failed,
                                                  GSIZE_TO_POINTER(use->image->object.serial))))
                continue;
            if (!found)
                found = g_ptr_array_new();
            g_ptr_array_add(found, (void *)use->image);
        }
    }
    return found;
}
