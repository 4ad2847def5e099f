#include "codec/paint/model/record_storage.h"

#define MIN_BLOCK_BYTES 512
#define MAX_BLOCK_BYTES (256 << 10)
#define MAX_UNINDEXED 64

struct pwr_arena_block {
    struct pwr_arena_block *next;
    uint8_t bytes[];
};

static void finish_record(void *object)
{
    struct pwr_record_storage *storage = ((struct pwr_record *)object)->storage;
    pwr_release(((struct pwr_record *)object)->source);
    for (uint32_t i = 0; i < storage->objects.count; i++)
        pwr_release(storage->objects.items[i]);
    while (storage->blocks) {
        struct pwr_arena_block *block = storage->blocks;
        storage->blocks = block->next;
        g_free(block);
    }
    g_free(storage->objects.items);
    g_free(storage->draws.items);
    g_free(storage->images.items);
    g_free(storage->notes.items);
    pwr_budget_refund(storage->budget, storage->charge);
    pwr_release(storage->budget);
}

struct pwr_record *pwr_record_create(struct pwr_budget *budget, struct pwr_error *error)
{
    const size_t size = sizeof(struct pwr_record) + sizeof(struct pwr_record_storage);
    struct pwr_record *record = pwr_object_create(size, finish_record);
    record->storage = (void *)(record + 1);
    *record->storage = (struct pwr_record_storage){.budget = pwr_retain(budget),
                                                   .error = error,
                                                   .block_size = MIN_BLOCK_BYTES,
                                                   .note_list.bounds = PWR_RECT_NOTHING};
    pwr_storage_charge(record->storage, size);
    return record;
}

bool pwr_storage_charge(struct pwr_record_storage *storage, size_t size)
{
    if (!pwr_budget_charge(storage->budget, size, storage->error))
        return false;
    storage->charge += size;
    storage->peak_charge = MAX(storage->peak_charge, storage->charge);
    return true;
}

size_t pwr_record_bytes(const struct pwr_record *record, GHashTable *counted)
{
    const struct pwr_record_storage *storage = record->storage;
    size_t bytes = storage->charge;
    for (uint32_t i = 0; i < storage->objects.count; i++) {
        const struct pwr_object *object = storage->objects.items[i];
        if (!pwr_object_is_shared(object) || g_hash_table_add(counted, (void *)object))
            bytes += object->charge;
    }
    return bytes;
}

size_t pwr_record_working_bytes(const struct pwr_record *record)
{
    return record->storage->peak_charge - record->storage->charge;
}

static void refund(struct pwr_record_storage *storage, size_t size)
{
    pwr_budget_refund(storage->budget, size);
    storage->charge -= size;
}

static uint8_t *add_block(struct pwr_record_storage *storage, size_t size)
{
    if (!pwr_storage_charge(storage, sizeof(struct pwr_arena_block) + size))
        return NULL;
    struct pwr_arena_block *block = g_malloc(sizeof *block + size);
    block->next = storage->blocks;
    storage->blocks = block;
    return block->bytes;
}

void *pwr_storage_allocate(struct pwr_record_storage *storage, size_t size)
{
    size = (size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    if (size > storage->free_size) {
        if (size > storage->block_size / 4)
            return add_block(storage, size);
        uint8_t *block = add_block(storage, storage->block_size);
        if (!block)
            return NULL;
        storage->free = block;
        storage->free_size = storage->block_size;
        storage->block_size = MIN(2 * storage->block_size, MAX_BLOCK_BYTES);
    }
    void *memory = storage->free;
    storage->free += size;
    storage->free_size -= size;
    return memory;
}

void *pwr_storage_copy(struct pwr_record_storage *storage, const void *value, size_t size)
{
    void *copy = value ? pwr_storage_allocate(storage, size) : NULL;
    return copy ? memcpy(copy, value, size) : NULL;
}

void pwr_storage_retain(struct pwr_record_storage *storage, const void *object)
{
    if (!object)
        return;
    const struct pwr_object *header = object;
    const void **recent = &storage->recent_objects[header->serial % PWR_RECENT_OBJECTS];
    if (*recent == object)
        return;
    const void **kept = pwr_storage_push(storage, &storage->objects);
    if (kept)
        *kept = *recent = pwr_retain(object);
}

bool pwr_storage_reallocate(struct pwr_record_storage *storage, void **items, uint32_t *capacity,
                            size_t new_capacity, size_t item_size)
{
    new_capacity = MIN(new_capacity, UINT32_MAX);
    if (new_capacity <= *capacity)
        refund(storage, (*capacity - new_capacity) * item_size);
    else if (!pwr_storage_charge(storage, (new_capacity - *capacity) * item_size))
        return false;
    *items = g_realloc_n(*items, new_capacity, item_size);
    *capacity = (uint32_t)new_capacity;
    return true;
}

const struct pwr_index *pwr_storage_index(struct pwr_record_storage *storage, const void *items,
                                          uint32_t count, pwr_item_bounds *bounds)
{
    if (count <= MAX_UNINDEXED)
        return NULL;
    void *memory = pwr_storage_allocate(storage, pwr_index_size(count));
    if (!memory || !pwr_storage_charge(storage, pwr_index_scratch_size(count)))
        return NULL;
    const struct pwr_index *index = pwr_index_build(memory, items, count, bounds);
    refund(storage, pwr_index_scratch_size(count));
    return index;
}
