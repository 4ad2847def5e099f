#include "codec/base/error.h"

#include <glib.h>

const char *pwr_error_name(enum pwr_error_code code)
{
    static const char *const names[] = {"ok",        "malformed",  "unsupported", "limit",
                                        "budget",    "unknown_id", "protocol",    "replaced",
                                        "timeout",   "not_found",  "system",      "unauthenticated",
                                        "forbidden", "draining"};
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == PWR_ERROR_CODES);
    return (size_t)code < G_N_ELEMENTS(names) ? names[code] : "unknown";
}

bool pwr_fail(struct pwr_error *error, enum pwr_error_code code, const char *format, ...)
{
    if (error->code != PWR_OK)
        return false;
    error->code = code;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool pwr_error_prefix(struct pwr_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* A long context, such as a deep path, loses its start so that the cause survives. */
    g_autofree char *whole = g_strdup_printf("%s: %s", context, error->message);
    size_t excess = MAX(strlen(whole) + 1, sizeof error->message) - sizeof error->message;
    g_strlcpy(error->message, excess ? g_utf8_find_next_char(whole + excess, NULL) : whole,
              sizeof error->message);
    return false;
}
