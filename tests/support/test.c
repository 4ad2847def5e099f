#include "tests/support/test.h"

#include <string.h>

void assert_error(const struct pwr_error *error, enum pwr_error_code code, const char *words)
{
    if (error->code != code || !strstr(error->message, words))
        fail_msg("expected error %d with \"%s\", got %d: \"%s\"", code, words, error->code,
                 error->message);
}
