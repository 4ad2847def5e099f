#include "client/canvas/status.h"

#include <glib.h>

#include "codec/base/version.h"

G_STATIC_ASSERT(PAINTWIRE_ERROR_DRAINING + 1 == PWR_ERROR_CODES);

static _Thread_local struct pwr_error last;
static _Thread_local struct pwr_error last_cause; /* the last that was not about a NULL handle */

paintwire_status paintwire_error_code(void)
{
    return (paintwire_status)last.code;
}

const char *paintwire_error_message(void)
{
    return last.message;
}

const char *paintwire_version(void)
{
    return pwr_version();
}

static paintwire_status keep(const struct pwr_error *error, struct pwr_error *first)
{
    /* A sentence may quote a path in another encoding, or be cut inside a character. */
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    last = *error;
    g_strlcpy(last.message, message, sizeof last.message);
    const char *end;
    g_utf8_validate(last.message, -1, &end);
    last.message[end - last.message] = '\0';
    if (first && !first->code)
        *first = last;
    return (paintwire_status)error->code;
}

paintwire_status pwr_report(const struct pwr_error *error)
{
    if (!error->code)
        return PAINTWIRE_OK;
    last_cause = *error;
    return keep(error, NULL);
}

paintwire_status pwr_report_from(const char *call, struct pwr_error *error)
{
    pwr_error_prefix(error, "%s", call);
    return pwr_report(error);
}

paintwire_status pwr_report_misuse(struct pwr_error *first, const char *call, const char *format,
                                   ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    last_cause = (struct pwr_error){0};
    pwr_fail(&last_cause, PWR_ERROR_ARGUMENT, "%s: %s", call, cause);
    return keep(&last_cause, first);
}

paintwire_status pwr_report_null(struct pwr_error *first, const char *call, const char *handle)
{
    struct pwr_error error = {0};
    pwr_fail(&error, PWR_ERROR_ARGUMENT, "%s: the %s is NULL%s%s", call, handle,
             last_cause.code ? "; the last failure was: " : "", last_cause.message);
    return keep(&error, first);
}

void *pwr_report_if_null(void *result, const struct pwr_error *error)
{
    if (!result)
        pwr_report(error);
    return result;
}
