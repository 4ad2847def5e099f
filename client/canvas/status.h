/* How the public calls report failure: a status, and a sentence that each thread keeps. */
#pragma once

#include "client/include/paintwire.h"
#include "codec/base/error.h"

/* The library's own code, which never travels. */
#define PWR_ERROR_ARGUMENT ((enum pwr_error_code)PAINTWIRE_ERROR_ARGUMENT)

/* Makes `error` this thread's last, if it is set, and returns its code. */
paintwire_status pwr_report(const struct pwr_error *error);

/* The same for an error that is set, as a failure of the public function `call`. */
paintwire_status pwr_report_from(const char *call, struct pwr_error *error);

/* Reports that the public function `call` was used wrongly. Also sets `first`, unless NULL or set.
 */
paintwire_status pwr_report_misuse(struct pwr_error *first, const char *call, const char *format,
                                   ...) __attribute__((format(printf, 3, 4)));

/* The same for a NULL handle, with the earlier failure that most likely explains it. */
paintwire_status pwr_report_null(struct pwr_error *first, const char *call, const char *handle);

/* These return from a public function that has no canvas to keep its error. */
#define PWR_REQUIRE_HANDLE(handle)                                                                 \
    if (!(handle))                                                                                 \
    return pwr_report_null(NULL, __func__, #handle)
#define PWR_REQUIRE(condition, ...)                                                                \
    if (!(condition))                                                                              \
    return pwr_report_misuse(NULL, __func__, __VA_ARGS__)
#define PWR_REQUIRE_HANDLE_OR_NULL(handle)                                                         \
    if (!(handle))                                                                                 \
    return pwr_report_null(NULL, __func__, #handle), NULL
#define PWR_REQUIRE_OR_NULL(condition, ...)                                                        \
    if (!(condition))                                                                              \
    return pwr_report_misuse(NULL, __func__, __VA_ARGS__), NULL

/* Returns `result`, after reporting `error` if that is NULL. */
void *pwr_report_if_null(void *result, const struct pwr_error *error);
