/* Why something was refused: a stable code for programs and a sentence for people. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* These numbers travel on the wire, so they never change. */
enum pwr_error_code {
    PWR_OK = 0,
    PWR_ERROR_MALFORMED = 1,   /* bytes that do not follow their format */
    PWR_ERROR_UNSUPPORTED = 2, /* well formed, but a version or feature that we lack */
    PWR_ERROR_LIMIT = 3,       /* past one of the announced limits */
    PWR_ERROR_BUDGET = 4,      /* the session or the server is out of memory */
    PWR_ERROR_UNKNOWN_ID = 5,  /* names something that was never sent, or was deleted */
    PWR_ERROR_PROTOCOL = 6,    /* a message that is not allowed at this point */
    PWR_ERROR_REPLACED = 7,    /* a newer producer took the session */
    PWR_ERROR_TIMEOUT = 8,
    PWR_ERROR_NOT_FOUND = 9,
    PWR_ERROR_SYSTEM = 10,          /* a file, a socket or a device failed */
    PWR_ERROR_UNAUTHENTICATED = 11, /* the token is missing, is not genuine or has expired */
    PWR_ERROR_FORBIDDEN = 12,       /* the token does not allow it */
    PWR_ERROR_DRAINING = 13,        /* the server is shutting down: connect again */
};

#define PWR_ERROR_CODES (PWR_ERROR_DRAINING + 1)

/* For logs and metrics, such as "unknown_id". */
const char *pwr_error_name(enum pwr_error_code code);

/* Zeroed means no error. The first failure sticks, because later ones are its consequences. */
struct pwr_error {
    enum pwr_error_code code;
    uint32_t record_id;   /* for a refused op; otherwise 0 */
    uint64_t byte_offset; /* of that op in its record */
    char message[256];    /* one line, with no full stop */
};

/* Sets `error` unless it is set already. Returns false, so that callers can return it. */
bool pwr_fail(struct pwr_error *error, enum pwr_error_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same, for a caller that returns a pointer. */
#define pwr_fail_null(...) (pwr_fail(__VA_ARGS__), (void *)0)

/* Puts "<context>: " before the message. Returns false. */
bool pwr_error_prefix(struct pwr_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
