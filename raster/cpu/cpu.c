#include "raster/cpu/cpu.h"

#include <glib.h>

#include "raster/cpu/shade_rounds.h"

/* Best first. Each needs everything that those after it need. */
#ifdef __x86_64__
static const char *const names[] = {"avx512", "avx2", "baseline", NULL};
static pwr_shade_rounds *const kernels[] = {pwr_shade_rounds_avx512, pwr_shade_rounds_avx2,
                                            pwr_shade_rounds_baseline};

static size_t best_instruction_set(void)
{
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return 0;
    return __builtin_cpu_supports("avx2") ? 1 : 2;
}
#else
static const char *const names[] = {"baseline", NULL};
static pwr_shade_rounds *const kernels[] = {pwr_shade_rounds_baseline};

static size_t best_instruction_set(void)
{
    return 0;
}
#endif

struct cpu_backend {
    struct pwr_backend base;
    pwr_shade_rounds *kernel;
};

struct cpu_stream {
    struct pwr_stream base;
    pwr_shade_rounds *kernel;
    GPtrArray *addresses;
    struct pwr_buffer *slots;
};

const char *const *pwr_backend_instruction_sets(void)
{
    return names + best_instruction_set();
}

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
    stream->kernel(pass, (uint32_t *const *)stream->addresses->pdata, stream->slots->words);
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

static struct pwr_stream *create_stream_with(pwr_shade_rounds *kernel)
{
    struct cpu_stream *stream = g_new(struct cpu_stream, 1);
    *stream =
        (struct cpu_stream){.base = {add_pass, finish_tile, destroy_stream, .needs_rounds = false},
                            .kernel = kernel,
                            .addresses = g_ptr_array_new(),
                            .slots = pwr_buffer_create(0)};
    return &stream->base;
}

struct pwr_stream *pwr_cpu_stream_create(void)
{
    return create_stream_with(kernels[best_instruction_set()]);
}

static struct pwr_stream *create_stream(struct pwr_backend *backend)
{
    return create_stream_with(((struct cpu_backend *)backend)->kernel);
}

static void destroy_backend(struct pwr_backend *backend)
{
    g_free(backend);
}

struct pwr_backend *pwr_cpu_backend_create(const char *instruction_set, struct pwr_error *error)
{
    size_t chosen = best_instruction_set();
    while (instruction_set && names[chosen] && strcmp(names[chosen], instruction_set) != 0)
        chosen++;
    if (!names[chosen]) {
        g_autofree char *known = g_strjoinv(", ", (char **)pwr_backend_instruction_sets());
        pwr_fail(error, PWR_ERROR_UNSUPPORTED,
                 "this processor has no instruction set \"%s\"; it has %s", instruction_set, known);
        return NULL;
    }
    struct cpu_backend *backend = g_new(struct cpu_backend, 1);
    *backend = (struct cpu_backend){{"", create_stream, destroy_backend, false}, kernels[chosen]};
    g_snprintf(backend->base.name, sizeof backend->base.name, "cpu (%s)", names[chosen]);
    return &backend->base;
}
