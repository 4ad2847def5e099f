#include "client/canvas/display_list.h"

enum {
    CHUNK_BYTES = 64 * 1024
};

static void finish_list(void *object)
{
    struct pwr_display_list *list = object;
    pwr_writer_destroy(list->writer);
    for (uint32_t i = 0; i < list->items.count; i++)
        g_free(list->items.items[i].data);
    g_free(list->items.items);
    g_ptr_array_unref(list->objects);
}

static bool add_bytes(void *user, const uint8_t *bytes, size_t size, struct pwr_error *error)
{
    struct pwr_display_list *list = user;
    (void)error;
    *pwr_array_push(&list->items) = (struct pwr_display_item){g_memdup2(bytes, size), size, NULL};
    return true;
}

struct pwr_display_list *pwr_display_list_create(void)
{
    static const struct pwr_writer_callbacks callbacks = {.flush = add_bytes};
    struct pwr_display_list *list = pwr_object_create(sizeof *list, finish_list);
    list->objects = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    list->writer = pwr_writer_create(&(struct pwr_writer_params){
        .callbacks = &callbacks, .user = list, .flush_size = CHUNK_BYTES});
    return list;
}

/* With no ids to look up, the writer cannot fail. Nothing reads this. */
static _Thread_local struct pwr_error no_error;

void pwr_display_list_write(struct pwr_display_list *list, const struct pwr_op *op)
{
    pwr_writer_write(list->writer, op, &no_error);
}

static void hold(struct pwr_display_list *list, const void *object)
{
    if (object)
        g_ptr_array_add(list->objects, pwr_retain(object));
}

void pwr_display_list_keep(struct pwr_display_list *list, const struct pwr_op *op,
                           const void *object, const struct pwr_display_list *nested)
{
    pwr_writer_flush(list->writer, &no_error);
    *pwr_array_push(&list->items) = (struct pwr_display_item){g_memdup2(op, sizeof *op), 0, nested};
    hold(list, op->paint.shader);
    hold(list, op->paint.stroke.dash);
    hold(list, object);
    hold(list, nested);
    if (nested)
        list->depth = MAX(list->depth, nested->depth + 1);
}

void pwr_display_list_seal(struct pwr_display_list *list)
{
    pwr_writer_flush(list->writer, &no_error);
    g_clear_pointer(&list->writer, pwr_writer_destroy);
}
