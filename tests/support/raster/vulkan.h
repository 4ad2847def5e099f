/* Vulkan back ends under validation, and passes built by hand to run on them. */
#pragma once

#include <glib.h>

#include "raster/raster.h"
#include "raster/vulkan/vulkan.h"

/* Takes the device from PAINTWIRE_DEVICE, or else the best. Warnings are kept from then on. */
struct pwr_backend *vulkan_create(struct pwr_vulkan_params params);
struct pwr_vulkan_status vulkan_status(struct pwr_backend *backend);

/* Once they are kept, `take` returns what was logged since its last call. Free it. */
void keep_warnings(void);
char *take_warnings(void);

/* A cmocka teardown that fails on any warning. */
int expect_no_warnings(void **state);

/* Counts tiles as they finish; `tile_done` takes it as `user`. Starts zeroed. */
struct tile_count {
    int done;
};

void tile_done(void *user, const struct pwr_tile_result *result);
int tiles_done(struct tile_count *count);
void await_tiles(struct tile_count *count, int done);

/* Ends the tile and waits for it. */
void finish_now(struct pwr_stream *stream, struct pwr_buffer *pixels);

struct test_command {
    uint32_t op, flags, color, a, b;
};

/* Runs the same commands on every block of `area`; all but rects on all rows. The payload is at
 * index 0. */
struct test_pass {
    struct pwr_buffer *buffers[4]; /* the target, in rows of PWR_TILE_SIZE, and then the inputs */
    struct pwr_irect area;         /* in blocks; empty for a whole tile */
    bool loads_target, full;
    uint32_t background, slots_per_block;
    const void *payload;
    size_t payload_bytes;
    const struct test_command *commands;
    size_t command_count;
    size_t dispatch_length; /* in commands; 0 for one dispatch */
};

#define TEST_COMMANDS(...)                                                                         \
    .commands = (const struct test_command[]){__VA_ARGS__},                                        \
    .command_count =                                                                               \
        sizeof((const struct test_command[]){__VA_ARGS__}) / sizeof(struct test_command)

void add_test_pass(struct pwr_stream *stream, const struct test_pass *pass);

/* Copies a tile's worth of `source`, from word `offset` on, over `target` or onto transparency. */
void add_copy_pass(struct pwr_stream *stream, struct pwr_buffer *target, struct pwr_buffer *source,
                   int32_t offset, bool loads_target);

/* Translucent premultiplied pixels that depend on `seed`. */
struct pwr_buffer *noise_create(size_t size, uint32_t seed, bool immutable_size);

/* The number of pixels in which some channel differs by more than `tolerance`. */
size_t count_differing(const struct pwr_buffer *a, const struct pwr_buffer *b, int tolerance);
