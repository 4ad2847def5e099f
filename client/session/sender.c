#include "client/session/sender.h"

static void finish_scene(void *object)
{
    struct pwr_frozen_scene *scene = object;
    pwr_release(scene->fields.contents);
    for (size_t i = 0; i < scene->layer_count; i++)
        g_ptr_array_unref(scene->layers[i].lists);
}

struct pwr_frozen_scene *pwr_frozen_scene_create(const struct pwr_commit *fields,
                                                 size_t layer_count)
{
    struct pwr_frozen_scene *scene =
        pwr_object_create(sizeof *scene + layer_count * sizeof *scene->layers, finish_scene);
    scene->fields = *fields;
    pwr_retain(fields->contents);
    scene->layer_count = layer_count;
    return scene;
}

void pwr_sender_init(struct pwr_sender *sender, struct pwr_producer *producer)
{
    *sender = (struct pwr_sender){
        producer, g_hash_table_new_full(NULL, NULL, (GDestroyNotify)pwr_release, NULL),
        g_ptr_array_new()};
}

void pwr_sender_finish(struct pwr_sender *sender)
{
    g_clear_pointer(&sender->records, g_hash_table_unref);
    g_clear_pointer(&sender->bundles, g_ptr_array_unref);
}

static uint32_t id_of(const struct pwr_sender *sender, const struct pwr_display_list *list)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(sender->records, list));
}

static bool write_item(struct pwr_sender *sender, uint32_t record,
                       const struct pwr_display_item *item)
{
    if (item->size > 0)
        return pwr_producer_append(sender->producer, record, item->data, item->size);
    if (!item->nested)
        return pwr_producer_write(sender->producer, record, item->data);

    struct pwr_op op = *(const struct pwr_op *)item->data;
    struct pwr_shader shader;
    if (op.type == PWR_OP_DRAW_RECORD) {
        op.record.id = id_of(sender, item->nested);
    } else {
        shader = *op.paint.shader;
        shader.record.link.id = id_of(sender, item->nested);
        op.paint.shader = &shader;
    }
    return pwr_producer_write(sender->producer, record, &op);
}

uint32_t pwr_sender_send_list(struct pwr_sender *sender, const struct pwr_display_list *list)
{
    uint32_t record = id_of(sender, list);
    if (record)
        return record;
    const struct pwr_display_item *items = list->items.items;
    for (uint32_t i = 0; list->depth > 0 && i < list->items.count; i++)
        if (items[i].nested)
            pwr_sender_send_list(sender, items[i].nested);

    record = pwr_producer_begin_record(sender->producer);
    for (uint32_t i = 0; i < list->items.count; i++)
        if (!write_item(sender, record, &items[i]))
            break;
    pwr_producer_end_record(sender->producer, record);
    g_hash_table_insert(sender->records, pwr_retain(list), GUINT_TO_POINTER(record));
    if (list->level > 0)
        g_ptr_array_add(sender->bundles, (void *)list);
    return record;
}

bool pwr_sender_commit(struct pwr_sender *sender, const struct pwr_frozen_scene *scene,
                       struct pwr_error *error)
{
    pwr_sender_collect(sender);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct pwr_commit_layer *layers = g_new(struct pwr_commit_layer, scene->layer_count);
    for (size_t i = 0; i < scene->layer_count; i++) {
        const GPtrArray *lists = scene->layers[i].lists;
        uint32_t *records = g_new(uint32_t, lists->len);
        g_ptr_array_add(memory, records);
        for (guint j = 0; j < lists->len; j++)
            records[j] = pwr_sender_send_list(sender, lists->pdata[j]);
        layers[i] = scene->layers[i].placement;
        layers[i].records = records;
        layers[i].record_count = lists->len;
    }
    struct pwr_commit commit = scene->fields;
    commit.axes = &scene->axes;
    commit.layers = layers;
    commit.layer_count = scene->layer_count;
    return pwr_producer_commit(sender->producer, &commit, error);
}

static gboolean delete_if_unused(void *list, void *record, void *producer)
{
    if (pwr_object_is_shared(list))
        return false;
    pwr_producer_delete_record(producer, GPOINTER_TO_UINT(record));
    return true;
}

/* The bundle's record keeps its parts alive, and nothing else is likely to name them. */
static void delete_parts(struct pwr_sender *sender, const struct pwr_display_list *bundle)
{
    for (uint32_t i = 0; i < bundle->items.count; i++) {
        const struct pwr_display_list *part = bundle->items.items[i].nested;
        uint32_t record = id_of(sender, part);
        if (record) {
            pwr_producer_delete_record(sender->producer, record);
            g_hash_table_remove(sender->records, part);
        }
    }
}

void pwr_sender_collect(struct pwr_sender *sender)
{
    for (guint i = 0; i < sender->bundles->len; i++)
        delete_parts(sender, sender->bundles->pdata[i]);
    g_ptr_array_set_size(sender->bundles, 0);
    g_hash_table_foreach_remove(sender->records, delete_if_unused, sender->producer);
}
