/* One HTTP request and its response, which may come later or in pieces. Service thread only. */
#pragma once

#include "client/transport/socket.h"
#include "server/access/grant.h"

struct pwr_exchange {
    struct lws *socket;
    struct pwr_grant grant; /* of the request's token */
    bool headers_only;
    bool can_chunk; /* false for HTTP/1.0, where closing the socket ends a stream */
    bool is_last;   /* close the socket after it; may be set until the response starts */
    GString *headers;
    GQueue pieces;               /* of GBytes, as they go on the wire */
    size_t sent;                 /* of the first piece */
    int status;                  /* 0 until the response starts */
    enum pwr_error_code refusal; /* if it was answered with an error */
    bool complete, broken;

    /* For whoever answers later. Either may be NULL, and neither is called once it is complete. */
    void (*drained)(void *user);   /* every piece so far has been sent */
    void (*abandoned)(void *user); /* the client has gone, and the exchange with it */
    void *user;
};

struct pwr_exchange *pwr_exchange_create(struct lws *socket);
void pwr_exchange_destroy(struct pwr_exchange *exchange);

/* The value of a query parameter, for the caller to free; NULL if it is absent. */
char *pwr_exchange_parameter(const struct pwr_exchange *exchange, const char *name);

/* "?" and the whole query, escaped, or "" if there is none. Likewise. */
char *pwr_exchange_query(const struct pwr_exchange *exchange);

/* From the Authorization header, or else from ?token=. Likewise. */
char *pwr_exchange_token(const struct pwr_exchange *exchange);

/* Before the response starts. */
void pwr_exchange_add_header(struct pwr_exchange *exchange, const char *name, const char *value);

/* Adds the ETag. If the client has that version, it completes the response and returns true. */
bool pwr_exchange_revalidate(struct pwr_exchange *exchange, const char *version);

/* Whole responses. */
void pwr_exchange_reply(struct pwr_exchange *exchange, int status, const char *type, GBytes *body);
void pwr_exchange_reply_text(struct pwr_exchange *exchange, int status, const char *line);

/* Also after a stream has started, which it then breaks off. */
void pwr_exchange_reply_error(struct pwr_exchange *exchange, const struct pwr_error *error);

/* The next piece of a successful response of unknown length. */
void pwr_exchange_stream(struct pwr_exchange *exchange, const char *type, GBytes *piece, bool last);

enum pwr_exchange_progress {
    PWR_EXCHANGE_CONTINUES,
    PWR_EXCHANGE_DONE,
    PWR_EXCHANGE_FAILED,
};

/* For when the socket is writable. `buffer` is for the time of the call. */
enum pwr_exchange_progress pwr_exchange_write(struct pwr_exchange *exchange, GByteArray *buffer);
