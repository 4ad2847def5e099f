/* cmocka, after the headers that it needs first, and checks that many tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "codec/base/error.h"

/* Fails unless `error` has this code and its sentence contains `words`. */
void assert_error(const struct pwr_error *error, enum pwr_error_code code, const char *words);

/* How many seeds a property test should try: PAINTWIRE_SEEDS, or else `usual`. */
uint32_t seed_count(uint32_t usual);

/* Deletes a folder and all in it. Returns 0 on success. */
int remove_tree(const char *path);

/* For a test whose time goes to lavapipe's compiled shaders, which no sanitizer sees into. */
static inline void skip_when_sanitized(const char *name)
{
#ifdef __SANITIZE_ADDRESS__
    cmocka_set_skip_filter(name);
#else
    (void)name;
#endif
}
