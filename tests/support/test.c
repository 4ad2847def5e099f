#include "tests/support/test.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void assert_error(const struct pwr_error *error, enum pwr_error_code code, const char *words)
{
    if (error->code != code || !strstr(error->message, words))
        fail_msg("expected error %d with \"%s\", got %d: \"%s\"", code, words, error->code,
                 error->message);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

int remove_tree(const char *path)
{
    return nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

uint32_t seed_count(uint32_t usual)
{
    const char *wanted = getenv("PAINTWIRE_SEEDS");
    return wanted ? (uint32_t)strtoul(wanted, NULL, 10) : usual;
}
