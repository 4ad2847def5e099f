#include "server/interpreter/id_table.h"

static gsize secret; /* odd */

static guint hash_id(const void *key)
{
    return (uint64_t)GPOINTER_TO_SIZE(key) * secret >> 32;
}

GHashTable *pwr_id_hash_table_create(GDestroyNotify destroy_value)
{
    if (g_once_init_enter(&secret))
        g_once_init_leave(&secret, (uint64_t)g_random_int() << 32 | g_random_int() | 1);
    return g_hash_table_new_full(hash_id, NULL, NULL, destroy_value);
}

void pwr_id_table_init(struct pwr_id_table *table, const char *noun)
{
    *table = (struct pwr_id_table){noun, pwr_id_hash_table_create((GDestroyNotify)pwr_release), 0};
}

void pwr_id_table_finish(struct pwr_id_table *table)
{
    g_clear_pointer(&table->objects, g_hash_table_unref);
}

bool pwr_id_table_claim(struct pwr_id_table *table, uint32_t id, struct pwr_error *error)
{
    if (id <= table->last_id)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "a new %s has id %u, but ids must rise above %u",
                        table->noun, id, table->last_id);
    table->last_id = id;
    return true;
}

void pwr_id_table_insert(struct pwr_id_table *table, uint32_t id, const void *object)
{
    g_hash_table_insert(table->objects, GUINT_TO_POINTER(id), (void *)object);
}

void *pwr_id_table_peek(const struct pwr_id_table *table, uint32_t id)
{
    return g_hash_table_lookup(table->objects, GUINT_TO_POINTER(id));
}

void *pwr_id_table_find(const struct pwr_id_table *table, uint32_t id, struct pwr_error *error)
{
    void *object = pwr_id_table_peek(table, id);
    if (!object)
        pwr_fail(error, PWR_ERROR_UNKNOWN_ID, "there is no %s %u", table->noun, id);
    return object;
}

bool pwr_id_table_delete(struct pwr_id_table *table, uint32_t id, struct pwr_error *error)
{
    return pwr_id_table_find(table, id, error) &&
           g_hash_table_remove(table->objects, GUINT_TO_POINTER(id));
}
