/* Under libFuzzer: writes a target's seeds into the corpus folder, if the last argument is one. */
#include "tests/fuzz/fuzz.h"

static const char *corpus_folder;

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments)
{
    corpus_folder = (*arguments)[*argument_count - 1];
    if (g_file_test(corpus_folder, G_FILE_TEST_IS_DIR))
        fuzz_make_seeds();
    return 0;
}

void fuzz_add_seed(const void *data, size_t size)
{
    static int count;
    g_autofree char *path = g_strdup_printf("%s/seed-%d", corpus_folder, count++);
    if (!g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644, NULL))
        g_error("cannot write %s", path);
}
