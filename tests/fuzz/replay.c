/*
 * Stands in for libFuzzer in ordinary builds. It gives a target the files in a folder and some of
 * its own seeds: each whole, cut short, and with a few bits changed.
 */
#include "tests/fuzz/fuzz.h"

enum {
    MAX_GENERATED_SEEDS = 24,
    MUTATIONS = 4,
};

static int inputs;
static bool generated; /* the seeds that come now are the target's own */

/* A copy of the exact size lets AddressSanitizer see a read past the end. */
static void replay(const void *data, size_t size)
{
    g_autofree void *copy = g_memdup2(data, size);
    LLVMFuzzerTestOneInput(copy, size);
    inputs++;
}

void fuzz_add_seed(const void *data, size_t size)
{
    static uint32_t seeds;
    if ((generated && ++seeds > MAX_GENERATED_SEEDS) || size == 0)
        return;
    replay(data, size);
    g_autoptr(GRand) random = g_rand_new_with_seed(size);
    replay(data, g_rand_int(random) % size);
    for (int i = 0; i < MUTATIONS; i++) {
        g_autofree uint8_t *changed = g_memdup2(data, size);
        size_t offset = g_rand_int(random) % size;
        changed[offset] ^= 1 << g_rand_int(random) % CHAR_BIT;
        replay(changed, size);
    }
}

size_t LLVMFuzzerMutate(G_GNUC_UNUSED uint8_t *data, size_t size, G_GNUC_UNUSED size_t max_size)
{
    return size;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        fuzz_add_seed_files(argv[1], "");
    generated = true;
    fuzz_make_seeds();
    printf("%d inputs\n", inputs);
    return inputs > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
