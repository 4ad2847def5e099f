/* Carries an encoded list in envelopes: compressed if it is large, and in parts if need be. */
#pragma once

#include "codec/protocol/message.h"

/* The most of a list that we put in one envelope. Well under the message limit. */
#define PWR_PAYLOAD_PART_BYTES ((size_t)1 << 20)

enum pwr_payload_kind {
    PWR_PAYLOAD_COMMANDS, /* in a ClientEnvelope */
    PWR_PAYLOAD_REPLIES,  /* in a ServerEnvelope */
};

enum pwr_compression {
    PWR_COMPRESS_NEVER,
    PWR_COMPRESS_ALWAYS,     /* for a network, where any saving is worth the time */
    PWR_COMPRESS_IF_IT_PAYS, /* for a disk, which takes noise faster than zstd does */
};

/* Returns the envelope for the part of `list` that starts at `*offset`, and advances that. */
GBytes *pwr_payload_pack(enum pwr_payload_kind kind, const GByteArray *list, size_t *offset,
                         enum pwr_compression compression);

/* Puts lists together again. Zero it and set the first three fields. One thread at a time. */
struct pwr_payload_reader {
    const ProtobufCMessageDescriptor *descriptor; /* of the list */
    size_t max_bytes;                             /* of one list, decompressed */
    struct pwr_budget *budget;                    /* borrowed; may be NULL */
    GByteArray *parts;
};

void pwr_payload_reader_finish(struct pwr_payload_reader *reader);

/* Sets `*list` to the list that `payload` completes, for the caller to release, or to NULL. */
bool pwr_payload_reader_add(struct pwr_payload_reader *reader, const Pwr__Payload *payload,
                            struct pwr_unpacked **list, struct pwr_error *error);
