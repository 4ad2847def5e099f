#include "raster/vulkan/batch/batch.h"

#include <assert.h>

#include "raster/vulkan/shaders/layout.h"

#define WORD sizeof(uint32_t)

/* What every device allows in one dispatch. */
#define MAX_WORKGROUPS 65535

struct pass_dispatch {
    uint32_t level;
    uint32_t pass, blocks; /* addresses */
    uint32_t block_count;
    bool full_kernel;
};

void pwr_batch_init(struct pwr_batch *batch, const struct pwr_batch_sizes *capacity,
                    uint32_t *staging)
{
    *batch = (struct pwr_batch){.capacity = *capacity,
                                .staging = staging,
                                .jobs = g_ptr_array_new(),
                                .outputs = g_ptr_array_new(),
                                .clears = g_array_new(false, false, sizeof(VkBufferCopy)),
                                .uploads = g_array_new(false, false, sizeof(VkBufferCopy)),
                                .copies = g_array_new(false, false, sizeof(VkBufferCopy)),
                                .parts = g_array_new(false, false, sizeof(struct pass_dispatch)),
                                .dispatches =
                                    g_array_new(false, false, sizeof(struct pwr_batch_dispatch))};
}

void pwr_batch_finish(struct pwr_batch *batch)
{
    if (!batch->jobs)
        return;
    g_ptr_array_unref(batch->jobs);
    g_ptr_array_unref(batch->outputs);
    g_array_unref(batch->clears);
    g_array_unref(batch->uploads);
    g_array_unref(batch->copies);
    g_array_unref(batch->parts);
    g_array_unref(batch->dispatches);
}

void pwr_batch_reset(struct pwr_batch *batch)
{
    struct pwr_batch old = *batch;
    pwr_batch_init(batch, &old.capacity, old.staging);
    pwr_batch_finish(&old);
}

static void add_region(GArray *regions, size_t from, size_t to, size_t size)
{
    VkBufferCopy region = {from, to, size};
    if (size)
        g_array_append_val(regions, region);
}

static size_t staging_left(const struct pwr_batch *batch)
{
    return batch->capacity.staged - batch->reserved - batch->incoming;
}

static bool fits(const struct pwr_batch *batch, const struct pwr_batch_sizes *needs)
{
    size_t readback = batch->strip_count * PACKED_WORDS * WORD;
    return needs->staged <= staging_left(batch) &&
           needs->scratch <= batch->capacity.scratch - batch->scratch &&
           needs->readback <= batch->capacity.readback - readback;
}

static bool pin_residents(struct pwr_batch *batch, const struct pwr_job *job,
                          struct pwr_residency *residency)
{
    for (guint i = 0; i < job->buffers->len; i++) {
        const struct pwr_job_buffer *entry = job->buffers->pdata[i];
        if (entry->resident_size &&
            !pwr_residency_pin(residency, entry->buffer, &batch->counters.evictions))
            return false;
    }
    return true;
}

/* Uploads as many of the missing bytes as fit. Returns true if that is all of them. */
static bool upload_resident(struct pwr_batch *batch, struct pwr_job_buffer *entry,
                            struct pwr_resident *resident)
{
    size_t start = resident->offset + PWR_BUFFER_PADDING;
    entry->address = (uint32_t)(start / WORD);
    if (resident->uploaded >= entry->resident_size)
        return true;
    size_t available = staging_left(batch) / PWR_JOB_ALIGNMENT * PWR_JOB_ALIGNMENT;
    size_t size = MIN(entry->resident_size - resident->uploaded, available);
    if (size && !resident->uploaded)
        add_region(batch->clears, 0, resident->offset, resident->size);

    batch->incoming += pwr_job_align(size);
    size_t from = batch->capacity.staged - batch->incoming;
    memcpy((uint8_t *)batch->staging + from,
           (const uint8_t *)entry->buffer->words + resident->uploaded, size);
    add_region(batch->uploads, from, start + resident->uploaded, size);
    resident->uploaded += size;
    batch->counters.resident_bytes += size;
    return resident->uploaded == entry->resident_size;
}

static bool make_resident(struct pwr_batch *batch, struct pwr_job *job,
                          struct pwr_residency *residency)
{
    uint64_t *evictions = &batch->counters.evictions;
    if (!pin_residents(batch, job, residency)) {
        if (batch->jobs->len)
            return false;
        /* Its own buffers are in each other's way. From a clean start they lie end to end. */
        pwr_residency_clear(residency, evictions);
        pin_residents(batch, job, residency);
    }
    for (guint i = 0; i < job->buffers->len; i++) {
        struct pwr_job_buffer *entry = job->buffers->pdata[i];
        if (entry->resident_size &&
            !upload_resident(batch, entry, pwr_residency_pin(residency, entry->buffer, evictions)))
            return false;
    }
    return true;
}

/* Both return an address. A staged one also indexes the staging buffer. */
static uint32_t take_staged(struct pwr_batch *batch, size_t words)
{
    size_t offset = batch->staged;
    batch->staged += pwr_job_align(words * WORD);
    return (uint32_t)(offset / WORD);
}

static uint32_t take_scratch(struct pwr_batch *batch, size_t words)
{
    size_t offset = batch->capacity.staged + batch->scratch;
    batch->scratch += words * WORD;
    return (uint32_t)(offset / WORD);
}

static void place_in_scratch(struct pwr_batch *batch, struct pwr_job_buffer *entry)
{
    size_t words = entry->strips * STRIP_PIXELS;
    size_t padding = PWR_BUFFER_PADDING / WORD;
    entry->address = take_scratch(batch, words + 2 * padding) + (uint32_t)padding;
    if (entry->uploaded) {
        entry->before = take_staged(batch, words);
        memcpy(batch->staging + entry->before, entry->buffer->words, entry->buffer->size);
        add_region(batch->copies, entry->before * WORD, entry->address * WORD, entry->buffer->size);
    }
    if (entry->read_back) {
        g_ptr_array_add(batch->outputs, entry);
        batch->strip_count += (uint32_t)entry->strips;
    }
}

static void stage_pass(struct pwr_batch *batch, const struct pwr_job *job,
                       const struct pwr_job_pass *copy)
{
    const struct pwr_pass *pass = &copy->pass;
    uint32_t code = take_staged(batch, pass->code_size);
    memcpy(batch->staging + code, pass->code, pass->code_size * WORD);

    uint32_t address = take_staged(batch, PASS_BUFFERS + pass->buffer_count);
    uint32_t *fields = batch->staging + address;
    fields[PASS_CODE] = code;
    fields[PASS_SLOTS] = take_scratch(batch, pass->slot_count * BLOCK_PIXELS);
    fields[PASS_STRIDE] = (uint32_t)pass->stride;
    for (size_t i = 0; i < pass->buffer_count; i++)
        fields[PASS_BUFFERS + i] = pwr_job_find(job, pass->buffers[i])->address;

    for (uint32_t i = 0; i < pass->dispatch_count; i++) {
        struct pass_dispatch part = {copy->level + i, address, code + pass->dispatches[i].blocks,
                                     pass->dispatches[i].block_count, pass->needs_full_kernel};
        g_array_append_val(batch->parts, part);
    }
}

bool pwr_batch_add(struct pwr_batch *batch, struct pwr_job *job, struct pwr_residency *residency)
{
    /* Residents come through the staging buffer too, so the job may no longer fit after them. */
    if (!fits(batch, &job->needs) || !make_resident(batch, job, residency) ||
        !fits(batch, &job->needs))
        return false;
    batch->reserved += job->needs.staged;
    for (guint i = 0; i < job->buffers->len; i++) {
        struct pwr_job_buffer *entry = job->buffers->pdata[i];
        if (!entry->resident_size)
            place_in_scratch(batch, entry);
    }
    for (guint i = 0; i < job->passes->len; i++)
        stage_pass(batch, job, &g_array_index(job->passes, struct pwr_job_pass, i));
    g_ptr_array_add(batch->jobs, job);
    batch->counters.passes += job->passes->len;
    batch->counters.tiles += job->done != NULL;
    batch->counters.slices += job->done == NULL;
    return true;
}

static int compare_levels(const void *first, const void *second)
{
    const struct pass_dispatch *a = first;
    const struct pass_dispatch *b = second;
    return (a->level > b->level) - (a->level < b->level);
}

static uint32_t next_address(const struct pwr_batch *batch)
{
    return (uint32_t)(batch->staged / WORD);
}

static void append_pair(struct pwr_batch *batch, uint32_t first, uint32_t second)
{
    static_assert(WORK_WORDS == 2 && WORK_PASS == 0, "a work item is a pass and a block");
    static_assert(STRIP_WORDS == 2 && STRIP_AFTER == 0, "a strip is its after and its before");
    uint32_t *words = batch->staging + next_address(batch);
    words[0] = first;
    words[1] = second;
    batch->staged += 2 * WORD;
}

static struct pwr_batch_dispatch *begin_dispatch(struct pwr_batch *batch)
{
    struct pwr_batch_dispatch dispatch = {.list = next_address(batch)};
    g_array_append_val(batch->dispatches, dispatch);
    return &g_array_index(batch->dispatches, struct pwr_batch_dispatch, batch->dispatches->len - 1);
}

static void list_work(struct pwr_batch *batch)
{
    g_array_sort(batch->parts, compare_levels);
    struct pwr_batch_dispatch *dispatch = NULL;
    uint32_t level = 0;
    for (guint i = 0; i < batch->parts->len; i++) {
        const struct pass_dispatch *part = &g_array_index(batch->parts, struct pass_dispatch, i);
        for (uint32_t block = 0; block < part->block_count; block++) {
            if (!dispatch || part->level != level || dispatch->count == MAX_WORKGROUPS)
                dispatch = begin_dispatch(batch);
            level = part->level;
            dispatch->count++;
            dispatch->full_kernel |= part->full_kernel;
            append_pair(batch, part->pass, part->blocks + block * BLOCK_WORDS);
        }
    }
}

static void list_strips(struct pwr_batch *batch)
{
    batch->strip_list = next_address(batch);
    for (guint i = 0; i < batch->outputs->len; i++) {
        const struct pwr_job_buffer *entry = batch->outputs->pdata[i];
        for (uint32_t offset = 0; offset < entry->strips * STRIP_PIXELS; offset += STRIP_PIXELS)
            append_pair(batch, entry->address + offset,
                        entry->uploaded ? entry->before + offset : NO_ADDRESS);
    }
}

void pwr_batch_close(struct pwr_batch *batch, struct pwr_residency *residency)
{
    list_work(batch);
    list_strips(batch);
    g_assert(batch->staged <= batch->reserved);
    pwr_residency_unpin_all(residency);
    batch->counters.batches = 1;
    batch->counters.dispatches = batch->dispatches->len;
    batch->counters.staged_bytes = batch->staged;
}

static void unpack_strip(const uint32_t *packed, uint32_t *pixels)
{
    for (size_t block = 0; block < STRIP_BLOCKS; block++) {
        uint32_t state = packed[PACKED_STATES + block];
        if (state == STATE_UNCHANGED)
            continue;
        uint32_t solid[BLOCK_SIZE];
        for (size_t x = 0; x < BLOCK_SIZE; x++)
            solid[x] = packed[PACKED_COLORS + block];
        const uint32_t *mixed = packed + PACKED_PIXELS + block * BLOCK_PIXELS;
        for (size_t y = 0; y < BLOCK_SIZE; y++)
            memcpy(pixels + y * STRIP_STRIDE + block * BLOCK_SIZE,
                   state == STATE_SOLID ? solid : mixed + y * BLOCK_SIZE, sizeof solid);
    }
}

/* A buffer may end part of the way through its last strip. */
static void unpack_partial_strip(const uint32_t *packed, uint32_t *pixels, size_t size)
{
    uint32_t whole[STRIP_PIXELS];
    memcpy(whole, pixels, size);
    unpack_strip(packed, whole);
    memcpy(pixels, whole, size);
}

static void count_blocks(struct pwr_vulkan_counters *counters, const uint32_t *packed)
{
    for (size_t block = 0; block < STRIP_BLOCKS; block++) {
        counters->mixed_blocks += packed[PACKED_STATES + block] == STATE_MIXED;
        counters->solid_blocks += packed[PACKED_STATES + block] == STATE_SOLID;
        counters->unchanged_blocks += packed[PACKED_STATES + block] == STATE_UNCHANGED;
    }
}

void pwr_batch_unpack(struct pwr_batch *batch, const uint32_t *readback)
{
    const uint32_t *packed = readback + READBACK_STRIPS;
    for (guint i = 0; i < batch->outputs->len; i++) {
        const struct pwr_job_buffer *entry = batch->outputs->pdata[i];
        for (size_t strip = 0; strip < entry->strips; strip++, packed += PACKED_WORDS) {
            uint32_t *pixels = entry->buffer->words + strip * STRIP_PIXELS;
            size_t left = entry->buffer->size - strip * STRIP_PIXELS * WORD;
            if (left >= STRIP_PIXELS * WORD)
                unpack_strip(packed, pixels);
            else
                unpack_partial_strip(packed, pixels, left);
            count_blocks(&batch->counters, packed);
        }
    }
}
