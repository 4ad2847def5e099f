#include "server/tiles/image_decodes.h"

#include "codec/paint/model/image.h"
#include "server/tiles/images.h"

#define MIN_SLOW_PIXELS (1 << 19) /* a few milliseconds */

struct pwr_image_decodes {
    struct pwr_object object;
    struct pwr_task_namespace *tasks;
    void (*decoded)(void *user);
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
                                                   void (*decoded)(void *user), void *user)
{
    struct pwr_image_decodes *decodes = pwr_object_create(sizeof *decodes, finish_decodes);
    decodes->tasks = pwr_retain(tasks);
    decodes->decoded = decoded;
    decodes->user = user;
    decodes->running = g_hash_table_new(NULL, NULL);
    decodes->failed = g_hash_table_new(NULL, NULL);
    return decodes;
}

void pwr_image_decodes_close(struct pwr_image_decodes *decodes)
{
    decodes->decoded = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, decodes->running);
    for (void *decode; g_hash_table_iter_next(&iterator, NULL, &decode);)
        pwr_task_cancel(&((struct decode *)decode)->task);
    pwr_release(decodes);
}

GPtrArray *pwr_image_decodes_find(const struct pwr_image_decodes *decodes,
                                  const struct pwr_tree *tree, size_t layer,
                                  const struct pwr_cell *cell)
{
    if (!tree->undecoded)
        return NULL;
    GPtrArray *images = pwr_layer_find_undecoded(&tree->scene->layers[layer], cell->tiling->scale,
                                                 cell->column, cell->row);
    for (guint i = images ? images->len : 0; i-- > 0;) {
        const struct pwr_image *image = images->pdata[i];
        if (g_hash_table_contains(decodes->failed, GSIZE_TO_POINTER(image->object.serial)))
            g_ptr_array_remove_index_fast(images, i);
    }
    if (images && images->len == 0)
        g_ptr_array_unref(g_steal_pointer(&images));
    return images;
}

static void run(struct pwr_task *task)
{
    struct decode *decode = task->user;
    struct pwr_error error = {0};
    decode->failed = !pwr_image_decode(decode->image, &error);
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
    if (decodes->decoded)
        decodes->decoded(decodes->user);
    pwr_release(decodes);
}

struct pwr_task *pwr_image_decodes_start(struct pwr_image_decodes *decodes,
                                         const struct pwr_image *image,
                                         enum pwr_task_category category, uint32_t priority)
{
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
