#include "tests/support/codec/op_wire.h"

#include "tests/support/test.h"

op_wire *op_wire_create(void)
{
    op_wire *wire = g_new(op_wire, 1);
    *wire =
        (op_wire){.bytes = g_byte_array_new(),
                  .limits = pwr_default_limits,
                  .sent = g_hash_table_new(NULL, NULL),
                  .entries = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pwr_release)};
    return wire;
}

void op_wire_destroy(op_wire *wire)
{
    g_byte_array_unref(wire->bytes);
    g_hash_table_unref(wire->sent);
    g_hash_table_unref(wire->entries);
    g_free(wire);
}

static uint32_t id_of(const void *object)
{
    return (uint32_t)((const struct pwr_object *)object)->serial;
}

static bool store(void *user, G_GNUC_UNUSED enum pwr_entry_kind kind, uint32_t id,
                  const void *object, G_GNUC_UNUSED struct pwr_error *error)
{
    op_wire *wire = user;
    g_hash_table_insert(wire->entries, GUINT_TO_POINTER(id), pwr_retain(object));
    return true;
}

static const void *find(void *user, G_GNUC_UNUSED enum pwr_entry_kind kind, uint32_t id,
                        G_GNUC_UNUSED struct pwr_error *error)
{
    op_wire *wire = user;
    return g_hash_table_lookup(wire->entries, GUINT_TO_POINTER(id));
}

uint32_t op_wire_add(op_wire *wire, const void *object)
{
    store(wire, PWR_ENTRY_RECORD, id_of(object), object, NULL);
    return id_of(object);
}

static enum pwr_inline_state cache(void *user, G_GNUC_UNUSED enum pwr_entry_kind kind,
                                   const void *object, G_GNUC_UNUSED size_t size, uint32_t *id)
{
    op_wire *wire = user;
    if (!wire->cached)
        return PWR_INLINE_UNCACHED;
    *id = id_of(object);
    return g_hash_table_add(wire->sent, GUINT_TO_POINTER(*id)) ? PWR_INLINE_STORED
                                                               : PWR_INLINE_CACHED;
}

static uint32_t transfer(void *user, enum pwr_entry_kind kind, const void *object,
                         G_GNUC_UNUSED struct pwr_error *error)
{
    op_wire *wire = user;
    return kind == PWR_ENTRY_SHADER && !wire->cached ? 0 : op_wire_add(wire, object);
}

static uint32_t typeface(void *user, const struct pwr_glyph_run *run, struct pwr_error *error)
{
    return transfer(user, PWR_ENTRY_TYPEFACE, run->font.typeface, error);
}

static bool flush(void *user, const uint8_t *bytes, size_t size,
                  G_GNUC_UNUSED struct pwr_error *error)
{
    op_wire *wire = user;
    g_byte_array_append(wire->bytes, bytes, size);
    return true;
}

void op_wire_write(op_wire *wire, const struct pwr_op *ops, size_t count)
{
    static const struct pwr_writer_callbacks callbacks = {cache, transfer, typeface, flush};
    struct pwr_writer *writer =
        pwr_writer_create(&(struct pwr_writer_params){&callbacks, wire, 1000, NULL});
    struct pwr_error error = {0};
    for (size_t i = 0; i < count; i++)
        pwr_writer_write(writer, &ops[i], &error);
    pwr_writer_flush(writer, &error);
    pwr_writer_destroy(writer);
    assert_string_equal(error.message, "");
}

struct pwr_reader *op_wire_create_reader(op_wire *wire)
{
    static const struct pwr_reader_callbacks callbacks = {find, store};
    return pwr_reader_create(&(struct pwr_reader_params){&callbacks, wire, &wire->limits,
                                                         wire->budget, OP_WIRE_RECORD_ID});
}

bool op_wire_visit(op_wire *wire, pwr_op_visitor *visit, void *user, struct pwr_error *error)
{
    struct pwr_reader *reader = op_wire_create_reader(wire);
    bool read = pwr_reader_visit(reader, wire->bytes->data, wire->bytes->len, visit, user, error);
    pwr_reader_destroy(reader);
    return read;
}

struct pwr_record *op_wire_read(op_wire *wire, struct pwr_error *error)
{
    struct pwr_record_builder *builder = pwr_record_builder_create(&wire->limits, wire->budget);
    struct pwr_reader *reader = op_wire_create_reader(wire);
    bool read = pwr_reader_read(reader, wire->bytes->data, wire->bytes->len, builder, error);
    pwr_reader_destroy(reader);
    if (read)
        return pwr_record_builder_finish(builder, error);
    pwr_record_builder_destroy(builder);
    return NULL;
}
