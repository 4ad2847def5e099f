#include "tests/fuzz/mutate.h"

#include <float.h>
#include <math.h>

#include "codec/protocol/message.h"
#include "tests/fuzz/fuzz.h"

#define MAX_ADDED_BYTES 64

/* One field of an encoded message. */
struct field {
    uint32_t number;
    ProtobufCWireType type;
    GBytes *value; /* without its tag or its length */
};

static uint32_t below(GRand *random, size_t end)
{
    return g_rand_int(random) % end;
}

static float extreme_number(GRand *random)
{
    static const float extremes[] = {0,    1e-44F, 1e-30F,  1e-7F,   1e-3F,    0.5F, 1,
                                     3,    64,     255,     4096,    32768,    1e5F, 1e7F,
                                     3e9F, 1e20F,  PWR_FAR, FLT_MAX, INFINITY, NAN};
    float value = extremes[below(random, G_N_ELEMENTS(extremes))];
    return below(random, 4) ? value : -value;
}

/* Ids, kinds and counts are small, or else lie beside a power of two. */
static uint64_t likely_integer(GRand *random)
{
    return below(random, 3) ? below(random, 8)
                            : (UINT64_C(1) << below(random, 34)) - below(random, 2);
}

size_t mutate_words(uint8_t *data, size_t size, size_t max_size, GRand *random)
{
    if (size < sizeof(uint32_t) || below(random, 4) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    uint8_t *word = data + below(random, size / sizeof(uint32_t)) * sizeof(uint32_t);
    switch (below(random, 4)) {
    case 0:
        memcpy(word, &(uint32_t){(uint32_t)likely_integer(random)}, sizeof(uint32_t));
        break;
    case 1:
        LLVMFuzzerMutate(word, sizeof(uint32_t), sizeof(uint32_t));
        break;
    default: /* as the top of a double, it is an extreme too */
        memcpy(word, &(float){extreme_number(random)}, sizeof(float));
    }
    return size;
}

static void put_varint(GByteArray *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_byte_array_append(bytes, &(uint8_t){(uint8_t)(value | 0x80)}, 1);
    g_byte_array_append(bytes, &(uint8_t){(uint8_t)value}, 1);
}

static uint64_t take_varint(const uint8_t *data, size_t size, size_t *offset)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && *offset < size; shift += 7) {
        value |= (uint64_t)(data[*offset] & 0x7f) << shift;
        if (data[(*offset)++] < 0x80)
            break;
    }
    return value;
}

static void put_field(GByteArray *message, struct field field)
{
    put_varint(message, field.number << 3 | field.type);
    if (field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        put_varint(message, g_bytes_get_size(field.value));
    g_byte_array_append(message, g_bytes_get_data(field.value, NULL),
                        g_bytes_get_size(field.value));
}

static void clear_field(void *field)
{
    g_bytes_unref(((struct field *)field)->value);
}

static GArray *split_fields(GBytes *message)
{
    GArray *fields = g_array_new(false, false, sizeof(struct field));
    g_array_set_clear_func(fields, clear_field);
    size_t size;
    const uint8_t *data = g_bytes_get_data(message, &size);
    for (size_t offset = 0; offset < size;) {
        uint32_t tag = (uint32_t)take_varint(data, size, &offset);
        struct field field = {tag >> 3, tag & 7, NULL};
        size_t length = field.type == PROTOBUF_C_WIRE_TYPE_32BIT ? 4 : 8;
        if (field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) {
            length = take_varint(data, size, &offset);
        } else if (field.type == PROTOBUF_C_WIRE_TYPE_VARINT) {
            size_t end = offset;
            take_varint(data, size, &end);
            length = end - offset;
        }
        if (length > size - offset)
            break;
        field.value = g_bytes_new_from_bytes(message, offset, length);
        g_array_append_val(fields, field);
        offset += length;
    }
    return fields;
}

/* The message that a field holds, or NULL. */
static const ProtobufCMessageDescriptor *content_of(const ProtobufCFieldDescriptor *kind)
{
    if (kind == protobuf_c_message_descriptor_get_field_by_name(&pwr__payload__descriptor, "data"))
        return &pwr__command_list__descriptor;
    return kind->type == PROTOBUF_C_TYPE_MESSAGE ? kind->descriptor : NULL;
}

static GByteArray *mutate_message(const ProtobufCMessageDescriptor *descriptor, GBytes *message,
                                  GRand *random);

static GByteArray *mutate_bytes(GBytes *bytes, GRand *random)
{
    size_t size = g_bytes_get_size(bytes);
    GByteArray *copy = g_bytes_unref_to_array(g_bytes_ref(bytes));
    g_byte_array_set_size(copy, size + MAX_ADDED_BYTES);
    return g_byte_array_set_size(copy, mutate_words(copy->data, size, copy->len, random));
}

static void mutate_field(const ProtobufCFieldDescriptor *kind, struct field *field, GRand *random)
{
    GByteArray *value;
    field->type = PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    if (content_of(kind)) {
        value = mutate_message(content_of(kind), field->value, random);
    } else if (kind->type == PROTOBUF_C_TYPE_BYTES || kind->type == PROTOBUF_C_TYPE_STRING) {
        value = mutate_bytes(field->value, random);
    } else if (kind->type == PROTOBUF_C_TYPE_DOUBLE) {
        field->type = PROTOBUF_C_WIRE_TYPE_64BIT;
        value = g_byte_array_append(g_byte_array_new(), (void *)&(double){extreme_number(random)},
                                    sizeof(double));
    } else if (kind->type == PROTOBUF_C_TYPE_FLOAT || kind->type == PROTOBUF_C_TYPE_FIXED32) {
        field->type = PROTOBUF_C_WIRE_TYPE_32BIT;
        value = g_byte_array_append(g_byte_array_new(), (void *)&(float){extreme_number(random)},
                                    sizeof(float));
    } else {
        field->type = PROTOBUF_C_WIRE_TYPE_VARINT;
        value = g_byte_array_new();
        put_varint(value, likely_integer(random));
    }
    g_bytes_unref(field->value);
    field->value = g_byte_array_free_to_bytes(value);
}

static void mutate_fields(const ProtobufCMessageDescriptor *descriptor, GArray *fields,
                          GRand *random)
{
    enum {
        ADD,
        ADD_TOO,
        DROP,
        REPEAT,
        CHOICES = 20
    };
    uint32_t choice = fields->len > 0 ? below(random, CHOICES) : ADD;
    uint32_t index = fields->len > 0 ? below(random, fields->len) : 0;
    uint32_t place = below(random, fields->len + 1);
    if (choice <= ADD_TOO) {
        const ProtobufCFieldDescriptor *kind =
            &descriptor->fields[below(random, descriptor->n_fields)];
        struct field field = {kind->id, .value = g_bytes_new(NULL, 0)};
        mutate_field(kind, &field, random);
        g_array_insert_val(fields, place, field);
        return;
    }
    struct field *field = &g_array_index(fields, struct field, index);
    const ProtobufCFieldDescriptor *kind =
        protobuf_c_message_descriptor_get_field(descriptor, field->number);
    if (choice == DROP || !kind) {
        g_array_remove_index(fields, index);
    } else if (choice == REPEAT) {
        struct field copy = {field->number, field->type, g_bytes_ref(field->value)};
        g_array_insert_val(fields, place, copy);
    } else {
        mutate_field(kind, field, random);
    }
}

static GByteArray *mutate_message(const ProtobufCMessageDescriptor *descriptor, GBytes *message,
                                  GRand *random)
{
    g_autoptr(GArray) fields = split_fields(message);
    /* A new message takes several fields to mean anything. */
    uint32_t changes = fields->len > 0 ? 1 : 1 + below(random, 4);
    for (uint32_t i = 0; i < changes && descriptor->n_fields > 0; i++)
        mutate_fields(descriptor, fields, random);
    GByteArray *changed = g_byte_array_new();
    for (guint i = 0; i < fields->len; i++)
        put_field(changed, g_array_index(fields, struct field, i));
    return changed;
}

void envelope_list_append(GByteArray *list, GBytes *envelope)
{
    put_field(list, (struct field){1, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, envelope});
}

GPtrArray *envelope_list_split(GBytes *list)
{
    g_autoptr(GArray) fields = split_fields(list);
    GPtrArray *envelopes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < fields->len; i++) {
        /* A copy of the exact size lets AddressSanitizer see a read past the end. */
        GBytes *value = g_array_index(fields, struct field, i).value;
        g_ptr_array_add(envelopes,
                        g_bytes_new(g_bytes_get_data(value, NULL), g_bytes_get_size(value)));
    }
    return envelopes;
}

GByteArray *envelope_list_mutate(GBytes *list, GRand *random)
{
    static const ProtobufCFieldDescriptor envelope = {
        .id = 1, .type = PROTOBUF_C_TYPE_MESSAGE, .descriptor = &pwr__client_envelope__descriptor};
    static const ProtobufCIntRange numbers[] = {{1, 0}, {0, 1}};
    static const ProtobufCMessageDescriptor descriptor = {
        .n_fields = 1, .fields = &envelope, .n_field_ranges = 1, .field_ranges = numbers};
    return mutate_message(&descriptor, list, random);
}
