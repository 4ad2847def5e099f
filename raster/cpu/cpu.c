#include "raster/cpu/cpu.h"

#include <glib.h>

#include "raster/cpu/flat_run.h"

struct cpu_stream {
    struct pwr_stream base;
    const struct pwr_instruction_set *simd;
    GPtrArray *addresses;
    struct pwr_buffer *slots;
};

static void add_pass(struct pwr_stream *base, const struct pwr_pass *pass)
{
    struct cpu_stream *stream = (struct cpu_stream *)base;
    size_t slot_bytes = pass->slot_count * BLOCK_PIXELS * sizeof(uint32_t);
    if (stream->slots->size < slot_bytes) {
        pwr_release(stream->slots);
        stream->slots = pwr_buffer_create(slot_bytes);
    }
    g_ptr_array_set_size(stream->addresses, (int)pass->buffer_count);
    for (size_t i = 0; i < pass->buffer_count; i++)
        stream->addresses->pdata[i] = pass->buffers[i]->words;
    uint32_t *const *buffers = (uint32_t *const *)stream->addresses->pdata;
    if (pass->kernel == PWR_KERNEL_FLAT_RUN)
        pwr_cpu_draw_flat_run(stream->simd, pass, buffers);
    else
        stream->simd->shade_pass(pass, buffers, stream->slots->words);
}

static void finish_tile(struct pwr_stream *stream, struct pwr_buffer *pixels,
                        struct pwr_tile_result result,
                        void (*done)(void *user, const struct pwr_tile_result *result), void *user)
{
    (void)stream;
    (void)pixels;
    done(user, &result);
}

static void destroy_stream(struct pwr_stream *base)
{
    struct cpu_stream *stream = (struct cpu_stream *)base;
    g_ptr_array_unref(stream->addresses);
    pwr_release(stream->slots);
    g_free(stream);
}

static struct pwr_stream *create_stream_with(const struct pwr_instruction_set *simd)
{
    struct cpu_stream *stream = g_new(struct cpu_stream, 1);
    *stream = (struct cpu_stream){.base = {add_pass, finish_tile, .destroy = destroy_stream},
                                  .simd = simd,
                                  .addresses = g_ptr_array_new(),
                                  .slots = pwr_buffer_create(0)};
    return &stream->base;
}

struct pwr_stream *pwr_cpu_stream_create(void)
{
    return create_stream_with(pwr_instruction_set_find(NULL));
}

static struct pwr_stream *create_stream(struct pwr_backend *backend)
{
    return create_stream_with(backend->instruction_set);
}

static void destroy_backend(struct pwr_backend *backend)
{
    g_free(backend);
}

struct pwr_backend *pwr_cpu_backend_create(const char *instruction_set, struct pwr_error *error)
{
    const struct pwr_instruction_set *set = pwr_instruction_set_find(instruction_set);
    if (!set) {
        g_autofree char *known = g_strjoinv(", ", (char **)pwr_backend_instruction_sets());
        pwr_fail(error, PWR_ERROR_UNSUPPORTED,
                 "this processor has no instruction set \"%s\"; it has %s", instruction_set, known);
        return NULL;
    }
    struct pwr_backend *backend = g_new(struct pwr_backend, 1);
    *backend = (struct pwr_backend){
        .create_stream = create_stream, .destroy = destroy_backend, .instruction_set = set};
    g_snprintf(backend->name, sizeof backend->name, "cpu (%s)", pwr_instruction_set_name(set));
    return backend;
}
