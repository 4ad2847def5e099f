#include "raster/vulkan/batch/batch.h"

#include "raster/vulkan/shaders/layout.h"

#define WORD sizeof(uint32_t)

/* What every device allows in one dispatch. */
#define MAX_WORKGROUPS 65535

struct pass_dispatch {
    uint32_t level;
    uint32_t pass, blocks; /* addresses */
    uint32_t block_count;
    enum pwr_kernel kernel;
};

size_t pwr_batch_encoder_offset(const struct pwr_batch_sizes *capacity)
{
    return capacity->staged + capacity->scratch;
}

size_t pwr_batch_part_size(const struct pwr_batch_sizes *capacity)
{
    size_t max_bodies = capacity->readback / (BODY_MAX_WORDS * WORD);
    return pwr_batch_encoder_offset(capacity) + max_bodies * ENCODER_WORDS * WORD;
}

void pwr_batch_init(struct pwr_batch *batch, const struct pwr_batch_sizes *capacity, size_t base,
                    uint32_t *staging)
{
    *batch = (struct pwr_batch){.capacity = *capacity,
                                .base = base,
                                .staging = staging,
                                .jobs = g_ptr_array_new(),
                                .outputs = g_ptr_array_new(),
                                .encoded = g_ptr_array_new(),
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
    g_ptr_array_unref(batch->encoded);
    g_array_unref(batch->clears);
    g_array_unref(batch->uploads);
    g_array_unref(batch->copies);
    g_array_unref(batch->parts);
    g_array_unref(batch->dispatches);
}

void pwr_batch_reset(struct pwr_batch *batch)
{
    struct pwr_batch old = *batch;
    pwr_batch_init(batch, &old.capacity, old.base, old.staging);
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
    return needs->staged <= staging_left(batch) &&
           needs->scratch <= batch->capacity.scratch - batch->scratch &&
           needs->readback <= batch->capacity.readback - batch->readback;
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
                          struct pwr_residency *residency, size_t running)
{
    pwr_residency_set_running(residency, running);
    uint64_t *evictions = &batch->counters.evictions;
    if (!pin_residents(batch, job, residency)) {
        if (!pwr_batch_is_empty(batch) || running > 0)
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

/* Both return an address. */
static uint32_t take_staged(struct pwr_batch *batch, size_t words)
{
    size_t offset = batch->base + batch->staged;
    batch->staged += pwr_job_align(words * WORD);
    return (uint32_t)(offset / WORD);
}

static uint32_t take_scratch(struct pwr_batch *batch, size_t words)
{
    size_t offset = batch->base + batch->capacity.staged + batch->scratch;
    batch->scratch += words * WORD;
    return (uint32_t)(offset / WORD);
}

/* Where the host writes what the device will find at a staged address. */
static uint32_t *staged_words(const struct pwr_batch *batch, uint32_t address)
{
    return batch->staging + (address - batch->base / WORD);
}

static void place_in_scratch(struct pwr_batch *batch, struct pwr_job_buffer *entry)
{
    size_t words = entry->strips * STRIP_PIXELS;
    size_t padding = PWR_BUFFER_PADDING / WORD;
    entry->address = take_scratch(batch, words + 2 * padding) + (uint32_t)padding;
    if (entry->uploaded) {
        entry->before = take_staged(batch, words);
        memcpy(staged_words(batch, entry->before), entry->buffer->words, entry->buffer->size);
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
    memcpy(staged_words(batch, code), pass->code, pass->code_size * WORD);

    uint32_t address = take_staged(batch, PASS_BUFFERS + pass->buffer_count);
    uint32_t *fields = staged_words(batch, address);
    fields[PASS_CODE] = code;
    fields[PASS_SLOTS] = take_scratch(batch, pass->slot_count * BLOCK_PIXELS);
    fields[PASS_STRIDE] = (uint32_t)pass->stride;
    for (size_t i = 0; i < pass->buffer_count; i++)
        fields[PASS_BUFFERS + i] = pwr_job_find(job, pass->buffers[i])->address;

    for (uint32_t i = 0; i < pass->dispatch_count; i++) {
        struct pass_dispatch part = {copy->level + i, address, code + pass->dispatches[i].blocks,
                                     pass->dispatches[i].block_count, pass->kernel};
        g_array_append_val(batch->parts, part);
    }
    batch->counters.run_passes += pass->kernel == PWR_KERNEL_FLAT_RUN;
}

bool pwr_batch_add(struct pwr_batch *batch, struct pwr_job *job, struct pwr_residency *residency,
                   size_t running)
{
    /* Residents come through the staging buffer too, so the job may no longer fit after them. */
    if (!fits(batch, &job->needs) || !make_resident(batch, job, residency, running) ||
        !fits(batch, &job->needs))
        return false;
    batch->reserved += job->needs.staged;
    batch->readback += job->needs.readback;
    batch->work += job->work;
    for (guint i = 0; i < job->buffers->len; i++) {
        struct pwr_job_buffer *entry = job->buffers->pdata[i];
        if (!entry->resident_size)
            place_in_scratch(batch, entry);
    }
    for (guint i = 0; i < job->passes->len; i++)
        stage_pass(batch, job, &g_array_index(job->passes, struct pwr_job_pass, i));
    g_ptr_array_add(batch->jobs, job);
    if (job->body)
        g_ptr_array_add(batch->encoded, job);
    batch->counters.passes += job->passes->len;
    batch->counters.tiles += job->done != NULL;
    batch->counters.slices += job->done == NULL;
    return true;
}

bool pwr_batch_is_empty(const struct pwr_batch *batch)
{
    return batch->jobs->len == 0 && batch->incoming == 0;
}

/* By level, and then with the flat runs last. */
static int compare_parts(const void *first, const void *second)
{
    const struct pass_dispatch *a = first;
    const struct pass_dispatch *b = second;
    if (a->level != b->level)
        return a->level < b->level ? -1 : 1;
    return (a->kernel == PWR_KERNEL_FLAT_RUN) - (b->kernel == PWR_KERNEL_FLAT_RUN);
}

static uint32_t next_address(const struct pwr_batch *batch)
{
    return (uint32_t)((batch->base + batch->staged) / WORD);
}

static void append_item(struct pwr_batch *batch, const uint32_t *words, size_t count)
{
    memcpy(staged_words(batch, next_address(batch)), words, count * WORD);
    batch->staged += count * WORD;
}

/* The full kernel also runs plain passes, so that a level takes one dispatch for both. */
static struct pwr_batch_dispatch *dispatch_for(struct pwr_batch *batch,
                                               const struct pass_dispatch *part)
{
    GArray *all = batch->dispatches;
    struct pwr_batch_dispatch *last =
        all->len ? &g_array_index(all, struct pwr_batch_dispatch, all->len - 1) : NULL;
    if (last && last->level == part->level && last->count < MAX_WORKGROUPS &&
        (last->kernel == PWR_KERNEL_FLAT_RUN) == (part->kernel == PWR_KERNEL_FLAT_RUN)) {
        last->kernel = MAX(last->kernel, part->kernel);
        return last;
    }
    struct pwr_batch_dispatch dispatch = {part->kernel, next_address(batch), .level = part->level};
    g_array_append_val(all, dispatch);
    return &g_array_index(all, struct pwr_batch_dispatch, all->len - 1);
}

static void list_work(struct pwr_batch *batch)
{
    g_array_sort(batch->parts, compare_parts);
    for (guint i = 0; i < batch->parts->len; i++) {
        const struct pass_dispatch *part = &g_array_index(batch->parts, struct pass_dispatch, i);
        uint32_t step = part->kernel == PWR_KERNEL_FLAT_RUN ? part->block_count : MAX_WORK_BLOCKS;
        for (uint32_t first = 0; first < part->block_count; first += step) {
            const uint32_t item[WORK_WORDS] = {[WORK_PASS] = part->pass,
                                               [WORK_BLOCKS] = part->blocks + first * BLOCK_WORDS,
                                               [WORK_BLOCK_COUNT] =
                                                   MIN(part->block_count - first, step)};
            struct pwr_batch_dispatch *dispatch = dispatch_for(batch, part);
            dispatch->count++;
            dispatch->max_blocks = MAX(dispatch->max_blocks, item[WORK_BLOCK_COUNT]);
            append_item(batch, item, WORK_WORDS);
        }
    }
}

static void list_strips(struct pwr_batch *batch)
{
    batch->strip_list = next_address(batch);
    for (guint i = 0; i < batch->outputs->len; i++) {
        const struct pwr_job_buffer *entry = batch->outputs->pdata[i];
        for (uint32_t offset = 0; offset < entry->strips * STRIP_PIXELS; offset += STRIP_PIXELS) {
            const uint32_t strip[STRIP_WORDS] = {
                [STRIP_AFTER] = entry->address + offset,
                [STRIP_BEFORE] = entry->uploaded ? entry->before + offset : NO_ADDRESS};
            append_item(batch, strip, STRIP_WORDS);
        }
    }
}

uint32_t pwr_batch_body_address(const struct pwr_batch *batch, size_t index)
{
    return (uint32_t)(READBACK_STRIPS + batch->strip_count * PACKED_WORDS + index * BODY_MAX_WORDS);
}

static void list_tiles(struct pwr_batch *batch)
{
    batch->tile_list = next_address(batch);
    uint32_t scratch =
        (uint32_t)((batch->base + pwr_batch_encoder_offset(&batch->capacity)) / WORD);
    for (guint i = 0; i < batch->encoded->len; i++) {
        const struct pwr_job *job = batch->encoded->pdata[i];
        const uint32_t tile[TILE_WORDS] = {[TILE_PIXELS] = job->encoded->address,
                                           [TILE_SCRATCH] = scratch + i * ENCODER_WORDS,
                                           [TILE_BODY] = pwr_batch_body_address(batch, i),
                                           [TILE_WIDTH] = job->body->width,
                                           [TILE_HEIGHT] = job->body->height,
                                           [TILE_MAY_CODE] = !job->body->thorough};
        append_item(batch, tile, TILE_WORDS);
    }
}

void pwr_batch_close(struct pwr_batch *batch, struct pwr_residency *residency)
{
    list_work(batch);
    list_strips(batch);
    list_tiles(batch);
    g_assert(batch->staged <= batch->reserved);
    pwr_residency_unpin_all(residency);
    batch->counters.batches = 1;
    batch->counters.dispatches = batch->dispatches->len;
    batch->counters.staged_bytes = batch->staged;
}
