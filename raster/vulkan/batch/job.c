#include "raster/vulkan/batch/job.h"

#include <assert.h>

#include "raster/kernel/run_layout.h"
#include "raster/vulkan/batch/residency.h"
#include "raster/vulkan/shaders/layout.h"

#define WORD sizeof(uint32_t)

/* A tile with more work than this goes in slices, between which others get their turn. */
#define MAX_JOB_WORK (1U << 26)

static void clear_pass(void *element)
{
    struct pwr_job_pass *copy = element;
    g_free((void *)copy->pass.code);
    g_free((void *)copy->pass.dispatches);
    g_free((void *)copy->pass.buffers);
}

static void free_buffer(void *element)
{
    struct pwr_job_buffer *entry = element;
    pwr_release(entry->buffer);
    g_free(entry);
}

struct pwr_job *pwr_job_create(void)
{
    struct pwr_job *job = g_new0(struct pwr_job, 1);
    job->passes = g_array_new(false, false, sizeof(struct pwr_job_pass));
    g_array_set_clear_func(job->passes, clear_pass);
    job->buffers = g_ptr_array_new_with_free_func(free_buffer);
    job->indexed = g_hash_table_new(NULL, NULL);
    return job;
}

void pwr_job_destroy(struct pwr_job *job)
{
    if (!job)
        return;
    g_array_unref(job->passes);
    g_ptr_array_unref(job->buffers);
    g_hash_table_unref(job->indexed);
    g_free(job);
}

/* How a job holds the buffer at `index`, if `pass` is the first to use it. */
static struct pwr_job_buffer describe_buffer(const struct pwr_pass *pass, size_t index)
{
    struct pwr_buffer *buffer = pass->buffers[index];
    struct pwr_job_buffer entry = {.buffer = buffer,
                                   .resident_size = index ? buffer->immutable_size : 0};
    if (!entry.resident_size) {
        entry.strips = (buffer->size + STRIP_PIXELS * WORD - 1) / (STRIP_PIXELS * WORD);
        /* An input that is not immutable was drawn by an earlier slice, or natively. */
        entry.uploaded = index > 0 || pass->loads_target;
        if (!entry.uploaded && pass->stride == STRIP_STRIDE)
            entry.area = pass->area;
    }
    return entry;
}

/* Allows for reading back anything in scratch, since the job may yet become a slice. */
static void count_buffer(struct pwr_batch_sizes *needs, const struct pwr_job_buffer *entry)
{
    if (entry->resident_size) {
        needs->resident += pwr_residency_footprint(entry->buffer);
        return;
    }
    size_t bytes = entry->strips * STRIP_PIXELS * WORD;
    needs->scratch += bytes + 2 * PWR_BUFFER_PADDING;
    needs->staged += (entry->uploaded ? bytes : 0) + entry->strips * STRIP_WORDS * WORD;
    needs->readback += entry->strips * PACKED_WORDS * WORD;
}

static void count_pass(struct pwr_batch_sizes *needs, const struct pwr_pass *pass)
{
    needs->staged += pwr_job_align(pass->code_size * WORD) +
                     pwr_job_align((PASS_BUFFERS + pass->buffer_count) * WORD);
    for (size_t i = 0; i < pass->dispatch_count; i++)
        needs->staged +=
            (pass->dispatches[i].block_count / MAX_WORK_BLOCKS + 1) * WORK_WORDS * WORD;
    needs->scratch += pass->slot_count * BLOCK_PIXELS * WORD;
}

static bool try_reserve(struct pwr_job *job, const struct pwr_pass *pass,
                        const struct pwr_batch_sizes *capacity)
{
    struct pwr_batch_sizes needs = job->needs;
    count_pass(&needs, pass);
    guint known = job->buffers->len;
    for (size_t i = 0; i < pass->buffer_count; i++) {
        if (pwr_job_find(job, pass->buffers[i]))
            continue;
        struct pwr_job_buffer *entry = g_new(struct pwr_job_buffer, 1);
        *entry = describe_buffer(pass, i);
        g_ptr_array_add(job->buffers, entry);
        g_hash_table_insert(job->indexed, pwr_retain(entry->buffer), entry);
        count_buffer(&needs, entry);
    }
    if (needs.staged <= capacity->staged && needs.scratch <= capacity->scratch &&
        needs.readback <= capacity->readback && needs.resident <= capacity->resident) {
        job->needs = needs;
        return true;
    }
    for (guint i = known; i < job->buffers->len; i++) {
        const struct pwr_job_buffer *entry = job->buffers->pdata[i];
        g_hash_table_remove(job->indexed, entry->buffer);
    }
    g_ptr_array_set_size(job->buffers, (int)known);
    return false;
}

struct pwr_job_buffer *pwr_job_find(const struct pwr_job *job, const struct pwr_buffer *buffer)
{
    return g_hash_table_lookup(job->indexed, buffer);
}

/* A pass waits for what it reads to be drawn, and for every earlier use of its target. */
static uint32_t first_level(const struct pwr_job *job, const struct pwr_pass *pass)
{
    uint32_t level = pwr_job_find(job, pass->buffers[0])->used_by;
    for (size_t i = 1; i < pass->buffer_count; i++) {
        const struct pwr_job_buffer *input = pwr_job_find(job, pass->buffers[i]);
        level = MAX(level, input->drawn_by);
    }
    return level;
}

static void note_uses(struct pwr_job *job, const struct pwr_pass *pass, uint32_t end_level)
{
    pwr_job_find(job, pass->buffers[0])->drawn_by = end_level;
    for (size_t i = 0; i < pass->buffer_count; i++) {
        struct pwr_job_buffer *entry = pwr_job_find(job, pass->buffers[i]);
        entry->used_by = MAX(entry->used_by, end_level);
        /* A page of glyphs may have grown since an earlier pass. */
        if (entry->resident_size)
            entry->resident_size = entry->buffer->immutable_size;
    }
}

bool pwr_job_add(struct pwr_job *job, const struct pwr_pass *pass,
                 const struct pwr_batch_sizes *capacity)
{
    size_t item_bytes =
        pass->kernel == PWR_KERNEL_FLAT_RUN ? pass->buffers[RUN_ITEM_BUFFER]->size : 0;
    bool is_full = job->passes->len > 0 && (job->work + pass->work > MAX_JOB_WORK ||
                                            job->item_bytes + item_bytes > capacity->staged);
    if (is_full || !try_reserve(job, pass, capacity))
        return false;
    job->item_bytes += item_bytes;
    job->work += pass->work;
    struct pwr_job_pass copy = {*pass, first_level(job, pass)};
    copy.pass.code = g_memdup2(pass->code, pass->code_size * WORD);
    copy.pass.dispatches =
        g_memdup2(pass->dispatches, pass->dispatch_count * sizeof *pass->dispatches);
    copy.pass.buffers = g_memdup2(pass->buffers, pass->buffer_count * sizeof *pass->buffers);
    g_array_append_val(job->passes, copy);
    note_uses(job, pass, copy.level + (uint32_t)pass->dispatch_count);
    return true;
}

static void read_back(struct pwr_job *job, struct pwr_job_buffer *entry)
{
    entry->read_back = true;
    job->needs.readback += entry->strips * PACKED_WORDS * WORD;
}

bool pwr_job_end_tile(struct pwr_job *job, const struct pwr_buffer *pixels,
                      const struct pwr_batch_sizes *capacity)
{
    static_assert(TILE_WORDS <= STRIP_WORDS * STRIP_BLOCKS,
                  "a tile's strips leave it room in a list");
    job->needs.readback = 0;
    struct pwr_job_buffer *entry = pwr_job_find(job, pixels);
    if (!entry || entry->drawn_by == 0)
        return false;
    if (job->body && BODY_MAX_WORDS * WORD <= capacity->readback) {
        job->encoded = entry;
        job->needs.readback = BODY_MAX_WORDS * WORD;
    } else {
        job->body = NULL;
        read_back(job, entry);
    }
    return true;
}

bool pwr_job_end_slice(struct pwr_job *job)
{
    job->needs.readback = 0;
    for (guint i = 0; i < job->buffers->len; i++) {
        struct pwr_job_buffer *entry = job->buffers->pdata[i];
        if (entry->drawn_by > 0 && pwr_object_is_shared(entry->buffer))
            read_back(job, entry);
    }
    return job->needs.readback > 0;
}
