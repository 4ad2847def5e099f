/* Protobuf messages to and from bytes, with bounded memory for those from outside. Any thread. */
#pragma once

#include <glib.h>

#include "codec/base/object.h"
#include "codec/protocol/paintwire.pb-c.h"

/* Initializes a message, given its type's name in lower case and its fields. Others are zeroed. */
#define PWR_MESSAGE(type, ...)                                                                     \
    {                                                                                              \
        PROTOBUF_C_MESSAGE_INIT(&pwr__##type##__descriptor), __VA_ARGS__                           \
    }

#define PWR_PROTOCOL_VERSION 1

/* A counted object that owns a message and everything that the message points to. */
struct pwr_unpacked {
    struct pwr_object object;
    void *message;
    GPtrArray *blocks;
};

/*
 * Charges `budget`, which may be NULL. Also fails if the message would take far more memory than
 * any real one of its size, as a long run of empty submessages does.
 */
struct pwr_unpacked *pwr_message_unpack(const ProtobufCMessageDescriptor *descriptor,
                                        const void *data, size_t size, struct pwr_budget *budget,
                                        struct pwr_error *error);

GBytes *pwr_message_pack(const ProtobufCMessage *message);

/* For large fields: it copies each once, where packing moves it again at each level of nesting. */
void pwr_message_append(GByteArray *bytes, const ProtobufCMessage *message);

/* Appends one item to an encoded CommandList or ReplyList. */
void pwr_list_append(GByteArray *list, const ProtobufCMessage *item);

/* An encoded ServerEnvelope that holds `error`. */
GBytes *pwr_error_envelope(const struct pwr_error *error);

/* The same, for an error after which the producer may restart. */
GBytes *pwr_refusal_envelope(const struct pwr_error *error);

/* Sets `error` to what a server reported, made safe to print. Returns false. */
bool pwr_error_from_wire(const Pwr__Error *wire, struct pwr_error *error);
