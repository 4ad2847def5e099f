#include "tests/support/raster/vulkan.h"

#include <dlfcn.h>
#include <pthread.h>

#include "tests/support/test.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t tile_finished = PTHREAD_COND_INITIALIZER;
static GString *warnings;

/* Drivers stay loaded. Otherwise LeakSanitizer reports whatever their globals pointed to. */
int dlclose(void *handle)
{
    (void)handle;
    return 0;
}

/* The layer leaks its own record of each command buffer. It reports any Vulkan object of ours. */
const char *leak_suppressions(void) __asm__("__lsan_default_suppressions");
const char *leak_suppressions(void)
{
    return "leak:libVkLayer_khronos_validation.so";
}

static void keep_warning(const char *domain, GLogLevelFlags level, const char *message, void *user)
{
    (void)domain;
    (void)level;
    (void)user;
    pthread_mutex_lock(&mutex);
    if (!warnings)
        warnings = g_string_new(NULL);
    g_string_append_printf(warnings, "%s\n", message);
    pthread_mutex_unlock(&mutex);
}

void keep_warnings(void)
{
    g_log_set_default_handler(keep_warning, NULL);
}

char *take_warnings(void)
{
    pthread_mutex_lock(&mutex);
    GString *taken = g_steal_pointer(&warnings);
    pthread_mutex_unlock(&mutex);
    return taken ? g_string_free(taken, false) : g_strdup("");
}

int expect_no_warnings(void **state)
{
    (void)state;
    g_autofree char *logged = take_warnings();
    assert_string_equal(logged, "");
    return 0;
}

struct pwr_backend *vulkan_create(struct pwr_vulkan_params params)
{
    keep_warnings();
    params.device = g_getenv("PAINTWIRE_DEVICE");
    params.validate = true;
    struct pwr_error error = {0};
    struct pwr_backend *backend = pwr_vulkan_backend_create(&params, &error);
    if (!backend)
        fail_msg("%s", error.message);
    return backend;
}

struct pwr_vulkan_status vulkan_status(struct pwr_backend *backend)
{
    struct pwr_vulkan_status status;
    assert_true(pwr_vulkan_backend_status(backend, &status));
    return status;
}

void tile_done(void *user, const struct pwr_tile_result *result)
{
    (void)result;
    struct tile_count *count = user;
    pthread_mutex_lock(&mutex);
    count->done++;
    pthread_cond_broadcast(&tile_finished);
    pthread_mutex_unlock(&mutex);
}

int tiles_done(struct tile_count *count)
{
    pthread_mutex_lock(&mutex);
    int done = count->done;
    pthread_mutex_unlock(&mutex);
    return done;
}

void await_tiles(struct tile_count *count, int done)
{
    pthread_mutex_lock(&mutex);
    while (count->done < done)
        pthread_cond_wait(&tile_finished, &mutex);
    pthread_mutex_unlock(&mutex);
}

void finish_now(struct pwr_stream *stream, struct pwr_buffer *pixels)
{
    struct tile_count count = {0};
    stream->finish(stream, pixels, (struct pwr_tile_result){0}, tile_done, &count);
    await_tiles(&count, 1);
}

static void append_commands(GArray *code, const struct test_pass *pass)
{
    for (size_t i = 0; i < pass->command_count; i++) {
        const struct test_command *command = &pass->commands[i];
        bool rect = command->op == OP_COVER_RECT;
        uint32_t first_row = rect ? (command->b & 0xffff) / SUBPIXELS : 0;
        uint32_t end_row = rect ? ((command->b >> 16) + SUBPIXELS - 1) / SUBPIXELS : BLOCK_SIZE;
        const uint32_t words[COMMAND_WORDS] = {command->op | first_row << 8 | end_row << 16 |
                                                   command->flags << 24,
                                               command->color, command->a, command->b};
        g_array_append_vals(code, words, COMMAND_WORDS);
    }
}

static struct pwr_dispatch append_round(GArray *code, const struct test_pass *pass, size_t commands,
                                        size_t count, bool loads_target)
{
    struct pwr_irect area = pass->area;
    if (pwr_irect_is_empty(area))
        area = (struct pwr_irect){0, 0, PWR_TILE_SIZE / BLOCK_SIZE, PWR_TILE_SIZE / BLOCK_SIZE};
    struct pwr_dispatch dispatch = {.blocks = code->len};
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x++, dispatch.block_count++) {
            const uint32_t words[BLOCK_WORDS] = {
                [BLOCK_POSITION] = (uint32_t)(x | y << 16) * BLOCK_SIZE,
                [BLOCK_COMMANDS] = (uint32_t)commands,
                [BLOCK_COMMAND_COUNT] = (uint32_t)count,
                [BLOCK_LOADS] = loads_target,
                [BLOCK_BACKGROUND] = pass->background,
                [BLOCK_SLOTS] = dispatch.block_count * pass->slots_per_block};
            g_array_append_vals(code, words, BLOCK_WORDS);
        }
    }
    return dispatch;
}

void add_test_pass(struct pwr_stream *stream, const struct test_pass *pass)
{
    g_autoptr(GArray) code = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) dispatches = g_array_new(false, false, sizeof(struct pwr_dispatch));
    g_array_append_vals(code, pass->payload, pass->payload_bytes / sizeof(uint32_t));
    size_t commands = code->len;
    append_commands(code, pass);

    size_t length = pass->dispatch_length ? pass->dispatch_length : pass->command_count;
    struct pwr_dispatch dispatch;
    size_t first = 0;
    do {
        dispatch =
            append_round(code, pass, commands + first * COMMAND_WORDS,
                         MIN(length, pass->command_count - first), pass->loads_target || first > 0);
        g_array_append_val(dispatches, dispatch);
        first += length;
    } while (first < pass->command_count);

    size_t buffer_count = 1;
    while (buffer_count < G_N_ELEMENTS(pass->buffers) && pass->buffers[buffer_count])
        buffer_count++;
    stream->add(stream, &(struct pwr_pass){
                            .code = (const uint32_t *)code->data,
                            .code_size = code->len,
                            .dispatches = (const struct pwr_dispatch *)dispatches->data,
                            .dispatch_count = dispatches->len,
                            .buffers = pass->buffers,
                            .buffer_count = buffer_count,
                            .stride = PWR_TILE_SIZE,
                            .loads_target = pass->loads_target || !pwr_irect_is_empty(pass->area),
                            .slot_count = dispatch.block_count * pass->slots_per_block,
                            .kernel = pass->full ? PWR_KERNEL_FULL : PWR_KERNEL_PLAIN,
                        });
}

void add_copy_pass(struct pwr_stream *stream, struct pwr_buffer *target, struct pwr_buffer *source,
                   int32_t offset, bool loads_target)
{
    const int32_t window[WINDOW_WORDS] = {1, offset, PWR_TILE_SIZE};
    add_test_pass(stream,
                  &(struct test_pass){.buffers = {target, source},
                                      .loads_target = loads_target,
                                      .payload = window,
                                      .payload_bytes = sizeof window,
                                      TEST_COMMANDS({.op = OP_SOURCE_COPY},
                                                    {OP_BLEND_SOURCE, FLAG_WHOLE, .a = 255})});
}

struct pwr_buffer *noise_create(size_t size, uint32_t seed, bool immutable_size)
{
    struct pwr_buffer *buffer = pwr_buffer_create(size);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t i = 0; i < size / sizeof(uint32_t); i++)
        buffer->words[i] = (g_rand_int(random) & 0x3f7f7f7f) | 0x80000000;
    buffer->immutable_size = immutable_size ? size : 0;
    return buffer;
}

size_t count_differing(const struct pwr_buffer *a, const struct pwr_buffer *b, int tolerance)
{
    size_t count = 0;
    for (size_t i = 0; i < a->size / sizeof(uint32_t); i++) {
        int most = 0;
        for (int shift = 0; shift < 32; shift += 8)
            most = MAX(most,
                       abs((int)(a->words[i] >> shift & 255) - (int)(b->words[i] >> shift & 255)));
        count += most > tolerance;
    }
    return count;
}
